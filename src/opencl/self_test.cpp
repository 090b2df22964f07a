#include "opencl/self_test.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "base/text_space.hpp"
#include "functions/registry.hpp"
#include "opencl/launch.hpp"

namespace filldown::opencl {
namespace {

// Signed zeros, denormals, overflow, and fractions that show a contracted or sloppy operation.
constexpr std::array operands = {0.0,  -0.0, 1.0,    -1.0,   0.1,  1.0 / 3, -2.5,  3.0,
                                 1.05, 360., 5e-324, 3e-308, 1e17, -1e-160, 1e308, 1 + 0x1p-30};
// Every pair, and then enough to end in the middle of a work-group.
constexpr int rows = operands.size() * operands.size() + 3;

// Steps 0 and 1 are the columns.
struct Call {
  const char* body;
  // As many count as the body takes.
  std::array<int, 5> operands;
};
// `forecast_from` adds to a product within one expression, which a compiler that ignores the pragma
// against contraction will fuse. The bodies after it reach the built-in functions.
constexpr auto calls = std::to_array<Call>({{"multiply", {0, 1}},
                                            {"add", {2, 0}},
                                            {"divide", {0, 1}},
                                            {"forecast_from", {0, 0, 1, 1, 1}},
                                            {"power", {0, 1}},
                                            {"square_root", {4}},
                                            {"round_down_to_whole", {4}}});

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

SelfTest run_on(const DeviceFacts& facts, const plan::Stage& stage,
                const plan::StageArguments& arguments) {
  Device device;
  if (Refusal refusal = device.open(facts)) return {refusal};
  const Shape shape = facts.is_cpu ? Shape::block_per_item : Shape::row_per_item;
  const Kernel kernel = *generate_kernel(stage, shape, Library::embedded());
  ProgramCache programs({}, 1);
  const auto executable =
      programs.find({facts, kernel.name, *Library::embedded().link(kernel.text)});
  if (Refusal refusal = programs.make_ready(*executable, device)) {
    return {refusal, static_cast<bool>(executable->failure)};
  }
  return {launch(device, *executable, {kernel, stage, arguments})};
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
        return fmt::format("{}({}) gave {}, and on the CPU {}", calls[i].body,
                           fmt::join(numbers, ", "), got, wanted.number);
      }
      values.push_back(wanted);
    }
  }
  return {};
}

}  // namespace

SelfTest run_self_test(const DeviceFacts& facts) {
  // It covers the CPU's side too, or one host's rounding could rule a device out for all.
  const DriverScope scope;
  std::vector<double> left;
  std::vector<double> right;
  for (std::size_t row = 0; row < rows; ++row) {
    left.push_back(operands[row % operands.size()]);
    right.push_back(operands[row / operands.size() % operands.size()]);
  }
  std::vector<double> numbers(calls.size() * rows);
  std::vector<Tag> tags(numbers.size(), Tag::blank);
  plan::StageArguments arguments = {.rows = rows, .columns = {{left.data()}, {right.data()}}};
  for (std::size_t i = 0; i < calls.size(); ++i) {
    arguments.outputs.push_back({&numbers[i * rows], &tags[i * rows]});
  }

  const plan::Stage stage = make_stage();
  SelfTest result = run_on(facts, stage, arguments);
  if (!result.refusal) result.mistake = first_mistake(stage, arguments);
  return result;
}

}  // namespace filldown::opencl
