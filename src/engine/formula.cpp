#include "engine/formula.hpp"

#include <algorithm>
#include <atomic>

#include "functions/registry.hpp"
#include "plan/ast_facts.hpp"
#include "plan/shape.hpp"
#include "syntax/spelling.hpp"

namespace filldown {
namespace {

// Of CELL. These tell of formats or of the file, which a host does not lend.
std::optional<Diagnostic> find_unsupported_kind(const syntax::Ast& ast,
                                                const functions::Registry& registry) {
  constexpr std::string_view kinds[] = {"COLOR",  "FILENAME", "FORMAT", "PARENTHESES",
                                        "PREFIX", "PROTECT",  "WIDTH"};
  for (const syntax::Node& node : ast.nodes) {
    const bool may_be_cell = node.kind == syntax::NodeKind::call && node.function->is_volatile;
    if (!may_be_cell || node.function != registry.find("CELL")) continue;
    const syntax::Node& kind = ast[ast.children(node).front()];
    if (kind.kind != syntax::NodeKind::text) continue;
    const std::string& text = ast.texts[kind.index];
    if (std::ranges::any_of(kinds, [&](auto each) { return syntax::is_keyword(text, each); })) {
      return Diagnostic{Diagnostic::Cause::unsupported, "CELL cannot give \"" + text + '"'};
    }
  }
  return {};
}

}  // namespace

Expected<Formula> FormulaAccess::compile(std::span<const Token> tokens,
                                         const CompileOptions& options,
                                         const functions::Registry& registry,
                                         const functions::UserFunctions& user_functions) {
  Expected<syntax::Ast> built = syntax::build_ast(tokens, options, registry, &user_functions);
  if (!built) return built.diagnostic();
  if (auto refusal = find_unsupported_kind(*built, registry)) return *refusal;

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
  formula->is_dynamic = std::ranges::any_of(ast.nodes, [](const syntax::Node& node) {
    const functions::Function* function = node.function;
    if (function == nullptr || function->general == nullptr) return false;
    const std::string_view name = function->name;
    return function->is_volatile || name == ":" || name == "ANCHORARRAY";
  });
  return Formula(std::move(formula));
}

std::span<const Reference> Formula::references() const { return compiled_->ast.precedents; }

bool Formula::is_volatile() const { return compiled_->ast.is_volatile; }

}  // namespace filldown
