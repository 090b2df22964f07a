#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "model/running.hpp"

namespace filldown::model_test {
namespace {

constexpr int first_row = 11;

std::string column_name(int column) {
  const std::string last(1, static_cast<char>('A' + column % 26));
  return column < 26 ? last : column_name(column / 26 - 1) + last;
}

/// A model of lines that are filled down or across, each from the inputs in A1:A4, a table in
/// C1:E8, and the lines before it. In a form:
///
///   x  a line's cell beside the formula     p  the one before that     o  the own line's
///   i  an input            k  a constant    t  the table's keys        v  its values
///   and the ranges of a line:  w whole, f whole without `$`, g growing, s shrinking, m sliding,
///   and h, the own line's earlier cells. The same letter twice takes two lines.
class RandomModel {
 public:
  RandomModel(unsigned seed, std::span<const char* const> forms)
      : random_(seed), is_across_(seed % 3 == 0), length_(seed % 2 == 0 ? 12 : 45) {
    entries = {{"A1", "1"},
               {"A2", "2"},
               {"A3", "0.1"},
               {"A4", seed % 4 == 0 ? "b" : "3"},
               {"C1:C8", "{-2;0;1;2;3;5;8;13}"},
               {"D1:D8", "{0.1;0.7;\"a\";1.3;TRUE;-4;#N/A;9}"},
               {"E1:E8", "{\"a\";\"b\";\"c\";\"B\";1;2;3;\"d\"}"}};
    entries[4].second.insert(0, "=");
    entries[5].second.insert(0, "=");
    entries[6].second.insert(0, "=");
    add_line("=MOD(ROW()*COLUMN(),7)/1");
    add_line("=SIN(ROW()+COLUMN())*$A$1+$A$2/3");
    for (int line = 0; line < 6; ++line) add_line(filled_in(forms[random_() % forms.size()]));
    outputs = cell(2, 1, true) + ':' + cell(lines_ - 1, length_, true);
  }

  Entries entries;
  std::string outputs;

 private:
  std::string cell(int line, int at, bool is_fixed = false) const {
    const std::string sign = is_fixed ? "$" : "";
    const int row = first_row + (is_across_ ? line : at);
    return sign + column_name(is_across_ ? at + 7 : line) + sign + std::to_string(row);
  }

  void add_line(const std::string& formula) {
    entries.emplace_back(cell(lines_, 0), "1.5");
    entries.emplace_back(cell(lines_, 1) + ':' + cell(lines_, length_), formula);
    ++lines_;
  }

  std::string filled_in(std::string_view form) {
    std::string formula = "=";
    bool is_quoted = false;
    for (const char c : form) {
      is_quoted = is_quoted != (c == '"');
      const int line = static_cast<int>(random_() % lines_);
      const auto range = [&](int of, int first, bool is_fixed, int last, bool ends_fixed) {
        return cell(of, first, is_fixed) + ':' + cell(of, last, ends_fixed);
      };
      switch (is_quoted ? ' ' : c) {
        case 'x': formula += cell(line, 1); break;
        case 'p': formula += cell(line, 0); break;
        case 'o': formula += cell(lines_, 0); break;
        case 'i': formula += "$A$" + std::to_string(1 + random_() % 4); break;
        case 'k': formula += std::to_string(1 + random_() % 3); break;
        case 't': formula += random_() % 3 == 0 ? "$E$1:$E$8" : "$C$1:$C$8"; break;
        case 'v': formula += "$D$1:$D$8"; break;
        case 'w': formula += range(line, 1, true, length_, true); break;
        case 'f': formula += range(line, 1, false, length_, false); break;
        case 'g': formula += range(line, 0, true, 1, false); break;
        case 's': formula += range(line, 1, false, length_, true); break;
        case 'm': formula += range(line, 0, false, 3, false); break;
        case 'h': formula += range(lines_, 0, true, 0, false); break;
        default: formula += c;
      }
    }
    return formula;
  }

