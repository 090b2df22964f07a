#pragma once

#include <string>
#include <string_view>

#include "formats/io/descriptor.hpp"
#include "formats/io/failure.hpp"

namespace filldown::formats {

/// A file that appears whole or not at all. It is written beside its destination, which stays as
/// it was until `commit`. A file that it replaces passes on its mode, and a symbolic link is
/// followed.
///
/// Until then it has no name, so that a kill leaves nothing behind; but on file systems that cannot
/// do that, such as NFS and FAT, it has a hidden one.
class OutputFile {
 public:
  static Expected<OutputFile> create(const std::string& path);
  OutputFile(OutputFile&&) noexcept = default;
  /// Removes a file that was not committed.
  ~OutputFile();

  int descriptor() const { return descriptor_.get(); }
  [[nodiscard]] Failure write(std::string_view bytes);
  /// As `write`, with the reason in `errno`.
  [[nodiscard]] bool try_write(std::string_view bytes) noexcept;
  [[nodiscard]] Failure commit();

 private:
  OutputFile(Descriptor descriptor, std::string temporary, bool is_named, std::string destination)
      : descriptor_(std::move(descriptor)),
        temporary_(std::move(temporary)),
        is_named_(is_named),
        destination_(std::move(destination)) {}

  Descriptor descriptor_;
  std::string temporary_;
  bool is_named_;
  std::string destination_;
};

}  // namespace filldown::formats
