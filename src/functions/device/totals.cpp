#include "functions/rows.hpp"

namespace filldown::kernel {
#include "statistics/totals.cl"
}

namespace filldown::functions {
namespace {

constexpr TagSet numeric = TagSet::number | TagSet::error;

template <auto Body>
consteval Function of_numbers(const char* name, const char* summary) {
  return scalar<Body>(name, {numbers("number")}, summary).repeats();
}

template <auto Body>
consteval Function of_logicals(const char* name, const char* summary) {
  return scalar<Body>(name, {logicals("logical")}, summary)
      .repeats()
      .giving(TagSet::boolean | TagSet::error)
      .from_parts({"trues_of", "falses_of"});
}

constexpr Function rows[] = {
    of_numbers<kernel::sole_part>("SUM", "The sum of numbers").from_parts({"sum_of"}),
    of_numbers<kernel::sole_part>("COUNT", "How many numbers there are").from_parts({"count_of"}),
    of_numbers<kernel::mean>("AVERAGE", "The arithmetic mean").from_parts({"sum_of", "count_of"}),
    of_numbers<kernel::extreme_or_zero>("MIN", "The smallest number, or 0 if there is none")
        .from_parts({"min_of", "count_of"}),
    of_numbers<kernel::extreme_or_zero>("MAX", "The largest number, or 0 if there is none")
        .from_parts({"max_of", "count_of"}),
    of_logicals<kernel::all_true>("AND", "Whether every value is true"),
    of_logicals<kernel::any_true>("OR", "Whether any value is true"),

    helper<kernel::sum_of>(),
    helper<kernel::count_of>().giving(TagSet::number),
    helper<kernel::min_of>(),
    helper<kernel::max_of>(),
    helper<kernel::trues_of>(),
    helper<kernel::falses_of>(),

    helper<kernel::sum_term>().identity_on(numeric),
    helper<kernel::count_term>().catches(),
    helper<kernel::min_term>().identity_on(numeric),
    helper<kernel::max_term>().identity_on(numeric),
    helper<kernel::trues_term>(),
    helper<kernel::falses_term>(),
    helper<kernel::combine_sum>(),
    helper<kernel::combine_min>(),
    helper<kernel::combine_max>(),
    helper<kernel::checked_total>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
