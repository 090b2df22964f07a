#include "syntax/token_tree.hpp"

#include <algorithm>
#include <cmath>

#include "syntax/spelling.hpp"

namespace filldown::syntax {

namespace {

// Says what is wrong with a token by itself; null if nothing is.
struct Fault {
  const char* operator()(double x) const {
    return std::isfinite(x) ? nullptr : "the number is not finite";
  }
  const char* operator()(Error error) const {
    return error >= Error::null && error <= Error::calc ? nullptr : "there is no such error value";
  }
  const char* operator()(const Reference& reference) const {
    return is_valid(reference) ? nullptr : "the reference is outside the workbook";
  }
  const char* operator()(Operator op) const {
    return static_cast<int>(op) < operator_count ? nullptr : "there is no such operator";
  }
  const char* operator()(const Call& call) const {
    return call.arguments >= 0 ? nullptr : "the number of arguments is negative";
  }
  const char* operator()(ArrayConstant array) const {
    return array.rows > 0 && array.columns > 0 ? nullptr : "the array is empty";
  }
  const char* operator()(const Name& name) const {
    if (name.name.empty()) return "the name is empty";
    return name.sheet >= Reference::own_sheet ? nullptr : "the name's sheet is negative";
  }
  const char* operator()(const TableReference& reference) const {
    return reference.rows <= TableReference::Rows::this_row ? nullptr : "a table has no such rows";
  }
  const char* operator()(const auto& /*always_valid*/) const { return nullptr; }
};

std::int64_t popped_by(const Token& token) {
  if (const auto* op = std::get_if<Operator>(&token.item)) return operand_count(*op);
  if (const auto* call = std::get_if<Call>(&token.item)) {
    return std::int64_t{call->arguments} + (call->name.empty() ? 1 : 0);
  }
  const auto* array = std::get_if<ArrayConstant>(&token.item);
  return array != nullptr ? std::int64_t{array->rows} * array->columns : 0;
}

// Says why `parent` cannot take `operand`; null if it can.
const char* misfit(const Token& parent, const Token& operand) {
  const auto& item = operand.item;
  if (std::holds_alternative<ArrayConstant>(parent.item)) {
    const bool is_constant =
        std::holds_alternative<double>(item) || std::holds_alternative<bool>(item) ||
        std::holds_alternative<std::string>(item) || std::holds_alternative<Error>(item);
    return is_constant ? nullptr : "an array holds only constants";
  }
  return std::holds_alternative<Missing>(item) && !std::holds_alternative<Call>(parent.item)
             ? "only an argument of a call can be empty"
             : nullptr;
}

}  // namespace

Expected<TokenTree> TokenTree::of(std::span<const Token> tokens, const Limits& limits) {
  if (tokens.empty()) return Diagnostic{.message = "the formula is empty"};
  if (std::ssize(tokens) > limits.tokens) return too_many_tokens(limits);
  TokenTree tree(tokens);
  const auto malformed = [&](std::string message, std::int32_t index) {
    return Diagnostic{.message = std::move(message), .position = tree.position(index)};
  };
  struct Subtree {
    std::int32_t root;
    int depth;
  };
  std::vector<Subtree> stack;
  tree.starts_.reserve(tokens.size());
  for (std::int32_t i = 0; i <= tree.root(); ++i) {
    if (const char* fault = std::visit(Fault{}, tree[i].item)) return malformed(fault, i);
    const std::int64_t count = popped_by(tree[i]);
    if (count > std::ssize(stack)) {
      return malformed("too few operands: the token takes " + std::to_string(count) +
                           ", and the stack holds " + std::to_string(stack.size()),
                       i);
    }
    int depth = 0;
    std::int32_t start = i;
    for (std::int64_t popped = 0; popped < count; ++popped, stack.pop_back()) {
      const Subtree operand = stack.back();
      if (const char* why = misfit(tree[i], tree[operand.root]))
        return malformed(why, operand.root);
      depth = std::max(depth, operand.depth);
      start = tree.starts_[operand.root];
    }
    if (depth >= limits.nesting) return too_deep(limits, tree.position(i));
    tree.starts_.push_back(start);
    stack.push_back({i, depth + 1});
  }
  if (stack.size() > 1) return malformed("an operand is left over", stack[stack.size() - 2].root);
  if (std::holds_alternative<Missing>(tokens.back().item)) {
    return malformed("the formula is empty", tree.root());
  }
  return tree;
}

std::vector<std::int32_t> TokenTree::operands(std::int32_t index) const {
  std::vector<std::int32_t> roots(static_cast<std::size_t>(popped_by(tokens_[index])));
  for (auto root = roots.rbegin(); root != roots.rend(); ++root) {
    *root = index - 1;
    index = starts_[*root];
  }
  return roots;
}

bool is_valid(const Reference& reference) {
  // Each sheet of a reference is visited, whether it exists or not.
  constexpr std::int32_t max_sheets = 1 << 16;
  const auto fits = [](Coordinate c, std::int32_t count) {
    return c.index < count && c.index > (c.relative ? -count : -1);
  };
  const bool has_sheets = reference.sheet == Reference::own_sheet
                              ? reference.last_sheet == Reference::own_sheet
                              : reference.sheet >= 0 && reference.last_sheet >= reference.sheet &&
                                    reference.last_sheet < max_sheets;
  return has_sheets && fits(reference.top, max_rows) && fits(reference.bottom, max_rows) &&
         fits(reference.left, max_columns) && fits(reference.right, max_columns);
}

Diagnostic too_deep(const Limits& limits, std::size_t position) {
  return {Diagnostic::Cause::limit,
          "the formula is more than " + std::to_string(limits.nesting) + " operations deep",
          position};
}

Diagnostic too_many_tokens(const Limits& limits) {
  return {Diagnostic::Cause::limit,
          "the formula and its names have more than " + std::to_string(limits.tokens) + " tokens"};
}

}  // namespace filldown::syntax
