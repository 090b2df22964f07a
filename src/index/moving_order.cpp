// The group is cut into tiles a few times as tall as its ranges. The numbers that a tile reaches
// are sorted once; a sweep down its rows then keeps the ranks of those that are in range in a set.
#include "index/moving_order.hpp"

#include <algorithm>
#include <limits>

#include "base/prefetch.hpp"
#include "index/range_numbers.hpp"
#include "index/rank_set.hpp"
#include "index/sort.hpp"
#include "index/sorted_numbers.hpp"

namespace filldown::kernel {
#include "statistics/order_probes.cl"
}

namespace filldown::index {
namespace {

using functions::Window;
using std::uint32_t;

// So few rows are quicker each on its own than with a sort.
constexpr int most_plain_rows = 2;
constexpr int least_tile_rows = 4096;
constexpr int numbers_per_task = 1 << 16;

// The cells that a window covers from row `first` of the group to row `last`.
kernel::Range swept(const Window& window, int first, int last) {
  const int top = window.top + first * window.top_step;
  const int end = window.end + last * window.end_step;
  return kernel::subrange(window.whole, top, 0, end - top, window.whole.columns);
}

// Cuts the integers from `first` to before `end` into runs, and calls `work(from, to)` on each.
void in_shares(ThreadPool& threads, int first, int end, int shares,
               const std::function<void(int, int)>& work) {
  const auto bound = [&](std::size_t i) {
    return first + static_cast<int>(i * (end - first) / shares);
  };
  threads.for_each(shares, [&](std::size_t i) { work(bound(i), bound(i + 1)); });
}

// The items of a list, each as a window.
class Items {
 public:
  Items(std::span<const Operand> operands, int rows) {
    columns_.reserve(operands.size());
    for (const Operand& operand : operands) {
      windows_.push_back(operand.is_range ? operand.window : window_of_values(operand, rows));
    }
  }

  const std::vector<Window>& windows() const { return windows_; }

 private:
  Window window_of_values(const Operand& values, int rows) {
    const int height = values.is_uniform ? 1 : rows;
    const int step = values.is_uniform ? 0 : 1;
    columns_.push_back({values.numbers, values.tags, height});
    return {{{&columns_.back()}, 0, 0, height, 1, height, 1}, 0, 1, step, step};
  }

  std::vector<kernel::Column> columns_;
  std::vector<Window> windows_;
};

// The numbers that some rows of the group reach. They are numbered item by item, then row by row.
struct Tile {
  struct Item {
    Window window;
    uint32_t first_number;
    // How many of its numbers are above each row.
    std::shared_ptr<uint32_t[]> above;
    std::vector<RowError> errors;
  };

  Tile(const Request& request, const std::vector<Window>& windows, int first, int end,
       bool is_searched)
      : first_row(first) {
    std::size_t room = kernel::SORTED_SCAN;
    for (const Window& window : windows) room += used_cells(swept(window, first, end - 1));
    const std::shared_ptr<double[]> numbers = request.buffers.take<double>(room);
    for (const Window& window : windows) {
      const kernel::Range cells = swept(window, first, end - 1);
      const auto above = request.buffers.take<uint32_t>(cells.used_rows + 1);
      above[0] = 0;
      RangeNumbers found =
          copy_numbers(request.texts.env(), cells, numbers.get() + count, above.get() + 1);
      const int height = swept(window, first, first).rows;
      items.push_back({{cells, 0, height, window.top_step, window.end_step},
                       count,
                       above,
                       std::move(found.errors)});
      count += found.count;
    }
    const SortedPairs pairs =
        sort_pairs({numbers.get(), count}, nullptr, request.threads, request.buffers);
    sorted = numbers;
    ranks = request.buffers.take<uint32_t>(count);
    const int total = static_cast<int>(count);
    in_shares(request.threads, 0, total, 1 + total / numbers_per_task, [&](int from, int to) {
      std::copy(pairs.keys.get() + from, pairs.keys.get() + to, sorted.get() + from);
      for (int rank = from; rank < to; ++rank) ranks[pairs.payloads[rank]] = rank;
    });
    std::fill_n(&sorted[count], kernel::SORTED_SCAN, std::numeric_limits<double>::infinity());
    if (is_searched) search = make_search({sorted.get(), count}, request);
  }

