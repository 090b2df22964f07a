#include "opencl/model_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "opencl/rolling.hpp"
#include "opencl/step_writer.hpp"

namespace filldown::opencl {
namespace {

using plan::Step;
using plan::StepKind;

constexpr std::size_t most_model_lines = 1000;
// Values that last for a few steps, and those that last for a pass of an outer loop, have variables
// of their own, so that neither disturbs the other's pattern. One that lasts longer still goes to
// an array, unless it is among the few that are read most.
constexpr int most_brief_steps = 40;
constexpr int most_passing_steps = 400;
constexpr int least_passing_uses = 3;
constexpr std::size_t most_lasting_variables = 24;
constexpr int least_lasting_uses = 8;

// A GPU sets this much aside for each of the work-items that it can hold.
std::size_t most_private_bytes(Shape shape) {
  return shape == Shape::row_per_item ? 32 << 10 : 1 << 20;
}

// Hands out the lowest number that is free, so that a loop soon falls into a pattern.
struct Pool {
  int count = 0;
  std::set<int> free = {};

  int take() { return free.empty() ? count++ : free.extract(free.begin()).value(); }
};

// Where values live: in brief or other variables of each form, in the arrays `held` and `codes`, or
// in tables of one size, which lie in the array `cells`.
constexpr int forms = 3;
enum Home : int { brief_variable = 0, other_variable = forms, held = 2 * forms, first_table };

class ModelWriter final : StepWriter {
 public:
  // With no variables, there are few distinct statements, however many steps.
  ModelWriter(const plan::Stage& stage, Shape shape, bool has_variables)
      : StepWriter(stage, shape),
        steps_(stage.steps),
        last_uses_(plan::last_uses(stage)),
        has_variables_(has_variables),
        homes_(steps_.size(), {held, -1}),
        outputs_(steps_.size()) {
    for (int slot = 0; const int step : stage.outputs) outputs_[step].push_back(slot++);
    choose_homes();
  }

  // Empty if it would be too long.
  std::optional<Expected<Kernel>> generate(const Library& library) && {
    for (int id = 0; id < std::ssize(steps_); ++id) id = write_unit(id);
    const std::string table = "flats";
    const Rolled rolled = has_variables_ ? statements_.as_loops(table, most_model_lines)
                                         : statements_.as_switch(table, most_model_lines);
    if (rolled.lines.size() > most_model_lines) return std::nullopt;
    const std::size_t bytes =
        pools_[held].count * (sizeof(double) + 1) + cell_count_ * 2 * sizeof(double);
    if (bytes > most_private_bytes(kernel_.shape)) {
      return Diagnostic{Diagnostic::Cause::limit,
                        fmt::format("each scenario would hold {} bytes at once", bytes)};
    }
    write_declarations();
    for (const std::string& line : rolled.lines) per_row(line);
    kernel_.table = rolled.table;
    if (!kernel_.table.empty()) array(Source::flat, ArrayParameter::all);
    return finish(library);
  }

 private:
  static bool is_computed(const Step& step) {
    return !step.operands.empty() || step.function != nullptr;
  }

  void choose_homes() {
    std::vector<int> uses(steps_.size());
    for (const Step& step : steps_) {
      for (const int operand : step.operands) ++uses[operand];
    }
    std::vector<int> lasting;
    for (int id = 0; id < std::ssize(steps_); ++id) {
      if (steps_[id].kind == StepKind::table) {
        homes_[id].first = first_table + static_cast<int>(steps_[id].operands.size());
      } else if (has_variables_ && is_computed(steps_[id])) {
        const int span = last_uses_[id] - id;
        if (span <= most_brief_steps) {
          give_variable(id, brief_variable);
        } else if (span <= most_passing_steps && uses[id] >= least_passing_uses) {
          give_variable(id, other_variable);
        } else {
          lasting.push_back(id);
        }
      }
    }
    const bool are_few = lasting.size() <= most_lasting_variables;
    std::ranges::stable_sort(lasting, std::greater(), [&](int id) { return uses[id]; });
    lasting.resize(std::min(lasting.size(), most_lasting_variables));
    for (const int id : lasting) {
      if (are_few || uses[id] >= least_lasting_uses) give_variable(id, other_variable);
    }
  }

