#include "opencl/binary_store.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

#include "opencl/hash.hpp"

namespace filldown::opencl {
namespace {

constexpr off_t max_file_bytes = 256 << 20;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
  void operator()(DIR* folder) const { closedir(folder); }
};
using File = std::unique_ptr<std::FILE, Close>;

// A file is this heading, the binary, and the hash of both. Another release may have another
// self-test and other costs, so each has files of its own.
std::string heading_of(std::string_view key) {
  return "filldown " FILLDOWN_VERSION "\n" + in_hex(key.size()) + "\n" + std::string(key);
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

struct Entry {
  std::string path;
  std::uint64_t bytes;
  std::pair<time_t, long> used;
};

// A hash and ".bin", and then more if it is a draft that a dying process left behind.
bool is_own_name(std::string_view name) {
  const std::size_t digits = in_hex(0).size();
  return name.find_first_not_of("0123456789abcdef") == digits &&
         (name.substr(digits) == ".bin" || name.substr(digits).starts_with(".bin."));
}

std::vector<Entry> entries_in(const std::string& folder) {
  std::vector<Entry> entries;
  const std::unique_ptr<DIR, Close> listing(is_private(folder) ? opendir(folder.c_str()) : nullptr);
  while (const dirent* found = listing ? readdir(listing.get()) : nullptr) {
    std::string path = folder + "/" + found->d_name;
    struct stat status = {};
    if (!is_own_name(found->d_name) || lstat(path.c_str(), &status) != 0) continue;
    entries.push_back({std::move(path),
                       static_cast<std::uint64_t>(status.st_size),
                       {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
  }
  return entries;
}

// A process that has a removed file open still reads it whole.
void trim(const std::string& folder, std::uint64_t most_bytes) {
  std::vector<Entry> entries = entries_in(folder);
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uint64_t bytes = 0;
  for (const Entry& entry : entries) {
    bytes += entry.bytes;
    if (bytes > most_bytes) unlink(entry.path.c_str());
  }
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

FolderLock::FolderLock(const std::string& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      is_held_(descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {}

FolderLock::~FolderLock() {
  // A forked child shares the descriptor, so closing it is not enough.
  if (is_held_) flock(descriptor_, LOCK_UN);
  if (descriptor_ >= 0) close(descriptor_);
}

BinaryStore::BinaryStore(const std::string& cache_folder, std::string_view name,
                         std::uint64_t most_bytes)
    : folder_(cache_folder.empty() ? "" : cache_folder + "/" + std::string(name)),
      most_bytes_(most_bytes) {}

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
  // Many file systems keep no time of access, so the time of change stands for it.
  utimensat(AT_FDCWD, path_of(key).c_str(), nullptr, 0);
  return std::string(contents.substr(heading.size()));
}

void BinaryStore::save(std::string_view key, std::string_view binary) const {
  std::string contents = heading_of(key).append(binary);
  contents += in_hex(hash_of(contents));
  if (contents.size() > most_bytes_ || !make_folder()) return;
  const std::string path = path_of(key);
  // Notes are saved again by every run, which should not pay for a look at every file.
  const bool is_new = access(path.c_str(), F_OK) != 0;
  replace_file(path, contents);
  if (is_new) trim(folder_, most_bytes_);
}

void BinaryStore::add_usage(CacheUsage& usage) const {
  for (const Entry& entry : entries_in(folder_)) {
    ++usage.files;
    usage.bytes += entry.bytes;
  }
}

void BinaryStore::clear() const {
  for (const Entry& entry : entries_in(folder_)) unlink(entry.path.c_str());
}

FolderLock BinaryStore::try_lock() const { return FolderLock(make_folder() ? folder_ : ""); }

bool BinaryStore::make_folder() const {
  if (!is_enabled()) return false;
  make_folders(folder_);
  return is_private(folder_);
}

std::string BinaryStore::path_of(std::string_view key) const {
  return folder_ + "/" + in_hex(hash_of(heading_of(key))) + ".bin";
}

}  // namespace filldown::opencl
