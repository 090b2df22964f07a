// Tokens to a tree. The formula is built first, and then each definition that it reaches, so that
// neither nesting nor chains of names cost stack.

#include <algorithm>
#include <list>
#include <map>

#include "filldown/engine.hpp"
#include "functions/registry.hpp"
#include "functions/user_functions.hpp"
#include "syntax/ast.hpp"
#include "syntax/ast_writer.hpp"
#include "syntax/dependency_order.hpp"
#include "syntax/precedents.hpp"
#include "syntax/references.hpp"
#include "syntax/scope.hpp"
#include "syntax/sheets.hpp"
#include "syntax/spelling.hpp"
#include "syntax/token_tree.hpp"

namespace filldown::syntax {

namespace {

using Cause = Diagnostic::Cause;
using functions::Function;
using functions::Lambda;

// The formula, or the definition of a name that it uses.
struct Source {
  std::string name;  // Empty for the formula.
  std::int32_t sheet = 0;
  // Where the formula first uses the name. Faults in the definition are reported there.
  std::size_t position = 0;
  Tokens owned_tokens = {};
  std::optional<TokenTree> tree = {};
  std::vector<NodeId> uses = {};
  NodeId root = 0;
};

// A token whose operands are being built.
struct Frame {
  enum class Form : std::uint8_t { transparent, array, call, bare_if, apply, let, lambda };

  Form form = Form::transparent;
  std::int32_t token = 0;
  const Function* function = nullptr;
  std::vector<std::int32_t> operands = {};
  std::size_t next = 0;
  std::size_t first_result = 0;
  std::size_t first_binding = 0;
};
using Form = Frame::Form;

std::string arity_of(const Function& function) {
  const int least = functions::min_arguments(function);
  const int most =
      function.repeated > 0 ? functions::max_arguments : functions::declared_arguments(function);
  std::string text = std::to_string(least);
  if (most > least) text += " to " + std::to_string(most);
  text += most == 1 ? " argument" : " arguments";
  if (function.repeated > 1) text += ", the last in groups of " + std::to_string(function.repeated);
  return text;
}

// What a word processor puts in place of a formula's signs. To the parser they are letters.
constexpr std::pair<std::string_view, const char*> pasted_signs[] = {
    {"\u00a0", "found a no-break space; use a plain one"},
    {"“", "found curly quotes; use straight ones"},
    {"×", "found '×'; use '*'"},
    {"÷", "found '÷'; use '/'"},
    {"−", "found a typographic minus; use '-'"},
    {"–", "found a dash; use '-'"}};

// Members that return a bool return false once they have set `diagnostic_`.
class Builder {
 public:
  Builder(const CompileOptions& options, const functions::Registry& registry,
          const functions::UserFunctions* user_functions)
      : options_(options), registry_(registry), user_functions_(user_functions) {}

  Expected<Ast> build(std::span<const Token> tokens) && {
    auto tree = TokenTree::of(tokens, options_.limits);
    if (!tree) return tree.diagnostic();
    token_count_ = std::ssize(tokens);
    out_.reserve(tokens.size());
    out_.ast().dialect = options_.dialect;
    out_.ast().limits = options_.limits;
    // Arrays are indexed by int.
    out_.ast().limits.array_cells =
        std::clamp<std::int64_t>(options_.limits.array_cells, 2, 1 << 30);
    sources_.push_back({.sheet = options_.cell.sheet, .tree = *std::move(tree)});
    for (Source& source : sources_) {  // Building one may append others.
      source_ = &source;
      if (in_definition() && source.uses.empty()) continue;
      if (!build_source()) return diagnostic_;
    }
    Ast& ast = out_.ast();
    ast.registry = &registry_;
    ast.is_array_formula = options_.array;
    ast.root = sources_.front().root;
    for (const Source& source : sources_) {
      for (const NodeId use : source.uses) {
        ast.nodes[use].index = source.root;
        ast.nodes[use].as_array = true;
      }
    }
    const auto order = dependency_order(ast, out_.positions());
    if (!order) return order.diagnostic();
    if (options_.resolver != nullptr) {
      ast.sheet_names = names_of_sheets(ast, *options_.resolver);
      if (const auto call = find_reach_past_link(ast, *order, *options_.resolver)) {
        return Diagnostic{
            Cause::unsupported,
            std::string(ast[*call].function->name) + " needs the other workbook itself",
            out_.positions()[*call]};
      }
    }
    find_precedents(ast, *order, options_.cell);
    return std::move(ast);
  }

