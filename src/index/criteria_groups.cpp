#include "index/criteria_groups.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace filldown::index::criteria {
namespace {

constexpr int block_size = 512;
using Words = std::array<u64, block_size>;

// The words of cells: text that reads as a number is found under that number.
class KeyReader {
 public:
  KeyReader(Env env, int visits) : env_(env), texts_(visits) {}

  void read(const Column& column, int first, int count, Words& words) {
    if (are_numbers(column, first, count)) {
      for (int i = 0; i < count; ++i) words[i] = kernel::as_ulong(column.numbers[first + i] + 0.0);
      // The next block arrives while this one is worked on.
      const int end = std::min(first + count + block_size, column.rows);
      prefetch_rows(column.numbers, first + count, end);
      return;
    }
    for (int i = 0; i < count; ++i) {
      const kernel::Value x = entry(column, first + i);
      words[i] = x.tag == kernel::TEXT ? texts_.of(env_, x.number, [&] { return of_text(x); })
                                       : criteria_word(env_, x);
    }
  }

 private:
  u64 of_text(kernel::Value x) const {
    if (criteria_read_text(env_)) {
      const double number = text_number(env_, x.number);
      if (kernel::is_finite(number)) x = {number, kernel::NUMBER};
    }
    return criteria_word(env_, x);
  }

  Env env_;
  RecentTexts<u64> texts_;
};

// The first and the count of the whole numbers that a sample of a column spans. The count is 0
// unless nearly all of the sample is whole numbers.
std::pair<double, double> whole_span(const Column& column, int entries) {
  constexpr int samples = 512;
  double low = 0x1p31;
  double high = -low;
  int others = 0;
  for (std::int64_t i = 0; i < samples; ++i) {
    const kernel::Value x = entry(column, static_cast<int>(i * (entries - 1) / (samples - 1)));
    if (x.tag == kernel::NUMBER && std::fabs(x.number) < 0x1p31 &&
        x.number == std::floor(x.number)) {
      low = std::min(low, x.number);
      high = std::max(high, x.number);
    } else {
      ++others;
    }
  }
  const double margin = std::floor((high - low) / 128);
  return {low - margin, others > samples / 16 ? 0 : high - low + 1 + 2 * margin};
}

// For the first two keys; empty unless it would be about as small as a table of their pairs.
Grid grid_for(std::span<const Column> keys, int entries) {
  if (entries < block_size) return {};
  const auto [top, rows] = whole_span(keys[0], entries);
  const auto [left, columns] = keys.size() > 1 ? whole_span(keys[1], entries) : std::pair(0.0, 1.0);
  return rows * columns <= 1.25 * entries ? Grid{top, left, rows, columns} : Grid{};
}

u64 word_of_group(int group) { return kernel::as_ulong(group); }

// Finds the groups of entries, a block at a time.
class Grouper {
 public:
  Grouper(Env env, std::span<const Filter> filters, std::span<const Column> keys,
          std::span<PairCodes> levels, std::span<int> codes)
      : filters_(filters),
        keys_(keys),
        levels_(levels),
        codes_(codes),
        reader_(env, static_cast<int>(codes.size())) {
    for (const Filter& filter : filters) {
      sieves_.emplace_back(env, codes.size()).set(filter.relation, filter.operand);
    }
  }

  // Makes the groups that are missing.
  void add(int block) {
    encode(block, [](PairCodes& level, u64 a, u64 b) { return level.add(a, b); });
  }

  // Changes no level, and so is safe across threads. Returns whether every group was there.
  bool find(int block) {
    bool is_whole = true;
    encode(block, [&](const PairCodes& level, u64 a, u64 b) {
      const int code = level.find(a, b);
      is_whole &= code != 0;
      return code;
    });
    return is_whole;
  }

 private:
  template <class CodeOf>
  void encode(int block, const CodeOf& code_of) {
    const int first = block * block_size;
    const int count = std::min(block_size, static_cast<int>(codes_.size()) - first);
    const std::span<int> codes = codes_.subspan(first, count);
    std::array<std::uint8_t, block_size> kept;
    kept.fill(1);
    for (std::size_t i = 0; i < filters_.size(); ++i) {
      sieves_[i].apply(filters_[i].column, first, std::span(kept).first(count));
    }
    std::copy_n(kept.begin(), count, codes.begin());
    for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
      if (depth == 0) reader_.read(keys_[0], first, count, a_);
      if (depth > 0) std::ranges::transform(codes, a_.begin(), word_of_group);
      if (keys_.size() > 1) reader_.read(keys_[depth + 1], first, count, b_);
      PairCodes& level = levels_[depth];
      if (level.find_in_grid(a_.data(), b_.data(), codes)) continue;
      for (int i = level.outgrows_cache() ? 0 : count; i < count; ++i)
        level.prefetch_pair(a_[i], b_[i]);
      for (int i = 0; i < count; ++i) {
        if (codes[i] != 0) codes[i] = code_of(level, a_[i], b_[i]);
      }
    }
  }

  std::span<const Filter> filters_;
  std::span<const Column> keys_;
  std::span<PairCodes> levels_;
  std::span<int> codes_;
  std::vector<Sieve> sieves_;
  KeyReader reader_;
  Words a_ = {};
  Words b_ = {};
};

}  // namespace

bool PairCodes::find_in_grid(const u64* a, const u64* b, std::span<int> codes) const {
  if (gridded_ == 0) return false;
  const Grid grid = grid_;
  const int count = static_cast<int>(codes.size());
  std::array<int, block_size> found;
  int misses = 0;
  for (int i = 0; i < count; ++i) {
    found[i] = static_cast<int>(kernel::group_in_grid(grid.data(), a[i], b[i]));
    misses |= found[i] == 0 ? 1 : 0;
  }
  if (misses != 0) return false;
  for (int i = 0; i < count; ++i) codes[i] = found[i] & (codes[i] != 0 ? -1 : 0);
  return true;
}

