#include "index/criteria_table.hpp"

#include <new>

namespace filldown::index::criteria {

Table::Table(const Request& request)
    : buffers_(&request.buffers), window_(request.operands[1].window) {
  for (const Operand& operand : request.operands) {
    if (!operand.is_range) continue;
    rows_ = std::max(rows_, std::min(operand.window.whole.used_rows, window_.whole.rows));
    width_ = std::max(width_, std::min(operand.window.whole.used_columns, window_.whole.columns));
  }
  // The trees over the entries count to twice their number.
  if (std::int64_t{rows_} * width_ >= std::numeric_limits<int>::max() / 2) throw std::bad_alloc();
}

template <class Read>
Column Table::copied(int size, const Read& read) {
  const std::shared_ptr<double[]> numbers = buffers_->take<double>(size + 1);
  const std::shared_ptr<Tag[]> tags = buffers_->take<Tag>(size + 1);
  copies_.insert(copies_.end(), {numbers, tags});
  for (int i = 0; i < size; ++i) {
    const kernel::Value x = read(i);
    numbers[i] = x.number;
    tags[i] = static_cast<Tag>(x.tag);
  }
  return {numbers.get(), tags.get(), size};
}

Column Table::column(const Operand& range) {
  const kernel::Range& whole = range.window.whole;
  if (width_ > 1 || whole.top != 0 || whole.used_columns == 0) {
    return copied(size(), [&](int i) { return cell(whole, i / width_, i % width_); });
  }
  const Column& cells = whole.grid.columns[whole.left];
  return {cells.numbers, cells.tags, std::min({cells.rows, whole.used_rows, rows_})};
}

Column Table::gathered(const Column& column, std::span<const int> entries) {
  return copied(static_cast<int>(entries.size()), [&](int i) { return entry(column, entries[i]); });
}

void Sieve::set(int relation, kernel::Value operand) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  relation_ = relation;
  operand_ = operand;
  verdicts_.forget();
  low_ = -infinity;
  high_ = infinity;
  if (relation > kernel::AT_LEAST || !is_numeric(env_, operand)) {
    outside_ = !meets_criterion(env_, {0, kernel::NUMBER}, relation, operand);
    return;
  }
  const double limit = kernel::band_limit(relation, operand);
  if (relation != kernel::LESS_THAN && relation != kernel::AT_MOST) low_ = limit;
  if (relation != kernel::GREATER_THAN && relation != kernel::AT_LEAST) high_ = limit;
  outside_ = relation == kernel::NOT_EQUAL_TO;
}

void Sieve::apply(const Column& column, int first, std::span<std::uint8_t> kept) {
  const int count = static_cast<int>(kept.size());
  const auto takes = [low = low_, high = high_, outside = outside_](double x) {
    return static_cast<std::uint8_t>(((x >= low) & (x <= high)) != outside);
  };
  if (are_numbers(column, first, count)) {
    const double* __restrict numbers = column.numbers + first;
    for (int i = 0; i < count; ++i) kept[i] &= takes(numbers[i]);
    return;
  }
  for (int i = 0; i < count; ++i) {
    const kernel::Value x = entry(column, first + i);
    const auto meets = [&] { return meets_criterion(env_, x, relation_, operand_); };
    if (x.tag == kernel::NUMBER) {
      kept[i] &= takes(x.number);
    } else if (kept[i] != 0) {
      kept[i] = (x.tag == kernel::TEXT ? verdicts_.of(env_, x.number, meets) : meets()) ? 1 : 0;
    }
  }
}

}  // namespace filldown::index::criteria
