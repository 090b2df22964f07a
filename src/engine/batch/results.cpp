#include "engine/batch/results.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "text/text_runs.hpp"

namespace filldown {

struct ComputedTextsAccess {
  static std::string& bytes(Results& results) { return results.computed_texts.bytes_; }
  static std::vector<std::size_t>& ends(Results& results) { return results.computed_texts.ends_; }
};

std::size_t ComputedTexts::size() const { return ends_.size(); }

std::string_view ComputedTexts::operator[](std::size_t index) const {
  if (index >= ends_.size()) return {};
  const std::size_t start = index > 0 ? ends_[index - 1] : 0;
  return std::string_view(bytes_).substr(start, ends_[index] - start);
}

std::string_view Results::text(Value value, const TextTable* table) const {
  const std::uint64_t id = value.text_id();
  if (id < first_computed_text) {
    return table != nullptr && id < table->size() ? table->text(static_cast<std::uint32_t>(id))
                                                  : "";
  }
  return computed_texts[id - first_computed_text];
}

namespace engine {
namespace {

// A place in the computed texts and their bytes, or an amount of them.
struct Mark {
  std::size_t texts = 0;
  std::size_t bytes = 0;
};

constexpr int rows_per_share = 16'384;

// Numbers the texts of one share of the cells, and with the first share those of the arrays, from a
// mark on. If it `Copies`, it puts them there. Returns where it ended.
template <bool Copies>
Mark publish_share(Results& results, int count, std::size_t share, const TextSpace& space,
                   Mark mark) {
  struct Known {
    std::uint64_t id = TextSpace::first_scratch;
    std::int64_t public_id = 0;
  };
  // A column of results tends to repeat a few literals, which are then stored once.
  std::array<Known, 64> recent;
  TextCursor texts(space);
  const std::uint64_t host_size = space.host_size();
  char* const bytes = ComputedTextsAccess::bytes(results).data();
  std::size_t* const ends = ComputedTextsAccess::ends(results).data();
  const auto visit = [&](double& number, Tag tag) __attribute__((always_inline)) {
    const std::uint64_t id = TextScope::id_in(number);
    if (tag != Tag::text || id < host_size) return;
    Known& known = recent[id % recent.size()];
    if (known.id != id) {
      const std::string_view text = texts.view(id);
      known = {id, static_cast<std::int64_t>(Results::first_computed_text + mark.texts)};
      if constexpr (Copies) {
        copy_text(text, bytes + mark.bytes);
        ends[mark.texts] = mark.bytes + text.size();
      }
      mark = {mark.texts + 1, mark.bytes + text.size()};
    }
    if constexpr (Copies) number = static_cast<double>(known.public_id);
  };

  const auto visit_run = [&](double* numbers, int length) {
    const auto text_at = [&, id = TextScope::id_in(numbers[0])](std::size_t i) {
      return texts.view(id + i);
    };
    if constexpr (Copies) copy_texts(length, text_at, bytes + mark.bytes);
    const auto public_id = static_cast<double>(Results::first_computed_text + mark.texts);
    for (int i = 0; i < length; ++i, ++mark.texts) {
      mark.bytes += text_at(i).size();
      if constexpr (Copies) {
        ends[mark.texts] = mark.bytes;
        numbers[i] = public_id + i;
      }
    }
  };

  const int first = static_cast<int>(share) * rows_per_share;
  const int end = std::min(count, first + rows_per_share);
  double* const numbers = results.numbers.data();
  const Tag* const tags = results.tags.data();
  constexpr int run = 64;
  for (int at = first; at < end; at += run) {
    if (at + run <= end && TextScope::id_in(numbers[at]) >= host_size &&
        is_run_of_texts(numbers + at, tags + at, run)) {
      visit_run(numbers + at, run);
    } else {
      for (int i = at; i < std::min(at + run, end); ++i) visit(numbers[i], tags[i]);
    }
  }
  if (share == 0) {
    for (ArrayResult& array : results.arrays) {
      for (Value& value : array.values) visit(value.number, value.tag);
    }
  }
  return mark;
}

void make_room(Results& results, Mark size) {
  ComputedTextsAccess::ends(results).resize(size.texts);
  ComputedTextsAccess::bytes(results).resize(size.bytes);
}

}  // namespace

void reset(Results& results) {
  results.arrays.clear();
  ComputedTextsAccess::bytes(results).clear();
  ComputedTextsAccess::ends(results).clear();
}

void make_void(Results& results, int count) {
  reset(results);
  const auto size = static_cast<std::size_t>(std::max(count, 0));
  std::fill_n(results.numbers.begin(), std::min(size, results.numbers.size()),
              Value::of_error(Error::getting_data).number);
  std::fill_n(results.tags.begin(), std::min(size, results.tags.size()), Tag::error);
}

// Each share is measured first, so that all can then be copied at once.
void publish_texts(Results& results, int count, const TextSpace& texts, ThreadPool& threads) {
  if (texts.size() == texts.host_size()) return;
  const auto measure = [&](std::size_t share) {
    return publish_share<false>(results, count, share, texts, {});
  };
  const auto copy = [&](std::size_t share, Mark start) {
    publish_share<true>(results, count, share, texts, start);
  };
  if (count <= rows_per_share) {
    make_room(results, measure(0));
    return copy(0, {});
  }
  std::vector<Mark> marks((count + rows_per_share - 1) / rows_per_share);
  threads.for_each(marks.size(), [&](std::size_t share) { marks[share] = measure(share); });
  Mark total;
  for (Mark& mark : marks) {
    mark = std::exchange(total, {total.texts + mark.texts, total.bytes + mark.bytes});
  }
  make_room(results, total);
  threads.for_each(marks.size(), [&](std::size_t share) { copy(share, marks[share]); });
}

}  // namespace engine
}  // namespace filldown
