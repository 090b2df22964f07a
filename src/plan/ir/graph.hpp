// The typed IR: what each cell of one or more groups computes, as a graph without cycles.
#pragma once

#include <bit>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/tag_set.hpp"
#include "filldown/engine.hpp"
#include "functions/registry.hpp"
#include "index/index.hpp"
#include "plan/ir/stage.hpp"
#include "syntax/ast.hpp"

namespace filldown::plan {

using NodeId = int;
using Operands = std::vector<NodeId>;

// References in a graph are normalised: see shape.hpp.
namespace op {

// Never text. A mode stays in a kernel's source; other constants become arguments.
struct Constant {
  Value value;
  bool is_mode = false;

  friend bool operator==(const Constant& a, const Constant& b) {
    return std::bit_cast<std::uint64_t>(a.value.number) ==
               std::bit_cast<std::uint64_t>(b.value.number) &&
           a.value.tag == b.value.tag && a.is_mode == b.is_mode;
  }
};

struct Text {
  std::string text;
  bool operator==(const Text&) const = default;
};

// The cell's position along the group, from 0: its row in a group that runs down.
struct Position {
  bool operator==(const Position&) const = default;
};

// The operand of `Kind::stream` or `Kind::clock`.
struct Supplied {
  functions::Kind kind;
  int sheet = 0;
  int site = 0;
  bool operator==(const Supplied&) const = default;
};

// One cell. `type` is what the plan assumes that it holds.
struct Load {
  Reference cell;
  TagSet type = TagSet::any;
  bool operator==(const Load&) const = default;
};

// Several cells, as a body sees them. Only in a group that runs across is a range turned. One that
// is not keeps the sheet's rows and columns there, and cannot move.
struct Range {
  Reference cells;
  bool is_turned = false;
  bool operator==(const Range&) const = default;
};

// A subtree that the general evaluator calculates for a member. An operand is its guard: see
// StepKind::general.
struct General {
  int member;
  syntax::NodeId node;
  bool is_invariant = false;
  // Its guard holds only where there is an error.
  bool is_rare = false;
  bool operator==(const General&) const = default;
};

// A fixed range or an array that the general evaluator calculates once.
struct ComputedRange {
  int member;
  syntax::NodeId node;
  bool as_array = false;
  bool operator==(const ComputedRange&) const = default;
};

// See StepKind::call. A probe reads only a few cells of any range that it is given.
struct Call {
  const functions::Function* function;
  bool is_probe = false;
  bool operator==(const Call&) const = default;
};

// See StepKind::select.
struct Select {
  bool operator==(const Select&) const = default;
};

// An index over the operands. Only a `Part` may use it.
struct Build {
  index::Order order;
  bool operator==(const Build&) const = default;
};

// An array of the index that is its operand.
struct Part {
  enum class Use : std::uint8_t {
    flat,     // Whole, for a body's Flat parameter.
    column,   // Element i is the value for the group's cell i.
    uniform,  // Its first element.
  };
  int part;
  Use use;
  TagSet type = TagSet::number;
  bool operator==(const Part&) const = default;
};

// An output of a loop over ranges of one column: see Stage::carries. Its stage has a column step
// for each operand that it reads, with the operand's index for a slot.
struct Loop {
  std::shared_ptr<const Stage> stage;
  int output;
  bool operator==(const Loop&) const = default;
};

// The result of a member so many cells back. Before the group's first cell, it is the host's cell.
struct Earlier {
  int member;
  int distance;
  // If set, the node is instead this total, unchecked, of the cells from row `top` to that one.
  const functions::Fold* fold = nullptr;
  int top = 0;
  bool operator==(const Earlier&) const = default;
};

// A value that the user of the graph supplies, and that is not known for all rows in advance.
struct Argument {
  int index;
  TagSet type;
  bool operator==(const Argument&) const = default;
};

}  // namespace op

using Op = std::variant<op::Constant, op::Text, op::Position, op::Supplied, op::Load, op::Range,
                        op::General, op::ComputedRange, op::Call, op::Select, op::Build, op::Part,
                        op::Loop, op::Earlier, op::Argument>;

struct Node {
  Op op;
  // Earlier nodes.
  Operands operands = {};

