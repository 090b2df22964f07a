#include "functions/rows.hpp"
#include "functions/shortcut.hpp"

namespace filldown::kernel {
#include "statistics/conditional_probes.cl"
}

namespace filldown::functions {
namespace {

consteval Conditional of_matches(int aggregate, Conditional::ValuesAt values) {
  const bool adds = aggregate == kernel::SUM_MATCHES || aggregate == kernel::AVERAGE_MATCHES;
  return {aggregate, values, adds};
}

constexpr Conditional counting = of_matches(kernel::COUNT_MATCHES, Conditional::ValuesAt::nowhere);

template <auto Body>
consteval Function with_criterion(const char* name, int aggregate, const char* summary) {
  // See `kernel::stands_for_no_values`.
  const Parameter values = range("values").otherwise(__builtin_inf()).even_if_empty();
  return scalar<Body>(name, {range("range"), criterion("criterion"), values}, summary)
      .catches()
      .with_patterns()
      .by(of_matches(aggregate, Conditional::ValuesAt::last));
}

template <auto Body>
consteval Function with_criteria(const char* name, int aggregate, const char* summary) {
  return scalar<Body>(name, {range("values"), range("range"), criterion("criterion")}, summary)
      .repeats(2)
      .with_patterns()
      .by(of_matches(aggregate, Conditional::ValuesAt::first));
}

// Most keys are numbers, and most searches end at their first slot.
FN double hashed_group(kernel::Env /*env*/, kernel::Flat slots, kernel::Flat pairs, kernel::Value a,
                       kernel::Value b) {
  const kernel::u64 x = kernel::as_ulong(a.number + 0.0);
  const kernel::u64 y = kernel::as_ulong(b.number + 0.0);
  const kernel::u64 group = kernel::group_at_home(slots, pairs, x, y);
  return unsure_unless(
      ((a.tag | b.tag) == kernel::NUMBER) & kernel::ends_pair_search(pairs, group, x, y),
      static_cast<int>(group));
}

FN double gridded_group(kernel::Env /*env*/, kernel::Flat slots, kernel::Flat /*pairs*/,
                        kernel::Value a, kernel::Value b) {
  const double group =
      kernel::group_in_grid(slots, kernel::as_ulong(a.number), kernel::as_ulong(b.number));
  return ((a.tag | b.tag) == kernel::NUMBER) & (group != 0) ? group : unsure;
}

bool criteria_groups(const Block& block) {
  return kernel::grid_size(block.operands[0].numbers) > 0
             ? ShortcutLoop<gridded_group, kernel::criteria_group>::run(block)
             : ShortcutLoop<hashed_group, kernel::criteria_group>::run(block);
}

// The word of an error is no finite number, and so counts as unsure.
FN double group_number(kernel::Flat results, double group) {
  return results[static_cast<int>(group)];
}

// `kernel::band_result`, with a piece of the block going through each step together. One row alone
// would wait for memory at every step.
bool band_results(const Block& block) {
  constexpr int piece = 64;
  const auto operand = [&](int index) { return block.operands[index].numbers; };
  const int aggregate = static_cast<int>(operand(0)[0]);
  const kernel::Flat keys = operand(2);
  const kernel::Flat totals = operand(3);
  kernel::u64 failed = 0;
  for (int first = 0; first < block.rows; first += piece) {
    const int count = kernel::clamped(block.rows - first, 0, piece);
    const double* const lows = operand(6) + first;
    const double* const highs = operand(7) + first;
    kernel::BandSearch searches[piece];
    for (int i = 0; i < count; ++i) {
      searches[i] = kernel::start_band_search(operand(1), operand(5)[first + i]);
    }
    for (bool goes_on = true; goes_on;) {
      goes_on = false;
      for (int i = 0; i < count; ++i) {
        if (searches[i].count == 0) continue;
        searches[i] = kernel::halve_band_search(searches[i], keys, lows[i], highs[i]);
        goes_on = true;
      }
    }

    kernel::BandFold folds[piece];
    for (int i = 0; i < count; ++i) {
      folds[i] = kernel::start_band_fold(aggregate, totals, kernel::band_found(searches[i]));
    }
    for (bool goes_on = aggregate != kernel::COUNT_MATCHES; goes_on;) {
      goes_on = false;
      for (int i = 0; i < count; ++i) {
        if (folds[i].begin >= folds[i].end) continue;
        folds[i] = kernel::climb_band_fold(folds[i], aggregate, totals);
        goes_on = true;
      }
    }

    for (int i = 0; i < count; ++i) {
      const double total = kernel::combine_matches(aggregate, folds[i].left, folds[i].right);
      failed |= Writer<kernel::Result>::put(
          kernel::result_of_band(aggregate, operand(4), kernel::band_found(searches[i]), total),
          block.numbers[first + i], nullptr);
    }
  }
  return (failed >> 63) != 0;
}

bool criteria_met(const Block& block) {
  const Lane* const lanes = block.operands;
  std::uint8_t tags = 0;
  for (int row = 0; row < block.rows; ++row) {
    tags |= static_cast<std::uint8_t>(lanes[0].tags[row]) |
            static_cast<std::uint8_t>(lanes[2].tags[row]);
  }
  return tags == kernel::NUMBER ? BodyLoop<kernel::number_met>::run(block)
                                : BodyLoop<kernel::criterion_met>::run(block);
}

constexpr Function rows[] = {
    scalar<kernel::count_if>("COUNTIF", {range("range"), criterion("criterion")},
                             "How many cells meet a criterion")
        .catches()
        .with_patterns()
        .by(counting),
    scalar<kernel::count_ifs>("COUNTIFS", {range("range"), criterion("criterion")},
                              "How many positions meet every criterion")
        .repeats(2)
        .with_patterns()
        .by(counting),
    with_criterion<kernel::sum_if>("SUMIF", kernel::SUM_MATCHES,
                                   "The sum where a criterion is met"),
    with_criterion<kernel::average_if>("AVERAGEIF", kernel::AVERAGE_MATCHES,
                                       "The mean where a criterion is met"),
    with_criteria<kernel::sum_ifs>("SUMIFS", kernel::SUM_MATCHES,
                                   "The sum where every criterion is met"),
    with_criteria<kernel::average_ifs>("AVERAGEIFS", kernel::AVERAGE_MATCHES,
                                       "The mean where every criterion is met"),
    with_criteria<kernel::min_ifs>("MINIFS", kernel::MIN_MATCHES,
                                   "The smallest number where every criterion is met"),
    with_criteria<kernel::max_ifs>("MAXIFS", kernel::MAX_MATCHES,
                                   "The largest number where every criterion is met"),

    with_loop(helper<kernel::criterion_met>(), criteria_met).catches().with_patterns(),
    helper<kernel::plain_relation>().catches(),
    helper<kernel::plain_operand>().catches().giving(TagSet::number | TagSet::boolean |
                                                     TagSet::error),

    with_loop(helper<kernel::criteria_group>(), criteria_groups).catches(),
    with_shortcut<group_number, kernel::criteria_group_result>(
        helper<kernel::criteria_group_result>()),
    helper<kernel::band_limit>().catches(),
    with_loop(helper<kernel::band_result>(), band_results),
    helper<kernel::unless_answered>().catches().giving(TagSet::number | TagSet::error),
    helper<kernel::shapes_agree>(),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
