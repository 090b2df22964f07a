#include "eval/row_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "text/unicode.hpp"

namespace filldown::eval {
namespace {

using functions::Context;

constexpr std::size_t most_classes = 64;
constexpr int rows_at_a_time = 4096;

// Numbers that compare equal are fewer units in the last place apart than this.
constexpr std::uint64_t tolerance = 128;

// A whole number lies in the middle of its bucket. A blank equals 0, "" and FALSE, which share one.
std::uint64_t bucket_of(double x, std::uint64_t nudge = 0) {
  return (std::bit_cast<std::uint64_t>(x + 0.0) + 4 * tolerance + nudge) / (8 * tolerance);
}

// One to one in each operand.
std::uint64_t joined(std::uint64_t so_far, std::uint64_t code) {
  so_far = (so_far ^ so_far >> 31U) * 0x9e3779b97f4a7c15U + code;
  so_far = (so_far ^ so_far >> 30U) * 0xbf58476d1ce4e5b9U;
  return (so_far ^ so_far >> 27U) * 0x94d049bb133111ebU;
}

// Empty for a value that is like no other.
std::optional<std::uint64_t> class_of(const Context& context, const Line& line, Value x) {
  const auto code = [](Value y) {
    return joined(static_cast<std::uint64_t>(y.tag) + 1, std::bit_cast<std::uint64_t>(y.number));
  };
  const auto failure = [&](Value y) { return y.tag == Tag::error ? code(y) : 0; };
  if (line.aspect == Aspect::value) {
    if (x.tag != Tag::text) return code(x);
    return VersionDigest().add(context.texts.view(x.number)).version().revision;
  }
  std::uint64_t fault = failure(x);
  if (fault == 0 && line.aspect != Aspect::errors) {
    const Value number = context.coerce(Kind::number, x);
    if (std::abs(number.number) >= huge) return std::nullopt;
    if (x.tag == Tag::text)
      fault = joined(failure(number), failure(context.coerce(Kind::logical, x)));
    if (line.aspect == Aspect::divisor && number.number == 0) ++fault;
  }
  return fault != 0 && line.is_strict ? std::nullopt : std::optional(fault);
}

// The groups of a row.
void find_codes(const Context& context, std::span<const Line> lines, std::span<const Array> arrays,
                int row, std::vector<std::uint64_t>& codes) {
  codes.assign(1, 1);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].aspect == Aspect::key) {
      const auto own = key_codes(context.env(), arrays[i].at(row, 0));
      for (std::size_t k = codes.size(); k-- > 0;) {
        if (own.size() > 1) codes.push_back(joined(codes[k], own[1]));
        codes[k] = joined(codes[k], own[0]);
      }
      continue;
    }
    for (int column = 0; column < arrays[i].columns(); ++column) {
      const auto own = class_of(context, lines[i], arrays[i].at(row, column));
      if (!own) return codes.assign(1, RowIndex::unlike);
      codes[0] = joined(codes[0], *own);
    }
  }
}

}  // namespace

std::uint64_t key_code(kernel::Env env, Value x) {
  if (x.tag != Tag::text) return bucket_of(x.number);
  const std::string_view text = env.texts->view(x.number);
  return text.empty() ? bucket_of(0) : hash_ignoring_case(text);
}

SmallVector<std::uint64_t, 2> key_codes(kernel::Env env, Value x) {
  std::uint64_t first = bucket_of(x.number, -tolerance);
  std::uint64_t second = bucket_of(x.number, tolerance);
  if (x.tag == Tag::text) {
    // A criterion that is a number also takes text that reads as it.
    const double number = kernel::text_number(env, x.number);
    first = key_code(env, x);
    second = std::isnan(number) ? first : bucket_of(number);
  }
  if (first == second) return {first};
  return {first, second};
}

std::shared_ptr<const RowIndex> RowIndex::of(const Site& site, std::span<const Line> lines,
                                             int first, int end, int price) {
  const int origin = lines.front().series->origin;
  VersionDigest digest;
  for (const auto& [series, aspect, is_strict] : lines) {
    digest.add(2 * static_cast<int>(aspect) + (is_strict ? 1 : 0));
    digest.add(series->line).add(series->origin - origin);
  }
  const auto index = site.walker.state().memory().object<RowIndex>(digest.version());
  const auto wanted = boost::icl::interval<int>::right_open(origin + first, origin + end);
  if (index->is_useless_) return nullptr;
  if (boost::icl::contains(index->covered_, wanted)) return index;

  const boost::icl::interval_set<int> missing =
      boost::icl::interval_set<int>(wanted) - index->covered_;
  const std::int64_t cost = std::int64_t{price} * boost::icl::length(missing);
  if ((index->credit_ += end - first) < cost) return nullptr;
  index->credit_ -= cost;
  for (const auto& run : missing) {
    const int stop = boost::icl::last_next(run) - origin;
    for (int row = boost::icl::first(run) - origin; row < stop; row += rows_at_a_time) {
      index->add(site, lines, {row, std::min(rows_at_a_time, stop - row)});
      index->is_useless_ =
          lines.front().aspect != Aspect::key && index->groups_.size() > most_classes;
      if (index->is_useless_) return nullptr;
    }
  }
  index->covered_ += wanted;
  return index;
}

void RowIndex::add(const Site& site, std::span<const Line> lines, Rows rows) {
  CellState& state = site.walker.state();
  SmallVector<Array, 4> arrays;
  for (const Line& line : lines) arrays.push_back(rows_of(site, *line.series, rows));
  const std::size_t before = groups_.size();
  std::vector<std::uint64_t> codes;
  for (int i = 0; i < rows.count; ++i) {
    const int place = lines.front().series->origin + rows[i];
    find_codes(state.context(), lines, {arrays.data(), arrays.size()}, i, codes);
    for (const std::uint64_t code : codes) {
      Places& places = groups_[code];
      const bool is_last = places.empty() || places.back() < place;
      places.insert(is_last ? places.end() : std::ranges::lower_bound(places, place), place);
    }
  }
  state.memory().grow((groups_.size() - before) * 2 * sizeof(Places) +
                      2 * sizeof(int) * rows.count);
}

const RowIndex::Places& RowIndex::find(kernel::Env env, std::span<const Value> keys) const {
  static const Places none;
  std::uint64_t code = 1;
  for (const Value key : keys) code = joined(code, key_code(env, key));
  const auto found = groups_.find(code);
  return found != groups_.end() ? found->second : none;
}

std::span<const int> RowIndex::between(const Places& places, int first, int end) {
  const std::span<const int> all(places.data(), places.size());
  return {std::ranges::lower_bound(all, first), std::ranges::lower_bound(all, end)};
}

}  // namespace filldown::eval
