#include "model/arrange.hpp"

#include <algorithm>
#include <deque>

namespace filldown::model {
namespace {

using functions::Operation;
using plan::Step;
using plan::StepKind;

// A cell turns -0 into 0, but arithmetic carries the sign of a zero only into another zero. So
// that step can wait for the first use that shows it. Also finds the steps that are needed.
std::vector<bool> drop_zero_signs(std::vector<Step>& steps, std::span<const int> roots) {
  std::vector<bool> is_needed(steps.size());
  std::vector<bool> shows_sign(steps.size());
  for (const int root : roots) is_needed[root] = shows_sign[root] = true;
  const auto only_clears_sign = [&](int id) {
    return steps[id].function != nullptr && steps[id].function->id == BodyId::number_to_result;
  };
  for (int id = static_cast<int>(steps.size()) - 1; id >= 0; --id) {
    Step& step = steps[id];
    if (!is_needed[id]) continue;
    if (step.kind == StepKind::repeat) {
      std::fill_n(is_needed.begin() + step.slot, step.operands.size(), true);
    }
    const Operation operation =
        step.function != nullptr ? step.function->operation : Operation::other;
    const bool passes = step.kind == StepKind::select ||
                        (operation != Operation::other && operation < Operation::equal);
    const bool shows =
        passes ? shows_sign[id] && !only_clears_sign(id) : operation == Operation::other;
    for (int& operand : step.operands) {
      while (!shows && only_clears_sign(operand)) operand = steps[operand].operands[0];
      is_needed[operand] = true;
      if (shows) shows_sign[operand] = true;
    }
  }
  return is_needed;
}

// It goes depth first, from the longest chain. On the way it takes each step that a value's other
// users are ready for, so that a total keeps up with the loop that feeds it. A cycle moves as one
// *unit*, named by its `repeat`.
class Arranger {
 public:
  Arranger(std::vector<Step>& steps, const std::vector<bool>& is_needed)
      : steps_(steps),
        is_needed_(is_needed),
        units_(steps.size()),
        depths_(steps.size()),
        renamed_(steps.size(), -1) {
    arranged.reserve(std::ranges::count(is_needed, true));
    find_units();
    link_units();
  }

  void take(std::vector<int> roots) {
    for (int& root : roots) root = units_[root];
    std::ranges::stable_sort(roots, std::greater(), [&](int unit) { return depths_[unit]; });
    for (const int root : roots) take_with_operands(root, true);
  }

  int renamed(int id) const { return renamed_[id]; }
  std::vector<Step> arranged;

 private:
  // So few that to finish them soon frees the value.
  static constexpr std::size_t most_eager_users = 8;
  static constexpr std::size_t most_eager_operands = 32;
  // So little that it may be calculated early, for the sake of a user.
  static constexpr int most_eager_depth = 4;

  // Lists of numbers, end to end.
  struct Lists {
    std::vector<int> starts;
    std::vector<int> items;
    std::span<int> operator[](int i) {
      return std::span(items).subspan(starts[i], starts[i + 1] - starts[i]);
    }
  };

  void find_units() {
    for (int id = 0; id < std::ssize(steps_); ++id) {
      units_[id] = id;
      if (steps_[id].kind != StepKind::repeat || !is_needed_[id]) continue;
      for (int inner = steps_[id].slot; inner < id; ++inner) {
        const Step& step = steps_[inner];
        const auto is_inside = [&](int operand) { return units_[operand] == id; };
        if (step.kind == StepKind::carried || std::ranges::any_of(step.operands, is_inside)) {
          units_[inner] = id;
        }
      }
    }
  }

  int first_of(int unit) const {
    return steps_[unit].kind == StepKind::repeat ? steps_[unit].slot : unit;
  }

