#include "opencl/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "functions/registry.hpp"
#include "functions/user_functions.hpp"
#include "opencl/expression.hpp"
#include "opencl/hash.hpp"
#include "text/text_space.hpp"

namespace filldown::opencl {
namespace {

using functions::Returns;
using functions::Slot;
using plan::Step;
using plan::StepKind;
using Source = ArrayParameter::Source;

struct Declaration {
  std::string_view element;
  std::string_view name;  // A format, for the slot.
};

// By Source.
constexpr auto declarations = std::to_array<Declaration>({
    {"const double", "column{}"},
    {"const uchar", "column{}_tags"},
    {"const double", "window{}"},
    {"const uchar", "window{}_tags"},
    {"const double", "flat{}"},
    {"const double", "text_numbers"},
    {"const uint", "text_classes"},
    {"const uint", "text_ranks"},
    {"const uint", "text_spellings"},
    {"double", "out{}"},
    {"uchar", "out{}_tags"},
});

const Declaration& declaration_of(Source source) {
  return declarations.at(static_cast<std::size_t>(source));
}

std::string name_of(const ArrayParameter& array) {
  return fmt::format(fmt::runtime(declaration_of(array.source).name), array.slot);
}

std::string joined(std::span<const std::string> items) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : ", ").append(item);
  return text;
}

bool has_kernel_form(const Step& step) {
  if (step.kind != StepKind::call) return step.kind < StepKind::general;
  return step.function->on_device && step.function->loop != nullptr;
}

FrameLayout frame_of(const plan::Stage& stage) {
  FrameLayout frame;
  for (const Step& step : stage.steps) {
    if (step.kind == StepKind::uniform || step.kind == StepKind::counter) {
      frame.uniforms = std::max(frame.uniforms, step.slot + 1);
    } else if (step.kind == StepKind::window) {
      frame.windows = std::max(frame.windows, step.slot + 1);
    }
  }
  if (!stage.carries.empty()) frame.uniforms = std::max(frame.uniforms, plan::loop_bounds);
  return frame;
}

// The row is `i`, and step 7 is `v7`.
class Generator {
 public:
  Generator(const plan::Stage& stage, Shape shape)
      : stage_(stage), kernel_{.shape = shape, .frame = frame_of(stage)} {}

