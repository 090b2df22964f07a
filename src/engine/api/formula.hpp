#pragma once

#include "filldown/engine.hpp"
#include "syntax/ast.hpp"

namespace filldown {

struct Formula::Compiled {
  syntax::Ast ast;
  // Unique in the process; plans are remembered by it.
  std::uint64_t identity = 0;
  // Its result may be an array, which only the general evaluator can deliver.
  bool may_give_array = false;
  // All its ranges are short, so a plan has no index to gain from and no reduction to reorder.
  bool is_light = false;
  // It may read cells that none of its references names.
  bool finds_cells = false;
};

struct FormulaAccess {
  static Expected<Formula> compile(std::span<const Token> tokens, const CompileOptions& options,
                                   const functions::Registry& registry,
                                   const functions::UserFunctions& user_functions);
  static const Formula::Compiled& of(const Formula& formula) { return *formula.compiled_; }
  static bool is_empty(const Formula& formula) { return formula.compiled_ == nullptr; }
};

// Whether it gives another value each time, from the same cells and clock.
bool draws_random_numbers(const syntax::Ast& ast);

namespace engine {

inline const Formula::Compiled& compiled(const Group& group) {
  return FormulaAccess::of(group.formula);
}

}  // namespace engine
}  // namespace filldown