  int bucket_of(double x) const { return kernel::guided_bucket(search.guide.numbers.get(), x); }
  const double* scan_of(int bucket) const {
    return &sorted[static_cast<int>(search.starts.numbers[bucket])];
  }

  // A search waits for memory twice, unless it is begun some rows early.
  void prefetch_search(const Operand& sought, int row, int end) const {
    constexpr int lead = 8;
    if (row + 2 * lead >= end) return;
    prefetch(&search.starts.numbers[bucket_of(sought.at(row + 2 * lead).number)]);
    const double* const scan = scan_of(bucket_of(sought.at(row + lead).number));
    prefetch(scan);
    prefetch(scan + kernel::SORTED_SCAN - 1);
  }

  int first_row;
  uint32_t count = 0;
  std::vector<Item> items;
  std::shared_ptr<double[]> sorted;
  Search search;
  // The place of each number in `sorted`.
  std::shared_ptr<uint32_t[]> ranks;
};

// The numbers in the list of one row after another.
class Sweep {
 public:
  explicit Sweep(const Tile& tile) : tile_(tile), set_(tile.count), held_(tile.items.size()) {}

  // Rows must not go back. Returns the list's first error.
  kernel::Code move_to(int row) {
    const int offset = row - tile_.first_row;
    kernel::Code failure = kernel::OK;
    count_ = 0;
    for (std::size_t i = 0; i < held_.size(); ++i) {
      const Tile::Item& item = tile_.items[i];
      const int used_rows = item.window.whole.used_rows;
      const int top = std::min(offset * item.window.top_step, used_rows);
      const int bottom = std::min(item.window.end + offset * item.window.end_step, used_rows);
      hold(held_[i], item.first_number + item.above[top], item.first_number + item.above[bottom]);
      auto& error = held_[i].error;
      while (error < item.errors.size() && item.errors[error].row < top) ++error;
      if (failure == kernel::OK && error < item.errors.size() && item.errors[error].row < bottom) {
        failure = item.errors[error].code;
      }
    }
    return failure;
  }

  int count() const { return count_; }
  double at(int place) const { return tile_.sorted[set_.at(place)]; }

  // Without its neighbours.
  kernel::Standing standing_of(double x) const {
    const kernel::Standing all = kernel::standing_in_bucket(
        x, tile_.bucket_of(x), tile_.sorted.get(), tile_.search.starts.numbers.get());
    return {count_, set_.count_below(all.below), set_.count_below(all.at_most), 0, 0};
  }

 private:
  struct Held {
    uint32_t first = 0;
    uint32_t end = 0;
    std::size_t error = 0;
  };

  void hold(Held& held, uint32_t first, uint32_t end) {
    const uint32_t* const ranks = tile_.ranks.get();
    for (uint32_t i = held.first; i < std::min(first, held.end); ++i) set_.erase(ranks[i]);
    for (uint32_t i = std::max(first, held.end); i < end; ++i) set_.insert(ranks[i]);
    held.first = first;
    held.end = end;
    count_ += static_cast<int>(end - first);
  }

  const Tile& tile_;
  RankSet set_;
  std::vector<Held> held_;
  int count_ = 0;
};

struct Pick {
  static constexpr int scalars = 1;
  static constexpr bool searches = false;
  using Scalars = std::array<double, scalars>;

  static kernel::Result plain(kernel::Env env, int pick, kernel::List list, Scalars k) {
    return kernel::pick_from_list(env, pick, list, k[0]);
  }

  static kernel::Result swept(kernel::Env /*env*/, int pick, const Sweep& sweep, Scalars k) {
    const kernel::Result place = kernel::place_to_pick(pick, k[0], sweep.count());
    if (place.error != kernel::OK) return place;
    const int whole = static_cast<int>(place.number);
    const double low = sweep.at(whole);
    const double high = whole < place.number ? sweep.at(whole + 1) : low;
    return kernel::between_places(low, high, place.number);
  }
};

struct Ranking {
  static constexpr int scalars = 2;
  static constexpr bool searches = true;
  using Scalars = std::array<double, scalars>;

