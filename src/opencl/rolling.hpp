// Makes short code of a long list of statements, many of which differ only in their numbers.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace filldown::opencl {

// How a statement spells the numbers in which it may differ from others.
std::string real(double x);
std::string whole(std::int64_t x);

struct Rolled {
  std::vector<std::string> lines;
  // The lines read it, under the name that was given.
  std::vector<double> table;
};

class Statements {
 public:
  // It may have several lines.
  void add(std::string_view statement);

  // These two give up once they have more than so many lines.

  // Each run that repeats becomes a loop.
  Rolled as_loops(const std::string& table, std::size_t most_lines) const;
  // One loop, which reads from the table what statement comes next.
  Rolled as_switch(const std::string& table, std::size_t most_lines) const;

 private:
  struct Run {
    int period = 1;
    int count = 1;
  };

  Run longest_run(int first, const std::vector<int>& next_alike) const;
  void write_loop(int first, Run run, const std::string& table, Rolled& rolled) const;

  // Statements without their numbers.
  std::vector<std::string> patterns_;
  std::unordered_map<std::string, int> pattern_ids_;
  // By statement: its pattern, and its first number.
  std::vector<int> ids_;
  std::vector<std::size_t> starts_;
  std::vector<double> numbers_;
};

}  // namespace filldown::opencl