  Expected<Kernel> generate(const Library& library) && {
    for (int i = 0; i < std::ssize(stage_.steps); ++i) write_step(i);
    if (!stage_.carries.empty()) write_loop();
    for (int i = 0; i < std::ssize(stage_.outputs); ++i) write_output(i);

    const auto reached = library.reach(user_code() + "void steps(void) {\n" + per_row_ + "}\n");
    if (!reached) return reached.diagnostic();
    if (takes_env_) write_env(*reached);

    const std::string rest = parameters() + " {\n" + offsets() + once_ + rows() + "}\n";
    kernel_.has_user_code = !user_definitions_.empty();
    kernel_.name = "stage_" + in_hex(hash_of(user_code() + rest));
    kernel_.text = user_code() + "__kernel void " + kernel_.name + rest;
    return std::move(kernel_);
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
      case StepKind::counter: return per_row(define(counter(step).as(self.form)));
      case StepKind::column: return per_row(define(column(step.slot, self.form)));
      case StepKind::call: return per_row(define(call(step, self)));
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

  static std::string input(const std::string& number, const std::string& tag, Form form) {
    return Expression{fmt::format("tagged({}, {})", number, tag), Form::value}.as(form);
  }

  std::string uniform(int slot, Form form) const {
    const int word = kernel_.frame.uniform(slot);
    const std::string number = fmt::format("as_double(frame[{}])", word);
    if (form == Form::plain) return number;
    return input(number, fmt::format("(Code)frame[{}]", word + 1), form);
  }

  Expression counter(const Step& step) const {
    return {fmt::format("{} + (double)((int)frame[{}] + i)", uniform(step.slot, Form::plain),
                        FrameLayout::first_row)};
  }

  std::string column(int slot, Form form) {
    const std::string number = array(Source::column_numbers, slot) + "[i]";
    if (form == Form::plain) return number;
    return input(number, array(Source::column_tags, slot) + "[i]", form);
  }

  std::string window(const Step& step) {
    const std::string numbers = array(Source::window_numbers, step.slot);
    const std::string tags =
        step.type == TagSet::number ? "0" : array(Source::window_tags, step.slot);
    return fmt::format("step_window({}, {}, frame + {}, i)", numbers, tags,
                       kernel_.frame.window(step.slot));
  }

  std::string call(const Step& step, const Expression& self) {
    const functions::Function& function = *step.function;
    const std::string body = fmt::format("{}({})", entry_of(function), arguments(step, self));
    std::string text = returned(function, body, self.form).as(self.form);
    for (int i = static_cast<int>(step.operands.size()) - 1; i >= 0; --i) {
      if (functions::passes_error(function, i)) text = after(step.operands[i], text, self.form);
    }
    return text;
  }

  // The name to call. What a user function needs becomes part of the kernel's own text.
  std::string_view entry_of(const functions::Function& function) {
    if (function.user == nullptr) return function.body;
    for (const std::string& text : function.user->definitions) {
      if (std::ranges::count(user_definitions_, text) == 0) user_definitions_.push_back(text);
    }
    return function.user->entry;
  }

  std::string user_code() const {
    std::string code;
    for (const std::string_view text : user_definitions_) code.append(text).append("\n\n");
    return code;
  }

  static Expression returned(const functions::Function& function, const std::string& body,
                             Form wanted) {
    if (function.returns == Returns::value) return {body, Form::value};
    const Tag tag = functions::plain_tag(function);
    if (function.returns == Returns::number) return {body, Form::plain, tag};
    if (function.returns == Returns::boolean) return {body + " ? 1.0 : 0.0", Form::plain, tag};
    return {wanted == Form::plain ? body : "step_checked(" + body + ")", Form::result, tag};
  }

  std::string arguments(const Step& step, const Expression& self) {
    const functions::Function& function = *step.function;
    takes_env_ |= function.takes_env;
    std::vector<std::string> texts;
    if (function.takes_env) texts.emplace_back("env");
    for (int i = 0; i < function.slot_count; ++i) {
      const Slot slot = function.slots.at(i);
      texts.push_back(slot == Slot::list ? list(std::span(step.operands).subspan(i), self)
                                         : operand(step.operands.at(i), slot));
    }
    return joined(texts);
  }

  std::string operand(int index, Slot slot) const {
    const Expression value = variable(index);
    const bool is_range = stage_.steps[index].kind == StepKind::window && stage_.carries.empty();
    if (slot == Slot::flat || is_range) return value.text;
    if (slot == Slot::number) return value.number();
    return slot == Slot::range ? "step_range(" + value.as(Form::value) + ")"
                               : value.as(Form::value);
  }

  std::string list(std::span<const int> operands, const Expression& self) {
    if (operands.empty()) return "step_list(0, 0)";
    std::vector<std::string> items;
    for (const int index : operands) items.push_back(operand(index, Slot::range));
    per_row(fmt::format("const Range {}_items[] = {{{}}};", self.text, joined(items)));
    return fmt::format("step_list({}_items, {})", self.text, items.size());
  }

  std::string select(const Step& step, Form form) const {
    const std::string condition = variable(step.operands.at(0)).number() + " != 0";
    const std::string yes = variable(step.operands.at(1)).as(form);
    const std::string no = variable(step.operands.at(2)).as(form);
    if (form == Form::plain) return fmt::format("{} ? {} : {}", condition, yes, no);
    const char* const helper = form == Form::result ? "step_result_if" : "step_value_if";
    return after(step.operands[0], fmt::format("{}({}, {}, {})", helper, condition, yes, no), form);
  }

  // `text`, unless step `index` holds an error.
  std::string after(int index, const std::string& text, Form form) const {
    if (form == Form::plain || !overlaps(stage_.steps[index].type, TagSet::error)) return text;
    const char* const helper = form == Form::result ? "step_result_after" : "step_value_after";
    return fmt::format("{}({}, {})", helper, variable(index).error(), text);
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

  // The text arrays cost a pass over every text, so only those that can be read are asked for.
  void write_env(std::span<const Definition* const> reached) {
    const bool meets_text = std::ranges::any_of(stage_.steps, [](const Step& step) {
      return step.kind == StepKind::window ||
             (step.kind != StepKind::flat && overlaps(step.type, TagSet::text));
    });
    std::vector<std::string> fields = {
        std::to_string(dialect_bits(stage_.dialect)),
        meets_text ? fmt::format("(double)frame[{}]", FrameLayout::text_count) : "0",
        meets_text ? fmt::format("(uint)frame[{}]", FrameLayout::empty_text_class) : "0"};
    for (const Source source :
         {Source::text_numbers, Source::text_classes, Source::text_ranks, Source::text_spellings}) {
      const std::string member = "env." + name_of({source});
      const bool is_read = std::ranges::any_of(reached, [&](const Definition* definition) {
        return definition->text.find(member) != std::string_view::npos;
      });
      fields.push_back(meets_text && is_read ? array(source, 0) : "0");
    }
    once(fmt::format("const Env env = {{{}}};", joined(fields)));
  }

  std::string parameters() const {
    std::string text = "(\n    GLOBAL const i64* restrict frame";
    for (const ArrayParameter& parameter : kernel_.arrays) {
      text += fmt::format(",\n    GLOBAL {}* restrict {}", declaration_of(parameter.source).element,
                          name_of(parameter));
    }
    return text + ",\n    const int first)";
  }

  std::string offsets() const {
    std::string text;
    for (int i = 0; i < std::ssize(kernel_.arrays); ++i) {
      if (kernel_.arrays[i].is_output()) continue;
      text +=
          fmt::format("  {} += frame[{}];\n", name_of(kernel_.arrays[i]), kernel_.frame.offset(i));
    }
    return text;
  }

  std::string rows() const {
    if (kernel_.shape == Shape::row_per_item) {
      return fmt::format(
          "  const int i = first + (int)get_global_id(0);\n"
          "  if (i < (int)frame[{}]) {{\n{}  }}\n",
          FrameLayout::row_count, per_row_);
    }
    // Sixteen rows are two or more vectors, whose chains of dependent operations then overlap.
    return fmt::format(
        "  const int i_first = first + (int)get_global_id(0) * {0};\n"
        "  const int i_end = clamped((int)frame[{1}], 0, i_first + {0});\n"
        "#pragma clang loop vectorize_width(16)\n"
        "  for (int i = i_first; i < i_end; ++i) {{\n{2}  }}\n",
        block_rows, FrameLayout::row_count, per_row_);
  }

  // Makes it a parameter, and gives its name.
  std::string array(Source source, int slot) {
    const ArrayParameter parameter = {source, slot};
    if (std::ranges::find(kernel_.arrays, parameter) == kernel_.arrays.end()) {
      kernel_.arrays.push_back(parameter);
    }
    return name_of(parameter);
  }

  Expression variable(int index) const {
    return Expression::variable(fmt::format("v{}", index), stage_.steps.at(index).type);
  }

  void once(const std::string& line) { once_ += "  " + line + "\n"; }
  void per_row(const std::string& line) { per_row_ += "    " + line + "\n"; }

  const plan::Stage& stage_;
  Kernel kernel_;
  std::string once_;
  std::string per_row_;
  std::vector<std::string_view> user_definitions_;
  bool takes_env_ = false;
};

}  // namespace

Expected<Kernel> generate_kernel(const plan::Stage& stage, Shape shape, const Library& library) {
  if (std::ssize(stage.steps) > max_kernel_steps) {
    return Diagnostic{Diagnostic::Cause::limit,
                      fmt::format("it has more than {} steps", max_kernel_steps)};
  }
  const auto misfit = std::ranges::find_if_not(stage.steps, has_kernel_form);
  if (misfit != stage.steps.end()) {
    return Diagnostic{Diagnostic::Cause::unsupported,
                      fmt::format("step {} runs on the CPU only", misfit - stage.steps.begin())};
  }
  return Generator(stage, shape).generate(library);
}

}  // namespace filldown::opencl
