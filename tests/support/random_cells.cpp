#include "support/random_cells.hpp"

namespace filldown::test {

std::uint64_t Random::next() {
  std::uint64_t x = state_ += 0x9e37'79b9'7f4a'7c15;
  x = (x ^ (x >> 30)) * 0xbf58'476d'1ce4'e5b9;
  x = (x ^ (x >> 27)) * 0x94d0'49bb'1331'11eb;
  return x ^ (x >> 31);
}

double Random::between(double low, double high) {
  return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
}

std::vector<Value> random_column(Random& random, Sheet& sheet, int rows, const Mix& mix) {
  const std::vector<std::string> texts = {"",     "a",  "A",     "ab",    "b",  "3",    "-1.5",
                                          "TRUE", "a*", "école", "ÉCOLE", ">2", "<>ab", "50%"};
  const std::vector<double> outliers = {1e300, -1e300, 1.7e308, 1e-300, 5e-324, 1e15, -1e39};
  const std::vector<double> common = {0, -0.0, 1, 1, 2, 3, 4, 5, -1, -2, 0.5, 0.1, 12};
  const auto draw = [&]() -> Value {
    int share = random.below(1000);
    if ((share -= mix.blanks) < 0) return {12345, Tag::blank};
    if ((share -= mix.texts) < 0) return sheet.intern(random.one_of(texts));
    if ((share -= mix.booleans) < 0) return Value::of_boolean(random.below(2) == 0);
    if ((share -= mix.errors) < 0) return Value::of_error(static_cast<Error>(1 + random.below(7)));
    if (share < mix.outliers) return Value::of_number(random.one_of(outliers));
    return Value::of_number(random.below(2) == 0 ? random.one_of(common)
                                                 : random.between(-20, 100));
  };
  std::vector<Value> column(rows);
  for (Value& value : column) value = draw();
  return column;
}

}  // namespace filldown::test
