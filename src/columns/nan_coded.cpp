#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "columns/pieces.hpp"

namespace filldown {
namespace {

struct Code {
  std::uint32_t payload;
  Error error;
};

// LibreOffice shows each as `Err:` and its number, unless it has Excel's name for it. The first is
// what the others that it has become.
constexpr auto codes = std::to_array<Code>({{519, Error::value},
                                            {521, Error::null},
                                            {532, Error::div0},
                                            {524, Error::ref},
                                            {525, Error::name},
                                            {503, Error::num},
                                            {523, Error::num},  // No convergence.
                                            {0x7fff, Error::na}});

constexpr std::uint64_t quiet_nan = 0x7ff8'0000'0000'0000;

Value decoded(const NanCodedColumn& column, std::size_t row) {
  if (!column.text_ids.empty() && column.text_ids[row] != NanCodedColumn::no_text) {
    return Value::of_text(column.text_ids[row]);
  }
  if (column.numbers.empty()) return {};
  const double x = column.numbers[row];
  if (std::isfinite(x)) return Value::of_number(x);
  if (std::isinf(x)) return Value::of_error(Error::num);
  const auto payload = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(x));
  return payload == 0 ? Value{} : Value::of_error(column.error_of(payload));
}

}  // namespace

Error libreoffice_error(std::uint32_t payload) {
  const auto code = std::ranges::find(codes, payload, &Code::payload);
  return (code != codes.end() ? *code : codes.front()).error;
}

double libreoffice_nan(Error error) {
  const auto code = std::ranges::find(codes, error, &Code::error);
  return std::bit_cast<double>(quiet_nan | (code != codes.end() ? *code : codes.front()).payload);
}

void Columns::lend(Cell top, const NanCodedColumn& column, Version version) {
  const auto [fewer, rows] = std::minmax({column.numbers.size(), column.text_ids.size()});
  if ((fewer != 0 && fewer != rows) || column.error_of == nullptr) {
    throw std::invalid_argument("filldown::Columns: the NaN-coded column is incomplete");
  }
  const auto is_number = [](double x) { return std::isfinite(x); };
  const auto is_text = [](std::uint32_t id) { return id != NanCodedColumn::no_text; };
  if (column.numbers.size() == rows && std::ranges::all_of(column.numbers, is_number) &&
      std::ranges::none_of(column.text_ids, is_text)) {
    return lend(top, column.numbers, {}, version);
  }
  std::vector<double> numbers(rows);
  std::vector<Tag> tags(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const Value value = decoded(column, row);
    numbers[row] = value.number;
    tags[row] = value.tag;
  }
  state_->keep(top, std::move(numbers), std::move(tags), version);
}

}  // namespace filldown
