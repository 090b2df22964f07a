#include "bench/workloads.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace filldown::bench {
namespace {

Value number(double x) { return Value::of_number(x); }
Value cents(double x) { return number(std::round(x * 100) / 100); }

void one_column(Inputs& in) { in.reals('A', 0, 100); }

void four_columns(Inputs& in) {
  for (const char column : {'A', 'B', 'C', 'D'}) in.reals(column, 1, 100);
}

void seeded_column(Inputs& in) {
  one_column(in);
  in.start('B', 50);
}

void options(Inputs& in) {
  in.reals('A', 50, 150);     // spot
  in.reals('B', 50, 150);     // strike
  in.reals('C', 0.1, 3);      // years
  in.reals('D', 0.01, 0.08);  // rate
  in.reals('E', 0.1, 0.6);    // volatility
}

void blanks_and_zeros(Inputs& in) {
  in.fill('A', [](Random& r, int) { return r.chance(0.05) ? Value{} : number(r.real(0, 100)); });
  in.fill('B', [](Random& r, int) { return r.chance(0.05) ? Value{} : number(r.whole(0, 9)); });
  in.reals('C', 0, 1);
}

// Column A is the monthly payment or the yearly rate; B is the months and C the amount.
template <bool with_payment>
void loans(Inputs& in) {
  std::vector<std::array<double, 3>> rows(in.rows());
  Random r = in.random('A');
  for (auto& [first, months, amount] : rows) {
    const double rate = r.real(0.01, 0.12);
    months = 12 * r.whole(1, 30);
    amount = r.real(1e4, 5e5);
    first = with_payment ? amount * (rate / 12) / (1 - std::pow(1 + rate / 12, -months)) : rate;
  }
  for (const char column : {'A', 'B', 'C'}) {
    in.fill(column, in.rows(), [&](Random&, int row) { return number(rows[row][column - 'A']); });
  }
}

// Unsorted, unique keys; every lookup hits.
template <bool text_keys>
void price_list(Inputs& in) {
  constexpr int size = 10'000;
  std::vector<Value> keys;
  for (const int key : in.random('E').distinct(size, 1'000'000)) {
    keys.push_back(text_keys ? in.text(fmt::format("SKU{:06}", key)) : number(key));
  }
  in.fill('A', [&](Random& r, int) { return keys[r.whole(0, size - 1)]; });
  in.fill('E', size, [&](Random&, int row) { return keys[row]; });
  in.fill('F', size, [](Random& r, int) { return number(r.real(1, 500)); });
}

void ledger(Inputs& in) {
  in.wholes('A', 1, 1000);  // account
  in.wholes('B', 1, 12);    // month
  in.reals('C', 0, 1000);   // amount
  in.wholes('D', 1, 3650);  // day
}

void words(Inputs& in) {
  constexpr int size = 5000;
  Random letters = in.random('Z');
  std::vector<Value> vocabulary(size);
  for (Value& value : vocabulary) {
    std::string word(8, ' ');
    for (char& letter : word) letter = static_cast<char>(letters.whole('a', 'z'));
    value = in.text(word);
  }
  in.fill('A', [&](Random& r, int) { return vocabulary[r.whole(0, size - 1)]; });
  in.wholes('B', 1, 99'999);
}

// Quantity, price, discount and tax.
void invoices(Inputs& in) {
  constexpr std::array<double, 3> taxes = {0, 0.07, 0.19};
  in.wholes('A', 1, 100);
  in.fill('B', [](Random& r, int) { return cents(r.real(1, 200)); });
  in.fill('C', [](Random& r, int) { return cents(r.real(0, 0.3)); });
  in.fill('D', [&](Random& r, int) { return number(taxes[r.whole(0, 2)]); });
}

// Every payment exceeds the interest, so each loan is paid off and the next one begins.
void repayments(Inputs& in) {
  in.reals('A', 0.01, 0.12);
  in.reals('B', 2600, 3000);
  in.start('E', 250'000);
}

}  // namespace

bool Workload::has_window() const {
  return std::any_of(formulas.begin(), formulas.end(), [](const FormulaColumn& formula) {
    return formula.text.find("{w}") != std::string::npos;
  });
}

std::string substitute(std::string text, std::string_view placeholder, std::string_view value) {
  for (auto at = text.find(placeholder); at != std::string::npos;
       at = text.find(placeholder, at + value.size())) {
    text.replace(at, placeholder.size(), value);
  }
  return text;
}

std::vector<Workload> standard_workloads() {
  const std::string arith = "A{r}*B{r}+C{r}/D{r}-1.5";
  const std::string call_price =
      substitute("A{r}*NORMSDIST({d1})-B{r}*EXP(-D{r}*C{r})*NORMSDIST({d1}-E{r}*SQRT(C{r}))",
                 "{d1}", "(LN(A{r}/B{r})+(D{r}+E{r}*E{r}/2)*C{r})/(E{r}*SQRT(C{r}))");
  const std::string vlookup = "VLOOKUP(A{r},$E$2:$F$10001,2,FALSE)";
  const std::vector<FormulaColumn> invoice = {
      {'E', "A{r}*B{r}"}, {'F', "E{r}*C{r}"},     {'G', "E{r}-F{r}"}, {'H', "G{r}*D{r}"},
      {'I', "G{r}+H{r}"}, {'J', "A{r}*0.35+2.5"}, {'K', "I{r}+J{r}"}, {'L', "K{r}/A{r}"}};
  std::vector<FormulaColumn> rounded_invoice = invoice;
  rounded_invoice.push_back({'M', "ROUND(K{r},2)"});
  rounded_invoice.push_back({'N', "IF(M{r}>5000,M{r}*0.98,M{r})"});

  return {
      {"arith", {{'E', arith}}, four_columns},
      {"black_scholes", {{'F', call_price}}, options},
      {"branchy",
       {{'D',
         "IF(AND(A{r}>20,C{r}<0.8),IFERROR(ROUND(A{r}/B{r},2),-1),"
         "IF(A{r}>10,ROUND(A{r}*C{r},1),0))"}},
       blanks_and_zeros},
      {"pmt", {{'D', "PMT(A{r}/12,B{r},-C{r})"}}, loans<false>},
      {"rate", {{'D', "RATE(B{r},-A{r},C{r})"}}, loans<true>},
      {"moving_avg", {{'B', "AVERAGE(A{r}:A{w})"}}, one_column},
      {"moving_stdev", {{'B', "STDEV(A{r}:A{w})"}}, one_column},
      {"running_sum", {{'B', "SUM($A$2:A{r})"}}, one_column},
      {"vlookup_num", {{'B', vlookup}}, price_list<false>},
      {"vlookup_text", {{'B', vlookup}}, price_list<true>},
      {"sumifs", {{'D', "SUMIFS($C$2:$C${z},$A$2:$A${z},A{r},$B$2:$B${z},B{r})"}}, ledger},
      {"rank", {{'B', "RANK(A{r},$A$2:$A${z})"}}, one_column},
      {"recurrence", {{'B', "B{p}*0.94+A{r}*0.06"}}, seeded_column},
      {"text", {{'C', R"(UPPER(LEFT(A{r},3))&"-"&B{r})"}}, words},
      {"chain", invoice, invoices},
      {"end_to_end", rounded_invoice, invoices},
      {"loan_schedule",
       {{'C', "E{p}*A{r}/12"},
        {'D', "MIN(E{p},B{r}-C{r})"},
        {'E', "IF(E{p}>D{r},E{p}-D{r},250000)"}},
       repayments},
      {"monte_carlo",
       {{'F',
         "EXP(-D{r}*C{r})*MAX(0,A{r}*EXP((D{r}-E{r}*E{r}/2)*C{r}"
         "+E{r}*SQRT(C{r})*NORMSINV(RAND()))-B{r})"}},
       options},
      {"banded_sumifs",
       {{'E', R"(SUMIFS($C$2:$C${z},$D$2:$D${z},">="&D{r}-30,$D$2:$D${z},"<="&D{r}))"}},
       ledger},
      {.name = "small_groups",
       .formulas = {{'E', "A{r}*B{r}*(1+{g}/1000)"},
                    {'F', "IF(E{r}>{g},ROUND(E{r}*C{r},2),0)"},
                    {'G', "SUM(E{r}:F{r})*D{r}"},
                    {'H', "MAX(G{r}-{g},0)/A{r}"}},
       .fill = invoices,
       .most_rows = 10'000,
       .group_rows = 20},
      {.name = "one_row", .formulas = {{'E', arith}}, .fill = four_columns, .most_rows = 1},
  };
}

}  // namespace filldown::bench
