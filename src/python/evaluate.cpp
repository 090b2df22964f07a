// A formula down a frame. Each frame is a table at A1 of a sheet of its own, with its headings in
// row 1. The formula stands beside the first.

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <future>
#include <set>
#include <tuple>

#include "bindings.hpp"
#include "filldown/geometry.hpp"
#include "slices.hpp"
#include "source.hpp"

namespace filldown::python {
namespace {

constexpr Epoch frame_epoch = Dialect{}.epoch;

/// Its name, headings and rows, and a function from a column's index to what `Source` takes.
using Frame = std::tuple<std::string, std::vector<std::string>, std::size_t, nb::object>;

std::string folded(std::string_view name) {
  const nb::gil_scoped_acquire gil;
  return nb::cast<std::string>(nb::cast(std::string(name)).attr("lower")());
}

/// Lends only the columns that were asked for.
class FrameCells final : public Columns, public Resolver {
 public:
  FrameCells(const std::vector<Frame>& frames, nb::dict constants, int threads,
             std::shared_ptr<SharedTexts> texts = std::make_shared<SharedTexts>())
      : Columns(&texts->table, this), frames_(frames), threads_(threads), texts_(std::move(texts)) {
    for (const auto& [name, headings, rows, column] : frames) {
      if (headings.size() >= max_columns ||
          rows > (tables_.empty() ? 1'000'000'000 : max_rows - 1)) {
        refuse("a frame may have 16,383 columns and a billion rows, or in `names` 1,048,575 rows",
               Diagnostic::Cause::limit);
      }
      const Area area = {static_cast<std::int32_t>(tables_.size()), 0, 0,
                         std::max(static_cast<std::int32_t>(rows), 1) + 1,
                         static_cast<std::int32_t>(headings.size())};
      tables_.emplace_back(folded(name), Table{area, 1, 0, headings});
    }
    for (const auto [name, object] : constants) {
      const auto token = []<class T>(const T& value) -> Token {
        if constexpr (std::is_same_v<T, std::monostate>) {
          refuse("a name cannot stand for a blank");
        } else {
          return {value};
        }
      };
      constants_.emplace_back(folded(nb::cast<std::string>(name)),
                              std::visit(token, from_python(object, frame_epoch)));
    }
  }

  Cell first_result() const { return {0, 1, tables_[0].second.area.columns}; }

  /// Needs the GIL.
  void load(const Area& area) {
    const auto& [name, headings, rows, column_at] = frames_[area.sheet];
    for (const std::int32_t index : missing_columns(area)) {
      loaded_.emplace(area.sheet, index);
      const Column& heading = memory_.emplace_back(1, frame_epoch, texts_);
      const Rows top = heading.part(0, 1);
      top.set(0, texts_->table.intern(headings[index]));
      lend({area.sheet, 0, index}, top.numbers, top.tags);
      const InputColumn column =
          sources_.emplace_back(headings[index], column_at(index), rows, frame_epoch)
              .whole(memory_, texts_, threads_);
      lend({area.sheet, 1, index}, column.numbers, column.tags);
    }
  }

  bool is_calculated(const Area& area) const override { return missing_columns(area).empty(); }
  std::int32_t sheet_count() const override { return static_cast<std::int32_t>(tables_.size()); }

  std::optional<Table> find_table(std::string_view name, Cell /*cell*/) const override {
    return name.empty() ? tables_[0].second : named(tables_, name);
  }

  std::optional<Expected<Tokens>> find_name(std::string_view name,
                                            std::int32_t /*sheet*/) const override {
    if (const auto token = named(constants_, name)) return Expected<Tokens>({*token});
    if (!doubtful_names.contains(name) || named(tables_, name)) return {};
    return Diagnostic{.message = "there is no such name; write [@" + std::string(name) +
                                 "] for a column, or give it in `names`"};
  }

  /// Those that are refused if nothing defines them. A sheet would give #NAME? in every row.
  std::set<std::string, std::less<>> doubtful_names;

 private:
  template <class T>
  static std::optional<T> named(const std::vector<std::pair<std::string, T>>& items,
                                std::string_view name) {
    const auto found = std::ranges::find(items, folded(name), &std::pair<std::string, T>::first);
    return found != items.end() ? std::optional(found->second) : std::nullopt;
  }

  std::vector<std::int32_t> missing_columns(const Area& area) const {
    std::vector<std::int32_t> missing;
    const Area used = geometry::intersection(area, tables_[area.sheet].second.area);
    for (std::int32_t index = used.column; index < geometry::end_column(used); ++index) {
      if (!loaded_.contains({area.sheet, index})) missing.push_back(index);
    }
    return missing;
  }

  const std::vector<Frame>& frames_;
  int threads_;
  std::shared_ptr<SharedTexts> texts_;
  std::vector<std::pair<std::string, Table>> tables_;
  std::vector<std::pair<std::string, Token>> constants_;
  std::set<std::pair<std::int32_t, std::int32_t>> loaded_;
  std::vector<Source> sources_;
  std::vector<Column> memory_;
};

/// As in `BYROW(cells,SUM)`. In small letters, `rate` is likelier a column.
bool is_function(const std::string& name) {
  return std::ranges::binary_search(list_functions(), name, {}, &FunctionInfo::name);
}

constexpr const char* too_long =
    "a range of rows must lie within a sheet, and the frame has more than 1,048,575 rows";

/// Why a reference is likelier a slip than meant, though a sheet would take it. Empty if it is not.
std::string find_fault(const Token& token, const FrameCells& cells, const Engine& engine) {
  const Cell cell = cells.first_result();
  if (const auto* range = std::get_if<Reference>(&token.item)) {
    if (range->left.from(cell.column) > cell.column) {
      return "this address is outside the frame; write [@name] for a column";
    }
    const bool may_pass_the_end = range->bottom.relative || range->bottom.index == max_rows - 1;
    const bool is_long = cells.find_table("", cell)->area.rows > max_rows;
    return is_long && may_pass_the_end && range->top != range->bottom ? too_long : "";
  }
  const auto* part = std::get_if<TableReference>(&token.item);
  if (part == nullptr) return {};
  const auto table = cells.find_table(part->table, cell);
  if (!table) return "there is no frame named " + part->table;
  if (table->area.rows > max_rows && part->rows != TableReference::Rows::this_row) return too_long;
  const auto alone = engine.compile({&token, 1}, {.resolver = &cells, .cell = cell});
  if (alone && !alone->references().empty()) return {};
  std::string message = "there is no such column; the frame has";
  for (const std::string& heading : table->columns) message += " [" + heading + ']';
  return message;
}

Formula compile_for(FrameCells& cells, const Engine& engine, const std::string& text) {
  const Cell cell = cells.first_result();
  const Tokens tokens = take(parse(text, {.cell = cell, .resolver = &cells}), text);
  for (const Token& token : tokens) {
    if (const std::string fault = find_fault(token, cells, engine); !fault.empty()) {
      throw Refusal{{.message = fault, .position = token.position.value_or(0)}, text};
    }
    const auto* name = std::get_if<Name>(&token.item);
    if (name != nullptr && !is_function(name->name)) cells.doubtful_names.insert(name->name);
  }
  return take(engine.compile(tokens, {.array = true, .resolver = &cells, .cell = cell}), text);
}

Outcome calculate(const Setting& setting, const Group& group, const Cells& cells,
                  Results& results) {
  Recalculation recalculation = setting.recalculation;
  recalculation.cycles = Cycles::refuse;
  const nb::gil_scoped_release released;
  if (group.count == 1) return setting.engine->evaluate(group, cells, results, recalculation);
  Job job = setting.engine->submit({&group, 1}, cells, {&results, 1}, recalculation);
  auto outcome = std::async(std::launch::async, [&] { return job.wait()[0]; });
  try {
    for (Pulse pulse; outcome.wait_for(Pulse::interval) != std::future_status::ready;) pulse(0, 1);
  } catch (...) {
    job.cancel();
    throw;
  }
  return outcome.get();
}

Column evaluate(const Setting& setting, const std::string& text, const std::vector<Frame>& frames,
                const nb::dict& constants, int threads) {
  FrameCells cells(frames, constants, threads);
  Column column(std::get<2>(frames.at(0)), frame_epoch, std::make_shared<SharedTexts>());
  const Group group = {compile_for(cells, *setting.engine, text), cells.first_result(),
                       static_cast<std::int32_t>(column.rows)};
  if (group.count == 0) return column;
  for (const Area& area : areas_read(group)) cells.load(area);

  const Rows rows = column.part(0, column.rows);
  Results results;
  // One row comes first, since an array in every row could fill the memory.
  for (const std::int32_t count : std::set{1, group.count}) {
    results = {rows.numbers.first(count), rows.tags.first(count)};
    const Group part = geometry::part_of(group, 0, count);
    Outcome outcome;
    while ((outcome = calculate(setting, part, cells, results)).status == Status::needs_cells) {
      cells.load(outcome.area);
    }
    if (outcome.status == Status::cycle) refuse("the formula depends on its own result");
    if (outcome.status != Status::done) refuse(outcome.message);
    if (!results.arrays.empty()) {
      refuse(
          "the formula gives an array, and a row holds one value; [@name] is the value in this "
          "row, and [name] the whole column");
    }
  }
  const nb::gil_scoped_release released;
  column.adopt(rows, cells.texts(), results);
  column.settle(CellFormat::Kind::general);
  return column;
}

}  // namespace

void bind_evaluate(nb::module_& module) { module.def("evaluate", evaluate); }

}  // namespace filldown::python
