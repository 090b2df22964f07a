#include <utility>

#include "index/window_scan.hpp"
#include "index/windows.hpp"

namespace filldown::kernel {
#include "statistics/totals.cl"
}

namespace filldown::index {
namespace {

// Summarises by a fold. `Terms` has `columns`, and gives the term at a row and a column.
template <int Id, class Terms>
struct Folder {
  using State = double;

  State empty() const { return identity; }
  static State merged(State a, State b) { return kernel::combine_part(Id, a, b); }

  void append(State& state, int row) const {
    for (int column = 0; column < terms.columns(); ++column) {
      state = merged(state, terms(row, column));
    }
  }
  void prepend(State& state, int row) const {
    for (int column = terms.columns() - 1; column >= 0; --column) {
      state = merged(terms(row, column), state);
    }
  }

  Terms terms;
  int used_rows;
  double identity;
};

template <int Id, class Cells>
struct CellTerms {
  int columns() const { return cells.columns; }
  double operator()(int row, int column) const {
    return kernel::part_term(env, Id, cells.at(row, column));
  }

  kernel::Env env;
  Cells cells;
};

template <int Id>
double identity_of(kernel::Env env) {
  return kernel::part_term(env, Id, kernel::tagged(0, kernel::BLANK));
}

template <int Id, class Cells>
auto folder_of(kernel::Env env, const Cells& cells) {
  return Folder<Id, CellTerms<Id, Cells>>{{env, cells}, cells.used_rows, identity_of<Id>(env)};
}

// Where each window is one row, a block of rows takes a column at a time: the order of reading, in
// loops that vectorise.
template <int Id>
void fold_rows(const Request& request, double* totals) {
  constexpr int block_rows = 2048;
  const kernel::Range& range = request.operands[0].window.whole;
  const kernel::Env env = request.texts.env();
  for_each_span(request.threads, request.rows, block_rows, 0, [&](int first, int last) {
    std::fill(totals + first, totals + last, identity_of<Id>(env));
    for (int column = 0; column < range.used_columns; ++column) {
      const kernel::Range strip = kernel::subrange(range, first, column, last - first, 1);
      with_cells(strip, [&](const auto cells) {
        const auto folder = folder_of<Id>(env, cells);
        double* const block = totals + first;
        for (int row = 0; row < cells.used_rows; ++row) folder.append(block[row], row);
      });
    }
  });
}

template <class Summariser>
void fold_windows(const Request& request, const Summariser& folder, std::span<double> totals) {
  scan_windows(request, request.operands[0], static_cast<int>(totals.size()), folder,
               [out = totals.data()](int row, double total) { out[row] = total; });
}

bool is_one_row(const functions::Window& window) { return slides(window) && window.end == 1; }

Part column_for_fold(const Request& request) {
  const functions::Window& window = request.operands[0].window;
  return new_column(request, window.top_step != 0 || window.end_step != 0 ? request.rows : 1);
}

template <int Id>
Index build_fold_of(const Request& request) {
  const functions::Window& window = request.operands[0].window;
  Part totals = column_for_fold(request);
  if (is_one_row(window)) {
    fold_rows<Id>(request, totals.numbers.get());
  } else {
    with_cells(window.whole, [&](const auto& cells) {
      fold_windows(request, folder_of<Id>(request.texts.env(), cells),
                   {totals.numbers.get(), totals.size});
    });
  }
  if (!kernel::is_count_part(Id)) mark_errors(request, totals);
  return {{totals}};
}

Index build_fold(const Request& request) {
  constexpr auto builders = []<int... Id>(std::integer_sequence<int, Id...>) {
    return std::array{build_fold_of<Id>...};
  }
  (std::make_integer_sequence<int, kernel::PART_COUNT>{});
  return builders.at(request.settings<FoldSettings>().part)(request);
}

template <int Id>
void list_counts(const Request& request, double* counts) {
  const functions::Window& window = request.operands[0].window;
  if (is_one_row(window)) return fold_rows<Id>(request, counts);
  fold_windows(request, folder_of<Id>(request.texts.env(), AnyCells(window.whole)),
               {counts, static_cast<std::size_t>(request.rows)});
}

Index build_count(const Request& request) {
  const Operand& range = request.operands[0];
  const functions::Window& window = range.window;
  const bool is_listed = !is_all_numbers(window.whole);
  const Part part = new_column(request, kernel::COUNTS_LIST + (is_listed ? request.rows : 0));
  double* const counts = part.numbers.get();
  counts[kernel::COUNTS_ARE_LISTED] = is_listed ? 1 : 0;
  counts[kernel::COUNTS_FIRST_ROW] = range.sheet_row + (window.top_step != 0 ? 0 : window.end - 1) -
                                     request.settings<CountSettings>().offset;
  counts[kernel::COUNTS_TOP_STEP] = window.top_step;
  counts[kernel::COUNTS_END] = window.end;
  counts[kernel::COUNTS_END_STEP] = window.end_step;
  counts[kernel::COUNTS_USED_ROWS] = window.whole.used_rows;
  counts[kernel::COUNTS_WIDTH] = window.whole.used_columns;
  if (is_listed) {
    const auto list = request.settings<CountSettings>().part == kernel::COUNT_PART
                          ? list_counts<kernel::COUNT_PART>
                          : list_counts<kernel::FILLED_PART>;
    list(request, counts + kernel::COUNTS_LIST);
  }
  return {{part}};
}

struct PlainProducts {
  static constexpr int columns() { return 1; }
  double operator()(int row, int /*column*/) const { return a[row] * b[row]; }

  const double* a;
  const double* b;
};

struct AnyProducts {
  int columns() const { return used_columns; }
  double operator()(int row, int column) const {
    double product = 1;
    for (const Operand& factor : factors) {
      product *= kernel::sum_term(env, kernel::cell(factor.window.whole, row, column));
    }
    return product;
  }

  kernel::Env env;
  std::span<const Operand> factors;
  int used_columns;
};

Index build_products(const Request& request) {
  const std::span<const Operand> factors = request.operands;
  int rows = max_rows;
  int columns = max_columns;
  for (const Operand& factor : factors) {
    rows = std::min(rows, factor.window.whole.used_rows);
    columns = std::min(columns, factor.window.whole.used_columns);
  }
  Part totals = column_for_fold(request);
  const auto sum = [&]<class Terms>(Terms terms) {
    fold_windows(request, Folder<kernel::SUM_PART, Terms>{terms, rows, 0},
                 {totals.numbers.get(), totals.size});
  };
  const std::optional<PlainCells> a = as_plain(factors.front().window.whole);
  const std::optional<PlainCells> b = as_plain(factors.back().window.whole);
  if (factors.size() == 2 && a && b) {
    sum(PlainProducts{a->numbers, b->numbers});
  } else {
    sum(AnyProducts{request.texts.env(), factors, columns});
  }
  mark_errors(request, totals);
  return {{totals}};
}

}  // namespace

const Recipe<FoldSettings> window_fold = {{"a scan of totals", build_fold}};
const Recipe<CountSettings> window_count = {{"a scan of counts", build_count}};
const Recipe<> window_products = {{"a scan of products", build_products}};

}  // namespace filldown::index
