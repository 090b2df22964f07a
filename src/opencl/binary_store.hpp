// What is remembered on disk: compiled programs, and notes about devices.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "filldown/engine.hpp"

namespace filldown::opencl {

// The folder that EngineOptions::cache_dir means; empty for none.
std::string cache_folder(const std::optional<std::string>& option);

// Excludes other threads and processes, and ends with its process. It never waits.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  bool is_held() const { return is_held_; }

 private:
  int descriptor_;
  bool is_held_;
};

// Safe across threads and processes. Whatever goes wrong with the disk is a miss.
//
// A binary is code that this process will run, and drivers crash on damaged ones. So the store uses
// only a folder that nobody else can write to, and gives back only what passes its checksum.
class BinaryStore {
 public:
  // Keeps nothing.
  BinaryStore() = default;
  // A folder `name` in the cache folder, if there is one. Touches nothing yet.
  BinaryStore(const std::string& cache_folder, std::string_view name,
              std::uint64_t most_bytes = std::numeric_limits<std::uint64_t>::max());

  bool is_enabled() const { return !folder_.empty(); }
  std::optional<std::string> load(std::string_view key) const;
  // A new key may push out the files that were used longest ago.
  void save(std::string_view key, std::string_view binary) const;
  std::string path_of(std::string_view key) const;

  // Only the store's own files are counted or removed, whatever else the folder holds.
  void add_usage(CacheUsage& usage) const;
  void clear() const;

  // For callers that agree to take it; loading and saving do not.
  FolderLock try_lock() const;

 private:
  bool make_folder() const;

  std::string folder_;
  std::uint64_t most_bytes_ = 0;
};

}  // namespace filldown::opencl
