// The steps of a model, as they are made. Each is narrowed, folded and merged at once, so that what
// no scenario changes never becomes a step, and what many rows share becomes one.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/columns.hpp"
#include "functions/registry.hpp"
#include "index/index.hpp"
#include "plan/ir/stage.hpp"

namespace filldown::model {

using StepId = int;

// In place of a step. Whatever is made of one of these is the lower of them.
inline constexpr StepId pending = -1;   // It reads cells that have no steps yet.
inline constexpr StepId unsuited = -2;  // It has no form as steps.

// A flat array, and what keeps it alive.
struct Flat {
  std::shared_ptr<const index::Index> index;
  int part;
};

// Until they are arranged, a literal may be a text.
class Steps {
 public:
  // Borrows both.
  Steps(const functions::Registry& registry, TextScope& texts)
      : registry_(registry), texts_(texts) {}

  const functions::Registry& registry() const { return registry_; }
  TextScope& texts() const { return texts_; }
  StepId size() const { return static_cast<StepId>(list.size()); }
  // Adding a step invalidates the reference.
  const plan::Step& operator[](StepId id) const { return list[id]; }

  StepId constant(Value value);
  StepId number(double x) { return constant(Value::of_number(x)); }
  StepId text(std::string_view text);
  std::optional<Value> value_of(StepId id) const {
    if (id < 0 || list[id].kind != plan::StepKind::literal) return std::nullopt;
    return list[id].literal;
  }

  // `bound` is what else is known of the result.
  StepId call(const functions::Function& function, std::vector<StepId> operands,
              TagSet bound = TagSet::any);
  StepId call(BodyId body, std::vector<StepId> operands) {
    return call(registry_.body(body), std::move(operands));
  }
  StepId select(StepId condition, StepId then, StepId otherwise);
  StepId window(HeldRange range);
  StepId flat(Flat flat);
  // The tags among the cells of a window or a table.
  TagSet tags_in(StepId range);

  // An equal step if there is one, or else this.
  StepId shared(plan::Step step);
  StepId append(plan::Step step);
  // No later step is merged with those from `first` on.
  void seal(StepId first);

  std::vector<plan::Step> list;
  // By slot.
  std::vector<HeldRange> windows;
  std::vector<Flat> flats;

 private:
  StepId folded(const functions::Function& function, const std::vector<StepId>& operands);

  const functions::Registry& registry_;
  TextScope& texts_;
  struct Slot {
    std::uint32_t hash = 0;
    StepId id = pending;
  };
  // Open addressing, at most half full.
  std::vector<Slot> table_ = std::vector<Slot>(1024);
  std::size_t shared_count_ = 0;
  std::vector<bool> is_sealed_;
  std::map<std::string, StepId, std::less<>> known_texts_;
  // Calls over windows, which may have taken long.
  std::map<std::pair<const functions::Function*, std::vector<StepId>>, StepId> known_calls_;
  std::map<StepId, TagSet> known_tags_;
};

}  // namespace filldown::model