  std::mt19937 random_;
  bool is_across_;
  int length_;
  int lines_ = 0;
};

constexpr const char* arithmetic[] = {"x*i+o/3",
                                      "MAX(0,o*(1+x/9)-i)",
                                      "IF(x>i,p,o-x)",
                                      "IFERROR(i/x,k)",
                                      "x^k-p",
                                      "-x*0",
                                      "NORM.INV(RAND(),i,1)+o",
                                      "RANDBETWEEN(1,6)*i",
                                      "CHOOSE(1+MOD(x,3),i,p,\"c\")",
                                      "ROUND(x*i,2)",
                                      "MEDIAN(k,x,i)",
                                      "AND(x>0,i>1)",
                                      "ATAN2(-1,-x*0)",
                                      "ISNUMBER(i)+ISBLANK(i)+(i=\"b\")",
                                      "AVERAGE(x,p,i)",
                                      "PMT(0.01,12,-x)"};
constexpr const char* totals[] = {"SUM(w)",
                                  "SUM(f)/9",
                                  "SUM(g)-x",
                                  "SUM(s,i,w)",
                                  "AVERAGE(m)",
                                  "AVERAGE(f)",
                                  "MAX(h)+x/4",
                                  "SUM(h)/9+i",
                                  "MIN(s)",
                                  "PRODUCT(m)",
                                  "COUNT(g)+COUNTA(w)",
                                  "OR(m)",
                                  "SUMSQ(f)",
                                  "AVERAGEA(w,v)",
                                  "SUMPRODUCT(w,w)",
                                  "SUMPRODUCT(f,f)",
                                  "SUMPRODUCT(g,g)",
                                  "SUMPRODUCT(m,m,m)",
                                  "SUMPRODUCT(f,w)",
                                  "COUNTIF(w,\">0\")",
                                  "COUNTIF(g,i)",
                                  "SUMIF(w,x,w)",
                                  "SUMIF(f,\">1\")",
                                  "SUMIFS(s,s,\"<>2\",s,k)",
                                  "AVERAGEIF(g,\"<3\",g)",
                                  "MAXIFS(w,w,x)",
                                  "COUNTIFS(w,\"<>1\",w,\"<2\")",
                                  "NPV(i/9,w)",
                                  "IRR(w)",
                                  "LARGE(w,k)",
                                  "RANK(x,w)",
                                  "STDEV(m)",
                                  "STDEV(w)*x",
                                  "SLOPE(w,w)",
                                  "1/x",
                                  "IF(x>1,\"a\",x)"};
constexpr const char* lookups[] = {"VLOOKUP(i,$C$1:$E$8,2,FALSE)",
                                   "VLOOKUP(x,$C$1:$E$8,k)",
                                   "INDEX(v,MATCH(i,t,0))",
                                   "MATCH(x,t)",
                                   "INDEX(w,1+MOD(INT(x),9))",
                                   "INDEX(w,k)*i",
                                   "INDEX($C$1:$E$8,i,k)",
                                   "XLOOKUP(i,t,v,x)",
                                   "LOOKUP(x,w,w)",
                                   "MATCH(k,w,0)",
                                   "XMATCH(x,t,1)",
                                   "INDEX({4,5,6},i)",
                                   "INT(x)+i",
                                   "INDEX(w,99)"};
constexpr const char* on_the_host[] = {"i&x",
                                       "LEN(TEXT(x,\"0.0\"))",
                                       "SUMIF(w,\">\"&x,w)",
                                       "SUMPRODUCT((w>x)*w)",
                                       "STDEV(g)",
                                       "SUM(OFFSET(x,0,0),$A$1:$A$9)/99",
                                       "SUM($C$1:INDEX(t,k))*x",
                                       "OFFSET(x,0,0)*i",
                                       "SUM(OFFSET($C$1,0,0,k))*x",
                                       "SUBTOTAL(9,g)",
                                       "INDIRECT(\"A2\")+x",
                                       "x*i+o/3",
                                       "SUM(OFFSET($A$1,0,0,k))+RAND()"};

struct Family {
  const char* name;
  std::span<const char* const> forms;
  bool has_kernel = true;
};

class Lanes : public testing::TestWithParam<Family> {
 protected:
  void check(unsigned seed, Backend backend) {
    const RandomModel random_model(seed, GetParam().forms);
    SCOPED_TRACE(testing::PrintToString(random_model.entries));
    std::mt19937 random(seed);
    const Row values = {0.0,   1.0, 2.0, 3.0,  -0.7,       2.5,
                        1e308, "b", "3", true, Error::ref, CellValue()};
    // Some shortcuts are only for blocks that have many rows.
    std::vector<Row> scenarios(9);
    for (Row& row : scenarios) {
      while (row.size() < 4) row.push_back(values[random() % (seed % 5 < 3 ? 7 : values.size())]);
    }
    Workbook book = book_of(random_model.entries);
    const auto model = book.compile(engine, std::vector{*book.find_area("A1:A4")},
                                    std::vector{*book.find_area(random_model.outputs)}, {backend});
    const Ran ran = run(*model, scenarios, {.first = 3, .seed = seed});
    const auto [on_device, on_cpu, recalculated] = ran.outcome.scenarios;
    slow_count += recalculated;
    if (backend == Backend::opencl && GetParam().has_kernel) {
      ASSERT_EQ(on_device, scenarios.size()) << ran.outcome.fallback_reason;
    }
    for (std::size_t k = 0; k < scenarios.size(); ++k) {
      const Row expected = set_recalculate_and_read(engine, book_of(random_model.entries), *model,
                                                    scenarios[k], {.seed = seed, .number = 3 + k});
      const auto [got, wanted] = std::ranges::mismatch(ran.rows[k], expected);
      if (got == ran.rows[k].end()) continue;
      const Cell cell = model->outputs()[got - ran.rows[k].begin()];
      ASSERT_EQ(*got, *wanted) << *book.formula(cell) << " in "
                               << book.address({0, cell.row, cell.column, 1, 1}) << " with "
                               << testing::PrintToString(scenarios[k]);
    }
  }

