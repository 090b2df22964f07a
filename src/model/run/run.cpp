// A run calculates its scenarios in lanes, and then recalculates those that the lanes gave up on.

#include <algorithm>
#include <atomic>
#include <bit>
#include <map>

#include "cpu/interpreter.hpp"
#include "engine/batch/batch.hpp"
#include "model/run/host_tasks.hpp"
#include "model/run/inputs.hpp"
#include "model/state.hpp"
#include "model/unroll/instance.hpp"

namespace filldown::kernel {
#include "math/random.cl"
}

namespace filldown::model {
namespace {

// A run is cut into pieces of about so many steps, and each may go to another back end. A piece has
// rows enough to fill a GPU's, and so few that what is noted of each stays small.
int rows_of_a_piece(const plan::Stage& stage) {
  constexpr std::uint64_t steps = std::uint64_t{1} << 31;
  return static_cast<int>(std::bit_floor(
      std::clamp<std::uint64_t>(steps / (stage.steps.size() + 1), 1 << 16, 1 << 22)));
}

// The texts of a run's results. They keep the model's own alive.
class RunTexts final : public TextTable {
 public:
  RunTexts(std::shared_ptr<CompiledModel::State> model, const Lanes* lanes)
      : space(lanes != nullptr ? &lanes->texts : nullptr, &model->request.engine.text_facts,
              &model->request.engine.buffers, model->request.options.recalculation.now),
        model_(std::move(model)) {}

  std::uint32_t size() const override { return static_cast<std::uint32_t>(space.size()); }
  std::string_view text(std::uint32_t id) const override { return space.view(id); }

  TextSpace space;

 private:
  std::shared_ptr<CompiledModel::State> model_;
};

// Borrows everything.
class Run {
 public:
  Run(CompiledModel::State& model, std::span<const InputColumn> inputs, std::span<Results> results,
      const RunOptions& options, TextSpace& texts, RunOutcome& outcome)
      : model_(model),
        request_(model.request),
        engine_(request_.engine),
        inputs_(inputs),
        results_(results),
        options_(options),
        texts_(texts),
        outcome_(outcome) {}

  void in_lanes(const std::shared_ptr<const Lanes>& lanes, std::span<const TagSet> types) {
    const std::size_t most_rows = rows_of_a_piece(lanes->stage);
    const std::uint64_t cells = options_.count * (inputs_.size() + results_.size());
    texts_.budget().set_limit(engine::budget_for(cells, request_.options.recalculation));
    InputTexts converter(request_, options_, texts_);
    std::vector<plan::ColumnArgument> columns;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      columns.push_back(converter.converted(inputs_[i], types[i]));
    }
    for (std::size_t first = 0; first < options_.count; first += most_rows) {
      run_stage(lanes, columns, first,
                static_cast<int>(std::min(most_rows, options_.count - first)));
    }
    recalculate(slow_.size(), [&](std::size_t i) { return slow_[i]; });
  }

  template <class IndexOf>
  void recalculate(std::size_t count, IndexOf index_of) {
    if (count == 0) return;
    const int asked = options_.threads > 0 ? options_.threads : engine_.threads.size();
    std::atomic<std::size_t> next = 0;
    engine_.threads.together(static_cast<int>(std::min<std::size_t>(asked, count)), [&] {
      std::unique_ptr<Recalculator> recalculator;
      std::vector<Value> values(inputs_.size());
      for (std::size_t i = next++; i < count; i = next++) {
        const std::size_t index = index_of(i);
        for (std::size_t k = 0; k < values.size(); ++k) values[k] = element_of(inputs_[k], index);
        if (!recalculator) recalculator = model_.take_recalculator();
        store(recalculator->recalculate(values, options_.texts, options_.seed,
                                        options_.first + index),
              index);
      }
      if (recalculator) model_.give_back(std::move(recalculator));
    });
    outcome_.scenarios.recalculated = count;
    std::ranges::sort(outcome_.unsettled);
    for (auto& [key, first] : warnings_) {
      const auto is_same = [&, &area = first.second.area](const Warning& w) {
        return w.area == area;
      };
      if (std::ranges::none_of(request_.options.warnings, is_same)) {
        outcome_.warnings.push_back(std::move(first.second));
      }
    }
  }

