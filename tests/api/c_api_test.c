/* A host in C99 that uses the whole C API. It guards what released programs rely on: add to it, and
 * change nothing that is here. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "filldown/filldown.h"

static int failures;

static void check(int holds, const char* claim, int line) {
  if (holds) return;
  printf("c_api_test.c:%d: %s\n", line, claim);
  ++failures;
}

#define CHECK(claim) check((claim) != 0, #claim, __LINE__)
#define OK(call) CHECK((call) == FILLDOWN_OK)
#define TEXT filldown_text_of

static int is(filldown_text text, const char* expected) {
  return text.size == strlen(expected) && memcmp(text.data, expected, text.size) == 0;
}

/* The sheet: 1 to ROWS in column A, and "3", "pear" and #N/A in column B. Results go to E. */

enum { ROWS = 500 };
static double column_a[ROWS];
static const double column_b[] = {0, 1, FILLDOWN_ERROR_NA};
static const filldown_tag tags_b[] = {FILLDOWN_TAG_TEXT, FILLDOWN_TAG_TEXT, FILLDOWN_TAG_ERROR};
static const char* words[] = {"3", "pear"};
static const filldown_cell e1 = {0, 0, 4};

static void lend(void* context, filldown_cell cell, filldown_chunk* chunk) {
  const filldown_chunk a = {0, ROWS, context, NULL, {1, 0}};
  const filldown_chunk b = {0, 3, column_b, tags_b, {0, 0}};
  if (cell.column == 0 && cell.row < a.rows) *chunk = a;
  if (cell.column == 1 && cell.row < b.rows) *chunk = b;
}

static int32_t used_columns(void* context, int32_t sheet) {
  return context != NULL && sheet == 0 ? 2 : 0;
}

static filldown_bool is_calculated(void* context, const filldown_area* area) {
  return context != NULL && area->column != 25;
}

static filldown_text word(void* context, uint32_t id) { return TEXT(((const char**)context)[id]); }

static int32_t sheet_count(void* context) { return *(const int*)context; }

static void sheet_name(void* context, int32_t sheet, filldown_reply* name) {
  if (sheet < sheet_count(context)) filldown_reply_add(name, TEXT("Data"));
}

static filldown_bool find_sheet(void* context, filldown_text name, int32_t* sheet) {
  *sheet = sheet_count(context) - 1;
  return is(name, "Data");
}

static filldown_bool find_name(void* context, filldown_text name, int32_t sheet,
                               filldown_tokens* definition) {
  if (is(name, "Rate")) filldown_tokens_add_number(definition, 0.5);
  if (is(name, "Broken")) filldown_parse(TEXT("=1+"), NULL, definition, NULL);
  return sheet < sheet_count(context) && (is(name, "Rate") || is(name, "Broken"));
}

static filldown_bool find_table(void* context, filldown_text name, filldown_cell cell,
                                filldown_table* table, filldown_reply* columns) {
  const filldown_table sales = {{0, 0, 0, 5, 1}, 1, 1};
  *table = sales;
  filldown_reply_add(columns, TEXT("Price"));
  return cell.sheet < sheet_count(context) && is(name, "Sales");
}

static filldown_row_state row_state(void* context, int32_t sheet, int32_t row) {
  (void)context, (void)sheet;
  return row == 1 ? FILLDOWN_ROW_HIDDEN : row == 2 ? FILLDOWN_ROW_FILTERED : FILLDOWN_ROW_VISIBLE;
}

static filldown_bool is_subtotal(void* context, filldown_cell cell) {
  return context != NULL && cell.row == 3;
}

static filldown_bool formula_text(void* context, filldown_cell cell, filldown_reply* text) {
  filldown_reply_add(text, TEXT("=SUBTOTAL(9,"));
  filldown_reply_add(text, TEXT("A1:A3)"));
  return is_subtotal(context, cell);
}

static filldown_bool spill_area(void* context, filldown_cell anchor, filldown_area* area) {
  const filldown_area spilled = {anchor.sheet, anchor.row, anchor.column, 4, 1};
  *area = spilled;
  return context != NULL;
}

static filldown_bool may_spill(void* context, const filldown_area* area) {
  return context != NULL && area->rows < 4;
}

static int sheets = 1;
static const filldown_resolver resolver = {sizeof resolver, &sheets,     sheet_count, sheet_name,
                                           find_sheet,      find_name,   find_table,  row_state,
                                           formula_text,    is_subtotal, spill_area,  may_spill};
static const filldown_text_table texts = {sizeof texts, words, word, 2, {2, 0}};
static const filldown_cells cells = {sizeof cells,  column_a, lend,     used_columns,
                                     is_calculated, &texts,   &resolver};

/* What the tests share. */

static filldown_engine* engine;
static filldown_tokens* tokens;
static filldown_batch* batch;
static filldown_diagnostic* why;
static double numbers[2 * ROWS];
static filldown_tag tags[2 * ROWS];
static const filldown_compile_options plain = {.size = sizeof plain, .resolver = &resolver};

