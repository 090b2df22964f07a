#include "functions/rows.hpp"
#include "functions/shortcut.hpp"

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

// Numbers that are identical, or well apart, compare alike under every dialect's tolerance.
template <bool Below, bool Equal, bool Above>
FN double clear_comparison(kernel::Env /*env*/, kernel::Value a, kernel::Value b) {
  const double x = kernel::plain_number(a);
  const double y = kernel::plain_number(b);
  const bool is_clear = (x == y) | kernel::are_far_apart(x, y);
  const double otherwise = x > y ? (Above ? 1.0 : 0.0) : (Equal ? 1.0 : 0.0);
  return is_clear ? (x < y ? (Below ? 1.0 : 0.0) : otherwise) : unsure;
}

template <auto Body, bool Below, bool Equal, bool Above>
consteval Function plain_comparison() {
  return with_shortcut<clear_comparison<Below, Equal, Above>, Body>(helper<Body>());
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
    plain_comparison<kernel::plain_equal, false, true, false>(),
    plain_comparison<kernel::plain_unequal, true, false, true>(),
    plain_comparison<kernel::plain_below, true, false, false>(),
    plain_comparison<kernel::plain_at_most, true, true, false>(),
    plain_comparison<kernel::plain_above, false, false, true>(),
    plain_comparison<kernel::plain_at_least, false, true, true>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
