#include "eval/walker.hpp"

#include <algorithm>

#include "eval/body_call.hpp"
#include "eval/series.hpp"

namespace filldown::eval {
namespace {

using syntax::Node;
using syntax::NodeKind;

class Closure final : public functions::Callable {
 public:
  Closure(Walker& walker, NodeId lambda, std::shared_ptr<Frame> frame)
      : walker_(walker), lambda_(lambda), frame_(std::move(frame)) {}

  Operand call(std::span<const Operand> arguments) const override {
    return walker_.call_lambda(lambda_, frame_, arguments);
  }
  int required_arguments() const override {
    return syntax::required_arguments(walker_.ast(), lambda_);
  }
  const Function* function() const override {
    return syntax::bare_function(walker_.ast(), lambda_);
  }
  const Frame* frame() const { return frame_.get(); }

 private:
  Walker& walker_;
  NodeId lambda_;
  std::shared_ptr<Frame> frame_;
};

int height_over(const Frame* outer, std::span<const Operand> arguments) {
  int height = outer != nullptr ? outer->height : 0;
  for (const Operand& argument : arguments) {
    const auto* closure = dynamic_cast<const Closure*>(argument.lambda());
    if (closure != nullptr && closure->frame() != nullptr) {
      height = std::max(height, closure->frame()->height);
    }
  }
  return height + 1;
}

}  // namespace

Operand Walker::evaluate(NodeId id, Scope scope) {
  Operand operand = defer(id, scope);
  realise({*this, id, scope}, operand);
  return operand;
}

// The cases are kept out of line, so that each level of recursion pays for its own locals only.
Operand Walker::defer(NodeId id, Scope scope) {
  const Node& node = ast_[id];
  if (node.kind < NodeKind::call) return leaf(node);
  const CellState::Level level(state_);
  if (state_.is_exhausted()) return Error::num;
  switch (node.kind) {
    case NodeKind::call:
      // Short chains are quicker by recursion.
      return state_.nesting() > 8 && leads_to_call(id) && leads_to_call(ast_.children(node)[0])
                 ? chain(id, scope)
                 : call(id, scope, nullptr);
    case NodeKind::variable: return variable(node, scope);
    case NodeKind::lambda: return closure(id, scope);
    case NodeKind::apply: return apply(node, scope);
    default: return Error::value;
  }
}

[[gnu::noinline]] Operand Walker::leaf(const Node& node) {
  switch (node.kind) {
    case NodeKind::constant: return node.value;
    case NodeKind::text: return state_.context().texts.make(ast_.texts[node.index]);
    case NodeKind::reference: return reference(ast_.references[node.index]);
    case NodeKind::array: {
      const std::span<const NodeId> elements = ast_.children(node);
      const int width = node.index;
      return functions::make_array(
          state_.context().allowance(), node.child_count / width, width,
          [&](int row, int column) { return leaf(ast_[elements[row * width + column]]).value(); });
    }
    default: return {};
  }
}

Operand Walker::reference(const Reference& reference) const {
  const Cell own = state_.context().own;
  Area area = resolve(reference, own);
  if (area.rows == 0) return Error::ref;
  const int other = reference.last_sheet == Reference::own_sheet ? own.sheet : reference.last_sheet;
  if (other == area.sheet) return functions::Areas(area, is_foreseen_);

  const auto [first, last] = std::minmax({area.sheet, other});
  if (last - first >= std::int64_t{functions::max_areas}) return Error::num;
  std::vector<Area> areas(last - first + 1, area);
  for (int i = 0; i <= last - first; ++i) areas[i].sheet = first + i;
  return functions::Areas(std::move(areas), is_foreseen_);
}

// A constant or a lone cell, where one value is wanted, without making an operand of it.
[[gnu::always_inline]] inline bool Walker::read_simple(const Node& node, Value& value) const {
  if (node.kind == NodeKind::constant) {
    value = node.value;
    return true;
  }
  if (node.kind != NodeKind::reference || !is_foreseen_) return false;
  const Reference& to = ast_.references[node.index];
  if (to.top != to.bottom || to.left != to.right || to.sheet != to.last_sheet) return false;
  const Cell own = state_.context().own;
  const Cell cell = {to.sheet == Reference::own_sheet ? own.sheet : to.sheet, to.top.from(own.row),
                     to.left.from(own.column)};
  if (cell.row < 0 || cell.column < 0 || cell.column >= max_columns) return false;
  value = read_cell(state_.context().cells, cell);
  return true;
}

[[gnu::noinline]] Operand Walker::variable(const Node& node, Scope scope) {
  const NodeId definition = node.index;
  Frame* owner = scope.frame;
  while (owner != nullptr && (definition < owner->first || definition >= owner->end)) {
    owner = owner->outer.get();
  }
  const bool as_array = node.as_array || scope.as_array;
  auto& known = (owner != nullptr ? *owner : formula_).known;
  for (const Frame::Known& entry : known) {
    if (entry.definition == definition && entry.as_array == as_array) return entry.operand;
  }
  Operand operand = defer(definition, {owner, as_array});
  // A lambda holds its frame, which must not hold the lambda in turn.
  if (owner == nullptr || operand.lambda() == nullptr) {
    known.push_back({definition, as_array, operand});
  } else {
    state_.count_lambda_call();
  }
  return operand;
}

[[gnu::noinline]] Operand Walker::closure(NodeId id, Scope scope) {
  return std::shared_ptr<const functions::Callable>(std::make_shared<Closure>(
      *this, id, scope.frame != nullptr ? scope.frame->shared_from_this() : nullptr));
}

[[gnu::noinline]] Operand Walker::apply(const Node& node, Scope scope) {
  SmallVector<Operand, 3> operands;
  // Lambdas are younger than implicit intersection, so arguments and bodies are array formulas.
  for (const NodeId child : ast_.children(node)) {
    operands.push_back(defer(child, {scope.frame, true}));
  }
  return operands.front().apply(std::span(operands.data() + 1, operands.size() - 1));
}

Operand Walker::call_lambda(NodeId lambda, std::shared_ptr<Frame> outer,
                            std::span<const Operand> arguments) {
  state_.count_lambda_call();
  const std::span<const NodeId> children = ast_.children(ast_[lambda]);
  const std::size_t count = children.size() - 1;
  if (arguments.size() > count) return Error::value;
  const auto frame = std::make_shared<Frame>();
  frame->height = height_over(outer.get(), arguments);
  if (frame->height > ast_.limits.nesting) return Error::num;
  frame->outer = std::move(outer);
  frame->first = count > 0 ? children.front() : lambda;
  frame->end = lambda;
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_optional = ast_[children[i]].index == 1;
    if (i >= arguments.size() && !is_optional) return Error::value;
    frame->known.push_back({children[i], true, i < arguments.size() ? arguments[i] : Operand()});
  }
  return evaluate(children.back(), {frame.get(), true});
}