/* Whether the last diagnostic has these words. Frees it. */
static int said(const char* part) {
  const int found = why != NULL && strstr(filldown_diagnostic_message(why), part) != NULL;
  if (!found) printf("the message is: %s\n", filldown_diagnostic_message(why));
  filldown_diagnostic_free(why);
  why = NULL;
  return found;
}

static void parse(const char* text, filldown_cell cell) {
  const filldown_parse_options options = {sizeof options, cell, FILLDOWN_NOTATION_A1, &resolver};
  OK(filldown_parse(TEXT(text), &options, tokens, NULL));
}

/* Adds the tokens as a group in column E or F. */
static filldown_status add(int column, int count, const filldown_compile_options* options) {
  filldown_formula* formula = NULL;
  const filldown_status status = filldown_compile(engine, tokens, options, &formula, &why);
  const int at = (column - e1.column) * ROWS;
  const filldown_group group = {sizeof group, formula,        numbers + at, tags + at,
                                {0, 0},       {0, 0, column}, count,        FILLDOWN_DOWN};
  if (status == FILLDOWN_OK) OK(filldown_batch_add(batch, &group, NULL));
  CHECK((status == FILLDOWN_OK) == (formula != NULL));
  filldown_formula_free(formula);
  return status;
}

static void start(const char* text, int count, const filldown_compile_options* options) {
  filldown_batch_clear(batch);
  if (text != NULL) parse(text, e1);
  OK(add(e1.column, count, options));
}

static filldown_status evaluate(filldown_backend backend) {
  const filldown_recalculation recalculation = {.size = sizeof recalculation, .backend = backend};
  return filldown_evaluate(engine, batch, &cells, &recalculation, &why);
}

/* Of the text or, for null, of the tokens as they are. */
static double number_of(const char* text, const filldown_compile_options* options) {
  start(text, 1, options);
  OK(evaluate(FILLDOWN_BACKEND_CPU));
  return numbers[0];
}

static filldown_outcome outcome_of(size_t group) {
  filldown_outcome outcome = {sizeof outcome};
  OK(filldown_batch_outcome(batch, group, &outcome, NULL));
  return outcome;
}

static filldown_text text_of(int row) {
  return filldown_batch_text(batch, 0, (uint64_t)numbers[row]);
}

/* The tests. */

static void check_run(const int* constants, size_t count, int first, int line) {
  for (size_t i = 0; i < count; ++i) check(constants[i] == first + (int)i, "a constant", line);
}

#define COUNT_FROM(first, ...)                                             \
  do {                                                                     \
    const int constants[] = {__VA_ARGS__};                                 \
    check_run(constants, sizeof constants / sizeof(int), first, __LINE__); \
  } while (0)

