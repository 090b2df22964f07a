#include "cpu/recurrence.hpp"

#include <algorithm>

#include "cpu/machine.hpp"

namespace filldown::cpu {

std::optional<Area> run_recurrence(const Program& program, const plan::StageArguments& arguments,
                                   const Context& context, std::span<const Feedback> feedback) {
  // Each fed-back column is a block of its own, filled as its rows become known.
  plan::StageArguments bound = arguments;
  const auto rows = static_cast<std::size_t>(arguments.rows);
  std::vector<std::shared_ptr<double[]>> numbers;
  std::vector<std::shared_ptr<Tag[]>> tags;
  int stride = block_rows;
  for (const Feedback& column : feedback) {
    numbers.push_back(context.buffers.take<double>(rows));
    tags.push_back(context.buffers.take<Tag>(rows));
    bound.columns[column.column] = {numbers.back().get(), tags.back().get()};
    stride = std::min(stride, column.distance);
  }

  Machine machine(program, bound, context);
  for (int first = 0; first < arguments.rows && !machine.needed(); first += stride) {
    if (arguments.cancelled != nullptr && *arguments.cancelled) break;
    const int end = std::min(arguments.rows, first + stride);
    for (std::size_t i = 0; i < feedback.size(); ++i) {
      const plan::OutputArgument& output = arguments.outputs[feedback[i].output];
      for (int row = first; row < end; ++row) {
        const int source = row - feedback[i].distance;
        const Value value = source < 0 ? feedback[i].seeds[row]
                                       : Value{output.numbers[source], output.tags[source]};
        numbers[i][row] = value.number;
        tags[i][row] = value.tag;
      }
    }
    machine.run(first, end - first);
  }
  return machine.needed();
}

}  // namespace filldown::cpu
