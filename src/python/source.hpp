// A frame's column, read as cell values.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arrow.hpp"
#include "column.hpp"
#include "filldown/model.hpp"

namespace filldown::python {

/// Consecutive rows of one form.
struct Piece {
  /// Fills rows from `first` on. They come as numbers, and those that come as blanks stay so.
  using Decode = std::function<void(std::size_t first, Rows rows, InternedTexts& texts)>;

  std::size_t rows = 0;
  Decode decode;
  /// If the rows are doubles, with no nulls.
  const double* doubles = nullptr;
};

/// Of an array, which is borrowed, from its row `first`. Besides Arrow's formats there is `?` for
/// a byte that is a boolean, and INT64_MIN is no time, as in NumPy. Needs the GIL.
Piece piece_of(const ArrowSchema& schema, const ArrowArray& array, std::size_t first,
               std::size_t rows, Epoch epoch);

/// Borrows the frame's memory. It is made and destroyed with the GIL, and read by any threads.
class Source {
 public:
  /// `column` is from `read_arrow`, a tuple of an Arrow format and a buffer, a list, or a value
  /// for every row. `name` is for messages.
  Source(std::string name, nb::handle column, std::size_t rows, Epoch epoch);

  /// Empty unless the frame holds these rows just as the engine takes them.
  std::span<const double> in_place(std::size_t first, std::size_t count) const;
  void decode(std::size_t first, Rows rows, InternedTexts& texts) const;
  /// All rows. If they have to be decoded, `memory` gets them. Releases the GIL.
  InputColumn whole(std::vector<Column>& memory, const std::shared_ptr<SharedTexts>& texts,
                    int threads) const;

 private:
  void add_pieces(nb::handle column, Epoch epoch);
  /// The piece that holds a row, and the row's place in it.
  std::pair<const Piece&, std::size_t> find(std::size_t row) const;

  std::string name_;
  std::size_t rows_;
  std::shared_ptr<const void> owner_;
  /// By their first rows.
  std::vector<std::pair<std::size_t, Piece>> pieces_;
};

/// Adds `read_arrow`.
void bind_sources(nb::module_& module);

}  // namespace filldown::python