  static kernel::Result plain(kernel::Env env, int ranking, kernel::List list, Scalars x) {
    return kernel::ranking_in_list(env, ranking, list, x[0], x[1]);
  }

  static kernel::Result swept(kernel::Env env, int ranking, const Sweep& sweep, Scalars x) {
    kernel::Standing at = sweep.standing_of(x[0]);
    if (ranking >= kernel::RANKING_PERCENT && at.below == at.at_most && at.below > 0 &&
        at.below < at.count) {
      at.before = sweep.at(at.below - 1);
      at.after = sweep.at(at.below);
    }
    return kernel::ranking_at(env, ranking, at, x[0], x[1]);
  }
};

template <class Query>
class Builder {
 public:
  explicit Builder(const Request& request)
      : request_(request),
        env_(request.texts.env()),
        items_(request.operands.subspan(Query::scalars), request.rows),
        results_{request.buffers.take<double>(request.rows), static_cast<std::size_t>(request.rows),
                 request.buffers.take<Tag>(request.rows)} {}

  Index build() {
    const int rows = request_.rows;
    if (rows <= most_plain_rows) {
      for (int row = 0; row < rows; ++row) answer_plainly(row);
    } else {
      const int tiles = std::max(1, rows / std::max(least_tile_rows, 4 * tallest()));
      in_shares(request_.threads, 0, rows, tiles,
                [&](int first, int end) { answer_tile(first, end, tiles); });
    }
    return {{results_}};
  }

 private:
  int tallest() const {
    int rows = 0;
    for (const Window& window : items_.windows()) {
      for (const int row : {0, request_.rows - 1}) {
        rows = std::max(rows, swept(window, row, row).used_rows);
      }
    }
    return rows;
  }

  void answer_plainly(int row) {
    std::vector<kernel::Range> ranges;
    for (const Window& window : items_.windows()) ranges.push_back(swept(window, row, row));
    answer(row, [&](const auto& scalars) {
      const kernel::List list = {ranges.data(), static_cast<int>(ranges.size())};
      return Query::plain(env_, request_.settings<OrderSettings>().setting, list, scalars);
    });
  }

  void answer_tile(int first, int end, int tiles) {
    const Tile tile(request_, items_.windows(), first, end, Query::searches);
    const int idle = (request_.threads.size() + tiles - 1) / tiles;
    const int shares = std::clamp((end - first) / least_tile_rows, 1, idle);
    in_shares(request_.threads, first, end, shares, [&](int from, int to) {
      Sweep sweep(tile);
      for (int row = from; row < to; ++row) {
        if constexpr (Query::searches) tile.prefetch_search(request_.operands[0], row, to);
        answer(row, [&](const auto& scalars) {
          const kernel::Code failure = sweep.move_to(row);
          if (failure != kernel::OK) return kernel::error(failure);
          return Query::swept(env_, request_.settings<OrderSettings>().setting, sweep, scalars);
        });
      }
    });
  }

  template <class Body>
  void answer(int row, Body body) {
    typename Query::Scalars scalars;
    for (int i = 0; i < Query::scalars; ++i) scalars[i] = request_.operands[i].at(row).number;
    const kernel::Result result = body(scalars);
    if (result.error != kernel::OK)
      return put(row, Value::of_error(static_cast<Error>(result.error)));
    put(row, kernel::is_finite(result.number) ? Value::of_number(result.number)
                                              : Value::of_error(Error::num));
  }

  void put(int row, Value value) {
    results_.numbers[row] = value.number;
    results_.tags[row] = value.tag;
  }

  const Request& request_;
  kernel::Env env_;
  Items items_;
  Part results_;
};

template <class Query>
Index build_moving(const Request& request) {
  return Builder<Query>(request).build();
}

}  // namespace

const Recipe<OrderSettings> moving_pick = {{"moving order statistic", build_moving<Pick>}};
const Recipe<OrderSettings> moving_ranking = {{"moving rank", build_moving<Ranking>}};

}  // namespace filldown::index