static void constants_keep_their_values(void) {
  COUNT_FROM(0, FILLDOWN_TAG_NUMBER, FILLDOWN_TAG_BLANK, FILLDOWN_TAG_BOOLEAN, FILLDOWN_TAG_TEXT,
             FILLDOWN_TAG_ERROR);
  COUNT_FROM(1, FILLDOWN_ERROR_NULL, FILLDOWN_ERROR_DIV0, FILLDOWN_ERROR_VALUE, FILLDOWN_ERROR_REF,
             FILLDOWN_ERROR_NAME, FILLDOWN_ERROR_NUM, FILLDOWN_ERROR_NA,
             FILLDOWN_ERROR_GETTING_DATA, FILLDOWN_ERROR_SPILL, FILLDOWN_ERROR_CONNECT,
             FILLDOWN_ERROR_BLOCKED, FILLDOWN_ERROR_UNKNOWN, FILLDOWN_ERROR_FIELD,
             FILLDOWN_ERROR_CALC);
  COUNT_FROM(0, FILLDOWN_OK, FILLDOWN_INVALID, FILLDOWN_OUT_OF_MEMORY, FILLDOWN_INTERNAL,
             FILLDOWN_SYSTEM);
  COUNT_FROM(10, FILLDOWN_MALFORMED, FILLDOWN_UNKNOWN_FUNCTION, FILLDOWN_ARGUMENT_COUNT,
             FILLDOWN_UNSUPPORTED, FILLDOWN_LIMIT);
  COUNT_FROM(20, FILLDOWN_NEEDS_CELLS, FILLDOWN_CYCLE, FILLDOWN_SKIPPED, FILLDOWN_CANCELLED);
  COUNT_FROM(0, FILLDOWN_OPERATOR_ADD, FILLDOWN_OPERATOR_SUBTRACT, FILLDOWN_OPERATOR_MULTIPLY,
             FILLDOWN_OPERATOR_DIVIDE, FILLDOWN_OPERATOR_POWER, FILLDOWN_OPERATOR_CONCATENATE,
             FILLDOWN_OPERATOR_EQUAL, FILLDOWN_OPERATOR_NOT_EQUAL, FILLDOWN_OPERATOR_LESS,
             FILLDOWN_OPERATOR_LESS_EQUAL, FILLDOWN_OPERATOR_GREATER,
             FILLDOWN_OPERATOR_GREATER_EQUAL, FILLDOWN_OPERATOR_RANGE,
             FILLDOWN_OPERATOR_RANGE_UNION, FILLDOWN_OPERATOR_RANGE_INTERSECTION,
             FILLDOWN_OPERATOR_NEGATE, FILLDOWN_OPERATOR_PLUS, FILLDOWN_OPERATOR_PERCENT,
             FILLDOWN_OPERATOR_PARENTHESES, FILLDOWN_OPERATOR_IMPLICIT_INTERSECTION,
             FILLDOWN_OPERATOR_SPILL);
  COUNT_FROM(0, FILLDOWN_TABLE_DATA, FILLDOWN_TABLE_ALL, FILLDOWN_TABLE_HEADERS,
             FILLDOWN_TABLE_TOTALS, FILLDOWN_TABLE_HEADERS_AND_DATA, FILLDOWN_TABLE_DATA_AND_TOTALS,
             FILLDOWN_TABLE_THIS_ROW);
  COUNT_FROM(0, FILLDOWN_ROW_VISIBLE, FILLDOWN_ROW_HIDDEN, FILLDOWN_ROW_FILTERED);
  COUNT_FROM(0, FILLDOWN_NOTATION_A1, FILLDOWN_NOTATION_R1C1, FILLDOWN_NOTATION_OPEN_FORMULA);
  COUNT_FROM(0, FILLDOWN_TEXT_AS_NUMBER_CONVERT, FILLDOWN_TEXT_AS_NUMBER_UNAMBIGUOUS,
             FILLDOWN_TEXT_AS_NUMBER_ZERO, FILLDOWN_TEXT_AS_NUMBER_ERROR);
  COUNT_FROM(0, FILLDOWN_PATTERNS_WILDCARDS, FILLDOWN_PATTERNS_REGULAR_EXPRESSIONS,
             FILLDOWN_PATTERNS_NONE);
  COUNT_FROM(0, FILLDOWN_EPOCH_EXCEL_1900, FILLDOWN_EPOCH_FROM_1899_12_30,
             FILLDOWN_EPOCH_FROM_1900_01_01, FILLDOWN_EPOCH_FROM_1904_01_01);
  COUNT_FROM(-1, FILLDOWN_OWN_SHEET, FILLDOWN_DOWN, FILLDOWN_ACROSS);
  COUNT_FROM(0, FILLDOWN_CYCLES_REFUSE, FILLDOWN_CYCLES_KEEP, FILLDOWN_CYCLES_ITERATE);
  COUNT_FROM(0, FILLDOWN_BACKEND_AUTOMATIC, FILLDOWN_BACKEND_CPU, FILLDOWN_BACKEND_OPENCL,
             FILLDOWN_BACKEND_REFERENCE);
  COUNT_FROM(0, FILLDOWN_REASON_REQUESTED, FILLDOWN_REASON_NO_KERNEL,
             FILLDOWN_REASON_TOO_LITTLE_WORK, FILLDOWN_REASON_BUILDING, FILLDOWN_REASON_TRIAL,
             FILLDOWN_REASON_FASTER, FILLDOWN_REASON_FALLBACK);
  COUNT_FROM(0, FILLDOWN_PARAMETER_NUMBER, FILLDOWN_PARAMETER_TEXT, FILLDOWN_PARAMETER_VALUE,
             FILLDOWN_PARAMETER_RANGE);
  CHECK(FILLDOWN_MAX_ROWS == 1 << 20 && FILLDOWN_MAX_COLUMNS == 1 << 14);
  CHECK(FILLDOWN_FIRST_COMPUTED_TEXT == (uint64_t)1 << 32);
  CHECK(is(filldown_error_text(FILLDOWN_ERROR_DIV0), "#DIV/0!"));
  CHECK(is(filldown_error_text(258), "#UNKNOWN!"));
  CHECK(strchr(filldown_release(), '.') != NULL);
}

/* With 64-bit pointers. A struct that can grow is known by where its first last field lies. */
static void structs_keep_their_layouts(void) {
  if (sizeof(void*) != 8) return;
  CHECK(sizeof(filldown_text) == 16 && sizeof(filldown_value) == 16 && sizeof(filldown_tag) == 1);
  CHECK(sizeof(filldown_cell) == 12 && sizeof(filldown_area) == 20);
  CHECK(sizeof(filldown_coordinate) == 8 && sizeof(filldown_reference) == 40);
  CHECK(sizeof(filldown_version) == 16 && sizeof(filldown_chunk) == 40);
  CHECK(sizeof(filldown_table) == 28);
  CHECK(offsetof(filldown_text_table, version) == 32);
  CHECK(offsetof(filldown_resolver, spill_area) == 80);
  CHECK(offsetof(filldown_cells, resolver) == 48);
  CHECK(offsetof(filldown_engine_options, log) == 120);
  CHECK(offsetof(filldown_device, selected) == 84);
  CHECK(offsetof(filldown_counters, downloaded_bytes) == 48);
  CHECK(offsetof(filldown_limits, array_cells) == 40);
  CHECK(offsetof(filldown_parse_options, limits) == 32);
  CHECK(offsetof(filldown_dialect, epoch) == 28);
  CHECK(offsetof(filldown_compile_options, limits) == 40);
  CHECK(offsetof(filldown_group, direction) == 64);
  CHECK(offsetof(filldown_recalculation, backend) == 32);
  CHECK(offsetof(filldown_outcome, array_count) == 72);
  CHECK(offsetof(filldown_array, columns) == 24);
  CHECK(offsetof(filldown_user_function, opencl) == 64);
}

