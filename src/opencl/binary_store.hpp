// Compiled programs on disk.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace filldown::opencl {

// The folder that EngineOptions::cache_dir means; empty for none.
std::string cache_folder(const std::optional<std::string>& option);

// Safe across threads and processes. Whatever goes wrong with the disk is a miss.
//
// A binary is code that this process will run, and drivers crash on damaged ones. So the store uses
// only a folder that nobody else can write to, and gives back only what passes its checksum.
class BinaryStore {
 public:
  // Touches nothing yet. With an empty name it keeps nothing.
  explicit BinaryStore(const std::string& cache_folder);

  bool is_enabled() const { return !folder_.empty(); }
  std::optional<std::string> load(std::string_view key) const;
  void save(std::string_view key, std::string_view binary) const;

 private:
  std::string path_of(std::string_view key) const;

  std::string folder_;
};

}  // namespace filldown::opencl