  void give_variable(int id, Home kind) {
    homes_[id].first = kind + static_cast<int>(form_of(steps_[id].type));
  }

  void write_declarations() {
    for (int home = 0; home < held; ++home) {
      std::string names;
      for (int i = 0; i < pools_[home].count; ++i) names += (i > 0 ? ", " : " ") + name_of(home, i);
      if (!names.empty())
        per_row(fmt::format("{}{};", c_type(static_cast<Form>(home % forms)), names));
    }
    if (const int count = pools_[held].count; count > 0) {
      per_row(fmt::format("double held[{}];", count));
      per_row(fmt::format("uchar codes[{}];", count));
    }
    if (cell_count_ > 0) per_row(fmt::format("Value cells[{}];", cell_count_));
    per_row(fmt::format("const i64 rows = frame[{}];", FrameLayout::row_count));
  }

  static std::string name_of(int home, int number) {
    return "nrvNRV"[home] + std::to_string(number);
  }

  std::string element(Source source, int slot) {
    return fmt::format("{}[{} * rows + i]", array(source, ArrayParameter::all), whole(slot));
  }

  Expression variable(int id) override {
    const Step& step = steps_[id];
    Expression value = Expression::variable("", step.type);
    const auto [home, number] = homes_[id];
    const auto uniform = [&] {
      return fmt::format("as_double(frame[{}])", whole(kernel_.frame.uniform(step.slot)));
    };
    switch (step.kind) {
      case StepKind::literal:
        if (step.type == TagSet::error) return Expression::literal(step.literal);
        value.text = real(step.literal.number);
        return value;
      case StepKind::uniform: return {uniform(), Form::plain, value.tag};
      case StepKind::counter: return {"(" + counter(uniform()).text + ")"};
      case StepKind::window: return {window(step)};
      case StepKind::flat: return {array(Source::flat, step.slot)};
      case StepKind::table:
        return {fmt::format("step_table(cells + {}, {}, {})", whole(table_starts_[{home, number}]),
                            whole(step.slot), whole(std::ssize(step.operands) / step.slot))};
      case StepKind::column:
        value.text = element(Source::column_numbers, step.slot);
        if (value.form != Form::plain) {
          value.text = input(value.text, element(Source::column_tags, step.slot), value.form);
        }
        return value;
      default: break;
    }
    value.text = home != held ? name_of(home, number) : "held[" + whole(number) + "]";
    if (home == held && value.form != Form::plain) {
      value.text =
          fmt::format("{}({}, codes[{}])", value.form == Form::value ? "tagged" : "step_held",
                      value.text, whole(number));
    }
    return value;
  }

  void declare(const std::string& line) override { declarations_ += line + " "; }

  // One line, with any declarations that the text needs.
  std::string assignment(int id, const std::string& text) {
    const Form form = form_of(steps_[id].type);
    const auto [home, number] = homes_[id];
    std::string line = variable(id).text + " = " + text + ";";
    if (home == held && form != Form::plain) {
      declare(fmt::format("const {} x = {};", c_type(form), text));
      line = fmt::format("held[{0}] = x.number; codes[{0}] = x.{1};", whole(number),
                         form == Form::value ? "tag" : "error");
    }
    return declarations_.empty() ? line : "{ " + std::exchange(declarations_, {}) + line + " }";
  }

