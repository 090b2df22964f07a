/* The C API of the calculation engine, in C99. Its names follow those of the C++ API.
 *
 * - A handle is owned by whoever got it from a `_new` or an out parameter, until its `_free`.
 *   Freeing null does nothing.
 * - A function that can fail returns a status. If its last argument is not null, it is set to null
 *   on success, and else to a diagnostic that the caller frees (or to null, for lack of memory).
 * - A struct that starts with `size` can grow. Zero it, set `size` to its `sizeof`, and set the
 *   fields that you need: zero is each one's default, and a null pointer stands for all defaults.
 *   Such a struct is copied by the call that takes it. All other structs are fixed for good.
 * - Later releases may add constants to any list.
 * - A callback must return: it may not throw, unwind or `longjmp`.
 */
#ifndef FILLDOWN_FILLDOWN_H
#define FILLDOWN_FILLDOWN_H

#include <stddef.h>
#include <stdint.h>

#define FILLDOWN_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.2.0". Static. */
FILLDOWN_API const char* filldown_release(void);

/* Values and positions */

/* Zero is false. */
typedef int32_t filldown_bool;

/* Borrowed UTF-8, which need not end in a zero byte. */
typedef struct filldown_text {
  const char* data;
  size_t size;
} filldown_text;

/* The text before the first zero byte. Null gives null data. */
FILLDOWN_API filldown_text filldown_text_of(const char* text);

/* What the double of a value means. */
typedef uint8_t filldown_tag;
enum {
  FILLDOWN_TAG_NUMBER = 0, /* A finite number. */
  FILLDOWN_TAG_BLANK = 1,  /* Nothing. */
  FILLDOWN_TAG_BOOLEAN = 2,
  FILLDOWN_TAG_TEXT = 3, /* An id in the host's table, or from FILLDOWN_FIRST_COMPUTED_TEXT up. */
  FILLDOWN_TAG_ERROR = 4
};

#define FILLDOWN_FIRST_COMPUTED_TEXT 4294967296ULL

/* Cell errors, numbered as ERROR.TYPE numbers them. */
typedef int32_t filldown_error;
enum {
  FILLDOWN_ERROR_NULL = 1,
  FILLDOWN_ERROR_DIV0 = 2,
  FILLDOWN_ERROR_VALUE = 3,
  FILLDOWN_ERROR_REF = 4,
  FILLDOWN_ERROR_NAME = 5,
  FILLDOWN_ERROR_NUM = 6,
  FILLDOWN_ERROR_NA = 7,
  FILLDOWN_ERROR_GETTING_DATA = 8,
  FILLDOWN_ERROR_SPILL = 9,
  FILLDOWN_ERROR_CONNECT = 10,
  FILLDOWN_ERROR_BLOCKED = 11,
  FILLDOWN_ERROR_UNKNOWN = 12,
  FILLDOWN_ERROR_FIELD = 13,
  FILLDOWN_ERROR_CALC = 14
};

/* Such as "#DIV/0!". Static. */
FILLDOWN_API filldown_text filldown_error_text(filldown_error error);

typedef struct filldown_value {
  double number;
  filldown_tag tag;
} filldown_value;

enum { FILLDOWN_MAX_ROWS = 1048576, FILLDOWN_MAX_COLUMNS = 16384, FILLDOWN_OWN_SHEET = -1 };

/* Counted from zero. */
typedef struct filldown_cell {
  int32_t sheet;
  int32_t row;
  int32_t column;
} filldown_cell;

typedef struct filldown_area {
  int32_t sheet;
  int32_t row;
  int32_t column;
  int32_t rows;
  int32_t columns;
} filldown_area;

/* Statuses and diagnostics */

typedef int32_t filldown_status;
enum {
  FILLDOWN_OK = 0,
  FILLDOWN_INVALID = 1, /* The call was wrong. */
  FILLDOWN_OUT_OF_MEMORY = 2,
  FILLDOWN_INTERNAL = 3, /* A bug in Filldown. */
  FILLDOWN_SYSTEM = 4,   /* The operating system refused. */

  /* Why a formula or a function was refused. */
  FILLDOWN_MALFORMED = 10,
  FILLDOWN_UNKNOWN_FUNCTION = 11,
  FILLDOWN_ARGUMENT_COUNT = 12,
  FILLDOWN_UNSUPPORTED = 13,
  FILLDOWN_LIMIT = 14,

