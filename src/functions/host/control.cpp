// Functions that choose between their arguments, and calculate only those that they need.
//
// Each is written once, as a rule that looks at values through `at(index)` and makes a Choice.
#include <vector>

#include "functions/general.hpp"
#include "functions/rows.hpp"

namespace filldown::functions {
namespace {

// An argument by its index, or else a value.
struct Choice {
  Choice(int index) : argument(index) {}
  Choice(Value given) : value(given) {}
  Choice(Error error) : value(Value::of_error(error)) {}

  int argument = -1;
  Value value;
};

// OpenFormula keeps a blank where Excel reads it as 0.
Value excel_zero(const Arguments& args, Value x) {
  return x.tag == Tag::blank && !args.context().dialect().open_formula ? Value::of_number(0) : x;
}

template <class Rule>
[[gnu::noinline]] Operand choose_elements(Arguments& args, Rule rule) {
  std::vector<Operand> operands;
  for (int i = 0; i < args.size(); ++i) {
    operands.push_back(args.context().values(args.operand(i), args.as_array()));
  }
  return map_elements(args.context().allowance(), operands, [&](std::span<const Value> values) {
    const Choice choice = rule([&](int index) { return values[index]; });
    if (choice.argument >= 0 && operands[choice.argument].is_empty()) return Value::of_number(0);
    return excel_zero(args, choice.argument < 0 ? choice.value : values[choice.argument]);
  });
}

// Follows the rule lazily, until it looks at an array; then follows it for each element.
template <class Rule>
Operand choose_by(Arguments& args, Rule rule) {
  bool met_array = false;
  const Choice choice = rule([&](int index) {
    const Operand& operand = args.operand(index);
    if (operand.is_value()) return operand.value();
    const Operand values = args.context().values(operand, args.as_array());
    met_array |= !values.is_value();
    return values.value();
  });
  if (met_array) return choose_elements(args, rule);
  if (choice.argument < 0) return choice.value;
  const Operand& chosen = args.operand(choice.argument);
  return chosen.is_empty() ? 0 : chosen;
}

Operand choose_if(Arguments& args) {
  // OpenFormula's FALSE is a number, so an array has gaps instead, for MIN and its kin to pass
  // over.
  const bool leaves_gaps = args.size() == 2 && args.context().dialect().open_formula &&
                           !args.context().values(args.operand(0), args.as_array()).is_value();
  return choose_by(args, [&](auto at) -> Choice {
    const Value truth = args.context().coerce(Kind::logical, at(0));
    if (truth.tag == Tag::error) return truth;
    const int branch = truth.number != 0 ? 1 : 2;
    return branch < args.size() ? Choice(branch) : Choice(leaves_gaps ? Value{} : truth);
  });
}

Operand choose_iferror(Arguments& args) {
  return choose_by(args, [](auto at) {
    const Value x = at(0);
    return x.tag == Tag::error ? Choice(1) : Choice(x);
  });
}

Operand choose_ifna(Arguments& args) {
  return choose_by(args, [](auto at) {
    const Value x = at(0);
    return x == Value::of_error(Error::na) ? Choice(1) : Choice(x);
  });
}

Operand choose_ifs(Arguments& args) {
  return choose_by(args, [&](auto at) -> Choice {
    for (int i = 0; i < args.size(); i += 2) {
      const Value truth = args.context().coerce(Kind::logical, at(i));
      if (truth.tag == Tag::error) return truth;
      if (truth.number != 0) return i + 1;
    }
    return Error::na;
  });
}

Operand choose_switch(Arguments& args) {
  const Function& equal = args.context().registry.body(BodyId::equal);
  return choose_by(args, [&](auto at) -> Choice {
    const Value key = excel_zero(args, at(0));
    int i = 1;
    for (; i + 1 < args.size(); i += 2) {
      const Value candidate = excel_zero(args, at(i));
      const Lane pair[] = {{&key.number, &key.tag}, {&candidate.number, &candidate.tag}};
      const Value same = call_body(equal, args.context().env(), pair);
      if (same.tag == Tag::error) return same;
      if (same.number != 0) return i + 1;
    }
    return i < args.size() ? Choice(i) : Choice(Error::na);
  });
}

Operand choose_numbered(Arguments& args) {
  return choose_by(args, [&](auto at) -> Choice {
    const Value index = args.context().coerce(Kind::whole, at(0));
    if (index.tag == Tag::error) return index;
    if (index.number < 1 || index.number >= args.size()) return Error::value;
    return static_cast<int>(index.number);
  });
}

Operand is_omitted(Arguments& args) { return !args.has(0); }

constexpr Function rows[] = {
    general<choose_if>(
        "IF",
        {any("condition"), any("if_true").passed_on(), any("if_false").passed_on().optional()},
        "One value if a condition holds, and another if not")
        .planned(),
    general<choose_iferror>("IFERROR", {any("value"), any("if_error").passed_on()},
                            "A value, or another if it is an error")
        .planned(),
    general<choose_ifna>("IFNA", {any("value"), any("if_na").passed_on()},
                         "A value, or another if it is #N/A")
        .planned(),
    general<choose_ifs>("IFS", {any("condition"), any("value").passed_on()},
                        "The value after the first condition that holds")
        .repeats(2)
        .planned(),
    general<choose_switch>(
        "SWITCH",
        {any("expression"), any("case"), any("result").passed_on(),
         any("more").passed_on().optional()},
        "The result after the first case that equals an expression, or a last default")
        .repeats()
        .planned(),
    general<choose_numbered>("CHOOSE", {any("index"), any("value").passed_on()},
                             "The value at a position in a list")
        .repeats()
        .planned(),
    general<is_omitted>("ISOMITTED", {any("parameter")},
                        "Whether a lambda was called without this argument"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