static void count_selected(void* context, const filldown_device* device) {
  CHECK(device->size >= sizeof *device && device->name.size > 0 && device->platform.size > 0);
  *(int*)context += device->selected && device->problem.size == 0 && device->memory_bytes > 0;
}

static void a_batch_runs_on_opencl(void) {
  const filldown_cell f1 = {0, 0, 5};
  filldown_counters counters = {sizeof counters};
  int selected = 0;
  start("=F1+$B$1", ROWS, &plain);
  parse("=A1*2", f1);
  OK(add(f1.column, ROWS, NULL));
  OK(filldown_precompile(engine, batch, &cells, NULL));
  OK(filldown_batch_wait(batch, NULL));
  CHECK(outcome_of(0).backend == FILLDOWN_BACKEND_OPENCL);

  OK(evaluate(FILLDOWN_BACKEND_OPENCL));
  CHECK(outcome_of(0).backend == FILLDOWN_BACKEND_OPENCL);
  CHECK(outcome_of(0).backend_reason == FILLDOWN_REASON_REQUESTED);
  CHECK(is(outcome_of(0).fallback_reason, "") && is(outcome_of(0).build_log, ""));
  CHECK(numbers[9] == 23 && tags[9] == FILLDOWN_TAG_NUMBER && numbers[ROWS + 9] == 20);
  OK(filldown_engine_counters(engine, &counters, NULL));
  CHECK(counters.kernel_launches > 0 && counters.programs_built + counters.programs_from_disk > 0);
  OK(filldown_engine_devices(engine, count_selected, &selected, NULL));
  CHECK(selected == 1);
}

static void tokens_can_be_added_one_by_one(void) {
  const filldown_reference a1_a3 = {
      {0, 1}, {0, 0}, {2, 1}, {0, 0}, FILLDOWN_OWN_SHEET, FILLDOWN_OWN_SHEET};
  filldown_tokens* built = filldown_tokens_new();
  filldown_tokens_add_reference(built, &a1_a3);
  filldown_tokens_add_missing(built);
  filldown_tokens_add_boolean(built, 1);
  filldown_tokens_add_text(built, TEXT("4"));
  filldown_tokens_add_number(built, 10);
  filldown_tokens_add_number(built, 20);
  filldown_tokens_add_array(built, 1, 2);
  filldown_tokens_add_table_reference(built, TEXT("Sales"), TEXT("Price"), TEXT(NULL),
                                      FILLDOWN_TABLE_TOTALS);
  filldown_tokens_add_call(built, TEXT("SUM"), 6);
  filldown_tokens_add_name(built, TEXT("Rate"), FILLDOWN_OWN_SHEET);
  filldown_tokens_add_operator(built, FILLDOWN_OPERATOR_MULTIPLY);
  parse("=SUM($A1:$A3,,TRUE,\"4\",{10,20},Sales[[#Totals],[Price]])*Rate", e1);
  CHECK(filldown_tokens_equal(built, tokens));
  filldown_tokens_free(tokens);
  tokens = built;
  CHECK(number_of(NULL, &plain) == 23);

  filldown_tokens_clear(tokens);
  filldown_tokens_add_error(tokens, FILLDOWN_ERROR_REF);
  CHECK(number_of(NULL, NULL) == FILLDOWN_ERROR_REF && tags[0] == FILLDOWN_TAG_ERROR);
}

static void keep_area(void* context, const filldown_area* area) {
  *(filldown_area*)context = *area;
}

static void a_host_can_ask_first(void) {
  const filldown_parse_options r1c1 = {sizeof r1c1, {0, 0, 0}, FILLDOWN_NOTATION_R1C1};
  filldown_formula* formula = NULL;
  size_t count = 0;
  OK(filldown_parse(TEXT("=RAND()+SUM(R1C1:RC[-1])"), &r1c1, tokens, NULL));
  OK(filldown_compile(engine, tokens, NULL, &formula, NULL));
  const filldown_reference* read = filldown_formula_references(formula, &count);
  CHECK(count == 1 && !read->top.relative && read->right.relative && read->right.index == -1);
  CHECK(filldown_formula_is_volatile(formula));

  const filldown_group group = {.size = sizeof group,
                                .formula = formula,
                                .first = {0, 2, 4},
                                .count = 3,
                                .direction = FILLDOWN_ACROSS};
  filldown_area area = {0};
  OK(filldown_group_areas_read(&group, keep_area, &area, NULL));
  CHECK(area.row == 0 && area.column == 0 && area.rows == 3 && area.columns == 6);
  filldown_formula_free(formula);
}

