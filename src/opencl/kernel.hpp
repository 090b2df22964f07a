// A stage as an OpenCL kernel, and how to call it.
//
// The first parameter of every kernel is its *frame*: a small buffer of 64-bit words with all that
// changes from call to call. Arrays follow, and last the row at which the launch starts.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "opencl/library.hpp"
#include "plan/ir/stage.hpp"

namespace filldown::opencl {

enum class Shape : std::uint8_t {
  row_per_item,    // For GPUs.
  block_per_item,  // For CPU devices, whose compilers vectorise the loop over a block.
};

inline constexpr int block_rows = 256;
// Build time grows faster than the number of steps, and a build cannot be interrupted.
inline constexpr int max_kernel_steps = 2000;

// The work-items of a group, for a kernel that the driver allows `limit`. Always the same for a
// kernel, because some drivers compile it again for each size.
inline std::size_t group_size(Shape shape, std::size_t limit) {
  return shape == Shape::block_per_item ? 1 : std::clamp<std::size_t>(limit, 1, 128);
}

struct ArrayParameter {
  enum class Source : std::uint8_t {
    column_numbers,
    column_tags,
    window_numbers,
    window_tags,
    flat,
    text_numbers,
    text_classes,
    text_ranks,
    text_spellings,
    output_numbers,
    output_tags,
  };

  Source source = Source::column_numbers;
  int slot = 0;

  // As a slot: all columns end to end, or all outputs, each as long as the chunk. The flat array of
  // this slot is the kernel's own table.
  static constexpr int all = -1;

  bool is_packed() const { return slot == all; }
  bool is_output() const { return source >= Source::output_numbers; }
  friend bool operator==(const ArrayParameter&, const ArrayParameter&) = default;
};

// A word each, as step_window in kernels/platform/steps.cl reads them: a window's used rows, used
// columns and columns, and its top, end and their steps.
using WindowGeometry = std::array<int, 7>;

// Where each thing is in the frame, in words.
struct FrameLayout {
  static constexpr int row_count = 0;
  // The index in the stage of the chunk's first row.
  static constexpr int first_row = 1;
  // As in the Env of kernels/platform/device.cl.
  static constexpr int text_count = 2;
  static constexpr int empty_text_class = 3;

  int uniforms = 0;
  int windows = 0;

  // The bits of its number, then its tag.
  int uniform(int slot) const { return 4 + 2 * slot; }
  int window(int slot) const {
    return uniform(uniforms) + slot * static_cast<int>(std::tuple_size_v<WindowGeometry>);
  }
  // The element of its buffer at which an array starts.
  int offset(int array) const { return window(windows) + array; }
};

struct Kernel {
  // Made from a hash of the text, so that kernels can share a program.
  std::string name;
  // The kernel function, after the user functions that it calls. It depends on nothing but the
  // stage's steps, outputs and dialect.
  std::string text;
  // Such a kernel shares no program, for its names could clash, and its build may well fail.
  bool has_user_code = false;
  Shape shape = Shape::row_per_item;
  FrameLayout frame;
  std::vector<ArrayParameter> arrays;
  // The constants that differ from one pass of its loops to the next.
  std::vector<double> table = {};

  std::size_t frame_words() const { return frame.offset(static_cast<int>(arrays.size())); }
};

// The diagnostic says which step has no kernel form, that there are too many, or what the library
// lacks.
Expected<Kernel> generate_kernel(const plan::Stage& stage, Shape shape, const Library& library);

}  // namespace filldown::opencl
