// What the targets share.
#pragma once

#include <filesystem>
#include <string_view>

#include "filldown/engine.hpp"

namespace filldown::fuzz {

// Small, so that inputs reach them, and that none takes long.
inline constexpr Limits small_limits = {.formula_bytes = 2'000,
                                        .tokens = 500,
                                        .nesting = 60,
                                        .lambda_calls = 300,
                                        .array_cells = 500,
                                        .unpacked_bytes = 100'000,
                                        .file_cells = 2'000};

// It has one thread, and keeps nothing on disk.
Engine& engine();

// An empty folder of this process's own, which goes with the object.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// A flat file as it is, or a package from its parts, each after a line `@@name`. Parts that every
// xlsx file has may be left out.
void write_workbook(const std::filesystem::path& path, std::string_view input);

// Removes the first line from `text`, and returns it without its end.
std::string_view take_line(std::string_view& text);

}  // namespace filldown::fuzz