static void refusals_have_a_status_a_message_and_a_position(void) {
  CHECK(filldown_parse(TEXT("=1+)"), NULL, tokens, &why) == FILLDOWN_MALFORMED);
  CHECK(filldown_diagnostic_position(why) == 3 && said(""));
  CHECK(add(4, 1, NULL) == FILLDOWN_MALFORMED && said(""));
  parse("=1+NOSUCH(2)", e1);
  CHECK(add(4, 1, NULL) == FILLDOWN_UNKNOWN_FUNCTION && said("NOSUCH"));
  parse("=SQRT(1,2)", e1);
  CHECK(add(4, 1, NULL) == FILLDOWN_ARGUMENT_COUNT && said("SQRT"));
  parse("=Broken", e1);
  CHECK(add(4, 1, &plain) == FILLDOWN_MALFORMED && said(""));

  const filldown_limits limits = {.size = sizeof limits, .formula_bytes = 4, .array_cells = 9};
  const filldown_parse_options short_text = {.size = sizeof short_text, .limits = &limits};
  const filldown_compile_options small_arrays = {.size = sizeof small_arrays, .limits = &limits};
  CHECK(filldown_parse(TEXT("=1+2+3"), &short_text, tokens, NULL) == FILLDOWN_LIMIT);
  CHECK(number_of("=SUM(SEQUENCE(10))", &small_arrays) == FILLDOWN_ERROR_NUM);
}

static void lend_nothing(void* context, filldown_cell cell, filldown_chunk* chunk) {
  chunk->first_row = cell.row;
  chunk->rows = ROWS;
  chunk->numbers = context;
}

static void wrong_calls_are_invalid(void) {
  const filldown_cells no_numbers = {sizeof no_numbers, NULL, lend_nothing};
  const filldown_group no_formula = {sizeof no_formula};
  filldown_outcome outcome = {sizeof outcome};
  filldown_tokens_clear(tokens);
  filldown_tokens_add_number(tokens, 1);
  filldown_tokens_add_operator(tokens, 256 + FILLDOWN_OPERATOR_NEGATE);
  CHECK(add(4, 1, NULL) == FILLDOWN_INVALID && filldown_diagnostic_position(why) == 1 &&
        said("operator"));

  start("=A1+1", ROWS, NULL);
  CHECK(filldown_batch_outcome(batch, 0, &outcome, &why) == FILLDOWN_INVALID && said("not been"));
  CHECK(filldown_batch_wait(batch, &why) == FILLDOWN_INVALID && said("no job"));
  CHECK(filldown_batch_add(batch, &no_formula, &why) == FILLDOWN_INVALID && said("formula"));
  CHECK(filldown_evaluate(NULL, batch, &cells, NULL, &why) == FILLDOWN_INVALID && said("engine"));
  CHECK(evaluate(4) == FILLDOWN_INVALID && said("back end"));
  /* An exception in the depths of the engine. */
  CHECK(filldown_evaluate(engine, batch, &no_numbers, NULL, &why) == FILLDOWN_INVALID &&
        said("no numbers"));
  CHECK(tags[0] == FILLDOWN_TAG_ERROR && numbers[0] == FILLDOWN_ERROR_GETTING_DATA);
  OK(filldown_submit(engine, batch, &no_numbers, NULL, NULL));
  CHECK(filldown_batch_wait(batch, &why) == FILLDOWN_INVALID && said("no numbers"));

  OK(add(4, 1, NULL));
  CHECK(evaluate(FILLDOWN_BACKEND_CPU) == FILLDOWN_INVALID && said("share a cell"));
  CHECK(filldown_batch_outcome(batch, 2, &outcome, &why) == FILLDOWN_INVALID && said("no such"));
}

static void structs_may_be_of_other_releases(void) {
  struct {
    filldown_recalculation known;
    uint64_t later;
  } input = {{sizeof input, 1, 2, 0.5, FILLDOWN_BACKEND_REFERENCE}, 0};
  struct {
    filldown_outcome known;
    uint64_t later;
  } output = {{sizeof output}, 7};
  start("=NOW()", 1, NULL);
  OK(filldown_evaluate(engine, batch, NULL, &input.known, NULL));
  OK(filldown_batch_outcome(batch, 0, &output.known, NULL));
  CHECK(numbers[0] == 25569.5 && output.known.backend == FILLDOWN_BACKEND_REFERENCE);
  CHECK(output.later == 0 && output.known.size == sizeof output);
  input.later = 1;
  CHECK(filldown_evaluate(engine, batch, NULL, &input.known, &why) == FILLDOWN_INVALID &&
        said("this release"));

  input.known.size = offsetof(filldown_recalculation, now);
  output.known.size = offsetof(filldown_outcome, array_count);
  output.known.array_count = 7;
  OK(filldown_evaluate(engine, batch, NULL, &input.known, NULL));
  OK(filldown_batch_outcome(batch, 0, &output.known, NULL));
  CHECK(numbers[0] == 25569 && output.known.backend == FILLDOWN_BACKEND_CPU);
  CHECK(output.known.array_count == 7);
  input.known.size = 0;
  CHECK(filldown_evaluate(engine, batch, NULL, &input.known, &why) == FILLDOWN_INVALID &&
        said("sizeof"));
}

