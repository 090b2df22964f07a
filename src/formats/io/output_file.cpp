#include "formats/io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>

namespace filldown::formats {
namespace {

/// An unprivileged process can give a file a name only through here.
constexpr const char* own_descriptors = "/proc/self/fd/";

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
  const std::string folder = folder_of(destination);
  std::string temporary =
      folder + ".filldown-" + std::to_string(random()) + std::to_string(random());
  const mode_t mode = replaces ? replaced.st_mode & 0777 : 0666;
  const int unnamed = ::access(own_descriptors, X_OK) == 0
                          ? ::open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode)
                          : -1;
  Descriptor descriptor(
      unnamed >= 0 ? unnamed
                   : ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!descriptor) return system_failure("create the file");
  // Puts back what the umask took away. Some file systems have no modes, and refuse.
  if (replaces) ::fchmod(descriptor.get(), mode);
  return OutputFile(std::move(descriptor), std::move(temporary), unnamed < 0,
                    std::move(destination));
}

OutputFile::~OutputFile() {
  if (descriptor_ && is_named_) ::unlink(temporary_.c_str());
}

Failure OutputFile::write(std::string_view bytes) {
  return try_write(bytes) ? Failure() : system_failure("write the file");
}

bool OutputFile::try_write(std::string_view bytes) noexcept {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor(), bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

Failure OutputFile::commit() {
  if (::fsync(descriptor()) != 0) return system_failure("write the file");
  // A link cannot replace a file, so it takes the temporary name for a moment.
  if (!is_named_) {
    const std::string self = own_descriptors + std::to_string(descriptor());
    is_named_ =
        ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0;
    if (!is_named_) return system_failure("create the file");
  }
  if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
    return system_failure("replace the file");
  }
  is_named_ = false;
  return {};
}

}  // namespace filldown::formats