  // `Graph::add` infers the rest. A range, an index and a flat array have no tags.
  TagSet type = TagSet::none;
  // The same for every cell of the group.
  bool is_invariant = false;
  // Depends on an `Earlier` or an `Argument`, and so must be calculated a row at a time.
  bool is_recurrent = false;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&op);
  }
  bool is_range() const { return as<op::Range>() != nullptr || as<op::ComputedRange>() != nullptr; }
};

// A group in a plan. All members start level with each other, and are equally long.
struct Member {
  const syntax::Ast* ast;
  Cell first;
  // If not, nothing but the other members needs its results.
  bool is_stored = true;
};

// What a plan is made for. It suits any span of the members in which no reference leaves the sheet
// and the ends of no range pass each other.
struct Subject {
  // A member may read the same row of those before it, and earlier rows of any.
  std::vector<Member> members;
  Direction direction = Direction::down;
  // Whether every cell is a number that `is_read_by_cell` references reach, except those that move
  // along the line of a member.
  bool all_numbers = false;
  // Whether its graph may have an `op::Loop`.
  bool has_loops = false;
  // Whether the groups are so short that an index pays only if other groups share it.
  bool is_short = false;
};

class Graph {
 public:
  explicit Graph(const Subject& subject) : subject_(&subject) {}

  const Subject& subject() const { return *subject_; }
  const Dialect& dialect() const { return subject_->members.front().ast->dialect; }
  const functions::Registry& registry() const { return *subject_->members.front().ast->registry; }

  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  // Adding a node invalidates the reference.
  const Node& operator[](NodeId id) const { return nodes_[static_cast<std::size_t>(id)]; }

  void reserve(NodeId count) { nodes_.reserve(static_cast<std::size_t>(count)); }
  NodeId add(Op op, Operands operands = {});
  NodeId constant(Value value) { return add(op::Constant{value}); }
  NodeId number(double x) { return constant(Value::of_number(x)); }
  NodeId mode(double x) { return add(op::Constant{Value::of_number(x), true}); }
  // Of a reference that `is_read_by_cell`, or a cell of one.
  NodeId load(const Reference& cell);
  NodeId call(const functions::Function& function, Operands operands);
  NodeId call(BodyId body, Operands operands);
  NodeId probe(BodyId body, Operands operands);
  NodeId select(NodeId condition, NodeId then, NodeId otherwise);
  NodeId build(const index::Order& order, Operands operands);
  NodeId part(NodeId build, int part, op::Part::Use use, TagSet type = TagSet::number);

  // The member whose line holds a cell, if any.
  std::optional<int> member_in_line(const Reference& cell) const;
  // Of a load or a range, with the sheet's own rows and columns.
  Reference on_sheet(NodeId id) const;
  // The body that a node calls; none if it is no call.
  BodyId body_of(NodeId id) const;
  // The value of a constant that is not text.
  std::optional<Value> constant_of(NodeId id) const;
  TagSet types_of(const Operands& operands) const;

  // One for each member.
  std::vector<NodeId> results;
  // Lines for explanations, from strategies that leave no range in the graph.
  std::vector<std::string> notes;

 private:
  const Subject* subject_;
  std::vector<Node> nodes_;
};

// The skeleton of a pass. Builds a graph in which each node that the results need is replaced by
// `change(graph, node)`, where `node` already has its new operands and its old inferred facts.
using Change = std::function<NodeId(Graph&, Node)>;
Graph rewrite(const Graph& graph, const Change& change);

inline NodeId unchanged(Graph& graph, Node node) {
  return graph.add(std::move(node.op), std::move(node.operands));
}

}  // namespace filldown::plan
