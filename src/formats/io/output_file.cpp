#include "formats/io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>

namespace filldown::formats {
namespace {

std::string follow_links(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real(::realpath(path.c_str(), nullptr), std::free);
  return real ? real.get() : path;
}

/// With its closing slash.
std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

}  // namespace

Expected<OutputFile> OutputFile::create(const std::string& path) {
  std::string destination = follow_links(path);
  struct stat replaced = {};
  const bool replaces = ::stat(destination.c_str(), &replaced) == 0;
  if (replaces && !S_ISREG(replaced.st_mode)) {
    return unsupported("cannot write the file: its name is taken by a folder or a device");
  }
  // A rename asks only the folder for permission.
  if (replaces && ::access(destination.c_str(), W_OK) != 0) return system_failure("write the file");

  // mkstemp would force mode 0600 on a new file, and the umask cannot be read without a race.
  std::random_device random;
  std::string temporary =
      folder_of(destination) + ".filldown-" + std::to_string(random()) + std::to_string(random());
  const mode_t mode = replaces ? replaced.st_mode & 0777 : 0666;
  Descriptor descriptor(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!descriptor) return system_failure("create the file");
  // Puts back what the umask took away. Some file systems have no modes, and refuse.
  if (replaces) ::fchmod(descriptor.get(), mode);
  return OutputFile(std::move(descriptor), std::move(temporary), std::move(destination));
}

OutputFile::~OutputFile() {
  if (descriptor_ && !temporary_.empty()) ::unlink(temporary_.c_str());
}

Failure OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor(), bytes.data(), bytes.size()));
    if (count < 0) return system_failure("write the file");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

Failure OutputFile::commit() {
  if (::fsync(descriptor()) != 0) return system_failure("write the file");
  if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    return system_failure("replace the file");
  }
  temporary_.clear();
  return {};
}

}  // namespace filldown::formats
