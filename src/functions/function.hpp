// A row of the registry: all that the rest of Filldown knows about a function.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "base/kernel.hpp"
#include "base/tag_set.hpp"
#include "functions/methods.hpp"

namespace filldown::functions {

// How an argument of the formula becomes operands of the body.
enum class Kind : std::uint8_t {
  // One value. In an array formula the function is mapped over an array given here.
  number,         // Through `to_number`.
  strict_number,  // Through `to_strict_number`: a boolean is #VALUE!, as in the Analysis ToolPak.
  whole,          // A count or a position. Through `to_whole`, which takes 4.9999999 for 5.
  strict_whole,   // Both of those, through `to_strict_whole`.
  logical,        // Through `to_logical`.
  text,           // Through `to_text`.
  value,          // As it is.
  criterion,      // Two operands, from `criterion_relation` and `criterion_operand`.
  // A range or an array. A single value is a range of one cell.
  range,
  array,     // As `range`, and its expression is calculated as in an array formula.
  numbers,   // As `range`, but a single value that is not a reference goes through `to_number`.
  logicals,  // Likewise, through `to_logical`.
  // For general functions only: evaluated when the function asks.
  reference,  // Only its position is used, so the formula does not depend on its cells.
  any,
  // Operands that the engine supplies. They are listed last, and are no arguments.
  own_row,     // From 0.
  own_column,  // From 0.
  stream,      // See `random_stream`.
  clock,       // Recalculation::now.
};

// Whether a function's bare name is a lambda in some argument, and how many arguments it then gets.
enum class Lambda : std::uint8_t {
  none,
  of_fewest,  // As few as the function takes.
  // These hold only for a call's last argument.
  of_one,
  of_two,
  of_each_before,  // One for each argument before it.
};

constexpr bool is_strict(Kind kind) {
  return kind == Kind::strict_number || kind == Kind::strict_whole;
}

// What Excel makes of a reference to several cells, where a function wants one value.
enum class SeveralCells : std::uint8_t {
  mapped,   // The call is mapped over them in an array formula, or else they are intersected.
  refused,  // #VALUE!, as in the Analysis ToolPak.
  first,    // The top left one.
};

struct Parameter {
  const char* name = nullptr;
  // What an optional parameter takes when its argument is absent: a number, or else blank.
  double fallback = 0;
  bool has_fallback = false;
  Kind kind = Kind::any;
  bool is_optional = false;
  // An empty argument, as in `F(1,)`, is blank unless this makes it count as absent.
  bool empty_is_absent = false;
  // A literal here chooses between methods, so it stays in a kernel's source.
  bool is_mode = false;
  // A reference given here may be the call's result, whole or in part.
  bool is_passed_on = false;
  // Excel takes a number here for a table of one cell, but not a text.
  bool is_table = false;
  // In Excel the areas of a union are read one after another, as one range.
  bool joins_areas = false;
  // In Excel only a cell can be passed over as blank: such an element of an array is 0.
  bool fills_arrays = false;
  // Nothing but the sum of an array here is used, so a caller may pass that instead.
  bool is_summed = false;
  Lambda lambda = Lambda::none;

  constexpr Parameter optional() const {
    Parameter p = *this;
    p.is_optional = true;
    return p;
  }
  constexpr Parameter otherwise(double x) const {
    Parameter p = optional();
    p.has_fallback = true;
    p.fallback = x;
    return p;
  }
  constexpr Parameter even_if_empty() const {
    Parameter p = *this;
    p.empty_is_absent = true;
    return p;
  }
  constexpr Parameter mode() const {
    Parameter p = *this;
    p.is_mode = true;
    return p;
  }
  constexpr Parameter passed_on() const {
    Parameter p = *this;
    p.is_passed_on = true;
    return p;
  }
  constexpr Parameter table() const {
    Parameter p = *this;
    p.is_table = true;
    return p;
  }
  constexpr Parameter summed() const {
    Parameter p = *this;
    p.is_summed = true;
    return p;
  }
  constexpr Parameter taking(Lambda kind_of_lambda) const {
    Parameter p = *this;
    p.lambda = kind_of_lambda;
    return p;
  }
  constexpr Parameter joining_areas() const {
    Parameter p = *this;
    p.joins_areas = true;
    return p;
  }
};

// The C types of a body's parameters, after an optional leading Env. An error in a `number` or
// `text` slot is the call's result, the leftmost first; so is one in a `value` slot, unless the
// row `catches` errors.
enum class Slot : std::uint8_t { number, text, value, range, list, flat };

// The C type of a body's result.
enum class Returns : std::uint8_t {
  number,   // double: cannot fail, and is not checked for overflow.
  boolean,  // bool
  result,   // Result
  value,    // Value
};

// What a body does to finite numbers, where that is simple enough to be done without it.
enum class Operation : std::uint8_t {
  other,
  identity,
  add,
  subtract,
  multiply,
  divide,
  add_snapped,
  subtract_snapped,
  least,
  greatest,
  // Comparisons.
  equal,
  unequal,
  below,
  at_most,
  above,
  at_least,
};

// Which cells of its arrays make no difference to a function, once it has met their like. Neither
// do the places of the others, but their order may. Errors after the first never do.
enum class Reduction : std::uint8_t {
  none,
  numbers,   // All that is no number.
  sum,       // Those, and zeros.
  distinct,  // Any value that it has met twice.
  texts,     // Blanks and empty texts, unless a logical argument is FALSE.
  filter,    // The rows where its second argument is false.
};

// A range whose ends may move down one row with each row of a block.
struct Window {
  kernel::Range whole;  // Covers the ranges of all rows.
  int top;              // The first row's range: rows [top, end) of `whole`.
  int end;
  int top_step;  // 0 or 1.
  int end_step;
};

// One operand over a block of rows: a window, or else a value for each row, or a flat array.
struct Lane {
  const double* numbers = nullptr;
  const Tag* tags = nullptr;
  const Window* window = nullptr;
};

// What a host has defined: see functions/user_functions.hpp.
struct UserBody;

// A body's work on some rows.
struct Block {
  kernel::Env env;
  const Lane* operands;
  int operand_count;
  int rows;
  double* numbers;
  Tag* tags;                       // Written only by bodies that return a Value.
  const UserBody* user = nullptr;  // Set by `run_loop`.
};

// Runs a body over a block, whatever errors its operands hold. For a body that returns a Result,
// failures are left in `numbers` as non-finite values, which `failure_code` reads, and the loop
// returns whether there were any.
using Loop = bool (*)(const Block&);

// A function that sees arrays, references and lambdas: see functions/general.hpp.
class Arguments;
class Operand;
using General = Operand (*)(Arguments&);

inline constexpr int max_parameters = 11;
inline constexpr int max_arguments = 255;
inline constexpr int max_parts = 4;

struct Function {
  // The spreadsheet name; null for a helper, which only the engine calls, and for a user function,
  // which must not be taken for ours of the same name.
  const char* name = nullptr;
  // Other names for it, separated by spaces.
  const char* aliases = "";
  const char* summary = "";
  std::array<Parameter, max_parameters> parameters = {};
  int parameter_count = 0;
  // The last so many parameters may be given again and again.
  int repeated = 0;
  SeveralCells several_cells = SeveralCells::mapped;

