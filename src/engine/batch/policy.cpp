#include "engine/batch/policy.hpp"

#include <algorithm>

#include "engine/api/formula.hpp"
#include "plan/ir/shape.hpp"
#include "plan/lower/ast_facts.hpp"
#include "plan/lower/reordering.hpp"

namespace filldown::engine {

using namespace order;

namespace {

// The evaluator calculates about this many cells in the time that it takes to make a plan.
constexpr int most_cells_unplanned = 48;
// Each member is a stream through memory, and two arguments of a kernel.
constexpr std::size_t most_fused = 16;
// Longer groups gain from one plan only if they share cells. Otherwise their streams just compete.
constexpr int most_cells_fused_apart = 16'384;

// Whether the evaluator would scan a group's long ranges sooner than a plan could be made, and with
// the same result.
bool is_brief(const Group& group) {
  constexpr int most_cells = 32;
  constexpr std::int64_t most_cells_read = 4096;
  if (group.count > most_cells) return false;
  const syntax::Ast& ast = compiled(group).ast;
  std::int64_t cells_read = 0;
  for (const Reference& read : ast.references) {
    cells_read += cell_count(swept(read, own_area(group))) * group.count;
  }
  return cells_read <= most_cells_read && !plan::may_reorder(ast, group.first, group.direction);
}

// A plan of one cell gains only from an index that outlasts it: that of a fixed range, in a call
// that differs from row to row. Otherwise the evaluator's memory serves many such formulas better.
bool is_better_unplanned(const Group& group) {
  if (group.count > 1) return false;
  const syntax::Ast& ast = compiled(group).ast;
  const plan::AstFacts facts(ast, group.direction);
  const auto is_fixed_and_long = [&](syntax::NodeId id) {
    const syntax::Node& node = ast[facts.resolved({id, true}).node];
    if (node.kind != syntax::NodeKind::reference) return false;
    const Reference cells =
        plan::normalised(ast.references[node.index], group.first, group.direction);
    return !plan::moves(cells) && !plan::is_short(cells);
  };
  for (syntax::NodeId id = 0; id < std::ssize(ast.nodes); ++id) {
    const functions::Function* const function = ast[id].function;
    if (function == nullptr || facts.is_invariant({id, ast.is_array_formula})) continue;
    const bool has_index = function->id == BodyId::extended_lookup ||
                           ast.registry->receiver(*function).method.index() != 0;
    if (has_index && std::ranges::any_of(ast.children(ast[id]), is_fixed_and_long)) return false;
  }
  return !plan::may_reorder(ast, group.first, group.direction);
}

// Whether `next` is level with `member`, and reads it only cell by cell in the same row, if at all.
bool can_follow(const Group& member, const Group& next) {
  if (member.direction != next.direction || member.count != next.count ||
      start_of(member) != start_of(next) ||
      compiled(member).ast.dialect != compiled(next).ast.dialect) {
    return false;
  }
  return std::ranges::all_of(next.formula.references(), [&](const Reference& written) {
    if (!reaches(written, own_area(next), own_area(member))) return true;
    constexpr Coordinate own = {0, true};
    const Reference r = plan::normalised(written, next.first, next.direction);
    return r.top == own && r.bottom == own && plan::is_short(r);
  });
}

// Whether `next` reads the cells of `member`, or some that it reads.
bool shares_cells(const Group& member, const Group& next) {
  const auto is_read = [&](const Area& area) {
    return reaches(next.formula, own_area(next), area);
  };
  return is_read(own_area(member)) || std::ranges::any_of(areas_read(member), is_read);
}

}  // namespace

bool wants_plan(const Group& group, Backend backend) {
  const Formula::Compiled& formula = compiled(group);
  if (backend == Backend::reference || formula.may_give_array || group.count == 0) return false;
  return backend == Backend::opencl || group.count > most_cells_unplanned ||
         (!formula.is_light && !is_brief(group) && !is_better_unplanned(group));
}

BackendReason reason_without_plan(const Group& group, Backend asked) {
  if (asked == Backend::cpu || asked == Backend::reference) return BackendReason::requested;
  return compiled(group).may_give_array || wants_plan(group, asked)
             ? BackendReason::no_kernel
             : BackendReason::too_little_work;
}

// A lone cell has no stream to share, and a plan of several is found again less often.
bool is_fusible(const Group& group, Backend backend) {
  return (group.count > 1 || backend == Backend::opencl) && wants_plan(group, backend) &&
         filled_area(group) == own_area(group);
}

bool can_fuse(const Batch& batch, std::span<const int> members, const Group& next) {
  const auto follows = [&](int member) { return can_follow(batch.groups[member], next); };
  const auto shares = [&](int member) { return shares_cells(batch.groups[member], next); };
  return members.size() < most_fused && std::ranges::all_of(members, follows) &&
         (next.count <= most_cells_fused_apart || std::ranges::any_of(members, shares));
}

}  // namespace filldown::engine