  /* Why a group was not calculated. */
  FILLDOWN_NEEDS_CELLS = 20, /* Calculate the outcome's area, then call again. */
  FILLDOWN_CYCLE = 21,       /* The cell in the outcome's area depends on itself. */
  FILLDOWN_SKIPPED = 22,     /* It reads a group of the batch that was not calculated. */
  FILLDOWN_CANCELLED = 23
};

/* Immutable. */
typedef struct filldown_diagnostic filldown_diagnostic;

/* UTF-8 for people, which ends in a zero byte and lives as long as the diagnostic. Never null. */
FILLDOWN_API const char* filldown_diagnostic_message(const filldown_diagnostic* diagnostic);
/* A byte offset for parsed text; an index for tokens that were added one by one. */
FILLDOWN_API size_t filldown_diagnostic_position(const filldown_diagnostic* diagnostic);
FILLDOWN_API void filldown_diagnostic_free(filldown_diagnostic* diagnostic);

/* Tokens */

/* A formula in reverse Polish order. For one thread at a time, or any number that only read it. */
typedef struct filldown_tokens filldown_tokens;

/* Counted from zero, or, when relative, from the formula's own cell. */
typedef struct filldown_coordinate {
  int32_t index;
  filldown_bool relative;
} filldown_coordinate;

typedef struct filldown_reference {
  filldown_coordinate top;
  filldown_coordinate left;
  filldown_coordinate bottom;
  filldown_coordinate right;
  int32_t sheet;      /* Or FILLDOWN_OWN_SHEET. */
  int32_t last_sheet; /* Equal to `sheet`, but in a reference through several sheets. */
} filldown_reference;

typedef int32_t filldown_operator;
enum {
  /* Two operands. */
  FILLDOWN_OPERATOR_ADD = 0,
  FILLDOWN_OPERATOR_SUBTRACT = 1,
  FILLDOWN_OPERATOR_MULTIPLY = 2,
  FILLDOWN_OPERATOR_DIVIDE = 3,
  FILLDOWN_OPERATOR_POWER = 4,
  FILLDOWN_OPERATOR_CONCATENATE = 5,
  FILLDOWN_OPERATOR_EQUAL = 6,
  FILLDOWN_OPERATOR_NOT_EQUAL = 7,
  FILLDOWN_OPERATOR_LESS = 8,
  FILLDOWN_OPERATOR_LESS_EQUAL = 9,
  FILLDOWN_OPERATOR_GREATER = 10,
  FILLDOWN_OPERATOR_GREATER_EQUAL = 11,
  FILLDOWN_OPERATOR_RANGE = 12,
  FILLDOWN_OPERATOR_RANGE_UNION = 13,
  FILLDOWN_OPERATOR_RANGE_INTERSECTION = 14,
  /* One operand. */
  FILLDOWN_OPERATOR_NEGATE = 15,
  FILLDOWN_OPERATOR_PLUS = 16,
  FILLDOWN_OPERATOR_PERCENT = 17,
  FILLDOWN_OPERATOR_PARENTHESES = 18,
  FILLDOWN_OPERATOR_IMPLICIT_INTERSECTION = 19,
  FILLDOWN_OPERATOR_SPILL = 20
};

typedef int32_t filldown_table_rows;
enum {
  FILLDOWN_TABLE_DATA = 0,
  FILLDOWN_TABLE_ALL = 1,
  FILLDOWN_TABLE_HEADERS = 2,
  FILLDOWN_TABLE_TOTALS = 3,
  FILLDOWN_TABLE_HEADERS_AND_DATA = 4,
  FILLDOWN_TABLE_DATA_AND_TOTALS = 5,
  FILLDOWN_TABLE_THIS_ROW = 6
};

/* Null for lack of memory. */
FILLDOWN_API filldown_tokens* filldown_tokens_new(void);
FILLDOWN_API void filldown_tokens_free(filldown_tokens* tokens);
FILLDOWN_API void filldown_tokens_clear(filldown_tokens* tokens);
/* True for the cells of a filled-down column. */
FILLDOWN_API filldown_bool filldown_tokens_equal(const filldown_tokens* a,
                                                 const filldown_tokens* b);

/* Each adds one token, and copies its texts. The first that fails is remembered until the tokens
 * are cleared, and `filldown_compile` reports it. */
FILLDOWN_API void filldown_tokens_add_number(filldown_tokens* tokens, double number);
FILLDOWN_API void filldown_tokens_add_boolean(filldown_tokens* tokens, filldown_bool truth);
FILLDOWN_API void filldown_tokens_add_text(filldown_tokens* tokens, filldown_text text);
FILLDOWN_API void filldown_tokens_add_error(filldown_tokens* tokens, filldown_error error);
/* An argument that was left empty. */
FILLDOWN_API void filldown_tokens_add_missing(filldown_tokens* tokens);
FILLDOWN_API void filldown_tokens_add_reference(filldown_tokens* tokens,
                                                const filldown_reference* reference);
