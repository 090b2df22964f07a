// The ranges of a conditional aggregate as columns of one table.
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

inline bool are_numbers(const Column& column, int first, int count) {
  if (first + count > column.rows) return false;
  if (column.tags == nullptr) return true;
  std::uint8_t seen = 0;
  for (int i = first; i < first + count; ++i) seen |= static_cast<std::uint8_t>(column.tags[i]);
  return seen == kernel::NUMBER;
}

// Remembers what was found out about recent texts.
template <class Fact>
class RecentTexts {
 public:
  explicit RecentTexts(std::size_t visits) : visits_(visits) {}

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
  RecentTexts<bool> verdicts_;
};

}  // namespace filldown::index::criteria