 private:
  const TokenTree& tree() const { return *source_->tree; }
  bool in_definition() const { return source_ != &sources_.front(); }
  std::size_t position() const {
    return in_definition() ? source_->position : tree().position(token_);
  }

  void move_to(std::int32_t token) {
    token_ = token;
    out_.set_position(position());
  }

  bool refuse(Cause cause, const std::string& message) {
    diagnostic_ = {cause, (in_definition() ? "in the name " + source_->name + ": " : "") + message,
                   position()};
    return false;
  }

  bool build_source() {
    bool ok = enter(tree().root());
    while (ok && !frames_.empty()) {
      Frame& frame = frames_.back();
      if (frame.form == Form::call && frame.next > 0) settle_argument(frame, frame.next - 1);
      ok = frame.next < frame.operands.size() ? advance(frame) : leave(frame);
    }
    if (ok) source_->root = out_.pop();
    return ok;
  }

  bool enter(std::int32_t token) {
    move_to(token);
    return std::visit([this](const auto& item) { return visit(item); }, tree()[token].item);
  }

  bool open(Form form, const Function* function = nullptr) {
    frames_.push_back(
        {form, token_, function, tree().operands(token_), 0, out_.height(), scope_.mark()});
    return true;
  }

  // For the argument that was built last. A `+` in front has no node, but it turns cells into
  // values, to which a function's rule for cells does not apply.
  void settle_argument(const Frame& frame, std::size_t index) {
    const Function& function = *frame.function;
    if (function.several_cells == functions::SeveralCells::mapped ||
        options_.dialect.open_formula ||
        !takes_one_value(parameter_at(function, static_cast<int>(index)).kind)) {
      return;
    }
    const auto is = [&](std::int32_t token, Operator op) {
      const auto* found = std::get_if<Operator>(&tree()[token].item);
      return found != nullptr && *found == op;
    };
    std::int32_t token = frame.operands[index];
    while (is(token, Operator::parentheses)) --token;
    if (!is(token, Operator::plus)) out_.apply_rule(function.several_cells, registry_);
  }

  // Takes the frame's next operand.
  bool advance(Frame& frame) {
    const std::size_t i = frame.next++;
    const bool is_last = frame.next == frame.operands.size();
    if (frame.form == Form::lambda && !is_last) return declare(frame, frame.operands[i]);
    if (frame.form == Form::let && i % 2 == 0) {
      // A variable comes into scope after its own definition.
      if (i > 0 && !declare(frame, frame.operands[i - 2])) return false;
      if (!is_last) return true;
    }
    return enter(frame.operands[i]);
  }

  bool declare(const Frame& frame, std::int32_t token) {
    move_to(token);
    const auto declared = declaration_of(tree()[token]);
    if (!declared || (declared->is_optional && frame.form == Form::let)) {
      return refuse(Cause::malformed, "expected the name of a variable");
    }
    if (frame.form == Form::lambda) out_.parameter(declared->name, declared->is_optional);
    const NodeId definition = frame.form == Form::let ? out_.pop() : out_.top();
    return scope_.bind(declared->name, definition, frame.first_binding) ||
           refuse(Cause::malformed, std::string(declared->name) + " is declared twice");
  }

  bool leave(const Frame& frame) {
    move_to(frame.token);
    const std::size_t count = out_.height() - frame.first_result;
    switch (frame.form) {
      case Form::transparent:
      case Form::let: break;
      case Form::call: out_.call(*frame.function, count); break;
      case Form::bare_if:
        out_.constant(Value::of_boolean(true));
        out_.call(*frame.function, count + 1);
        break;
      case Form::apply: out_.apply(count); break;
      case Form::lambda: out_.lambda(count); break;
      case Form::array: out_.array(std::get<ArrayConstant>(tree()[token_].item)); break;
    }
    scope_.unbind(frame.first_binding);
    frames_.pop_back();
    return true;
  }

