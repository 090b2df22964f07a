// What the cells of one batch learn about long ranges, so that the next cell need not read them.
//
// Everything is named by a digest of what it was made from, never by a formula. So rows, formulas
// and calls of a lambda share whatever they have in common.
#pragma once

#include <array>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "functions/context.hpp"

namespace filldown::eval {

// The row past the last chunk of a column, or that of `from` if it is greater.
int end_of_column(const Cells& cells, Cell from);

// For one thread at a time. It holds only what was made of calculated cells, and forgets it all
// when it grows past its capacity.
class Memory {
 public:
  struct Entry {
    std::optional<Value> value;
    // When it was last asked for: see CellState::occasion.
    std::uint64_t occasion = 0;
    std::shared_ptr<void> object;
  };

  explicit Memory(std::size_t capacity) : capacity_(capacity) {}

  // Before a cell uses it. Gives the cell a number, from 1.
  std::uint64_t start_cell(const functions::Context& context);

  // Empty the first time. Valid until the next call.
  Entry& entry(Version name);
  // A name always goes with the same type.
  template <class T>
  std::shared_ptr<T> object(Version name) {
    std::shared_ptr<void>& held = entry(name).object;
    if (!held) {
      held = std::make_shared<T>();
      grow(sizeof(T));
    }
    return std::static_pointer_cast<T>(held);
  }
  void grow(std::size_t bytes) { bytes_ += bytes; }
  // Whether it may keep so much more text, which it can never give back.
  bool may_keep_text(std::size_t bytes);

  // The rows of an area past which all is blank, or more. Whatever is named after cells asks this.
  int used_rows(const Cells& cells, const Area& area);

 private:
  friend class Memories;
  struct Hash {
    std::size_t operator()(Version name) const noexcept { return name.revision; }
  };

  void forget();

  std::size_t capacity_;
  std::size_t bytes_ = 0;
  std::size_t text_bytes_ = 0;
  std::uint64_t cells_ = 0;
  Dialect dialect_;
  Limits limits_;
  std::unordered_map<Version, Entry, Hash> entries_;
  // By sheet, first column and number of columns.
  std::map<std::array<int, 3>, int> ends_;
};

// A memory for each thread of a batch. Threads wait for each other's rather than pass the capacity
// together. Safe across threads; allocates nothing until it is used.
class Memories {
 public:
  explicit Memories(std::size_t capacity) : capacity_(capacity) {}

  // Takes a memory when it is first used. A thread may hold only one.
  class Lease {
   public:
    explicit Lease(Memories* owner) : owner_(owner) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    explicit operator bool() const { return owner_ != nullptr; }
    Memory& operator*();

   private:
    Memories* owner_;
    std::unique_ptr<Memory> memory_;
  };

  // For cells that change after they counted as calculated. No lease may be out.
  void forget(const Area& area);

 private:
  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Memory>> idle_;
  std::size_t count_ = 0;
  std::size_t heaviest_ = 0;
};

}  // namespace filldown::eval
