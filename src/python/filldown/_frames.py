"""Each library's frames: lending their columns, and making the same kind from results.

No library is imported until one of its objects is seen.
"""

import datetime as dt
import functools
import importlib.util
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from . import _core
from ._core import Column, Type
from ._values import Error

Errors = Literal["null", "column", "raise"]
Columns = dict[str, Column]

_TYPES = {
    float: Type.number,
    bool: Type.boolean,
    str: Type.text,
    dt.date: Type.date,
    dt.datetime: Type.datetime,
}
# Arrow's formats for NumPy's types.
_FORMATS = {
    "|b1": "?",
    **{"|i1": "c", "<i2": "s", "<i4": "i", "<i8": "l", "<f4": "f"},
    **{"|u1": "C", "<u2": "S", "<u4": "I", "<u8": "L", "<f8": "g"},
    **{f"<M8[{unit}]": f"ts{unit[0]}:" for unit in ("s", "ms", "us", "ns")},
    **{f"<m8[{unit}]": f"tD{unit[0]}" for unit in ("s", "ms", "us", "ns")},
}


def type_named(wanted: type) -> Type:
    if wanted not in _TYPES:
        raise Error("a result's type is float, bool, str, datetime.date or datetime.datetime")
    return _TYPES[wanted]


def with_errors(columns: Columns, errors: Errors) -> Columns:
    if errors == "column":
        kinds = {f"{name}_error": column.errors() for name, column in columns.items()}
        for name in kinds.keys() & columns.keys():
            raise Error(f"an output is named {name!r} already")
        return columns | kinds
    if errors == "raise":
        for name, column in columns.items():
            if found := column.first_error():
                raise Error(f"{name} is {found[1]} in row {found[0]}")
    elif errors != "null":
        raise Error('errors is "null", "column" or "raise"')
    return columns


def _family_of(kind: type) -> str:
    """Such as `pandas.Series`, for its subclasses too."""
    for base in kind.__mro__:
        library = base.__module__.partition(".")[0].lstrip("_")
        if library in ("duckdb", "numpy", "pandas", "polars", "pyarrow"):
            return f"{library}.{base.__name__}"
    return ""


_family: Callable[[type], str] = functools.lru_cache(_family_of)


@functools.cache
def _has_pyarrow() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def _table(columns: Columns) -> _core.Table:
    return _core.Table(list(columns), list(columns.values()))


def _lend_array(array: Any) -> object:
    if array.ndim != 1:
        raise Error("a column is an array of one dimension")
    form = _FORMATS.get(array.dtype.str)
    if form is None:
        kind = array.dtype.kind
        return _lend_array(array.astype(f"<{kind}8[us]")) if kind in "Mm" else array.tolist()
    if not array.flags.c_contiguous:
        array = array.copy()
    return form, array.view("i8") if form[0] == "t" else array


def _lend_series(series: Any) -> object:
    import numpy
    import pandas

    if isinstance(series.dtype, numpy.dtype):
        return _lend_array(series.to_numpy())
    # Arrow would refuse categories of several types.
    is_mixed = isinstance(series.dtype, pandas.CategoricalDtype) and (
        series.dtype.categories.inferred_type.startswith("mixed")
    )
    if not _has_pyarrow() or is_mixed or isinstance(series.dtype, pandas.SparseDtype):
        return series.tolist()
    import pyarrow

    return _core.read_arrow(pyarrow.array(series.array))[2][0]


def _lend(values: Any) -> tuple[int | None, object]:
    """The rows of a column, or None for one value; and the column as `_core` takes it."""
    kind = type(values)
    if kind is float or kind is int or kind is str:
        return None, values
    family = _family(kind)
    if family == "numpy.ndarray" and values.ndim > 0:
        return len(values), _lend_array(values)
    if family == "pandas.Series":
        return len(values), _lend_series(values)
    if hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__"):
        rows, names, columns = _core.read_arrow(values)
        if names is not None:
            raise Error("no cell can hold a struct", "unsupported")
        return rows, columns[0]
    is_column = isinstance(values, Sequence) or getattr(values, "ndim", 0) > 0
    if is_column and not isinstance(values, str | bytes):
        return len(values), list(values)
    return None, values


def to_numpy(column: Column) -> Any:
    import numpy

    kind = column.type
    if kind is Type.number or kind is None:
        return column.doubles()
    if kind is Type.date or kind is Type.datetime:
        moments = column.moments().view("M8[us]")
        return moments.astype("M8[D]") if kind is Type.date else moments
    if kind is Type.boolean and not numpy.isnan(doubles := column.doubles()).any():
        return doubles != 0
    return numpy.array(column.to_list(), dtype=object)


def _to_series(name: str, column: Column, index: Any) -> Any:
    import pandas

    if column.type is Type.text and _has_pyarrow():
        import pyarrow

        values = pyarrow.table(_table({name: column})).column(0).to_pandas().array
    elif column.type is Type.date:
        values = column.moments().view("M8[us]").astype("M8[D]").astype("M8[us]")
    else:
        values = to_numpy(column)
    if column.type is Type.boolean and values.dtype == object:
        values = pandas.array(values, dtype="boolean")
    return pandas.Series(values, index=index, name=name, copy=False)


def _shared_index(data: Mapping[Any, Any]) -> Any:
    """That of the pandas Series in a dict, if it has any. Rows are paired by position."""
    first_name = index = None
    for name, values in data.items():
        if _family(type(values)) != "pandas.Series":
            continue
        if index is None:
            first_name, index = name, values.index
        elif not index.equals(values.index):
            raise Error(
                f"columns {first_name!r} and {name!r} have different indexes; pandas.DataFrame "
                "aligns them, and to_numpy() pairs them by position"
            )
    return index