FILLDOWN_API void filldown_tokens_add_operator(filldown_tokens* tokens, filldown_operator op);
/* Pops its arguments. An empty name calls the operand below them. */
FILLDOWN_API void filldown_tokens_add_call(filldown_tokens* tokens, filldown_text name,
                                           int32_t arguments);
/* Pops `rows * columns` constants, pushed row by row. */
FILLDOWN_API void filldown_tokens_add_array(filldown_tokens* tokens, int32_t rows, int32_t columns);
/* The names of `sheet`, which may be FILLDOWN_OWN_SHEET, come before the workbook's. */
FILLDOWN_API void filldown_tokens_add_name(filldown_tokens* tokens, filldown_text name,
                                           int32_t sheet);
/* Empty texts stand for the formula's own table, all columns, and one column, in that order. */
FILLDOWN_API void filldown_tokens_add_table_reference(filldown_tokens* tokens, filldown_text table,
                                                      filldown_text first_column,
                                                      filldown_text last_column,
                                                      filldown_table_rows rows);

/* What the host lends. It stays unchanged until the call or job ends, and its callbacks may be
 * called from several threads at once. */

/* Within an engine, equal versions must mean equal contents. Identity 0 promises nothing. */
typedef struct filldown_version {
  uint64_t identity;
  uint64_t revision;
} filldown_version;

/* Consecutive rows of one column. */
typedef struct filldown_chunk {
  int32_t first_row;
  int32_t rows;
  const double* numbers;
  const filldown_tag* tags; /* Null when every row holds a number. */
  filldown_version version;
} filldown_chunk;

/* The texts that cells refer to, by ids from 0 to `count - 1`. */
typedef struct filldown_text_table {
  size_t size;
  void* context;
  filldown_text (*text)(void* context, uint32_t id);
  uint64_t count; /* Less than 2^32. */
  /* A table may grow under one version. */
  filldown_version version;
} filldown_text_table;

/* Takes the texts of a resolver's answer. It is valid until the callback returns. */
typedef struct filldown_reply filldown_reply;
/* Copies the text. */
FILLDOWN_API void filldown_reply_add(filldown_reply* reply, filldown_text text);

typedef struct filldown_table {
  filldown_area area; /* With its header and totals rows. */
  int32_t header_rows;
  int32_t totals_rows;
} filldown_table;

typedef int32_t filldown_row_state;
enum { FILLDOWN_ROW_VISIBLE = 0, FILLDOWN_ROW_HIDDEN = 1, FILLDOWN_ROW_FILTERED = 2 };

/* The parts of a workbook other than cell values. Any callback may be null. Those that fill in an
 * answer return whether there is one. The host ignores the case of names. */
typedef struct filldown_resolver {
  size_t size;
  void* context;
  int32_t (*sheet_count)(void* context);
  void (*sheet_name)(void* context, int32_t sheet, filldown_reply* name);
  filldown_bool (*find_sheet)(void* context, filldown_text name, int32_t* sheet);
  /* Adds or parses into `definition` what a formula on `sheet` means by the name. */
  filldown_bool (*find_name)(void* context, filldown_text name, int32_t sheet,
                             filldown_tokens* definition);
  /* For an empty name, the table that holds `cell`. Replies with the name of each column. */
  filldown_bool (*find_table)(void* context, filldown_text name, filldown_cell cell,
                              filldown_table* table, filldown_reply* columns);
  filldown_row_state (*row_state)(void* context, int32_t sheet, int32_t row);
  /* As the user sees it, with its `=`. */
  filldown_bool (*formula_text)(void* context, filldown_cell cell, filldown_reply* text);
  /* Whether the cell's formula calls SUBTOTAL or AGGREGATE. */
  filldown_bool (*is_subtotal)(void* context, filldown_cell cell);
  filldown_bool (*spill_area)(void* context, filldown_cell anchor, filldown_area* area);
  /* Whether an array may spill over these cells, if they are blank. */
  filldown_bool (*may_spill)(void* context, const filldown_area* area);
  /* A sheet of another workbook. `book` is as the formula spells it: `1` for `[1]Rates!B1`, and a
   * URL in OpenFormula. Such sheets are numbered from `sheet_count` up, each book's in order. The
   * host lends their cells, and `sheet_name` gives a name such as `[1]Rates`. */
  filldown_bool (*find_linked_sheet)(void* context, filldown_text book, filldown_text name,
                                     int32_t* sheet);
  /* The cells that a name of another workbook stands for. `sheet` is empty in `[1]!Rate`. */
  filldown_bool (*find_linked_name)(void* context, filldown_text book, filldown_text sheet,
                                    filldown_text name, filldown_reference* cells);
  /* The absolute path of the workbook's file, for CELL; empty if it was never saved. */
  filldown_bool (*file_path)(void* context, filldown_reply* path);
} filldown_resolver;