  // The body: its name in kernels/ or on the host, its signature and its loop.
  std::string_view body = {};
  // None unless other code names the body.
  BodyId id = BodyId::none;
  std::array<Slot, max_parameters> slots = {};
  int slot_count = 0;
  bool takes_env = false;
  Returns returns = Returns::result;
  TagSet gives = TagSet::any;
  bool gives_whole_numbers = false;
  Loop loop = nullptr;
  const UserBody* user = nullptr;
  // Whether the body is in kernels/. For a general function: whether the planner has a form for it.
  bool on_device = false;
  bool catches_errors = false;
  // Whether the body may call `text_matches_regex`.
  bool matches_patterns = false;
  Reduction reduction = Reduction::none;
  Operation operation = Operation::other;
  Method method = {};

  // If set, the body's operands are the results of these helpers, which each get all arguments.
  // The planner can then choose a strategy for each part, and share it between functions.
  std::array<BodyId, max_parts> parts = {};

  // A cheaper helper with the same operands and result, for when every operand is in the set.
  BodyId narrow_body = BodyId::none;
  TagSet narrow_tags = TagSet::none;
  // The function returns its one operand unchanged if that is in this set.
  TagSet identity_tags = TagSet::none;
  // If any, the function is a test that is false unless its one operand is in this set.
  TagSet tested_tags = TagSet::none;

  // Set instead of `loop`.
  General general = nullptr;
  bool is_volatile = false;
  // It may give a reference to cells that are not among its arguments.
  bool finds_cells = false;
  // Excel searches for the result, and stops short of full precision.
  bool is_approximate = false;

  template <class Kind>
  constexpr const Kind* method_as() const {
    return std::get_if<Kind>(&method);
  }

 private:
  // Clang cannot evaluate a member template that is defined after its callers.
  template <class Change>
  constexpr Function with(Change change) const {
    Function f = *this;
    change(f);
    return f;
  }

 public:
  // The modifiers of a row.

  constexpr Function also(const char* names) const {
    return with([&](Function& f) { f.aliases = names; });
  }
  constexpr Function repeats(int count = 1) const {
    return with([&](Function& f) { f.repeated = count; });
  }
  // For a Result: its number is a boolean. For a Value: only these tags occur.
  constexpr Function giving(TagSet tags) const {
    return with([&](Function& f) { f.gives = tags; });
  }
  constexpr Function giving_whole_numbers() const {
    return with([](Function& f) { f.gives_whole_numbers = true; });
  }
  constexpr Function given_several_cells(SeveralCells rule) const {
    return with([&](Function& f) { f.several_cells = rule; });
  }
  constexpr Function catches() const {
    return with([](Function& f) { f.catches_errors = true; });
  }
  constexpr Function with_patterns() const {
    return with([](Function& f) { f.matches_patterns = true; });
  }
  constexpr Function from_parts(std::array<BodyId, max_parts> helpers) const {
    return with([&](Function& f) { f.parts = helpers; });
  }
  constexpr Function narrowed(TagSet tags, BodyId helper) const {
    return with([&](Function& f) {
      f.narrow_tags = tags;
      f.narrow_body = helper;
    });
  }
  constexpr Function identity_on(TagSet tags) const {
    return with([&](Function& f) { f.identity_tags = tags; });
  }
  constexpr Function testing_for(TagSet tags) const {
    return with([&](Function& f) { f.tested_tags = tags; });
  }
  constexpr Function reducing(Reduction how) const {
    return with([&](Function& f) { f.reduction = how; });
  }
  constexpr Function does(Operation what) const {
    return with([&](Function& f) { f.operation = what; });
  }
  constexpr Function by(const Method& how) const {
    return with([&](Function& f) { f.method = how; });
  }
  constexpr Function finding_cells() const {
    return with([](Function& f) { f.finds_cells = true; });
  }
  constexpr Function approximate() const {
    return with([](Function& f) { f.is_approximate = true; });
  }
  constexpr Function planned() const {
    return with([](Function& f) { f.on_device = true; });
  }
  constexpr Function always_dirty() const {
    return with([](Function& f) { f.is_volatile = true; });
  }
};

// The rows of one source file.
struct Family {
  const Function* rows;
  int count;
};

}  // namespace filldown::functions
