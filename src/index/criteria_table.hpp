// The ranges of a conditional aggregate as columns of one table, and the groups of its entries.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "index/index.hpp"

namespace filldown::kernel {
#include "statistics/conditional_probes.cl"
}

namespace filldown::index::criteria {

using kernel::Column;
using kernel::Env;
using kernel::u64;

inline kernel::Value entry(const Column& column, int i) {
  return kernel::grid_cell({&column}, i, 0);
}

inline kernel::Value value_at(const Operand& operand, int row) {
  const Value value = operand.at(row);
  return {value.number, static_cast<kernel::Code>(value.tag)};
}

inline int relation_at(const Operand& relations, int row) {
  return static_cast<int>(relations.at(row).number);
}

inline void store(Part& answers, int row, kernel::Result result) {
  const kernel::Value value = kernel::value_of(result);
  answers.numbers[row] = value.number;
  answers.tags[row] = static_cast<Tag>(value.tag);
}

// Remembers what was found out about recent texts.
template <class Fact>
class TextMemo {
 public:
  explicit TextMemo(std::size_t visits) : visits_(visits) {}

  template <class Find>
  Fact of(Env env, double id, const Find& find) {
    if (known_.empty()) [[unlikely]] {
      const std::size_t texts = env.texts->space().size();
      known_.resize(std::bit_ceil(std::min({visits_, texts, most_texts})));
    }
    const auto whole = static_cast<u64>(static_cast<std::int64_t>(id));
    auto& [key, fact] = known_[whole & (known_.size() - 1)];
    if (key != era_ + whole) {
      fact = find();
      key = era_ + whole;
    }
    return fact;
  }

  void forget() { era_ += TextSpace::first_scratch; }

 private:
  static constexpr std::size_t most_texts = 1 << 17;

  std::size_t visits_;
  u64 era_ = TextSpace::first_scratch;
  std::vector<std::pair<u64, Fact>> known_;
};

// Shares out the items [0, count) in pieces. Each thread calls `make_worker(env)` once, and then
// the worker with the begin and end of each of its pieces.
template <class MakeWorker>
void in_pieces(const Request& request, int count, int piece, const MakeWorker& make_worker) {
  std::atomic<int> next = 0;
  request.threads.together(std::min(request.threads.size(), count / piece + 1), [&] {
    TextScope texts(request.texts.space(), request.texts.dialect());
    auto worker = make_worker(texts.env());
    for (int begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
      worker(begin, std::min(begin + piece, count));
      texts.clear();
    }
  });
}

// The entries are the used positions, row by row. Entry `size()` is blank in every column, and
// stands for all the positions that are not used.
class Table {
 public:
  // Over all the ranges among the operands, in the shape of the second.
  explicit Table(const Request& request);

  int size() const { return rows_ * width_; }
  // Valid while the table and the range live.
  Column column(const Operand& range);
  // Only the given entries, in that order.
  Column gathered(const Column& column, std::span<const int> entries);

  struct Reach {
    int begin;
    int end;
    double unused;
  };
  // What the ranges of a row of the group cover.
  Reach reach(int row) const {
    const int top = window_.top + row * window_.top_step;
    const int bottom = window_.end + row * window_.end_step;
    const int begin = std::min(top, rows_) * width_;
    const int end = std::min(bottom, rows_) * width_;
    return {begin, end, static_cast<double>(bottom - top) * window_.whole.columns - (end - begin)};
  }
  bool top_moves() const { return window_.top_step != 0; }
  bool moves() const { return top_moves() || window_.end_step != 0; }

 private:
  template <class Read>
  Column copied(int size, const Read& read);

  BufferPool* buffers_;
  functions::Window window_;
  int rows_ = 0;
  int width_ = 1;
  std::vector<std::shared_ptr<const void>> copies_;
};

// Tests entries against one criterion at a time.
class Sieve {
 public:
  Sieve(Env env, int visits) : env_(env), verdicts_(visits) {}

  void set(int relation, kernel::Value operand);
  // Clears `kept[i]` unless entry `first + i` meets the criterion.
  void apply(const Column& column, int first, std::span<std::uint8_t> kept);

 private:
  Env env_;
  int relation_ = kernel::EQUAL_TO;
  kernel::Value operand_ = {};
  // A number meets the criterion if it is in [low_, high_], or else if it is not.
  double low_ = 0;
  double high_ = 0;
  bool outside_ = false;
  TextMemo<bool> verdicts_;
};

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
  void prefetch(u64 a, u64 b) const {
    __builtin_prefetch(&slot_word(kernel::hash_of_pair(a, b) & (slot_count_ - 1)));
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
