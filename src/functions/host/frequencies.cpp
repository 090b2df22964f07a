// Statistics that need a sorted copy of their numbers.

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "functions/general.hpp"
#include "functions/rows.hpp"

namespace filldown::kernel {
#include "math/rounding.cl"
}

namespace filldown::functions {
namespace {

// In Excel's order. An error among the cells fails the call.
void append_numbers(Arguments& args, int index, std::vector<double>& found) {
  const kernel::Env env = args.context().texts.env();
  for (const Array& part : args.arrays(index)) {
    const std::optional<Array> cells = part.filled(args.context().allowance());
    if (!cells || std::ssize(found) > args.limits().array_cells) return args.fail(Error::num);
    cells->for_each_used([&](Value x) {
      if (x.tag == Tag::error) args.fail(x.error());
      if (kernel::is_numeric(env, {x.number, static_cast<kernel::Code>(x.tag)})) {
        found.push_back(x.number + 0.0);
      }
    });
  }
}

std::vector<double> numbers_in(Arguments& args, int index) {
  std::vector<double> found;
  append_numbers(args, index, found);
  return found;
}

bool is_open_formula(const Arguments& args) {
  return kernel::is_open_formula(args.context().texts.env());
}

// The numbers that occur most often, and more than once, in the order of their first occurrence.
// Fails the call if there is none.
std::vector<double> modes(Arguments& args) {
  std::vector<double> all;
  for (int i = 0; i < args.size(); ++i) append_numbers(args, i, all);
  std::vector<std::pair<double, std::size_t>> sorted;
  sorted.reserve(all.size());
  for (const double x : all) sorted.emplace_back(x, sorted.size());
  std::ranges::sort(sorted);

  std::vector<std::size_t> firsts;
  std::size_t longest = 2;
  for (std::size_t start = 0, end = 0; start < sorted.size(); start = end) {
    while (end < sorted.size() && sorted[end].first == sorted[start].first) ++end;
    if (end - start > longest) firsts.clear();
    longest = std::max(longest, end - start);
    if (end - start == longest) firsts.push_back(sorted[start].second);
  }
  if (firsts.empty()) args.fail(is_open_formula(args) ? Error::value : Error::na);
  std::ranges::sort(firsts);
  std::vector<double> found(firsts.size());
  std::ranges::transform(firsts, found.begin(), [&](std::size_t first) { return all[first]; });
  return found;
}

Operand first_mode(Arguments& args) {
  const std::vector<double> found = modes(args);
  return found.empty() ? Operand() : found.front();
}

Operand dialect_mode(Arguments& args) {
  if (!is_open_formula(args)) return first_mode(args);
  const std::vector<double> found = modes(args);
  return found.empty() ? Operand() : std::ranges::min(found);
}

Operand all_modes(Arguments& args) {
  const std::vector<double> found = modes(args);
  return args.make_array(std::ssize(found), 1, [&](int row, int /*column*/) { return found[row]; });
}

Operand trimmed_mean(Arguments& args) {
  std::vector<double> all = numbers_in(args, 0);
  const double share = args.number(1);
  if (all.empty() || share < 0 || share >= 1) return Error::num;
  const double half = static_cast<double>(all.size()) * share / 2;
  const std::ptrdiff_t cut = std::min(
      static_cast<std::ptrdiff_t>(kernel::round_down_to_whole(half)), (std::ssize(all) - 1) / 2);
  // A full sort fixes the order of the sum, which a partition would leave to the library.
  std::ranges::sort(all);
  return std::accumulate(all.begin() + cut, all.end() - cut, 0.0) /
         static_cast<double>(std::ssize(all) - 2 * cut);
}

Operand frequency(Arguments& args) {
  const std::vector<double> data = numbers_in(args, 0);
  std::vector<double> bins = numbers_in(args, 1);
  if (bins.empty()) bins.push_back(0);
  std::vector<double> edges = bins;
  std::ranges::sort(edges);
  const auto bin_of = [&](double x) { return std::ranges::lower_bound(edges, x) - edges.begin(); };
  std::vector<int> tally(edges.size() + 1);
  for (const double x : data) ++tally[bin_of(x)];
  // Of equal bins, the first takes all.
  return args.make_array(std::ssize(tally), 1, [&](int row, int /*column*/) {
    return row < std::ssize(bins) ? std::exchange(tally[bin_of(bins[row])], 0) : tally.back();
  });
}

constexpr Function rows[] = {
    general<dialect_mode>("MODE", {array("number")},
                          "The commonest number; of several, the first (OpenFormula: the least)")
        .repeats()
        .reducing(Reduction::numbers),
    general<first_mode>("MODE.SNGL", {array("number")}, "The first of the commonest numbers")
        .repeats()
        .reducing(Reduction::numbers),
    general<all_modes>("MODE.MULT", {array("number")}, "A column of the commonest numbers")
        .repeats()
        .reducing(Reduction::numbers),
    general<trimmed_mean>("TRIMMEAN", {numbers("array"), number("percent")},
                          "The mean without a share of the extremes")
        .reducing(Reduction::numbers),
    general<frequency>("FREQUENCY", {array("data_array"), array("bins_array")},
                       "How many numbers fall in each bin, and above the last"),
};

}  // namespace

FILLDOWN_FAMILY(rows)

}  // namespace filldown::functions
