// What generated kernels put between one function body and the next. OpenCL C only.
//
// A step is a double if it has one tag, a Result if it has one tag or an error, and else a Value.
// Every choice is made field by field, so that a loop over it vectorises.

// Later bodies run even on failed rows, so the number stays finite.
FN Result step_checked(Result x) {
  const bool sound = is_finite(x.number);
  const Result result = {sound ? x.number : 0.0, x.error != OK ? x.error : sound ? OK : NUM};
  return result;
}

FN Result step_result(Value x) {
  const Result result = {x.number, error_in(x)};
  return result;
}

FN Value step_value(Result x, Code tag) {
  return tagged(x.error != OK ? (double)x.error : x.number, x.error != OK ? ERROR : tag);
}

FN Result step_held(double x, Code code) {
  const Result result = {x, code};
  return result;
}

// An operand's error comes before whatever the body gave.
FN Result step_result_after(Code earlier, Result x) {
  const Result result = {x.number, earlier != OK ? earlier : x.error};
  return result;
}

FN Value step_value_after(Code earlier, Value x) {
  return tagged(earlier != OK ? (double)earlier : x.number, earlier != OK ? ERROR : x.tag);
}

FN Result step_result_if(bool condition, Result a, Result b) {
  const Result result = {condition ? a.number : b.number, condition ? a.error : b.error};
  return result;
}

FN Value step_value_if(bool condition, Value a, Value b) {
  return tagged(condition ? a.number : b.number, condition ? a.tag : b.tag);
}

// A range of one cell.
FN Range step_range(Value x) {
  const Range range = {{0, 0, 0, x, 0}, 0, 0, 1, 1, 1, 1};
  return range;
}

// The cells are column by column.
FN Range step_table(const Value* cells, int rows, int columns) {
  const Range range = {{0, 0, rows, {0, BLANK}, cells}, 0, 0, rows, columns, rows, columns};
  return range;
}

// See StepKind::repeat.
FN bool step_moved(Value before, Value after, double max_change) {
  const bool is_near = (after.tag == NUMBER) & (fabs(after.number - before.number) < max_change);
  return (after.tag != before.tag) | (after.tag == TEXT) |
         ((after.number != before.number) & !is_near);
}

FN List step_list(const Range* items, int count) {
  const List list = {items, count};
  return list;
}

// `geometry` is a WindowGeometry of src/opencl/kernel.hpp.
FN Range step_window(GLOBAL const double* numbers, GLOBAL const uchar* tags,
                     GLOBAL const i64* geometry, int row) {
  const int used_rows = (int)geometry[0];
  const int columns = (int)geometry[2];
  const Range whole = {{numbers, tags, used_rows, {0, BLANK}, 0},
                       0,
                       0,
                       used_rows,
                       columns,
                       used_rows,
                       (int)geometry[1]};
  const int top = (int)geometry[3] + row * (int)geometry[5];
  const int end = (int)geometry[4] + row * (int)geometry[6];
  return subrange(whole, top, 0, end - top, columns);
}
