// The indexes for exact lookups.

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "index/key_table.hpp"
#include "index/lookup.hpp"

namespace filldown::index {
namespace {

using kernel::KeyCode;
using kernel::KeyLine;

// Tells which texts are patterns. Unless the texts outnumber the rows, each is read just once.
class PatternTest {
 public:
  PatternTest(const Request& request, int reading)
      : space_(request.texts.space()), env_(kernel::reading_keys(request.texts.env(), reading)) {
    constexpr std::size_t batch = 1 << 14;
    if (space_.size() > 4 * static_cast<std::size_t>(request.rows)) return;
    known_.resize(space_.size());
    request.threads.for_each((known_.size() + batch - 1) / batch, [&](std::size_t i) {
      const std::size_t end = std::min(known_.size(), (i + 1) * batch);
      for (std::size_t id = i * batch; id < end; ++id) known_[id] = is_pattern(id) ? 1 : 0;
    });
    may_hold_ = std::ranges::find(known_, 1) != known_.end();
  }

  bool may_hold() const { return may_hold_; }
  bool operator()(Value key) const {
    if (key.tag != Tag::text) return false;
    const auto id = static_cast<std::size_t>(key.number);
    return id < known_.size() ? known_[id] != 0 : is_pattern(id);
  }

 private:
  // Special letters are ASCII, so bytes serve as well as a spelling.
  bool is_pattern(std::size_t id) const {
    return (env_.dialect & kernel::MATCH_PART) != 0 ||
           std::ranges::any_of(space_.view(id),
                               [&](unsigned char c) { return kernel::is_special_letter(env_, c); });
  }

  const TextSpace& space_;
  kernel::Env env_;
  std::vector<std::uint8_t> known_;
  bool may_hold_ = true;
};

// Of the type that the middle cell has, which is past any titles. Empty unless they are dense.
DenseKeys find_dense_keys(const Request& request, const KeyLine& line, bool with_texts) {
  // The dense part is then no larger than the slots that it saves.
  constexpr double widest_spacing = 8;
  constexpr double largest_exact = 0x1p52;
  if (line.used == 0) return {};
  const kernel::Env env = request.texts.env();
  const kernel::Code type = kernel::criterion_type(env, kernel::key_at(line, line.used / 2));
  if (type != kernel::NUMBER && (type != kernel::TEXT || !with_texts)) return {};

  const std::uint64_t host_texts = request.texts.space().host_size();
  const double widest = std::min<double>(widest_spacing * line.used, INT32_MAX);
  double low = largest_exact;
  double high = -largest_exact;
  int cells = 0;
  for (int i = 0; i < line.used; ++i) {
    const kernel::Value x = kernel::key_at(line, i);
    if (kernel::criterion_type(env, x) != type) continue;
    // The class of a computed text costs too much to find twice.
    if (type == kernel::TEXT && TextScope::id_in(x.number) >= host_texts) return {};
    const double key = type == kernel::TEXT ? kernel::text_class(env, x.number) : x.number;
    low = std::min(low, key);
    high = std::max(high, key);
    const bool is_whole =
        std::abs(key) < largest_exact && static_cast<double>(static_cast<std::int64_t>(key)) == key;
    if (!is_whole || high - low >= widest) return {};
    ++cells;
  }
  if (high - low >= widest_spacing * cells) return {};
  return {static_cast<kernel::u64>(type), low, static_cast<int>(high - low) + 1, cells};
}

Index build_hash(const Request& request) {
  const LookupSettings settings = request.settings<LookupSettings>();
  const KeyLine line = kernel::key_line(request.operands[0].window.whole, settings.axis);
  const kernel::Env env = request.texts.env();
  const KeyCode blank = kernel::key_code(env, {0, kernel::BLANK});
  const bool ends_blank = line.used < line.length;
  const DenseKeys dense = find_dense_keys(request, line, settings.with_texts);
  constexpr int most_cached_keys = 1 << 16;
  const bool numbers_first =
      dense.cells == 0 && line.used > most_cached_keys &&
      kernel::criterion_type(env, kernel::key_at(line, line.used / 2)) == kernel::NUMBER;
  KeyTable table = numbers_first ? KeyTable::of_numbers(request, line, settings.backward)
                                 : KeyTable(line.used - dense.cells + 1, request.buffers, dense);

  if (ends_blank && !settings.backward) table.set(blank, line.used + 1);
  std::array<std::pair<KeyCode, int>, 32> batch;
  for (int step = 0; step < line.used;) {
    std::size_t count = 0;
    for (; count < batch.size() && step < line.used; ++step) {
      const int i = index_at_step(line, settings.backward, step);
      const kernel::Value x = kernel::key_at(line, i);
      if (x.tag == kernel::TEXT && !settings.with_texts) continue;
      if (numbers_first && kernel::criterion_type(env, x) == kernel::NUMBER) continue;
      batch[count] = {kernel::key_code(env, x), i + 1};
      table.prefetch_key(batch[count++].first);
    }
    for (const auto& [key, position] : std::span(batch).first(count)) table.set(key, position);
  }
  if (ends_blank && settings.backward) table.set(blank, line.length);
  return std::move(table).finish();
}

// The ids of the keys that are patterns, each once.
std::vector<double> pattern_ids(const Request& request, int reading) {
  const Operand& keys = request.operands[1];
  const PatternTest is_pattern(request, reading);
  std::unordered_set<std::uint64_t> seen;
  std::vector<double> ids;
  for (int row = 0; keys.tags != nullptr && is_pattern.may_hold() && row < request.rows; ++row) {
    const Value key = keys.at(row);
    if (is_pattern(key) && seen.insert(static_cast<std::uint64_t>(key.number)).second) {
      ids.push_back(key.number);
    }
  }
  return ids;
}

Index build_patterns(const Request& request) {
  const LookupSettings settings = request.settings<LookupSettings>();
  const std::vector<double> ids = pattern_ids(request, settings.reading);
  // A computed text has another id in each row.
  std::unordered_map<std::string_view, std::size_t> places;
  std::vector<double> distinct;
  for (const double id : ids) {
    if (places.emplace(request.texts.view(id), distinct.size()).second) distinct.push_back(id);
  }

  std::vector<double> positions(distinct.size());
  std::atomic<std::size_t> next = 0;
  const int threads = std::clamp(static_cast<int>(distinct.size()), 1, request.threads.size());
  request.threads.together(threads, [&] {
    TextScope texts(request.texts.space(), request.texts.dialect());
    for (std::size_t i = next++; i < distinct.size() && !request.is_cancelled(); i = next++) {
      positions[i] = kernel::find_equal(texts.env(), {distinct[i], kernel::TEXT},
                                        request.operands[0].window.whole, settings.axis,
                                        settings.reading, settings.backward ? 1 : 0);
    }
  });

  KeyTable table(ids.size(), request.buffers);
  for (const double id : ids) {
    table.set(kernel::code_of_number(id, kernel::TEXT),
              static_cast<int>(positions[places.at(request.texts.view(id))]) + 1);
  }
  return std::move(table).finish();
}

// Visits the rows against the direction of the search, so that cells enter the window at the end
// where the search starts. The latest cell of a key is then the answer, unless it has left.
class MatchSweep {
 public:
  explicit MatchSweep(const Request& request)
      : request_(request),
        settings_(request.settings<LookupSettings>()),
        window_(request.operands[0].window),
        line_(kernel::key_line(window_.whole, kernel::KEYS_IN_COLUMN)),
        env_(request.texts.env()),
        is_pattern_(request, settings_.reading),
        latest_(line_.used, request.buffers) {}

