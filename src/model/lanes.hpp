// A model as one stage, whose rows are scenarios, with all that the stage reads beside the inputs.
#pragma once

#include <optional>
#include <vector>

#include "cpu/program.hpp"
#include "engine/choice/contender.hpp"
#include "model/unroll/unroll.hpp"

namespace filldown::model {

// Immutable. It borrows the slice.
struct Lanes final : engine::Contender {
  // It suits scenarios whose inputs are of these types.
  Lanes(const Slice& slice, std::vector<TagSet> types);
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;

  std::vector<const plan::Stage*> cpu_stages() const override { return {&stage}; }
  std::vector<const plan::Stage*> kernel_stages() const override { return {&stage}; }
  std::string title() const override { return stage.title; }

  std::vector<TagSet> input_types;
  // If there are any, nothing else counts.
  std::vector<Obstacle> obstacles;

  plan::Stage stage;
  std::optional<cpu::Program> program;
  // Why the stage has no kernel; empty if it has.
  std::string unfit_for_device;
  MoreTexts texts;
  // Without the rows, the columns, the outputs and the texts.
  plan::StageArguments arguments;
  // As in Unrolled.
  std::vector<HostTask> tasks;
  std::vector<Cell> cycles;

 private:
  void bind_constants(Steps& steps);

  std::vector<HeldRange> windows_;
  std::vector<Flat> flats_;
};

}  // namespace filldown::model
