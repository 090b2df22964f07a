// Two things read cells that a formula does not name: the range operator, between its operands, and
// a call that resizes its result range. For those, each node gets bounds on the references that it
// may give.

#include "syntax/precedents.hpp"

#include <algorithm>
#include <set>

#include "base/columns.hpp"
#include "filldown/geometry.hpp"
#include "functions/registry.hpp"
#include "syntax/references.hpp"
#include "syntax/result_ranges.hpp"

namespace filldown::syntax {

namespace {

bool is_range_operator(const Node& node) {
  return node.kind == NodeKind::call && node.function->id == BodyId::range_operator;
}

bool calls_lambda(const Node& node) {
  if (node.kind != NodeKind::call) return node.kind == NodeKind::apply;
  return std::ranges::any_of(node.function->parameters, [](const functions::Parameter& parameter) {
    return parameter.lambda != functions::Lambda::none;
  });
}

// The extremes of some rows or columns. Absolute and relative ones cannot be compared.
class Extremes {
 public:
  using Span = std::pair<Coordinate, Coordinate>;

  void add(Coordinate c) {
    auto& ends = c.relative ? relative_ : absolute_;
    if (!ends) ends = {c, c};
    ends->first.index = std::min(ends->first.index, c.index);
    ends->second.index = std::max(ends->second.index, c.index);
  }
  void add(const Extremes& other) {
    for (const auto& [first, last] : other.spans()) {
      add(first);
      add(last);
    }
  }
  // Moves the far end on, within a sheet of `count` lines.
  void extend(int by, int own, int count) {
    for (const auto& [first, last] : spans()) {
      const bool fits = last.from(own) + by < count - 1;
      add(fits ? Coordinate{last.index + by, last.relative} : Coordinate{count - 1});
    }
  }
  // For any cell, these spans together cover just what lies between the extremes.
  std::vector<Span> spans() const {
    if (absolute_ && relative_) {
      return {{absolute_->first, relative_->second}, {relative_->first, absolute_->second}};
    }
    if (absolute_ || relative_) return {absolute_ ? *absolute_ : *relative_};
    return {};
  }
  // Empty if it changes as the formula is filled.
  std::optional<int> length() const {
    const std::vector<Span> all = spans();
    return all.size() == 1 ? fixed_length(all[0].first, all[0].second) : std::nullopt;
  }

 private:
  std::optional<Span> absolute_;
  std::optional<Span> relative_;
};

// The references that a node may give, along one axis.
struct Axis {
  Extremes extremes;
  // The shortest and the longest of them.
  int least = INT32_MAX;
  int most = 0;

  void add(const Axis& other) {
    extremes.add(other.extremes);
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
  // They may be any span between the extremes.
  void loosen(int count) {
    least = 1;
    most = extremes.length().value_or(count);
  }
};

Axis axis_between(Coordinate first, Coordinate last, int count) {
  Axis axis;
  axis.extremes.add(first);
  axis.extremes.add(last);
  axis.loosen(count);
  axis.least = axis.extremes.length().value_or(1);
  return axis;
}

// Holds every reference that a node may give.
struct Bounds {
  std::optional<std::int32_t> sheet;
  Axis rows;
  Axis columns;
  bool mixes_sheets = false;
  // It may reach past the extremes, as a spill or OFFSET does.
  bool is_open = false;
  // The extremes may be much too wide, as for what went through a lambda.
  bool is_rough = false;

  bool may_be_cells() const { return sheet || is_open; }
  void loosen() {
    if (!may_be_cells()) return;
    rows.loosen(max_rows);
    columns.loosen(max_columns);
    if (!is_open) return;
    rows.most = max_rows;
    columns.most = max_columns;
  }
};

class Reach {
 public:
  Reach(Ast& ast, std::span<const NodeId> order, Cell own)
      : ast_(ast), own_(own), bounds_(ast.nodes.size()) {
    for (const NodeId id : order) bounds_[id] = bounds_of(ast[id]);
    for (const Node& node : ast.nodes) {
      if (node.kind != NodeKind::lambda && !calls_lambda(node)) continue;
      for (const NodeId child : ast.children(node)) add(of_lambdas_, bounds_[child]);
    }
    if (!of_lambdas_.may_be_cells()) return;
    of_lambdas_.is_rough = true;
    of_lambdas_.loosen();
    for (const NodeId id : order) bounds_[id] = bounds_of(ast[id]);
  }

  void add_spanned(NodeId range_operator) {
    Bounds bounds = bounds_[range_operator];
    // It stays within the spill of a single cell.
    if (bounds.rows.extremes.length() == 1 && bounds.columns.extremes.length() == 1) {
      bounds.is_open = false;
    }
    // Beside OFFSET, what is written is still a good guess at the order.
    if (ast_.is_volatile) bounds.is_open = false;
    add_precedents(bounds);
  }

  void add_result_range(Node& call) {
    const Bounds& searched = bounds_[ast_.children(call)[*searched_argument(call)]];
    Bounds results = bounds_[ast_.children(call)[2]];
    if (!searched.may_be_cells() || !results.may_be_cells()) return;

    // What it may grow to.
    int rows = searched.rows.most;
    int columns = searched.columns.most;
    if (looks_up(call)) {
      const int length = std::max(rows, columns);
      rows = results.rows.most > 1 ? length : 1;
      columns = results.rows.least > 1 ? 1 : length;
      results.is_open |= rows > 1 && columns > 1;
    }
    if (rows <= results.rows.least && columns <= results.columns.least) return;

    call.resizes = true;
    if (ast_.is_volatile) return;
    if (rows > results.rows.least) results.rows.extremes.extend(rows - 1, own_.row, max_rows);
    if (columns > results.columns.least) {
      results.columns.extremes.extend(columns - 1, own_.column, max_columns);
    }
    results.is_open |= searched.is_open;
    results.is_rough = true;
    add_precedents(results);
  }

