#include "filldown/columns.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "columns/pieces.hpp"

namespace filldown {
namespace {

Chunk rows_of(Chunk chunk, int first, int end) {
  const int skipped = first - chunk.first_row;
  return {first, end - first, chunk.numbers + skipped,
          chunk.tags != nullptr ? chunk.tags + skipped : nullptr, chunk.version};
}

}  // namespace

void Columns::State::put(Cell top, std::size_t rows, const double* numbers, const Tag* tags,
                         Version version, std::shared_ptr<const void> owner) {
  if (top.sheet < 0 || top.row < 0 || top.column < 0 || top.column >= max_columns ||
      std::cmp_greater(rows, std::numeric_limits<int>::max() - top.row)) {
    throw std::invalid_argument("filldown::Columns: the rows do not lie on a sheet");
  }
  if (rows == 0) return;
  const int end = top.row + static_cast<int>(rows);
  std::map<int, Piece>& pieces = columns[{top.sheet, top.column}];
  auto next = pieces.upper_bound(top.row);
  while (next != pieces.end() && next->second.chunk.first_row < end) {
    auto& [old_end, old] = *next;
    if (old.chunk.first_row < top.row) {
      pieces[top.row] = {rows_of(old.chunk, old.chunk.first_row, top.row), old.owner};
    }
    if (old_end > end) {
      old.chunk = rows_of(old.chunk, end, old_end);
    } else {
      next = pieces.erase(next);
    }
  }
  pieces[end] = {{top.row, end - top.row, numbers, tags, version}, std::move(owner)};
}

void Columns::State::keep(Cell top, std::vector<double> numbers, std::vector<Tag> tags,
                          Version version) {
  // Plans are simpler for a column with no tags.
  const bool is_plain = std::ranges::all_of(tags, [](Tag tag) { return tag == Tag::number; });
  const auto owner = std::make_shared<std::pair<std::vector<double>, std::vector<Tag>>>(
      std::move(numbers), is_plain ? std::vector<Tag>() : std::move(tags));
  put(top, owner->first.size(), owner->first.data(), is_plain ? nullptr : owner->second.data(),
      version, owner);
}

Columns::Columns(const TextTable* texts, const Resolver* resolver)
    : state_(std::make_unique<State>(State{texts, resolver})) {}

Columns::~Columns() = default;

void Columns::lend(Cell top, std::span<const double> numbers, std::span<const Tag> tags,
                   Version version) {
  if (!tags.empty() && tags.size() != numbers.size()) {
    throw std::invalid_argument("filldown::Columns: there is not one tag for each number");
  }
  state_->put(top, numbers.size(), numbers.data(), tags.empty() ? nullptr : tags.data(), version);
}

void Columns::clear() { state_->columns.clear(); }

Chunk Columns::chunk(Cell cell) const {
  const auto column = state_->columns.find({cell.sheet, cell.column});
  if (column == state_->columns.end()) return {};
  const auto piece = column->second.upper_bound(cell.row);
  return piece != column->second.end() ? piece->second.chunk : Chunk{};
}

std::int32_t Columns::used_columns(std::int32_t sheet) const {
  auto last = state_->columns.lower_bound({sheet, max_columns});
  if (last == state_->columns.begin() || (--last)->first.first != sheet) return 0;
  return last->first.second + 1;
}

const TextTable* Columns::texts() const { return state_->texts; }

const Resolver* Columns::resolver() const { return state_->resolver; }

}  // namespace filldown
