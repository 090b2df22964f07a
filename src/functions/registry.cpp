#include "functions/registry.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace filldown::kernel {
#include "math/random.cl"
}

namespace filldown::functions {

// The build lists each family as FAMILY(name, baseline symbol, AVX2 symbol, AVX-512 symbol).
#define FAMILY(name, ...) extern const Family __VA_ARGS__;
#include "families.inc"
#undef FAMILY

namespace {

struct Variants {
  std::string_view name;
  std::array<const Family*, 3> by_instruction_set;
};

#define FAMILY(name, baseline, avx2, avx512) Variants{name, {&(baseline), &(avx2), &(avx512)}},
constexpr std::array families = {
#include "families.inc"
};
#undef FAMILY

}  // namespace

Registry::Registry(InstructionSet set) : set_(set) {
  for (const Variants& variants : families) {
    const Family& family = *variants.by_instruction_set.at(static_cast<std::size_t>(set));
    for (const Function& function : std::span(family.rows, family.count)) {
      rows_.push_back(&function);
      const Function*& first = by_id_[static_cast<std::size_t>(function.id)];
      if (first == nullptr) first = &function;
      if (function.name == nullptr) continue;
      names_.push_back({function.name, variants.name, &function});
      for (std::string_view rest = function.aliases; !rest.empty();) {
        const std::string_view alias = rest.substr(0, rest.find(' '));
        names_.push_back({alias, variants.name, &function});
        rest.remove_prefix(std::min(rest.size(), alias.size() + 1));
      }
    }
  }
  std::ranges::sort(names_, {}, &Entry::name);
}

const Registry& Registry::of(InstructionSet set) {
  const auto lasting = []<InstructionSet Set>() -> const Registry& {
    static const Registry& registry = *new Registry(Set);
    return registry;
  };
  switch (set) {
    case InstructionSet::avx512: return lasting.operator()<InstructionSet::avx512>();
    case InstructionSet::avx2: return lasting.operator()<InstructionSet::avx2>();
    default: return lasting.operator()<InstructionSet::baseline>();
  }
}

const Function* Registry::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(names_, name, {}, &Entry::name);
  return found != names_.end() && found->name == name ? found->function : nullptr;
}

const Function* Registry::coercion(Kind kind) const {
  switch (kind) {
    case Kind::number:
    case Kind::numbers: return &body(BodyId::to_number);
    case Kind::strict_number: return &body(BodyId::to_strict_number);
    case Kind::whole: return &body(BodyId::to_whole);
    case Kind::strict_whole: return &body(BodyId::to_strict_whole);
    case Kind::logical: return &body(BodyId::to_logical);
    case Kind::logicals: return &body(BodyId::to_listed_logical);
    case Kind::text: return &body(BodyId::to_text);
    default: return nullptr;
  }
}

int declared_arguments(const Function& function) {
  int count = function.parameter_count;
  while (count > 0 && is_supplied(function.parameters[count - 1].kind)) --count;
  return count;
}

int min_arguments(const Function& function) {
  int count = declared_arguments(function);
  while (count > 0 && function.parameters[count - 1].is_optional) --count;
  return count;
}

bool accepts(const Function& function, int arguments) {
  const int declared = declared_arguments(function);
  if (arguments <= declared) return arguments >= min_arguments(function);
  return function.repeated > 0 && arguments <= max_arguments &&
         (arguments - declared) % function.repeated == 0;
}

const Parameter& parameter_at(const Function& function, int argument) {
  if (function.repeated == 0) return function.parameters[argument];
  const int first = declared_arguments(function) - function.repeated;
  return function
      .parameters[argument < first ? argument : first + (argument - first) % function.repeated];
}

Value fallback_of(const Parameter& parameter) {
  return parameter.has_fallback ? Value::of_number(parameter.fallback) : Value{};
}

Error failure_code(double stored) {
  const std::uint64_t payload = std::bit_cast<std::uint64_t>(stored) & 0x7'ffff'ffff'ffff;
  const bool is_code = payload >= 1 && payload <= static_cast<std::uint64_t>(Error::calc);
  return is_code ? static_cast<Error>(payload) : Error::num;
}

double random_stream(std::uint64_t seed, std::uint64_t recalculation, int sheet, int site,
                     std::uint64_t draw) {
  const std::uint64_t key = kernel::key_with(kernel::key_with(0, seed), recalculation);
  return kernel::stream_of_key(key, sheet, site, draw);
}

}  // namespace filldown::functions