  Index run() {
    const auto rows = static_cast<std::size_t>(request_.rows);
    Part positions = {request_.buffers.take<double>(rows), rows, request_.buffers.take<Tag>(rows)};
    for (int step = 0; step < request_.rows; ++step) {
      const int row = settings_.backward ? step : request_.rows - 1 - step;
      prefetch_probe(step, row);
      const Value key = request_.operands[1].at(row);
      const bool fails = key.tag == Tag::error;
      positions.numbers[row] = fails ? key.number : position(key, row);
      positions.tags[row] = fails ? Tag::error : Tag::number;
    }
    return {{std::move(positions)}};
  }

 private:
  struct Progress {
    int entered = 0;
    int latest = 0;
  };

  // The cell that enters after so many others.
  int entering(int count) const { return index_at_step(line_, settings_.backward, count); }

  void prefetch_probe(int step, int row) const {
    constexpr int ahead = 16;
    if (entered_ + ahead < line_.used) {
      const double x = kernel::key_at(line_, entering(entered_ + ahead)).number;
      latest_.prefetch_key(kernel::code_of_number(x, kernel::NUMBER));
    }
    if (step + ahead < request_.rows) {
      const double x =
          request_.operands[1].at(settings_.backward ? row + ahead : row - ahead).number;
      latest_.prefetch_key(kernel::code_of_number(x, kernel::NUMBER));
    }
  }

  int position(Value key, int row) {
    const int top = window_.top + row * window_.top_step;
    const int end = window_.end + row * window_.end_step;
    const int entered =
        settings_.backward ? std::min(end, line_.used) : std::max(line_.used - top, 0);
    int found = is_pattern_(key) ? latest_match(key.number, entered) : latest_equal(key, entered);
    if (key.tag == Tag::blank && end > line_.used) {
      if (settings_.backward) found = end;
      if (found == 0) found = std::max(top, line_.used) + 1;
    }
    return found > top && found <= end ? found - top : 0;
  }

  int latest_equal(Value key, int entered) {
    for (; entered_ < entered; ++entered_) {
      const kernel::Value x = kernel::key_at(line_, entering(entered_));
      if (x.tag == kernel::TEXT && !settings_.with_texts) continue;
      latest_.set(kernel::key_code(env_, x), entering(entered_) + 1);
    }
    return latest_.find(kernel::key_code(env_, {key.number, static_cast<kernel::Code>(key.tag)}));
  }

  // Each pattern is tried on each cell once at most.
  int latest_match(double pattern, int entered) {
    const kernel::Env env = kernel::reading_keys(env_, settings_.reading);
    Progress& progress = patterns_[request_.texts.view(pattern)];
    for (int count = entered - 1; count >= progress.entered; --count) {
      const kernel::Value x = kernel::key_at(line_, entering(count));
      if (x.tag == kernel::TEXT && kernel::text_matches(env, pattern, x.number)) {
        progress.latest = entering(count) + 1;
        break;
      }
    }
    progress.entered = entered;
    return progress.latest;
  }

  const Request& request_;
  LookupSettings settings_;
  functions::Window window_;
  KeyLine line_;
  kernel::Env env_;
  PatternTest is_pattern_;
  KeyTable latest_;
  int entered_ = 0;
  std::unordered_map<std::string_view, Progress> patterns_;
};

Index build_sweep(const Request& request) { return MatchSweep(request).run(); }

}  // namespace

const Recipe<LookupSettings> key_hash = {{"a hash index", build_hash}};
const Recipe<LookupSettings> key_patterns = {{"a scan for each distinct pattern", build_patterns}};
const Recipe<LookupSettings> key_sweep = {{"a sweep with a hash table", build_sweep}};

}  // namespace filldown::index
