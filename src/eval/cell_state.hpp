// What all parts of the evaluator share while they calculate one cell.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "eval/memory.hpp"
#include "functions/context.hpp"
#include "syntax/ast.hpp"

namespace filldown::eval {

using functions::Array;
using functions::Function;
using functions::Kind;
using functions::Operand;
using syntax::NodeId;

template <class T, std::size_t InPlace>
using SmallVector = boost::container::small_vector<T, InPlace>;

inline kernel::Value for_body(Value x) { return {x.number, static_cast<kernel::Code>(x.tag)}; }
inline Value from_body(kernel::Result x) {
  return x.error != kernel::OK ? Value::of_error(static_cast<Error>(x.error))
                               : Value::of_number(x.number);
}

class PartialReads;

// A cell that passes a limit is #NUM!. A chain such as `a+b+c` takes one level of nesting for
// dozens of terms.
class CellState {
 public:
  CellState(const functions::Context& context, PartialReads* reads, Memories::Lease& lease)
      : context_(context), partial_reads_(reads), lease_(lease) {}

  const functions::Context& context() const { return context_; }
  // Null unless every cell is read on demand.
  PartialReads* partial_reads() const { return partial_reads_; }

  // Whether there is a `memory`. If not, every call is made plainly.
  bool remembers() const { return static_cast<bool>(lease_); }
  Memory& memory() {
    if (number_ == 0) number_ = (*lease_).start_cell(context_);
    return *lease_;
  }
  // Differs between cells, and between calls of a lambda. Never 0.
  std::uint64_t occasion() {
    memory();
    return (number_ << 32U) + static_cast<std::uint64_t>(lambda_calls_);
  }

  // The operand for `Kind::stream`: a new one for each call from a site.
  Value next_stream(NodeId site);

  // Counts a level of nesting for as long as it lives.
  class Level {
   public:
    explicit Level(CellState& state, int weight = 1) : state_(state), weight_(weight) {
      state_.nesting_ += weight;
      state_.is_exhausted_ |= state_.nesting_ > state_.context_.limits.nesting;
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { state_.nesting_ -= weight_; }

   private:
    CellState& state_;
    int weight_;
  };
  int nesting() const { return nesting_; }
  // Whatever else calculates a node again counts too, for it could double the work at each level.
  void count_lambda_call(int weight = 1) {
    is_exhausted_ |= (lambda_calls_ += weight) > context_.limits.lambda_calls;
  }
  // It stays true, so that recursion which branches ends at once.
  bool is_exhausted() const { return is_exhausted_; }

 private:
  struct Draws {
    NodeId site;
    std::uint64_t count;
  };

  functions::Context context_;
  PartialReads* partial_reads_;
  Memories::Lease& lease_;
  std::uint64_t number_ = 0;
  SmallVector<Draws, 8> draws_;
  std::int64_t lambda_calls_ = 0;
  int nesting_ = 0;
  bool is_exhausted_ = false;
};

}  // namespace filldown::eval
