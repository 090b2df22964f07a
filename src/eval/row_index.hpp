// The rows of some series, grouped by what they hold.
#pragma once

#include <boost/icl/interval_set.hpp>
#include <unordered_map>

#include "eval/series.hpp"

namespace filldown::eval {

// What an index tells apart.
enum class Aspect : std::uint8_t {
  key,      // Values that may be equal, to an operator, a lookup or a criterion, share a group.
  errors,   // Each error, and all else.
  faults,   // Also the ways in which a value can fail as a number or as a truth.
  divisor,  // Also zero.
  value,    // All values.
};

struct Line {
  const Series* series;
  Aspect aspect;
  // Whether a row with a fault is to count as `unlike` any other.
  bool is_strict = false;
};

// The code of the group that holds all values which may equal `x`.
std::uint64_t key_code(kernel::Env env, Value x);
// The codes of all the values that `x` may equal.
SmallVector<std::uint64_t, 2> key_codes(kernel::Env env, Value x);

// Below this, a product of `most_factors` numbers cannot overflow.
inline constexpr double huge = 0x1p100;
inline constexpr int most_factors = 9;

// It covers the places that it has been asked about, and grows with them.
class RowIndex {
 public:
  using Places = SmallVector<int, 2>;
  // The group of rows that no other row can stand for.
  static constexpr std::uint64_t unlike = 0;

  // Over rows [first, end) of lines of one height. Null until scans of them would have cost
  // `price` times the rows to add, and if they are no keys and fall into many groups.
  static std::shared_ptr<const RowIndex> of(const Site& site, std::span<const Line> lines,
                                            int first, int end, int price);

  // For an index of keys: the places whose values may equal these, one for each line.
  const Places& find(kernel::Env env, std::span<const Value> keys) const;
  const std::unordered_map<std::uint64_t, Places>& groups() const { return groups_; }

  // Those in [first, end).
  static std::span<const int> between(const Places& places, int first, int end);

 private:
  void add(const Site& site, std::span<const Line> lines, Rows rows);

  boost::icl::interval_set<int> covered_;
  std::unordered_map<std::uint64_t, Places> groups_;
  std::int64_t credit_ = 0;
  bool is_useless_ = false;
};

}  // namespace filldown::eval