  bool visit(double x) { return out_.constant(Value::of_number(x + 0.0)); }
  bool visit(bool x) { return out_.constant(Value::of_boolean(x)); }
  bool visit(const std::string& text) { return out_.text(text); }
  bool visit(Error error) { return out_.constant(Value::of_error(error)); }
  bool visit(Missing /*empty*/) { return out_.missing(); }
  bool visit(ArrayConstant /*shape*/) { return open(Form::array); }

  bool visit(const Reference& reference) {
    return out_.reference(in_definition() ? wrapped(reference, options_.cell) : reference);
  }

  bool visit(Operator op) {
    const std::string_view name = spelling_of(op).function;
    if (name.empty()) return open(Form::transparent);
    const Function* function = registry_.find(name);
    if (function == nullptr) {
      return refuse(Cause::unknown_function, "unknown operator '" + std::string(name) + "'");
    }
    if (options_.dialect.open_formula || (frames_.empty() && !in_definition())) {
      if (op == Operator::add) function = &registry_.body(BodyId::add_snapped);
      if (op == Operator::subtract) function = &registry_.body(BodyId::subtract_snapped);
    }
    return open(Form::call, function);
  }

  bool visit(const Call& call) {
    if (call.arguments > functions::max_arguments) {
      return refuse(
          Cause::argument_count,
          "a call takes at most " + std::to_string(functions::max_arguments) + " arguments");
    }
    if (call.name.empty()) return open(Form::apply);
    std::string_view name = without_function_prefixes(call.name);
    if (!remove_prefix(name, variable_prefix)) {
      if (is_keyword(name, "LET")) {
        return call.arguments >= 3 && call.arguments % 2 == 1
                   ? open(Form::let)
                   : refuse(Cause::argument_count,
                            "LET takes pairs of a name and a value, and then a result");
      }
      if (is_keyword(name, "LAMBDA")) {
        return call.arguments >= 1 ? open(Form::lambda)
                                   : refuse(Cause::argument_count, "LAMBDA needs a body");
      }
      if (options_.dialect.open_formula && call.arguments == 1 && is_keyword(name, "IF")) {
        return open(Form::bare_if, &registry_.body(BodyId::choose_if));
      }
      if (const Function* function = find_function(name)) {
        if (functions::accepts(*function, call.arguments)) return open(Form::call, function);
        // A variable may share a function's name, as `b` does.
        if (!scope_.find(name)) {
          return refuse(Cause::argument_count, upper_case(name) + " takes " + arity_of(*function) +
                                                   ", not " + std::to_string(call.arguments));
        }
      }
    }
    open(Form::apply);
    if (const auto definition = scope_.find(name)) return out_.variable(name, *definition);
    if (const auto pushed = push_defined_name(name, source_->sheet)) return *pushed;
    return refuse(Cause::unknown_function, "unknown function " + std::string(name));
  }

  bool visit(const Name& token) {
    std::string_view name = token.name;
    const bool is_function = remove_prefix(name, "_XLETA.");
    if (!is_function) {
      if (!remove_prefix(name, variable_prefix)) remove_prefix(name, optional_prefix);
      const bool is_qualified = token.sheet != Reference::own_sheet;
      if (const auto definition = scope_.find(name); definition && !is_qualified) {
        return out_.variable(name, *definition);
      }
      if (const auto pushed =
              push_defined_name(name, is_qualified ? token.sheet : source_->sheet)) {
        return *pushed;
      }
      if (const auto table = find_table(name)) return push_table(*table, {});
    }
    const Function* function =
        is_function || may_take_lambda() ? find_function(without_function_prefixes(name)) : nullptr;
    if (function != nullptr) return push_as_lambda(*function);
    for (const auto& [sign, advice] : pasted_signs) {
      if (name.find(sign) != std::string_view::npos) return refuse(Cause::malformed, advice);
    }
    return visit(Error::name);
  }

  bool visit(const TableReference& part) {
    const auto table = find_table(part.table);
    return table ? push_table(*table, part) : visit(Error::ref);
  }

  // The host's come first, so that a function which a later release adds changes nothing for it.
  const Function* find_function(std::string_view name) {
    const std::string key = upper_case(name);
    auto own = user_functions_ != nullptr ? user_functions_->find(key) : nullptr;
    return own ? out_.ast().user_functions.emplace_back(std::move(own)).get() : registry_.find(key);
  }