/* The host's cell values. With no `chunk`, all cells are blank. */
typedef struct filldown_cells {
  size_t size;
  void* context;
  /* The chunk that holds `cell`; failing that, the next one below it in its column; failing that,
   * it leaves `chunk` as it came, zeroed. Rows that no chunk holds are blank. */
  void (*chunk)(void* context, filldown_cell cell, filldown_chunk* chunk);
  /* A bound on the columns of a sheet that hold anything. */
  int32_t (*used_columns)(void* context, int32_t sheet);
  /* Asked before INDIRECT or OFFSET reads cells. On false, the group ends with
   * FILLDOWN_NEEDS_CELLS. */
  filldown_bool (*is_calculated)(void* context, const filldown_area* area);
  const filldown_text_table* texts;
  const filldown_resolver* resolver;
} filldown_cells;

/* The engine */

/* Owns devices, caches and threads. It never prints, and is safe across threads. */
typedef struct filldown_engine filldown_engine;

/* Work for the host's own threads. Run it or free it, once, on any thread and at any time. */
typedef struct filldown_task filldown_task;
/* Frees it too. */
FILLDOWN_API void filldown_task_run(filldown_task* task);
FILLDOWN_API void filldown_task_free(filldown_task* task);

typedef struct filldown_engine_options {
  size_t size;
  /* CPU threads, the caller's included. By default, one for each core. */
  int64_t threads;
  /* Null data: `filldown` in the XDG cache folder. Otherwise, if empty: nowhere. */
  filldown_text cache_dir;
  /* The most for the cache folder, for indexes, and for what stays on the device. */
  uint64_t cache_bytes;
  uint64_t index_bytes;
  uint64_t device_bytes;
  /* A text stands for each device whose name or platform contains it. */
  filldown_text device;
  const filldown_text* allowed_devices;
  size_t allowed_device_count;
  const filldown_text* denied_devices;
  size_t denied_device_count;
  /* For the two callbacks, which are called from any thread until the engine is freed. */
  void* context;
  /* If set, the engine hands its tasks to this instead of starting CPU threads. */
  void (*executor)(void* context, filldown_task* task);
  /* Takes a line for people. It must not use the engine. */
  void (*log)(void* context, filldown_text line);
} filldown_engine_options;

FILLDOWN_API filldown_status filldown_engine_new(const filldown_engine_options* options,
                                                 filldown_engine** engine,
                                                 filldown_diagnostic** diagnostic);
/* Cancels its jobs and waits for them. Formulas and batches may outlive it. */
FILLDOWN_API void filldown_engine_free(filldown_engine* engine);

typedef struct filldown_device {
  size_t size; /* Set by the library. */
  filldown_text name;
  filldown_text platform;
  filldown_text driver;
  filldown_text problem; /* Why it cannot be used; empty if it can. */
  uint64_t memory_bytes;
  filldown_bool is_gpu;
  filldown_bool selected;
} filldown_device;

/* Starts the OpenCL driver, and lends each device to `visit`. */
FILLDOWN_API filldown_status filldown_engine_devices(
    filldown_engine* engine, void (*visit)(void* context, const filldown_device* device),
    void* context, filldown_diagnostic** diagnostic);

/* Memory for columns and results, which the device reaches fastest: page-locked for one with memory
 * of its own. It may outlive its engine, but some drivers keep it from a forked child. */
typedef struct filldown_memory filldown_memory;

/* Starts the OpenCL driver. The memory is ordinary if there is no device. */
FILLDOWN_API filldown_status filldown_engine_allocate(filldown_engine* engine, size_t bytes,
                                                      filldown_memory** memory,
                                                      filldown_diagnostic** diagnostic);
/* Uninitialised, and aligned for any type. */
FILLDOWN_API void* filldown_memory_data(filldown_memory* memory);
FILLDOWN_API void filldown_memory_free(filldown_memory* memory);