 private:
  void run_stage(const std::shared_ptr<const Lanes>& shared,
                 std::span<const plan::ColumnArgument> columns, std::size_t first, int rows) {
    const Lanes& lanes = *shared;
    Recalculation recalculation = request_.options.recalculation;
    recalculation.seed = options_.seed;
    recalculation.number = options_.first + first;
    const std::uint64_t key = kernel::key_with(0, recalculation.seed) + recalculation.number;

    plan::StageArguments arguments = lanes.arguments;
    arguments.rows = rows;
    arguments.texts = &texts_;
    arguments.uniforms[key_high].number = static_cast<double>(key >> 32);
    arguments.uniforms[key_low].number = static_cast<double>(key & UINT32_MAX);
    for (const auto& [numbers, tags, version] : columns) {
      arguments.columns.push_back({numbers + first, tags != nullptr ? tags + first : nullptr});
    }
    for (Results& column : results_) {
      arguments.outputs.push_back({&column.numbers[first], &column.tags[first]});
    }
    const std::size_t watched_rows = lanes.cycles.empty() ? 0 : rows;
    const auto unsettled = engine_.buffers.take<double>(watched_rows);
    const auto ignored = engine_.buffers.take<Tag>(watched_rows);
    if (watched_rows > 0) arguments.outputs.push_back({unsettled.get(), ignored.get()});
    std::vector<int> misfits(lanes.tasks.empty() ? 0 : rows);

    engine::Tiering& tiering = engine_.tiering;
    const bool is_free = recalculation.backend == Backend::automatic && lanes.stage.fits_device;
    const plan::Target target = is_free ? tiering.choose(lanes, rows).choice.target
                                : recalculation.backend == Backend::opencl ? plan::Target::device
                                                                           : plan::Target::cpu;
    const double start = is_free ? tiering.clock() : 0;
    const bool on_device = target == plan::Target::device && run_on_device(lanes, arguments);
    if (!on_device) {
      recalculation.backend = Backend::cpu;
      const auto make_delegate = [&] {
        return std::make_unique<HostTasks>(*model_.slice, lanes, recalculation, misfits);
      };
      cpu::run(*lanes.program, arguments,
               {request_.cells,
                recalculation,
                engine_.threads,
                engine_.buffers,
                Direction::down,
                {},
                make_delegate,
                options_.threads});
    }
    if (is_free) {
      // A quick refusal must not pass for a tie with the CPU, which then did the work.
      const double seconds =
          (tiering.clock() - start) * (on_device || target == plan::Target::cpu ? 1 : 2);
      tiering.record(shared, target, {rows, seconds, seconds, tiering.bytes_to_copy(arguments)});
    }

    const std::size_t slow_before = slow_.size();
    for (std::size_t row = 0; row < std::max(watched_rows, misfits.size()); ++row) {
      if (row < misfits.size() && misfits[row] != 0) {
        give_up(first + row, lanes.tasks[misfits[row] - 1].cell.first,
                "it reads or fills other cells than it did when the model was compiled");
      } else if (row < watched_rows && unsettled.get()[row] != 0) {
        give_up(first + row, lanes.cycles[static_cast<std::size_t>(unsettled.get()[row]) - 1],
                "its circular reference did not close, or did not converge");
      }
    }
    (on_device ? outcome_.scenarios.opencl : outcome_.scenarios.cpu) +=
        rows - (slow_.size() - slow_before);
  }

  bool run_on_device(const Lanes& lanes, const plan::StageArguments& arguments) {
    const std::string reason = lanes.stage.fits_device
                                   ? engine_.device.run(lanes.stage, arguments).reason
                                   : lanes.unfit_for_device;
    // A later piece that the device takes does not undo it.
    if (!reason.empty()) outcome_.fallback_reason = reason;
    return reason.empty();
  }

  void give_up(std::size_t index, Cell cell, const char* reason) {
    slow_.push_back(index);
    const Area area = geometry::area_of(cell);
    if (std::ranges::count(outcome_.obstacles, area, &Obstacle::area) > 0) return;
    outcome_.obstacles.push_back({area, reason});
  }

  void store(const Recalculator::Result& result, std::size_t index) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t output = 0; output < results_.size(); ++output) {
      Value value = result.is_settled ? result.outputs[output] : Value::of_error(Error::num);
      if (value.tag == Tag::text) {
        const std::string_view text =
            result.texts->text(static_cast<std::uint32_t>(value.text_id()));
        auto known = known_texts_.find(text);
        if (known == known_texts_.end()) {
          const Value kept = texts_.keep(text);
          known = known_texts_.emplace(texts_.view(kept.text_id()), kept).first;
        }
        value = known->second;
      }
      results_[output].numbers[index] = value.number;
      results_[output].tags[index] = value.tag;
    }
    if (!result.is_settled) outcome_.unsettled.push_back(options_.first + index);
    for (const Warning& warning : result.warnings) {
      const Area& area = warning.area;
      if (warning.result == Warning::Result::last_step || geometry::is_empty(area)) continue;
      auto& first =
          warnings_.try_emplace({area.sheet, area.row, area.column, warning.result}, index, warning)
              .first->second;
      if (index < first.first) first = {index, warning};
    }
  }

  CompiledModel::State& model_;
  const Request& request_;
  Engine::State& engine_;
  std::span<const InputColumn> inputs_;
  std::span<Results> results_;
  const RunOptions& options_;
  TextSpace& texts_;
  RunOutcome& outcome_;
  std::vector<std::size_t> slow_;

  std::mutex mutex_;
  std::map<std::string_view, Value> known_texts_;
  // With the first scenario that had each, by first cell and result.
  std::map<std::tuple<int, int, int, Warning::Result>, std::pair<std::size_t, Warning>> warnings_;
};

}  // namespace
}  // namespace filldown::model

namespace filldown {

Expected<RunOutcome> CompiledModel::run(std::span<const InputColumn> inputs,
                                        std::span<Results> results,
                                        const RunOptions& options) const {
  const auto types = model::check_columns(state_->request, inputs, results, options);
  if (!types) return types.diagnostic();
  const model::Lanes* lanes = state_->lanes ? &*state_->lanes : nullptr;
  if (lanes != nullptr && !std::ranges::equal(*types, lanes->input_types, within)) {
    lanes = &state_->general_lanes();
  }

  auto texts = std::make_shared<model::RunTexts>(state_, lanes);
  RunOutcome outcome = {
      .warnings = state_->request.options.warnings,
      .texts = texts,
      .obstacles = lanes != nullptr ? lanes->obstacles : state_->request.options.obstacles};
  model::Run run(*state_, inputs, results, options, texts->space, outcome);
  if (lanes != nullptr && lanes->obstacles.empty()) {
    run.in_lanes({state_, lanes}, *types);
  } else {
    run.recalculate(options.count, std::identity());
  }
  return outcome;
}

}  // namespace filldown