static void results_hold_texts_and_arrays(void) {
  const filldown_compile_options spills = {.size = sizeof spills, .array = 1};
  filldown_array array = {sizeof array};
  start("=B1&A1", 3, NULL);
  OK(evaluate(FILLDOWN_BACKEND_AUTOMATIC));
  CHECK(tags[1] == FILLDOWN_TAG_TEXT && is(text_of(1), "pear2") && numbers[2] == FILLDOWN_ERROR_NA);
  CHECK(number_of("=B2", NULL) == 1 && tags[0] == FILLDOWN_TAG_TEXT && is(text_of(0), ""));

  CHECK(number_of("=A1:A2*{1,10,100}", &spills) == 1 && outcome_of(0).array_count == 1);
  OK(filldown_batch_array(batch, 0, 0, &array, NULL));
  CHECK(array.index == 0 && array.rows == 2 && array.columns == 3);
  CHECK(array.values[4].number == 20 && array.values[4].tag == FILLDOWN_TAG_NUMBER);
  CHECK(filldown_batch_array(batch, 0, 1, &array, NULL) == FILLDOWN_INVALID);
}

static void the_dialect_and_the_resolver_are_heard(void) {
  const filldown_dialect dialect = {sizeof dialect,
                                    1,
                                    1,
                                    1,
                                    FILLDOWN_TEXT_AS_NUMBER_ZERO,
                                    FILLDOWN_PATTERNS_REGULAR_EXPRESSIONS,
                                    FILLDOWN_EPOCH_FROM_1904_01_01};
  const filldown_compile_options other = {.size = sizeof other, .dialect = &dialect};
  CHECK(number_of("=0^0+(\"a\"<>\"A\")+B1+COUNTIF(B1:B2,\"e.r\")+DATE(1904,1,2)", &other) == 4);

  CHECK(number_of("=SUBTOTAL(9,Data!A1:A5)", &plain) == 1 + 2 + 5);
  CHECK(number_of("=SUBTOTAL(109,A1:A5)+SHEETS()", &plain) == 1 + 5 + 1);
  CHECK(number_of("=SUM(A1#)+SUM(Sales[Price])", &plain) == 10 + 9);
  number_of("=FORMULATEXT(A4)", &plain);
  CHECK(is(text_of(0), "=SUBTOTAL(9,A1:A3)"));
}

static void a_group_that_is_not_calculated_says_why(void) {
  const filldown_cell f1 = {0, 0, 5};
  start("=INDIRECT(\"Z7\")", 1, NULL);
  CHECK(evaluate(FILLDOWN_BACKEND_CPU) == FILLDOWN_NEEDS_CELLS && said("needs"));
  CHECK(outcome_of(0).area.row == 6 && outcome_of(0).area.column == 25);

  start("=F1", 1, NULL);
  parse("=F1+1", f1);
  OK(add(f1.column, 1, NULL));
  CHECK(evaluate(FILLDOWN_BACKEND_CPU) == FILLDOWN_CYCLE && said("itself"));
  CHECK(outcome_of(0).status == FILLDOWN_SKIPPED && outcome_of(1).status == FILLDOWN_CYCLE);
}

static void a_cycle_is_iterated_when_asked(void) {
  filldown_recalculation how = {.size = sizeof how, .cycles = FILLDOWN_CYCLES_ITERATE};
  start("=E1/2+1", 1, NULL);
  OK(filldown_evaluate(engine, batch, &cells, &how, NULL));
  CHECK(numbers[0] > 1.99 && numbers[0] <= 2 && outcome_of(0).is_settled);
  how.max_steps = 2;
  OK(filldown_evaluate(engine, batch, &cells, &how, NULL));
  CHECK(numbers[0] == 1.5 && !outcome_of(0).is_settled);
}

