#include "base/prefetch.hpp"
#include "index/window_scan.hpp"
#include "index/windows.hpp"

namespace filldown::kernel {
#include "statistics/spread.cl"
}

namespace filldown::index {
namespace {

// The update of Youngs and Cramer and the merge of Chan, Golub and LeVeque, on offsets from the
// first number taken. So a large offset costs no accuracy, and equal numbers give exactly 0.
template <std::size_t Variables>
struct Moments {
  using Point = std::array<double, Variables>;

  double count = 0;
  Point pivot = {};
  Point offsets = {};
  Point squares = {};
  double products = 0;  // Of the deviations of two variables.

  [[gnu::always_inline]] void take(const Point& point) {
    if (count == 0) pivot = point;
    Point gap;
    for (std::size_t i = 0; i < Variables; ++i) {
      const double offset = point[i] - pivot[i];
      gap[i] = count * offset - offsets[i];
      offsets[i] += offset;
    }
    add_between(gap, count * (count + 1));
    count += 1;
  }

  [[gnu::always_inline]] void take(const Moments& other) {
    if (other.count == 0) return;
    if (count == 0) pivot = other.pivot;
    Point gap;
    for (std::size_t i = 0; i < Variables; ++i) {
      const double moved = other.offsets[i] + other.count * (other.pivot[i] - pivot[i]);
      gap[i] = count * moved - other.count * offsets[i];
      offsets[i] += moved;
      squares[i] += other.squares[i];
    }
    products += other.products;
    add_between(gap, count * other.count * (count + other.count));
    count += other.count;
  }

  Moments<1> only(std::size_t i) const { return {count, {pivot[i]}, {offsets[i]}, {squares[i]}}; }
  double mean(std::size_t i) const { return kernel::centre_from(pivot[i], offsets[i], count); }

 private:
  // `gap` is the difference of two sets' means times both their counts.
  [[gnu::always_inline]] void add_between(const Point& gap, double divisor) {
    const double weight = 1 / kernel::greater(divisor, 1);
    for (std::size_t i = 0; i < Variables; ++i) squares[i] += gap[i] * weight * gap[i];
    if constexpr (Variables == 2) products += gap[0] * weight * gap[1];
  }
};

// What summarisers by moments share. The order of the cells is of no account.
template <std::size_t Variables, class Derived>
struct Measurer {
  using State = Moments<Variables>;

  static State empty() { return {}; }
  [[gnu::always_inline]] static State merged(State first, const State& second) {
    first.take(second);
    return first;
  }
  [[gnu::always_inline]] void prepend(State& state, int row) const {
    static_cast<const Derived*>(this)->append(state, row);
  }
};

struct Reading {
  [[gnu::always_inline]] void take(Moments<1>& state, kernel::Value x) const {
    if (is_inclusive) x = kernel::inclusively(x);
    if (kernel::is_numeric(env, x)) state.take(std::array{x.number});
  }

  kernel::Env env;
  bool is_inclusive;
};

template <class Cells>
struct OfOne : Measurer<1, OfOne<Cells>> {
  [[gnu::always_inline]] void append(Moments<1>& state, int row) const {
    for (int column = 0; column < cells.columns; ++column) {
      reading.take(state, cells.at(row, column));
    }
  }

  Reading reading;
  Cells cells;
  int used_rows = cells.used_rows;
};

template <class Cells>
struct OfTwo : Measurer<2, OfTwo<Cells>> {
  [[gnu::always_inline]] void append(Moments<2>& state, int row) const {
    for (int column = 0; column < ys.columns && column < xs.columns; ++column) {
      const kernel::Value y = ys.at(row, column);
      const kernel::Value x = xs.at(row, column);
      if (kernel::is_numeric(env, y) && kernel::is_numeric(env, x)) {
        state.take(std::array{y.number, x.number});
      }
    }
  }

  kernel::Env env;
  Cells ys;
  Cells xs;
  int used_rows = std::min(ys.used_rows, xs.used_rows);
};

// Stretches of a column of numbers whose blocks are in step have the same counts throughout. Taken
// as the variables of one measurement, they share its divisions and fill vectors.
constexpr int stretches = 4;

struct OfStretches : Measurer<stretches, OfStretches> {
  [[gnu::always_inline]] void append(State& state, int row) const {
    State::Point point;
    for (int i = 0; i < stretches; ++i) point[i] = numbers[row + i * length];
    // A processor does not foresee reads that go to and fro in several places.
    prefetch(numbers + (row % stretches * length + std::min(row + 512, used_rows)));
    state.take(point);
  }

