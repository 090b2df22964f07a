#include "engine/results.hpp"

#include <algorithm>

namespace filldown {

std::string_view Results::text(Value value, const TextTable* table) const {
  const std::uint64_t id = value.text_id();
  if (id < first_computed_text) {
    return table != nullptr && id < table->size() ? table->text(static_cast<std::uint32_t>(id))
                                                  : "";
  }
  const std::size_t index = id - first_computed_text;
  if (index >= computed_text_ends.size()) return {};
  const std::size_t start = index > 0 ? computed_text_ends[index - 1] : 0;
  return std::string_view(computed_texts).substr(start, computed_text_ends[index] - start);
}

namespace engine {

void reset(Results& results) {
  results.arrays.clear();
  results.computed_texts.clear();
  results.computed_text_ends.clear();
}

void make_void(Results& results, int count) {
  reset(results);
  const auto size = static_cast<std::size_t>(std::max(count, 0));
  std::fill_n(results.numbers.begin(), std::min(size, results.numbers.size()),
              Value::of_error(Error::getting_data).number);
  std::fill_n(results.tags.begin(), std::min(size, results.tags.size()), Tag::error);
}

void publish_texts(Results& results, int count, const TextSpace& texts) {
  if (texts.size() == texts.host_size()) return;

  // A column of results tends to repeat a few literals, which are then stored once.
  struct Known {
    double id = -1;
    double public_id = 0;
  };
  std::array<Known, 64> recent;
  const auto publish = [&](double& id) {
    const auto own = static_cast<std::uint64_t>(id);
    if (own < texts.host_size()) return;
    Known& known = recent[own % recent.size()];
    if (known.id != id) {
      known = {id, static_cast<double>(Results::first_computed_text +
                                       results.computed_text_ends.size())};
      results.computed_texts += texts.view(own);
      results.computed_text_ends.push_back(results.computed_texts.size());
    }
    id = known.public_id;
  };
  for (int i = 0; i < count; ++i) {
    if (results.tags[i] == Tag::text) publish(results.numbers[i]);
  }
  for (ArrayResult& array : results.arrays) {
    for (Value& value : array.values) {
      if (value.tag == Tag::text) publish(value.number);
    }
  }
}

}  // namespace engine
}  // namespace filldown
