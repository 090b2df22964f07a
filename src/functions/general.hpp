// What the body of a general function works with. In a file of host/:
//
//   Operand transpose(Arguments& args) {
//     const Array source = args.array(0);
//     return args.make_array(source.columns(), source.rows(),
//                            [&](int row, int column) { return source.at(column, row); });
//   }
//   general<transpose>("TRANSPOSE", {array("array")}, "Swaps rows and columns"),
//
// Before the body runs, the evaluator sees to each argument by the kind of its parameter:
//
//   number, text and the like      Coerced. Given an array, the body runs for each element.
//   range, array, reference        Calculated, but no cell is read. A single value stays a value.
//   numbers, logicals              Likewise, and a single value is coerced.
//   any                            Not calculated until the body asks, and then once.
//
// The leftmost argument that is an error value, and not of kind `any`, is the result, unless the
// row `catches()`. Errors within an array or a range are the body's to pass on.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "functions/context.hpp"
#include "functions/operand.hpp"

namespace filldown::functions {

// What SUBTOTAL and AGGREGATE pass over.
struct Sieve {
  bool filtered_rows;
  bool hidden_rows;
  bool subtotals;
  bool errors;
  // Each value that is left becomes 1.
  bool counts = false;

  bool drops(const Resolver& resolver, Cell cell) const;
  // Blank if it is dropped.
  Value left_of(Value x) const {
    if (x.tag == Tag::blank || (errors && x.tag == Tag::error)) return {};
    return counts ? Value::of_number(1) : x;
  }
};

// An accessor that cannot give what it is asked for records an error, and returns something
// harmless. The first such error replaces the body's result, so bodies need no checks for them.
class Arguments {
 public:
  // Arguments count from 0. Those from `size()` on are absent, and read as their fallback.
  int size() const { return size_; }
  // False if absent, or left empty as in `F(1,)`.
  bool has(int index) { return !operand(index).is_empty(); }

  // As it is. Call a lambda with `operand(i).apply({x, y})`.
  const Operand& operand(int index) { return index < size_ ? given(index) : absent_; }
  // The same, but a long array may be `Deferred`. It can be measured, returned or given to `call`.
  virtual const Operand& unread(int index) = 0;

  // One value, which may be an error.
  Value value(int index);
  double number(int index) { return coerced(Kind::number, index).number; }
  // As a `whole` parameter, truncated, and clamped to 2^30 either way, so that two may be added.
  int integer(int index);
  bool logical(int index) { return coerced(Kind::logical, index).number != 0; }
  // Valid until the cell is done.
  std::string_view text(int index);

  // The cells of a reference, an array, or a value as one cell. Past its used part it is blank.
  Array array(int index);
  // Likewise, with one array for each area of a union or of a run of sheets.
  std::vector<Array> arrays(int index);
  // Likewise, for a body that may pass over some cells, and so does not depend on those.
  PartlyRead partly(int index);
  std::vector<PartlyRead> each_partly(int index);
  // A reference to one area. Read it with `array`, or a part of it with `context().read`.
  Area area(int index);

  // The same conversions, for what a lambda or `call` returned.
  Array array_of(const Operand& operand);
  // As an element of an array, which cannot hold another: #CALC! if there are several values.
  Value element_of(const Operand& operand) const;

  // Records an error, unless one was recorded before.
  void fail(Error error) { failure_ = failure_.value_or(error); }
  std::optional<Error> failure() const { return failure_; }

  // #VALUE! if it is too long.
  Value make_text(std::string_view text) const { return context_.texts.make(text); }
  std::string_view view(Value text) const { return context_.texts.view(text.number); }

  template <class Element>
  Operand make_array(std::int64_t rows, std::int64_t columns, Element element) const {
    return functions::make_array(context_.allowance(), rows, columns, element);
  }
  // Numbers that rise by `step`, row by row. It may be deferred.
  virtual Operand progression(int rows, int columns, double start, double step) = 0;
  // An argument with blanks for the cells that a sieve drops, to give to `call`. Empty unless it
  // can be deferred.
  virtual std::optional<Operand> sifted(int index, const Sieve& sieve) = 0;

  const Limits& limits() const { return context_.limits; }
  const Context& context() const { return context_; }
  // The host's, or one that knows nothing.
  const Resolver& resolver() const;
  // Whether the call is calculated as in an array formula.
  bool as_array() const { return as_array_; }

  // Calls another function as an array formula would. The name is in upper case, and must exist.
  Operand call(std::string_view name, std::initializer_list<Operand> arguments);
  virtual Operand call(const Function& function, std::span<const Operand> arguments) = 0;
  // The cells that an address, a name or a structured reference means, or #REF!.
  virtual Operand parse_reference(std::string_view text, Notation notation) = 0;
  // What the formula in a cell would give in so many rows, if it were filled down from there. Empty
  // if the cell holds no formula.
  virtual std::vector<Value> filled_down(Cell cell, int rows) = 0;

 protected:
  Arguments(const Context& context, const Function& function, int size, bool as_array)
      : context_(context), function_(function), size_(size), as_array_(as_array) {}
  ~Arguments() = default;

  virtual const Operand& given(int index) = 0;

 private:
  Value coerced(Kind kind, int index);

  static const Operand absent_;

  const Context& context_;
  const Function& function_;
  int size_;
  bool as_array_;
  std::optional<Error> failure_;
};

}  // namespace filldown::functions
