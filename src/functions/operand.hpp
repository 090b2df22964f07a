// What an expression gives: a value, an array, a reference or a lambda.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "functions/array.hpp"

namespace filldown::functions {

class Operand;
struct Function;

// A reference of more areas is #NUM!. Unions of variables could otherwise double at each step.
inline constexpr std::size_t max_areas = 8192;

// A reference: one area or, from a union or a run of sheets, several. None is empty.
class Areas {
 public:
  // The host calculates foreseen cells before the formula; of others it is asked first.
  explicit Areas(const Area& area, bool is_foreseen = false)
      : first_(area), is_foreseen_(is_foreseen) {}
  Areas(std::vector<Area> areas, bool is_foreseen)
      : first_(areas.front()),
        is_foreseen_(is_foreseen),
        all_(std::make_shared<const std::vector<Area>>(std::move(areas))) {}

  std::span<const Area> all() const { return all_ ? std::span(*all_) : std::span(&first_, 1); }
  const Area& first() const { return first_; }
  bool is_single() const { return all().size() == 1; }
  bool is_foreseen() const { return is_foreseen_; }
  void set_unforeseen() { is_foreseen_ = false; }

 private:
  Area first_;
  bool is_foreseen_;
  std::shared_ptr<const std::vector<Area>> all_;
};

// What OFFSET or INDIRECT gives when it is mapped. A function that wants a range is mapped over it
// in turn, as in `SUBTOTAL(9,OFFSET(A1,{0;1},0))`.
struct ReferenceArray {
  Extent extent;
  // References and errors, row by row. HSTACK and VSTACK keep lambdas here too.
  std::vector<Operand> items;
};

// A long array that is calculated only where it is read: see eval/series.hpp. A body meets one only
// through `Arguments::unread`.
struct Deferred {
  Extent extent;
};

class Callable {
 public:
  virtual ~Callable() = default;
  virtual Operand call(std::span<const Operand> arguments) const = 0;
  virtual int required_arguments() const = 0;
  // The function whose bare name it was written as, or null.
  virtual const Function* function() const = 0;
};

// Cheap to copy. A body returns one by returning a number, a bool, an Error, a Value, an Array or
// an Area.
class Operand {
 public:
  // An argument that was left empty. Its value is blank.
  Operand() = default;
  Operand(Value value) : state_(value) {}
  // Infinity and NaN become #NUM!.
  Operand(double number) : state_(number_value(number)) {}
  Operand(int number) : state_(Value::of_number(number)) {}
  Operand(std::same_as<bool> auto truth) : state_(Value::of_boolean(truth)) {}
  Operand(Error error) : state_(Value::of_error(error)) {}
  Operand(Array array) : state_(std::move(array)) {}
  Operand(const Area& area) : state_(Areas(area)) {}
  Operand(Areas areas) : state_(std::move(areas)) {}
  Operand(std::shared_ptr<const ReferenceArray> references) : state_(std::move(references)) {}
  Operand(std::shared_ptr<const Deferred> array) : state_(std::move(array)) {}
  Operand(std::shared_ptr<const Callable> lambda) : state_(std::move(lambda)) {}

  bool is_empty() const { return state_.index() == 0; }
  // An empty argument counts.
  bool is_value() const { return state_.index() <= 1; }
  bool is_error() const { return value().tag == Tag::error; }
  // Blank for all that is no value.
  Value value() const {
    const Value* held = std::get_if<Value>(&state_);
    return held != nullptr ? *held : Value{};
  }

  // Each is null if the operand is something else.
  const Array* array() const { return std::get_if<Array>(&state_); }
  const Areas* areas() const { return std::get_if<Areas>(&state_); }
  Areas* areas() { return std::get_if<Areas>(&state_); }
  const ReferenceArray* references() const { return shared<ReferenceArray>(); }
  const Deferred* deferred() const { return shared<Deferred>(); }
  const Callable* lambda() const { return shared<Callable>(); }

  // Calls a lambda. An error gives itself, and anything else #VALUE!.
  Operand apply(std::span<const Operand> arguments) const {
    if (const Callable* callable = lambda()) return callable->call(arguments);
    return is_error() ? *this : Error::value;
  }
  Operand apply(std::initializer_list<Operand> arguments) const {
    return apply(std::span(arguments.begin(), arguments.size()));
  }

  static Value number_value(double x) {
    return __builtin_isfinite(x) ? Value::of_number(x) : Value::of_error(Error::num);
  }

 private:
  template <class T>
  const T* shared() const {
    const auto* held = std::get_if<std::shared_ptr<const T>>(&state_);
    return held != nullptr ? held->get() : nullptr;
  }

  std::variant<std::monostate, Value, Array, Areas, std::shared_ptr<const ReferenceArray>,
               std::shared_ptr<const Deferred>, std::shared_ptr<const Callable>>
      state_;
};

// The array of `element(row, column)`, which gives a Value or a number and is called row by row.
// #CALC! if it would be empty, and #NUM! if too large.
template <class Element>
Operand make_array(Allowance allowance, std::int64_t rows, std::int64_t columns, Element element) {
  if (rows < 1 || columns < 1) return Error::calc;
  if (rows > allowance.cells / columns) return Error::num;
  ArrayBuilder builder({static_cast<int>(rows), static_cast<int>(columns)}, allowance.budget);
  builder.set_all([&](int row, int column) { return Operand(element(row, column)).value(); });
  return std::move(builder).finish();
}

// Maps `Value element(std::span<const Value>)` over operands that are values or arrays. Cells past
// the used part of all arrays share one call, so `element` must depend on nothing else.
template <class Element>
Operand map_elements(Allowance allowance, std::span<const Operand> operands, Element element) {
  Broadcast broadcast;
  std::vector<Value> values;
  values.reserve(operands.size());
  for (const Operand& operand : operands) {
    if (operand.array() != nullptr) broadcast.add(operand.array()->extent());
    values.push_back(operand.array() != nullptr ? operand.array()->rest() : operand.value());
  }
  if (broadcast.is_empty()) return element(std::span<const Value>(values));
  const Extent extent = broadcast.extent();
  if (extent.used_size() > allowance.cells) return Error::num;
  const Value rest =
      extent.used_size() < extent.size() ? element(std::span<const Value>(values)) : Value{};
  ArrayBuilder builder(extent, allowance.budget);
  builder.set_all([&](int row, int column) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (const Array* array = operands[i].array()) values[i] = array->stretched(row, column);
    }
    return element(std::span<const Value>(values));
  });
  return std::move(builder).finish(rest);
}

}  // namespace filldown::functions
