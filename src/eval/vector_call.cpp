#include "eval/vector_call.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace filldown::eval {
namespace {

using functions::Block;
using functions::Extent;
using functions::Lane;

constexpr int block_rows = 1024;

bool has_tag(const Tag* tags, int rows, Tag tag) {
  return std::memchr(tags, static_cast<int>(tag), rows) != nullptr;
}

// Copies `count` cells of the stretched array, from a row of a column down.
void copy_down(const Array& array, int row, int column, int count, double* numbers, Tag* tags) {
  const kernel::Column stored = array.stored_column(array.columns() == 1 ? 0 : column);
  const int copied = array.rows() == 1 ? 0 : std::clamp(stored.rows - row, 0, count);
  if (copied > 0) {
    std::copy_n(stored.numbers + row, copied, numbers);
    if (stored.tags == nullptr) {
      std::fill_n(tags, copied, Tag::number);
    } else {
      std::copy_n(stored.tags + row, copied, tags);
    }
  }
  // The host may leave any number in a blank cell.
  if (has_tag(tags, copied, Tag::blank)) {
    for (int i = 0; i < copied; ++i) numbers[i] = tags[i] == Tag::blank ? 0 : numbers[i];
  }
  for (int i = copied; i < count; ++i) {
    const Value value = array.stretched(row + i, column);
    numbers[i] = value.number;
    tags[i] = value.tag;
  }
}

// Copies `count` of the used cells of `extent`, which count column by column, from `first` on.
void gather(const Array& array, const Extent& extent, std::int64_t first, int count,
            double* numbers, Tag* tags) {
  int row = static_cast<int>(first % extent.used_rows);
  int column = static_cast<int>(first / extent.used_rows);
  for (int done = 0; done < count; row = 0, ++column) {
    const int run = std::min(count - done, extent.used_rows - row);
    copy_down(array, row, column, run, numbers + done, tags + done);
    done += run;
  }
}

bool holds_only(const Array& array, TagSet allowed) {
  if (array.extent().used_size() < array.size() && !overlaps(allowed, only(array.rest().tag))) {
    return false;
  }
  for (int column = 0; column < array.used_columns(); ++column) {
    const kernel::Column stored = array.stored_column(column);
    for (const Tag tag : {Tag::number, Tag::blank, Tag::boolean, Tag::text, Tag::error}) {
      if (overlaps(allowed, only(tag))) continue;
      if (tag == Tag::blank && stored.rows < array.used_rows()) return false;
      if (stored.tags != nullptr ? has_tag(stored.tags, stored.rows, tag) : tag == Tag::number) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

Body::Body(const Function& function, const functions::Registry& registry) : function_(&function) {
  for (const BodyId part : function.parts) {
    if (part != BodyId::none) parts_[part_count_++] = &registry.body(part);
  }
}

Operand Body::run(const functions::Context& context, std::span<const Input> inputs) const {
  functions::Broadcast broadcast;
  for (const Input& input : inputs) {
    if (input.array != nullptr) broadcast.add(input.array->extent());
  }
  if (broadcast.is_empty()) return run_once(context.env(), inputs);
  const Extent extent = broadcast.extent();
  if (extent.used_size() > context.limits.array_cells) return Error::num;
  return run_mapped(context, inputs, extent);
}

Value Body::run_once(kernel::Env env, std::span<const Input> inputs) const {
  SmallVector<Lane, 16> lanes;
  for (const Input& input : inputs) {
    lanes.push_back(input.window != nullptr ? Lane{.window = input.window}
                                            : Lane{&input.value.number, &input.value.tag});
  }
  const std::span<const Lane> operands(lanes.data(), lanes.size());
  if (part_count_ == 0) return functions::call_body(*function_, env, operands);
  std::array<Value, functions::max_parts> results;
  std::array<Lane, functions::max_parts> result_lanes;
  for (int i = 0; i < part_count_; ++i) {
    results[i] = functions::call_body(*parts_[i], env, operands);
    result_lanes[i] = {&results[i].number, &results[i].tag};
  }
  return functions::call_body(*function_, env, std::span(result_lanes).first(part_count_));
}

void Body::run_block(Block block) const {
  std::vector<double> numbers(static_cast<std::size_t>(part_count_) * block.rows);
  std::vector<Tag> tags(numbers.size());
  std::array<Lane, functions::max_parts> results;
  for (int i = 0, at = 0; i < part_count_; ++i, at += block.rows) {
    functions::call_block(*parts_[i], {block.env, block.operands, block.operand_count, block.rows,
                                       &numbers[at], &tags[at]});
    results[i] = {&numbers[at], &tags[at]};
  }
  if (part_count_ > 0) {
    block.operands = results.data();
    block.operand_count = part_count_;
  }
  functions::call_block(*function_, block);
}

Operand Body::run_mapped(const functions::Context& context, std::span<const Input> inputs,
                         const Extent& extent) const {
  const kernel::Env env = context.env();
  const std::int64_t size = extent.used_size();
  const auto step = static_cast<std::size_t>(std::clamp<std::int64_t>(size, 1, block_rows));
  std::vector<double> numbers(inputs.size() * step);
  std::vector<Tag> tags(numbers.size());
  SmallVector<Lane, 16> lanes;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::fill_n(&numbers[i * step], step, inputs[i].value.number);
    std::fill_n(&tags[i * step], step, inputs[i].value.tag);
    lanes.push_back(inputs[i].window != nullptr ? Lane{.window = inputs[i].window}
                                                : Lane{&numbers[i * step], &tags[i * step]});
  }

  functions::ArrayBuilder result(extent, context.allowance().budget);
  for (std::int64_t first = 0; first < size; first += block_rows) {
    const int rows = static_cast<int>(std::min<std::int64_t>(size - first, block_rows));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].array == nullptr) continue;
      gather(*inputs[i].array, extent, first, rows, &numbers[i * step], &tags[i * step]);
    }
    run_block({env, lanes.data(), static_cast<int>(lanes.size()), rows, result.numbers() + first,
               result.tags() + first});
  }
  if (size == extent.size()) return std::move(result).finish();

  SmallVector<Input, 8> rests(inputs.begin(), inputs.end());
  for (Input& input : rests) {
    if (input.array != nullptr) input.value = input.array->rest();
  }
  return std::move(result).finish(run_once(env, {rests.data(), rests.size()}));
}

Operand convert(const functions::Context& context, const Function& helper, const Operand& values) {
  const Array* array = values.array();
  if (array == nullptr) return context.apply(helper, values.value());
  if (holds_only(*array, helper.identity_tags)) return values;
  const Input input = {.array = array};
  return Body(helper, context.registry).run(context, {&input, 1});
}

}  // namespace filldown::eval
