#include "eval/body_call.hpp"

#include <algorithm>
#include <forward_list>
#include <utility>
#include <vector>

#include "eval/vector_call.hpp"
#include "filldown/engine.hpp"

namespace filldown::eval {
namespace {

using functions::Areas;
using functions::Parameter;
using functions::Slot;
using functions::Window;

// As many as a body's List holds, less room for every argument that may follow.
constexpr std::size_t max_spread_operands = functions::max_arguments;

// The operands of one call, and what keeps them alive. Small calls stay off the heap.
class Binding {
 public:
  Binding(CellState& state, const Function& function)
      : state_(state),
        context_(state.context()),
        function_(function),
        body_(function, context_.registry) {}

  void add_argument(const Parameter& parameter, const Operand& argument) {
    const Kind kind = parameter.kind;
    if (kind == Kind::criterion) {
      add_converted(&context_.registry.body(BodyId::criterion_relation), argument);
      add_converted(&context_.registry.body(BodyId::criterion_operand), argument);
    } else if (functions::takes_one_value(kind)) {
      add_converted(context_.registry.coercion(kind), argument);
    } else if (const Areas* areas = argument.areas()) {
      add_areas(parameter, *areas);
    } else if (const Array* array = argument.array()) {
      const bool fills = parameter.fills_arrays && !context_.dialect().open_formula;
      fills ? add_without_blanks(argument) : add_array(*array);
    } else if (argument.references() != nullptr) {
      add_argument(parameter, context_.values(argument, true));
    } else {
      const Value value =
          argument.is_value() ? context_.coerce(kind, argument.value()) : not_a_range;
      if (value.tag == Tag::error && next_slot() == Slot::range) fail(value.error());
      if (value.tag == Tag::text && parameter.is_table && !context_.dialect().open_formula) {
        fail(Error::value);
      }
      inputs_.push_back({value});
    }
  }

  void add_supplied(Kind kind, NodeId site) {
    switch (kind) {
      case Kind::own_row: return add_values(context_.own.row);
      case Kind::own_column: return add_values(context_.own.column);
      case Kind::clock: return add_values(context_.recalculation.now);
      default: return add_streams(site);
    }
  }

  Operand run() const {
    if (failure_) return *failure_;
    return body_.run(context_, {inputs_.data(), inputs_.size()});
  }

 private:
  static constexpr Value not_a_range = Value::of_error(Error::value);

  Slot next_slot() const {
    return functions::slot_at(body_.receiver(), static_cast<int>(inputs_.size()));
  }
  // The leftmost error is the result, even if the body is never called.
  void fail(Error error) {
    for (int i = 0; !failure_ && i < std::ssize(inputs_); ++i) {
      const Value earlier = inputs_[i].value;
      if (earlier.tag == Tag::error && passes_error(body_.receiver(), i))
        failure_ = earlier.error();
    }
    failure_ = failure_.value_or(error);
  }

  void add_values(const Operand& values) {
    if (values.array() == nullptr) return inputs_.push_back({values.value()});
    inputs_.push_back({.array = &arrays_.emplace_front(*values.array())});
  }

  void add_converted(const Function* helper, const Operand& values) {
    add_values(helper != nullptr ? convert(context_, *helper, values) : values);
  }

  // Each element of a mapped call draws for itself.
  void add_streams(NodeId site) {
    functions::Broadcast broadcast;
    for (const Input& input : inputs_) {
      if (input.array != nullptr) broadcast.add(input.array->extent());
    }
    if (broadcast.is_empty()) return add_values(state_.next_stream(site));
    const functions::Extent extent = broadcast.extent();
    add_values(functions::make_array(context_.allowance(), extent.rows, extent.columns,
                                     [&](int, int) { return state_.next_stream(site); }));
  }

  void add_range(const kernel::Range& range) {
    Window& window =
        window_count_ < windows_.size() ? windows_[window_count_++] : more_windows_.emplace_front();
    window = {range, 0, range.rows, 0, 0};
    inputs_.push_back({.window = &window});
  }

  // Whether cells that all hold `rest` may as well be blank, which spares storing them.
  bool ignores(Value rest) const {
    return function_.reduction == functions::Reduction::sum && rest.number == 0 &&
           (rest.tag == Tag::number || rest.tag == Tag::boolean);
  }

  void add_array(const Array& array) {
    std::optional<Array> filled =
        ignores(array.rest()) ? array.with_rest({}) : array.filled(context_.allowance());
    if (!filled) return fail(Error::num);
    add_range(arrays_.emplace_front(*std::move(filled)).range());
  }

