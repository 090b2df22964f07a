#include "formats/xlsx/sheet_writer.hpp"

#include <algorithm>

#include "formats/io/splicer.hpp"
#include "formats/io/text.hpp"
#include "formats/saved_formula.hpp"
#include "formats/xlsx/addresses.hpp"
#include "formats/xlsx/strings.hpp"
#include "workbook/contents.hpp"

namespace filldown::formats::xlsx {
namespace {

using workbook::CellState;

/// Finds cells in a sorted list of one sheet; at once, if they are asked for in its order.
class CellFinder {
 public:
  explicit CellFinder(std::span<const Cell> cells) : cells_(cells) {}

  /// The cell's place in the list, or null.
  const Cell* find(const CellSpan& span) {
    const std::int64_t wanted = rank_of(span);
    if (next_ > 0 && rank_of(cells_[next_ - 1]) >= wanted) next_ = 0;
    if (next_ < cells_.size() && rank_of(cells_[next_]) < wanted) {
      next_ = static_cast<std::size_t>(std::ranges::lower_bound(cells_, wanted, {}, rank_of<Cell>) -
                                       cells_.begin());
    }
    return next_ < cells_.size() && rank_of(cells_[next_]) == wanted ? &cells_[next_++] : nullptr;
  }

 private:
  template <class Place>
  static std::int64_t rank_of(const Place& place) {
    return std::int64_t{place.row} * max_columns + place.column;
  }

  std::span<const Cell> cells_;
  std::size_t next_ = 0;
};

/// With its colon.
std::string_view prefix_of(std::string_view start_tag) {
  for (std::size_t i = 1; i < start_tag.size() && start_tag[i] > ' '; ++i) {
    if (start_tag[i] == ':') return start_tag.substr(1, i);
  }
  return {};
}

class SheetWriter {
 public:
  SheetWriter(ByteSource& source, const SheetLayout& layout, const workbook::Model& model,
              std::span<const Cell> changed, std::optional<std::int64_t> dynamic_mark)
      : layout_(layout),
        model_(model),
        sheet_(changed.front().sheet),
        changed_(changed),
        dynamic_mark_(dynamic_mark),
        splicer_(source, out_) {}

  Expected<WrittenSheet> write() {
    const std::vector<Cell> inserts = find_inserts();
    inserts_ = inserts;
    for (const auto& master : layout_.shared_masters) {
      is_master_edited_.push_back(master && model_.state(*master).edited);
    }

    widen_dimension();
    const std::string prefix = reopen(*layout_.data);
    CellLog::Cursor cells(layout_.cells);
    CellFinder changed(changed_);
    for (const RowSpan& row : layout_.rows) {
      splicer_.copy_to(row.start_tag.begin);
      insert_rows_before(row.row, prefix);
      write_row(row, cells, changed);
      splicer_.copy_to(row.end_tag.end);
      packer_.drain(out_);
    }
    splicer_.copy_to(layout_.data->end_tag.begin);
    insert_rows_before(max_rows, prefix);
    close(*layout_.data, prefix, "sheetData");

    if (auto failure = splicer_.finish()) return *failure;
    return WrittenSheet{std::move(packer_).finish(out_), formulas_changed_};
  }

 private:
  /// The changed cells that the file has no element for. Only edits and arrays make any.
  std::vector<Cell> find_inserts() const {
    const workbook::Contents& contents = model_.contents();
    if (contents.edited.empty() && contents.formulas.array_areas().empty()) return {};
    std::vector<bool> is_present(changed_.size());
    CellLog::Cursor cells(layout_.cells);
    CellFinder finder(changed_);
    for (const RowSpan& row : layout_.rows) {
      for (std::uint32_t i = 0; i < row.cells; ++i) {
        if (const Cell* found = finder.find(cells.next()))
          is_present[found - changed_.data()] = true;
      }
    }
    std::vector<Cell> inserts;
    for (std::size_t i = 0; i < changed_.size(); ++i) {
      if (!is_present[i]) inserts.push_back(changed_[i]);
    }
    return inserts;
  }

