// A step makes its texts in row order, so their ids are consecutive and their bytes lie end to end.
// Such a run moves as one piece.
#pragma once

#include <cstring>
#include <string_view>
#include <utility>

#include "filldown/value.hpp"
#include "text/copy_text.hpp"

namespace filldown {

// Whether all the values are texts, each with the id after that of the one before.
inline bool is_run_of_texts(const double* numbers, const Tag* tags, int count) {
  if (count == 0 || numbers[count - 1] - numbers[0] != count - 1) return false;
  int i = 1;
  while (i < count && numbers[i] == numbers[i - 1] + 1) ++i;
  return i == count && tags[0] == Tag::text && std::memcmp(tags, tags + 1, count - 1) == 0;
}

// Copies `text_at(i)` for each i below `count`, end to end.
template <class TextAt>
void copy_texts(std::size_t count, TextAt text_at, char* to) {
  std::string_view run;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view text = text_at(i);
    if (text.data() != run.data() + run.size()) {
      to = copy_text(std::exchange(run, text.substr(0, 0)), to);
    }
    run = {run.data(), run.size() + text.size()};
  }
  copy_text(run, to);
}

}  // namespace filldown
