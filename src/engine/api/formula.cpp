#include "engine/api/formula.hpp"

#include <algorithm>
#include <atomic>

#include "filldown/dependencies.hpp"
#include "functions/registry.hpp"
#include "plan/ir/shape.hpp"
#include "plan/lower/ast_facts.hpp"
#include "syntax/spelling.hpp"
#include "text/regex.hpp"

namespace filldown {
namespace {

// What a call of CELL asks for, if that is written out.
const std::string* kind_of_information(const syntax::Ast& ast, const syntax::Node& node) {
  if (node.kind != syntax::NodeKind::call || node.function->id != BodyId::cell_information) {
    return nullptr;
  }
  const syntax::Node& kind = ast[ast.children(node).front()];
  return kind.kind == syntax::NodeKind::text ? &ast.texts[kind.index] : nullptr;
}

// No host lends formats, and not every host has a file.
std::optional<Diagnostic> find_unsupported_kind(const syntax::Ast& ast, const Resolver* resolver) {
  constexpr std::string_view formats[] = {"COLOR",  "FORMAT",  "PARENTHESES",
                                          "PREFIX", "PROTECT", "WIDTH"};
  for (const syntax::Node& node : ast.nodes) {
    const std::string* kind = kind_of_information(ast, node);
    if (kind == nullptr) continue;
    const auto is = [&](std::string_view keyword) { return syntax::is_keyword(*kind, keyword); };
    if (std::ranges::any_of(formats, is) ||
        (is("FILENAME") && (resolver == nullptr || !resolver->file_path()))) {
      return Diagnostic{Diagnostic::Cause::unsupported, "CELL cannot give \"" + *kind + '"'};
    }
  }
  return {};
}

// A criterion has no way to give an error, and would just match nothing.
std::optional<Diagnostic> find_unsupported_pattern(const syntax::Ast& ast) {
  const auto matches_patterns = [&](const syntax::Node& node) {
    return node.function != nullptr && ast.registry->receiver(*node.function).matches_patterns;
  };
  if (ast.dialect.patterns != Dialect::Patterns::regular_expressions ||
      std::ranges::none_of(ast.nodes, matches_patterns)) {
    return {};
  }
  for (const std::string& text : ast.texts) {
    if (text.find_first_of("\\[(") == std::string::npos ||
        !Regex(text, {.syntax = Regex::Syntax::icu_search}).is_unsupported())
      continue;
    return Diagnostic{Diagnostic::Cause::unsupported,
                      "the regular expression \"" + text + "\" is not supported"};
  }
  return {};
}

bool draws(const functions::Function* function) {
  return function != nullptr && function->is_volatile && !function->finds_cells &&
         std::ranges::count(function->parameters, functions::Kind::clock,
                            &functions::Parameter::kind) == 0;
}

Repeatability repeatability_of(const syntax::Ast& ast, const syntax::Node& node) {
  if (node.kind != syntax::NodeKind::call) return Repeatability::exact;
  const functions::Function& function = *node.function;
  if (function.id == BodyId::cell_information) {
    // With no reference, Excel tells of the cell that was edited last.
    const std::string* kind = kind_of_information(ast, node);
    const bool is_fixed =
        kind != nullptr && !syntax::is_keyword(*kind, "FILENAME") && node.child_count > 1;
    return is_fixed ? Repeatability::exact : Repeatability::none;
  }
  if (function.is_volatile && !function.finds_cells) return Repeatability::none;
  return function.is_approximate ? Repeatability::approximate : Repeatability::exact;
}

}  // namespace

Expected<Formula> FormulaAccess::compile(std::span<const Token> tokens,
                                         const CompileOptions& options,
                                         const functions::Registry& registry,
                                         const functions::UserFunctions& user_functions) {
  Expected<syntax::Ast> built = syntax::build_ast(tokens, options, registry, &user_functions);
  if (!built) return built.diagnostic();
  if (auto refusal = find_unsupported_kind(*built, options.resolver)) return *refusal;
  if (auto refusal = find_unsupported_pattern(*built)) return *refusal;

  static std::atomic<std::uint64_t> count = 0;
  auto formula = std::make_shared<Formula::Compiled>();
  formula->ast = std::move(*built);
  formula->identity = ++count;

  const syntax::Ast& ast = formula->ast;
  formula->may_give_array =
      ast.is_array_formula && !plan::AstFacts(ast, Direction::down).is_single({ast.root, true});
  formula->is_light = std::ranges::all_of(ast.references, [&](const Reference& reference) {
    return plan::is_short(plan::normalised(reference, options.cell, Direction::down)) &&
           reference.left.relative == reference.right.relative;
  });
  formula->finds_cells = std::ranges::any_of(ast.nodes, [](const syntax::Node& node) {
    return (node.function != nullptr && node.function->finds_cells) || node.resizes;
  });
  return Formula(std::move(formula));
}

std::span<const Reference> Formula::references() const {
  return compiled_ ? compiled_->ast.precedents : std::span<const Reference>();
}

bool Formula::is_volatile() const { return compiled_->ast.is_volatile; }

Repeatability Formula::repeatability() const {
  Repeatability worst = Repeatability::exact;
  for (const syntax::Node& node : compiled_->ast.nodes) {
    worst = std::max(worst, repeatability_of(compiled_->ast, node));
  }
  return worst;
}

bool draws_random_numbers(const syntax::Ast& ast) {
  return ast.is_volatile && std::ranges::any_of(ast.nodes, draws, &syntax::Node::function);
}

bool draws_random_numbers(const Formula& formula) {
  return draws_random_numbers(FormulaAccess::of(formula).ast);
}

bool finds_cells(const Formula& formula) { return FormulaAccess::of(formula).finds_cells; }

}  // namespace filldown
