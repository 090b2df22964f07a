#include "functions/rows.hpp"

namespace filldown::kernel {
#include "core/operators.cl"
}

namespace filldown::functions {
namespace {

template <auto Body>
consteval Function arithmetic(const char* sign, const char* summary) {
  return scalar<Body>(sign, {number("left"), number("right")}, summary);
}

template <auto Body>
consteval Function comparison(const char* sign, const char* plain_body, const char* summary) {
  return scalar<Body>(sign, {value("left"), value("right")}, summary)
      .narrowed(TagSet::number | TagSet::blank | TagSet::error, plain_body);
}

constexpr Function rows[] = {
    arithmetic<kernel::add>("+", "Sum"),
    arithmetic<kernel::subtract>("-", "Difference"),
    arithmetic<kernel::multiply>("*", "Product"),
    arithmetic<kernel::divide>("/", "Quotient"),
    arithmetic<kernel::add_snapped>(nullptr, "Sum, or 0 if the operands all but cancel"),
    arithmetic<kernel::subtract_snapped>(nullptr, "Difference, or 0 if it is rounding noise"),
    scalar<kernel::negate>("u-", {number("number")}, "Negation"),
    scalar<kernel::percent>("%", {number("number")}, "A hundredth"),

    comparison<kernel::equal>("=", "plain_equal", "Equal"),
    comparison<kernel::unequal>("<>", "plain_unequal", "Not equal"),
    comparison<kernel::below>("<", "plain_below", "Less"),
    comparison<kernel::at_most>("<=", "plain_at_most", "Less or equal"),
    comparison<kernel::above>(">", "plain_above", "Greater"),
    comparison<kernel::at_least>(">=", "plain_at_least", "Greater or equal"),
    helper<kernel::plain_equal>(),
    helper<kernel::plain_unequal>(),
    helper<kernel::plain_below>(),
    helper<kernel::plain_at_most>(),
    helper<kernel::plain_above>(),
    helper<kernel::plain_at_least>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
