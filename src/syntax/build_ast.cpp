// Tokens to a tree. The formula is built first, and then each definition that it reaches, so that
// neither nesting nor chains of names cost stack.

#include <algorithm>
#include <list>
#include <map>

#include "filldown/engine.hpp"
#include "functions/registry.hpp"
#include "syntax/ast.hpp"
#include "syntax/dependency_order.hpp"
#include "syntax/limits.hpp"
#include "syntax/references.hpp"
#include "syntax/spelling.hpp"
#include "syntax/token_tree.hpp"

namespace filldown::syntax {

namespace {

using Cause = Diagnostic::Cause;
using functions::Function;

// Excel's mark on the variables of LET and LAMBDA.
constexpr std::string_view variable_prefix = "_XLPM.";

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
  enum class Form : std::uint8_t { transparent, array, call, apply, let, lambda };

  Form form = Form::transparent;
  std::int32_t token = 0;
  const Function* function = nullptr;
  std::vector<std::int32_t> operands = {};
  std::size_t next = 0;
  std::size_t first_result = 0;
  std::size_t first_binding = 0;
};
using Form = Frame::Form;

struct Declaration {
  std::string_view name;
  bool is_optional = false;
};

// `[x]` reads as a table's column until it turns out to be a lambda's parameter.
std::optional<Declaration> declaration_of(const Token& token) {
  Declaration declared;
  if (const auto* name = std::get_if<Name>(&token.item)) {
    if (name->sheet == Reference::own_sheet) declared.name = name->name;
  } else if (const auto* column = std::get_if<TableReference>(&token.item)) {
    if (*column == TableReference{.first_column = column->first_column}) {
      declared = {column->first_column, true};
    }
  }
  declared.is_optional |= remove_prefix(declared.name, "_XLOP.");
  remove_prefix(declared.name, variable_prefix);
  return declared.name.empty() ? std::nullopt : std::optional(declared);
}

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

// Members that return a bool return false once they have set `diagnostic_`.
class Builder {
 public:
  Builder(const CompileOptions& options, const functions::Registry& registry)
      : options_(options), registry_(registry) {
    ast_.registry = &registry;
    ast_.dialect = options.dialect;
    ast_.is_array_formula = options.array;
  }

  Expected<Ast> build(std::span<const Token> tokens) && {
    auto tree = TokenTree::of(tokens);
    if (!tree) return tree.diagnostic();
    token_count_ = tokens.size();
    ast_.nodes.reserve(tokens.size());
    sources_.push_back({.sheet = options_.cell.sheet, .tree = *std::move(tree)});
    for (Source& source : sources_) {  // Building one may append others.
      source_ = &source;
      if (in_definition() && source.uses.empty()) continue;
      if (!build_source()) return diagnostic_;
    }
    for (const Source& source : sources_) {
      for (const NodeId use : source.uses) ast_.nodes[use].index = source.root;
    }
    ast_.root = sources_.front().root;
    const auto order = dependency_order(ast_, positions_);
    if (!order) return order.diagnostic();
    resize_summed_ranges(ast_, options_.cell);
    ast_.precedents = find_precedents(ast_, *order, options_.cell);
    return std::move(ast_);
  }

 private:
  const TokenTree& tree() const { return *source_->tree; }
  bool in_definition() const { return source_ != &sources_.front(); }
  std::size_t position() const {
    return in_definition() ? source_->position : tree().position(token_);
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
      ok = frame.next < frame.operands.size() ? advance(frame) : leave(frame);
    }
    if (ok) source_->root = pop_result();
    return ok;
  }

  bool enter(std::int32_t token) {
    token_ = token;
    return std::visit([this](const auto& item) { return visit(item); }, tree()[token].item);
  }

  bool open(Form form, const Function* function = nullptr) {
    frames_.push_back(
        {form, token_, function, tree().operands(token_), 0, results_.size(), bindings_.size()});
    return true;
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
    token_ = token;
    const auto declared = declaration_of(tree()[token]);
    if (!declared || (declared->is_optional && frame.form == Form::let)) {
      return refuse(Cause::malformed, "expected the name of a variable");
    }
    std::vector<NodeId>& definitions = scope_[upper_case(declared->name)];
    if (std::ranges::count(std::span(bindings_).subspan(frame.first_binding), &definitions) > 0) {
      return refuse(Cause::malformed, std::string(declared->name) + " is declared twice");
    }
    if (frame.form == Form::lambda) push_parameter(declared->name, declared->is_optional);
    definitions.push_back(frame.form == Form::let ? pop_result() : results_.back());
    bindings_.push_back(&definitions);
    return true;
  }

