#include "bench/models.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace filldown::bench {
namespace {

/// From `low` to `high`, or else one of some texts.
struct Input {
  double low = 0;
  double high = 0;
  bool is_whole = false;
  std::vector<std::string> texts = {};
};

/// Of one sheet. Its inputs are in Z1 and below, and its outputs in Y1:Y2.
struct Design {
  std::vector<Input> inputs;
  /// Ranges, each with what is typed there.
  std::vector<std::pair<std::string, std::string>> entries;
  Recalculation settings = {};
};

/// Thirty years of random monthly returns, with a fixed withdrawal.
Design savings() {
  return {{{8e4, 2e5}, {300, 700}, {0.003, 0.006}, {0.02, 0.05}},
          {{"B2", "=Z1"},
           {"A3:A362", "=NORM.INV(RAND(),$Z$3,$Z$4)"},
           {"B3:B362", "=MAX(0,B2*(1+A3)-$Z$2)"},
           {"Y1", "=B362"},
           {"Y2", "=COUNTIF(B3:B362,\">0\")"}}};
}

/// Ten years of cash flow, across, with their worth and their rate of return.
Design dcf() {
  return {{{0.02, 0.15}, {0.18, 0.3}, {0.15, 0.3}, {0.07, 0.12}, {0.01, 0.03}, {1200, 2500}},
          {{"B1", "0"},
           {"B3", "1000"},
           {"B7", "400"},
           {"B9", "100"},
           {"B11", "=-Z6"},
           {"C1:L1", "=B1+1"},
           {"C2:L2", "=$Z$1+($Z$5-$Z$1)*(C1-1)/9"},
           {"C3:L3", "=B3*(1+C2)"},
           {"C4:L4", "=C3*$Z$2"},
           {"C5:L5", "=C3*0.05"},
           {"C6:L6", "=B7*0.15"},
           {"C7:L7", "=B7+C5-C6"},
           {"C8:L8", "=MAX(0,C4-C6)*$Z$3"},
           {"C9:L9", "=C3*0.1"},
           {"C10:L10", "=C4-C5-C8-(C9-B9)"},
           {"C11:L11", "=C10+IF(C1=10,C10*(1+$Z$5)/($Z$4-$Z$5),0)"},
           {"Y1", "=NPV(Z4,C11:L11)"},
           {"Y2", "=IRR(B11:L11)"}}};
}

/// Seven years of repaying debt, with interest on the average balance: a cycle in each year.
Design buyout() {
  return {{{0, 0.1}, {0.04, 0.1}, {3, 6.5}, {7, 12}},
          {{"B1", "100"},
           {"B6", "=B1*Z3"},
           {"B7", "0"},
           {"C1:I1", "=B1*(1+$Z$1)"},
           {"C2:I2", "=AVERAGE(B6:C6)*$Z$2"},
           {"C3:I3", "=MAX(0,C1*0.8-C2)*0.25"},
           {"C4:I4", "=C1*0.75-C2-C3"},
           {"C5:I5", "=MIN(B6,C4)"},
           {"C6:I6", "=B6-C5"},
           {"C7:I7", "=B7+C4-C5"},
           {"Y1", "=(I1*Z4-I6+I7)/(B1*(10-Z3))"},
           {"Y2", "=Y1^(1/7)-1"}},
          {.cycles = Cycles::iterate, .max_change = 1e-9}};
}

/// Twenty years of a life policy by the month, from a table of mortality.
Design term_life() {
  return {
      {{20, 60, true}, {.texts = {"F", "M"}}, {10, 20, true}, {5e4, 1e6}, {20, 200}},
      {{"L1:M1", "={\"F\",\"M\"}"},
       {"K2:K102", "=ROW()-2"},
       {"L2:L102", "=0.00005*1.095^K2*0.7"},
       {"M2:M102", "=0.00005*1.095^K2"},
       {"A2", "0"},
       {"E2", "1"},
       {"A3:A242", "=A2+1"},
       {"B3:B242", "=INT((A3-1)/12)"},
       {"C3:C242",
        "=1-(1-INDEX($L$2:$M$102,MATCH($Z$1+B3,$K$2:$K$102,0),MATCH($Z$2,$L$1:$M$1,0)))^(1/12)"},
       {"D3:D242", "=1-(1-MAX(0.1-0.02*B3,0.02))^(1/12)"},
       {"E3:E242", "=IF(A3>=$Z$3*12,0,E2*(1-C3)*(1-D3))"},
       {"F3:F242", "=E2*C3*$Z$4"},
       {"G3:G242", "=E2*($Z$5-5*1.02^B3)-F3"},
       {"H3:H242", "=1.03^(-A3/12)"},
       {"Y1", "=SUMPRODUCT(G3:G242,H3:H242)"},
       {"Y2", "=SUMPRODUCT(F3:F242,H3:H242)"}}};
}

/// The price of a car's insurance, from two tables.
Design quote() {
  Input region;
  for (int i = 0; i < 200; ++i) region.texts.push_back(fmt::format("Region {}", i));
  return {{region, {17, 85, true}, {0, 5, true}, {2e3, 9e4}},
          {{"D1:D200", "=\"Region \"&ROW()-1"},
           {"E1:E200", "=0.8+MOD(ROW()-1,37)/50"},
           {"G1:H6", "={17,2.4;21,1.8;25,1.3;30,1;50,0.9;70,1.2}"},
           {"A1", "=150+SQRT(Z4)*2.1"},
           {"A2", "=VLOOKUP(Z1,D1:E200,2,FALSE)"},
           {"A3", "=VLOOKUP(Z2,G1:H6,2)"},
           {"A4", "=CHOOSE(MIN(Z3,3)+1,0.85,1.1,1.45,2)"},
           {"A5", "=PRODUCT(A1:A4)"},
           {"A6", "=IF(AND(Z2<25,Z4>40000),A5*0.3,0)"},
           {"A7", "=MEDIAN(250,A5+A6,5000)"},
           {"A8", "=A7*1.12"},
           {"Y1", "=ROUND(A8,2)"},
           {"Y2", "=PMT(0.01,12,-Y1)"}}};
}

Expected<Workbook> book_of(const Design& design) {
  Workbook book;
  if (const auto sheet = book.add_sheet("Model"); !sheet) return sheet.diagnostic();
  auto entries = design.entries;
  for (std::size_t i = 0; const Input& input : design.inputs) {
    entries.emplace_back(fmt::format("Z{}", ++i),
                         input.texts.empty() ? fmt::format("{}", input.high) : input.texts.front());
  }
  for (const auto& [address, typed] : entries) {
    if (auto problem = book.enter({*book.find_area(address)}, typed)) return *problem;
  }
  return book;
}

}  // namespace

Model standard_model(std::string_view name, std::size_t count, std::uint64_t seed) {
  constexpr std::array designs = {savings, dcf, buyout, term_life, quote};
  const Design design =
      designs.at(std::ranges::find(standard_models, name) - standard_models.begin())();
  constexpr int input_column = 25;
  Model model = {[design] { return book_of(design); }, design.settings};
  model.outputs = {{0, 0, input_column - 1, 2, 1}};
  model.count = count;
  std::mt19937_64 random(seed);
  for (const auto& [low, high, is_whole, texts] : design.inputs) {
    model.inputs.push_back({0, static_cast<int>(model.inputs.size()), input_column, 1, 1});
    cli::ValueColumn& column = model.columns.emplace_back(count);
    std::uniform_real_distribution<double> between(low, is_whole ? high + 1 : high);
    for (std::size_t k = 0; k < count; ++k) {
      const double x = is_whole ? std::floor(between(random)) : between(random);
      const Value value =
          texts.empty() ? Value::of_number(x) : model.texts->intern(texts[random() % texts.size()]);
      column.numbers[k] = value.number;
      column.tags[k] = value.tag;
    }
  }
  return model;
}

}  // namespace filldown::bench
