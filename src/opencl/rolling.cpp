#include "opencl/rolling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "opencl/expression.hpp"

namespace filldown::opencl {
namespace {

// In a statement, each is followed by the bytes of a double. In a pattern, they stand alone.
constexpr char real_mark = '\1';
constexpr char whole_mark = '\2';

constexpr int most_period = 600;
constexpr int most_periods_tried = 64;
// A loop that saves fewer statements is not worth its table.
constexpr int least_saving = 8;

std::string marked(char mark, double x) {
  std::string text(1 + sizeof x, mark);
  std::memcpy(&text[1], &x, sizeof x);
  return text;
}

std::string spelt(double x, bool is_whole) {
  if (is_whole) return std::to_string(static_cast<std::int64_t>(x));
  return std::signbit(x) ? "(" + c_double(x) + ")" : c_double(x);
}

// `spell(index, is_whole)` gives the text of each number.
template <class Spell>
void append_lines(std::string_view pattern, std::string_view indent, Spell spell,
                  std::vector<std::string>& lines) {
  lines.emplace_back(indent);
  for (std::size_t index = 0; const char c : pattern) {
    if (c == '\n') {
      lines.emplace_back(indent);
    } else if (c == real_mark || c == whole_mark) {
      lines.back() += spell(index++, c == whole_mark);
    } else {
      lines.back() += c;
    }
  }
}

std::string from_table(std::size_t index, bool is_whole) {
  return fmt::format("{}k[{}]", is_whole ? "(int)" : "", index);
}

}  // namespace

std::string real(double x) { return marked(real_mark, x); }
std::string whole(std::int64_t x) { return marked(whole_mark, static_cast<double>(x)); }

void Statements::add(std::string_view statement) {
  starts_.push_back(numbers_.size());
  std::string pattern;
  for (std::size_t at = 0; at < statement.size(); ++at) {
    pattern += statement[at];
    if (statement[at] != real_mark && statement[at] != whole_mark) continue;
    std::memcpy(&numbers_.emplace_back(), &statement[at + 1], sizeof(double));
    at += sizeof(double);
  }
  const auto [entry, is_new] =
      pattern_ids_.try_emplace(pattern, static_cast<int>(patterns_.size()));
  if (is_new) patterns_.push_back(std::move(pattern));
  ids_.push_back(entry->second);
}

Statements::Run Statements::longest_run(int first, const std::vector<int>& next_alike) const {
  Run best;
  int best_saving = least_saving - 1;
  int next = next_alike[first];
  for (int tried = 0; tried < most_periods_tried && next > 0 && next - first <= most_period;
       ++tried) {
    const int period = next - first;
    const auto end = std::mismatch(ids_.begin() + next, ids_.end(), ids_.begin() + first).first;
    const int count = static_cast<int>(end - ids_.begin() - first) / period;
    // A longer period must pay for its own lines.
    if (const int saving = (count - 1) * period; saving > best_saving + best.period - 1) {
      best = {period, count};
      best_saving = saving;
    }
    next = next_alike[next];
  }
  return best;
}

void Statements::write_loop(int first, Run run, const std::string& table, Rolled& rolled) const {
  const std::size_t stride = starts_[first + run.period] - starts_[first];
  std::vector<const double*> listed;
  std::vector<std::string> body;
  for (int statement = first; statement < first + run.period; ++statement) {
    const auto spell = [&](std::size_t index, bool is_whole) {
      const double* const x = &numbers_[starts_[statement] + index];
      const double pace = x[stride] - x[0];
      bool is_same = true;
      bool is_steady = x[0] == std::floor(x[0]) && pace == std::floor(pace) &&
                       std::abs(x[0]) + std::abs(pace) * run.count < 1e9;
      for (int pass = 0; pass < run.count; ++pass) {
        const auto bits = std::bit_cast<std::uint64_t>(x[pass * stride]);
        is_same = is_same && bits == std::bit_cast<std::uint64_t>(x[0]);
        is_steady = is_steady && bits == std::bit_cast<std::uint64_t>(x[0] + pace * pass + 0.0);
      }
      if (is_same) return spelt(x[0], is_whole);
      if (is_steady) {
        return fmt::format("{}({} + {} * n)", is_whole ? "" : "(double)", spelt(x[0], true),
                           spelt(pace, true));
      }
      const auto is_alike = [&](const double* other) {
        for (int pass = 0; pass < run.count; ++pass) {
          if (std::memcmp(other + pass * stride, x + pass * stride, sizeof(double)) != 0)
            return false;
        }
        return true;
      };
      const auto place =
          static_cast<std::size_t>(std::ranges::find_if(listed, is_alike) - listed.begin());
      if (place == listed.size()) listed.push_back(x);
      return from_table(place, is_whole);
    };
    append_lines(patterns_[ids_[statement]], "  ", spell, body);
  }

  rolled.lines.emplace_back("#pragma unroll 1");
  rolled.lines.push_back(fmt::format("for (int n = 0; n < {}; ++n) {{", run.count));
  if (!listed.empty()) {
    rolled.lines.push_back(
        fmt::format("  Flat k = {} + {} + {} * n;", table, rolled.table.size(), listed.size()));
  }
  rolled.lines.insert(rolled.lines.end(), body.begin(), body.end());
  rolled.lines.emplace_back("}");
  for (int pass = 0; pass < run.count; ++pass) {
    for (const double* x : listed) rolled.table.push_back(x[pass * stride]);
  }
}

Rolled Statements::as_loops(const std::string& table, std::size_t most_lines) const {
  const int count = static_cast<int>(ids_.size());
  std::vector<int> next_alike(count);
  std::vector<int> earliest(patterns_.size());
  for (int i = count - 1; i >= 0; --i) next_alike[i] = std::exchange(earliest[ids_[i]], i);

  Rolled rolled;
  for (int first = 0; first < count && rolled.lines.size() <= most_lines;) {
    const Run run = longest_run(first, next_alike);
    if (run.count > 1) {
      write_loop(first, run, table, rolled);
    } else {
      const auto spell = [&](std::size_t index, bool is_whole) {
        return spelt(numbers_[starts_[first] + index], is_whole);
      };
      append_lines(patterns_[ids_[first]], "", spell, rolled.lines);
    }
    first += run.period * run.count;
  }
  return rolled;
}

Rolled Statements::as_switch(const std::string& table, std::size_t most_lines) const {
  Rolled rolled;
  for (std::size_t i = 0; i < ids_.size(); ++i) {
    const std::size_t end = i + 1 < ids_.size() ? starts_[i + 1] : numbers_.size();
    rolled.table.push_back(ids_[i]);
    rolled.table.insert(rolled.table.end(), numbers_.data() + starts_[i], numbers_.data() + end);
  }
  std::vector<std::string>& lines = rolled.lines;
  lines = {fmt::format("for (Flat k = {0}; k < {0} + {1};) {{", table, rolled.table.size()),
           "  switch ((int)*k++) {"};
  for (std::size_t id = 0; id < patterns_.size() && lines.size() <= most_lines; ++id) {
    const std::string& pattern = patterns_[id];
    const auto count =
        std::ranges::count(pattern, real_mark) + std::ranges::count(pattern, whole_mark);
    append_lines(fmt::format("case {}: {} k += {}; break;", id, pattern, count), "    ", from_table,
                 lines);
  }
  lines.insert(lines.end(), {"  }", "}"});
  return rolled;
}

}  // namespace filldown::opencl
