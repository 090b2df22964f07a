#include "opencl/binary_store.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "opencl/hash.hpp"

namespace filldown::opencl {
namespace {

constexpr off_t max_file_bytes = 256 << 20;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

// A file is this heading, the binary, and the hash of both.
std::string heading_of(std::string_view key) {
  return "filldown program, format 1\n" + in_hex(key.size()) + "\n" + std::string(key);
}

bool is_private(const std::string& folder) {
  struct stat status = {};
  return stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void make_folders(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

// Empty if it cannot be read.
std::string read_file(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file || status.st_size > max_file_bytes) return {};
  std::string bytes(status.st_size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  return bytes;
}

// Readers see the old file or the new one. There is no fsync: the checksum catches a lost write.
void replace_file(const std::string& path, std::string_view bytes) {
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return;
  const bool written = write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes);
  const bool closed = close(descriptor) == 0;
  if (!written || !closed || std::rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());
}

// The XDG specification says to ignore a relative path.
std::string absolute_path_in(const char* variable) {
  const char* const path = std::getenv(variable);
  return path != nullptr && path[0] == '/' ? path : "";
}

}  // namespace

std::string cache_folder(const std::optional<std::string>& option) {
  if (option) return *option;
  const std::string caches = absolute_path_in("XDG_CACHE_HOME");
  if (!caches.empty()) return caches + "/filldown";
  const std::string home = absolute_path_in("HOME");
  return home.empty() ? "" : home + "/.cache/filldown";
}

BinaryStore::BinaryStore(const std::string& cache_folder)
    : folder_(cache_folder.empty() ? "" : cache_folder + "/programs") {}

std::optional<std::string> BinaryStore::load(std::string_view key) const {
  if (!is_enabled() || !is_private(folder_)) return std::nullopt;
  const std::string bytes = read_file(path_of(key));
  const std::string heading = heading_of(key);
  const std::size_t checksum_size = in_hex(0).size();
  if (bytes.size() <= heading.size() + checksum_size) return std::nullopt;
  const std::string_view contents(bytes.data(), bytes.size() - checksum_size);
  if (!contents.starts_with(heading) || !bytes.ends_with(in_hex(hash_of(contents)))) {
    return std::nullopt;
  }
  return std::string(contents.substr(heading.size()));
}

void BinaryStore::save(std::string_view key, std::string_view binary) const {
  if (!is_enabled()) return;
  make_folders(folder_);
  if (!is_private(folder_)) return;
  const std::string contents = heading_of(key).append(binary);
  replace_file(path_of(key), contents + in_hex(hash_of(contents)));
}

std::string BinaryStore::path_of(std::string_view key) const {
  return folder_ + "/" + in_hex(hash_of(key)) + ".bin";
}

}  // namespace filldown::opencl