  void link_units() {
    const int count = static_cast<int>(steps_.size());
    users_.starts.resize(count + 2);
    for (int unit = 0; unit < count; ++unit) {
      const auto start = std::ssize(reads_.items);
      reads_.starts.push_back(static_cast<int>(start));
      for (int id = first_of(unit); id <= unit; ++id) {
        if (units_[id] != unit || !is_needed_[id]) continue;
        for (const int operand : steps_[id].operands) {
          const int source = units_[operand];
          if (source == unit) continue;
          reads_.items.push_back(source);
          ++users_.starts[source + 2];
          depths_[unit] = std::max(depths_[unit], depths_[source] + 1);
        }
      }
      const auto key = [&](int source) { return std::pair(-depths_[source], source); };
      std::ranges::sort(std::span(reads_.items).subspan(start), {}, key);
    }
    reads_.starts.push_back(static_cast<int>(reads_.items.size()));
    for (int unit = 0; unit <= count; ++unit) users_.starts[unit + 1] += users_.starts[unit];
    users_.items.resize(reads_.items.size());
    for (int unit = 0; unit < count; ++unit) {
      for (const int source : reads_[unit]) users_.items[users_.starts[source + 1]++] = unit;
    }
  }

  bool is_taken(int unit) const { return renamed_[unit] >= 0; }

  void take_with_operands(int root, bool follows_users) {
    const std::size_t bottom = path_.size();
    for (path_.emplace_back(root, 0); path_.size() > bottom;) {
      auto& [unit, next] = path_.back();
      if (!is_taken(unit) && next < reads_[unit].size()) {
        const int source = reads_[unit][next++];
        if (!is_taken(source)) path_.emplace_back(source, 0);
        continue;
      }
      if (!is_taken(unit)) append(unit);
      path_.pop_back();
      if (follows_users) take_ready_users();
    }
  }

  void take_ready_users() {
    const auto is_near = [&](int unit) {
      return is_taken(unit) || depths_[unit] <= most_eager_depth;
    };
    const auto may_be_freed = [&](int unit) {
      return is_taken(unit) && depths_[unit] > 0 && users_[unit].size() <= most_eager_users;
    };
    for (; !fresh_.empty(); fresh_.pop_front()) {
      for (const int user : users_[fresh_.front()]) {
        if (!is_taken(user) && reads_[user].size() <= most_eager_operands &&
            std::ranges::all_of(reads_[user], is_near) &&
            std::ranges::any_of(reads_[user], may_be_freed)) {
          take_with_operands(user, false);
        }
      }
    }
  }

  void append(int unit) {
    const int first = first_of(unit);
    for (int id = first; id <= unit; ++id) {
      if (units_[id] != unit || !is_needed_[id]) continue;
      renamed_[id] = static_cast<int>(arranged.size());
      Step& step = arranged.emplace_back(std::move(steps_[id]));
      for (int& operand : step.operands) operand = renamed_[operand];
      if (step.kind == StepKind::repeat) step.slot = renamed_[first];
    }
    if (depths_[unit] > 0) fresh_.push_back(unit);
  }

  std::vector<Step>& steps_;
  const std::vector<bool>& is_needed_;
  std::vector<int> units_;
  std::vector<int> depths_;
  // By unit. The deepest of those that it reads comes first.
  Lists reads_;
  Lists users_;
  std::vector<int> renamed_;
  std::vector<std::pair<int, std::size_t>> path_;
  std::deque<int> fresh_;
};

}  // namespace

plan::Stage arrange(std::vector<Step> steps, std::span<const int> outputs,
                    std::span<const int> watched) {
  std::vector<int> roots(outputs.begin(), outputs.end());
  roots.insert(roots.end(), watched.begin(), watched.end());
  const std::vector<bool> is_needed = drop_zero_signs(steps, roots);
  Arranger arranger(steps, is_needed);
  arranger.take(roots);
  plan::Stage stage = {.identity = plan::next_stage_identity(),
                       .steps = std::move(arranger.arranged)};
  for (const int output : outputs) stage.outputs.push_back(arranger.renamed(output));
  return stage;
}

}  // namespace filldown::model