void PairCodes::occupy(u64 slot, u64 code) {
  double& word = slot_word(slot);
  word = kernel::as_double(kernel::as_ulong(word) | (code << (32 * (slot % 2))));
}

int PairCodes::append(u64 slot, u64 a, u64 b) {
  const std::size_t code = ++count_;
  occupy(slot, code);
  pairs_.numbers[2 * code] = kernel::as_double(a);
  pairs_.numbers[2 * code + 1] = kernel::as_double(b);
  if (2 * code + 2 == pairs_.size) resize(slot_count_ * (outgrows_cache() ? 2 : 4));
  return count_;
}

void PairCodes::resize(std::size_t slots) {
  slot_count_ = slots;
  slots_.size = grid_.size() + slots / 2;
  slots_.numbers = buffers_->take<double>(slots_.size);
  std::fill_n(std::ranges::copy(grid_, slots_.numbers.get()).out, slots / 2, 0.0);
  // While the table fits the cache, a collision costs more than the room that avoids it.
  const std::size_t words = outgrows_cache() ? slots : slots / 4;
  const Part old = std::exchange(pairs_, {buffers_->take<double>(words), words});
  std::copy_n(old.numbers.get(), old.size, pairs_.numbers.get());
  pairs_.numbers[0] = pairs_.numbers[1] = kernel::as_double(slots - 1);
  const auto word = [&](std::size_t i) { return kernel::as_ulong(pairs_.numbers[i]); };
  constexpr std::size_t lead = 32;
  for (std::size_t i = 2; i < old.size; i += 2) {
    if (i + lead < old.size) prefetch_pair(word(i + lead), word(i + lead + 1));
    occupy(slot_of(word(i), word(i + 1)), i / 2);
  }
}

void PairCodes::append_parts(Index& index) const {
  index.parts.push_back(slots_);
  index.parts.push_back({pairs_.numbers, 2 * (static_cast<std::size_t>(count_) + 1)});
}

Groups::Groups(const Request& request, int entries, std::span<const Filter> filters,
               std::span<const Column> keys, Numbering numbering)
    : codes_(request.buffers.take<int>(entries + 1)) {
  for (std::size_t key = keys.size() == 1 ? 0 : 1; key < keys.size(); ++key) {
    const bool has_grid = numbering == Numbering::with_grid && levels_.empty();
    levels_.emplace_back(request.buffers, has_grid ? grid_for(keys, entries) : Grid{});
  }
  const auto make_grouper = [&](Env env) {
    return Grouper(env, filters, keys, levels_, std::span(codes_.get(), entries + 1));
  };

  // One thread adds groups until new ones stop coming. All then share the rest, and leave it the
  // blocks that still hold a new group. So their order does not depend on the threads.
  constexpr int quiet_blocks = 8;
  const int blocks = entries / block_size + 1;
  Grouper grouper = make_grouper(request.texts.env());
  int done = 0;
  for (int quiet = 0; done < blocks && quiet < quiet_blocks; ++done) {
    const int before = count();
    grouper.add(done);
    quiet = count() == before ? quiet + 1 : 0;
  }
  if (done == blocks) return;
  std::vector<std::uint8_t> is_whole(blocks - done);
  in_pieces(request, blocks - done, 32, [&](Env env) {
    return [&, own = make_grouper(env)](int begin, int end) mutable {
      for (int i = begin; i < end; ++i) is_whole[i] = own.find(done + i) ? 1 : 0;
    };
  });
  for (int block = done; block < blocks; ++block) {
    if (is_whole[block - done] == 0) grouper.add(block);
  }
}

int Groups::find(Env env, std::span<const Operand* const> keys, int row) const {
  const auto word = [&](std::size_t key) {
    return key < keys.size() ? criteria_word(env, value_at(*keys[key], row)) : 0;
  };
  int group = 1;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    group = levels_[level].find(level == 0 ? word(0) : word_of_group(group), word(level + 1));
  }
  return group;
}

void Groups::append_parts(Index& index) const {
  for (const PairCodes& level : levels_) level.append_parts(index);
}

void Totals::extend(int end) {
  // Group 0 takes what the filters turn away, which spares a branch. Nothing reads it.
  const auto add = [&](int aggregate, auto value_of) {
    const Env env = env_;
    kernel::Matches* const matches = matches_.data();
    for (int i = end_; i < end; ++i)
      add_match(env, aggregate, matches + groups_->of(i), value_of(i));
  };
  if (aggregate_ == kernel::SUM_MATCHES && are_numbers(values_, end_, end - end_)) {
    add(kernel::SUM_MATCHES, [numbers = values_.numbers, end](int i) {
      prefetch(numbers + std::min(i + block_size, end));
      return kernel::tagged(numbers[i], kernel::NUMBER);
    });
  } else {
    add(aggregate_, [values = values_](int i) { return entry(values, i); });
  }
  end_ = std::max(end_, end);
}

kernel::Result Totals::result(int group, int blank_entry, double unused) const {
  if (group == 0) return result_of_matches(aggregate_, kernel::no_matches(aggregate_));
  kernel::Matches matches = matches_[group];
  if (aggregate_ == kernel::COUNT_MATCHES && group == groups_->of(blank_entry)) {
    matches.count += unused;
  }
  return result_of_matches(aggregate_, matches);
}

}  // namespace filldown::index::criteria