 private:
  void add(Bounds& bounds, const Bounds& other) const {
    const auto actual = [&](std::int32_t s) { return s == Reference::own_sheet ? own_.sheet : s; };
    if (!bounds.sheet) bounds.sheet = other.sheet;
    bounds.mixes_sheets |=
        other.mixes_sheets || (other.sheet && actual(*bounds.sheet) != actual(*other.sheet));
    bounds.is_open |= other.is_open;
    bounds.is_rough |= other.is_rough;
    bounds.rows.add(other.rows);
    bounds.columns.add(other.columns);
  }

  Bounds bounds_of(const Node& node) const {
    if (node.kind == NodeKind::variable) return bounds_[node.index];
    if (node.kind == NodeKind::parameter || calls_lambda(node)) return of_lambdas_;
    if (node.kind == NodeKind::reference) {
      const Reference& cells = ast_.references[node.index];
      return {cells.sheet, axis_between(cells.top, cells.bottom, max_rows),
              axis_between(cells.left, cells.right, max_columns)};
    }
    Bounds bounds;
    for (int i = 0; node.kind == NodeKind::call && i < node.child_count; ++i) {
      const functions::Parameter& parameter = parameter_at(*node.function, i);
      const Bounds& given = bounds_[ast_.children(node)[i]];
      if (!parameter.is_passed_on || !given.may_be_cells()) continue;
      // IF and its kin pass a reference on whole.
      add(bounds, parameter.kind == functions::Kind::any ? given : part_of(given, node));
    }
    if (node.kind == NodeKind::call && node.function->finds_cells) {
      bounds.is_open |= !is_range_operator(node);
      bounds.loosen();
    }
    return bounds;
  }

  // What a call selects from a reference.
  Bounds part_of(Bounds part, const Node& call) const {
    const std::span<const NodeId> arguments = ast_.children(call);
    bool keeps_rows = false;
    bool keeps_columns = false;
    if (call.function->id == BodyId::index_into && arguments.size() > 2) {
      keeps_rows = is_always_zero(ast_, arguments[1]);
      keeps_columns = is_always_zero(ast_, arguments[2]);
      if (is_never_zero(ast_, arguments[1])) part.rows.most = 1;
      if (is_never_zero(ast_, arguments[2])) part.columns.most = 1;
    } else if (call.function->id == BodyId::extended_lookup) {
      const Bounds& keys = bounds_[arguments[1]];
      keeps_rows = keys.rows.most == 1 && keys.columns.least > 1;
      keeps_columns = keys.columns.most == 1 && keys.rows.least > 1;
      if (keeps_rows) part.columns.most = 1;
      if (keeps_columns) part.rows.most = 1;
    }
    if (!keeps_rows) part.rows.least = 1;
    if (!keeps_columns) part.columns.least = 1;
    return part;
  }

  void add_precedents(const Bounds& bounds) {
    if (!bounds.may_be_cells()) return;
    bool is_useful = !bounds.is_open && !bounds.mixes_sheets;
    std::vector<Reference> found;
    for (const auto& [top, bottom] : bounds.rows.extremes.spans()) {
      for (const auto& [left, right] : bounds.columns.extremes.spans()) {
        found.push_back({top, left, bottom, right, *bounds.sheet});
        // A formula that names itself is calculated a cell at a time.
        if (bounds.is_rough && geometry::contains(resolve(found.back(), own_), own_)) {
          is_useful = false;
        }
      }
    }
    if (is_useful) ast_.precedents.insert(ast_.precedents.end(), found.begin(), found.end());
    ast_.is_volatile |= !is_useful;
  }

  Ast& ast_;
  Cell own_;
  std::vector<Bounds> bounds_;
  // All that any lambda is given or gives.
  Bounds of_lambdas_;
};

// Less those whose position alone is used.
std::vector<Reference> references_read(const Ast& ast) {
  std::vector<bool> is_read(ast.references.size(), true);
  for (const Node& node : ast.nodes) {
    for (int i = 0; node.kind == NodeKind::call && i < node.child_count; ++i) {
      const Node& argument = ast[ast.children(node)[i]];
      if (argument.kind == NodeKind::reference &&
          functions::parameter_at(*node.function, i).kind == functions::Kind::reference) {
        is_read[argument.index] = false;
      }
    }
  }
  std::vector<Reference> references;
  for (std::size_t i = 0; i < is_read.size(); ++i) {
    if (is_read[i]) references.push_back(ast.references[i]);
  }
  return references;
}

void remove_duplicates(std::vector<Reference>& references) {
  const auto key = [](Coordinate c) { return c.index * 2 + int{c.relative}; };
  std::set<std::array<std::int32_t, 6>> seen;
  std::erase_if(references, [&](const Reference& r) {
    return !seen.insert(
                    {key(r.top), key(r.left), key(r.bottom), key(r.right), r.sheet, r.last_sheet})
                .second;
  });
}

}  // namespace

void find_precedents(Ast& ast, std::span<const NodeId> order, Cell own) {
  std::vector<NodeId> reaching;
  for (const NodeId id : order) {
    const Node& node = ast[id];
    if (is_range_operator(node) || (searched_argument(node) && !resize_in_tree(ast, node, own))) {
      reaching.push_back(id);
    }
  }
  ast.precedents = references_read(ast);
  if (!reaching.empty()) {
    Reach reach(ast, order, own);
    for (const NodeId id : reaching) {
      is_range_operator(ast[id]) ? reach.add_spanned(id) : reach.add_result_range(ast.nodes[id]);
    }
  }
  remove_duplicates(ast.precedents);
}

}  // namespace filldown::syntax