class Frame:
    """A frame of some library."""

    def __init__(self, data: Any, names: Iterable[object], rows: int) -> None:
        self.data = data
        self.names = list(map(str, names))
        self.rows = rows

    def column(self, index: int) -> object:
        """As `_core` takes it."""
        raise NotImplementedError

    def build(self, columns: Columns, keep: bool) -> Any:
        """A frame of the same kind. With `keep`, this one's columns come first."""
        raise NotImplementedError

    def build_one(self, name: str, column: Column) -> Any:
        return self.build({name: column}, keep=False)[name]

    def named(self, names: list[str]) -> list[object]:
        places = {name: index for index, name in enumerate(self.names)}
        has_twins = len(places) < len(self.names)
        columns = []
        for name in names:
            if name not in places or (has_twins and self.names.count(name) > 1):
                fault = "several columns" if name in places else "no column"
                raise Error(f"the frame has {fault} named {name!r}; it has {self.names}")
            columns.append(self.column(places[name]))
        return columns

    def check_has_none(self, names: Columns) -> None:
        for name in names.keys() & self.names:
            raise Error(f"the frame has a column named {name!r} already")


class _Dict(Frame):
    def __init__(self, data: Mapping[Any, Any]) -> None:
        self.lent = []
        first_name = first_rows = None
        for name, values in data.items():
            rows, column = _lend(values)
            self.lent.append(column)
            if first_rows is None:
                first_name, first_rows = name, rows
            elif rows not in (None, first_rows):
                raise Error(f"column {name!r} has {rows} rows, and {first_name!r} has {first_rows}")
        self.has_columns = first_rows is not None
        self.index = _shared_index(data)
        super().__init__(data, data, 1 if first_rows is None else first_rows)

    def column(self, index: int) -> object:
        return self.lent[index]

    def build(self, columns: Columns, keep: bool) -> Any:
        if not self.has_columns:
            built = {name: column.to_list()[0] for name, column in columns.items()}
        elif self.index is not None:
            built = {name: _to_series(name, column, self.index) for name, column in columns.items()}
        elif any(getattr(values, "ndim", 0) for values in self.data.values()):
            built = {name: to_numpy(column) for name, column in columns.items()}
        else:
            built = {name: column.to_list() for name, column in columns.items()}
        return {**self.data, **built} if keep else built


class _Pandas(Frame):
    def __init__(self, data: Any) -> None:
        super().__init__(data, data.columns.tolist(), len(data))

    def column(self, index: int) -> object:
        return _lend_series(self.data[self.data.columns[index]])

    def build_one(self, name: str, column: Column) -> Any:
        return _to_series(name, column, self.data.index)

    def build(self, columns: Columns, keep: bool) -> Any:
        import pandas

        series = {name: self.build_one(name, column) for name, column in columns.items()}
        built = pandas.DataFrame(series, copy=False)
        return pandas.concat([self.data, built], axis=1) if keep else built


class _Polars(Frame):
    def __init__(self, data: Any) -> None:
        super().__init__(data, data.columns, data.height)

    def column(self, index: int) -> object:
        return _lend(self.data.to_series(index))[1]

    def build(self, columns: Columns, keep: bool) -> Any:
        import polars

        built = polars.DataFrame(_table(columns))
        return self.data.hstack(built) if keep else built


class _Arrow(Frame):
    def __init__(self, data: Any) -> None:
        rows, names, self.columns = _core.read_arrow(data)
        if names is None:
            raise TypeError("this is one column; give it a name, as in {'price': column}")
        super().__init__(data, names, rows)

    def column(self, index: int) -> object:
        return self.columns[index]

    def build(self, columns: Columns, keep: bool) -> Any:
        family = _family(type(self.data))
        if family in ("pyarrow.RecordBatch", "pyarrow.Table"):
            import pyarrow

            built = pyarrow.RecordBatchReader.from_stream(_table(columns)).read_next_batch()
            kept = self.data.select(range(len(self.names) if keep else 0))
            schema = pyarrow.schema([*kept.schema, *built.schema])
            return self.data.from_arrays(kept.columns + built.columns, schema=schema)
        if keep:
            raise Error("a stream is read only once; to keep its columns, pass pyarrow.table(it)")
        if family == "pyarrow.RecordBatchReader":
            return self.data.from_stream(_table(columns))
        if family.startswith("duckdb."):
            import duckdb

            return duckdb.from_arrow(_table(columns))
        return _table(columns)

    def build_one(self, name: str, column: Column) -> Any:
        built = self.build({name: column}, keep=False)
        return built.column(0) if hasattr(built, "column") else built


def frame_of(data: Any) -> Frame | None:
    """None if it is no frame."""
    if type(data) is dict or isinstance(data, Mapping):
        return _Dict(data)
    family = _family(type(data))
    if family == "pandas.DataFrame":
        return _Pandas(data)
    if family == "polars.DataFrame":
        return _Polars(data)
    if family == "numpy.ndarray" and data.dtype.names:
        return _Dict({name: data[name] for name in data.dtype.names})
    return _Arrow(data) if hasattr(type(data), "__arrow_c_stream__") else None


def as_frame(data: Any) -> Frame:
    frame = frame_of(data)
    if frame is None:
        raise TypeError(
            f"a {type(data).__name__} is no frame; pass one of pandas, Polars or Arrow, or a dict"
        )
    return frame
