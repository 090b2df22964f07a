#include "bench/ixion/tokens.hpp"

#include <ixion/formula_function_opcode.hpp>
#include <ixion/formula_tokens.hpp>
#include <utility>

namespace filldown::ixion_host {
namespace {

// An operator that waits for its right operand, or, with precedence 0, an open parenthesis.
struct Pending {
  Token token;
  int precedence = 0;
};

constexpr int sign_precedence = 6;

std::optional<Pending> binary(ixion::fopcode_t opcode) {
  switch (opcode) {
    case ixion::fop_equal: return Pending{{Operator::equal}, 1};
    case ixion::fop_not_equal: return Pending{{Operator::not_equal}, 1};
    case ixion::fop_less: return Pending{{Operator::less}, 1};
    case ixion::fop_less_equal: return Pending{{Operator::less_equal}, 1};
    case ixion::fop_greater: return Pending{{Operator::greater}, 1};
    case ixion::fop_greater_equal: return Pending{{Operator::greater_equal}, 1};
    case ixion::fop_concat: return Pending{{Operator::concatenate}, 2};
    case ixion::fop_plus: return Pending{{Operator::add}, 3};
    case ixion::fop_minus: return Pending{{Operator::subtract}, 3};
    case ixion::fop_multiply: return Pending{{Operator::multiply}, 4};
    case ixion::fop_divide: return Pending{{Operator::divide}, 4};
    case ixion::fop_exponent: return Pending{{Operator::power}, 5};
    default: return {};
  }
}

Reference reference_of(const ixion::range_t& range, ixion::sheet_t own) {
  const auto sheet = [&](const ixion::address_t& x) { return x.sheet + (x.abs_sheet ? 0 : own); };
  const auto row = [](const ixion::address_t& x, int whole) {
    return x.row == ixion::row_unset ? Coordinate{whole} : Coordinate{x.row, !x.abs_row};
  };
  const auto column = [](const ixion::address_t& x, int whole) {
    return x.column == ixion::column_unset ? Coordinate{whole}
                                           : Coordinate{x.column, !x.abs_column};
  };
  return {row(range.first, 0),
          column(range.first, 0),
          row(range.last, max_rows - 1),
          column(range.last, max_columns - 1),
          sheet(range.first),
          sheet(range.last)};
}

std::optional<Token> operand(const ixion::formula_token& token, const ixion::model_context& model,
                             ixion::sheet_t sheet) {
  switch (token.get_opcode()) {
    case ixion::fop_value: return Token{token.get_value()};
    case ixion::fop_range_ref: return Token{reference_of(token.get_range_ref(), sheet)};
    case ixion::fop_single_ref:
      return Token{reference_of({token.get_single_ref(), token.get_single_ref()}, sheet)};
    case ixion::fop_string: {
      const std::string* text = model.get_string(token.get_uint32());
      return Token{text != nullptr ? *text : std::string()};
    }
    default: return {};
  }
}

// Dijkstra's shunting yard.
class Yard {
 public:
  Yard(const ixion::model_context& model, ixion::sheet_t sheet) : model_(model), sheet_(sheet) {}

  bool take(const ixion::formula_token& token) {
    const ixion::fopcode_t opcode = token.get_opcode();
    const ixion::fopcode_t before = std::exchange(last_, opcode);
    if (before == ixion::fop_function) return opcode == ixion::fop_open;
    if (opcode == ixion::fop_sep || opcode == ixion::fop_close) return end_argument(opcode, before);
    if (!wants_operand_) {
      const std::optional<Pending> next = binary(opcode);
      if (!next) return false;
      release(next->precedence);
      stack_.push_back(*next);
      wants_operand_ = true;
    } else if (opcode == ixion::fop_function) {
      const auto function = static_cast<ixion::formula_function_t>(token.get_uint32());
      stack_.push_back({{Call{std::string(ixion::get_formula_function_name(function))}}});
    } else if (opcode == ixion::fop_open) {
      stack_.push_back({{Operator::parentheses}});
    } else if (opcode == ixion::fop_minus || opcode == ixion::fop_plus) {
      const Operator sign = opcode == ixion::fop_minus ? Operator::negate : Operator::plus;
      stack_.push_back({{sign}, sign_precedence});
    } else {
      const std::optional<Token> value = operand(token, model_, sheet_);
      if (!value) return false;
      out_.push_back(*value);
      wants_operand_ = false;
    }
    return true;
  }

  std::optional<Tokens> finish() {
    release(1);
    if (wants_operand_ || !stack_.empty()) return {};
    return std::move(out_);
  }

 private:
  void release(int precedence) {
    for (; !stack_.empty() && stack_.back().precedence >= precedence; stack_.pop_back()) {
      out_.push_back(stack_.back().token);
    }
  }

  bool end_argument(ixion::fopcode_t opcode, ixion::fopcode_t before) {
    const bool is_empty = before == ixion::fop_open || before == ixion::fop_sep;
    if (wants_operand_ && !is_empty) return false;
    release(1);
    if (stack_.empty()) return false;
    Call* call = std::get_if<Call>(&stack_.back().token.item);
    if (call == nullptr && (is_empty || opcode == ixion::fop_sep)) return false;
    if (call != nullptr && (before != ixion::fop_open || opcode != ixion::fop_close)) {
      if (is_empty) out_.push_back({Missing{}});
      ++call->arguments;
    }
    wants_operand_ = opcode == ixion::fop_sep;
    if (opcode == ixion::fop_close) {
      out_.push_back(stack_.back().token);
      stack_.pop_back();
    }
    return true;
  }

  const ixion::model_context& model_;
  ixion::sheet_t sheet_;
  Tokens out_;
  std::vector<Pending> stack_;
  ixion::fopcode_t last_ = ixion::fop_unknown;
  bool wants_operand_ = true;
};

}  // namespace

std::optional<Tokens> convert(const ixion::formula_tokens_t& infix,
                              const ixion::model_context& model, ixion::sheet_t sheet) {
  Yard yard(model, sheet);
  for (const auto& token : infix) {
    if (!yard.take(*token)) return {};
  }
  return yard.finish();
}

}  // namespace filldown::ixion_host
