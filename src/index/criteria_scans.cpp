#include <array>
#include <numeric>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "index/criteria_batch.hpp"

namespace filldown::index::criteria {
namespace {

// The columns of a batch with each group's entries together, still in order.
struct Members {
  std::vector<int> starts;
  std::vector<int> entries;
  Column values = {};
  std::vector<Column> columns;

  explicit Members(const Batch& batch) {
    std::vector<int> kept;
    for (int i = 0; i < batch.table.size(); ++i) {
      if (batch.groups.of(i) != 0) kept.push_back(i);
    }
    entries.resize(kept.size());
    starts = batch.groups.arrange(std::span<const int>(kept),
                                  [&](std::size_t from, int to) { entries[to] = kept[from]; });
    values = batch.table.gathered(batch.values, entries);
    for (const Varying& each : batch.rest) {
      columns.push_back(batch.table.gathered(each.column, entries));
    }
  }

  // The first member of a group, from `from` on, that does not come before an entry.
  int place_of(int group, int from, int entry) const {
    const auto begin = entries.begin();
    return static_cast<int>(std::lower_bound(begin + from, begin + starts[group + 1], entry) -
                            begin);
  }
};

// The rows of a batch that ask the same, as linked lists of their places in it.
struct Questions {
  std::vector<int> firsts;
  std::vector<int> next;  // 0 ends a list.

  explicit Questions(const Batch& batch) : next(batch.size()) {
    // Rows whose tops move share nothing.
    if (batch.table.top_moves()) {
      for (int i = 0; i < batch.size(); ++i) firsts.push_back(i);
      return;
    }
    std::vector<int> codes(batch.wanted.begin(), batch.wanted.end());
    for (const Varying& each : batch.rest) refine(batch, each, codes);
    std::vector<int> lasts(std::ranges::max(codes) + 1, -1);
    for (int i = 0; i < batch.size(); ++i) {
      const int last = std::exchange(lasts[codes[i]], i);
      if (last < 0) {
        firsts.push_back(i);
      } else {
        next[last] = i;
      }
    }
  }

  // Texts go by their spelling: joined ones each have an id, and case counts in "\d" and "\D".
  static void refine(const Batch& batch, const Varying& criterion, std::vector<int>& codes) {
    PairCodes finer(batch.request.buffers);
    std::unordered_map<std::string_view, double> ids;
    for (int i = 0; i < batch.size(); ++i) {
      kernel::Value x = value_at(*criterion.operands, batch.rows[i]);
      if (x.tag == kernel::TEXT) {
        x.number = ids.try_emplace(batch.request.texts.view(x.number), x.number).first->second;
      }
      const u64 relation = relation_at(*criterion.relations, batch.rows[i]);
      const u64 kind =
          (static_cast<u64>(codes[i]) << 16U) | (relation << 8U) | static_cast<u64>(x.tag);
      codes[i] = finer.add(kind, kernel::as_ulong(x.number));
    }
  }
};

class Scanner {
 public:
  Scanner(Env env, const Batch& batch, const Members& members, const Questions& questions)
      : env_(env),
        batch_(batch),
        members_(members),
        questions_(questions),
        sieves_(batch.rest.size(), Sieve(env, batch.table.size())) {}

  void operator()(int begin, int end) {
    if (batch_.request.is_cancelled()) return;
    for (int question = begin; question < end; ++question) answer(questions_.firsts[question]);
  }

 private:
  static constexpr int block_size = 1024;

  // Each row goes on from where the one before it stopped.
  void answer(int place) {
    const int group = batch_.wanted[place];
    const int aggregate = batch_.aggregate();
    const int first_row = batch_.rows[place];
    bool takes_unused = aggregate == kernel::COUNT_MATCHES && group != 0 &&
                        group == batch_.groups.of(batch_.table.size());
    for (std::size_t i = 0; i < sieves_.size(); ++i) {
      const int relation = relation_at(*batch_.rest[i].relations, first_row);
      const kernel::Value operand = value_at(*batch_.rest[i].operands, first_row);
      sieves_[i].set(relation, operand);
      takes_unused = takes_unused && meets_criterion(env_, {0, kernel::BLANK}, relation, operand);
    }

    kernel::Matches matches = kernel::no_matches(aggregate);
    int done =
        members_.place_of(group, members_.starts[group], batch_.table.reach(first_row).begin);
    do {
      const Table::Reach reach = batch_.table.reach(batch_.rows[place]);
      const int end = members_.place_of(group, done, reach.end);
      add(std::exchange(done, end), end, matches);
      kernel::Matches all = matches;
      if (takes_unused) all.count += reach.unused;
      store(batch_.answers, batch_.rows[place], result_of_matches(aggregate, all));
      place = questions_.next[place];
    } while (place != 0);
  }

  void add(int begin, int end, kernel::Matches& matches) {
    const int aggregate = batch_.aggregate();
    if (sieves_.empty() && aggregate == kernel::COUNT_MATCHES) {
      matches.count += end - begin;
      return;
    }
    for (int first = begin; first < end; first += block_size) {
      const int count = std::min(block_size, end - first);
      const std::span kept = std::span(kept_).first(count);
      std::ranges::fill(kept, 1);
      for (std::size_t i = 0; i < sieves_.size(); ++i) {
        sieves_[i].apply(members_.columns[i], first, kept);
      }
      if (aggregate == kernel::COUNT_MATCHES) {
        matches.count += std::accumulate(kept.begin(), kept.end(), 0);
        continue;
      }
      // Listing the matches first leaves no branch that depends on the criteria.
      int found = 0;
      for (int i = 0; i < count; ++i) {
        places_[found] = first + i;
        found += kept[i];
      }
      for (int i = 0; i < found; ++i) {
        add_match(env_, aggregate, &matches, entry(members_.values, places_[i]));
      }
    }
  }

  Env env_;
  const Batch& batch_;
  const Members& members_;
  const Questions& questions_;
  std::vector<Sieve> sieves_;
  std::array<std::uint8_t, block_size> kept_ = {};
  std::array<int, block_size> places_ = {};
};

}  // namespace

void answer_by_scans(const Batch& batch) {
  const Members members(batch);
  const Questions questions(batch);
  constexpr int entries_per_piece = 1 << 16;
  const int piece = 1 + entries_per_piece / (64 + batch.table.size() / batch.groups.count());
  in_pieces(batch.request, static_cast<int>(questions.firsts.size()), piece,
            [&](Env env) { return Scanner(env, batch, members, questions); });
}

}  // namespace filldown::index::criteria
