#include "index/criteria_batch.hpp"

namespace filldown::index::criteria {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool bounds_below(int relation) {
  return relation == kernel::GREATER_THAN || relation == kernel::AT_LEAST;
}

// Gives cells and operands numbers that order as their role needs: texts get their place in
// collation order, and values to exclude get a code.
class Ordering {
 public:
  Ordering(const Batch& batch, Role role)
      : role_(role), column_(batch.rest.front().column), codes_(batch.request.buffers) {
    if (role == Role::number_bound) return;
    const Env env = batch.request.texts.env();
    const int size = batch.table.size();
    numbers_.resize(size);
    tags_.resize(size, Tag::number);
    for (int i = 0; i < size; ++i) {
      const kernel::Value x = entry(column_, i);
      if (role == Role::exclusion) {
        numbers_[i] = codes_.add(criteria_word(env, x), 0);
      } else if (x.tag == kernel::TEXT) {
        numbers_[i] = codes_.add(kernel::as_ulong(x.number), 0);
        if (codes_.count() > std::ssize(texts_)) texts_.push_back(x.number);
      } else {
        tags_[i] = Tag::blank;
      }
    }
    column_ = {numbers_.data(), tags_.data(), size};
    if (role == Role::text_bound) collate(env);
  }

  const Column& column() const { return column_; }

  double limit(Env env, int relation, kernel::Value operand) const {
    if (role_ == Role::number_bound) return kernel::band_limit(relation, operand);
    if (role_ == Role::exclusion) return codes_.find(criteria_word(env, operand), 0);
    const int lower = relation == kernel::AT_LEAST || relation == kernel::LESS_THAN
                          ? kernel::LESS_THAN
                          : kernel::AT_MOST;
    const auto cut = std::ranges::partition_point(texts_, [&](double id) {
      return meets_inequality(env, {id, kernel::TEXT}, lower, operand);
    });
    return static_cast<double>(cut - texts_.begin()) - 0.5;
  }

 private:
  void collate(Env env) {
    env.dialect &= ~kernel::CASE_SENSITIVE;
    std::ranges::stable_sort(texts_, [&](double a, double b) { return text_order(env, a, b) < 0; });
    std::vector<double> places(texts_.size() + 1);
    for (int place = 0; place < std::ssize(texts_); ++place) {
      places[codes_.find(kernel::as_ulong(texts_[place]), 0)] = place;
    }
    for (double& number : numbers_) number = places[static_cast<std::size_t>(number)];
  }

  Role role_;
  Column column_;
  PairCodes codes_;
  std::vector<double> texts_;
  std::vector<double> numbers_;
  std::vector<Tag> tags_;
};

class BandReader {
 public:
  BandReader(const Batch& batch, Role role)
      : batch_(batch),
        ordering_(batch, role),
        bands_(make_bands(batch.request, batch.table.size(), batch.values, batch.groups,
                          ordering_.column())) {}

  kernel::Result between(Env env, int row, int group) const {
    double low = -infinity;
    double high = infinity;
    for (const Varying& bound : batch_.rest) {
      const int relation = relation_at(*bound.relations, row);
      const double limit = ordering_.limit(env, relation, value_at(*bound.operands, row));
      if (bounds_below(relation)) {
        low = std::max(low, limit);
      } else {
        high = std::min(high, limit);
      }
    }
    return kernel::band_result(batch_.aggregate(), bands_.starts.numbers.get(),
                               bands_.keys.numbers.get(), bands_.totals.numbers.get(),
                               bands_.errors.numbers.get(), group, low, high);
  }

  // All but one value is the two bands on either side of it.
  kernel::Result around(Env env, int row, int group) const {
    const kernel::Value operand = value_at(*batch_.rest.front().operands, row);
    const double code = ordering_.limit(env, kernel::NOT_EQUAL_TO, operand);
    const double* starts = bands_.starts.numbers.get();
    const kernel::SortedBand gap =
        kernel::find_band(starts, bands_.keys.numbers.get(), group, code, code);
    const int aggregate = batch_.aggregate();
    kernel::Matches matches = kernel::no_matches(aggregate);
    double first_error = infinity;
    for (const kernel::SortedBand band :
         {kernel::SortedBand{static_cast<int>(starts[group]), gap.begin},
          kernel::SortedBand{gap.end, static_cast<int>(starts[group + 1])}}) {
      matches.count += band.end - band.begin;
      if (aggregate == kernel::COUNT_MATCHES) continue;
      matches.total =
          kernel::combine_matches(aggregate, matches.total,
                                  kernel::fold_band(aggregate, bands_.totals.numbers.get(), band));
      first_error =
          std::min(first_error, kernel::first_error_in_band(bands_.errors.numbers.get(), band));
    }
    matches.error = kernel::band_error_code(first_error);
    if (aggregate == kernel::COUNT_MATCHES && operand.tag != kernel::BLANK && group != 0 &&
        group == batch_.groups.of(batch_.table.size())) {
      matches.count += batch_.table.reach(row).unused;
    }
    return result_of_matches(aggregate, matches);
  }

 private:
  const Batch& batch_;
  Ordering ordering_;
  Bands bands_;
};

}  // namespace

void answer_from_bands(const Batch& batch, Role role) {
  const BandReader reader(batch, role);
  in_pieces(batch.request, batch.size(), 1 << 11, [&](Env env) {
    return [&, env](int begin, int end) {
      for (int i = begin; i < end; ++i) {
        const int row = batch.rows[i];
        store(batch.answers, row,
              role == Role::exclusion ? reader.around(env, row, batch.wanted[i])
                                      : reader.between(env, row, batch.wanted[i]));
      }
    };
  });
}

}  // namespace filldown::index::criteria
