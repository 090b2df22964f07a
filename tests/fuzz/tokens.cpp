#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>

#include "filldown/filldown.h"
#include "fuzz/host.hpp"
#include "fuzz/targets.hpp"

namespace filldown::fuzz {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// The words of a line, in turn. Those that it lacks are empty, or zero.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(line) {}

  filldown_text text() {
    const std::string_view word = rest_.substr(0, rest_.find(' '));
    rest_.remove_prefix(std::min(word.size() + 1, rest_.size()));
    return {word.data(), word.size()};
  }

  template <class Number = std::int32_t>
  Number number() {
    const filldown_text word = text();
    Number x = 0;
    std::from_chars(word.data, word.data + word.size, x);
    return x;
  }

  filldown_reference reference() {
    const std::int32_t relative = number();
    const auto next = [&](int bit) { return filldown_coordinate{number(), relative & bit}; };
    return {next(1), next(2), next(4), next(8), number(), number()};
  }

 private:
  std::string_view rest_;
};

void add_token(filldown_tokens* tokens, char kind, Words words) {
  switch (kind) {
    case 'n': return filldown_tokens_add_number(tokens, words.number<double>());
    case 'b': return filldown_tokens_add_boolean(tokens, words.number());
    case 't': return filldown_tokens_add_text(tokens, words.text());
    case 'e': return filldown_tokens_add_error(tokens, words.number());
    case 'm': return filldown_tokens_add_missing(tokens);
    case 'o': return filldown_tokens_add_operator(tokens, words.number());
    case 'r': {
      const filldown_reference reference = words.reference();
      return filldown_tokens_add_reference(tokens, &reference);
    }
    case 'a': {
      const std::int32_t rows = words.number();
      return filldown_tokens_add_array(tokens, rows, words.number());
    }
    case 'c':
    case 'v': {
      const filldown_text name = words.text();
      const auto add = kind == 'c' ? filldown_tokens_add_call : filldown_tokens_add_name;
      return add(tokens, name, words.number());
    }
    case 's': {
      const std::array names = {words.text(), words.text(), words.text()};
      return filldown_tokens_add_table_reference(tokens, names[0], names[1], names[2],
                                                 words.number());
    }
    default: return;
  }
}

// Up to an empty line, or the end.
void add_tokens(filldown_tokens* tokens, std::string_view& input) {
  for (std::string_view line = take_line(input); !line.empty(); line = take_line(input)) {
    add_token(tokens, line.front(), Words(line.substr(1)));
  }
}

filldown_bool find_name(void* context, filldown_text name, std::int32_t, filldown_tokens* tokens) {
  std::string_view definition = *static_cast<const std::string_view*>(context);
  if (std::string_view(name.data, name.size) != "x") return false;
  add_tokens(tokens, definition);
  return true;
}

filldown_bool find_table(void*, filldown_text, filldown_cell, filldown_table* table,
                         filldown_reply* columns) {
  *table = {{0, 0, 0, 4, 2}, 1, 1};
  for (const char* name : {"a", "b"}) filldown_reply_add(columns, filldown_text_of(name));
  return true;
}

void lend_chunk(void*, filldown_cell cell, filldown_chunk* chunk) {
  static constexpr std::array<double, 4> numbers = {1, -2.5, 0, 1e300};
  require(cell.sheet >= 0 && cell.row >= 0 && cell.column >= 0, "the host is asked for a cell");
  if (cell.row < std::ssize(numbers) && cell.column < 3) *chunk = {0, 4, numbers.data()};
}

filldown_engine* c_engine() {
  static const Owned<filldown_engine> shared = [] {
    const filldown_engine_options options = {
        .size = sizeof options, .threads = 1, .cache_dir = filldown_text_of("")};
    filldown_engine* made = nullptr;
    require(filldown_engine_new(&options, &made, nullptr) == FILLDOWN_OK, "an engine starts");
    return Owned<filldown_engine>(made, filldown_engine_free);
  }();
  return shared.get();
}

void calculate(const filldown_formula* formula, filldown_group group,
               const filldown_resolver& resolver) {
  std::vector<double> numbers(group.count);
  std::vector<filldown_tag> tags(group.count);
  group.formula = formula;
  group.numbers = numbers.data();
  group.tags = tags.data();
  const Owned<filldown_batch> batch(filldown_batch_new(), filldown_batch_free);
  if (filldown_batch_add(batch.get(), &group, nullptr) != FILLDOWN_OK) return;
  const filldown_cells cells = {.size = sizeof cells,
                                .chunk = lend_chunk,
                                .used_columns = [](void*, std::int32_t) { return 3; },
                                .resolver = &resolver};
  const filldown_recalculation on_cpu = {.size = sizeof on_cpu, .backend = FILLDOWN_BACKEND_CPU};
  const filldown_status status =
      filldown_evaluate(c_engine(), batch.get(), &cells, &on_cpu, nullptr);
  require(status != FILLDOWN_INTERNAL && status != FILLDOWN_OUT_OF_MEMORY, "a batch ends");
  require(std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }),
          "a number is finite");
}

}  // namespace

void tokens(std::string_view input) {
  Words heading(take_line(input));
  const std::int32_t choices = heading.number();
  const filldown_cell cell = {heading.number(), heading.number(), heading.number()};
  const Owned<filldown_tokens> list(filldown_tokens_new(), filldown_tokens_free);
  add_tokens(list.get(), input);

  const filldown_resolver resolver = {
      .size = sizeof resolver, .context = &input, .find_name = find_name, .find_table = find_table};
  const filldown_limits limits = {
      sizeof limits,        small_limits.formula_bytes, small_limits.tokens,
      small_limits.nesting, small_limits.lambda_calls,  small_limits.array_cells};
  const filldown_compile_options options = {sizeof options, cell,      choices & 1,
                                            nullptr,        &resolver, &limits};
  filldown_formula* made = nullptr;
  const filldown_status status = filldown_compile(c_engine(), list.get(), &options, &made, nullptr);
  const Owned<filldown_formula> formula(made, filldown_formula_free);
  require(status != FILLDOWN_INTERNAL && status != FILLDOWN_OUT_OF_MEMORY, "tokens are judged");
  require((status == FILLDOWN_OK) == (formula != nullptr), "there is a formula or a refusal");
  if (!formula) return;
  calculate(formula.get(),
            {.size = sizeof(filldown_group),
             .first = cell,
             .count = (choices & 2) != 0 ? 50 : 1,
             .direction = (choices & 4) != 0 ? FILLDOWN_ACROSS : FILLDOWN_DOWN},
            resolver);
}

}  // namespace filldown::fuzz
