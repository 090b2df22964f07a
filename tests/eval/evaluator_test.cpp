// What the tables in tests/functions cannot show: how the evaluator deals with its host.
#include "eval/evaluator.hpp"

#include <gtest/gtest.h>
#include <pthread.h>

#include <cmath>
#include <functional>

#include "functions/registry.hpp"
#include "support/sheet.hpp"
#include "syntax/book.hpp"

namespace {
thread_local std::size_t allocations = 0;
}

void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace filldown::eval {
namespace {

using syntax::repeated;
using test::at;

constexpr Cell own = {0, 1, 25};

Value number(double x) { return Value::of_number(x); }

struct Host : test::Sheet {
  struct SpillingBook : syntax::Book {
    std::optional<Area> spill_area(Cell anchor) const override {
      return anchor == at("A1") ? std::optional(Area{0, 0, 0, 2, 1}) : std::nullopt;
    }
  };

  const Resolver* resolver() const override { return &book; }
  bool is_calculated(const Area& area) const override {
    return area.row + area.rows <= calculated_rows;
  }
  Chunk chunk(Cell cell) const override {
    ++reads;
    return Sheet::chunk(cell);
  }

  SpillingBook book;
  int calculated_rows = max_rows;
  mutable int reads = 0;
};

// A formula in Z2, ready to be calculated.
struct Compiled {
  Compiled(const Host& host, std::string_view text, bool array = false)
      : ast(*syntax::build_ast(*parse(text, {.cell = own, .resolver = &host.book}),
                               {.array = array, .resolver = &host.book, .cell = own},
                               functions::Registry::of())),
        space(&host),
        evaluator(ast, host, texts, pool, recalculation) {}

  Value result() { return evaluator.result(own, spilled); }

  syntax::Ast ast;
  TextSpace space;
  TextScope texts{space, Dialect{}};
  BufferPool pool;
  Recalculation recalculation;
  Evaluator evaluator;
  ArrayResult spilled;
};

class EvaluatorTest : public testing::Test {
 protected:
  EvaluatorTest() { host.fill("A1", {1, 2, 3, 4}); }

  Value result(std::string_view text, bool array = false) {
    return Compiled(host, text, array).result();
  }
  std::optional<Area> needed(std::string_view text) {
    Compiled formula(host, text);
    formula.result();
    return formula.evaluator.needed();
  }

  Host host;
};

void run_with_stack(std::size_t bytes, std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_F(EvaluatorTest, ScalarFormulasAndSmallRangesAllocateNothing) {
  Compiled formula(host, "=IF(A1>0,ROUND(A2*A3+SUM(A1:B4,5),1),0)+INDEX(A1:A4,2)+COUNTIF(A:A,3)");
  const std::size_t before = allocations;
  const Value value = formula.result();
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(value, number(24));
}

TEST_F(EvaluatorTest, ASubexpressionMayBeBlankButAResultIsZero) {
  Compiled formula(host, "=B9");
  EXPECT_EQ(formula.evaluator.value(formula.ast.root, own), Value{});
  EXPECT_EQ(formula.result(), number(0));
  EXPECT_FALSE(std::signbit(result("=B9*-1").number));
}

TEST_F(EvaluatorTest, AReferenceOffTheSheetIsAnError) {
  Compiled formula(host, "=SUM(A1:A2)+A1");
  EXPECT_EQ(formula.evaluator.value(formula.ast.root, {0, 0, 25}), Value::of_error(Error::ref));
}

TEST_F(EvaluatorTest, CellsMayChangeBetweenCalls) {
  Compiled formula(host, "=LET(x,A1*2,x+x)");
  EXPECT_EQ(formula.result(), number(4));
  host.set("A1", 5);
  EXPECT_EQ(formula.result(), number(20));
}

TEST_F(EvaluatorTest, BranchesNotTakenAndKnownVariablesAreNotCalculated) {
  EXPECT_EQ(result("=LET(x,A2+0,IF(TRUE,x*x*x,A3+0))"), number(8));
  EXPECT_EQ(host.reads, 1);
}

TEST_F(EvaluatorTest, NamesAreArrayFormulasAndMayRecurse) {
  host.book.names = {{"SQUARES", "$A$1:$A$4^2"},
                     {"CELLS", "$A$1:$A$4"},
                     {"FIB", "LAMBDA(n,IF(n<2,n,FIB(n-1)+FIB(n-2)))"},
                     {"AGAIN", R"(INDIRECT("again"))"}};
  EXPECT_EQ(result("=SUM(squares)"), number(30));
  EXPECT_EQ(result("=cells*10"), number(20));
  EXPECT_EQ(result("=fib(15)"), number(610));
  EXPECT_EQ(result(R"(=SUM(INDIRECT("cells")))"), number(10));
  EXPECT_EQ(result("=again"), Value::of_error(Error::num));
}

TEST_F(EvaluatorTest, ReferencesSpanSheetsTablesAndSpills) {
  host.set({1, 0, 0}, number(100));
  host.set({1, 2, 1}, number(7));
  EXPECT_EQ(result("=SUM(Jan:Dec!A1:A2)"), number(103));
  EXPECT_EQ(result("=Jan:Dec!A1"), Value::of_error(Error::value));
  EXPECT_EQ(result(R"(=INDIRECT("Dec!A1"))"), number(100));
  EXPECT_EQ(result(R"(=SUM(INDIRECT("Sales[Net]")))"), number(7));
  EXPECT_EQ(result("=SUM(A1#)"), number(3));
  EXPECT_EQ(result("=SUM(A2#)"), Value::of_error(Error::ref));
}

TEST_F(EvaluatorTest, MoreAreasThanAListHoldsAreAllRead) {
  EXPECT_EQ(result("=SUM((A1:A2" + repeated(",A1:A2", 599) + "))"), number(1800));
}

TEST_F(EvaluatorTest, ComputedReferencesAskBeforeTheyAreRead) {
  host.calculated_rows = 2;
  EXPECT_EQ(needed("=SUM(OFFSET(A1,1,0,3))"), (Area{0, 1, 0, 3, 1}));
  EXPECT_EQ(needed(R"(=IFERROR(INDIRECT("A4"),0))"), (Area{0, 3, 0, 1, 1}));
  EXPECT_EQ(needed("=INDEX(OFFSET(A1,0,0,9),3)"), (Area{0, 2, 0, 1, 1}));
  EXPECT_EQ(needed("=SUM(A1:INDEX(A1:A4,3))"), (Area{0, 0, 0, 3, 1}));
  EXPECT_EQ(needed("=A3#"), (Area{0, 2, 0, 1, 1}));
  EXPECT_EQ(needed("=OFFSET(A1,1,0)+SUM(A1:A4)+INDEX(A1:A4,4)"), std::nullopt);
  EXPECT_EQ(needed(R"(=ROWS(INDIRECT("1:9")))"), std::nullopt);
}

TEST_F(EvaluatorTest, ArraysLongerThanABlockAreMappedWhateverTheChunks) {
  std::vector<double> numbers(3000);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<double>(i);
  host.fill("A1", numbers);
  host.fill("B3", numbers);
  host.set("B2500", host.intern("7"));
  for (const int chunk_rows : {max_rows, 700}) {
    host.set_chunk_rows(chunk_rows);
    Compiled formula(host, "=A1:B3002*2+A1:A3002", true);
    formula.result();
    ASSERT_EQ(formula.spilled.values.size(), 6004U);
    for (std::size_t row = 0; row < 3002; ++row) {
      const double a = row < 3000 ? numbers[row] : 0;
      const double b = row == 2499 ? 7 : row < 2 ? 0 : numbers[row - 2];
      ASSERT_EQ(formula.spilled.values[2 * row], number(3 * a)) << row;
      ASSERT_EQ(formula.spilled.values[2 * row + 1], number(2 * b + a)) << row;
    }
  }
}

TEST_F(EvaluatorTest, ARangeKeepsItsTextWhenScratchIsCleared) {
  Compiled formula(host, R"(=A1:A3&"x")");
  const std::optional<HeldRange> held = formula.evaluator.range(formula.ast.root, own, true);
  formula.texts.clear();
  ASSERT_TRUE(held);
  EXPECT_EQ(held->range().rows, 3);
  const kernel::Value last = kernel::grid_cell(held->range().grid, 2, 0);
  EXPECT_EQ(formula.space.view(static_cast<std::uint64_t>(last.number)), "3x");

  Compiled two_areas(host, "=(A1,A3)");
  EXPECT_FALSE(two_areas.evaluator.range(two_areas.ast.root, own, false));
}

TEST_F(EvaluatorTest, LongChainsFitASmallStack) {
  Compiled sum(host, "=A1" + repeated("+A2*1", 4000));
  Compiled percent(host, "=0" + repeated("%", 4000));
  run_with_stack(std::size_t{512} << 10, [&] {
    EXPECT_EQ(sum.result(), number(8001));
    EXPECT_EQ(percent.result(), number(0));
  });
}

TEST_F(EvaluatorTest, EndlessRecursionEndsWithinAnOrdinaryStack) {
  host.book.names = {{"DEEPER", "LAMBDA(n,IF(TRUE,IFERROR(IF({1,1},DEEPER(n)),0)))"}};
  Compiled formula(host, "=deeper(1)");
  run_with_stack(std::size_t{8} << 20,
                 [&] { EXPECT_EQ(formula.result(), Value::of_error(Error::num)); });
}

}  // namespace
}  // namespace filldown::eval
