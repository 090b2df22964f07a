#include "bench/ixion/values.hpp"

#include <algorithm>
#include <array>
#include <ixion/cell.hpp>
#include <ixion/exceptions.hpp>

namespace filldown::ixion_host {
namespace {

using Theirs = ixion::formula_error_t;

struct Pair {
  Error ours;
  Theirs theirs;
};

// The last stands for every error that the other side lacks.
constexpr auto errors = std::to_array<Pair>({{Error::null, Theirs::no_range_intersection},
                                             {Error::div0, Theirs::division_by_zero},
                                             {Error::value, Theirs::invalid_value_type},
                                             {Error::ref, Theirs::ref_result_not_available},
                                             {Error::name, Theirs::name_not_found},
                                             {Error::num, Theirs::invalid_expression},
                                             {Error::na, Theirs::general_error}});

Value error_value(Theirs error) {
  return Value::of_error(
      std::ranges::find(errors.begin(), errors.end() - 1, error, &Pair::theirs)->ours);
}

Value result_in(const ixion::formula_cell& cell, InternedTexts& texts) try {
  using Type = ixion::formula_result::result_type;
  const ixion::formula_result result =
      cell.get_result_cache(ixion::formula_result_wait_policy_t::throw_exception);
  switch (result.get_type()) {
    case Type::value: return Value::of_number(result.get_value());
    case Type::string: return texts.intern(result.get_string());
    case Type::error: return error_value(result.get_error());
    default: return Value::of_error(Error::value);
  }
} catch (const ixion::formula_error& error) {
  return error_value(error.get_error());
}

}  // namespace

Value read(const ixion::model_context& model, Cell cell, InternedTexts& texts) {
  const ixion::abs_address_t at(cell.sheet, cell.row, cell.column);
  switch (model.get_celltype(at)) {
    case ixion::celltype_t::numeric: return Value::of_number(model.get_numeric_value(at));
    case ixion::celltype_t::boolean: return Value::of_boolean(model.get_boolean_value(at));
    case ixion::celltype_t::string: return texts.intern(model.get_string_value(at));
    case ixion::celltype_t::formula: return result_in(*model.get_formula_cell(at), texts);
    default: return {};
  }
}

ixion::formula_result result_of(const Results& results, std::size_t index, const TextTable& texts) {
  const Value value = results[index];
  switch (value.tag) {
    case Tag::text: return std::string(results.text(value, &texts));
    case Tag::error:
      return std::ranges::find(errors.begin(), errors.end() - 1, value.error(), &Pair::ours)
          ->theirs;
    case Tag::blank: return 0.0;
    default: return value.number;
  }
}

}  // namespace filldown::ixion_host