/* Totals since the engine was made. */
typedef struct filldown_counters {
  size_t size;
  uint64_t programs_built;
  uint64_t programs_from_memory;
  uint64_t programs_from_disk;
  uint64_t kernel_launches;
  uint64_t uploaded_bytes;
  uint64_t downloaded_bytes;
  uint64_t staged_bytes;
  uint64_t kernel_nanoseconds;
} filldown_counters;

FILLDOWN_API filldown_status filldown_engine_counters(const filldown_engine* engine,
                                                      filldown_counters* counters,
                                                      filldown_diagnostic** diagnostic);

/* Parsing and compiling */

typedef struct filldown_limits {
  size_t size;
  int64_t formula_bytes;
  int64_t tokens;
  int64_t nesting;
  int64_t lambda_calls;
  int64_t array_cells;
} filldown_limits;

typedef int32_t filldown_notation;
enum { FILLDOWN_NOTATION_A1 = 0, FILLDOWN_NOTATION_R1C1 = 1, FILLDOWN_NOTATION_OPEN_FORMULA = 2 };

typedef struct filldown_parse_options {
  size_t size;
  filldown_cell cell; /* The cell that the text was written for. */
  filldown_notation notation;
  const filldown_resolver* resolver;
  const filldown_limits* limits;
} filldown_parse_options;

/* Replaces the tokens with those of formula text, with or without its `=`. A failure is also
 * remembered in them, like that of adding a token. */
FILLDOWN_API filldown_status filldown_parse(filldown_text text,
                                            const filldown_parse_options* options,
                                            filldown_tokens* tokens,
                                            filldown_diagnostic** diagnostic);

typedef int32_t filldown_text_as_number;
enum {
  FILLDOWN_TEXT_AS_NUMBER_CONVERT = 0,
  FILLDOWN_TEXT_AS_NUMBER_UNAMBIGUOUS = 1,
  FILLDOWN_TEXT_AS_NUMBER_ZERO = 2,
  FILLDOWN_TEXT_AS_NUMBER_ERROR = 3
};

typedef int32_t filldown_patterns;
enum {
  FILLDOWN_PATTERNS_WILDCARDS = 0,
  FILLDOWN_PATTERNS_REGULAR_EXPRESSIONS = 1,
  FILLDOWN_PATTERNS_NONE = 2
};

typedef int32_t filldown_epoch;
enum {
  FILLDOWN_EPOCH_EXCEL_1900 = 0,
  FILLDOWN_EPOCH_FROM_1899_12_30 = 1,
  FILLDOWN_EPOCH_FROM_1900_01_01 = 2,
  FILLDOWN_EPOCH_FROM_1904_01_01 = 3
};

typedef int32_t filldown_code_page;
enum { FILLDOWN_CODE_PAGE_WINDOWS_1252 = 0, FILLDOWN_CODE_PAGE_MAC_ROMAN = 1 };

/* The defaults are Excel's rules. */
typedef struct filldown_dialect {
  size_t size;
  filldown_bool open_formula;
  filldown_bool case_sensitive;
  filldown_bool match_part_of_cell;
  filldown_text_as_number text_as_number;
  filldown_patterns patterns;
  filldown_epoch epoch;
  filldown_code_page code_page; /* For CHAR and CODE. */
  int32_t reserved;
} filldown_dialect;

typedef struct filldown_compile_options {
  size_t size;
  filldown_cell cell;  /* It tells which sheet's names and which table are meant. */
  filldown_bool array; /* An array formula, fixed or dynamic. */
  const filldown_dialect* dialect;
  const filldown_resolver* resolver;
  const filldown_limits* limits;
} filldown_compile_options;

/* Immutable, and safe across threads. It may outlive its tokens and its engine. */
typedef struct filldown_formula filldown_formula;

FILLDOWN_API filldown_status filldown_compile(const filldown_engine* engine,
                                              const filldown_tokens* tokens,
                                              const filldown_compile_options* options,
                                              filldown_formula** formula,
                                              filldown_diagnostic** diagnostic);
FILLDOWN_API void filldown_formula_free(filldown_formula* formula);

/* The ranges that it reads, with names and tables resolved. They live as long as the formula. */
FILLDOWN_API const filldown_reference* filldown_formula_references(const filldown_formula* formula,
                                                                   size_t* count);
/* Whether it must be recalculated even when those ranges have not changed. */
FILLDOWN_API filldown_bool filldown_formula_is_volatile(const filldown_formula* formula);

/* How closely another calculation from the same cells, by any program, repeats a result. */
typedef int32_t filldown_repeatability;
enum {
  FILLDOWN_REPEATS_EXACTLY = 0,
  FILLDOWN_REPEATS_APPROXIMATELY = 1, /* It comes from a search, as IRR's does. */
  FILLDOWN_REPEATS_NOT = 2            /* Random numbers, the clock or the file's path. */
};
FILLDOWN_API filldown_repeatability filldown_formula_repeatability(const filldown_formula* formula);

