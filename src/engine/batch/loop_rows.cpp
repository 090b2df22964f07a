#include "engine/batch/loop_rows.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "base/version_digest.hpp"

namespace filldown::kernel {
#include "core/basics.cl"
}

namespace filldown::engine {
namespace {

// The row from which all of a column's cells are the same.
int start_of_rest(const kernel::Range& cells) {
  const kernel::Value last = kernel::cell(cells, cells.rows - 1, 0);
  int row = cells.used_rows;
  for (; row > 0; --row) {
    const kernel::Value x = kernel::cell(cells, row - 1, 0);
    if (x.tag != last.tag || kernel::as_ulong(x.number) != kernel::as_ulong(last.number)) break;
  }
  return row;
}

}  // namespace

LoopRows::LoopRows(plan::StageArguments& arguments)
    : numbers_(arguments.columns.size()), tags_(arguments.columns.size()) {
  int rest = 0;
  for (const auto& each : arguments.windows)
    rest = std::max(rest, start_of_rest(each.window.whole));
  const int rounds = arguments.windows.front().window.end;
  arguments.uniforms.insert(arguments.uniforms.begin(),
                            {Value::of_number(rounds), Value::of_number(rest)});

  const auto hash = [](Version name) { return name.revision; };
  std::unordered_map<Version, int, decltype(hash)> kinds;
  for (int row = 0; row < arguments.rows; ++row) {
    VersionDigest digest;
    for (const auto& [numbers, tags, version] : arguments.columns) {
      digest.add(std::bit_cast<std::uint64_t>(numbers[row]));
      if (tags != nullptr) digest.add(static_cast<int>(tags[row]));
    }
    const auto [kind, is_new] = kinds.try_emplace(digest.version(), static_cast<int>(kinds.size()));
    places_.push_back(kind->second);
    for (std::size_t i = 0; is_new && i < numbers_.size(); ++i) {
      const plan::ColumnArgument& column = arguments.columns[i];
      numbers_[i].push_back(column.numbers[row]);
      if (column.tags != nullptr) tags_[i].push_back(column.tags[row]);
    }
  }
  arguments.rows = static_cast<int>(kinds.size());
  for (std::size_t i = 0; i < numbers_.size(); ++i) {
    arguments.columns[i] = {numbers_[i].data(), tags_[i].empty() ? nullptr : tags_[i].data()};
  }
}

void LoopRows::spread(const plan::StageArguments& arguments) const {
  for (const plan::OutputArgument& output : arguments.outputs) {
    for (std::size_t row = places_.size(); row-- > 0;) {
      output.numbers[row] = output.numbers[places_[row]];
      output.tags[row] = output.tags[places_[row]];
    }
  }
}

}  // namespace filldown::engine
