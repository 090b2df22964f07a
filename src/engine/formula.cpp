#include "engine/formula.hpp"

#include <algorithm>
#include <atomic>

#include "functions/registry.hpp"
#include "plan/ast_facts.hpp"
#include "plan/shape.hpp"

namespace filldown {

Expected<Formula> FormulaAccess::compile(std::span<const Token> tokens,
                                         const CompileOptions& options,
                                         const functions::Registry& registry,
                                         const functions::UserFunctions& user_functions) {
  Expected<syntax::Ast> built = syntax::build_ast(tokens, options, registry, &user_functions);
  if (!built) return built.diagnostic();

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
