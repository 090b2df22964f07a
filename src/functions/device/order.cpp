#include "functions/rows.hpp"

namespace filldown::kernel {
#include "statistics/order_probes.cl"
}

namespace filldown::functions {
namespace {

template <auto Body>
consteval Function picking(const char* name, const char* which, const char* summary) {
  return scalar<Body>(name, {numbers("array"), number(which)}, summary);
}

template <auto Body>
consteval Function ranking(const char* name, const char* summary) {
  return scalar<Body>(name, {number("number"), numbers("ref"), number("order").otherwise(0)},
                      summary);
}

template <auto Body>
consteval Function percent_ranking(const char* name, const char* summary) {
  return scalar<Body>(
      name, {numbers("array"), number("x"), number("significance").otherwise(3).even_if_empty()},
      summary);
}

constexpr Function rows[] = {
    scalar<kernel::median_of>("MEDIAN", {numbers("number")}, "The middle number").repeats(),
    picking<kernel::kth_smallest>("SMALL", "k", "The k-th smallest number"),
    picking<kernel::kth_largest>("LARGE", "k", "The k-th largest number"),
    picking<kernel::percentile_inc>("PERCENTILE.INC", "k", "A percentile, for k from 0 to 1")
        .also("PERCENTILE"),
    picking<kernel::percentile_exc>("PERCENTILE.EXC", "k", "A percentile, for k between 0 and 1"),
    picking<kernel::quartile_inc>("QUARTILE.INC", "quart", "A quartile, from 0 to 4")
        .also("QUARTILE"),
    picking<kernel::quartile_exc>("QUARTILE.EXC", "quart", "A quartile, from 1 to 3"),
    ranking<kernel::rank_equal>("RANK.EQ", "The rank of a number; ties get their best rank")
        .also("RANK"),
    ranking<kernel::rank_average>("RANK.AVG", "The rank of a number; ties get their mean rank"),
    percent_ranking<kernel::percent_rank_inc>("PERCENTRANK.INC", "A rank as a share, from 0 to 1")
        .also("PERCENTRANK"),
    percent_ranking<kernel::percent_rank_exc>("PERCENTRANK.EXC",
                                              "A rank as a share, between 0 and 1"),

    helper<kernel::pick_from_sorted>(),
    helper<kernel::bucket_of_value>().catches(),
    helper<kernel::sorted_entry>(),
    helper<kernel::end_of_scan>(),
    helper<kernel::ranking_in_sorted>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
