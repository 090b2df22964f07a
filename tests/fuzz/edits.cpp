// What users type, and the tables that they save.

#include <cmath>
#include <fstream>
#include <sstream>

#include "cli/scenario_table.hpp"
#include "filldown/geometry.hpp"
#include "filldown/simulation.hpp"
#include "fuzz/host.hpp"
#include "fuzz/targets.hpp"

namespace filldown::fuzz {
namespace {

using Fields = std::vector<std::vector<std::string>>;

// Row 1 of Data has a number, a date, a share, a text, a code and a formula.
constexpr std::string_view sample_parts = R"(@@book
<workbook><sheets><sheet name="Data" id="1"/><sheet name="Jan 24" id="2"/></sheets><definedNames>
<definedName name="rate">Data!$A$1</definedName><definedName name="tax">0.25</definedName>
<definedName name="flows">Data!$A$1:$C$1</definedName><definedName name="twice">rate*2</definedName>
</definedNames></workbook>@@_rels/book.rels
<R><Relationship Id="1" Type="worksheet" Target="sheet"/><Relationship Type="styles" Target="styles"/>
<Relationship Id="2" Type="worksheet" Target="empty"/></R>@@styles
<styleSheet><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="49"/></cellXfs>
</styleSheet>@@empty
<worksheet><sheetData/></worksheet>@@sheet
<worksheet><sheetData><row><c><v>2</v></c><c s="1"><v>45000</v></c><c s="2"><v>0.5</v></c>
<c s="3" t="str"><v>north</v></c><c t="str"><v>007</v></c><c><f>rate*tax</f></c></row></sheetData>
<mergeCells><mergeCell ref="A3:B4"/></mergeCells></worksheet>)";

Workbook sample_book() {
  static const std::string bytes = [] {
    const Folder folder;
    write_workbook(folder.path() / "book", sample_parts);
    std::ostringstream file;
    file << std::ifstream(folder.path() / "book", std::ios::binary).rdbuf();
    return file.str();
  }();
  Expected<Workbook> book = Workbook::open_bytes(bytes, "book.xlsx", small_limits);
  require(static_cast<bool>(book), "the sample opens");
  return *std::move(book);
}

// None if the text is refused.
std::optional<Fields> fields_in(const std::string& text) {
  std::istringstream stream(text);
  cli::CsvReader reader(stream);
  Fields fields;
  while (const Expected<cli::CsvRows> rows = reader.next()) {
    if (rows->size() == 0) return fields;
    for (std::size_t row = 0; row < rows->size(); ++row) {
      fields.emplace_back();
      for (std::size_t column = 0; column < rows->width(row); ++column) {
        fields.back().emplace_back(rows->field(row, column));
      }
    }
  }
  return {};
}

void cut_in_the_middle(std::string_view input) {
  const std::string start = "sep=,\n";
  const std::string blanks((1 << 20) - start.size() - input.size() / 2, ' ');
  require(fields_in(start + blanks + std::string(input)) == fields_in(start + std::string(input)),
          "rows do not depend on where the reader pauses");
}

void pass_through(const cli::ScenarioTable& table, const cli::CsvRows& rows) {
  std::string text = "sep=,\n";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < table.headings().size(); ++column) {
      table.append_field(text, rows.field(row, column));
    }
    text += "result\r\n";
  }
  const std::optional<Fields> written = fields_in(text);
  require(written && written->size() == rows.size(), "the results have each row");
  for (const std::vector<std::string>& row : *written) {
    require(row.size() == table.headings().size() + 1, "the results have each column");
  }
}

}  // namespace

void scenarios(std::string_view input) {
  if (input.ends_with(' ')) cut_in_the_middle(input);
  static const Workbook book = sample_book();
  std::istringstream stream{std::string(input)};
  cli::CsvReader reader(stream);
  const Expected<cli::CsvRows> rows = reader.next();
  if (!rows) return;
  const auto table = cli::ScenarioTable::open(*rows, reader.separator(), book);
  const cli::Batch batch = {*rows, 1, rows->size() - 1};
  if (!table || table->check_widths(batch)) return;
  InternedTexts texts;
  for (const cli::ScenarioTable::Column& column : table->inputs()) {
    const Expected<cli::ValueColumn> values = table->read(batch, column, texts);
    if (!values) continue;
    for (const double x : values->numbers) require(std::isfinite(x), "a number is finite");
  }
  pass_through(*table, *rows);
}

void edit(std::string_view input) {
  Workbook book = sample_book();
  const Expected<Target> target = book.find_target(take_line(input));
  if (!target || geometry::cell_count(target->area) > 20) return;
  const std::string before = book.entry(*target);
  if (book.enter(*target, input)) {
    return require(book.entry(*target) == before, "a refusal changes nothing");
  }
  // Once it holds a formula, a cell is only replaced if its sheet is named.
  Target named = *target;
  named.is_sheet_assumed = false;
  const std::string shown = book.entry(named);
  if (book.enter(named, shown)) return;
  require(book.entry(named) == shown, "what a cell shows means the same when it is typed");
}

void distribution(std::string_view input) {
  Workbook book = sample_book();
  const Target target = {{0, 5, 0, 1, 1}};
  if (vary(book, target, input)) {
    return require(book.entry(target).empty(), "a refusal changes nothing");
  }
  require(book.entry(target).starts_with('='), "a distribution is a formula");
  book.recalculate(engine(), {.backend = Backend::cpu}, {}, 1);
}

}  // namespace filldown::fuzz
