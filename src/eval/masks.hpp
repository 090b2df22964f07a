// What a series holds in the rows that its equalities reject.
//
// `IF(keys=A2,v)` depends on A2 and on v only where the keys match. In any other row it is FALSE,
// or the error that the key holds. So those rows fall into a few *classes*, which are the same for
// every A2, and one row of a class can stand for the others.
#pragma once

#include "eval/row_index.hpp"

namespace filldown::eval {

struct Equalities {
  SmallVector<Line, 2> keys;
  SmallVector<Value, 2> values;
};

// Each key may double the groups that a row is in.
inline constexpr std::size_t most_keys = 4;

struct Mask {
  // A row is selected if it may meet all the equalities of any of these.
  SmallVector<Equalities, 1> alternatives;
  // Of the other rows, those that these do not tell apart have the same value, but for the sign of
  // a zero.
  SmallVector<Line, 4> classes;
  // That value where no line has a fault, if it is known. An error stands for any error. Where one
  // has a fault, it is the same or an error.
  std::optional<Value> rejected;
};

std::optional<Mask> mask_of(const Site& site, const Series& series);

// Of series of one height that a function takes row by row. It makes nothing of a row in which any
// of them holds a value that `is_void`, unless one holds an error.
std::optional<Mask> joint_mask(const Site& site, std::span<const Operand> arrays,
                               const std::function<bool(Value)>& is_void);

}  // namespace filldown::eval
