// The columns of a run, as the caller gives them.
#pragma once

#include <vector>

#include "model/as_batch.hpp"
#include "plan/ir/stage.hpp"

namespace filldown::model {

// The tags that each input has, or why the columns will not do.
Expected<std::vector<TagSet>> check_columns(const Request& request,
                                            std::span<const InputColumn> inputs,
                                            std::span<const Results> results,
                                            const RunOptions& options);

inline Value element_of(const InputColumn& column, std::size_t index) {
  const Tag tag = column.tags.empty() ? Tag::number : column.tags[index];
  return tag == Tag::blank ? Value{} : Value{column.numbers[index], tag};
}

// Gives the texts of some inputs ids in a space, and their blanks the number 0.
class InputTexts {
 public:
  // Borrows all three.
  InputTexts(const Request& request, const RunOptions& options, TextSpace& space)
      : request_(request), options_(options), space_(space) {}

  // It lasts as long as this does.
  plan::ColumnArgument converted(const InputColumn& column, TagSet type);

 private:
  const Request& request_;
  const RunOptions& options_;
  TextSpace& space_;
  // Of the first text of the run's table, if all of it is in the space.
  std::optional<double> first_id_;
  std::vector<std::shared_ptr<double[]>> memory_;
};

}  // namespace filldown::model
