#include "bench/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace filldown::bench {
namespace {

// How many cells the general evaluator may read for one batch: about a second's work.
constexpr double read_budget = 3e7;
constexpr int sampled_spans = 5;
constexpr int shortest_span = 2;
// Both sides round, and a variance or a correlation combines several sums.
constexpr double bound_factor = 8;

// What one cell of a group reads, at most.
struct Reach {
  double cells = 1;
  double largest = 0;
};

Reach reach_of(const Group& group, const Book& book) {
  Reach reach;
  for (const Reference& reference : group.formula.references()) {
    const auto height = [&](std::int32_t row) {
      return std::abs(reference.bottom.from(row) - reference.top.from(row)) + 1;
    };
    const int tallest =
        std::max(height(group.first.row), height(group.first.row + group.count - 1));
    const int left = reference.left.from(group.first.column);
    const int right = reference.right.from(group.first.column);
    const Area area{.sheet = group.first.sheet,
                    .column = std::min(left, right),
                    .rows = std::min(tallest, book.used_rows()),
                    .columns = std::min(std::abs(right - left) + 1, book.used_columns(0))};
    reach.cells += static_cast<double>(area.rows) * area.columns;
    reach.largest = std::max(reach.largest, book.largest_in_columns(area));
  }
  return reach;
}

// The inputs with the results beside them. Each span is then checked alone, from the very values
// that it was calculated from, however long the chain or recurrence behind it.
Book with_results(const Batch& batch, std::span<const Results> results) {
  Book book = batch.book;
  for (std::size_t g = 0; g < results.size(); ++g) {
    std::vector<Value> values(results[g].numbers.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Value value = results[g][i];
      const bool computed =
          value.tag == Tag::text && value.text_id() >= Results::first_computed_text;
      values[i] = computed ? book.intern(results[g].text(value, nullptr)) : value;
    }
    book.put(batch.groups[g].first, values);
  }
  book.set_versioned(true);
  return book;
}

std::string show(const Results& results, std::size_t index, const Book& book) {
  const Value value = results[index];
  switch (value.tag) {
    case Tag::number: return fmt::format("{}", value.number);
    case Tag::blank: return "a blank";
    case Tag::boolean: return value.number != 0 ? "TRUE" : "FALSE";
    case Tag::text: return fmt::format("\"{}\"", results.text(value, book.texts()));
    case Tag::error: return std::string(to_string(value.error()));
  }
  return "an invalid tag";
}

bool are_identical(const Results& a, std::size_t in_a, const Results& b, std::size_t in_b,
                   const Book& book) {
  const Value x = a[in_a];
  const Value y = b[in_b];
  if (x.tag != y.tag) return false;
  if (x.tag == Tag::text) return a.text(x, book.texts()) == b.text(y, book.texts());
  return std::bit_cast<std::uint64_t>(x.number) == std::bit_cast<std::uint64_t>(y.number);
}

class GroupCheck {
 public:
  GroupCheck(Engine& engine, const Book& book, const Group& group, const Results& actual,
             bool reduces)
      : engine_(engine),
        book_(book),
        group_(group),
        actual_(actual),
        reach_(reach_of(group, book)),
        reduces_(reduces) {}

  std::optional<std::string> run(double reads) const {
    const double affordable = std::max<double>(reads / reach_.cells / sampled_spans, shortest_span);
    if (affordable * sampled_spans >= group_.count) return check_span(0, group_.count);
    const int length = static_cast<int>(affordable);
    for (int span = 0; span < sampled_spans; ++span) {
      const int start = (group_.count - length) * span / (sampled_spans - 1);
      if (auto mismatch = check_span(start, length)) return mismatch;
    }
    return std::nullopt;
  }

 private:
  bool agree(std::size_t index, const Results& expected, std::size_t expected_index) const {
    const Value got = actual_[index];
    const Value want = expected[expected_index];
    if (got.tag == Tag::number && want.tag == Tag::number && reduces_) {
      // The bound is n * epsilon * sum |x|. A sum of positive data is its own sum |x|, and the
      // largest input stands in where a formula cancels.
      const double scale = std::max(std::abs(want.number), reach_.largest);
      return std::abs(got.number - want.number) <=
             bound_factor * reach_.cells * std::numeric_limits<double>::epsilon() * scale;
    }
    return are_identical(actual_, index, expected, expected_index, book_);
  }

  std::optional<std::string> check_span(int start, int length) const {
    Group span = group_;
    span.first.row += start;
    span.count = length;
    const auto address = [&](int index) {
      return fmt::format("{}{}", static_cast<char>('A' + span.first.column),
                         span.first.row + index + 1);
    };

    std::vector<double> numbers(length);
    std::vector<Tag> tags(length);
    Results expected{numbers, tags};
    const Outcome outcome =
        engine_.evaluate(span, book_, expected, {.backend = Backend::reference});
    if (outcome.status != Status::done) {
      return fmt::format("the general evaluator stopped at {}: {}", address(0), outcome.message);
    }
    for (int i = 0; i < length; ++i) {
      const int index = start + i;
      if (agree(index, expected, i)) continue;
      return fmt::format("{} is {}, but the general evaluator gives {}", address(i),
                         show(actual_, index, book_), show(expected, i, book_));
    }
    return std::nullopt;
  }

  Engine& engine_;
  const Book& book_;
  const Group& group_;
  const Results& actual_;
  Reach reach_;
  bool reduces_;
};

}  // namespace

std::optional<std::string> find_mismatch(const Batch& batch, std::span<const Results> results) {
  if (!batch.is_checked) return std::nullopt;
  const Book book = with_results(batch, results);
  Engine engine;
  // Of many groups over long ranges, only some can be afforded.
  const double least_reads =
      static_cast<double>(batch.groups.size()) * reach_of(batch.groups.front(), book).cells;
  const auto stride = static_cast<std::size_t>(1 + least_reads / read_budget);
  for (std::size_t g = 0; g < batch.groups.size(); g += stride) {
    const Group& group = batch.groups[g];
    const double reads = read_budget * group.count / static_cast<double>(batch.cells);
    const GroupCheck check(engine, book, group, results[g], batch.reduces[g]);
    if (auto mismatch = check.run(reads)) return mismatch;
  }
  return std::nullopt;
}

std::optional<std::string> find_difference(const Results& expected, const Results& actual,
                                           const Book& book) {
  for (std::size_t i = 0; i < expected.numbers.size(); ++i) {
    if (are_identical(expected, i, actual, i, book)) continue;
    return fmt::format("cell {} is {} for {}", i + 1, show(actual, i, book),
                       show(expected, i, book));
  }
  return std::nullopt;
}

}  // namespace filldown::bench
