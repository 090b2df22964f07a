#include "functions/rows.hpp"
#include "functions/shortcut.hpp"

namespace filldown::kernel {
#include "statistics/totals.cl"
}

namespace filldown::functions {
namespace {

constexpr TagSet numeric = TagSet::number | TagSet::error;
constexpr TagSet truth = TagSet::boolean | TagSet::error;

template <auto Body>
consteval Function of_numbers(const char* name, Reduction reduction, const char* summary) {
  return scalar<Body>(name, {numbers("number")}, summary).repeats().reducing(reduction);
}

consteval Function of_one_part(Function function, BodyId part) {
  return function.from_parts({part}).identity_on(numeric);
}

consteval Function of_logicals(const char* name, const char* summary, BodyId part) {
  return scalar<kernel::known_truth>(name, {logicals("logical")}, summary)
      .repeats()
      .giving(truth)
      .identity_on(truth)
      .from_parts({part});
}

consteval Fold sum(int part, BodyId term) {
  return {part, term, BodyId::combine_sum, 0, BodyId::checked_sum};
}
consteval Fold count(int part, BodyId term) { return {part, term, BodyId::combine_sum, 0}; }
consteval Fold least(int part) {
  return {part, BodyId::min_term, BodyId::combine_min, __DBL_MAX__};
}
consteval Fold greatest(int part) {
  return {part, BodyId::max_term, BodyId::combine_max, -__DBL_MAX__};
}
consteval Fold verdict(int part, BodyId combine) { return {part, BodyId::truth_term, combine, -1}; }
consteval Fold inclusive(Fold fold) {
  fold.is_inclusive = true;
  return fold;
}

// An empty argument, as in `COUNTA(1,)`, counts.
consteval Parameter counted_value() {
  Parameter parameter = range("value").otherwise(0).even_if_empty();
  parameter.is_optional = false;
  parameter.fills_arrays = true;
  return parameter;
}

// A load from the list in one branch keeps `count_in_window` from vectorising. With a copy of the
// fields that is known to have no list, the branch goes.
bool count_in_windows(const Block& block) {
  const double* const counts = block.operands[0].numbers;
  if (counts[kernel::COUNTS_ARE_LISTED] != 0) return BodyLoop<kernel::count_in_window>::run(block);
  double fields[kernel::COUNTS_LIST] = {};
  for (int i = kernel::COUNTS_FIRST_ROW; i < kernel::COUNTS_LIST; ++i) fields[i] = counts[i];
  const double* const positions = block.operands[1].numbers;
  for (int row = 0; row < block.rows; ++row) {
    block.numbers[row] = kernel::count_in_window(fields, positions[row]);
  }
  return false;
}

constexpr Function rows[] = {
    of_one_part(of_numbers<kernel::sole_part>("SUM", Reduction::sum, "The sum of numbers"),
                BodyId::sum_of),
    of_one_part(of_numbers<kernel::sole_part>("SUMSQ", Reduction::sum, "The sum of squares"),
                BodyId::squares_of),
    of_one_part(
        of_numbers<kernel::sole_part>("COUNT", Reduction::numbers, "How many numbers there are"),
        BodyId::count_of),
    of_one_part(
        scalar<kernel::sole_part>("COUNTA", {counted_value()}, "How many cells are not blank")
            .repeats(),
        BodyId::filled_of),
    scalar<kernel::count_blank>("COUNTBLANK", {range("range")},
                                "How many cells are blank or hold empty text"),
    of_numbers<kernel::extreme_or_zero>("PRODUCT", Reduction::numbers,
                                        "The product of numbers, or 0 if there is none")
        .from_parts({BodyId::product_of, BodyId::count_of}),
    of_numbers<kernel::mean>("AVERAGE", Reduction::numbers, "The arithmetic mean")
        .from_parts({BodyId::sum_of, BodyId::count_of}),
    of_numbers<kernel::extreme_or_zero>("MIN", Reduction::distinct,
                                        "The smallest number, or 0 if there is none")
        .from_parts({BodyId::min_of, BodyId::count_of}),
    of_numbers<kernel::extreme_or_zero>("MAX", Reduction::distinct,
                                        "The largest number, or 0 if there is none")
        .from_parts({BodyId::max_of, BodyId::count_of}),
    of_numbers<kernel::mean>("AVERAGEA", Reduction::none,
                             "AVERAGE, with text as 0 and booleans as numbers")
        .from_parts({BodyId::sum_a_of, BodyId::filled_of}),
    of_numbers<kernel::extreme_or_zero>("MINA", Reduction::distinct,
                                        "MIN, with text as 0 and booleans as numbers")
        .from_parts({BodyId::min_a_of, BodyId::filled_of}),
    of_numbers<kernel::extreme_or_zero>("MAXA", Reduction::distinct,
                                        "MAX, with text as 0 and booleans as numbers")
        .from_parts({BodyId::max_a_of, BodyId::filled_of}),
    of_logicals("AND", "Whether every value is true", BodyId::and_of).reducing(Reduction::distinct),
    of_logicals("OR", "Whether any value is true", BodyId::or_of).reducing(Reduction::distinct),
    of_logicals("XOR", "Whether an odd number of values are true", BodyId::xor_of),

    helper<kernel::sum_of>().by(sum(kernel::SUM_PART, BodyId::sum_term)),
    helper<kernel::squares_of>().by(sum(kernel::SQUARES_PART, BodyId::square_term)),
    helper<kernel::product_of>().by(Fold{kernel::PRODUCT_PART, BodyId::product_term,
                                         BodyId::combine_product, 1, BodyId::checked_product}),
    helper<kernel::count_of>()
        .giving(TagSet::number)
        .by(count(kernel::COUNT_PART, BodyId::count_term)),
    helper<kernel::filled_of>()
        .giving(TagSet::number)
        .by(count(kernel::FILLED_PART, BodyId::filled_term)),
    helper<kernel::min_of>().by(least(kernel::MIN_PART)),
    helper<kernel::max_of>().by(greatest(kernel::MAX_PART)),
    helper<kernel::and_of>().by(verdict(kernel::AND_PART, BodyId::combine_and)),
    helper<kernel::or_of>().by(verdict(kernel::OR_PART, BodyId::combine_or)),
    helper<kernel::xor_of>().by(verdict(kernel::XOR_PART, BodyId::combine_xor)),
    helper<kernel::sum_a_of>().by(inclusive(sum(kernel::SUM_A_PART, BodyId::sum_term))),
    helper<kernel::min_a_of>().by(inclusive(least(kernel::MIN_A_PART))),
    helper<kernel::max_a_of>().by(inclusive(greatest(kernel::MAX_A_PART))),

    helper<kernel::sum_term>().identity_on(numeric),
    helper<kernel::square_term>(),
    helper<kernel::product_term>().identity_on(numeric),
    helper<kernel::count_term>().catches(),
    helper<kernel::filled_term>().catches(),
    helper<kernel::min_term>().identity_on(numeric),
    helper<kernel::max_term>().identity_on(numeric),
    helper<kernel::truth_term>().identity_on(truth),
    helper<kernel::inclusively>().catches().giving(numeric | TagSet::blank).identity_on(numeric),

    helper<kernel::combine_sum>().does(Operation::add),
    helper<kernel::combine_product>().does(Operation::multiply),
    helper<kernel::combine_min>().does(Operation::least),
    helper<kernel::combine_max>().does(Operation::greatest),
    helper<kernel::combine_and>().narrowed(truth, BodyId::both_true),
    helper<kernel::combine_or>().narrowed(truth, BodyId::either_true),
    helper<kernel::combine_xor>().narrowed(truth, BodyId::one_true),
    helper<kernel::both_true>(),
    helper<kernel::either_true>(),
    helper<kernel::one_true>(),
    helper<kernel::checked_total>().does(Operation::identity),
    helper<kernel::checked_sum>(),
    helper<kernel::checked_product>(),
    with_loop(helper<kernel::count_in_window>(), count_in_windows),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