  Engine engine;
  std::uint64_t slow_count = 0;
};

TEST_P(Lanes, GiveTheBitsOfARecalculationOnTheCpu) {
  for (unsigned seed = 0; seed < 90 && !HasFatalFailure(); ++seed) check(seed, Backend::cpu);
  // Of 810 scenarios. A long group of host tasks is left to a batch.
  EXPECT_LE(slow_count, GetParam().has_kernel ? 0 : 200);
}

TEST_P(Lanes, GiveThemOnADevice) {
  for (unsigned seed = 0; seed < 3 && !HasFatalFailure(); ++seed) check(seed, Backend::opencl);
}

TEST(Iteration, EachScenarioOfABlockStopsAfterItsOwnRounds) {
  const Entries entries = {{"B1", "=D1"},    {"C1", "=B1"},
                           {"D1", "=E1*A1"}, {"E1", "=C1+1"},
                           {"F1", "=-F1*0"}, {"G1", "=G1/2+IF(A1>0.5,1/(A1-0.75),E1)"}};
  std::vector<Row> scenarios = {{0.0}, {-0.3}, {0.75}, {"x"}, {CellValue()}};
  for (int k = 1; k < 12; ++k) scenarios.push_back({k / 20.0});
  Engine engine;
  for (const Backend backend : {Backend::cpu, Backend::opencl}) {
    const Recalculation settings = {.backend = backend, .cycles = Cycles::iterate};
    Workbook book = book_of(entries);
    const auto model = book.compile(engine, std::vector{*book.find_area("A1")},
                                    std::vector{*book.find_area("B1:G1")}, settings);
    const Ran ran = run(*model, scenarios);
    const auto [on_device, on_cpu, recalculated] = ran.outcome.scenarios;
    EXPECT_EQ(backend == Backend::cpu ? on_cpu : on_device, scenarios.size());
    for (std::size_t k = 0; k < scenarios.size(); ++k) {
      EXPECT_EQ(ran.rows[k],
                set_recalculate_and_read(engine, book_of(entries), *model, scenarios[k], settings));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Random, Lanes,
                         testing::Values(Family{"Arithmetic", arithmetic}, Family{"Totals", totals},
                                         Family{"Lookups", lookups},
                                         Family{"OnTheHost", on_the_host, false}),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace filldown::model_test
