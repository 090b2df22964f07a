#include "bench/inputs.hpp"

#include <numeric>
#include <utility>

namespace filldown::bench {

std::uint64_t Random::next() {
  std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

double Random::real(double low, double high) {
  return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
}

int Random::whole(int low, int high) {
  return low + static_cast<int>(next() % (static_cast<std::uint64_t>(high - low) + 1));
}

std::vector<int> Random::distinct(int count, int limit) {
  std::vector<int> numbers(limit);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (int i = 0; i < count; ++i) std::swap(numbers[i], numbers[whole(i, limit - 1)]);
  numbers.resize(count);
  return numbers;
}

Random Inputs::random(char column) const {
  const std::uint64_t stream = static_cast<std::uint64_t>(sheet_) * max_columns + (column - 'A');
  return Random(Random(Random(seed_).next() + stream).next());
}

void Inputs::fill(char column, int rows, const Generator& generator) {
  if (!wanted_[column - 'A']) return;
  Random stream = random(column);
  std::vector<Value> values(rows);
  for (int row = 0; row < rows; ++row) values[row] = generator(stream, row);
  book_.put({sheet_, 1, column - 'A'}, values);
}

void Inputs::reals(char column, double low, double high) {
  fill(column, [=](Random& r, int) { return Value::of_number(r.real(low, high)); });
}

void Inputs::wholes(char column, int low, int high) {
  fill(column, [=](Random& r, int) { return Value::of_number(r.whole(low, high)); });
}

void Inputs::start(char column, double value) {
  book_.put({sheet_, 0, column - 'A'}, {Value::of_number(value)});
}

}  // namespace filldown::bench