  bool leave(const Frame& frame) {
    token_ = frame.token;
    const std::size_t count = results_.size() - frame.first_result;
    switch (frame.form) {
      case Form::transparent:
      case Form::let: break;
      case Form::call: push_call(*frame.function, count); break;
      case Form::apply: push({.kind = NodeKind::apply}, count); break;
      case Form::lambda: push({.kind = NodeKind::lambda}, count); break;
      case Form::array:
        push({.kind = NodeKind::array,
              .index = std::get<ArrayConstant>(tree()[token_].item).columns},
             count);
        break;
    }
    for (; bindings_.size() > frame.first_binding; bindings_.pop_back()) {
      bindings_.back()->pop_back();
    }
    frames_.pop_back();
    return true;
  }

  bool visit(double x) { return push_constant(Value::of_number(x + 0.0)); }
  bool visit(bool x) { return push_constant(Value::of_boolean(x)); }
  bool visit(Error error) { return push_constant(Value::of_error(error)); }
  bool visit(Missing /*empty*/) { return push({.kind = NodeKind::missing}); }
  bool visit(ArrayConstant /*shape*/) { return open(Form::array); }

  bool visit(const std::string& text) {
    ast_.texts.push_back(text);
    return push({.kind = NodeKind::text, .index = static_cast<NodeId>(ast_.texts.size() - 1)});
  }

  bool visit(const Reference& reference) {
    return push_reference(in_definition() ? wrapped(reference, options_.cell) : reference);
  }

  bool visit(Operator op) {
    const std::string_view name = spelling_of(op).function;
    if (name.empty()) return open(Form::transparent);
    const Function* function = registry_.find(name);
    if (function == nullptr) {
      return refuse(Cause::unknown_function, "unknown operator '" + std::string(name) + "'");
    }
    if (options_.dialect.open_formula || (frames_.empty() && !in_definition())) {
      if (op == Operator::add) function = &registry_.body("add_snapped");
      if (op == Operator::subtract) function = &registry_.body("subtract_snapped");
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
      if (const Function* function = find_function(name)) {
        if (functions::accepts(*function, call.arguments)) return open(Form::call, function);
        return refuse(Cause::argument_count, upper_case(name) + " takes " + arity_of(*function) +
                                                 ", not " + std::to_string(call.arguments));
      }
    }
    open(Form::apply);
    if (const auto definition = find_variable(name)) return push_variable(name, *definition);
    if (const auto pushed = push_defined_name(name, source_->sheet)) return *pushed;
    return refuse(Cause::unknown_function, "unknown function " + std::string(name));
  }

  bool visit(const Name& token) {
    std::string_view name = token.name;
    const bool is_function = remove_prefix(name, "_XLETA.");
    if (!is_function) {
      if (!remove_prefix(name, variable_prefix)) remove_prefix(name, "_XLOP.");
      const bool is_qualified = token.sheet != Reference::own_sheet;
      if (const auto definition = find_variable(name); definition && !is_qualified) {
        return push_variable(name, *definition);
      }
      if (const auto pushed =
              push_defined_name(name, is_qualified ? token.sheet : source_->sheet)) {
        return *pushed;
      }
      if (const auto table = find_table(name)) return push_table(*table, {});
    }
    const Function* function =
        is_function || may_take_lambda() ? find_function(without_function_prefixes(name)) : nullptr;
    return function != nullptr ? push_as_lambda(*function) : visit(Error::name);
  }

  bool visit(const TableReference& part) {
    const auto table = find_table(part.table);
    return table ? push_table(*table, part) : visit(Error::ref);
  }

  const Function* find_function(std::string_view name) const {
    return registry_.find(is_keyword(name, "SINGLE") ? "@" : upper_case(name));
  }

  std::optional<NodeId> find_variable(std::string_view name) const {
    const auto found = scope_.find(upper_case(name));
    if (found == scope_.end() || found->second.empty()) return {};
    return found->second.back();
  }

  std::optional<Table> find_table(std::string_view name) const {
    if (options_.resolver == nullptr) return {};
    return options_.resolver->find_table(name, options_.cell);
  }

  // Elsewhere, as in `rate*2`, a function's name is far likelier an undefined name.
  bool may_take_lambda() const {
    if (frames_.empty()) return in_definition();
    const Frame& frame = frames_.back();
    if (frame.form != Form::call) return frame.form == Form::let || frame.form == Form::apply;
    return functions::parameter_at(*frame.function, static_cast<int>(frame.next) - 1).kind ==
           functions::Kind::any;
  }

