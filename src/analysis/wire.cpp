#include "analysis/wire.hpp"

#include <xxhash.h>

#include <cstring>
#include <type_traits>

namespace filldown::analysis {
namespace {

template <class Wire, class T>
void transfer_all(Wire& wire, T& item);

template <class Wire, class... T>
void transfer(Wire& wire, T&... items) {
  (transfer_all(wire, items), ...);
}

/// Both writes and reads, so that the two cannot differ.
template <class Wire, class T>
void transfer_all(Wire& wire, T& item) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    wire.bytes(&item, sizeof item);
  } else if constexpr (std::is_same_v<T, Plan>) {
    transfer(wire, item.seed, item.first, item.count, item.columns, item.sieves);
  } else if constexpr (std::is_same_v<T, Sieve>) {
    transfer(wire, item.edges, item.keeps);
  } else if constexpr (std::is_same_v<T, Piece>) {
    transfer(wire, item.first, item.count, item.tallies, item.columns, item.totals);
  } else if constexpr (std::is_same_v<T, Tally>) {
    transfer(wire, item.counts, item.kept, item.sums, item.min, item.negated_max, item.errors,
             item.others, item.error_trial);
  } else if constexpr (std::is_same_v<T, RunTotals>) {
    transfer(wire, item.scenarios, item.unsettled, item.first_unsettled, item.warnings,
             item.obstacles, item.fallback_reason);
  } else if constexpr (std::is_same_v<T, Obstacle>) {
    transfer(wire, item.area, item.reason);
  } else if constexpr (std::is_same_v<T, Warning>) {
    transfer(wire, item.area, item.formula, item.reason, item.result);
  } else {
    item.resize(wire.size(item.size()));
    for (auto& element : item) transfer_all(wire, element);
  }
}

struct WireWriter {
  void bytes(const void* from, std::size_t count) {
    text.append(static_cast<const char*>(from), count);
  }
  std::uint64_t size(std::uint64_t count) {
    bytes(&count, sizeof count);
    return count;
  }

  std::string text;
};

struct WireReader {
  void bytes(void* to, std::size_t count) {
    is_short |= count > text.size();
    if (is_short) return;
    std::memcpy(to, text.data(), count);
    text.remove_prefix(count);
  }
  std::uint64_t size(std::uint64_t /*held*/) {
    std::uint64_t count = 0;
    bytes(&count, sizeof count);
    is_short |= count > text.size();
    return is_short ? 0 : count;
  }

  std::string_view text;
  bool is_short = false;
};

std::uint64_t checksum_of(std::string_view bytes, std::string_view context) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(),
                              XXH3_64bits(context.data(), context.size()));
}

template <class T>
std::string to_wire(T& item, std::string_view context) {
  WireWriter writer;
  transfer(writer, item);
  return with_checksum(std::move(writer.text), context);
}

template <class T>
std::optional<T> from_wire(std::string_view bytes, std::string_view context) {
  std::uint64_t checksum = 0;
  if (bytes.size() < sizeof checksum) return {};
  WireReader reader = {bytes.substr(0, bytes.size() - sizeof checksum)};
  std::memcpy(&checksum, bytes.data() + reader.text.size(), sizeof checksum);
  if (checksum != checksum_of(reader.text, context)) return {};
  T item;
  transfer(reader, item);
  if (reader.is_short || !reader.text.empty()) return {};
  return item;
}

bool is_sound(const Sieve& sieve) {
  const auto is_finite = [](double edge) { return -infinity < edge && edge < infinity; };
  return sieve.keeps.size() == 2 * sieve.edges.size() + 1 &&
         sieve.edges.size() <= Sifter::most_edges && std::ranges::all_of(sieve.edges, is_finite) &&
         std::ranges::is_sorted(sieve.edges);
}

}  // namespace

std::string with_checksum(std::string bytes, std::string_view context) {
  WireWriter writer = {std::move(bytes)};
  writer.size(checksum_of(writer.text, context));
  return std::move(writer.text);
}

std::string write_plan(Plan plan) { return to_wire(plan, plan_format); }
std::string write_piece(Piece piece, std::string_view plan) { return to_wire(piece, plan); }

std::optional<Plan> read_plan(std::string_view bytes) {
  std::optional<Plan> plan = from_wire<Plan>(bytes, plan_format);
  return plan && std::ranges::all_of(plan->sieves, is_sound) ? plan : std::nullopt;
}

std::optional<Piece> read_piece(std::string_view bytes, std::string_view plan) {
  return from_wire<Piece>(bytes, plan);
}

}  // namespace filldown::analysis
