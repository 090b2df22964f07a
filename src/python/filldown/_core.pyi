"""The compiled module. Only `CellError` and `Table` are for use outside the package."""

import enum
from collections.abc import Callable, Sequence
from typing import Any

__version__: str

_Progress = Callable[[int, int], object] | None
_Found = tuple[list[Any], list[str]]

class CellError(enum.Enum):
    NULL = 1
    DIV0 = 2
    VALUE = 3
    REF = 4
    NAME = 5
    NUM = 6
    NA = 7
    GETTING_DATA = 8
    SPILL = 9
    CONNECT = 10
    BLOCKED = 11
    UNKNOWN = 12
    FIELD = 13
    CALC = 14

class Backend(enum.Enum):
    auto = 0
    cpu = 1
    opencl = 2

class Type(enum.Enum):
    number = 0
    boolean = 1
    text = 2
    date = 3
    datetime = 4
    mixed = 5

class Epoch: ...
class ArrowColumn: ...

class Engine:
    def __init__(self, threads: int, /) -> None: ...

class Setting:
    def __init__(
        self, engine: Engine, backend: Backend, now: float, iterate: bool, seed: int, trial: int, /
    ) -> None: ...

class Column:
    @property
    def type(self) -> Type | None: ...
    @property
    def has_values(self) -> bool: ...
    def cast(self, type: Type, /) -> None: ...
    def errors(self) -> Column: ...
    def first_error(self) -> tuple[int, CellError] | None: ...
    def to_list(self) -> list[Any]: ...
    def doubles(self) -> Any: ...
    def moments(self) -> Any: ...

class Table:
    def __init__(self, names: list[str], columns: list[Column], /) -> None: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

class Target:
    constant: str
    area: tuple[int, int, int, int, int]  # Sheet, row, column, rows and columns.

class Workbook:
    epoch: Epoch
    @staticmethod
    def open(contents: bytes, path: bytes, /) -> Workbook: ...
    def sheet_names(self) -> list[str]: ...
    def find(self, address: str, /) -> Target: ...
    def entry(self, target: Target, /) -> str: ...
    def formula(self, address: str, /) -> str | None: ...
    def read(self, target: Target, /) -> list[Any]: ...
    def assign(self, target: Target, values: list[Any], /) -> None: ...
    def enter(self, target: Target, typed: str, spills: bool, /) -> None: ...
    def vary(self, target: Target, distribution: str, /) -> None: ...
    def recalculate(self, setting: Setting, progress: _Progress, /) -> list[str]: ...
    def save(self, path: bytes, /) -> None: ...

class _Compiled:
    def __init__(
        self, book: Workbook, setting: Setting, inputs: list[Target], outputs: list[Target], /
    ) -> None: ...

class Model(_Compiled):
    def run(
        self,
        names: list[str],
        columns: list[object],
        rows: int,
        first: int,
        seed: int,
        threads: int,
        progress: _Progress,
        /,
    ) -> tuple[list[Column], list[str]]: ...

class GoalModel(_Compiled):
    def solve(
        self,
        names: list[str],
        columns: list[object],
        rows: int,
        low: float,
        high: float,
        tolerance: float,
        threads: int,
        progress: _Progress,
        /,
    ) -> tuple[Column, list[str], str]: ...

class SimulationOptions:
    def __init__(
        self, trials: int, seed: int, ranks: list[float], thresholds: list[tuple[int, float]], /
    ) -> None: ...

class Rounds:
    def round(self) -> tuple[int, int, bytes] | None: ...
    def add(self, tally: bytes, /) -> None: ...

class SimulationModel(_Compiled):
    def varied(self) -> list[str]: ...
    def simulate(
        self, options: SimulationOptions, keeps: bool, threads: int, progress: _Progress, /
    ) -> tuple[_Found, list[Column]]: ...
    def tally(self, plan: bytes, first: int, count: int, threads: int, /) -> bytes: ...
    def start(self, options: SimulationOptions, /) -> Rounds: ...
    def summary(self, rounds: Rounds, /) -> _Found: ...

def serial_of(microseconds: int, epoch: Epoch, /) -> float | CellError: ...
def cell_value(value: object, epoch: Epoch, /) -> float | bool | str | CellError | None: ...
def read_arrow(producer: object, /) -> tuple[int, list[str] | None, list[ArrowColumn]]: ...
def evaluate(
    setting: Setting,
    formula: str,
    frames: Sequence[tuple[str, list[str], int, Callable[[int], object]]],
    constants: dict[str, object],
    threads: int,
    /,
) -> Column: ...
