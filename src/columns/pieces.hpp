// What `Columns` holds: for each column, pieces that do not overlap.
#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "filldown/columns.hpp"

namespace filldown {

struct [[gnu::visibility("hidden")]] Columns::State {
  struct Piece {
    Chunk chunk;
    // Null for the host's memory.
    std::shared_ptr<const void> owner;
  };

  // Both throw if the rows do not lie on a sheet.
  void put(Cell top, std::size_t rows, const double* numbers, const Tag* tags, Version version,
           std::shared_ptr<const void> owner = nullptr);
  void keep(Cell top, std::vector<double> numbers, std::vector<Tag> tags, Version version = {});

  const TextTable* texts;
  const Resolver* resolver;
  // By sheet and column, then by the row after a piece's last.
  std::map<std::pair<int, int>, std::map<int, Piece>> columns = {};
};

}  // namespace filldown
