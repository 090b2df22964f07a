#include "operand_columns.hpp"

#include <algorithm>

#include "functions/registry.hpp"
#include "table.hpp"

namespace filldown::test {
namespace {

using functions::Function;
using functions::Kind;

constexpr int largest_moved_range = 64;

Reference made_absolute(Reference reference) {
  for (Coordinate* row : {&reference.top, &reference.bottom}) *row = {row->from(formula_cell.row)};
  for (Coordinate* column : {&reference.left, &reference.right}) {
    *column = {column->from(formula_cell.column)};
  }
  return reference;
}

Value value_at(const Sheet& sheet, int row, int column) {
  const Chunk chunk = sheet.chunk({0, row, column});
  const int index = row - chunk.first_row;
  if (index < 0 || index >= chunk.rows) return {};
  return {chunk.numbers[index], chunk.tags != nullptr ? chunk.tags[index] : Tag::number};
}

// What an operand can be replaced with, row by row; empty if it has to stay.
std::vector<Value> movable_values(const Token& operand, Kind kind, Sheet& sheet) {
  const bool is_list = kind == Kind::numbers || kind == Kind::logicals;
  if (const std::optional<Value> constant = constant_of(operand, sheet)) {
    // A list converts text and booleans that it is given, but skips those in cells.
    if (takes_one_value(kind) || (is_list && constant->tag == Tag::number)) return {*constant};
    return {};
  }
  const auto* range = std::get_if<Reference>(&operand.item);
  if (range == nullptr) return {};
  const std::int64_t size = std::int64_t{range->bottom.index - range->top.index + 1} *
                            (range->right.index - range->left.index + 1);
  if (size > (is_list ? largest_moved_range : takes_one_value(kind) ? 1 : 0)) return {};
  std::vector<Value> values;
  for (int row = range->top.index; row <= range->bottom.index; ++row) {
    for (int column = range->left.index; column <= range->right.index; ++column) {
      values.push_back(value_at(sheet, row, column));
    }
  }
  return values;
}

class OperandColumns {
 public:
  OperandColumns(int rows, Sheet& sheet) : rows_(rows), sheet_(sheet) {}

  // Whether it did.
  bool move(Token& operand, Kind kind) {
    const std::vector<Value> values = movable_values(operand, kind, sheet_);
    if (values.empty()) return false;
    const int first = used_ + 1;
    for (const Value value : values) {
      ++used_;
      for (int row = 0; row < rows_; ++row) {
        sheet_.set(Cell{0, formula_cell.row + row, formula_cell.column + used_}, value);
      }
    }
    operand.item = Reference{{0, true}, {first, true}, {0, true}, {used_, true}};
    return true;
  }

 private:
  int rows_;
  Sheet& sheet_;
  int used_ = 0;
};

struct Operand {
  Token* root;
  bool varies;
};

}  // namespace

int operand_count(const Token& token) {
  if (const auto* op = std::get_if<Operator>(&token.item)) return *op < Operator::negate ? 2 : 1;
  if (const auto* array = std::get_if<ArrayConstant>(&token.item)) {
    return array->rows * array->columns;
  }
  const auto* call = std::get_if<Call>(&token.item);
  return call == nullptr ? 0 : call->arguments + (call->name.empty() ? 1 : 0);
}

const Function* function_of(const Token& token) {
  const functions::Registry& registry = functions::Registry::of();
  if (const auto* call = std::get_if<Call>(&token.item)) {
    const Function* function = registry.find(call->name);
    return function != nullptr && accepts(*function, call->arguments) ? function : nullptr;
  }
  const auto* op = std::get_if<Operator>(&token.item);
  if (op == nullptr) return nullptr;
  if (*op == Operator::negate) return registry.find("u-");
  if (*op == Operator::percent) return registry.find("%");
  constexpr std::array signs = {"+", "-", "*", "/", "^", "&", "=", "<>", "<", "<=", ">", ">="};
  const auto index = static_cast<std::size_t>(*op);
  return index < signs.size() ? registry.find(signs.at(index)) : nullptr;
}

SpreadFormula spread_over_columns(const Tokens& formula, int rows, Sheet& sheet) {
  SpreadFormula spread = {with_signed_numbers(formula)};
  OperandColumns columns(rows, sheet);
  std::vector<Operand> stack;
  bool has_union = false;
  for (Token& token : spread.tokens) {
    if (auto* reference = std::get_if<Reference>(&token.item)) {
      *reference = made_absolute(*reference);
    }
    const Function* function = function_of(token);
    const bool on_device = function != nullptr && function->on_device;
    // Nothing can see whether an outermost IF returns a reference or a value.
    const bool takes_values = on_device && &token == &spread.tokens.back();
    const int count = operand_count(token);
    bool varies = false;
    for (int i = 0; i < count; ++i) {
      const Operand& operand = *(stack.end() - count + i);
      varies |= operand.varies;
      if (function == nullptr) continue;
      const Kind kind = parameter_at(*function, i).kind;
      varies |= columns.move(*operand.root, kind == Kind::any && takes_values ? Kind::value : kind);
    }
    stack.erase(stack.end() - count, stack.end());
    stack.push_back({&token, varies});
    // A body that is given several areas is left to the general evaluator.
    const auto* op = std::get_if<Operator>(&token.item);
    has_union |= op != nullptr && *op == Operator::range_union;
    spread.ends_in_kernel = on_device && varies && !has_union;
  }
  return spread;
}

}  // namespace filldown::test
