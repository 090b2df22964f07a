#include <fmt/core.h>

#include <utility>

#include "bench/workloads.hpp"

namespace filldown::bench {
namespace {

Value mixed_value(Inputs& in, Random& random) {
  switch (random.whole(0, 19)) {
    case 0: return {};
    case 1: return Value::of_boolean(random.chance(0.5));
    case 2: return in.text(random.chance(0.5) ? "12.5" : "none");
    case 3: return Value::of_error(Error::na);
    default: return Value::of_number(random.real(-100, 100));
  }
}

// The columns that `formula_help` describes.
void random_columns(Inputs& in) {
  const int n = in.rows();
  const std::vector<int> order = in.random('G').distinct(n, n);
  const auto key = [&](int k) { return in.text(fmt::format("SKU{:07}", k)); };

  for (const char column : {'A', 'B', 'C', 'D'}) in.reals(column, 1, 100);
  in.wholes('E', 1, 1000);
  in.wholes('F', 1, 12);
  in.fill('G', n, [&](Random&, int row) { return Value::of_number(order[row] + 1); });
  in.wholes('H', 1, n);
  in.fill('I', [](Random&, int row) { return Value::of_number(row + 1); });
  in.fill('J', n, [&](Random&, int row) { return key(order[row]); });
  in.fill('K', [&](Random& r, int) { return key(r.whole(0, n - 1)); });
  in.reals('L', 0.999, 1.001);
  in.fill('M', [&](Random& r, int) { return mixed_value(in, r); });
  in.fill('N', [&](Random& r, int) { return in.text(fmt::format("SKU*{:02}", r.whole(0, 19))); });
  in.fill('O', [&](Random& r, int) { return key(r.whole(0, 999)); });
}

// Two adjacent columns whose products neither overflow nor vanish.
void factors(Inputs& in) {
  for (const char column : {'A', 'B'}) in.reals(column, 0.999, 1.001);
}

struct Named {
  const char* name;
  const char* text;
};

// {x} and {y} are ranges of the same shape.
constexpr Named aggregates[] = {
    {"sum", "SUM({x})"},         {"count", "COUNT({x})"},
    {"average", "AVERAGE({x})"}, {"min", "MIN({x})"},
    {"product", "PRODUCT({x})"}, {"sumsq", "SUMSQ({x})"},
    {"stdev", "STDEV({x})"},     {"correl", "CORREL({x},{y})"},
    {"slope", "SLOPE({x},{y})"}, {"sumproduct", "SUMPRODUCT({x},{y})"},
    {"median", "MEDIAN({x})"},   {"percentile", "PERCENTILE({x},0.9)"},
    {"large", "LARGE({x},3)"},   {"rank", "RANK(A{r},{x})"},
};

// {0} and {1} are the first and last columns.
constexpr Named windows[] = {
    {"fixed", "${0}$2:${1}${z}"},
    {"growing", "${0}$2:{1}{r}"},
    {"shrinking", "{0}{r}:${1}${z}"},
    {"sliding", "{0}{r}:{1}{w}"},
};

// [A] is all the data of column A.
constexpr Named others[] = {
    {"vlookup_exact", "VLOOKUP(H{r},$G$2:$I${z},3,FALSE)"},
    {"vlookup_exact_text", "VLOOKUP(K{r},$J$2:$L${z},3,FALSE)"},
    {"vlookup_sorted", "VLOOKUP(H{r}+0.5,$I$2:$L${z},4)"},
    {"vlookup_wildcard", "VLOOKUP(N{r},$J$2:$L${z},3,FALSE)"},
    {"vlookup_text_result", "VLOOKUP(H{r},$G$2:$J${z},4,FALSE)"},
    {"vlookup_varying_column", "VLOOKUP(H{r},$G$2:$I${z},1+MOD(F{r},3),FALSE)"},
    {"hlookup_sorted", "HLOOKUP(A{r},$A$2:$D${z},H{r})"},
    {"lookup_sorted", "LOOKUP(H{r}+0.5,[I],[A])"},
    {"match_exact", "MATCH(H{r},[G],0)"},
    {"match_sorted", "MATCH(H{r}+0.5,[I],1)"},
    {"xmatch_exact_text", "XMATCH(K{r},[J])"},
    {"xmatch_next_smaller", "XMATCH(H{r}+0.5,[G],-1)"},
    {"xlookup_exact", "XLOOKUP(H{r},[G],[A])"},
    {"xlookup_last", "XLOOKUP(E{r},[E],[A],0,0,-1)"},
    {"xlookup_wildcard", "XLOOKUP(N{r},[J],[A],0,2)"},
    {"index_match", "INDEX([A],MATCH(K{r},[J],0))"},

    {"countif_equal", "COUNTIF([H],H{r})"},
    {"countif_less", R"(COUNTIF([A],"<"&B{r}))"},
    {"countif_growing", "COUNTIF($E$2:E{r},E{r})"},
    {"countifs_band", R"(COUNTIFS([A],">="&B{r},[A],"<"&B{r}+5))"},
    {"sumif_equal_text", "SUMIF([O],O{r},[A])"},
    {"sumif_not_equal", R"(SUMIF([E],"<>"&E{r},[A]))"},
    {"sumif_wildcard", "SUMIF([O],N{r},[A])"},
    {"sumif_growing", "SUMIF($E$2:E{r},E{r},$A$2:A{r})"},
    {"sumifs_three_keys", "SUMIFS([A],[E],E{r},[F],F{r},[O],O{r})"},
    {"sumifs_band", R"(SUMIFS([C],[A],">="&B{r},[A],"<"&B{r}+5))"},
    {"sumifs_key_and_band", R"(SUMIFS([C],[F],F{r},[A],">="&B{r},[A],"<"&B{r}+5))"},
    {"averageif_greater", R"(AVERAGEIF([A],">"&B{r},[C]))"},
    {"averageifs_two_keys", "AVERAGEIFS([A],[E],E{r},[F],F{r})"},
    {"maxifs_equal", "MAXIFS([A],[E],E{r})"},
    {"minifs_band", R"(MINIFS([C],[A],">="&B{r},[A],"<"&B{r}+5))"},
    {"sumproduct_equal", "SUMPRODUCT(([E]=E{r})*[A])"},

    {"whole_column_sum", "A{r}/SUM(A:A)"},
    {"whole_column_vlookup", "VLOOKUP(H{r},G:I,3,FALSE)"},
    {"whole_column_sumif", "SUMIF(E:E,E{r},A:A)"},

    {"recurrence_linear", "P{p}*0.94+A{r}*0.06"},
    {"recurrence_branching", "IF(P{p}>500,0,P{p}+SQRT(A{r}))"},
    {"recurrence_with_lookup", "P{p}*0.5+VLOOKUP(H{r},$G$2:$I${z},3,FALSE)"},
    {"recurrence_growing_max", "MAX($P$1:P{p})+A{r}"},

    // These name their own column, and read only a part of it.
    {"own_column_tree", R"(A{r}+SUMIFS([P],[I],">="&2*I{r},[I],"<="&2*I{r}+1))"},
    {"own_column_opening", "A{r}+SUMIFS([P],[G],G{r}-1)"},
    {"own_column_earlier", R"(A{r}+MAXIFS([P],[G],"<"&G{r}))"},
    {"own_column_vlookup", "A{r}+IFERROR(VLOOKUP(G{r}-1,$G$2:$P${z},10,FALSE),0)"},
};

// Dynamic array formulas. Keys are in H, where few rows share one, and in E and O, where many do.
constexpr Named arrays[] = {
    {"mask_max", "MAX(IF([H]=H{r},[A]))"},
    {"mask_max_text", "MAX(IF([O]=O{r},[A]))"},
    {"mask_median", "MEDIAN(IF([E]=E{r},[A]))"},
    {"mask_percentile", "PERCENTILE(IF([H]=H{r},[A]),0.9)"},
    {"mask_sum", "SUM(IF([K]=K{r},[A],0))"},
    {"mask_textjoin", R"(TEXTJOIN(",",TRUE,IF([H]=H{r},[J],"")))"},
    {"mask_filter", "SUM(FILTER([A],[H]=H{r}))"},
    {"mask_match", "MATCH(1,([E]=E{r})*([O]=O{r}),0)"},
    {"mask_lookup", "LOOKUP(2,1/([K]=K{r}),[A])"},
    {"mask_nested", "MIN(IF([F]=F{r},IF([H]=H{r},IF([A]>B{r},[A]))))"},
    {"mask_nth", "SMALL(IF([F]=F{r},ROW([F])),E{r})"},
    {"mask_growing", "MAX(IF($F$2:F{r}=F{r},$A$2:A{r}))"},
    {"hoist_joined", "XLOOKUP(O{r}&F{r},[O]&[F],[A])"},
    {"hoist_unique", "INDEX(SORT(UNIQUE([K])),ROW()-1)"},
    {"hoist_small", "SMALL(IF([F]=3,ROW([F])),ROW()-1)"},
    {"hoist_aggregate", "AGGREGATE(15,6,ROW([F])/([F]=3),ROW()-1)"},
    {"group_constants", "SUM(SUMIFS([A],[H],H{r},[F],{1,2}))"},
    {"unique_list", "INDEX([K],MATCH(0,COUNTIF($P$1:P{p},[K]),0))"},
    {"whole_columns", "AVERAGE(IF(H:H=H{r},A:A))"},
};

// Of one cell.
constexpr Named lone_arrays[] = {
    {"group_distinct", "SUMPRODUCT(1/COUNTIF([K],[K]))"},
    {"group_spilled", "SUMIFS([A],[H],[H])"},
    {"group_map", "MAP([K],LAMBDA(x,COUNTIF([K],x)))"},
};

constexpr Named computed_ranges[] = {
    {"computed_offset", "SUMIF(OFFSET($H$2,0,0,COUNTA(H:H)),H{r},OFFSET($A$2,0,0,COUNTA(H:H)))"},
    {"computed_indirect", R"(SUMIF(INDIRECT("H:H"),H{r},INDIRECT("A:A")))"},
    {"computed_index", "SUMIFS(INDEX($A$2:$D${z},0,1+MOD(F{r},4)),[H],H{r})"},
    {"earlier_sumif", "A{r}+SUMIF($F$1:F{p},F{r},$P$1:P{p})/ROW()"},
    {"earlier_countif", "IF(COUNTIF($P$1:P{p},K{r}),0,K{r})"},
    {"earlier_subtotal", "SUBTOTAL(9,$A$2:A{r})"},
};

// A formula of its own in each cell.
constexpr Named typed[] = {
    {"typed_sumif", "SUMIF([H],{g},[A])"},
    {"typed_beside_key", "SUMIFS([A],[H],H{r},[G],{g})"},
    {"typed_drifting", "VLOOKUP({g},G{r}:I{z},3,FALSE)"},
};

constexpr Named loops[] = {
    {"loop_overlaps", "SUMPRODUCT(([A]<=B{r})*([B]>=A{r}))"},
    {"loop_distance", "MIN(SQRT(([A]-C{r})^2+([B]-D{r})^2))"},
    {"loop_mask", "MAX(IF([A]<A{r},[B]))"},
};

Workload over_columns(const Named& shape, std::string_view prefix = "") {
  std::string text = shape.text;
  for (char column = 'A'; column <= 'P'; ++column) {
    text = substitute(text, fmt::format("[{}]", column), fmt::format("${0}$2:${0}${{z}}", column));
  }
  return custom_workload(std::string(prefix) + shape.name, {text});
}

std::string range(const Named& window, std::string_view first, std::string_view last) {
  return substitute(substitute(window.text, "{0}", first), "{1}", last);
}

Workload window_shape(const Named& aggregate, const Named& window, bool wide) {
  const std::string text =
      substitute(substitute(aggregate.text, "{x}", range(window, "A", wide ? "B" : "A")), "{y}",
                 range(window, "C", wide ? "D" : "C"));
  Workload shape = custom_workload(
      fmt::format("{}_{}{}", aggregate.name, window.name, wide ? "_wide" : ""), {text});
  if (text.starts_with("PRODUCT")) shape.fill = factors;
  return shape;
}

}  // namespace

Workload custom_workload(std::string name, const std::vector<std::string>& formulas) {
  Workload workload{.name = std::move(name), .fill = random_columns};
  char column = 'P';
  for (const std::string& text : formulas) workload.formulas.push_back({column++, text});
  return workload;
}

std::vector<Workload> range_shapes() {
  std::vector<Workload> shapes;
  for (const Named& aggregate : aggregates) {
    for (const Named& window : windows) {
      for (const bool wide : {false, true}) shapes.push_back(window_shape(aggregate, window, wide));
    }
  }
  for (const Named& shape : others) shapes.push_back(over_columns(shape));
  shapes.push_back(custom_workload("recurrence_mutual", {"Q{p}*0.5+A{r}", "P{r}*0.25+B{r}"}));
  return shapes;
}

std::vector<Workload> array_shapes() {
  std::vector<Workload> shapes;
  const auto add = [&](const Named& shape) -> Workload& {
    return shapes.emplace_back(over_columns(shape, "array_"));
  };
  for (const Named& shape : arrays) {
    Workload& added = add(shape);
    added.is_array = true;
    if (added.name != "array_unique_list") continue;
    added.most_rows = 10'000;
    added.most_checked_rows = 1000;
  }
  for (const Named& shape : lone_arrays) {
    Workload& added = add(shape);
    added.is_array = added.is_lone = true;
    added.most_checked_rows = 10'000;
  }
  for (const Named& shape : computed_ranges) add(shape).most_checked_rows = 10'000;
  for (const Named& shape : typed) add(shape).group_rows = 1;
  return shapes;
}

std::vector<Workload> loop_shapes() {
  std::vector<Workload> shapes;
  for (const Named& shape : loops) shapes.emplace_back(over_columns(shape)).is_array = true;
  return shapes;
}

}  // namespace filldown::bench