  std::optional<Table> find_table(std::string_view name) const {
    if (options_.resolver == nullptr) return {};
    return options_.resolver->find_table(name, options_.cell);
  }

  // What the enclosing call takes in this place.
  Lambda lambda_wanted() const {
    if (frames_.empty() || frames_.back().form != Form::call) return Lambda::none;
    const Frame& frame = frames_.back();
    const Lambda wanted = parameter_at(*frame.function, static_cast<int>(frame.next) - 1).lambda;
    return wanted == Lambda::of_fewest || frame.next == frame.operands.size() ? wanted
                                                                              : Lambda::none;
  }

  // How many arguments that call gives to the lambda. Empty if it leaves that to the lambda.
  std::optional<int> arguments_offered() const {
    switch (lambda_wanted()) {
      case Lambda::of_one: return 1;
      case Lambda::of_two: return 2;
      case Lambda::of_each_before: return static_cast<int>(frames_.back().next) - 1;
      default: return {};
    }
  }

  // Elsewhere, as in `rate*2`, a function's name is far likelier an undefined name.
  bool may_take_lambda() const {
    if (frames_.empty()) return in_definition();
    const Form form = frames_.back().form;
    return form == Form::let || form == Form::apply || lambda_wanted() != Lambda::none;
  }

  bool push_as_lambda(const Function& function) {
    const auto offered = arguments_offered();
    const int count = offered && functions::accepts(function, *offered)
                          ? *offered
                          : functions::min_arguments(function);
    const auto first = static_cast<NodeId>(out_.ast().nodes.size());
    const auto name = [](int i) { return "x_" + std::to_string(i + 1); };
    for (int i = 0; i < count; ++i) out_.parameter(name(i), false);
    for (int i = 0; i < count; ++i) out_.variable(name(i), first + i);
    out_.call(function, count);
    return out_.lambda(count + 1, /*is_bare_name=*/true);
  }

  // Empty if there is no such name.
  std::optional<bool> push_defined_name(std::string_view name, std::int32_t sheet) {
    if (options_.resolver == nullptr) return {};
    Source*& source = defined_[{upper_case(name), sheet}];
    if (source == nullptr) {
      auto tokens = options_.resolver->find_name(name, sheet);
      if (!tokens) return {};
      source = &sources_.emplace_back(Source{std::string(name), sheet, position()});
      if (*tokens) source->owned_tokens = *std::move(*tokens);
      token_count_ += std::ssize(source->owned_tokens);
      const Limits& limits = options_.limits;
      auto checked = !*tokens                       ? tokens->diagnostic()
                     : token_count_ > limits.tokens ? too_many_tokens(limits)
                                                    : TokenTree::of(source->owned_tokens, limits);
      if (!checked) {
        source_ = source;
        return refuse(checked.diagnostic().cause, checked.diagnostic().message);
      }
      source->tree = *std::move(checked);
    }
    // A name for cells is those cells, so that all that holds for plain references holds for it.
    if (const auto* cells = std::get_if<Reference>(&source->owned_tokens.back().item)) {
      return out_.reference(wrapped(*cells, options_.cell));
    }
    out_.variable(name, 0);
    source->uses.push_back(out_.top());
    return true;
  }

  bool push_table(const Table& table, const TableReference& part) {
    const auto cells = cells_of(table, part);
    return cells ? out_.reference(*cells) : visit(Error::ref);
  }

  const CompileOptions& options_;
  const functions::Registry& registry_;
  const functions::UserFunctions* user_functions_;
  Diagnostic diagnostic_;

  std::list<Source> sources_;
  std::map<std::pair<std::string, std::int32_t>, Source*> defined_;
  std::int64_t token_count_ = 0;

  Source* source_ = nullptr;
  std::int32_t token_ = 0;
  std::vector<Frame> frames_;
  Scope scope_;
  AstWriter out_;
};

}  // namespace

Expected<Ast> build_ast(std::span<const Token> tokens, const CompileOptions& options,
                        const functions::Registry& registry,
                        const functions::UserFunctions* user_functions) {
  if (!is_valid({.top = {options.cell.row}, .left = {options.cell.column}})) {
    return Diagnostic{.message = "the formula's cell is outside the sheet"};
  }
  return Builder(options, registry, user_functions).build(tokens);
}

}  // namespace filldown::syntax
