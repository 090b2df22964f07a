// The cells that references stand for.
#pragma once

#include <optional>

#include "filldown/cells.hpp"
#include "syntax/ast.hpp"

namespace filldown::syntax {

// With its ends in order, as far as that holds for every cell: `A$5:A9` may still cross.
Reference ordered(Reference reference);

// A name's relative references wrap round the sheet: `XFD1`, defined in A1, is the cell to the
// left.
Reference wrapped(Reference reference, Cell own);

// Empty if it changes as the formula is filled.
std::optional<int> fixed_length(Coordinate first, Coordinate last);

// How far one edge of a range lies from the other. Equal sides stay so as the formula is filled.
struct Side {
  int span = 0;
  int growth = 0;

  bool operator==(const Side&) const = default;
  bool is_one() const { return *this == Side{}; }
};

Side side_between(Coordinate first, Coordinate last);

// Both hold wherever the formula stands.
bool have_one_size(const Reference& a, const Reference& b);
bool is_never_one_cell(const Reference& reference);

// Empty if the table lacks those columns or rows.
std::optional<Reference> cells_of(const Table& table, const TableReference& part);

const Node& behind_variables(const Ast& ast, NodeId id);

// Of a position that INDEX is given, where 0 stands for every row or column.
bool is_never_zero(const Ast& ast, NodeId position);
bool is_always_zero(const Ast& ast, NodeId position);

}  // namespace filldown::syntax