/* Calculating */

typedef int32_t filldown_direction;
enum { FILLDOWN_DOWN = 0, FILLDOWN_ACROSS = 1 };

/* `count` cells that share a formula, and the host's memory for their results. */
typedef struct filldown_group {
  size_t size;
  const filldown_formula* formula;
  /* An element for each cell. They may be the very column that the host lends for those cells. */
  double* numbers;
  filldown_tag* tags;
  /* The version under which the host will lend these results later, if it knows. */
  filldown_version version;
  filldown_cell first;
  int32_t count;
  filldown_direction direction;
  int32_t reserved;
  /* The cells that an array formula fills, from its own; by default, just that. For one that
   * spills: as it did last. Only a group of one cell may fill more. */
  int32_t fill_rows;
  int32_t fill_columns;
  /* Whether they follow the size of the result. Otherwise the result is stretched to them. */
  filldown_bool spills;
  /* The results are wanted only for the other groups of the batch, and need not be stored. */
  filldown_bool is_intermediate;
} filldown_group;

/* Lends `visit` each area that the group may read. The group needs no memory for results. */
FILLDOWN_API filldown_status filldown_group_areas_read(
    const filldown_group* group, void (*visit)(void* context, const filldown_area* area),
    void* context, filldown_diagnostic** diagnostic);

/* Groups that are calculated together, and see each other's results. It keeps their outcomes,
 * computed texts and arrays until it is changed or run again. For one thread at a time. */
typedef struct filldown_batch filldown_batch;

/* Null for lack of memory. */
FILLDOWN_API filldown_batch* filldown_batch_new(void);
/* Both cancel a job that the batch is in, and wait for it. Clearing keeps the batch's memory. */
FILLDOWN_API void filldown_batch_free(filldown_batch* batch);
FILLDOWN_API void filldown_batch_clear(filldown_batch* batch);
/* Groups count from 0. The formula may be freed afterwards. */
FILLDOWN_API filldown_status filldown_batch_add(filldown_batch* batch, const filldown_group* group,
                                                filldown_diagnostic** diagnostic);

typedef int32_t filldown_backend;
enum {
  FILLDOWN_BACKEND_AUTOMATIC = 0, /* Whichever is faster. Never waits for a compiler. */
  FILLDOWN_BACKEND_CPU = 1,
  FILLDOWN_BACKEND_OPENCL = 2,   /* Every step that has a kernel; waits for builds. */
  FILLDOWN_BACKEND_REFERENCE = 3 /* A cell at a time: slow, and made for checks. */
};

/* What becomes of cells that depend on themselves. */
typedef int32_t filldown_cycles;
enum {
  FILLDOWN_CYCLES_REFUSE = 0, /* Their groups end with FILLDOWN_CYCLE. */
  FILLDOWN_CYCLES_KEEP = 1,   /* They keep the host's values, and all other cells are calculated. */
  FILLDOWN_CYCLES_ITERATE = 2 /* From those values, they are calculated until they settle. */
};

typedef struct filldown_recalculation {
  size_t size;
  /* Random numbers are a function of these two, the cell and the call's place in the formula. */
  uint64_t seed;
  uint64_t number;
  double now; /* The local date and time, in days since 1970-01-01. */
  filldown_backend backend;
  int32_t reserved;
  filldown_cycles cycles;
  /* Iteration ends after so many steps (by default 100), or once no number changes by this much
   * (by default 0.001). */
  int32_t max_steps;
  double max_change;
  /* The most that a batch may hold in arrays and computed texts (by default 512 MiB). Past it, the
   * status is FILLDOWN_OUT_OF_MEMORY, and the diagnostic names the cell. */
  uint64_t memory_bytes;
} filldown_recalculation;

/* Calculates a batch before it returns. The status is FILLDOWN_OK if every group was calculated,
 * and else that of one that was not. Each cell of such a group holds FILLDOWN_ERROR_GETTING_DATA.
 */
FILLDOWN_API filldown_status filldown_evaluate(filldown_engine* engine, filldown_batch* batch,
                                               const filldown_cells* cells,
                                               const filldown_recalculation* recalculation,
                                               filldown_diagnostic** diagnostic);

/* Starts the same work as a job. Until `filldown_batch_wait` has returned, the batch can only be
 * watched, cancelled, cleared or freed, and what `cells` lends stays borrowed. */