  // Appends its statements. They are one, if they are to stay together.
  void write_step(int id, std::vector<std::string>& lines) {
    const Step& step = steps_[id];
    if (!is_computed(step)) return;
    const Form form = form_of(step.type);
    auto& [home, number] = homes_[id];
    if (step.kind == StepKind::table || step.kind == StepKind::repeat) number = pools_[home].take();
    if (step.kind == StepKind::table) {
      const auto [entry, is_new] = table_starts_.try_emplace({home, number}, cell_count_);
      if (is_new) cell_count_ += static_cast<int>(step.operands.size());
      for (int at = entry->second; const int cell : step.operands) {
        lines.push_back(
            fmt::format("cells[{}] = {};", whole(at++), variable(cell).as(Form::value)));
      }
    } else if (step.kind == StepKind::repeat) {
      write_repeat(id, lines);
    } else {
      const std::string text = step.kind == StepKind::call ? call(step, form)
                               : step.kind == StepKind::select
                                   ? select(step, form)
                                   : variable(step.operands[0]).as(form);
      // A chain then stays in one variable.
      release(id);
      number = pools_[home].take();
      lines.push_back(assignment(id, text));
    }
  }

  void write_repeat(int id, std::vector<std::string>& lines) {
    lines.emplace_back("bool moved = false;");
    for (int cell = steps_[id].slot; const int next : steps_[id].operands) {
      lines.push_back(fmt::format("moved |= step_moved({}, {}, {});",
                                  variable(cell).as(Form::value), variable(next).as(Form::value),
                                  c_double(stage_.max_change)));
      lines.push_back(assignment(cell, variable(next).as(form_of(steps_[cell].type))));
      ++cell;
    }
    lines.push_back(assignment(id, "moved ? 1.0 : 0.0"));
    lines.emplace_back("if (!moved) break;");
  }

  // A step, or a whole cycle. Returns the last.
  int write_unit(int first) {
    std::vector<std::string> lines;
    int last = first;
    for (; steps_[last].kind == StepKind::carried; ++last) write_step(last, lines);
    if (last == first) {
      write_step(first, lines);
    } else {
      const std::size_t start = lines.size();
      for (; steps_[last].kind != StepKind::repeat; release(last++)) write_step(last, lines);
      write_step(last, lines);
      std::string loop =
          fmt::format("for (int pass = 0; pass < {}; ++pass) {{\n", stage_.max_steps);
      for (const std::string& line : std::span(lines).subspan(start)) loop += "  " + line + "\n";
      lines.resize(start);
      lines.push_back(loop + "}");
    }
    for (int id = first; id <= last; ++id) {
      for (const int slot : outputs_[id]) {
        lines.push_back(fmt::format(
            "{{ const Value x = {}; {} = x.number; {} = x.tag; }}", variable(id).as(Form::value),
            element(Source::output_numbers, slot), element(Source::output_tags, slot)));
      }
    }
    for (int id = first; id <= last; ++id) release(id, last);
    for (const std::string& line : lines) statements_.add(line);
    return last;
  }

  // Frees what a step, or its unit that ends at `end`, was the last to need.
  void release(int id, int end = -1) {
    const auto free = [&](int earlier) {
      auto& [home, number] = homes_[earlier];
      const bool is_due = end >= 0 ? last_uses_[earlier] <= end
                                   : last_uses_[earlier] == id && outputs_[earlier].empty();
      if (is_due && number >= 0) pools_[home].free.insert(std::exchange(number, -1));
    };
    std::ranges::for_each(steps_[id].operands, free);
    free(id);
  }

  const std::vector<Step>& steps_;
  std::vector<int> last_uses_;
  bool has_variables_;
  // With the number that each has there, while it lives.
  std::vector<std::pair<int, int>> homes_;
  std::vector<std::vector<int>> outputs_;
  std::map<int, Pool> pools_;
  std::map<std::pair<int, int>, int> table_starts_;
  int cell_count_ = 0;
  std::string declarations_;
  Statements statements_;
};

}  // namespace

Expected<Kernel> generate_model_kernel(const plan::Stage& stage, Shape shape,
                                       const Library& library) {
  for (const bool has_variables : {true, false}) {
    if (auto kernel = ModelWriter(stage, shape, has_variables).generate(library)) {
      return *std::move(kernel);
    }
  }
  return Diagnostic{Diagnostic::Cause::limit,
                    fmt::format("it has more than {} distinct steps", most_model_lines)};
}

}  // namespace filldown::opencl
