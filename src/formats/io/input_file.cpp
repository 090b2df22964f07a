#include "formats/io/input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "formats/io/failure.hpp"

namespace filldown::formats {
namespace {

class FileStream final : public ByteSource {
 public:
  explicit FileStream(int descriptor) : descriptor_(descriptor) {}

  Expected<std::size_t> read(std::span<char> buffer) override {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pread(descriptor_, buffer.data(), buffer.size(), offset_));
    if (count < 0) return system_failure("read the file");
    offset_ += count;
    return static_cast<std::size_t>(count);
  }

 private:
  int descriptor_;
  off_t offset_ = 0;
};

}  // namespace

Expected<InputFile> InputFile::open(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer before it could be refused.
  Descriptor descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  if (!descriptor || ::fstat(descriptor.get(), &status) != 0) {
    return system_failure("open the file");
  }
  if (S_ISDIR(status.st_mode)) return unsupported("this is a folder, not a workbook");
  if (!S_ISREG(status.st_mode)) return unsupported("this is not a regular file");
  return InputFile(std::move(descriptor), static_cast<std::uint64_t>(status.st_size));
}

Expected<InputFile> InputFile::of(std::string_view bytes) {
  Descriptor descriptor(::memfd_create("filldown", MFD_CLOEXEC));
  if (!descriptor) return system_failure("open the file");
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(::pwrite(
        descriptor.get(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(done)));
    if (count < 0) return system_failure("open the file");
    done += static_cast<std::size_t>(count);
  }
  return InputFile(std::move(descriptor), bytes.size());
}

std::unique_ptr<ByteSource> InputFile::stream() const {
  return std::make_unique<FileStream>(descriptor_.get());
}

}  // namespace filldown::formats
