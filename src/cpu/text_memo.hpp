// A long column of text mostly repeats a few texts. The steps that depend on such a column alone
// are run once for each text id, and blocks then gather their values.
#pragma once

#include <memory>
#include <vector>

#include "cpu/interpreter.hpp"

namespace filldown::cpu {

struct TextMemo {
  struct Values {
    std::shared_ptr<double[]> numbers;
    std::shared_ptr<Tag[]> tags;
    TagSet seen = TagSet::none;
  };

  // The step that loads the column.
  int column = 0;
  // The number of ids. The entry after them is for a blank.
  int size = 0;
  // By step: whether the memo stands in for it, and its values if another step reads them.
  std::vector<bool> covers;
  std::vector<Values> values;
};

// For the columns where they are likely to pay.
std::vector<TextMemo> make_text_memos(const Program& program, const plan::StageArguments& arguments,
                                      const Context& context);

}  // namespace filldown::cpu
