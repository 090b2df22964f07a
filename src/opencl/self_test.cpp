#include "opencl/self_test.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "base/thread_pool.hpp"
#include "functions/calling.hpp"
#include "opencl/driver.hpp"
#include "opencl/launch.hpp"
#include "opencl/probe.hpp"
#include "text/text_space.hpp"

namespace filldown::opencl {
namespace {

// Signed zeros, denormals, overflow, and fractions that show a contracted or sloppy operation.
constexpr std::array trial_operands = {0.0,  -0.0,    1.0,   -1.0,       0.1,    1.0 / 3,
                                       -2.5, 3.0,     1.05,  360.,       5e-324, 3e-308,
                                       1e17, -1e-160, 1e308, 1 + 0x1p-30};
// Every pair, and then enough to end in the middle of a work-group.
constexpr int rows = trial_operands.size() * trial_operands.size() + 3;

// Steps 0 and 1 are the columns.
struct Call {
  BodyId body;
  // As many count as the body takes.
  std::array<int, 5> operands;
};
// `forecast_from` adds to a product within one expression, which a compiler that ignores the pragma
// against contraction will fuse. The bodies after it reach the built-in functions.
constexpr auto calls = std::to_array<Call>({{BodyId::multiply, {0, 1}},
                                            {BodyId::add, {2, 0}},
                                            {BodyId::divide, {0, 1}},
                                            {BodyId::forecast_from, {0, 0, 1, 1, 1}},
                                            {BodyId::power, {0, 1}},
                                            {BodyId::square_root, {4}},
                                            {BodyId::round_down_to_whole, {4}}});

plan::Stage make_stage() {
  plan::Stage stage = {.fits_device = true};
  for (const int slot : {0, 1}) {
    stage.steps.push_back({plan::StepKind::column, TagSet::number, slot});
  }
  for (const auto& [body, steps] : calls) {
    const functions::Function& function = functions::Registry::of().body(body);
    stage.outputs.push_back(static_cast<int>(stage.steps.size()));
    stage.steps.push_back({.kind = plan::StepKind::call,
                           .type = TagSet::number | TagSet::error,
                           .function = &function,
                           .operands = {steps.begin(), steps.begin() + function.slot_count}});
  }
  return stage;
}

SelfTest run_on(const Device& device, const plan::Stage& stage,
                const plan::StageArguments& arguments, std::size_t copied_bytes) {
  const auto translation = translate(stage, device.facts);
  if (!translation) return {{translation.diagnostic().message}, true};
  const BinaryStore nowhere;
  Totals uncounted;
  ThreadPool alone(1);
  try {
    Context context(device, nowhere, uncounted);
    const std::shared_ptr<Executable> executable = context.programs.find(*translation);
    if (Refusal refusal = context.programs.make_ready(*executable)) return {refusal, true};
    SelfTest result = {.speeds = measure_speeds(context, *executable, copied_bytes)};
    result.overheads = {result.speeds.launch_seconds,
                        1 / result.speeds.page_locked.upload_bytes_per_second,
                        device.facts.lending_unit()};
    result.speeds.chunk_rows = chunk_rows(device.facts, result.overheads);
    const Work work = {(*translation)->kernel, stage, arguments, alone};
    result.refusal = launch(context, *executable, work, result.overheads, nullptr);
    return result;
  } catch (const cl::Error& error) {
    return {refusal_for(error)};
  }
}

std::string first_mistake(const plan::Stage& stage, const plan::StageArguments& arguments) {
  TextSpace texts;
  TextScope scope(texts, stage.dialect);
  for (int row = 0; row < rows; ++row) {
    std::vector<Value> values = {Value::of_number(arguments.columns[0].numbers[row]),
                                 Value::of_number(arguments.columns[1].numbers[row])};
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const plan::Step& step = stage.steps[values.size()];
      std::vector<functions::Lane> lanes;
      std::vector<double> numbers;
      for (const int operand : step.operands) {
        lanes.push_back({&values[operand].number, &values[operand].tag});
        numbers.push_back(values[operand].number);
      }
      const Value wanted = call_body(*step.function, scope.env(), lanes);
      const double got = arguments.outputs[i].numbers[row];
      if (arguments.outputs[i].tags[row] != wanted.tag ||
          std::bit_cast<std::uint64_t>(got) != std::bit_cast<std::uint64_t>(wanted.number)) {
        return fmt::format("{}({}) gave {}, and on the CPU {}", step.function->body,
                           fmt::join(numbers, ", "), got, wanted.number);
      }
      values.push_back(wanted);
    }
  }
  return {};
}

}  // namespace

SelfTest run_self_test(const Device& device, std::size_t copied_bytes) {
  // It covers the CPU's side too, or one host's rounding could rule a device out for all.
  const DriverScope scope;
  std::vector<double> left;
  std::vector<double> right;
  for (std::size_t row = 0; row < rows; ++row) {
    left.push_back(trial_operands[row % trial_operands.size()]);
    right.push_back(trial_operands[row / trial_operands.size() % trial_operands.size()]);
  }
  std::vector<double> numbers(calls.size() * rows);
  std::vector<Tag> tags(numbers.size(), Tag::blank);
  plan::StageArguments arguments = {.rows = rows, .columns = {{left.data()}, {right.data()}}};
  for (std::size_t i = 0; i < calls.size(); ++i) {
    arguments.outputs.push_back({&numbers[i * rows], &tags[i * rows]});
  }

  const plan::Stage stage = make_stage();
  SelfTest result = run_on(device, stage, arguments, copied_bytes);
  if (!result.refusal) result.mistake = first_mistake(stage, arguments);
  return result;
}

}  // namespace filldown::opencl
