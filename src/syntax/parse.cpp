// Text to tokens, by Dijkstra's shunting yard, so that nesting costs no stack.

#include <array>
#include <memory_resource>

#include "functions/registry.hpp"
#include "syntax/scanner.hpp"

namespace filldown::syntax {

namespace {

constexpr std::string_view english_separators =
    "formulas are written as in English, with ',' between arguments and '.' in numbers";

// An operator that waits for its last operand, or a parenthesis that waits to be closed.
struct Pending {
  Operator op = Operator::parentheses;
  std::size_t position = 0;
  int precedence = spelling_of(op).precedence;
  // Whether the nearest open parenthesis, this one included, belongs to a call.
  bool in_call = false;
  std::string_view function = {};
  std::int32_t separators = 0;

  bool is_open_call() const { return in_call && precedence < lowest_precedence; }
};

bool is_one_cell(const Reference& r) {
  return r.top == r.bottom && r.left == r.right && r.sheet == r.last_sheet;
}

// Whether the operand that ends with this token could be a reference or a lambda.
bool may_refer(const Token& token) {
  if (const auto* op = std::get_if<Operator>(&token.item)) {
    return *op == Operator::parentheses || *op == Operator::spill;
  }
  return !std::holds_alternative<double>(token.item) && !std::holds_alternative<bool>(token.item) &&
         !std::holds_alternative<std::string>(token.item) &&
         !std::holds_alternative<ArrayConstant>(token.item);
}

// xlsx saves `A1.:B9`, `A1:.B9` and `A1.:.B9` as calls. This is their mode in TRIMRANGE.
std::optional<double> trimmed_sides(std::string_view function) {
  if (is_keyword(function, "_TRO_LEADING")) return 1;
  if (is_keyword(function, "_TRO_TRAILING")) return 2;
  if (is_keyword(function, "_TRO_ALL")) return 3;
  return {};
}

class Parser {
 public:
  Parser(std::string_view text, const ParseOptions& options) : in_{text, options} {
    in_.tokens.reserve(std::min<std::size_t>(text.size() / 2 + 1, 32));
    pending_.reserve(usual_depth);
  }

  Expected<Tokens> parse() && {
    in_.skip_spaces();
    if (in_.is(Notation::open_formula)) in_.accept_keyword("OF:");
    in_.accept('=');
    // LibreOffice marks a formula that it always recalculates with a second sign.
    if (in_.is(Notation::open_formula)) in_.accept('=');
    for (;;) {
      const bool after_space = in_.skip_spaces();
      in_.start = in_.at;
      if (!wants_operand_ && in_.at_end()) break;
      if (!(wants_operand_ ? read_operand() : read_operator(after_space))) return in_.diagnostic;
    }
    reduce();
    if (!pending_.empty()) {
      return Diagnostic{.message = "this parenthesis is never closed",
                        .position = in_.text.find('(', pending_.back().position)};
    }
    return std::move(in_.tokens);
  }

 private:
  static constexpr std::size_t usual_depth = 32;

  char separator() const { return in_.is(Notation::open_formula) ? ';' : ','; }

  bool in_call() const { return !pending_.empty() && pending_.back().in_call; }

  bool read_operand() {
    switch (in_.peek()) {
      case '-': return read_prefix(Operator::negate);
      case '+': return read_prefix(Operator::plus);
      case '@': return read_prefix(Operator::implicit_intersection);
      case '(': return read_prefix(Operator::parentheses);
      default: break;
    }
    if (const auto function = take_function()) return open_call(*function);
    wants_operand_ = false;
    if (in_.peek() == '"') return scan_text(in_);
    if (in_.peek() == '{') return scan_array(in_);
    const bool ends_argument = in_.peek() == separator() || in_.peek() == ')';
    if (ends_argument && !pending_.empty() && pending_.back().is_open_call())
      return in_.emit(Missing{});
    return scan_operand(in_);
  }

  bool read_prefix(Operator op) {
    pending_.push_back(
        {.op = op, .position = in_.at++, .in_call = op != Operator::parentheses && in_call()});
    return true;
  }

  std::optional<std::string_view> take_function() {
    if (!starts_word(in_.peek())) return {};
    const std::string_view word = in_.take_word();
    if (in_.is(Notation::open_formula)) {
      in_.skip_spaces();
      if (in_.accept('(')) return from_open_formula(word);
    } else if (const bool is_spaced = in_.skip_spaces(); in_.accept('(')) {
      const std::string_view name = without_function_prefixes(word);
      // After any other word, the space is an intersection.
      if (!is_spaced || functions::Registry::of().find(name)) return name.empty() ? word : name;
    }
    in_.at = in_.start;
    return {};
  }

  // After the parenthesis.
  bool open_call(std::string_view function) {
    in_.skip_spaces();
    wants_operand_ = !in_.accept(')');
    if (!wants_operand_) return in_.emit(Call{std::string(function), 0});
    pending_.push_back({.position = in_.start, .in_call = true, .function = function});
    return true;
  }

  bool read_operator(bool after_space) {
    if (const auto op = take_infix()) return push_infix(*op);
    if (in_.accept(')')) return close();
    if (in_.accept(separator())) return read_separator();
    if (in_.accept('%')) return emit_postfix(Operator::percent);
    if (in_.is(Notation::open_formula) && read_infix_call()) return true;
    if (may_refer(in_.tokens.back())) {
      if (!after_space && in_.accept('#')) return emit_postfix(Operator::spill);
      if (!after_space && in_.accept('(')) return open_call("");
      if (after_space && !in_.is(Notation::open_formula)) {
        return push_infix(Operator::range_intersection);
      }
    }
    return in_.expected("an operator");
  }

