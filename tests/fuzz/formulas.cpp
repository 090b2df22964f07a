// The targets that calculate a formula.

#include <cmath>

#include "fuzz/host.hpp"
#include "fuzz/targets.hpp"
#include "support/sheet.hpp"
#include "syntax/book.hpp"

namespace filldown::fuzz {
namespace {

constexpr Cell formula_cell = {.sheet = 0, .row = 2, .column = 7};
// More than the engine leaves to the general evaluator.
constexpr int planned_cells = 50;

// Every kind of value in A, numbers in B and C, and extreme ones in D.
class Sample final : public test::Sheet {
 public:
  Sample() {
    fill("A1", {Value::of_number(3), intern("3"), intern("apple"), intern(""), Value(),
                Value::of_boolean(true), Value::of_error(Error::na), intern("Größe*")});
    fill("B1", {1., 2., 2., 5., 8., 13., 21., 34.});
    fill("C1", {-100., 0.05, 0.5, 12., 45'000., 45'365., 60., 0.});
    fill("D1", {1e308, -1e308, 5e-324, 2147483648., -2147483649., 9007199254740992., 1e19, -0.});
    book_.names = {{"RATE", "$C$2"}, {"LOOP", "LOOP+1"}, {"TWICE", "LAMBDA(x,2*x)"}, {"UP", "A1"}};
  }

  const Resolver* resolver() const override { return &book_; }

 private:
  syntax::Book book_;
};

void check(Value value, const Results& results, const Cells& cells) {
  if (value.tag == Tag::number) require(std::isfinite(value.number), "a number is finite");
  if (value.tag == Tag::error) require(!to_string(value.error()).empty(), "an error has a name");
  if (value.tag == Tag::text) {
    require(results.text(value, cells.texts()).size() <= std::size_t{4} * 32'767,
            "a text fits a cell");
  }
}

void calculate(std::string_view text, Notation notation, const Cells& cells, CompileOptions options,
               int count) {
  options.resolver = cells.resolver();
  options.cell = formula_cell;
  options.limits = small_limits;
  const Expected<Tokens> tokens =
      parse(text, {formula_cell, notation, options.resolver, small_limits});
  const Expected<Formula> compiled =
      tokens ? engine().compile(*tokens, options) : tokens.diagnostic();
  if (!compiled) {
    require(!compiled.diagnostic().message.empty(), "a refusal has a message");
    require(compiled.diagnostic().position <= text.size(), "a refusal points into the text");
    return;
  }
  std::vector<double> numbers(count);
  std::vector<Tag> tags(count);
  Results results = {numbers, tags};
  const Outcome outcome = engine().evaluate({*compiled, formula_cell, count}, cells, results,
                                            {.backend = Backend::cpu});
  require(outcome.status == Status::done || outcome.status == Status::cycle, "a group ends");
  for (int i = 0; i < count; ++i) check(results[i], results, cells);
  for (const ArrayResult& array : results.arrays) {
    require(std::ssize(array.values) == std::int64_t{array.rows} * array.columns,
            "an array is whole");
    for (const Value value : array.values) check(value, results, cells);
  }
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace

void formula(std::string_view input) {
  static const Sample sample;
  CompileOptions options = {.array = take_prefix(input, "{")};
  Notation notation = take_prefix(input, "rc:") ? Notation::r1c1 : Notation::a1;
  if (input.starts_with("of:")) {
    notation = Notation::open_formula;
    options.dialect = Dialect::open_document();
  }
  calculate(input, notation, sample, options, input.ends_with(' ') ? planned_cells : 1);
}

void criteria(std::string_view input) {
  if (input.empty()) return;
  const auto choice = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  const Dialect dialect = {.open_formula = (choice & 1) != 0,
                           .match_whole_cell = (choice & 2) == 0,
                           .patterns = static_cast<Dialect::Patterns>((choice >> 2) % 3)};
  Sample sample;
  // The criterion is in E1 and in F, where it takes turns with the texts. Those are in A too.
  const Value criterion = sample.intern(take_line(input));
  sample.set("E1", criterion);
  sample.fill("F1", std::vector(8, criterion));
  for (int row = 8; row < 16 && !input.empty(); ++row) {
    const Value text = sample.intern(take_line(input));
    sample.set({.row = row, .column = 0}, text);
    sample.set({.row = row, .column = 5}, text);
  }
  const bool is_planned = (choice & 0x30) == 0x30;
  calculate(is_planned ? "=COUNTIF($A$1:$A$99,F1)&SUMIFS(B:B,A:A,$E$1)&MATCH(F1,$A$1:$A$99,0)"
                       : "=CHOOSE({1,2,3,4},COUNTIF(A1:A16,E1),MATCH(E1,A1:A16,0),SEARCH(E1,A9),"
                         "XMATCH(E1,A1:A16,2))",
            Notation::a1, sample, {.dialect = dialect, .array = !is_planned},
            is_planned ? planned_cells : 1);
}

}  // namespace filldown::fuzz