  /// Streaming readers stop where the dimension does.
  void widen_dimension() {
    if (!layout_.dimension) return;
    Area area = *layout_.dimension;
    for (const Cell& cell : inserts_) area = workbook::hull(area, workbook::area_of(cell));
    if (area == *layout_.dimension) return;
    const std::string_view tag = splicer_.take(layout_.dimension_tag);
    append_open_tag(out_, tag, {"ref"});
    append_attribute("ref", workbook::area_address(area));
    out_ += tag.ends_with("/>") ? "/>" : ">";
  }

  /// Writes an element's start tag so that it can take children. Returns its prefix.
  std::string reopen(const ElementSpan& element,
                     std::initializer_list<std::string_view> dropped_attributes = {}) {
    const std::string_view tag = splicer_.take(element.start_tag);
    append_open_tag(out_, tag, dropped_attributes);
    out_ += '>';
    return std::string(prefix_of(tag));
  }

  void close(const ElementSpan& element, std::string_view prefix, std::string_view name) {
    splicer_.copy_to(element.end_tag.end);
    if (element.is_self_closing()) append_end_tag(prefix, name);
  }

  void write_row(const RowSpan& row, CellLog::Cursor& cells, CellFinder& changed) {
    const bool has_inserts = !inserts_.empty() && inserts_.front().row == row.row;
    // `spans` is a hint on which columns the row uses.
    const std::string prefix = has_inserts ? reopen(row, {"spans"}) : "";
    for (std::uint32_t i = 0; i < row.cells; ++i) {
      const CellSpan& span = cells.next();
      const Cell cell{sheet_, span.row, span.column};
      if (has_inserts) {
        splicer_.copy_to(span.start_tag.begin);
        insert_cells_before(row, span.column, prefix);
      }
      const bool is_orphan = span.master != 0 && is_master_edited_[span.master - 1];
      if (changed.find(span) || is_orphan) rewrite_cell(cell, span, is_orphan);
      if (has_inserts) splicer_.copy_to(span.end_tag.end);
    }
    if (!has_inserts) return;
    insert_cells_before(row, max_columns, prefix);
    close(row, prefix, "row");
  }

  void insert_rows_before(std::int32_t end, std::string_view prefix) {
    while (!inserts_.empty() && inserts_.front().row < end) {
      const std::int32_t row = inserts_.front().row;
      append_tag_name(prefix, "row");
      append_attribute("r", std::to_string(row + 1));
      out_ += '>';
      insert_cells_before({{}, row}, max_columns, prefix);
      append_end_tag(prefix, "row");
      packer_.drain(out_);
    }
  }

  void insert_cells_before(const RowSpan& row, std::int32_t end, std::string_view prefix) {
    for (; !inserts_.empty() && inserts_[0].row == row.row && inserts_[0].column < end;
         inserts_ = inserts_.subspan(1)) {
      const Cell cell = inserts_.front();
      const CellState state = model_.state(cell);
      append_tag_name(prefix, "c");
      append_attribute("r", workbook::cell_address(cell));
      const std::uint32_t style =
          row.style.value_or(layout_.column_styles.find(cell.column).value_or(0));
      if (style != 0) append_attribute("s", std::to_string(style));
      append_dynamic_mark(cell);
      append_type(state);
      out_ += '>';
      if (state.role == CellState::Role::formula) append_formula(cell, prefix);
      append_value(state, prefix);
      append_end_tag(prefix, "c");
    }
  }

  /// An orphan took its formula from a cell that was edited, and now needs its own.
  void rewrite_cell(Cell cell, const CellSpan& span, bool is_orphan) {
    const CellState state = model_.state(cell);
    const bool keeps_formula = !state.edited && !is_orphan && !has_resized_array(cell);

    // `vm` points to a rich value, such as a picture, that stood for the old value.
    const std::string_view tag = splicer_.take(span.start_tag);
    const std::string_view prefix = prefix_of(tag);
    if (state.edited) {
      append_open_tag(out_, tag, {"t", "vm", "cm"});
      append_dynamic_mark(cell);
    } else {
      append_open_tag(out_, tag, {"t", "vm"});
    }
    append_type(state);
    out_ += '>';

    if (keeps_formula) {
      splicer_.skip_to(span.formula.begin);
      splicer_.copy_to(span.formula.end);
    } else if (state.role == CellState::Role::formula) {
      append_formula(cell, prefix);
    } else if (span.formula.size() > 0) {
      formulas_changed_ = true;
    }
    splicer_.skip_to(span.content_end);
    append_value(state, prefix);
    close(span, prefix, "c");
  }

