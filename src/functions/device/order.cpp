#include "base/prefetch.hpp"
#include "functions/in_step.hpp"
#include "functions/rows.hpp"

namespace filldown::kernel {
#include "statistics/order_probes.cl"
}

namespace filldown::functions {
namespace {

template <auto Body>
consteval Function picking(const char* name, int pick, Parameter which, const char* summary) {
  return scalar<Body>(name, {numbers("array"), which}, summary)
      .reducing(Reduction::numbers)
      .by(OrderStatistic{false, pick, 0});
}

template <auto Body>
consteval Function ranking(const char* name, int kind, const char* summary) {
  return scalar<Body>(name, {number("number"), numbers("ref"), number("order").otherwise(0)},
                      summary)
      .reducing(Reduction::numbers)
      .by(OrderStatistic{true, kind, 1});
}

template <auto Body>
consteval Function percent_ranking(const char* name, int kind, const char* summary) {
  return scalar<Body>(
             name,
             {numbers("array"), number("x"), number("significance").otherwise(3).even_if_empty()},
             summary)
      .reducing(Reduction::numbers)
      .by(OrderStatistic{true, kind, 0});
}

// A few numbers are sorted by exchanging neighbours, which takes no branch.
bool medians(const Block& block) {
  constexpr int most_numbers = 12;
  const auto of_piece = [](InStep& numbers, int /*first*/, double* __restrict results) {
    const int count = numbers.count;
    for (int pass = 0; pass < count; ++pass) {
      for (int i = pass % 2; i + 1 < count; i += 2) {
        for (int row = 0; row < InStep::most_rows; ++row) {
          const double a = numbers[i][row];
          const double b = numbers[i + 1][row];
          numbers[i][row] = kernel::lesser(a, b);
          numbers[i + 1][row] = kernel::greater(a, b);
        }
      }
    }
    for (int row = 0; row < numbers.rows; ++row) {
      const double middle = kernel::between_places(numbers[(count - 1) / 2][row],
                                                   numbers[count / 2][row], (count - 1) / 2.0)
                                .number;
      // Only the body knows the sign of a zero.
      results[row] = middle != 0 ? middle : unsure;
    }
  };
  return run_in_step<kernel::median_of>(block, 0, block.operand_count, of_piece, most_numbers);
}

// `kernel::ranking_in_sorted`, with a piece of the block going through each step together, so that
// its reads of memory overlap. The body takes crowded buckets and numbers that are not there.
bool rankings(const Block& block) {
  constexpr int piece = 128;
  const auto operand = [&](int index) { return block.operands[index].numbers; };
  const int kind = static_cast<int>(operand(3)[0]);
  if (kind >= kernel::RANKING_PERCENT) return BodyLoop<kernel::ranking_in_sorted>::run(block);
  const double count = operand(4)[0];
  const kernel::Flat sorted = operand(5);
  const kernel::Flat guide = operand(6);
  const kernel::Flat starts = operand(7);
  for (int first = 0; first < block.rows; first += piece) {
    const int rows = kernel::clamped(block.rows - first, 0, piece);
    const double* const xs = operand(0) + first;
    int places[piece];
    for (int i = 0; i < rows; ++i) places[i] = kernel::guided_bucket(guide, xs[i]);
    for (int i = 0; i < rows; ++i) prefetch(starts + places[i]);
    for (int i = 0; i < rows; ++i) {
      places[i] = static_cast<int>(starts[places[i]]);
      prefetch(sorted + places[i]);
      prefetch(sorted + places[i] + kernel::SORTED_SCAN - 1);
    }
    double scans[piece][kernel::SORTED_SCAN];
    for (int i = 0; i < rows; ++i) __builtin_memcpy(scans[i], sorted + places[i], sizeof scans[i]);
    const double* const options = operand(1) + first;
    double* __restrict const ranks = block.numbers + first;
    for (int i = 0; i < rows; ++i) {
      double below = 0;
      double at_most = 0;
      for (const double y : scans[i]) {
        below += y < xs[i] ? 1 : 0;
        at_most += y <= xs[i] ? 1 : 0;
      }
      const double rank =
          kernel::rank_between(kind, count, places[i] + below, places[i] + at_most, options[i]);
      ranks[i] = (below < at_most) & (at_most < int{kernel::SORTED_SCAN}) ? rank : unsure;
    }
  }
  return ShortcutLoop<nullptr, kernel::ranking_in_sorted>::finish(block);
}

constexpr Function rows[] = {
    with_loop(scalar<kernel::median_of>("MEDIAN", {numbers("number")}, "The middle number"),
              medians)
        .repeats()
        .reducing(Reduction::numbers)
        .by(OrderStatistic{false, kernel::PICK_MEDIAN, -1}),
    picking<kernel::kth_smallest>("SMALL", kernel::PICK_SMALL, whole("k"),
                                  "The k-th smallest number"),
    picking<kernel::kth_largest>("LARGE", kernel::PICK_LARGE, whole("k"),
                                 "The k-th largest number"),
    picking<kernel::percentile_inc>("PERCENTILE.INC", kernel::PICK_PERCENTILE, number("k"),
                                    "A percentile, for k from 0 to 1")
        .also("PERCENTILE"),
    picking<kernel::percentile_exc>("PERCENTILE.EXC", kernel::PICK_PERCENTILE_EXC, number("k"),
                                    "A percentile, for k between 0 and 1"),
    picking<kernel::quartile_inc>("QUARTILE.INC", kernel::PICK_QUARTILE, whole("quart"),
                                  "A quartile, from 0 to 4")
        .also("QUARTILE"),
    picking<kernel::quartile_exc>("QUARTILE.EXC", kernel::PICK_QUARTILE_EXC, whole("quart"),
                                  "A quartile, from 1 to 3"),
    ranking<kernel::rank_equal>("RANK.EQ", kernel::RANKING_EQUAL,
                                "The rank of a number; ties get their best rank")
        .also("RANK"),
    ranking<kernel::rank_average>("RANK.AVG", kernel::RANKING_AVERAGE,
                                  "The rank of a number; ties get their mean rank"),
    percent_ranking<kernel::percent_rank_inc>("PERCENTRANK.INC", kernel::RANKING_PERCENT,
                                              "A rank as a share, from 0 to 1")
        .also("PERCENTRANK"),
    percent_ranking<kernel::percent_rank_exc>("PERCENTRANK.EXC", kernel::RANKING_PERCENT_EXC,
                                              "A rank as a share, between 0 and 1"),

    helper<kernel::pick_from_sorted>(),
    with_loop(helper<kernel::ranking_in_sorted>(), rankings),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
