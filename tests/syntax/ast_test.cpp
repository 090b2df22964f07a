#include "syntax/ast.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <random>

#include "filldown/engine.hpp"
#include "functions/registry.hpp"
#include "syntax/book.hpp"
#include "syntax/references.hpp"

namespace filldown::syntax {
namespace {

using Cause = Diagnostic::Cause;
using Cases = std::initializer_list<std::pair<const char*, const char*>>;

class BuildAst : public testing::Test {
 protected:
  Expected<Ast> build(const Tokens& tokens) const {
    return build_ast(tokens, options, functions::Registry::of());
  }
  Expected<Ast> build(std::string_view text) const {
    const auto tokens = parse(text, {.cell = options.cell, .resolver = &book});
    return tokens ? build(*tokens) : tokens.diagnostic();
  }
  std::string show(const Ast& ast, NodeId node) const { return to_text(ast, node, options.cell); }

  void expect_trees(Cases cases) const {
    for (const auto& [text, expected] : cases) {
      const auto ast = build(text);
      EXPECT_EQ(ast ? show(*ast, ast->root) : ast.diagnostic().message, expected) << text;
    }
  }

  void expect_precedents(Cases cases) const {
    for (const auto& [text, expected] : cases) {
      const auto ast = build(text);
      ASSERT_TRUE(ast) << ast.diagnostic().message;
      std::string list;
      for (const Reference& reference : ast->precedents) {
        list += (list.empty() ? "" : " ") + to_text(reference, options.cell);
      }
      EXPECT_EQ(list, expected) << text;
    }
  }

  // The definition of each use of a variable, from left to right.
  std::vector<std::string> definitions(std::string_view text) const {
    const Ast ast = *build(text);
    std::vector<std::string> texts;
    for (const Node& node : ast.nodes) {
      if (node.kind == NodeKind::variable) texts.push_back(show(ast, node.index));
    }
    return texts;
  }

  int snapped_nodes(std::string_view text) const {
    const Ast ast = *build(text);
    return static_cast<int>(std::ranges::count_if(ast.nodes, [](const Node& node) {
      return node.function != nullptr && node.function->body.ends_with("_snapped");
    }));
  }

  static void expect_refusal(const Expected<Ast>& ast, Cause cause, std::size_t position,
                             std::string_view message) {
    SCOPED_TRACE(message);
    ASSERT_FALSE(ast);
    EXPECT_EQ(ast.diagnostic().cause, cause);
    EXPECT_EQ(ast.diagnostic().position, position);
    EXPECT_NE(ast.diagnostic().message.find(message), std::string::npos)
        << ast.diagnostic().message;
  }

