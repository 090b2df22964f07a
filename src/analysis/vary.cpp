// The short forms of distributions, which become formulas that any spreadsheet can calculate.

#include <algorithm>
#include <cmath>

#include "filldown/geometry.hpp"
#include "filldown/simulation.hpp"
#include "formats/io/text.hpp"
#include "workbook/typed_formula.hpp"

namespace filldown {
namespace analysis {
namespace {

using formats::trim;
using Words = std::vector<std::string>;

constexpr std::int64_t most_discrete_values = 250;
constexpr double implausible_logarithm = 100;

struct ShortForm {
  std::string_view name;
  std::string_view parameters;
  /// `$0` is the first argument. Empty for `discrete`.
  std::string_view formula;
  /// Whether the arguments must be in order. If not, the last must be above 0.
  bool are_bounds = false;
};

constexpr ShortForm short_forms[] = {
    {"normal", "mean, deviation", "NORM.INV(RAND(),$0,$1)"},
    {"lognormal", "mean, deviation", "LOGNORM.INV(RAND(),$0,$1)"},
    {"uniform", "least, most", "$0+($1-$0)*RAND()", true},
    // A side by its area, and then a place on that side.
    {"triangular", "least, likeliest, most",
     "$1+(IF(RAND()*($2-$0)<$1-$0,$0,$2)-$1)*(1-SQRT(RAND()))", true},
    {"pert", "least, likeliest, most",
     "BETA.INV(RAND(),1+4*($1-$0)/($2-$0),1+4*($2-$1)/($2-$0),$0,$2)", true},
    {"discrete", "{values}, {weights}", ""},
};

/// What the brackets at both ends of a text hold, cut at commas and semicolons. Nothing if they are
/// not one pair.
Words items_in(std::string_view bracketed) {
  Words items;
  char quote = 0;
  int depth = 0;
  for (std::size_t at = 0, start = 1; at < bracketed.size(); ++at) {
    const char c = bracketed[at];
    if (quote != 0 || c == '"' || c == '\'') {
      quote = quote == 0 ? c : quote == c ? '\0' : quote;
      continue;
    }
    depth += int{c == '(' || c == '{' || c == '['} - int{c == ')' || c == '}' || c == ']'};
    if (depth == 0 || (depth == 1 && (c == ',' || c == ';'))) {
      items.emplace_back(trim(bracketed.substr(start, at - start)));
      start = at + 1;
    }
    if (depth == 0) return start == bracketed.size() ? items : Words();
  }
  return {};
}

std::string numeral(double x) {
  std::string text;
  formats::append_number(text, x);
  return text;
}

/// A number as a formula reads it, so that `1/2` is no date.
std::optional<double> plain_number(std::string_view text) {
  const std::optional<double> number =
      formats::parse_number(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (number && !std::isfinite(*number)) return {};
  return number && text.ends_with('%') ? *number / 100 : number;
}

/// With a serial number for each date such as `2024-01-31`, which a formula would subtract.
Words with_serials(Words words, const Dialect& dialect) {
  for (std::string& word : words) {
    if (word.size() < 10 || word.find_first_not_of("0123456789") != 4 || word[4] != '-' ||
        word[7] != '-') {
      continue;
    }
    if (const auto serial = read_number(word, dialect)) word = numeral(*serial);
  }
  return words;
}

Expected<std::string> continuous_formula(const ShortForm& form, const Words& arguments) {
  std::vector<double> known;
  for (const std::string& argument : arguments) {
    if (const auto number = plain_number(argument)) known.push_back(*number);
  }
  if (form.are_bounds && (!std::ranges::is_sorted(known) ||
                          (known.size() == arguments.size() && known.front() == known.back()))) {
    return Diagnostic{.message = "the numbers must rise: " + std::string(form.parameters)};
  }
  if (!form.are_bounds && plain_number(arguments.back()).value_or(1) <= 0) {
    return Diagnostic{.message = "the deviation must be above 0"};
  }
  // Other programs take the mean of the number itself.
  if (form.name == "lognormal" && plain_number(arguments.front()) >= implausible_logarithm) {
    return Diagnostic{.message =
                          "the mean and the deviation are those of the logarithm, as in "
                          "lognormal(LN(25000), 20%)"};
  }
  std::string formula;
  for (std::size_t at = 0; at < form.formula.size(); ++at) {
    if (form.formula[at] != '$') {
      formula += form.formula[at];
      continue;
    }
    const std::string& argument = arguments[form.formula[++at] - '0'];
    const bool is_bare = argument.find_first_of("+-*/^&<>= ") == std::string::npos;
    formula += is_bare ? argument : '(' + argument + ')';
  }
  return formula;
}

/// As a formula on this sheet reads the address or the name.
Expected<Area> area_seen_from(const Workbook& book, std::int32_t sheet, const std::string& text) {
  const std::string a1 = book.address({sheet, 0, 0, 1, 1});
  const Expected<Area> area = book.find_area(a1.substr(0, a1.rfind('!') + 1) + text);
  return area ? area : book.find_area(text);
}

/// The elements of an array or the constants of a range, as a formula on the sheet writes them.
Expected<Words> elements_of(const Workbook& book, std::int32_t sheet, const std::string& argument) {
  if (argument.starts_with('{')) return with_serials(items_in(argument), book.dialect());
  const Expected<Area> area = area_seen_from(book, sheet, argument);
  if (!area || geometry::cell_count(*area) > most_discrete_values) {
    return Diagnostic{.message =
                          "write discrete({1,2,3}, {20%,50%,30%}), or name ranges of at "
                          "most 250 cells"};
  }
  Words elements;
  for (std::int32_t i = 0; i < geometry::cell_count(*area); ++i) {
    const Cell cell = {area->sheet, area->row + i / area->columns,
                       area->column + i % area->columns};
    const CellValue value = book.value(cell);
    if (book.formula(cell) || std::holds_alternative<std::monostate>(value)) {
      return Diagnostic{.message = book.address(geometry::area_of(cell)) + " holds no constant"};
    }
    elements.push_back(workbook::literal_of(value));
  }
  return elements;
}

Expected<std::string> discrete_formula(const Workbook& book, std::int32_t sheet,
                                       const Words& arguments) {
  const Expected<Words> values = elements_of(book, sheet, arguments.front());
  if (!values) return values.diagnostic();
  const Expected<Words> weights = arguments.size() > 1 ? elements_of(book, sheet, arguments.back())
                                                       : Words(values->size(), "1");
  if (!weights) return weights.diagnostic();
  if (values->size() != weights->size() || std::ssize(*values) > most_discrete_values) {
    return Diagnostic{.message = "there must be a weight for each value, and at most 250"};
  }
  std::string starts;
  std::string choices;
  double total = 0;
  for (std::size_t i = 0; i < values->size(); ++i) {
    const double weight = plain_number((*weights)[i]).value_or(-1);
    if (weight < 0) return Diagnostic{.message = "a weight is a number, and not below 0"};
    if ((*values)[i].empty()) return Diagnostic{.message = "a value is missing"};
    if (weight == 0) continue;
    starts += ',' + numeral(total);
    choices += ',' + (*values)[i];
    total += weight;
  }
  if (total == 0) return Diagnostic{.message = "some weight must be above 0"};
  return "CHOOSE(MATCH(RAND()*" + numeral(total) + ",{" + starts.substr(1) + "})" + choices + ')';
}

Expected<std::string> formula_for(const Workbook& book, std::int32_t sheet, std::string_view text) {
  const std::size_t open = std::min(text.find('('), text.size());
  const std::string name = formats::lower_case(std::string(trim(text.substr(0, open))));
  const auto* const form = std::ranges::find(short_forms, name, &ShortForm::name);
  if (form == std::end(short_forms)) return std::string(text);
  const Words arguments = with_serials(items_in(text.substr(open)), book.dialect());
  const auto wanted = std::ranges::count(form->parameters, ',') + 1;
  const bool is_discrete = form->formula.empty();
  if ((std::ssize(arguments) != wanted && !(is_discrete && arguments.size() == 1)) ||
      std::ranges::count(arguments, "") > 0) {
    return Diagnostic{Diagnostic::Cause::argument_count,
                      "write " + name + '(' + std::string(form->parameters) + "), by itself"};
  }
  return is_discrete ? discrete_formula(book, sheet, arguments)
                     : continuous_formula(*form, arguments);
}

}  // namespace
}  // namespace analysis

std::optional<Diagnostic> vary(Workbook& book, const Target& target,
                               std::string_view distribution) {
  // Each formula that used it would draw a number of its own.
  if (!target.constant.empty()) {
    return Diagnostic{.message = "it is a named constant, and only cells can vary"};
  }
  distribution = formats::trim(distribution);
  if (distribution.starts_with('=')) distribution.remove_prefix(1);
  const Expected<std::string> formula =
      analysis::formula_for(book, target.area.sheet, formats::trim(distribution));
  if (!formula) return formula.diagnostic();
  return book.enter(target, '=' + *formula);
}

}  // namespace filldown
