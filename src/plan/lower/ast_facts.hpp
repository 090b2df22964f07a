// What can be told of a subtree without calculating it.
#pragma once

#include <vector>

#include "filldown/engine.hpp"
#include "syntax/ast.hpp"

namespace filldown::plan {

// Every answer errs on the safe side, which is false for `is_` and true for `may_`.
class AstFacts {
 public:
  AstFacts(const syntax::Ast& ast, Direction direction);

  // The definition behind any variables, and whether it is calculated as in an array formula.
  struct Site {
    syntax::NodeId node;
    bool as_array;
  };
  Site resolved(Site site) const;

  // It gives one value or one cell.
  bool is_single(Site site) const { return facts_[site.node].single[site.as_array ? 1 : 0]; }
  // It gives the same for every cell of the group, unless a reference that a function returns is
  // cut to the own cell: Evaluator::intersected tells that.
  bool is_invariant(Site site) const {
    const Facts& facts = facts_[site.node];
    return !facts.varies && (site.as_array || !facts.intersects);
  }
  // It may give a plain reference to several cells.
  bool may_be_area(syntax::NodeId node) const { return facts_[node].is_area; }
  // It may reach cells through INDIRECT or OFFSET, so it must not run where its branch is not
  // taken.
  bool may_need_cells(syntax::NodeId node) const { return facts_[node].needs_cells; }
  // It names a range that is not short.
  bool may_read_much(syntax::NodeId node) const { return facts_[node].reads_much; }

 private:
  struct Facts {
    bool single[2] = {false, false};
    bool varies = true;
    // Outside an array formula, a range in it may be cut to the cell's own row or column.
    bool intersects = true;
    bool needs_cells = true;
    bool reads_much = true;
    // It may give a reference to several cells.
    bool is_area = true;

    bool operator==(const Facts&) const = default;
  };

  Facts derive(const syntax::Node& node) const;
  Facts derive_reference(const Reference& reference) const;
  Facts derive_call(const syntax::Node& node) const;

  const syntax::Ast* ast_;
  Direction direction_;
  std::vector<Facts> facts_;
};

}  // namespace filldown::plan
