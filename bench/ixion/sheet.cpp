#include "bench/ixion/sheet.hpp"

#include <ixion/formula.hpp>
#include <ixion/formula_name_resolver.hpp>
#include <ixion/formula_tokens.hpp>
#include <random>

namespace filldown::ixion_host {

std::vector<ixion::abs_range_t> fill_down(ixion::model_context& model, std::string_view text,
                                          const ixion::abs_address_t& top, int rows) {
  const auto names =
      ixion::formula_name_resolver::get(ixion::formula_name_resolver_t::excel_a1, &model);
  const ixion::formula_tokens_store_ptr_t store = ixion::formula_tokens_store::create();
  store->get() = ixion::parse_formula_string(model, top, *names, text);
  std::vector<ixion::abs_range_t> cells;
  for (int i = 0; i < rows; ++i) {
    const ixion::abs_address_t at(top.sheet, top.row + i, top.column);
    model.set_formula_cell(at, store);
    cells.emplace_back(at);
  }
  return cells;
}

void fill_numbers(ixion::model_context& model, int rows, int columns) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> number(1, 100);
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) model.set_numeric_cell({0, row, column}, number(random));
  }
}

}  // namespace filldown::ixion_host