Operand Walker::call(NodeId id, Scope scope, Operand* first) {
  const Node& node = ast_[id];
  if (takes_plain_values(*node.function, node.child_count)) return plain_call(id, scope, first);
  return any_call(id, scope, std::span(first, first != nullptr ? 1 : 0));
}

// The way of most operators: straight to the body, for as long as the arguments are values.
[[gnu::noinline]] Operand Walker::plain_call(NodeId id, Scope scope, Operand* first) {
  const Node& node = ast_[id];
  const std::span<const NodeId> children = ast_.children(node);
  std::array<Value, max_plain_values> values;
  for (std::size_t i = 0; i < children.size(); ++i) {
    const bool is_given = i == 0 && first != nullptr;
    if (!is_given && read_simple(ast_[children[i]], values[i])) continue;
    Operand operand = is_given ? std::move(*first) : defer(children[i], scope);
    if (operand.is_empty() || !operand.is_value()) {
      return resume_call(id, scope, std::span(values).first(i), operand);
    }
    values[i] = operand.value();
  }
  return call_on_values(state_.context(), *node.function, std::span(values).first(children.size()));
}

[[gnu::noinline]] Operand Walker::resume_call(NodeId id, Scope scope, std::span<const Value> values,
                                              Operand& last) {
  std::array<Operand, max_plain_values> calculated;
  std::ranges::copy(values, calculated.begin());
  calculated[values.size()] = std::move(last);
  const CellState::Level level(state_);
  return any_call(id, scope, std::span(calculated).first(values.size() + 1));
}

[[gnu::noinline]] Operand Walker::any_call(NodeId id, Scope scope, std::span<Operand> calculated) {
  const Node& node = ast_[id];
  const Function& function = *node.function;
  const std::span<const NodeId> children = ast_.children(node);
  SmallVector<Operand, 3> operands;
  for (Operand& operand : calculated) operands.push_back(std::move(operand));
  for (int i = static_cast<int>(calculated.size()); i < node.child_count; ++i) {
    const Kind kind = kind_at(function, i);
    if (kind == Kind::any) {
      operands.emplace_back();
    } else if (Value x; functions::takes_one_value(kind) && read_simple(ast_[children[i]], x)) {
      operands.emplace_back(x);
    } else {
      operands.push_back(defer(children[i], {scope.frame, scope.as_array || kind == Kind::array}));
    }
  }
  return invoke({*this, id, scope}, function, {operands.data(), operands.size()}, children);
}

// Whether a call starts by calculating another call, in the same scope.
bool Walker::leads_to_call(NodeId id) const {
  const Node& node = ast_[id];
  if (node.child_count == 0 || ast_[ast_.children(node)[0]].kind != NodeKind::call) return false;
  const Kind kind = node.function->parameters[0].kind;
  return kind != Kind::any && kind != Kind::array;
}

// `a+b+c+d` is as deep as it is long. This climbs a stretch of it in a loop.
[[gnu::noinline]] Operand Walker::chain(NodeId id, Scope scope) {
  std::array<NodeId, 48> stretch;
  std::size_t count = 0;
  for (; count < stretch.size() && leads_to_call(id); id = ast_.children(ast_[id])[0]) {
    stretch[count++] = id;
  }
  Operand result = defer(id, scope);
  while (count > 0) result = call(stretch[--count], scope, &result);
  return result;
}

}  // namespace filldown::eval