FILLDOWN_API filldown_status filldown_submit(filldown_engine* engine, filldown_batch* batch,
                                             const filldown_cells* cells,
                                             const filldown_recalculation* recalculation,
                                             filldown_diagnostic** diagnostic);
/* Starts a job that only builds the batch's kernels. It borrows nothing past the call. */
FILLDOWN_API filldown_status filldown_precompile(filldown_engine* engine, filldown_batch* batch,
                                                 const filldown_cells* cells,
                                                 filldown_diagnostic** diagnostic);

/* The status is as for `filldown_evaluate`. */
FILLDOWN_API filldown_status filldown_batch_wait(filldown_batch* batch,
                                                 filldown_diagnostic** diagnostic);
/* Any thread may call these two on a batch that is in a job, even while another waits. */
FILLDOWN_API void filldown_batch_cancel(filldown_batch* batch);
/* From 0 to 1. */
FILLDOWN_API double filldown_batch_progress(const filldown_batch* batch);

typedef int32_t filldown_backend_reason;
enum {
  FILLDOWN_REASON_REQUESTED = 0,
  FILLDOWN_REASON_NO_KERNEL = 1,
  FILLDOWN_REASON_TOO_LITTLE_WORK = 2,
  FILLDOWN_REASON_BUILDING = 3,
  FILLDOWN_REASON_TRIAL = 4,
  FILLDOWN_REASON_FASTER = 5,
  FILLDOWN_REASON_FALLBACK = 6
};

/* How one group's calculation ended. Its texts are the batch's, and end in a zero byte. */
typedef struct filldown_outcome {
  size_t size;
  filldown_status status;
  filldown_backend backend; /* Where the final step ran. */
  filldown_backend_reason backend_reason;
  filldown_area area;
  filldown_text fallback_reason; /* Why a step that was meant for a device ran on the CPU. */
  filldown_text build_log;
  size_t array_count; /* Of cells whose result is more than one value. */
  /* False if it has cells in a cycle that was kept, or that did not converge. */
  filldown_bool is_settled;
} filldown_outcome;

FILLDOWN_API filldown_status filldown_batch_outcome(const filldown_batch* batch, size_t group,
                                                    filldown_outcome* outcome,
                                                    filldown_diagnostic** diagnostic);

/* The whole result of an array formula in one cell. Its values are the batch's, row by row. */
typedef struct filldown_array {
  size_t size;
  const filldown_value* values;
  int32_t index; /* Which cell of the group gave it. */
  int32_t rows;
  int32_t columns;
  /* It was to spill, and the cells are not free. It then has no values, and its cell has #SPILL!.
   */
  filldown_bool is_blocked;
} filldown_array;

FILLDOWN_API filldown_status filldown_batch_array(const filldown_batch* batch, size_t group,
                                                  size_t which, filldown_array* array,
                                                  filldown_diagnostic** diagnostic);

/* The text of a group's result whose id is FILLDOWN_FIRST_COMPUTED_TEXT or more; else empty. */
FILLDOWN_API filldown_text filldown_batch_text(const filldown_batch* batch, size_t group,
                                               uint64_t id);

/* Models: a batch as a function of some cells. Scenario k has the bits of setting the inputs,
 * calculating the batch with the run's seed and with the number k, and reading the outputs. */

/* Immutable, and safe across threads. Free it before its engine. */
typedef struct filldown_model filldown_model;

/* Each cell of the areas, row by row, is an input or an output. */
typedef struct filldown_model_options {
  size_t size;
  const filldown_area* inputs;
  size_t input_count;
  const filldown_area* outputs;
  size_t output_count;
  const filldown_recalculation* recalculation; /* A run sets its seed and number. */
} filldown_model_options;

/* It copies the batch's groups, and does not use their memory for results. What `cells` lends stays
 * borrowed, and unchanged, until the model and its runs are freed. */
FILLDOWN_API filldown_status filldown_compile_model(filldown_engine* engine,
                                                    const filldown_batch* batch,
                                                    const filldown_cells* cells,
                                                    const filldown_model_options* options,
                                                    filldown_model** model,
                                                    filldown_diagnostic** diagnostic);
FILLDOWN_API void filldown_model_free(filldown_model* model);

/* These have an element for each scenario. An input with null tags is all numbers. */
typedef struct filldown_input_column {
  const double* numbers;
  const filldown_tag* tags;
} filldown_input_column;

typedef struct filldown_output_column {
  double* numbers;
  filldown_tag* tags;
} filldown_output_column;

