#include "opencl/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "opencl/model_kernel.hpp"
#include "opencl/step_writer.hpp"

namespace filldown::opencl {
namespace {

using plan::Step;
using plan::StepKind;

bool has_kernel_form(const Step& step) {
  if (step.kind == StepKind::general || step.kind == StepKind::delegated) return false;
  if (step.kind != StepKind::call) return true;
  return step.function->on_device && step.function->loop != nullptr;
}

// The row is `i`, and step 7 is `v7`.
class Generator final : StepWriter {
 public:
  Generator(const plan::Stage& stage, Shape shape) : StepWriter(stage, shape) {}

  Expected<Kernel> generate(const Library& library) && {
    for (int i = 0; i < std::ssize(stage_.steps); ++i) write_step(i);
    if (!stage_.carries.empty()) write_loop();
    for (int i = 0; i < std::ssize(stage_.outputs); ++i) write_output(i);
    return finish(library);
  }

 private:
  void write_step(int index) {
    const Step& step = stage_.steps[index];
    const Expression self = variable(index);
    const auto define = [&](const std::string& text) {
      return fmt::format("const {} {} = {};", c_type(self.form), self.text, text);
    };
    if (std::ranges::count(stage_.carries, index, &plan::Carry::step) > 0) return;
    if (!stage_.carries.empty() && step.kind == StepKind::window) {
      return per_row(
          define(Expression{"cell(" + window(step) + ", j, 0)", Form::value}.as(self.form)));
    }
    switch (step.kind) {
      case StepKind::literal: return once(define(Expression::literal(step.literal).as(self.form)));
      case StepKind::uniform: return once(define(uniform(step.slot, self.form)));
      case StepKind::counter:
        return per_row(define(counter(uniform(step.slot, Form::plain)).as(self.form)));
      case StepKind::column: return per_row(define(column(step.slot, self.form)));
      case StepKind::call: return per_row(define(call(step, self.form)));
      case StepKind::select: return per_row(define(select(step, self.form)));
      case StepKind::window:
        return per_row(fmt::format("const Range {} = {};", self.text, window(step)));
      case StepKind::flat:
        return per_row(fmt::format("Flat {} = {};", self.text, array(Source::flat, step.slot)));
      default: throw std::logic_error("the step has no kernel form");
    }
  }

  // Puts the steps so far in a loop over `j`: see Stage::carries.
  void write_loop() {
    const std::string steps = std::exchange(per_row_, {});
    for (const auto& [step, start] : stage_.carries) {
      const std::string first = Expression::literal(Value::of_number(start)).as(Form::result);
      per_row(fmt::format("Result {} = {};", variable(step).text, first));
    }
    per_row(fmt::format("for (int j = 0; j < (int){}; ++j) {{", uniform(0, Form::plain)));
    for (std::size_t at = 0, end = 0; at < steps.size(); at = end) {
      end = steps.find('\n', at) + 1;
      per_row_ += "  " + steps.substr(at, end - at);
    }
    per_row(fmt::format("  bool is_steady = j >= (int){};", uniform(1, Form::plain)));
    for (std::size_t i = 0; i < stage_.carries.size(); ++i) {
      const std::string total = variable(stage_.carries[i].step).text;
      const Expression next = variable(stage_.outputs[i]);
      per_row(
          fmt::format("  is_steady &= as_ulong({}.number) == as_ulong({});", total, next.number()));
      per_row(fmt::format("  {} = {};", total, next.as(Form::result)));
    }
    per_row("  if (is_steady) break;");
    per_row("}");
  }

  std::string uniform(int slot, Form form) const {
    const int word = kernel_.frame.uniform(slot);
    const std::string number = fmt::format("as_double(frame[{}])", word);
    if (form == Form::plain) return number;
    return input(number, fmt::format("(Code)frame[{}]", word + 1), form);
  }

  std::string column(int slot, Form form) {
    const std::string number = array(Source::column_numbers, slot) + "[i]";
    if (form == Form::plain) return number;
    return input(number, array(Source::column_tags, slot) + "[i]", form);
  }

  void write_output(int slot) {
    const Expression step =
        variable(stage_.carries.empty() ? stage_.outputs[slot] : stage_.carries[slot].step);
    std::string number = step.text;
    std::string tag(c_name(step.tag));
    if (step.form != Form::plain) {
      per_row(fmt::format("const Value cell{} = {};", slot, step.as(Form::value)));
      number = fmt::format("cell{}.number", slot);
      tag = fmt::format("cell{}.tag", slot);
    }
    per_row(fmt::format("{}[i] = {};", array(Source::output_numbers, slot), number));
    per_row(fmt::format("{}[i] = {};", array(Source::output_tags, slot), tag));
  }

  void declare(const std::string& line) override { per_row(line); }

  Expression variable(int index) override {
    return Expression::variable(fmt::format("v{}", index), stage_.steps.at(index).type);
  }
};

}  // namespace

Expected<Kernel> generate_kernel(const plan::Stage& stage, Shape shape, const Library& library) {
  if (!stage.is_model && std::ssize(stage.steps) > max_kernel_steps) {
    return Diagnostic{Diagnostic::Cause::limit,
                      fmt::format("it has more than {} steps", max_kernel_steps)};
  }
  const auto misfit = std::ranges::find_if_not(stage.steps, has_kernel_form);
  if (misfit != stage.steps.end()) {
    return Diagnostic{Diagnostic::Cause::unsupported,
                      fmt::format("step {} runs on the CPU only", misfit - stage.steps.begin())};
  }
  if (stage.is_model) return generate_model_kernel(stage, shape, library);
  return Generator(stage, shape).generate(library);
}

}  // namespace filldown::opencl
