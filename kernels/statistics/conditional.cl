// Aggregates over the cells that meet criteria. Matches count in Excel's order, row by row, and
// the first error among their values is the result.
#pragma once
#include "core/criteria.cl"

enum { COUNT_MATCHES, SUM_MATCHES, AVERAGE_MATCHES, MIN_MATCHES, MAX_MATCHES };

typedef struct {
  double total;
  double count;
  Code error;
} Matches;

FN Matches no_matches(int aggregate) {
  const double most = 0x1.fffffffffffffp1023;
  const double total = aggregate == MIN_MATCHES ? most : aggregate == MAX_MATCHES ? -most : 0;
  const Matches none = {total, 0, OK};
  return none;
}

FN double combine_matches(int aggregate, double a, double b) {
  return aggregate == MIN_MATCHES ? lesser(a, b) : aggregate == MAX_MATCHES ? greater(a, b) : a + b;
}

FN void add_match(Env env, int aggregate, Matches* matches, Value x) {
  if (aggregate == COUNT_MATCHES) {
    matches->count += 1;
  } else if (is_numeric(env, x)) {
    // Without -0, the least and the greatest do not depend on the order of the matches.
    matches->total = combine_matches(aggregate, matches->total, x.number + 0.0);
    matches->count += 1;
  } else if (matches->error == OK) {
    matches->error = error_in(x);
  }
}

FN Result result_of_matches(int aggregate, Matches matches) {
  if (matches.error != OK) return error(matches.error);
  if (aggregate == COUNT_MATCHES) return number(matches.count);
  if (matches.count == 0) return unless(aggregate == AVERAGE_MATCHES, DIV0, 0);
  const double x = aggregate == AVERAGE_MATCHES ? matches.total / matches.count : matches.total;
  return unless(!is_finite(x), NUM, x);
}

// One criterion.

LARGE_FN bool meets_criterion(Env env, Value x, int relation, Value operand) {
  return satisfies(env, x, relation, operand);
}

// 1 or 0, for a sum that is unrolled.
FN double criterion_met(Env env, Value x, double relation, Value operand) {
  return meets_criterion(env, x, (int)relation, operand) ? 1 : 0;
}

// The same where both values are numbers, and so the relation is at most AT_LEAST.
FN double number_met(double x, double relation, double operand) {
  const bool at_most = relation == (double)AT_MOST;
  const bool at_least = relation == (double)AT_LEAST;
  const bool differs = relation == (double)NOT_EQUAL_TO;
  return (((x == operand) & ((relation == (double)EQUAL_TO) | at_most | at_least)) |
          ((x < operand) & ((relation == (double)LESS_THAN) | at_most | differs)) |
          ((x > operand) & ((relation == (double)GREATER_THAN) | at_least | differs)))
             ? 1
             : 0;
}

FN double count_if(Env env, Range range, double relation, Value operand) {
  i64 count = 0;
  if (meets_criterion(env, tagged(0, BLANK), (int)relation, operand)) {
    count = (i64)range.rows * range.columns - (i64)range.used_rows * range.used_columns;
  }
  for (int column = 0; column < range.used_columns; ++column) {
    for (int row = 0; row < range.used_rows; ++row) {
      count += satisfies(env, cell(range, row, column), (int)relation, operand) ? 1 : 0;
    }
  }
  return (double)count;
}

// Values that are left out arrive as infinity, which no cell holds.
FN bool stands_for_no_values(Value x) { return x.tag == NUMBER && !is_finite(x.number); }

LARGE_FN Result aggregate_if(Env env, int aggregate, Range range, int relation, Value operand,
                             Range given) {
  Range values = range;
  if (given.rows > 1 || given.columns > 1 || !stands_for_no_values(cell(given, 0, 0)))
    values = subrange(given, 0, 0, range.rows, range.columns);
  Matches matches = no_matches(aggregate);
  for (int row = 0; row < values.used_rows; ++row) {
    for (int column = 0; column < values.used_columns; ++column) {
      if (satisfies(env, cell(range, row, column), relation, operand)) {
        add_match(env, aggregate, &matches, cell(values, row, column));
      }
    }
  }
  return result_of_matches(aggregate, matches);
}

FN Result sum_if(Env env, Range range, double relation, Value operand, Range values) {
  return aggregate_if(env, SUM_MATCHES, range, (int)relation, operand, values);
}

FN Result average_if(Env env, Range range, double relation, Value operand, Range values) {
  return aggregate_if(env, AVERAGE_MATCHES, range, (int)relation, operand, values);
}

// Several criteria. Each is three items of a list: a range, a relation and an operand.

FN bool meets_criteria(Env env, List criteria, int row, int column) {
  for (int i = 0; i < criteria.count; i += 3) {
    const int relation = (int)cell(criteria.items[i + 1], 0, 0).number;
    const Value operand = cell(criteria.items[i + 2], 0, 0);
    if (!meets_criterion(env, cell(criteria.items[i], row, column), relation, operand))
      return false;
  }
  return true;
}

LARGE_FN Result aggregate_ifs(Env env, int aggregate, Range values, List criteria) {
  int rows = values.used_rows;
  int columns = values.used_columns;
  for (int i = 0; i < criteria.count; i += 3) {
    const Range range = criteria.items[i];
    if (!same_shape(range, values)) return error(VALUE);
    rows = range.used_rows > rows ? range.used_rows : rows;
    columns = range.used_columns > columns ? range.used_columns : columns;
  }
  Matches matches = no_matches(aggregate);
  if (aggregate == COUNT_MATCHES && meets_criteria(env, criteria, rows, columns)) {
    matches.count = (double)((i64)values.rows * values.columns - (i64)rows * columns);
  }
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      if (meets_criteria(env, criteria, row, column)) {
        add_match(env, aggregate, &matches, cell(values, row, column));
      }
    }
  }
  return result_of_matches(aggregate, matches);
}

FN Result count_ifs(Env env, List criteria) {
  return aggregate_ifs(env, COUNT_MATCHES, criteria.items[0], criteria);
}

FN Result sum_ifs(Env env, Range values, List criteria) {
  return aggregate_ifs(env, SUM_MATCHES, values, criteria);
}

FN Result average_ifs(Env env, Range values, List criteria) {
  return aggregate_ifs(env, AVERAGE_MATCHES, values, criteria);
}

FN Result min_ifs(Env env, Range values, List criteria) {
  return aggregate_ifs(env, MIN_MATCHES, values, criteria);
}

FN Result max_ifs(Env env, Range values, List criteria) {
  return aggregate_ifs(env, MAX_MATCHES, values, criteria);
}
