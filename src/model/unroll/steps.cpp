#include "model/unroll/steps.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>

#include "functions/calling.hpp"
#include "plan/ir/calls.hpp"

namespace filldown::kernel {
#include "core/basics.cl"
}

namespace filldown::model {
namespace {

using plan::Step;
using plan::StepKind;

std::uint64_t bits_of(const Step& step) {
  return std::bit_cast<std::uint64_t>(step.literal.number);
}

std::uint64_t hash_of(const Step& step) {
  std::uint64_t hash = static_cast<std::uint64_t>(step.kind);
  const auto mix = [&](std::uint64_t word) {
    hash = (hash ^ word) * 0x9e37'79b9'7f4a'7c15;
    hash ^= hash >> 32;
  };
  for (const StepId operand : step.operands) mix(operand);
  mix(std::bit_cast<std::uintptr_t>(step.function) + step.slot);
  mix(bits_of(step) ^ bits_of(step) >> 32);
  return hash;
}

bool are_equal(const Step& a, const Step& b) {
  return a.kind == b.kind && a.type == b.type && a.slot == b.slot && a.function == b.function &&
         bits_of(a) == bits_of(b) && a.operands == b.operands;
}

}  // namespace

StepId Steps::constant(Value value) {
  if (value.tag == Tag::text && value.text_id() >= texts_.space().host_size()) {
    return text(texts_.view(value.number));
  }
  if (value.tag == Tag::blank) value = {};
  return shared({.type = only(value.tag), .literal = value});
}

StepId Steps::text(std::string_view text) {
  if (const auto known = known_texts_.find(text); known != known_texts_.end()) return known->second;
  const StepId id = append({.type = TagSet::text, .literal = texts_.space().keep(text)});
  return known_texts_.emplace(text, id).first->second;
}

StepId Steps::call(const functions::Function& function, std::vector<StepId> operands,
                   TagSet bound) {
  if (const auto lowest = std::ranges::min_element(operands);
      lowest != operands.end() && *lowest < 0) {
    return *lowest;
  }
  TagSet seen = TagSet::none;
  TagSet type = function.gives & bound;
  const bool is_pure = plan::follows_from_operands(function);
  bool is_constant = is_pure;
  for (int i = 0; i < std::ssize(operands); ++i) {
    const Step& operand = list[operands[i]];
    seen = seen | operand.type;
    if (passes_error(function, i)) type = type | (operand.type & TagSet::error);
    is_constant =
        is_constant && (operand.kind == StepKind::literal || operand.kind == StepKind::window ||
                        operand.kind == StepKind::flat);
  }
  using enum plan::Narrowing;
  const plan::Narrowing narrowing =
      operands.empty() ? nothing : plan::narrowing_of(function, seen, list[operands[0]].function);
  if (narrowing == first_operand) return operands[0];
  if (is_constant) return folded(function, operands);
  if (narrowing == false_value) return constant(Value::of_boolean(false));
  if (narrowing == narrow_body) {
    return call(registry_.body(function.narrow_body), std::move(operands), bound);
  }
  Step step = {StepKind::call, type, 0, {}, &function, std::move(operands)};
  return is_pure ? shared(std::move(step)) : append(std::move(step));
}

StepId Steps::folded(const functions::Function& function, const std::vector<StepId>& operands) {
  const auto is_window = [&](StepId id) { return list[id].kind == StepKind::window; };
  StepId* known = nullptr;
  if (std::ranges::any_of(operands, is_window)) {
    known = &known_calls_.try_emplace({&function, operands}, pending).first->second;
    if (*known != pending) return *known;
  }
  boost::container::small_vector<functions::Window, 2> ranges;
  ranges.reserve(known != nullptr ? operands.size() : 0);
  boost::container::small_vector<functions::Lane, 8> lanes;
  for (const StepId id : operands) {
    const Step& operand = list[id];
    if (operand.kind == StepKind::window) {
      const kernel::Range range = windows[operand.slot].range();
      ranges.push_back({range, 0, range.rows, 0, 0});
      lanes.push_back({.window = &ranges.back()});
    } else if (operand.kind == StepKind::flat) {
      const auto& [index, part] = flats[operand.slot];
      lanes.push_back({index->parts[part].numbers.get()});
    } else {
      lanes.push_back({&operand.literal.number, &operand.literal.tag});
    }
  }
  const StepId result = constant(call_body(function, texts_.env(), {lanes.data(), lanes.size()}));
  if (known != nullptr) *known = result;
  return result;
}

StepId Steps::select(StepId condition, StepId then, StepId otherwise) {
  if (const std::optional<Value> known = value_of(condition)) {
    return known->tag == Tag::error ? condition : known->number != 0 ? then : otherwise;
  }
  if (const StepId lowest = std::min({condition, then, otherwise}); lowest < 0) return lowest;
  const TagSet failure = list[condition].type & TagSet::error;
  if (then == otherwise && failure == TagSet::none) return then;
  return shared({.kind = StepKind::select,
                 .type = failure | list[then].type | list[otherwise].type,
                 .operands = {condition, then, otherwise}});
}

StepId Steps::window(HeldRange range) {
  windows.push_back(std::move(range));
  return append({StepKind::window, TagSet::none, static_cast<int>(windows.size()) - 1});
}

StepId Steps::flat(Flat flat) {
  flats.push_back(std::move(flat));
  return append({StepKind::flat, TagSet::none, static_cast<int>(flats.size()) - 1});
}

TagSet Steps::tags_in(StepId range) {
  const auto [entry, is_new] = known_tags_.try_emplace(range, TagSet::none);
  TagSet& tags = entry->second;
  if (!is_new) return tags;
  for (const StepId cell : list[range].operands) tags = tags | list[cell].type;
  if (list[range].kind != StepKind::window) return tags;
  const kernel::Range cells = windows[list[range].slot].range();
  if (cells.used_rows < cells.rows || cells.used_columns < cells.columns) tags = TagSet::blank;
  for (kernel::Cursor at = kernel::before_first(); advance(kernel::list_of(&cells), &at);) {
    tags = tags | only(static_cast<Tag>(at.value.tag));
  }
  return tags;
}

StepId Steps::shared(Step step) {
  const auto find = [&](std::uint32_t hash, auto is_wanted) -> Slot& {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = table_[at & (table_.size() - 1)];
      if (slot.id == pending || (slot.hash == hash && is_wanted(slot.id))) return slot;
    }
  };
  if (2 * shared_count_ >= table_.size()) {
    for (const Slot& slot : std::exchange(table_, std::vector<Slot>(4 * table_.size()))) {
      if (slot.id != pending) find(slot.hash, [](StepId /*id*/) { return false; }) = slot;
    }
  }
  const auto hash = static_cast<std::uint32_t>(hash_of(step));
  Slot& slot = find(hash, [&](StepId id) { return are_equal(list[id], step) && !is_sealed_[id]; });
  if (slot.id != pending) return slot.id;
  ++shared_count_;
  slot = {hash, append(std::move(step))};
  return slot.id;
}

StepId Steps::append(Step step) {
  list.push_back(std::move(step));
  is_sealed_.push_back(false);
  return size() - 1;
}

void Steps::seal(StepId first) {
  for (StepId id = first; id < size(); ++id) is_sealed_[id] = !list[id].operands.empty();
}

}  // namespace filldown::model
