// A program of its own, because it replaces `operator new`.

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "filldown/filldown.h"
#include "filldown/filldown.hpp"

namespace {

std::atomic<int> allocations = 0;

void* counted(void* block) {
  ++allocations;
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

}  // namespace

// The standard defines the array and nothrow forms in terms of these.
void* operator new(std::size_t size) { return counted(std::malloc(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto unit = static_cast<std::size_t>(alignment);
  return counted(std::aligned_alloc(unit, (size + unit - 1) / unit * unit));
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { std::free(block); }

namespace filldown::test {
namespace {

constexpr double inputs[] = {3, 4, 5};

// Of a thousand calls after the first.
template <class Call>
int warm_allocations(Call call) {
  call();
  const int before = allocations;
  for (int i = 0; i < 1000; ++i) call();
  return allocations - before;
}

TEST(OneRow, TheCountSeesTheLibrarysAllocations) {
  EXPECT_GE(warm_allocations([] { ASSERT_TRUE(parse("=A1+1")); }), 1000);
}

TEST(OneRow, AWarmCallAllocatesNothing) {
  Engine engine;
  Columns cells;
  cells.lend({0, 0, 0}, inputs);
  const Cell own = {0, 0, 1};
  const std::pair<const char*, double> cases[] = {{"=(A1+A2)*A3-A1/2", 33.5},
                                                  {"=IF(A1>A2,0,SQRT(A1*A1+A2*A2))", 5},
                                                  {"=ROUND(A1/7,2)", 0.43},
                                                  {"=SUM(A1:A3)+MAX(A1,A2)", 16}};
  for (const auto& [text, expected] : cases) {
    const Group group = {*engine.compile(*parse(text, {own})), own};
    double number = 0;
    Tag tag = Tag::blank;
    Results results = {{&number, 1}, {&tag, 1}};
    EXPECT_EQ(warm_allocations([&] { engine.evaluate(group, cells, results); }), 0) << text;
    EXPECT_TRUE(results[0] == Value::of_number(expected)) << text;
  }
}

TEST(OneRow, AWarmCallFromCAllocatesNothing) {
  filldown_engine* engine = nullptr;
  filldown_formula* formula = nullptr;
  filldown_tokens* tokens = filldown_tokens_new();
  filldown_batch* batch = filldown_batch_new();
  const filldown_parse_options in_b1 = {.size = sizeof in_b1, .cell = {0, 0, 1}};
  ASSERT_EQ(filldown_engine_new(nullptr, &engine, nullptr), FILLDOWN_OK);
  ASSERT_EQ(filldown_parse(filldown_text_of("=A1*A2+A3"), &in_b1, tokens, nullptr), FILLDOWN_OK);
  ASSERT_EQ(filldown_compile(engine, tokens, nullptr, &formula, nullptr), FILLDOWN_OK);

  const auto lend = [](void*, filldown_cell, filldown_chunk* chunk) { *chunk = {0, 3, inputs}; };
  const filldown_cells cells = {.size = sizeof cells, .chunk = lend};
  double number = 0;
  filldown_tag tag = FILLDOWN_TAG_BLANK;
  const filldown_group group = {sizeof group, formula, &number, &tag, {}, in_b1.cell, 1};
  const auto call = [&] {
    filldown_batch_clear(batch);
    filldown_batch_add(batch, &group, nullptr);
    filldown_evaluate(engine, batch, &cells, nullptr, nullptr);
  };
  EXPECT_EQ(warm_allocations(call), 0);
  EXPECT_EQ(number, 17);

  filldown_batch_free(batch);
  filldown_tokens_free(tokens);
  filldown_formula_free(formula);
  filldown_engine_free(engine);
}

}  // namespace
}  // namespace filldown::test
