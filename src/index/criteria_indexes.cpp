// The indexes over fixed ranges, which kernels probe.
#include "index/criteria.hpp"
#include "index/criteria_groups.hpp"
#include "index/sort.hpp"

namespace filldown::index {
namespace criteria {
namespace {

Part part_of(const Request& request, std::size_t size) {
  return {request.buffers.take<double>(size + 1), size};
}

// See `kernel::fold_band`.
template <class Leaf>
Part make_tree(const Request& request, int aggregate, std::size_t leaves, const Leaf& leaf) {
  Part tree = part_of(request, std::max<std::size_t>(2 * leaves, 1));
  double* const nodes = tree.numbers.get();
  constexpr std::size_t piece = 1 << 15;
  request.threads.for_each((leaves + piece - 1) / piece, [&](std::size_t k) {
    for (std::size_t i = k * piece; i < std::min(leaves, (k + 1) * piece); ++i) {
      nodes[leaves + i] = leaf(i);
    }
  });
  for (std::size_t i = leaves; i-- > 1;) {
    nodes[i] = kernel::combine_matches(aggregate, nodes[2 * i], nodes[2 * i + 1]);
  }
  nodes[0] = static_cast<double>(leaves);
  return tree;
}

Groups groups_of(const Request& request, Table& table, std::span<const Operand> operands,
                 Groups::Numbering numbering) {
  std::vector<Filter> filters;
  operands = operands.subspan(2);
  for (int i = 0; i < request.settings<CriteriaSettings>().filters;
       ++i, operands = operands.subspan(3)) {
    filters.push_back(
        {table.column(operands[0]), relation_at(operands[1], 0), value_at(operands[2], 0)});
  }
  std::vector<Column> keys;
  for (const Operand& key : operands) keys.push_back(table.column(key));
  return {request, table.size(), filters, keys, numbering};
}

Index build_totals(const Request& request) {
  Table table(request);
  const Groups groups = groups_of(request, table, request.operands, Groups::Numbering::with_grid);
  Totals totals(request.texts.env(), request.settings<CriteriaSettings>().aggregate,
                table.column(request.operands[0]), groups);
  totals.extend(table.size());

  Index index = {{part_of(request, groups.count())}};
  double* out = index.parts[0].numbers.get();
  for (int group = 0; group < groups.count(); ++group) {
    *out++ = kernel::as_double(
        kernel::word_of_result(totals.result(group, table.size(), table.reach(0).unused)));
  }
  groups.append_parts(index);
  return index;
}

Index build_bands(const Request& request) {
  Table table(request);
  const std::span<const Operand> operands = request.operands;
  const Groups groups = groups_of(request, table, operands.first(operands.size() - 1),
                                  Groups::Numbering::by_first_entry);
  const Bands bands = make_bands(request, table.size(), table.column(operands.front()), groups,
                                 table.column(operands.back()));
  Index index = {{bands.starts, bands.keys, bands.totals, bands.errors}};
  groups.append_parts(index);
  return index;
}

}  // namespace

Bands make_bands(const Request& request, int entries, const Column& values, const Groups& groups,
                 const Column& order) {
  const Env env = request.texts.env();
  const int aggregate = request.settings<CriteriaSettings>().aggregate;
  const bool counts = aggregate == kernel::COUNT_MATCHES;

  // Only entries that count are kept, so a band's length is the count of its matches.
  Part keys = part_of(request, entries);
  const auto members = request.buffers.take<std::uint32_t>(entries + 1);
  std::size_t size = 0;
  bool has_errors = false;
  for (int i = 0; i < entries; ++i) {
    const kernel::Value key = entry(order, i);
    const kernel::Value value = counts ? key : entry(values, i);
    const bool is_error = !counts && value.tag == kernel::ERROR;
    keys.numbers[size] = key.number;
    members[size] = i;
    size +=
        groups.of(i) != 0 && is_numeric(env, key) && (is_error || is_numeric(env, value)) ? 1 : 0;
    has_errors |= is_error;
  }
  keys.size = size;

  const SortedPairs sorted =
      sort_pairs({keys.numbers.get(), size}, members.get(), request.threads, request.buffers);
  const std::vector<int> starts = groups.arrange(
      std::span<const std::uint32_t>(sorted.payloads.get(), size), [&](std::size_t from, int to) {
        keys.numbers[to] = sorted.keys[from];
        members[to] = sorted.payloads[from];
      });

  const auto value_of_leaf = [&](std::size_t i) {
    return entry(values, static_cast<int>(members[i]));
  };
  Bands bands = {part_of(request, starts.size()), keys,
                 make_tree(request, aggregate, counts ? 0 : size,
                           [&](std::size_t i) { return value_of_leaf(i).number + 0.0; }),
                 make_tree(request, kernel::MIN_MATCHES, has_errors ? size : 0, [&](std::size_t i) {
                   const kernel::Value x = value_of_leaf(i);
                   if (x.tag != kernel::ERROR) return kernel::no_matches(kernel::MIN_MATCHES).total;
                   return members[i] * double{kernel::BAND_ERROR_CODES} + x.number;
                 })};
  std::ranges::copy(starts, bands.starts.numbers.get());
  return bands;
}

}  // namespace criteria

const Recipe<CriteriaSettings> grouped_totals = {
    {"a hash index of grouped totals", criteria::build_totals}};
const Recipe<CriteriaSettings> grouped_bands = {
    {"a sorted index with a segment tree", criteria::build_bands}};

}  // namespace filldown::index