typedef struct filldown_scenarios {
  size_t size;
  /* A column for each cell. */
  const filldown_input_column* inputs;
  size_t input_count;
  const filldown_output_column* outputs;
  size_t output_count;
  const filldown_text_table* texts; /* Of the inputs. */
  /* Element i of each column is scenario `first + i`. */
  uint64_t first;
  size_t count;
  uint64_t seed;
  int32_t threads; /* The most of the engine's; by default, all. */
  int32_t reserved;
} filldown_scenarios;

/* How a run went, and the texts of its outputs. */
typedef struct filldown_run filldown_run;

/* `run` may be null, if neither is wanted. */
FILLDOWN_API filldown_status filldown_model_run(const filldown_model* model,
                                                const filldown_scenarios* scenarios,
                                                filldown_run** run,
                                                filldown_diagnostic** diagnostic);
FILLDOWN_API void filldown_run_free(filldown_run* run);

/* What it points to is the run's. */
typedef struct filldown_run_outcome {
  size_t size;
  /* Scenarios, by where they ran. The last took the slow way. */
  uint64_t on_opencl;
  uint64_t on_cpu;
  uint64_t recalculated;
  /* Those in which an output reads an iteration that did not converge. Their outputs are #NUM!. */
  const uint64_t* unsettled;
  size_t unsettled_count;
  filldown_text fallback_reason; /* Why scenarios that were meant for a device ran on the CPU. */
  /* The first cells that forced the slow way, and why. Empty if none did. */
  filldown_text obstacle_reason;
  filldown_area obstacle;
  int32_t reserved;
} filldown_run_outcome;

FILLDOWN_API filldown_status filldown_run_outcome_of(const filldown_run* run,
                                                     filldown_run_outcome* outcome,
                                                     filldown_diagnostic** diagnostic);
/* The text of an output whose tag is FILLDOWN_TAG_TEXT. It lives as long as the run. */
FILLDOWN_API filldown_text filldown_run_text(const filldown_run* run, uint64_t id);

/* User functions */

/* The arguments of one call. It and its texts are valid until the callback returns. Arguments, rows
 * and columns count from 0, and what lies outside them is blank. */
typedef struct filldown_call filldown_call;

FILLDOWN_API filldown_value filldown_call_value(const filldown_call* call, int32_t argument,
                                                int32_t row, int32_t column);
FILLDOWN_API int32_t filldown_call_rows(const filldown_call* call, int32_t argument);
FILLDOWN_API int32_t filldown_call_columns(const filldown_call* call, int32_t argument);
/* The rows after these are blank. */
FILLDOWN_API int32_t filldown_call_used_rows(const filldown_call* call, int32_t argument);
/* Empty for a value that is not text. */
FILLDOWN_API filldown_text filldown_call_text(const filldown_call* call, filldown_value value);
/* A result that holds a copy of the text, or #VALUE! if it is too long for a cell. */
FILLDOWN_API filldown_value filldown_call_make_text(const filldown_call* call, filldown_text text);

/* An error in any but a range is the call's result. Array formulas map over the others. */
typedef int32_t filldown_parameter;
enum {
  FILLDOWN_PARAMETER_NUMBER = 0,
  FILLDOWN_PARAMETER_TEXT = 1, /* Only the callback can take it. */
  FILLDOWN_PARAMETER_VALUE = 2,
  FILLDOWN_PARAMETER_RANGE = 3
};

typedef struct filldown_user_function {
  size_t size;
  filldown_text name; /* ASCII letters, digits, `_` and `.`, from a letter on. */
  const filldown_parameter* parameters;
  int32_t parameter_count; /* At most 10. */
  /* Unless set, equal arguments must give equal results. */
  filldown_bool is_volatile;
  void* context;
  /* Called from several threads at once, and maybe for a branch of IF that is not taken. */
  filldown_value (*callback)(void* context, const filldown_call* call);
  /* Optional. If the function was defined, it is called once, on any thread, when the engine and
   * all formulas and batches that use the function are gone. */
  void (*release)(void* context);
  /* Optional: OpenCL C that defines `FN Result NAME(...)`, and gives the callback's bits. */
  filldown_text opencl;
} filldown_user_function;

/* Adds a function for the formulas that are compiled afterwards. If its OpenCL C does not link, the
 * call succeeds, the callback runs instead, and `opencl_problem`, unless null, takes the reason. */
FILLDOWN_API filldown_status filldown_define(filldown_engine* engine,
                                             const filldown_user_function* function,
                                             filldown_diagnostic** opencl_problem,
                                             filldown_diagnostic** diagnostic);

#ifdef __cplusplus
}
#endif

#endif
