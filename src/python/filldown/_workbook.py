"""Opening, editing, reading and saving."""

import datetime as dt
import os
import pickle
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _core
from ._evaluate import evaluate
from ._model import Cells, Model
from ._recipe import Edit, Recipe, check_release
from ._settings import Backend, Settings, seed_or_new
from ._values import Error, Progress, days_since_1970, warn

_FORMATS = (".csv", ".fods", ".ods", ".xls", ".xlsm", ".xlsx")


def open(
    path: str | os.PathLike[str],
    *,
    iterate: bool = False,
    now: dt.date | None = None,
    backend: Backend = "auto",
) -> "Workbook":
    """Reads an .xlsx, .xlsm, .ods or .fods file, which is not needed afterwards.

    Args:
        iterate: Calculates circular references even if the file does not ask for that.
        now: For TODAY and NOW. By default, the moment of this call.
    """
    file = Path(path).absolute()
    if file.exists() and not file.is_file():
        raise Error(f"{file} is not a regular file", "unsupported")
    settings = Settings(backend, days_since_1970(now), iterate)
    return Workbook(Recipe(file.read_bytes(), str(file), settings))


def _unpickle(release: str, state: bytes) -> "Workbook":
    check_release(release)
    return Workbook(*pickle.loads(state))


def _is_many(value: Any) -> bool:
    return hasattr(value, "__iter__") and not isinstance(value, str | bytes | Mapping)


def _flattened(value: Any, rows: int, columns: int) -> list[Any]:
    """Row by row. One row or one column may be written either way."""
    if hasattr(value, "to_numpy") and getattr(value, "ndim", 2) == 2:
        value = value.to_numpy()
    lines = [list(line) if _is_many(line) else [line] for line in value]
    flat = [each for line in lines for each in line]
    is_line = min(rows, columns) == 1 and len(flat) == rows * columns
    if not is_line and [len(line) for line in lines] != [columns] * rows:
        raise Error(f"the range has {rows} rows and {columns} columns, and the values do not")
    return flat


class Workbook:
    """A workbook, from `filldown.open`. Threads may share it, and it can be pickled.

    An address is such as `Inputs!B2` or `Data!A1:C9`, or is a defined name or a table.
    """

    __module__ = "filldown"

    def __init__(self, recipe: Recipe, seed: int | None = None, trial: int = 0) -> None:
        self._start = recipe
        self._edits: dict[object, Edit] = {}
        self._barriers = 0
        self._draw = (seed_or_new(seed), trial)
        self._lock = threading.RLock()
        self._reopen()

    def _recipe(self) -> Recipe:
        with self._lock:
            return self._start._replace(edits=(*self._start.edits, *self._edits.values()))

    def _reopen(self) -> None:
        self._book = self._recipe().open()
        self._process = os.getpid()
        self._is_dirty = True

    def _edit(self, address: str, method: str, *arguments: Any) -> None:
        edit = Edit(method, address, arguments)
        with self._lock:
            area = self._book.find(address).area
            edit.apply(self._book)
            self._is_dirty = True
            # A loop that sets cells keeps only their last values. For other edits, order matters.
            is_barrier = method != "assign" or area[3:] != (1, 1)
            self._barriers += is_barrier
            self._edits[self._barriers, area] = edit
            self._barriers += is_barrier

    def _calculate(self, progress: Progress | None = None) -> None:
        if self._is_dirty:
            lines = self._book.recalculate(self._start.settings.on_engine(*self._draw), progress)
            warn(lines)
            self._is_dirty = False

    def __getitem__(self, address: str) -> Any:
        """A cell's value, or a range's as a list of rows. Recalculates what is out of date.

        A value is a float, a bool, a str, a `CellError`, None for a blank, or a date or datetime if
        the cell has such a format.
        """
        with self._lock:
            target = self._book.find(address)
            if target.constant:
                return evaluate(self._book.entry(target))
            self._calculate()
            values = self._book.read(target)
        if len(values) == 1:
            return values[0]
        width = target.area[4]
        return [values[first : first + width] for first in range(0, len(values), width)]

    def __setitem__(self, address: str, value: Any) -> None:
        """Sets a cell or a named constant, or fills a range. A str that starts with = is a formula.

        A range also takes a list of rows, whose texts are never formulas.
        """
        if isinstance(value, str) and value.startswith("="):
            return self.enter(address, value)
        with self._lock:
            target = self._book.find(address)
            many = _flattened(value, *target.area[3:]) if _is_many(value) else [value]
            values = [_core.cell_value(each, self._book.epoch) for each in many]
            if not target.constant:
                return self._edit(address, "assign", values)
            (one,) = values
            self.enter(
                address, f"'{one}" if isinstance(one, str) else "" if one is None else f"={one}"
            )

    __iter__ = None

    def enter(self, address: str, typed: str, *, spill: bool = False) -> None:
        """Does what typing does: `5%` is a number, and `'=` a text. `spill` is for arrays."""
        self._edit(address, "enter", typed, spill)

    def vary(self, address: str, distribution: str) -> None:
        """Makes a cell random, as `vary` of `Model.simulate` does."""
        self._edit(address, "vary", distribution)

    def formula(self, address: str) -> str | None:
        """The formula in a cell, with its `=`."""
        with self._lock:
            return self._book.formula(address)

    @property
    def sheet_names(self) -> list[str]:
        return self._book.sheet_names()

    def recalculate(
        self, *, seed: int | None = None, trial: int = 0, progress: Progress | None = None
    ) -> None:
        """Recalculates now, with new random numbers, or with those of one trial of a simulation."""
        with self._lock:
            self._draw = (seed_or_new(seed), trial)
            self._is_dirty = True
            self._calculate(progress)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Recalculates, and writes the file in the format that it had, whole or not at all."""
        own, wanted = (Path(name).suffix.lower() for name in (self._start.path, path))
        if own != wanted and own in _FORMATS and wanted in _FORMATS:
            raise Error(f"the workbook can be saved only as {own}", "unsupported")
        if b"\0" in os.fsencode(path):
            raise ValueError("embedded null byte")
        with self._lock:
            # Forked processes would share their position in the opened file.
            if self._process != os.getpid():
                self._reopen()
            self._calculate()
            self._book.save(os.fsencode(path))

    def compile(
        self, inputs: Cells = (), outputs: Cells = (), *, types: Mapping[str, type] | None = None
    ) -> Model:
        """A model of the workbook with its edits so far, which later edits do not change.

        Args:
            inputs, outputs: Addresses, which also name the columns; or a dict from column names to
                addresses. A range has a column for each cell, row by row: `flows[1]`, `flows[2]`.
            types: For some outputs, one of float, bool, str, datetime.date and datetime.datetime.
                Otherwise the values and the cell's format decide.
        """
        model = Model(self._recipe(), inputs, outputs, types or {})
        if strays := set(types or ()) - set(model.outputs):
            raise Error(f"there is no output named {strays.pop()!r}; they are {model.outputs}")
        return model

    def solve(self, target: str, goal: float, *, change: str, **options: Any) -> float:
        """The value of `change` at which `target` reaches `goal`. If there is none, it raises.

        The workbook does not change. The options are those of `Model.solve`.
        """
        model = Model(self._recipe(), (), [target], {})
        return float(model.solve({}, goal, change=change, errors="raise", **options)[change])

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (_core.__version__, pickle.dumps((self._recipe(), *self._draw)))

    def __repr__(self) -> str:
        return f"<filldown.Workbook {self._start.path!r}>"