  bool has_resized_array(Cell cell) const {
    const auto loaded = layout_.arrays.find(cell);
    if (loaded == layout_.arrays.end()) return false;
    const auto array = model_.array(cell);
    return array && array->area != loaded->second;
  }

  void append_dynamic_mark(Cell cell) {
    const auto array = model_.array(cell);
    if (array && array->kind == workbook::ArrayKind::dynamic && dynamic_mark_) {
      append_attribute("cm", std::to_string(*dynamic_mark_));
    }
  }

  void append_formula(Cell cell, std::string_view prefix) {
    formulas_changed_ = true;
    append_tag_name(prefix, "f");
    if (const auto array = model_.array(cell)) {
      append_attribute("t", "array");
      append_attribute("ref", workbook::area_address(array->area));
    }
    out_ += '>';
    const std::string text = model_.formula(cell).value().text;
    append_escaped(out_, model_.state(cell).edited
                             ? saved_formula(text, {cell, Notation::a1, &model_.resolver()})
                             : text);
    append_end_tag(prefix, "f");
  }

  /// Constant text goes into the cell, so that the shared strings can stay as they are.
  static bool is_inline_text(const CellState& state) {
    return state.value.tag == Tag::text && state.role == CellState::Role::constant;
  }

  void append_type(const CellState& state) {
    switch (state.value.tag) {
      case Tag::text: append_attribute("t", is_inline_text(state) ? "inlineStr" : "str"); break;
      case Tag::boolean: append_attribute("t", "b"); break;
      case Tag::error: append_attribute("t", "e"); break;
      default: break;
    }
  }

  void append_value(const CellState& state, std::string_view prefix) {
    const Value value = state.value;
    if (is_inline_text(state)) {
      append_tag_name(prefix, "is");
      out_ += '>';
      append_text_element(prefix, "t", model_.text(value));
      append_end_tag(prefix, "is");
    } else if (value.tag == Tag::text) {
      append_text_element(prefix, "v", model_.text(value));
    } else if (value.tag == Tag::error) {
      append_text_element(prefix, "v", to_string(value.error()));
    } else if (value.tag != Tag::blank && prefix.empty()) {
      // Nearly all cells come this way, where fewer appends are worth a branch.
      out_.append("<v>");
      append_number(out_, value.number);
      out_.append("</v>");
    } else if (value.tag != Tag::blank) {
      append_tag_name(prefix, "v");
      out_ += '>';
      append_number(out_, value.number);
      append_end_tag(prefix, "v");
    }
  }

  void append_text_element(std::string_view prefix, std::string_view name, std::string_view text) {
    append_tag_name(prefix, name);
    if (trim(text).size() != text.size()) append_attribute("xml:space", "preserve");
    out_ += '>';
    append_escaped(out_, text);
    append_end_tag(prefix, name);
  }

  void append_tag_name(std::string_view prefix, std::string_view name) {
    out_ += '<';
    out_.append(prefix).append(name);
  }

  void append_attribute(std::string_view name, std::string_view value) {
    out_ += ' ';
    out_.append(name).append("=\"").append(value) += '"';
  }

  void append_end_tag(std::string_view prefix, std::string_view name) {
    out_.append("</").append(prefix).append(name) += '>';
  }

  const SheetLayout& layout_;
  const workbook::Model& model_;
  const std::int32_t sheet_;
  const std::span<const Cell> changed_;
  const std::optional<std::int64_t> dynamic_mark_;
  std::string out_;
  Splicer splicer_;
  Packer packer_;
  /// Those still to be written.
  std::span<const Cell> inserts_;
  std::vector<bool> is_master_edited_;
  bool formulas_changed_ = false;
};

}  // namespace

Expected<WrittenSheet> write_sheet(ByteSource& source, const SheetLayout& layout,
                                   const workbook::Model& model, std::span<const Cell> changed,
                                   std::optional<std::int64_t> dynamic_mark) {
  return SheetWriter(source, layout, model, changed, dynamic_mark).write();
}

}  // namespace filldown::formats::xlsx
