#include "model/running.hpp"

#include <gtest/gtest.h>

#include "filldown/columns.hpp"

namespace filldown::model_test {

Workbook book_of(const Entries& entries) {
  Workbook book;
  EXPECT_TRUE(book.add_sheet("Data"));
  for (const auto& [address, typed] : entries) {
    const bool spills = typed.starts_with('@');
    const auto problem =
        book.enter({*book.find_area(address)}, spills ? '=' + typed.substr(1) : typed, spills);
    EXPECT_FALSE(problem) << typed << ": " << problem->message;
  }
  return book;
}

Ran run(const CompiledModel& model, const std::vector<Row>& scenarios, RunOptions options) {
  InternedTexts texts;
  const std::size_t count = scenarios.size();
  const std::size_t inputs = model.inputs().size();
  const std::size_t all = inputs + model.outputs().size();
  std::vector numbers(all, std::vector<double>(count));
  std::vector tags(all, std::vector<Tag>(count));
  std::vector<InputColumn> columns;
  std::vector<Results> results;
  for (std::size_t i = 0; i < inputs; ++i) {
    for (std::size_t k = 0; k < count; ++k) {
      Value value;
      const CellValue& given = scenarios[k][i];
      if (const auto* number = std::get_if<double>(&given)) value = Value::of_number(*number);
      if (const auto* text = std::get_if<std::string>(&given)) value = texts.intern(*text);
      if (const auto* error = std::get_if<Error>(&given)) value = Value::of_error(*error);
      if (const auto* truth = std::get_if<bool>(&given)) value = Value::of_boolean(*truth);
      numbers[i][k] = value.number;
      tags[i][k] = value.tag;
    }
    columns.push_back({numbers[i], tags[i]});
  }
  for (std::size_t i = inputs; i < all; ++i) results.push_back({numbers[i], tags[i]});
  options.count = count;
  options.texts = &texts;
  Ran ran = {std::vector<Row>(count), *model.run(columns, results, options)};
  for (std::size_t k = 0; k < count; ++k) {
    for (const Results& column : results) {
      const Value value = column[k];
      CellValue& read = ran.rows[k].emplace_back();
      if (value.tag == Tag::number) read = value.number;
      if (value.tag == Tag::boolean) read = value.number != 0;
      if (value.tag == Tag::error) read = value.error();
      if (value.tag == Tag::text) read = std::string(column.text(value, ran.outcome.texts.get()));
    }
  }
  return ran;
}

Row set_recalculate_and_read(Engine& engine, Workbook book, const CompiledModel& model,
                             const Row& scenario, Recalculation recalculation) {
  for (std::size_t i = 0; i < scenario.size(); ++i) {
    EXPECT_FALSE(book.set_value(model.inputs()[i], scenario[i]));
  }
  recalculation.backend = Backend::cpu;
  book.recalculate(engine, recalculation);
  Row outputs;
  for (const Cell cell : model.outputs()) outputs.push_back(book.value(cell));
  return outputs;
}

}  // namespace filldown::model_test
