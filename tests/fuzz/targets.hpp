// Each target feeds any bytes to one parser and to what uses its result. It throws if a promise is
// broken. `./dev fuzz` searches for such inputs, and the tests replay those in inputs/<target>.
#pragma once

#include <stdexcept>
#include <string_view>

namespace filldown::fuzz {

// A formula. `of:` in front makes it OpenFormula, `rc:` R1C1, and `{` an array formula. It is
// calculated for one cell or, if it ends in a space, for enough cells to be planned.
void formula(std::string_view input);
// A line of choices and the formula's cell, then a token on each line, for the C API. The tokens
// after an empty line define the name x.
void tokens(std::string_view input);
// A format code, and on a second line a number to show.
void number_format(std::string_view input);
// A letter for the dialect, a criterion, and on further lines some texts to hold against it.
void criteria(std::string_view input);
// What `write_workbook` takes. It is opened, edited, recalculated and saved. The two formats are
// fuzzed apart, each from its own inputs.
void file(std::string_view input);
inline constexpr auto xlsx = file;
inline constexpr auto ods = file;
// Taken in turn for a cache file, a ledger and the record of a device.
void cache(std::string_view input);
// One of LibreOffice's regular expressions, and on further lines a text to search.
void icu_pattern(std::string_view input);
// The table of `filldown run`. If it ends in a space, it is also read in two parts.
void scenarios(std::string_view input);
// What `--set` takes: an address or a name, and on further lines what is typed there.
void edit(std::string_view input);
// What `--vary` takes after its cell.
void distribution(std::string_view input);
// A line `plan` or `tally`, and then changes to a sound one: each an offset in two bytes, and a new
// byte. Two bytes that are left over give its length.
void tally(std::string_view input);

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

}  // namespace filldown::fuzz