  void add_without_blanks(const Operand& array) {
    const Operand filled =
        functions::map_elements(context_.allowance(), {&array, 1}, [](std::span<const Value> x) {
          return x[0].tag == Tag::blank ? Value::of_number(0) : x[0];
        });
    filled.array() != nullptr ? add_array(*filled.array()) : fail(Error::num);
  }

  void add_area(const Area& area, bool is_foreseen) {
    if (area.rows == 1 && area.columns == 1) {
      return inputs_.push_back(
          {context_.read(Cell{area.sheet, area.row, area.column}, is_foreseen)});
    }
    if (area.columns > std::ssize(columns_) - column_count_ ||
        !context_.may_read(area, is_foreseen)) {
      return add_array(context_.read(area, is_foreseen));
    }
    kernel::Range range = {{&columns_[column_count_]}, 0, 0, area.rows, area.columns, 0, 0};
    for (int i = 0; i < area.columns; ++i) {
      HeldColumn column = read_column(context_.cells, {area.sheet, area.row, area.column + i},
                                      area.rows, context_.pool);
      columns_[column_count_++] = column.cells;
      range.used_rows = std::max(range.used_rows, column.cells.rows);
      if (column.cells.rows > 0) range.used_columns = i + 1;
      if (column.owner) owners_.push_front(std::move(column.owner));
    }
    add_range(range);
  }

  void add_areas(const Parameter& parameter, const Areas& areas) {
    const Kind kind = parameter.kind;
    if (areas.is_single()) return add_area(areas.first(), areas.is_foreseen());
    // Where ranges pair up, as in COUNTIFS or SUMPRODUCT, more of them would break the pairs.
    const bool is_list =
        next_slot() == Slot::list && function_.repeated <= 1 && kind != Kind::array;
    const bool joins = parameter.joins_areas && !context_.dialect().open_formula;
    if (is_list && inputs_.size() + areas.all().size() <= max_spread_operands) {
      for (const Area& area : areas.all()) add_area(area, areas.is_foreseen());
    } else if (is_list || joins || kind == Kind::numbers || kind == Kind::logicals) {
      add_as_one_column(areas);
    } else {
      fail(Error::value);
    }
  }

  void add_as_one_column(const Areas& areas) {
    std::vector<Value> values;
    for (const Area& area : areas.all()) {
      const Array cells = context_.read(area, areas.is_foreseen());
      if (std::ssize(values) + cells.extent().used_size() > context_.limits.array_cells) {
        return fail(Error::num);
      }
      cells.for_each_used([&](Value value) { values.push_back(value); });
    }
    if (values.empty()) values.emplace_back();
    const auto element = [&](int row, int) { return values[row]; };
    add_array(*functions::make_array(context_.allowance(), std::ssize(values), 1, element).array());
  }

  CellState& state_;
  const functions::Context& context_;
  const Function& function_;
  Body body_;
  std::optional<Error> failure_;
  SmallVector<Input, 16> inputs_;

  // Inputs point into these, so none may move its elements.
  std::array<kernel::Column, 64> columns_;
  std::array<Window, 8> windows_;
  int column_count_ = 0;
  std::size_t window_count_ = 0;
  std::forward_list<Window> more_windows_;
  std::forward_list<Array> arrays_;
  std::forward_list<std::shared_ptr<const void>> owners_;
};

[[gnu::noinline]] Operand bind_and_run(CellState& state, const Function& function,
                                       std::span<const Operand> arguments, NodeId site) {
  Binding binding(state, function);
  functions::bind_arguments(
      function, static_cast<int>(arguments.size()), [&](int i) { return arguments[i].is_empty(); },
      [&](const Parameter& parameter, int i) { binding.add_argument(parameter, arguments[i]); },
      [&](const Parameter& parameter) { binding.add_argument(parameter, fallback_of(parameter)); },
      [&](Kind kind) { binding.add_supplied(kind, site); });
  return binding.run();
}

}  // namespace

Operand call_with_body(CellState& state, const Function& function,
                       std::span<const Operand> arguments, NodeId site) {
  const auto is_given_value = [](const Operand& x) { return x.is_value() && !x.is_empty(); };
  if (!takes_plain_values(function, static_cast<int>(arguments.size())) ||
      !std::ranges::all_of(arguments, is_given_value)) {
    return bind_and_run(state, function, arguments, site);
  }
  std::array<Value, max_plain_values> values;
  std::ranges::transform(arguments, values.begin(), &Operand::value);
  return call_on_values(state.context(), function, std::span(values).first(arguments.size()));
}

}  // namespace filldown::eval
