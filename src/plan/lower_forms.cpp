// The vector forms of the general functions whose rows are `planned`. Each branch is calculated for
// every row, which is safe because an error is a value; only General nodes are guarded.

#include "plan/lowering.hpp"
#include "plan/shape.hpp"

namespace filldown::plan {

using functions::Kind;

struct Lowering::Form {
  std::string_view name;
  std::span<const syntax::NodeId> arguments;
  Guard guard;
  Conversion for_list;

  NodeId direct(Graph& graph, NodeId value) const {
    return for_list != nullptr ? graph.call(*for_list, {value}) : value;
  }
};

std::optional<NodeId> Lowering::special_form(const syntax::Node& call, Guard guard,
                                             Conversion for_list) {
  if (!call.function->on_device) return std::nullopt;
  const Form form = {call.function->name, ast_.children(call), guard, for_list};
  if (form.name == "IFERROR") return unless_failed(form, "ISERROR");
  if (form.name == "IFNA") return unless_failed(form, "ISNA");
  if (form.name == "ROW") return position(form, Direction::down);
  if (form.name == "COLUMN") return position(form, Direction::across);
  if (form.name == "INDEX") return indexed(call, guard, for_list);
  if (form.name == "XLOOKUP") return looked_up(call, guard, for_list);
  return branches(form);
}

NodeId Lowering::within(Guard guard, NodeId condition, bool holds) {
  const NodeId no = graph_.mode(0);
  const NodeId outer = guard ? *guard : graph_.mode(1);
  return holds ? graph_.select(condition, outer, no) : graph_.select(condition, no, outer);
}

NodeId Lowering::branch(const Form& form, syntax::NodeId id, Guard guard) {
  if (ast_[id].kind == syntax::NodeKind::missing) return form.direct(graph_, graph_.number(0));
  return value(id, guard, form.for_list);
}

// IF, IFS, SWITCH and CHOOSE are all a list of cases, and a value for when none holds.
std::optional<NodeId> Lowering::branches(const Form& form) {
  const std::span<const syntax::NodeId> arguments = form.arguments;
  std::vector<std::pair<NodeId, NodeId>> cases;
  Guard rest = form.guard;
  const auto add_case = [&](NodeId condition, syntax::NodeId then) {
    cases.emplace_back(condition, branch(form, then, within(rest, condition, true)));
    rest = within(rest, condition, false);
  };

  const functions::Function& equals = *graph_.registry().find("=");
  std::size_t next = 0;
  Value otherwise = Value::of_error(Error::na);
  if (form.name == "IF" || form.name == "IFS") {
    for (; next + 1 < arguments.size(); next += 2) {
      add_case(converted(arguments[next], rest, Kind::logical), arguments[next + 1]);
    }
    if (form.name == "IF") otherwise = Value::of_boolean(false);
  } else if (form.name == "SWITCH") {
    const NodeId key = value(arguments[0], rest);
    for (next = 1; next + 1 < arguments.size(); next += 2) {
      add_case(graph_.call(equals, {key, value(arguments[next], rest)}), arguments[next + 1]);
    }
  } else if (form.name == "CHOOSE") {
    const NodeId index = converted(arguments[0], rest, Kind::number);
    for (next = 1; next < arguments.size(); ++next) {
      const NodeId choice = graph_.mode(static_cast<double>(next));
      add_case(graph_.call("truncates_to", {index, choice}), arguments[next]);
    }
    otherwise = Value::of_error(Error::value);
  } else {
    return std::nullopt;
  }
  if (cases.empty()) return std::nullopt;

  NodeId result = next < arguments.size() ? branch(form, arguments[next], rest)
                                          : form.direct(graph_, graph_.constant(otherwise));
  for (; !cases.empty(); cases.pop_back()) {
    result = graph_.select(cases.back().first, cases.back().second, result);
  }
  return result;
}

std::optional<NodeId> Lowering::unless_failed(const Form& form, std::string_view test) {
  // What is tried is a value from then on, even if it was a cell.
  const Form of_value = {form.name, form.arguments, form.guard, nullptr};
  const NodeId tried = branch(of_value, form.arguments[0], form.guard);
  const NodeId failed = graph_.call(*graph_.registry().find(test), {tried});
  const NodeId instead = branch(form, form.arguments[1], within(form.guard, failed, true));
  return graph_.select(failed, instead, form.direct(graph_, tried));
}

std::optional<NodeId> Lowering::position(const Form& form, Direction axis) {
  Reference cell = normalised({{0, true}, {0, true}}, first_, direction_);
  if (!form.arguments.empty()) {
    const std::optional<Reference> given = reference_at(form.arguments[0]);
    if (!given || !is_one_cell(*given)) return std::nullopt;
    cell = *given;
  }
  const Coordinate coordinate = axis == Direction::down ? cell.top : cell.left;
  const NodeId from_one = graph_.number(coordinate.index + 1);
  if (!coordinate.relative) return form.direct(graph_, from_one);
  return form.direct(graph_, graph_.call("combine_sum", {graph_.add(op::Position{}), from_one}));
}

}  // namespace filldown::plan
