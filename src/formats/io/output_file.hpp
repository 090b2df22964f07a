#pragma once

#include <string>
#include <string_view>

#include "formats/io/descriptor.hpp"
#include "formats/io/failure.hpp"

namespace filldown::formats {

/// A file that appears whole or not at all. It is written beside its destination, which stays as
/// it was until `commit`. A file that it replaces passes on its mode, and a symbolic link is
/// followed.
class OutputFile {
 public:
  static Expected<OutputFile> create(const std::string& path);
  OutputFile(OutputFile&&) noexcept = default;
  /// Removes a file that was not committed.
  ~OutputFile();

  int descriptor() const { return descriptor_.get(); }
  [[nodiscard]] Failure write(std::string_view bytes);
  [[nodiscard]] Failure commit();

 private:
  OutputFile(Descriptor descriptor, std::string temporary, std::string destination)
      : descriptor_(std::move(descriptor)),
        temporary_(std::move(temporary)),
        destination_(std::move(destination)) {}

  Descriptor descriptor_;
  std::string temporary_;
  std::string destination_;
};

}  // namespace filldown::formats
