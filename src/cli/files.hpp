// The files that a command names. `-` is standard input or output.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "arguments.hpp"
#include "filldown/workbook.hpp"

namespace filldown::cli {

inline constexpr std::string_view standard_stream = "-";

/// Empty if the files go together, and none would be lost.
std::string find_usage_error(const Arguments& arguments);
/// Standard error, if standard output has data.
std::FILE* summary_stream(const Arguments& arguments);

/// For `recalc` and `solve`.
bool saves_csv(const Arguments& arguments);
std::optional<Diagnostic> save_book(const Workbook& book, std::int32_t sheet,
                                    const Arguments& arguments);

Expected<FileWriter> create_output(const std::string& path);
std::optional<Diagnostic> write_output(const std::string& path, std::string_view bytes);

}  // namespace filldown::cli