  std::optional<Operator> take_infix() {
    const bool open_formula = in_.is(Notation::open_formula);
    if (in_.accept('+')) return Operator::add;
    if (in_.accept('-')) return Operator::subtract;
    if (in_.accept('*')) return Operator::multiply;
    if (in_.accept('/')) return Operator::divide;
    if (in_.accept('^')) return Operator::power;
    if (in_.accept('&')) return Operator::concatenate;
    if (in_.accept('=')) return Operator::equal;
    if (in_.accept(':')) return Operator::range;
    if (in_.accept('>')) return in_.accept('=') ? Operator::greater_equal : Operator::greater;
    if (in_.accept('<')) {
      if (in_.accept('>')) return Operator::not_equal;
      return in_.accept('=') ? Operator::less_equal : Operator::less;
    }
    if (open_formula && in_.accept('~')) return Operator::range_union;
    if (open_formula && in_.accept('!')) return Operator::range_intersection;
    return {};
  }

  bool push_infix(Operator op) {
    reduce(spelling_of(op).precedence);
    pending_.push_back({.op = op, .position = in_.start, .in_call = in_call()});
    wants_operand_ = true;
    return true;
  }

  // LibreOffice saves `(a)AND(b)` as it was typed.
  bool read_infix_call() {
    const auto function = take_function();
    if (!function || !(is_keyword(*function, "AND") || is_keyword(*function, "OR"))) {
      in_.at = in_.start;
      return false;
    }
    reduce();
    pending_.push_back({.position = in_.start,
                        .precedence = lowest_precedence,
                        .in_call = in_call(),
                        .function = *function});
    --in_.at;  // The parenthesis is the second operand's.
    wants_operand_ = true;
    return true;
  }

  bool emit_postfix(Operator op) {
    reduce(spelling_of(op).precedence);
    return in_.emit(op);
  }

  // Between a call's parentheses it ends an argument; elsewhere it joins references.
  bool read_separator() {
    if (in_call()) {
      reduce();
      ++pending_.back().separators;
      wants_operand_ = true;
      return true;
    }
    if (may_refer(in_.tokens.back())) return push_infix(Operator::range_union);
    if (separator() == ',' && is_digit(in_.peek())) {
      return in_.refuse("found a decimal comma: " + std::string(english_separators), in_.start);
    }
    in_.at = in_.start;
    return in_.expected("an operator");
  }

  bool close() {
    reduce();
    if (pending_.empty()) return in_.refuse("this parenthesis was never opened", in_.start);
    const Pending open = pending_.back();
    pending_.pop_back();
    if (!open.in_call) return in_.emit(Operator::parentheses, open.position);
    if (const auto sides = trimmed_sides(open.function); sides && open.separators == 0) {
      return in_.emit(*sides, open.position) && in_.emit(*sides, open.position) &&
             in_.emit(Call{"TRIMRANGE", 3}, open.position);
    }
    return in_.emit(Call{std::string(open.function), open.separators + 1}, open.position);
  }

  // Emits the waiting operators that bind at least so tightly, back to the nearest parenthesis.
  void reduce(int precedence = lowest_precedence) {
    while (!pending_.empty() && pending_.back().precedence >= precedence) {
      const Pending& last = pending_.back();
      if (!last.function.empty()) {
        in_.emit(Call{std::string(last.function), 2}, last.position);
      } else if (last.op != Operator::range || !join_cells()) {
        in_.emit(last.op, last.position);
      }
      pending_.pop_back();
    }
  }

  // Makes one reference of `Sheet!A1:Sheet!B2`.
  bool join_cells() {
    auto* first = std::get_if<Reference>(&in_.tokens[in_.tokens.size() - 2].item);
    const auto* last = std::get_if<Reference>(&in_.tokens.back().item);
    if (first == nullptr || last == nullptr || !is_one_cell(*first) || !is_one_cell(*last) ||
        first->sheet != last->sheet) {
      return false;
    }
    first->bottom = last->bottom;
    first->right = last->right;
    in_.tokens.pop_back();
    return true;
  }

  Scanner in_;
  bool wants_operand_ = true;
  alignas(Pending) std::array<std::byte, usual_depth * sizeof(Pending)> buffer_;
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
  std::pmr::vector<Pending> pending_{&memory_};
};

}  // namespace

bool Scanner::expected(std::string_view wanted) {
  std::string message = "expected " + std::string(wanted);
  if (at_end()) {
    message += ", but the formula ends";
  } else if (peek() == ';' && !is(Notation::open_formula)) {
    message = "found ';': " + std::string(english_separators);
  } else if (peek() >= ' ' && peek() <= '~') {
    message += std::string(", but found '") + peek() + "'";
  }
  return refuse(message, at);
}

}  // namespace filldown::syntax

namespace filldown {

Expected<Tokens> parse(std::string_view text, const ParseOptions& options) {
  if (const std::int64_t most = options.limits.formula_bytes; std::ssize(text) > most) {
    return Diagnostic{Diagnostic::Cause::limit,
                      "the formula is longer than " + std::to_string(most) + " bytes",
                      static_cast<std::size_t>(most)};
  }
  const Cell cell = options.cell;
  if (cell.row < 0 || cell.row >= max_rows || cell.column < 0 || cell.column >= max_columns) {
    return Diagnostic{.message = "the formula's cell is outside the sheet"};
  }
  return syntax::Parser(text, options).parse();
}

}  // namespace filldown
