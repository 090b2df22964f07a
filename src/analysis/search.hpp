// One goal seek. It asks for values instead of calling the model, so that many share a run.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "filldown/solve.hpp"

namespace filldown::analysis {

class Search {
 public:
  Search(double start, double goal, const SolveOptions& options);

  /// The values to try next, rising. None once there is a solution.
  std::span<const double> wanted() const { return wanted_; }
  /// Takes the target at each of those, with NaN for what is no number.
  void take(std::span<const double> reached);
  const std::optional<Solution>& solution() const { return solution_; }

 private:
  struct Point {
    double x = 0;
    double y = 0;
  };

  /// Each of these may ask for values, or find the solution.
  void close_in();
  void start_closing();
  void widen();
  void zoom();
  void conclude();

  void want(double x);
  bool is_busy() const { return solution_ || !wanted_.empty(); }
  bool straddle(Point a, Point b) const;
  bool is_closed(double low, double high) const;
  bool is_near_enough(Point point) const;
  double miss(Point point) const;
  /// The index of the point that misses least.
  std::size_t best() const;
  /// Of the neighbours that pass a test, the index of the lower of those nearest to the start.
  template <class Test>
  std::optional<std::size_t> nearest_pair(Test test) const;

  SolveOptions options_;
  double start_;
  double goal_;
  /// The size that the changing cell is taken to have.
  double scale_;

  /// All that were tried, rising.
  std::vector<Point> points_;
  std::vector<double> wanted_;
  /// The ends of the bracket that TOMS 748 is closing, and then the points that it has tried.
  std::vector<Point> closing_;
  /// The lower sides of brackets that closed on no solution.
  std::vector<double> jumps_;
  int widenings_ = 0;
  int zooms_ = 0;
  int steps_ = 0;
  std::optional<Solution> solution_;
};

}  // namespace filldown::analysis
