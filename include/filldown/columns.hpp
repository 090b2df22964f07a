// Ready-made cells, for the usual ways in which a host holds its values.
//
// The const members of each class are safe across threads while no other member runs. Memory that
// does not lie on a sheet, or arrays of unequal lengths, are bugs: they throw
// `std::invalid_argument`.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "filldown/cells.hpp"
#include "filldown/value.hpp"

namespace filldown {

struct Group;

/// A text table for a host that has none.
class FILLDOWN_API InternedTexts final : public TextTable {
 public:
  InternedTexts();
  ~InternedTexts() override;

  /// Copies UTF-8 text, unless the table has it already.
  Value intern(std::string_view text);

  std::uint32_t size() const override;
  std::string_view text(std::uint32_t id) const override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The error that LibreOffice means by the low 32 bits of a NaN.
FILLDOWN_API Error libreoffice_error(std::uint32_t payload);
/// The NaN by which LibreOffice means an error. Those that it lacks become #VALUE!.
FILLDOWN_API double libreoffice_nan(Error error);

/// Rows of a column as LibreOffice holds them. Either array may be empty.
struct NanCodedColumn {
  static constexpr std::uint32_t no_text = 0xffff'ffff;

  /// A NaN is a blank if its low 32 bits are zero, and else an error. Infinity is #NUM!.
  std::span<const double> numbers = {};
  /// Ids in the host's table. A row that has one is text, whatever its number.
  std::span<const std::uint32_t> text_ids = {};
  Error (*error_of)(std::uint32_t payload) = libreoffice_error;
};

/// Cells from pieces of columns. A piece takes the place of the rows that it overlaps, and rows
/// that no piece holds are blank. All that it is given is borrowed until `clear` or its end.
class FILLDOWN_API Columns : public Cells {
 public:
  explicit Columns(const TextTable* texts = nullptr, const Resolver* resolver = nullptr);
  ~Columns() override;

  /// From `top` down, with no copy. With no tags, every row holds a finite number.
  void lend(Cell top, std::span<const double> numbers, std::span<const Tag> tags = {},
            Version version = {});
  /// With no copy if every row holds a number. Otherwise it is decoded now.
  void lend(Cell top, const NanCodedColumn& column, Version version = {});
  /// Forgets all pieces.
  void clear();

  Chunk chunk(Cell cell) const override;
  std::int32_t used_columns(std::int32_t sheet) const override;
  const TextTable* texts() const override;
  const Resolver* resolver() const override;

 private:
  friend class GatheredColumns;
  struct State;
  std::unique_ptr<State> state_;
};

/// For a host that can only give a cell at a time, as from a hash map. A cell is read once, so
/// `clear` when cells change, or `lend` their new values. When INDIRECT or OFFSET reaches cells
/// that are not here, the group ends with `Status::needs_cells`.
class FILLDOWN_API GatheredColumns final : public Columns {
 public:
  /// Called by `gather` alone, on its thread. A number that is not finite becomes #NUM!.
  using Read = std::function<Value(Cell)>;

  /// On every sheet, all that lies past so many rows and columns is blank, and is never read.
  GatheredColumns(std::int32_t rows, std::int32_t columns, const TextTable* texts = nullptr,
                  const Resolver* resolver = nullptr);

  /// Copies `areas_read(group)`, less the group's own cells.
  void gather(const Group& group, const Read& read);
  void gather(const Area& area, const Read& read);

  bool is_calculated(const Area& area) const override;

 private:
  std::int32_t rows_;
  std::int32_t columns_;
};

}  // namespace filldown
