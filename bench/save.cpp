#include "bench/save.hpp"

#include <fmt/core.h>

#include <fstream>

namespace filldown::bench {
namespace {

std::string field(const Results& results, Value value, const TextTable* texts) {
  switch (value.tag) {
    case Tag::number: return fmt::format("{}", value.number);
    case Tag::boolean: return value.number != 0 ? "TRUE" : "FALSE";
    case Tag::text: return std::string(results.text(value, texts));
    case Tag::error: return std::string(to_string(value.error()));
    case Tag::blank: break;
  }
  return {};
}

Value input(const Book& book, Cell cell) {
  const Chunk chunk = book.chunk(cell);
  const int index = cell.row - chunk.first_row;
  if (index < 0 || index >= chunk.rows) return {};
  return {chunk.numbers[index], chunk.tags != nullptr ? chunk.tags[index] : Tag::number};
}

}  // namespace

bool save(const Batch& batch, const std::string& path) {
  Output output(batch);
  Engine().evaluate(batch.groups, batch.book, output.results(), {.backend = Backend::cpu});

  // By column, the groups of the first sheet from the top down.
  std::vector<std::vector<std::size_t>> groups(batch.book.used_columns(0));
  int end_row = batch.book.used_rows();
  for (std::size_t g = 0; g < batch.groups.size() && batch.groups[g].first.sheet == 0; ++g) {
    const Group& group = batch.groups[g];
    groups.resize(std::max<std::size_t>(groups.size(), group.first.column + 1));
    groups[group.first.column].push_back(g);
    end_row = std::max(end_row, group.first.row + group.count);
  }
  const auto text_at = [&](int row, int column) {
    if (row == 0) return std::string(1, static_cast<char>('A' + column));
    for (const std::size_t g : groups[column]) {
      const int index = row - batch.groups[g].first.row;
      const Results& results = output.results()[g];
      if (index < batch.groups[g].count) return field(results, results[index], batch.book.texts());
    }
    return field({}, input(batch.book, {0, row, column}), batch.book.texts());
  };

  std::ofstream file(path);
  for (int row = 0; row < end_row; ++row) {
    for (int column = 0; column < std::ssize(groups); ++column) {
      file << (column > 0 ? "\t" : "") << text_at(row, column);
    }
    file << '\n';
  }
  return file.flush().good();
}

}  // namespace filldown::bench
