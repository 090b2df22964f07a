#include "opencl/step_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "functions/registry.hpp"
#include "functions/user_functions.hpp"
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
  return fmt::format(fmt::runtime(declaration_of(array.source).name),
                     array.is_packed() ? "s" : std::to_string(array.slot));
}

std::string joined(std::span<const std::string> items) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : ", ").append(item);
  return text;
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

Expression returned(const functions::Function& function, const std::string& body, Form wanted) {
  if (function.returns == Returns::value) return {body, Form::value};
  const Tag tag = functions::plain_tag(function);
  if (function.returns == Returns::number) return {body, Form::plain, tag};
  if (function.returns == Returns::boolean) return {body + " ? 1.0 : 0.0", Form::plain, tag};
  return {wanted == Form::plain ? body : "step_checked(" + body + ")", Form::result, tag};
}

}  // namespace

StepWriter::StepWriter(const plan::Stage& stage, Shape shape)
    : stage_(stage), kernel_{.shape = shape, .frame = frame_of(stage)} {}

Expected<Kernel> StepWriter::finish(const Library& library) {
  const auto reached = library.reach(user_code() + "void steps(void) {\n" + per_row_ + "}\n");
  if (!reached) return reached.diagnostic();
  if (takes_env_) write_env(*reached);

  const std::string rest = parameters() + " {\n" + offsets() + once_ + rows() + "}\n";
  kernel_.has_user_code = !user_definitions_.empty();
  kernel_.name = "stage_" + in_hex(hash_of(user_code() + rest));
  kernel_.text = user_code() + "__kernel void " + kernel_.name + rest;
  return std::move(kernel_);
}

std::string StepWriter::input(const std::string& number, const std::string& tag, Form form) {
  return Expression{fmt::format("tagged({}, {})", number, tag), Form::value}.as(form);
}

Expression StepWriter::counter(const std::string& first) {
  return {fmt::format("{} + (double)((int)frame[{}] + i)", first, FrameLayout::first_row)};
}

std::string StepWriter::window(const Step& step) {
  const std::string numbers = array(Source::window_numbers, step.slot);
  const std::string tags =
      step.type == TagSet::number ? "0" : array(Source::window_tags, step.slot);
  return fmt::format("step_window({}, {}, frame + {}, i)", numbers, tags,
                     kernel_.frame.window(step.slot));
}

std::string StepWriter::call(const Step& step, Form form) {
  const functions::Function& function = *step.function;
  const std::string body = fmt::format("{}({})", entry_of(function), arguments(step));
  std::string text = returned(function, body, form).as(form);
  for (int i = static_cast<int>(step.operands.size()) - 1; i >= 0; --i) {
    if (functions::passes_error(function, i)) text = after(step.operands[i], text, form);
  }
  return text;
}

// The name to call. What a user function needs becomes part of the kernel's own text.
std::string_view StepWriter::entry_of(const functions::Function& function) {
  if (function.user == nullptr) return function.body;
  for (const std::string& text : function.user->definitions) {
    if (std::ranges::count(user_definitions_, text) == 0) user_definitions_.push_back(text);
  }
  return function.user->entry;
}

std::string StepWriter::user_code() const {
  std::string code;
  for (const std::string_view text : user_definitions_) code.append(text).append("\n\n");
  return code;
}

std::string StepWriter::arguments(const Step& step) {
  const functions::Function& function = *step.function;
  takes_env_ |= function.takes_env;
  std::vector<std::string> texts;
  if (function.takes_env) texts.emplace_back("env");
  for (int i = 0; i < function.slot_count; ++i) {
    const Slot slot = function.slots.at(i);
    texts.push_back(slot == Slot::list ? list(std::span(step.operands).subspan(i))
                                       : operand(step.operands.at(i), slot));
  }
  return joined(texts);
}

std::string StepWriter::operand(int index, Slot slot) {
  const Expression value = variable(index);
  const StepKind kind = stage_.steps[index].kind;
  const bool is_range =
      kind == StepKind::table || (kind == StepKind::window && stage_.carries.empty());
  if (slot == Slot::flat || is_range) return value.text;
  if (slot == Slot::number) return value.number();
  return slot == Slot::range ? "step_range(" + value.as(Form::value) + ")" : value.as(Form::value);
}

std::string StepWriter::list(std::span<const int> operands) {
  if (operands.empty()) return "step_list(0, 0)";
  std::vector<std::string> items;
  for (const int index : operands) items.push_back(operand(index, Slot::range));
  const std::string name = stage_.is_model ? "items" : fmt::format("items{}", list_count_++);
  declare(fmt::format("const Range {}[] = {{{}}};", name, joined(items)));
  return fmt::format("step_list({}, {})", name, items.size());
}

std::string StepWriter::select(const Step& step, Form form) {
  const std::string condition = variable(step.operands.at(0)).number() + " != 0";
  const std::string yes = variable(step.operands.at(1)).as(form);
  const std::string no = variable(step.operands.at(2)).as(form);
  if (form == Form::plain) return fmt::format("{} ? {} : {}", condition, yes, no);
  const char* const helper = form == Form::result ? "step_result_if" : "step_value_if";
  return after(step.operands[0], fmt::format("{}({}, {}, {})", helper, condition, yes, no), form);
}

// `text`, unless step `index` holds an error.
std::string StepWriter::after(int index, const std::string& text, Form form) {
  if (form == Form::plain || !overlaps(stage_.steps[index].type, TagSet::error)) return text;
  const char* const helper = form == Form::result ? "step_result_after" : "step_value_after";
  return fmt::format("{}({}, {})", helper, variable(index).error(), text);
}

// The text arrays cost a pass over every text, so only those that can be read are asked for.
void StepWriter::write_env(std::span<const Definition* const> reached) {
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

std::string StepWriter::parameters() const {
  std::string text = "(\n    GLOBAL const i64* restrict frame";
  for (const ArrayParameter& parameter : kernel_.arrays) {
    text += fmt::format(",\n    GLOBAL {}* restrict {}", declaration_of(parameter.source).element,
                        name_of(parameter));
  }
  return text + ",\n    const int first)";
}

std::string StepWriter::offsets() const {
  std::string text;
  for (int i = 0; i < std::ssize(kernel_.arrays); ++i) {
    if (kernel_.arrays[i].is_output()) continue;
    text +=
        fmt::format("  {} += frame[{}];\n", name_of(kernel_.arrays[i]), kernel_.frame.offset(i));
  }
  return text;
}

std::string StepWriter::rows() const {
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
std::string StepWriter::array(Source source, int slot) {
  const ArrayParameter parameter = {source, slot};
  if (std::ranges::find(kernel_.arrays, parameter) == kernel_.arrays.end()) {
    kernel_.arrays.push_back(parameter);
  }
  return name_of(parameter);
}

}  // namespace filldown::opencl
