"""A formula down a frame."""

import datetime as dt
from collections.abc import Callable, Mapping
from typing import Any

from . import _core
from ._frames import Errors, Frame, as_frame, frame_of, type_named, with_errors
from ._settings import Backend, Settings, seed_or_new
from ._values import Error, days_since_1970


def _as_table(name: str, frame: Frame) -> tuple[str, list[str], int, Callable[[int], object]]:
    folded = [heading.lower() for heading in frame.names]

    def column(index: int) -> object:
        if folded.count(folded[index]) > 1:
            raise Error(f"several columns are named {frame.names[index]!r}, if case is ignored")
        return frame.column(index)

    return name, frame.names, frame.rows, column


def evaluate(
    formula: str,
    frame: Any = None,
    *,
    names: Mapping[str, Any] | None = None,
    type: type | None = None,
    errors: Errors = "null",
    seed: int | None = None,
    now: dt.date | None = None,
    threads: int = 0,
    backend: Backend = "auto",
) -> Any:
    """Calculates a formula for each row, and returns a column of the frame's kind, named `result`.

    `[@price]` is the value in the same row, and `[price]` the whole column. With no frame, the
    result is one value.

    Args:
        names: Constants, and other frames to use as tables, by name.
        type: float, bool, str, datetime.date or datetime.datetime. By default the values decide.
        errors: A cell error is a null. "column" returns a frame that also has `result_error`, with
            texts such as `#N/A`. "raise" raises `Error` at the first.
        seed: For RAND. By default it is new in each call.
        now: For TODAY and NOW.
        threads: 0 means one for each core.
    """
    own = as_frame({} if frame is None else frame)
    tables = [_as_table("", own)]
    constants = {}
    for name, value in (names or {}).items():
        if table := frame_of(value):
            tables.append(_as_table(name, table))
        else:
            constants[name] = value
    setting = Settings(backend, days_since_1970(now)).on_engine(seed_or_new(seed), threads=threads)
    column = _core.evaluate(setting, formula, tables, constants, threads)
    if type is not None:
        column.cast(type_named(type))
    columns = with_errors({"result": column}, errors)
    return own.build(columns, keep=False) if errors == "column" else own.build_one("result", column)
