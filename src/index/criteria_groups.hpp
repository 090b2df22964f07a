// The entries of a table, grouped by their keys, and the totals of the groups.
#pragma once

#include "base/prefetch.hpp"
#include "index/criteria_table.hpp"

namespace filldown::index::criteria {

// See `kernel::group_in_grid`.
using Grid = std::array<double, kernel::GRID_FIELDS>;

// Numbers pairs of words from 1: those of a grid, and then the others in the order of their first
// coming. See `kernel::slot_of_pair`.
class PairCodes {
 public:
  explicit PairCodes(BufferPool& buffers, const Grid& grid = {})
      : buffers_(&buffers),
        grid_(grid),
        gridded_(static_cast<int>(kernel::grid_size(grid.data()))) {
    resize(1 << 7);
  }

  int count() const { return gridded_ + count_; }
  // 0 for a pair that was never added.
  int find(u64 a, u64 b) const {
    if (const int code = code_in_grid(a, b)) return code;
    const int code = code_in(slot_of(a, b));
    return code != 0 ? gridded_ + code : 0;
  }
  int add(u64 a, u64 b) {
    if (const int code = code_in_grid(a, b)) return code;
    const u64 slot = slot_of(a, b);
    const int code = code_in(slot);
    return gridded_ + (code != 0 ? code : append(slot, a, b));
  }
  // Gives each pair whose code is not 0 its code, if all the pairs lie in the grid.
  bool find_in_grid(const u64* a, const u64* b, std::span<int> codes) const;
  void prefetch_pair(u64 a, u64 b) const {
    prefetch(&slot_word(kernel::hash_of_pair(a, b) & (slot_count_ - 1)));
  }
  bool outgrows_cache() const { return slot_count_ > (1U << 17U); }
  void append_parts(Index& index) const;

 private:
  int code_in_grid(u64 a, u64 b) const {
    return gridded_ > 0 ? static_cast<int>(kernel::group_in_grid(grid_.data(), a, b)) : 0;
  }
  double& slot_word(u64 slot) const { return slots_.numbers[kernel::GRID_FIELDS + slot / 2]; }
  u64 slot_of(u64 a, u64 b) const {
    return kernel::slot_of_pair(slots_.numbers.get(), pairs_.numbers.get(), a, b);
  }
  int code_in(u64 slot) const {
    return static_cast<int>(kernel::group_in_slot(slots_.numbers.get(), slot));
  }
  void occupy(u64 slot, u64 code);
  int append(u64 slot, u64 a, u64 b);
  void resize(std::size_t slots);

  BufferPool* buffers_;
  Grid grid_;
  int gridded_;
  std::size_t slot_count_ = 0;
  Part slots_;
  Part pairs_;
  int count_ = 0;
};

struct Filter {
  Column column;
  int relation;
  kernel::Value operand;
};

// The entries that pass the filters, grouped by their keys. With no keys they are all group 1.
class Groups {
 public:
  // A grid comes from a sample, so it is for uses in which the order of the groups changes no bit.
  enum class Numbering : std::uint8_t { by_first_entry, with_grid };

  Groups(const Request& request, int entries, std::span<const Filter> filters,
         std::span<const Column> keys, Numbering numbering = Numbering::by_first_entry);

  // Group 0 included.
  int count() const { return levels_.empty() ? 2 : levels_.back().count() + 1; }
  // Of any entry, the blank one included.
  int of(int entry) const { return codes_[entry]; }
  // The group that a row's operands ask for.
  int find(Env env, std::span<const Operand* const> keys, int row) const;
  void append_parts(Index& index) const;

  // Reorders entries by group, stably, and returns where each group starts and the last one ends.
  // `place(from, to)` is told of each move.
  template <class Entry, class Place>
  std::vector<int> arrange(std::span<const Entry> entries, const Place& place) const {
    std::vector<int> starts(count() + 2);
    for (const Entry i : entries) ++starts[of(static_cast<int>(i)) + 2];
    for (int group = 1; group < std::ssize(starts); ++group) starts[group] += starts[group - 1];
    for (std::size_t from = 0; from < entries.size(); ++from) {
      place(from, starts[of(static_cast<int>(entries[from])) + 1]++);
    }
    starts.pop_back();
    return starts;
  }

 private:
  std::shared_ptr<int[]> codes_;
  std::vector<PairCodes> levels_;
};

// The matches of each group among the entries added so far.
class Totals {
 public:
  Totals(Env env, int aggregate, const Column& values, const Groups& groups)
      : env_(env),
        aggregate_(aggregate),
        values_(values),
        groups_(&groups),
        matches_(groups.count(), kernel::no_matches(aggregate)) {}

  // Adds the entries before `end`.
  void extend(int end);
  // `unused` counts for the group of the blank entry.
  kernel::Result result(int group, int blank_entry, double unused) const;

 private:
  Env env_;
  int aggregate_;
  Column values_;
  const Groups* groups_;
  std::vector<kernel::Matches> matches_;
  int end_ = 0;
};

// The entries of each group in the order of a number. See `kernel::band_result`.
struct Bands {
  Part starts;
  Part keys;
  Part totals;
  Part errors;
};

// Entries whose `order` is not numeric are left out.
Bands make_bands(const Request& request, int entries, const Column& values, const Groups& groups,
                 const Column& order);

}  // namespace filldown::index::criteria