  Book book;
  CompileOptions options{.resolver = &book, .cell = {0, 4, 2}};  // C5
};

TEST_F(BuildAst, PrintsWithOnlyTheParenthesesThatMatter) {
  expect_trees({
      {"+((1+2))*(3*4)-(5/6)", "(1+2)*(3*4)-5/6"},
      {"-(2^2)&(-2)^2%", "-(2^2)&-2^2%"},
      {R"(sum({1,"a""";TRUE,#N/A},,B2:A1))", R"(SUM({1,"a""";TRUE,#N/A},,A1:B2))"},
      {"100000+0.1+1e300", "100000+0.1+1e+300"},
  });
}

TEST_F(BuildAst, RefusesBrokenTokenArrays) {
  const auto refused = [&](const Tokens& tokens, std::size_t index, std::string_view message) {
    expect_refusal(build(tokens), Cause::malformed, index, message);
  };
  const Token one{1.0};
  refused({}, 0, "empty");
  refused({{Missing{}}}, 0, "empty");
  refused({one, {Operator::add}}, 1, "too few operands");
  refused({one, {Call{"", 1}}}, 1, "too few operands");
  refused({one, {ArrayConstant{1 << 30, 1 << 30}}}, 1, "too few operands");
  refused({one, one}, 0, "left over");
  refused({{ArrayConstant{0, 1}}}, 0, "array is empty");
  refused({{Reference{}}, {ArrayConstant{1, 1}}}, 0, "only constants");
  refused({one, {Missing{}}, {Operator::add}}, 1, "only an argument");
  refused({{std::numeric_limits<double>::infinity()}}, 0, "not finite");
  refused({{Error{}}}, 0, "no such error");
  refused({one, {static_cast<Operator>(99)}}, 1, "no such operator");
  refused({{Call{"SUM", -1}}}, 0, "negative");
  refused({{Name{}}}, 0, "name is empty");
  refused({{TableReference{.rows = static_cast<TableReference::Rows>(9)}}}, 0, "no such rows");
  refused({{Reference{.top = {max_rows}}}}, 0, "outside");
  refused({{Reference{.left = {-max_columns, true}}}}, 0, "outside");
  refused({{Reference{.sheet = 2, .last_sheet = 1}}}, 0, "outside");
}

TEST_F(BuildAst, RefusesBadCallsWhereTheyStand) {
  expect_refusal(build("=1+Nope(2)"), Cause::unknown_function, 3, "unknown function Nope");
  expect_refusal(build("=1+abs(2,3)"), Cause::argument_count, 3, "ABS takes 1 argument, not 2");
  expect_refusal(build("=LET(x,1)"), Cause::argument_count, 1, "LET takes");
  expect_refusal(build("=LET(A1,1,2)"), Cause::malformed, 5, "name of a variable");
  expect_refusal(build("=LAMBDA(x,X,2)"), Cause::malformed, 10, "declared twice");
}

TEST_F(BuildAst, IgnoresCaseAndPrefixesInTokens) {
  const Ast ast = *build(Tokens{{1.0}, {Call{"_xlfn.Abs", 1}}});
  EXPECT_EQ(show(ast, ast.root), "ABS(1)");
}

TEST_F(BuildAst, SnapsOnlyTheOutermostSumInExcelAndEverySumInOpenFormula) {
  book.names["GAP"] = "1-2";
  EXPECT_EQ(snapped_nodes("1+2-3"), 1);
  EXPECT_EQ(snapped_nodes("(1-2)"), 0);
  EXPECT_EQ(snapped_nodes("ABS(1-2)"), 0);
  EXPECT_EQ(snapped_nodes("gap"), 0);
  options.dialect = Dialect::open_document();
  EXPECT_EQ(snapped_nodes("ABS((1+2-3))*gap"), 3);
}

TEST_F(BuildAst, BindsEachVariableToItsInnermostEarlierDefinition) {
  book.names["X"] = "9";
  using Texts = std::vector<std::string>;
  EXPECT_EQ(definitions("LET(x,x+1,y,2,LET(X,3,x)+x+y)+x"), (Texts{"9", "3", "x+1", "2", "9"}));
  EXPECT_EQ(definitions("LET(_xlpm.abs,LAMBDA(1),_xlpm.abs()+ABS(2))"), Texts{"LAMBDA(1)"});
  book.names["OUTER"] = "x";
  EXPECT_EQ(definitions("LET(x,1,outer)"), (Texts{"x", "9"}));
}

TEST_F(BuildAst, BuildsLambdas) {
  book.names["TWICE"] = "LAMBDA(x,2*x)";
  expect_trees({
      {"LAMBDA(a,[b],a+b)(1)", "LAMBDA(a,[b],a+b)(1)"},
      {"_xlfn.LAMBDA(_xlpm.a,_xlop.b,_xlpm.b)", "LAMBDA(a,[b],b)"},
      {"twice(4)", "twice(4)"},
      {"twice(_xleta.SUM)", "twice(LAMBDA(x_1,SUM(x_1)))"},
      {"twice(mod)", "twice(LAMBDA(x_1,x_2,MOD(x_1,x_2)))"},
      {"rate*2+nothing", "#NAME?*2+#NAME?"},
  });
}

TEST_F(BuildAst, BuildsEachDefinitionOnce) {
  book.names["N_0"] = "1";
  for (int i = 1; i <= 50; ++i) {
    const std::string previous = "n_" + std::to_string(i - 1);
    book.names["N_" + std::to_string(i)] = previous + "+" + previous;
  }
  EXPECT_EQ(build("n_50")->nodes.size(), 1 + 50 * 3 + 1U);
}

TEST_F(BuildAst, AllowsRecursionOnlyThroughALambda) {
  book.names = {{"F", "LAMBDA(n,f(n-1))"}, {"P", "LAMBDA(x,q)(1)+q"}, {"Q", "p"}};
  EXPECT_TRUE(build("f(3)"));
  expect_refusal(build("=1+p"), Cause::malformed, 3, "defined by itself");
}

TEST_F(BuildAst, ReportsAFaultyDefinitionWhereItIsUsed) {
  book.names = {{"FAR", "[1]Jan!A1"}, {"ODD_ONE", "Nope()"}};
  expect_refusal(build("=1+far"), Cause::unsupported, 3, "in the name far");
  expect_refusal(build("=1+odd_one"), Cause::unknown_function, 3, "in the name odd_one");
}

TEST_F(BuildAst, ResolvesNamesOfCells) {
  book.names = {{"X", "Jan!$A$1"}, {"X@1", "Dec!$B$2"}, {"WEST", "XFD1"}, {"UP", "A1048576*2"}};
  expect_trees({{"x+Dec!x+west", "Sheet1!$A$1+Sheet2!$B$2+B5"}});
  expect_precedents({{"up", "C4"}});
}

TEST_F(BuildAst, ResolvesTables) {
  expect_trees({
      {"Sales", "Sheet2!$B$3:$D$9"},
      {"Sales[#All]", "Sheet2!$B$2:$D$10"},
      {"Sales[[#Totals],[net]]", "Sheet2!$B$10"},
      {"Sales[[#Headers],[#Data],[GRÖßE]:[Tax '[%']]]", "Sheet2!$C$2:$D$9"},
      {"[@Net]", "Sheet2!$B5"},
      {"Sales[Gross]+Costs[Net]", "#REF!+#REF!"},
  });
}

TEST_F(BuildAst, ListsEachPrecedentOnce) {
  expect_precedents({{"A1+SUM(B:B,A1,$A$1)+B:B", "A1 B:B $A$1"}});
}

TEST_F(BuildAst, DoesNotDependOnCellsWhosePositionAloneIsUsed) {
  expect_precedents({{"ROW(A1)+ROWS(B:B)+C1+COLUMN(C1)", "C1"}});
}

TEST_F(BuildAst, DependsOnTheCellsThatTheRangeOperatorMaySpan) {
  expect_precedents({
      {"SUM(A1:INDEX(D1:D9,Z1))", "A1 D1:D9 Z1 A1:D9"},
      {"LET(x,IF(Z1,B2,D7),SUM(A1:x))", "Z1 B2 D7 A1 A1:D7"},
      {"SUM($A$3:INDEX($D1:$D9,2))", "$A$3 $D1:$D9 $A$3:$D9 $A1:$D$3"},
  });
}

TEST_F(BuildAst, IsVolatileThroughNames) {
  book.names["MOVING"] = "OFFSET($A$1,1,1)";
  EXPECT_TRUE(build("1+moving")->is_volatile);
  EXPECT_FALSE(build("1+INDEX(A:A,2)")->is_volatile);
}

TEST_F(BuildAst, KeepsReferenceOperators) {
  expect_trees({
      {"SUM((A1,B1:B3 A2:C2),@A:A,D1#)", "SUM((A1,B1:B3 A2:C2),@A:A,D1#)"},
      {"_xlfn.SINGLE(A:A)+_xlfn.ANCHORARRAY(B1)", "@A:A+B1#"},
      {"IFERROR(rate,0)", "IFERROR(#NAME?,0)"},
  });
}

TEST_F(BuildAst, GivesASummedRangeTheShapeOfTheTestedOne) {
  for (const auto& [arguments, expected] : Cases{
           {"A1:B9,1,D3", "D3:E11"},
           {"$A$1:$A$9,1,D3:F4", "D3:D11"},
           {"$A$1:$A5,1,$D$1", "$D$1:$D5"},
           {"A:A,1,D$3", "D$3:D$1048576"},
       }) {
    const Ast ast = *build("SUMIF(" + std::string(arguments) + ")");
    EXPECT_EQ(to_text(ast.references.back(), options.cell), expected);
  }
}

TEST_F(BuildAst, BoundsWhatALambdaOrAResultRangeMayReach) {
  expect_precedents({
      {"SUMIF(H1:H9,1,INDEX(K1:K3,Z1))", "H1:H9 K1:K3 Z1 K1:K11"},
      {"LET(v,K1,SUMIF(H1:I9,1,v))", "K1 H1:I9 K1:L9"},
      {"SUMIF($H$1:$H1,1,$K1)", "$H$1:$H1 $K1 $K$1048576:$K1 $K1:$K$1048576"},
      {"LOOKUP(1,H1:H9,IF(Z1,K1:K2,L1:L2))", "H1:H9 Z1 K1:K2 L1:L2 K1:L10"},
      {"LAMBDA(from,last,SUM(from:last))(H1,K3)", "H1 K3 H1:K3"},
      {"SUM(H1:IFERROR(Z1,K3))", "H1 Z1 K3 H1:K3"},
  });
}

TEST_F(BuildAst, LeavesAResultRangeThatIsSurelyLargeEnough) {
  for (const char* text :
       {"SUMIF(H1:H9,1,INDEX(K1:P9,0,Z1))", "SUMIF(H1:H9,1,CHOOSE(Z1,K1:K9,L:L))",
        "SUMIF(INDEX(K1:P9,,MATCH(1,K1:P1,0)),1,XLOOKUP(1,K1:P1,K1:P9))",
        "LET(a,H$1:H5,b,K$1:K5,SUMIF(a,1,b)+LOOKUP(1,a,b))", "LOOKUP(2,1/(H1:H9=1),K1:K9)",
        "LOOKUP(1,H$1:H5,K:K)"}) {
    const Ast ast = *build(text);
    EXPECT_TRUE(std::ranges::none_of(ast.nodes, &Node::resizes)) << text;
    EXPECT_FALSE(ast.is_volatile) << text;
  }
}

TEST_F(BuildAst, IsVolatileOnlyWhereWhatItReadsHasNoUsefulBounds) {
  for (const char* text : {"SUMIF(H1#,1,K1)", "SUM(H1#:K9)", "SUMIF(A:Z,1,IF(1,A1))"}) {
    EXPECT_TRUE(build(text)->is_volatile) << text;
  }
  for (const char* text : {"SUMIF(H1:INDEX(H:H,Z1),1,K1:INDEX(K:K,Z1))", "SUM(H1:INDEX(H1#,2))",
                           "MAP(H1:H9,LAMBDA(x,SUM(H1:x)))"}) {
    EXPECT_FALSE(build(text)->is_volatile) << text;
  }
}

TEST_F(BuildAst, AcceptsExcelsLongestSumAndRefusesDeeperTrees) {
  const std::string sum = "1" + repeated("+1", 4095);
  const Ast ast = *build(sum);
  EXPECT_EQ(show(ast, ast.root), sum);
  EXPECT_EQ(build(repeated("-", Limits{}.nesting) + "1").diagnostic().cause, Cause::limit);
  book.names["LONG"] = sum;
  EXPECT_EQ(build("long+" + sum).diagnostic().cause, Cause::limit);
}

TEST_F(BuildAst, GivesAnyTextATreeOrAPositionInIt) {
  const std::vector<std::string_view> pieces = {
      "1", "A1", "$B:C", "x", "Dec!", "SUM(", "LAMBDA(", "LET(", "Sales", "(", ")", ")", ",", "+",
      "-", "^",  "%",    "&", "<",    ":",    " ",       "@",    "#",     "[", "]", "{", "}", "\"",
  };
  std::mt19937 random(1);
  int built = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    std::string text;
    for (auto n = random() % 8; n > 0; --n) text += pieces[random() % pieces.size()];
    const auto ast = build(text);
    if (!ast) {
      ASSERT_LE(ast.diagnostic().position, text.size()) << text;
      continue;
    }
    ++built;
    ASSERT_FALSE(show(*ast, ast->root).empty()) << text;
  }
  EXPECT_GT(built, 1000);
}

}  // namespace
}  // namespace filldown::syntax
