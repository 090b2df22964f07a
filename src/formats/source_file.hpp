// What each file format provides.
#pragma once

#include "formats/io/failure.hpp"
#include "formats/io/output_file.hpp"
#include "workbook/model.hpp"

namespace filldown::workbook {

/// A file that was read into a model, and that remembers where each cell stands in it.
struct SourceFile {
  virtual ~SourceFile() = default;

  /// Writes the file again with the model's changes, and does not commit it. Safe across threads.
  [[nodiscard]] virtual formats::Failure save(const Model& model,
                                              formats::OutputFile& file) const = 0;
};

}  // namespace filldown::workbook

namespace filldown::formats {

using OpenedFile = Expected<std::shared_ptr<const workbook::SourceFile>>;

}  // namespace filldown::formats