  // How many arguments the enclosing call will give to a function that is passed to it.
  int arguments_offered(const Function& passed) const {
    int count = functions::min_arguments(passed);
    if (frames_.empty() || frames_.back().form != Form::call) return count;
    const Function* caller = frames_.back().function;
    if (caller == registry_.find("REDUCE") || caller == registry_.find("SCAN")) count = 2;
    if (caller == registry_.find("MAP")) count = static_cast<int>(frames_.back().next) - 1;
    return functions::accepts(passed, count) ? count : functions::min_arguments(passed);
  }

  bool push_as_lambda(const Function& function) {
    const int count = arguments_offered(function);
    const auto first = static_cast<NodeId>(ast_.nodes.size());
    const auto name = [](int i) { return "x_" + std::to_string(i + 1); };
    for (int i = 0; i < count; ++i) push_parameter(name(i), false);
    for (int i = 0; i < count; ++i) push_variable(name(i), first + i);
    push_call(function, count);
    return push({.kind = NodeKind::lambda}, count + 1);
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
      token_count_ += source->owned_tokens.size();
      auto checked = !*tokens                    ? tokens->diagnostic()
                     : token_count_ > max_tokens ? too_many_tokens(0)
                                                 : TokenTree::of(source->owned_tokens);
      if (!checked) {
        source_ = source;
        return refuse(checked.diagnostic().cause, checked.diagnostic().message);
      }
      source->tree = *std::move(checked);
    }
    // A name for cells is those cells, so that all that holds for plain references holds for it.
    if (const auto* cells = std::get_if<Reference>(&source->owned_tokens.back().item)) {
      return push_reference(wrapped(*cells, options_.cell));
    }
    push_variable(name, 0);
    ast_.nodes.back().as_array = true;
    source->uses.push_back(results_.back());
    return true;
  }

  bool push_table(const Table& table, const TableReference& part) {
    const auto cells = cells_of(table, part);
    return cells ? push_reference(*cells) : visit(Error::ref);
  }

  bool push_constant(Value value) { return push({.kind = NodeKind::constant, .value = value}); }

  bool push_reference(const Reference& reference) {
    ast_.references.push_back(ordered(reference));
    return push(
        {.kind = NodeKind::reference, .index = static_cast<NodeId>(ast_.references.size() - 1)});
  }

  bool push_variable(std::string_view name, NodeId definition) {
    return push_named({.kind = NodeKind::variable, .index = definition}, name);
  }

  bool push_parameter(std::string_view name, bool is_optional) {
    return push_named({.kind = NodeKind::parameter, .index = is_optional ? 1 : 0}, name);
  }

  bool push_named(const Node& node, std::string_view name) {
    ast_.labels.push_back({static_cast<NodeId>(ast_.nodes.size()), std::string(name)});
    return push(node);
  }

  bool push_call(const Function& function, std::size_t arguments) {
    ast_.is_volatile |= function.is_volatile;
    return push({.kind = NodeKind::call, .function = &function}, arguments);
  }

  // Replaces the last results with a node whose children they are.
  bool push(Node node, std::size_t children = 0) {
    node.first_child = static_cast<std::int32_t>(ast_.child_ids.size());
    node.child_count = static_cast<std::int32_t>(children);
    ast_.child_ids.insert(ast_.child_ids.end(), results_.end() - node.child_count, results_.end());
    results_.resize(results_.size() - children);
    results_.push_back(static_cast<NodeId>(ast_.nodes.size()));
    ast_.nodes.push_back(node);
    positions_.push_back(position());
    return true;
  }

  NodeId pop_result() {
    const NodeId id = results_.back();
    results_.pop_back();
    return id;
  }

  const CompileOptions& options_;
  const functions::Registry& registry_;
  Ast ast_;
  std::vector<std::size_t> positions_;  // Of each node.
  Diagnostic diagnostic_;

  std::list<Source> sources_;
  std::map<std::pair<std::string, std::int32_t>, Source*> defined_;
  std::size_t token_count_ = 0;

  Source* source_ = nullptr;
  std::int32_t token_ = 0;
  std::vector<Frame> frames_;
  std::vector<NodeId> results_;
  // For each variable's name, its definitions, the innermost last; and which were pushed, in order.
  std::map<std::string, std::vector<NodeId>> scope_;
  std::vector<std::vector<NodeId>*> bindings_;
};

}  // namespace

Expected<Ast> build_ast(std::span<const Token> tokens, const CompileOptions& options,
                        const functions::Registry& registry) {
  if (!is_valid({.top = {options.cell.row}, .left = {options.cell.column}})) {
    return Diagnostic{.message = "the formula's cell is outside the sheet"};
  }
  return Builder(options, registry).build(tokens);
}

}  // namespace filldown::syntax
