#include "files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <iostream>
#include <system_error>

namespace filldown::cli {
namespace {

/// With its dot, in lower case.
std::string extension_of(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

bool names_workbook_format(std::string_view extension) {
  return extension == ".xlsx" || extension == ".xlsm" || extension == ".ods" ||
         extension == ".fods";
}

bool names_other_format(std::string_view extension) {
  constexpr std::string_view others[] = {".html", ".json", ".pdf", ".tsv", ".txt", ".xls", ".xlsb"};
  return std::ranges::count(others, extension) > 0;
}

/// Either may be yet to be made.
bool is_same_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  if (a.empty() || b.empty() || a == standard_stream || b == standard_stream) return false;
  std::error_code missing;
  return fs::absolute(a, missing).lexically_normal() ==
             fs::absolute(b, missing).lexically_normal() ||
         fs::equivalent(a, b, missing);
}

int uses_of_standard_output(const Arguments& arguments) {
  const bool gets = arguments.command == Command::recalc && !arguments.outputs.empty();
  return int{arguments.json || gets} + int{arguments.output == standard_stream} +
         int{arguments.report == standard_stream} + int{arguments.html == standard_stream};
}

std::string find_saving_error(const Arguments& arguments) {
  const std::string from = extension_of(arguments.input);
  const std::string to = extension_of(arguments.output);
  if (names_workbook_format(from) && from != to &&
      (names_workbook_format(to) || names_other_format(to))) {
    return fmt::format("the output keeps the input's format: name it {} or .csv", from);
  }
  if (arguments.sheet && !saves_csv(arguments)) return "--sheet needs an output named .csv, or -";
  if (arguments.trial && is_same_file(arguments.output, arguments.input)) {
    return "a trial holds values in place of random formulas: save it under another name";
  }
  return {};
}

}  // namespace

std::string find_usage_error(const Arguments& arguments) {
  if (uses_of_standard_output(arguments) > 1) return "only one thing can go to standard output";
  for (const std::string& other : {arguments.input, arguments.table, arguments.output}) {
    if (is_same_file(arguments.report, other)) return "--report would overwrite " + other;
  }
  for (const std::string& other : {arguments.input, arguments.output, arguments.report}) {
    if (is_same_file(arguments.html, other)) return "--html would overwrite " + other;
  }
  const Command command = arguments.command;
  if (arguments.outputs.empty()) {
    if (command == Command::recalc && arguments.output.empty()) return "give -o FILE or --get CELL";
    if (command == Command::run && arguments.target.empty()) return "give --output or --target";
  }
  if (command == Command::recalc || command == Command::solve) return find_saving_error(arguments);
  if (names_workbook_format(extension_of(arguments.output)) ||
      is_same_file(arguments.output, arguments.input)) {
    return "the results are CSV: name them .csv, or - for standard output";
  }
  return {};
}

std::FILE* summary_stream(const Arguments& arguments) {
  return uses_of_standard_output(arguments) > 0 ? stderr : stdout;
}

bool saves_csv(const Arguments& arguments) {
  return arguments.output == standard_stream || extension_of(arguments.output) == ".csv";
}

std::optional<Diagnostic> save_book(const Workbook& book, std::int32_t sheet,
                                    const Arguments& arguments) {
  if (!saves_csv(arguments)) return book.save(arguments.output);
  Expected<FileWriter> file = create_output(arguments.output);
  if (!file) return file.diagnostic();
  if (auto failure = book.export_csv(*file, sheet)) return failure;
  return file->commit();
}

Expected<FileWriter> create_output(const std::string& path) {
  if (path == standard_stream) return FileWriter(std::cout);
  return FileWriter::create(path);
}

std::optional<Diagnostic> write_output(const std::string& path, std::string_view bytes) {
  return path == standard_stream ? FileWriter(std::cout).write(bytes) : write_file(path, bytes);
}

}  // namespace filldown::cli