static void a_batch_runs_as_a_model(void) {
  const filldown_area a1 = {0, 0, 0, 1, 1};
  const filldown_area e3 = {0, 2, 4, 1, 1};
  const filldown_model_options options = {sizeof options, &a1, 1, &e3, 1, NULL};
  const double given[] = {10, -1, 1};
  const filldown_tag given_tags[] = {FILLDOWN_TAG_NUMBER, FILLDOWN_TAG_NUMBER, FILLDOWN_TAG_TEXT};
  const filldown_input_column input = {given, given_tags};
  const filldown_output_column output = {numbers, tags};
  filldown_scenarios scenarios = {sizeof scenarios, &input, 1, &output, 1, &texts, 0, 3};
  filldown_run_outcome outcome = {sizeof outcome};
  filldown_model* model = NULL;
  filldown_run* run = NULL;
  start("=IF(ISTEXT($A$1),$A$1&\"s\",SUM($A$1:A1))", 3, NULL);
  OK(filldown_compile_model(engine, batch, &cells, &options, &model, NULL));
  OK(filldown_model_run(model, &scenarios, &run, NULL));
  OK(filldown_run_outcome_of(run, &outcome, NULL));
  CHECK(numbers[0] == 15 && numbers[1] == 4 && outcome.on_cpu == 3 && outcome.recalculated == 0);
  CHECK(tags[2] == FILLDOWN_TAG_TEXT && is(filldown_run_text(run, (uint64_t)numbers[2]), "pears"));
  filldown_run_free(run);
  scenarios.input_count = 0;
  CHECK(filldown_model_run(model, &scenarios, NULL, &why) != FILLDOWN_OK && said("1 columns"));
  filldown_model_free(model);
}

static void the_host_can_block_a_spill(void) {
  const filldown_compile_options as_array = {.size = sizeof as_array, .array = 1};
  filldown_group group = {
      .size = sizeof group, .numbers = numbers, .tags = tags, .first = e1, .count = 1, .spills = 1};
  filldown_array array = {sizeof array};
  filldown_formula* formula = NULL;
  parse("=A1:A4", e1);
  OK(filldown_compile(engine, tokens, &as_array, &formula, NULL));
  group.formula = formula;
  filldown_batch_clear(batch);
  OK(filldown_batch_add(batch, &group, NULL));
  filldown_formula_free(formula);
  OK(evaluate(FILLDOWN_BACKEND_CPU));
  OK(filldown_batch_array(batch, 0, 0, &array, NULL));
  CHECK(numbers[0] == FILLDOWN_ERROR_SPILL && array.is_blocked && array.rows == 4);
}

static void hold(void* context, filldown_task* task) {
  filldown_task** held = context;
  filldown_task_free(*held);
  *held = task;
}

static void jobs_run_on_the_hosts_executor(void) {
  filldown_task* held = NULL;
  const filldown_text everything = TEXT("");
  const filldown_engine_options options = {.size = sizeof options,
                                           .threads = 1,
                                           .cache_dir = TEXT(""),
                                           .denied_devices = &everything,
                                           .denied_device_count = 1,
                                           .context = &held,
                                           .executor = hold};
  const filldown_recalculation on_opencl = {sizeof on_opencl, 0, 0, 0, FILLDOWN_BACKEND_OPENCL};
  filldown_engine* other = NULL;
  OK(filldown_engine_new(&options, &other, NULL));
  start("=A1*3", ROWS, NULL);
  OK(filldown_submit(other, batch, &cells, &on_opencl, NULL));
  CHECK(filldown_batch_progress(batch) == 0);
  CHECK(evaluate(FILLDOWN_BACKEND_CPU) == FILLDOWN_INVALID && said("in a job"));
  filldown_task_run(held);
  held = NULL;
  CHECK(filldown_batch_progress(batch) == 1);
  OK(filldown_batch_wait(batch, NULL));
  CHECK(numbers[9] == 30 && outcome_of(0).backend_reason == FILLDOWN_REASON_FALLBACK);
  CHECK(outcome_of(0).backend == FILLDOWN_BACKEND_CPU && outcome_of(0).fallback_reason.size > 0);

  OK(filldown_submit(other, batch, &cells, NULL, NULL));
  filldown_batch_cancel(batch);
  CHECK(filldown_batch_wait(batch, NULL) == FILLDOWN_CANCELLED);
  OK(filldown_submit(other, batch, &cells, NULL, NULL));
  filldown_engine_free(other);
  CHECK(filldown_batch_wait(batch, NULL) == FILLDOWN_CANCELLED);
  filldown_task_run(held);
}

static filldown_value twice(void* context, const filldown_call* call) {
  const filldown_value result = {2 * filldown_call_value(call, 0, 0, 0).number,
                                 FILLDOWN_TAG_NUMBER};
  (void)context;
  return result;
}

static filldown_value describe(void* context, const filldown_call* call) {
  const filldown_text name = filldown_call_text(call, filldown_call_value(call, 0, 0, 0));
  char line[64];
  (void)context;
  snprintf(line, sizeof line, "%.*s %dx%d %d", (int)name.size, name.data,
           filldown_call_rows(call, 1), filldown_call_columns(call, 1),
           filldown_call_used_rows(call, 1));
  return filldown_call_make_text(call, TEXT(line));
}

static int releases;
static void release(void* context) { ++*(int*)context; }

