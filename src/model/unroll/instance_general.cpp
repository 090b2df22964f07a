// What a plan leaves to the general evaluator may still have a form as steps at one cell, where
// every reference is fixed, and OFFSET or INDIRECT may turn out to give the same cells in every
// scenario.

#include <algorithm>

#include "engine/api/formula.hpp"
#include "engine/state.hpp"
#include "eval/evaluator.hpp"
#include "eval/partial_reads.hpp"
#include "model/unroll/instance.hpp"
#include "plan/passes/passes.hpp"
#include "syntax/references.hpp"
#include "syntax/result_ranges.hpp"

namespace filldown::model {
namespace {

// An evaluator over the sample, and whether what it has made so far holds for every scenario.
class OnSample {
 public:
  OnSample(Sheet& sheet, const syntax::Ast& ast)
      : sheet_(sheet),
        cells_(sheet.slice.sample()),
        evaluator_(ast, cells_, sheet.steps.texts(), sheet.slice.request().engine.buffers,
                   sheet.slice.request().options.recalculation),
        is_repeatable_(!draws_random_numbers(ast)) {
    evaluator_.read_on_demand(reads_);
  }

  eval::Evaluator* operator->() { return &evaluator_; }

  // `result` if it holds, and else `pending` or `unsuited`.
  StepId unless_varying(StepId result) {
    if (!is_repeatable_ || evaluator_.needed()) return unsuited;
    std::vector<Cell> varying;
    const auto values = sheet_.read_varying(cells_.areas, Reading::perhaps, varying);
    if (!values) return pending;
    const auto is_constant = [&](StepId id) { return sheet_.steps.value_of(id).has_value(); };
    const bool holds =
        sheet_.is_iterating ? varying.empty() : std::ranges::all_of(*values, is_constant);
    return holds ? result : unsuited;
  }

 private:
  Sheet& sheet_;
  ReadsOf cells_;
  eval::PartialReads reads_;
  eval::Evaluator evaluator_;
  bool is_repeatable_;
};

void pin(Coordinate& coordinate, int own) { coordinate = {coordinate.from(own), false}; }

}  // namespace

StepId Instance::computed_range(const plan::op::ComputedRange& op) {
  OnSample sample(sheet_, *graph_.subject().members.front().ast);
  std::optional<HeldRange> range = sample->range(op.node, own_, op.as_array);
  // A single value may be an error or want converting, which only the evaluator knows.
  if (!range || (range->range().rows == 1 && range->range().columns == 1)) return unsuited;
  const StepId verdict = sample.unless_varying(0);
  return verdict < 0 ? verdict : steps_.window(*std::move(range));
}

StepId Instance::general(const plan::op::General& op, Reading reading) {
  const syntax::Ast& ast = *graph_.subject().members.front().ast;
  if (!is_pinned_) {
    if (const StepId step = pinned(op.node, reading); step != unsuited) return step;
    if (const StepId step = gathered(op.node, reading); step != unsuited) return step;
  }
  OnSample sample(sheet_, ast);
  return sample.unless_varying(steps_.constant(sample->value(op.node, own_)));
}

// OFFSET from one cell to another, on a sheet where nothing varies, is INDEX into that sheet.
StepId Instance::gathered(syntax::NodeId id, Reading reading) {
  const syntax::Ast& ast = *graph_.subject().members.front().ast;
  const std::span<const syntax::NodeId> arguments = ast.children(ast[id]);
  if (ast[id].function != ast.registry->find("OFFSET") || arguments.size() != 3 ||
      ast[arguments[0]].kind != syntax::NodeKind::reference || ast.is_array_formula ||
      ast.dialect.open_formula) {
    return unsuited;
  }
  const Reference& written = ast.references[ast[arguments[0]].index];
  const Area base = resolve(written, own_);
  const Area sheet = geometry::whole_sheet(base.sheet);
  if (geometry::cell_count(base) != 1 || written.sheet != written.last_sheet ||
      sheet_.slice.meets(sheet) || !sheet_.slice.sample().is_calculated(sheet)) {
    return unsuited;
  }

  // From 1. What lies before the sheet is put beyond it, where INDEX gives #REF! too.
  const auto position = [&](syntax::NodeId by, int from) {
    const StepId whole = steps_.call(BodyId::to_whole, {pinned(by, reading)});
    const StepId moved = steps_.call(*ast.registry->find("TRUNC"), {whole, steps_.number(0)});
    const StepId at = steps_.call(BodyId::combine_sum, {moved, steps_.number(from + 1)});
    const StepId is_inside =
        steps_.call(BodyId::lies_between, {at, steps_.number(1), steps_.number(max_rows)});
    return steps_.select(is_inside, at, steps_.number(max_rows + 1));
  };
  const StepId cells = sheet_.range({sheet}, Reading::perhaps);
  const StepId row = position(arguments[1], base.row);
  const StepId column = position(arguments[2], base.column);
  return steps_.call(steps_.registry().body(BodyId::indexed_cell),
                     {cells, row, column, steps_.number(0), steps_.number(0)},
                     steps_.tags_in(cells) | TagSet::error);
}

// Nothing moves in its plan, so every total keeps the evaluator's order.
StepId Instance::pinned(syntax::NodeId root, Reading reading) {
  const syntax::Ast& given = *graph_.subject().members.front().ast;
  // A RAND in a lambda counts its draws, and a variable of one has no value out here.
  if (std::ranges::count(given.nodes, syntax::NodeKind::lambda, &syntax::Node::kind) > 0) {
    return unsuited;
  }
  syntax::Ast ast = given;
  ast.root = root;
  for (Reference& reference : ast.references) {
    pin(reference.top, own_.row);
    pin(reference.bottom, own_.row);
    pin(reference.left, own_.column);
    pin(reference.right, own_.column);
  }
  for (std::vector<syntax::NodeId> open = {root}; !open.empty();) {
    const syntax::NodeId id = open.back();
    open.pop_back();
    syntax::Node& node = ast.nodes[id];
    if (node.function == nullptr || !node.function->finds_cells) {
      open.insert(open.end(), ast.children(node).begin(), ast.children(node).end());
      continue;
    }
    OnSample sample(sheet_, given);
    const std::optional<Area> area = sample->area(id, own_);
    const StepId verdict = area ? sample.unless_varying(0) : unsuited;
    if (verdict < 0) return verdict;
    const auto [sheet, row, column, rows, columns] = *area;
    if (!sheet_.slice.sample().is_calculated(*area)) return unsuited;
    node = {.kind = syntax::NodeKind::reference, .index = static_cast<int>(ast.references.size())};
    ast.references.push_back(
        {{row}, {column}, {row + rows - 1}, {column + columns - 1}, sheet, sheet});
  }
  for (syntax::Node& call : ast.nodes) {
    if (!call.resizes || !resize_in_tree(ast, call, own_)) continue;
    call.resizes = false;
    const Reference& results = ast.references[behind_variables(ast, ast.children(call)[2]).index];
    if (!sheet_.slice.sample().is_calculated(resolve(results, own_))) return unsuited;
  }

  const plan::Subject subject = {{{&ast, own_}}};
  const plan::Graph graph = plan::lower(subject);
  Instance instance(sheet_, graph, own_);
  instance.is_pinned_ = true;
  // Less the step that makes a cell's result of it.
  return instance.value(graph[graph.results.front()].operands.front(), reading);
}

}  // namespace filldown::model
