// How much Filldown takes on. The defaults for a formula are above all that Excel can save.
#pragma once

#include <cstdint>

namespace filldown {

/// A plain value. Text, tokens or a file past a limit are refused with `Diagnostic::Cause::limit`.
/// A cell whose calculation passes one is #NUM!.
struct Limits {
  /// Of a formula's text, in UTF-8.
  std::int64_t formula_bytes = std::int64_t{128} << 10;
  /// Of a formula together with the definitions of the names that it uses.
  std::int64_t tokens = std::int64_t{256} << 10;
  /// Levels of a formula's tree, and of lambda calls. Each may take 1 KB of a thread's stack.
  std::int64_t nesting = 4'500;
  /// For one cell.
  std::int64_t lambda_calls = std::int64_t{1} << 25;
  /// Of one array in memory.
  std::int64_t array_cells = std::int64_t{1} << 24;
  /// Of all that is unpacked from one file.
  std::int64_t unpacked_bytes = std::int64_t{4} << 30;
  /// The cells of one file that hold a value or a formula.
  std::int64_t file_cells = std::int64_t{1} << 28;

  friend constexpr bool operator==(const Limits&, const Limits&) = default;
};

}  // namespace filldown