  const double* numbers;
  int length;
  int used_rows;
};

template <class Emit>
void measure_sliding_numbers(const Request& request, const Reading& reading, const Operand& range,
                             PlainCells cells, Emit emit) {
  const int height = range.window.end;
  const int full_windows = std::clamp(cells.used_rows - height + 1, 0, request.rows);
  const int length = full_windows / stretches / height * height;
  const OfStretches abreast = {
      {}, cells.numbers, length, cells.used_rows - (stretches - 1) * length};
  scans::by_blocks(request, range, length, abreast, [=](int row, const OfStretches::State& state) {
    for (int i = 0; i < stretches; ++i) emit(row + i * length, state.only(i));
  });

  const int done = stretches * length;
  const OfOne<PlainCells> rest = {{}, reading, {cells.numbers + done, cells.used_rows - done}};
  scans::by_blocks(request, range, request.rows - done, rest,
                   [=](int row, const Moments<1>& state) { emit(done + row, state); });
}

template <class Emit>
void measure(const Request& request, const Reading& reading, const Operand& range, Emit emit) {
  with_cells(range.window.whole, [&]<class Cells>(const Cells& cells) {
    if constexpr (std::is_same_v<Cells, PlainCells>) {
      if (slides(range.window) && range.window.end > 1) {
        return measure_sliding_numbers(request, reading, range, cells, emit);
      }
    }
    scan_windows(request, range, request.rows, OfOne<Cells>{{}, reading, cells}, emit);
  });
}

void measure_list(const Request& request, const Reading& reading, double* squares) {
  const auto room = request.buffers.take<Moments<1>>(request.rows);
  Moments<1>* const states = room.get();
  std::uninitialized_default_construct_n(states, request.rows);
  for (const Operand& operand : request.operands) {
    if (operand.is_range) {
      measure(request, reading, operand,
              [=](int row, const Moments<1>& state) { states[row].take(state); });
      continue;
    }
    for (int row = 0; row < request.rows; ++row) {
      const Value x = operand.at(row);
      reading.take(states[row], {x.number, static_cast<kernel::Code>(x.tag)});
    }
  }
  for (int row = 0; row < request.rows; ++row) squares[row] = states[row].squares[0];
}

Index build_deviations(const Request& request) {
  const Reading reading = {request.texts.env(),
                           request.settings<functions::Deviations>().is_inclusive};
  Part part = new_column(request, request.rows);
  double* const squares = part.numbers.get();
  if (request.operands.size() == 1) {
    measure(request, reading, request.operands[0],
            [=](int row, const Moments<1>& state) { squares[row] = state.squares[0]; });
  } else {
    measure_list(request, reading, squares);
  }
  mark_errors(request, part);
  return {{part}};
}

// Stores the fields that are wanted.
struct ScatterColumns {
  [[gnu::always_inline]] void operator()(int row, const Moments<2>& state) const {
    column(functions::ScatterField::xy)[row] = state.products;
    if (double* yy = column(functions::ScatterField::yy)) yy[row] = state.squares[0];
    if (double* xx = column(functions::ScatterField::xx)) xx[row] = state.squares[1];
    if (double* y_mean = column(functions::ScatterField::y_mean)) y_mean[row] = state.mean(0);
    if (double* x_mean = column(functions::ScatterField::x_mean)) x_mean[row] = state.mean(1);
    if (double* count = column(functions::ScatterField::count)) count[row] = state.count;
  }
  double* column(functions::ScatterField field) const {
    return columns[static_cast<std::size_t>(field)];
  }

  std::array<double*, functions::scatter_fields> columns = {};
};

Index build_scatter(const Request& request) {
  Index index = {std::vector<Part>(functions::scatter_fields)};
  ScatterColumns store;
  for (int field = 0; field < functions::scatter_fields; ++field) {
    if ((request.settings<ScatterSettings>().wanted >> field & 1) == 0) continue;
    index.parts[field] = new_column(request, request.rows);
    store.columns[field] = index.parts[field].numbers.get();
  }
  const Operand& range = request.operands[0];
  with_cells(range.window.whole, request.operands[1].window.whole,
             [&]<class Cells>(const Cells& ys, const Cells& xs) {
               const OfTwo<Cells> measurer = {{}, request.texts.env(), ys, xs};
               scan_windows(request, range, request.rows, measurer, store);
             });
  mark_errors(request, index.parts[0]);
  return index;
}

}  // namespace

const Recipe<functions::Deviations> window_deviations = {{"a scan of moments", build_deviations}};
const Recipe<ScatterSettings> window_scatter = {{"a scan of paired moments", build_scatter}};

}  // namespace filldown::index
