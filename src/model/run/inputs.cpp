#include "model/run/inputs.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/program.hpp"
#include "engine/state.hpp"

namespace filldown::model {
namespace {

// Enough to be worth a thread.
constexpr std::size_t piece_rows = 32'768;

bool fits_a_cell(Value value, std::uint32_t text_count) {
  const double x = value.number;
  const auto is_whole_below = [&](double end) {
    return x >= 0 && x < end && x == static_cast<std::uint32_t>(x);
  };
  switch (value.tag) {
    case Tag::number: return std::isfinite(x);
    case Tag::blank: return true;
    case Tag::boolean: return is_whole_below(2);
    case Tag::text: return is_whole_below(text_count);
    case Tag::error: return x >= 1 && is_whole_below(static_cast<int>(Error::calc) + 1);
  }
  return false;
}

bool are_ids(std::span<const double> numbers, double count) {
  bool are_all = true;
  // Doubles from 2^52 on are whole.
  for (const double x : numbers) are_all &= (x >= 0) & (x < count) & (x + 0x1p52 - 0x1p52 == x);
  return are_all;
}

template <class Task>
void for_each_piece(const Request& request, const RunOptions& options, Task task) {
  const std::size_t pieces = (options.count + piece_rows - 1) / piece_rows;
  const auto run = [&](std::size_t piece) {
    task(piece * piece_rows, std::min((piece + 1) * piece_rows, options.count));
  };
  if (options.threads != 1 && pieces > 1) return request.engine.threads.for_each(pieces, run);
  for (std::size_t piece = 0; piece < pieces; ++piece) run(piece);
}

}  // namespace

Expected<std::vector<TagSet>> check_columns(const Request& request,
                                            std::span<const InputColumn> inputs,
                                            std::span<const Results> results,
                                            const RunOptions& options) {
  if (inputs.size() != request.inputs.size() || results.size() != request.outputs.size()) {
    return Diagnostic{.message = "the model takes " + std::to_string(request.inputs.size()) +
                                 " columns and gives " + std::to_string(request.outputs.size())};
  }
  const auto is_short = [&](auto column) { return column.size() < options.count; };
  const auto lacks_room = [&](const Results& c) { return is_short(c.numbers) || is_short(c.tags); };
  const auto lacks_values = [&](const InputColumn& c) {
    return is_short(c.numbers) || (!c.tags.empty() && is_short(c.tags));
  };
  if (std::ranges::any_of(results, lacks_room) || std::ranges::any_of(inputs, lacks_values)) {
    return Diagnostic{.message = "each column needs an element for each scenario"};
  }

  const cpu::Sweeps& sweeps = cpu::sweeps_for(request.engine.registry.instruction_set());
  const std::uint32_t text_count = options.texts != nullptr ? options.texts->size() : 0;
  std::vector<TagSet> types(inputs.size());
  std::optional<std::pair<std::size_t, std::size_t>> first_fault;
  std::mutex mutex;
  for_each_piece(request, options, [&](std::size_t first, std::size_t end) {
    const int rows = static_cast<int>(end - first);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const InputColumn& column = inputs[input];
      const TagSet seen =
          column.tags.empty() ? TagSet::number : sweeps.tags_in(&column.tags[first], rows);
      const bool is_plain =
          seen == TagSet::text
              ? are_ids(column.numbers.subspan(first, rows), text_count)
              : seen == TagSet::number && sweeps.are_plain(&column.numbers[first], rows, false);
      std::size_t at = is_plain ? end : first;
      while (at < end && fits_a_cell(element_of(column, at), text_count)) ++at;
      const std::scoped_lock lock(mutex);
      types[input] = types[input] | seen;
      if (at < end && (!first_fault || std::pair(input, at) < first_fault))
        first_fault = {input, at};
    }
  });
  if (!first_fault) return types;
  return Diagnostic{.message = "no cell can hold element " + std::to_string(first_fault->second) +
                               " of input " + std::to_string(first_fault->first)};
}

plan::ColumnArgument InputTexts::converted(const InputColumn& column, TagSet type) {
  const Tag* const tags = type == TagSet::number ? nullptr : column.tags.data();
  if (!overlaps(type, TagSet::text | TagSet::blank)) return {column.numbers.data(), tags};
  const TextTable* const table = options_.texts;
  if (!first_id_ && overlaps(type, TagSet::text) && table->size() <= options_.count) {
    std::vector<std::string_view> all;
    for (std::uint32_t id = 0; id < table->size(); ++id) all.push_back(table->text(id));
    first_id_ = static_cast<double>(space_.keep(all));
  }
  double* const numbers =
      memory_.emplace_back(request_.engine.buffers.take<double>(options_.count)).get();
  const auto id_of = [&](double own) {
    return first_id_ ? *first_id_ + own
                     : space_.keep(table->text(static_cast<std::uint32_t>(own))).number;
  };
  for_each_piece(request_, options_, [&](std::size_t first, std::size_t end) {
    if (type == TagSet::text && first_id_) {
      std::transform(&column.numbers[first], column.numbers.data() + end, numbers + first,
                     [offset = *first_id_](double own) { return offset + own; });
      return;
    }
    for (std::size_t i = first; i < end; ++i) {
      const Value value = element_of(column, i);
      numbers[i] = value.tag == Tag::text ? id_of(value.number) : value.number;
    }
  });
  return {numbers, tags};
}

}  // namespace filldown::model