static void user_functions_run_in_kernels_and_on_the_cpu(void) {
  const filldown_parameter kinds[] = {FILLDOWN_PARAMETER_NUMBER, FILLDOWN_PARAMETER_TEXT,
                                      FILLDOWN_PARAMETER_RANGE};
  filldown_user_function function = {sizeof function,
                                     TEXT("Twice"),
                                     kinds,
                                     1,
                                     0,
                                     &releases,
                                     twice,
                                     release,
                                     TEXT("FN Result TWICE(double x) { return number(2 * x); }")};
  OK(filldown_define(engine, &function, &why, NULL));
  CHECK(why == NULL);
  start("=TWICE(A1)", ROWS, NULL);
  OK(evaluate(FILLDOWN_BACKEND_OPENCL));
  CHECK(outcome_of(0).backend == FILLDOWN_BACKEND_OPENCL && numbers[9] == 20);
  CHECK(filldown_define(engine, &function, NULL, &why) == FILLDOWN_MALFORMED && said("already"));

  function.name = TEXT("Unlinked");
  OK(filldown_define(engine, &function, &why, NULL));
  CHECK(said("TWICE") && number_of("=UNLINKED(4)", NULL) == 8);

  function.name = TEXT("Describe");
  function.parameters = kinds + 1;
  function.parameter_count = 2;
  function.callback = describe;
  function.opencl = TEXT(NULL);
  OK(filldown_define(engine, &function, NULL, NULL));
  number_of("=DESCRIBE(B2,A1:B900)", NULL);
  CHECK(is(text_of(0), "pear 900x2 500"));
  CHECK(releases == 0);
}

static filldown_bool find_linked_sheet(void* context, filldown_text book, filldown_text name,
                                       int32_t* sheet) {
  *sheet = sheet_count(context);
  return is(book, "1") && is(name, "Rates");
}

static filldown_bool find_linked_name(void* context, filldown_text book, filldown_text sheet,
                                      filldown_text name, filldown_reference* found) {
  const filldown_reference a3 = {{2, 0}, {0, 0}, {2, 0}, {0, 0}, 1, 1};
  *found = a3;
  return context != NULL && is(book, "1") && sheet.size == 0 && is(name, "Tax");
}

static filldown_bool file_path(void* context, filldown_reply* path) {
  filldown_reply_add(path, TEXT("/books/a.xlsx"));
  return context != NULL;
}

static void a_host_may_lend_links_and_its_path(void) {
  filldown_resolver linked = resolver;
  const filldown_parse_options parsing = {sizeof parsing, e1, FILLDOWN_NOTATION_A1, &linked};
  const filldown_compile_options compiling = {.size = sizeof compiling, .resolver = &linked};
  const filldown_text text = TEXT("=[1]Rates!$A$2&[1]!Tax&CELL(\"filename\")");
  filldown_formula* formula = NULL;
  const filldown_reference* read = NULL;
  size_t count = 0;
  CHECK(filldown_parse(text, &parsing, tokens, NULL) == FILLDOWN_UNSUPPORTED);
  linked.find_linked_sheet = find_linked_sheet;
  linked.find_linked_name = find_linked_name;
  filldown_tokens_clear(tokens);
  OK(filldown_parse(text, &parsing, tokens, NULL));
  CHECK(filldown_compile(engine, tokens, &compiling, &formula, NULL) == FILLDOWN_UNSUPPORTED);
  linked.file_path = file_path;
  OK(filldown_compile(engine, tokens, &compiling, &formula, NULL));
  read = filldown_formula_references(formula, &count);
  CHECK(count == 2 && read[0].sheet == 1 && read[1].sheet == 1 && read[1].top.index == 2);
  CHECK(filldown_formula_repeatability(formula) == FILLDOWN_REPEATS_NOT);
  filldown_formula_free(formula);
}

int main(void) {
  for (int row = 0; row < ROWS; ++row) column_a[row] = row + 1;
  OK(filldown_engine_new(NULL, &engine, NULL));
  tokens = filldown_tokens_new();
  batch = filldown_batch_new();

  constants_keep_their_values();
  structs_keep_their_layouts();
  a_batch_runs_on_opencl();
  tokens_can_be_added_one_by_one();
  a_host_can_ask_first();
  refusals_have_a_status_a_message_and_a_position();
  wrong_calls_are_invalid();
  structs_may_be_of_other_releases();
  results_hold_texts_and_arrays();
  the_dialect_and_the_resolver_are_heard();
  a_host_may_lend_links_and_its_path();
  a_group_that_is_not_calculated_says_why();
  a_cycle_is_iterated_when_asked();
  a_batch_runs_as_a_model();
  the_host_can_block_a_spill();
  jobs_run_on_the_hosts_executor();
  user_functions_run_in_kernels_and_on_the_cpu();

  filldown_engine_free(engine);
  filldown_tokens_free(tokens);
  filldown_batch_free(batch);
  CHECK(releases == 3);
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
