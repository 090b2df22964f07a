"""A compiled workbook."""

import functools
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from . import _core
from ._frames import Columns, Errors, Frame, as_frame, to_numpy, type_named, with_errors
from ._recipe import Recipe, check_release
from ._settings import seed_or_new
from ._simulation import PERCENTILES, Question, Simulation, Thresholds
from ._values import Error, Progress, warn

Cells = str | Sequence[str] | Mapping[str, str]
Labels = tuple[tuple[str, str], ...]  # Each a column's name and an address.
Kind = TypeVar("Kind", _core.Model, _core.GoalModel, _core.SimulationModel)

_MOST_KEPT = 8


def _labels(cells: Cells) -> Labels:
    if isinstance(cells, Mapping):
        return tuple(cells.items())
    return tuple((cell, cell) for cell in ([cells] if isinstance(cells, str) else cells))


def _find(book: _core.Workbook, labels: Labels) -> tuple[list[_core.Target], list[str]]:
    """The targets, and a name for each of their cells."""
    targets = [book.find(address) for _, address in labels]
    names: list[str] = []
    for (name, address), target in zip(labels, targets, strict=True):
        count = target.area[3] * target.area[4]
        if target.constant:
            raise Error(f"{address} is a named constant, and has no cells")
        if len(names) + count > 2**20:
            raise Error("a model may have at most 1,048,576 inputs, and as many outputs", "limit")
        names += [name] if count == 1 else [f"{name}[{i + 1}]" for i in range(count)]
    if len(set(names)) < len(names):
        raise Error("two columns have the same name")
    return targets, names


class Compiled(NamedTuple):
    core: Any
    inputs: list[str]
    outputs: list[str]


def _compile(
    recipe: Recipe, kind: type[Kind], inputs: Labels, outputs: Labels, vary: Labels = ()
) -> Compiled:
    """Starts from the recipe wherever it runs, so that every process has the same bits."""
    book = recipe.open()
    for address, distribution in vary:
        book.vary(book.find(address), distribution)
    (ins, input_names), (outs, output_names) = _find(book, inputs), _find(book, outputs)
    if not outs:
        raise Error("a model needs an output")
    if kind is _core.GoalModel and (ins[-1].area[3:] != (1, 1) or len(output_names) > 1):
        raise Error("goal seek changes one cell, and has one target")
    return Compiled(kind(book, recipe.settings.on_engine(), ins, outs), input_names, output_names)


_unpickling = threading.Lock()
_unpickled = functools.lru_cache(_MOST_KEPT)(lambda state: Model(*pickle.loads(state)))


def _unpickle(release: str, state: bytes) -> "Model":
    check_release(release)
    with _unpickling:
        return _unpickled(state)


class Model:
    """A workbook as a function, from `Workbook.compile`. Immutable; threads may share it.

    A pickle holds the workbook. A process compiles it when it is first used, however often it
    arrives.
    """

    __module__ = "filldown"

    def __init__(
        self, recipe: Recipe, inputs: Cells, outputs: Cells, types: Mapping[str, type]
    ) -> None:
        self._recipe = recipe
        self._inputs = _labels(inputs)
        self._outputs = _labels(outputs)
        self._types = dict(types)
        self._lock = threading.Lock()
        self._cache: Callable[..., Compiled] = functools.lru_cache(_MOST_KEPT)(
            functools.partial(_compile, recipe)
        )

    def _compiled(self, kind: type[Kind], *cells: Labels) -> Compiled:
        with self._lock:
            return self._cache(kind, *cells)

    @functools.cached_property
    def _scenarios(self) -> Compiled:
        return self._compiled(_core.Model, self._inputs, self._outputs)

    def _trials(self, vary: Labels) -> Compiled:
        varied = _labels([address for address, _ in vary])
        return self._compiled(_core.SimulationModel, varied, self._outputs, vary)

    @functools.cached_property
    def _usual_types(self) -> dict[str, _core.Type]:
        """Those of the workbook's own scenario, for columns that have no values to tell."""
        book = self._recipe.open()
        values = [value for _, cells in self._inputs for value in book.read(book.find(cells))]
        core, inputs, outputs = self._scenarios
        columns, _ = core.run(inputs, values, 1, 0, 0, 1, None)
        types = (column.type or _core.Type.number for column in columns)
        return dict(zip(outputs, types, strict=True))

    def _output_index(self, name: str) -> int:
        if name not in self.outputs:
            raise Error(f"there is no output named {name!r}; they are {self.outputs}")
        return self.outputs.index(name)

    @property
    def inputs(self) -> list[str]:
        """The names of the columns that it takes."""
        return list(self._scenarios.inputs)

    @property
    def outputs(self) -> list[str]:
        """The names of the columns that it gives."""
        return list(self._scenarios.outputs)

    def __call__(
        self,
        frame: Any,
        *,
        keep: bool = False,
        errors: Errors = "null",
        seed: int | None = None,
        first: int = 0,
        threads: int = 0,
        progress: Progress | None = None,
    ) -> Any:
        """Runs a scenario for each row, and returns the outputs as a frame of the same kind.

        A dict of single values gives one of single values. An iterator of frames gives an iterator,
        as Spark's `mapInArrow` wants.

        Args:
            keep: Puts the frame's own columns before the outputs.
            errors: A cell error is a null. "column" adds `NAME_error` for each output, with texts
                such as `#N/A`. "raise" raises `Error` at the first.
            seed, first: Row i has the random numbers of trial `first + i` with this seed. By
                default the seed is new in each call.
            threads: 0 means one for each core.
            progress: Called now and then with the rows that are done, and their total.
        """
        seed = seed_or_new(seed)
        if hasattr(frame, "__next__") and not hasattr(frame, "__arrow_c_stream__"):
            return self._run_each(frame, first, keep, errors, seed, threads, progress)
        return self._run(as_frame(frame), first, keep, errors, seed, threads, progress)

    def _run_each(self, frames: Iterator[Any], first: int, *options: Any) -> Iterator[Any]:
        for frame in map(as_frame, frames):
            yield self._run(frame, first, *options)
            first += frame.rows

    def _run(
        self,
        frame: Frame,
        first: int,
        keep: bool,
        errors: Errors,
        seed: int,
        threads: int,
        progress: Progress | None,
    ) -> Any:
        core, inputs, outputs = self._scenarios
        lent = frame.named(inputs)
        found, lines = core.run(inputs, lent, frame.rows, first, seed, threads, progress)
        columns = {}
        for name, column in zip(outputs, found, strict=True):
            if name in self._types:
                column.cast(type_named(self._types[name]))
            elif not column.has_values:
                column.cast(self._usual_types[name])
            columns[name] = column
        return _finish(frame, with_errors(columns, errors), lines, keep)

    def solve(
        self,
        frame: Any,
        goal: float | str,
        *,
        change: str,
        target: str | None = None,
        low: float = -sys.float_info.max,
        high: float = sys.float_info.max,
        tolerance: float = 0,
        keep: bool = False,
        errors: Errors = "null",
        threads: int = 0,
        progress: Progress | None = None,
    ) -> Any:
        """Goal seek for each row. Returns a frame whose column `change` has the values found.

        A row with no solution is the error #N/A, and a warning says why.

        Args:
            frame: Has the model's inputs, but for `change`.
            goal: What the target is to reach: a number, or the name of a column.
            change: An input, or the address of any other cell.
            target: An output; needed if there are several.
            low, high: Bounds on the changing cell.
            tolerance: How far from the goal is near enough, if the target cannot come nearer.
        """
        if target is None and len(self._outputs) > 1:
            raise Error("the model has several outputs, so name the target")
        others = dict(self._inputs)
        changing = (change, others.pop(change, change))
        aim = (target, dict(self._outputs).get(target, target)) if target else self._outputs[0]
        core, inputs, _ = self._compiled(_core.GoalModel, (*others.items(), changing), (aim,))
        rows = as_frame(frame)
        lent = rows.named(inputs[:-1])
        lent += rows.named([goal]) if isinstance(goal, str) else [float(goal)]
        column, lines, why = core.solve(
            [*inputs[:-1], str(goal)], lent, rows.rows, low, high, tolerance, threads, progress
        )
        if why and errors == "raise":
            raise Error(why)
        lines += [why] if why else []
        return _finish(rows, with_errors({change: column}, errors), lines, keep)

    def simulate(
        self,
        trials: int,
        *,
        seed: int | None = None,
        vary: Mapping[str, str] | None = None,
        percentiles: Sequence[float] = PERCENTILES,
        thresholds: Thresholds | None = None,
        samples: bool = False,
        threads: int = 0,
        progress: Progress | None = None,
    ) -> Simulation:
        """Draws the workbook's random cells anew in each trial, and sums up each output.

        The inputs are as the workbook has them.

        Args:
            seed: By default it is new. The result has it.
            vary: For some inputs or other cells, a formula or one of `normal(mean, deviation)`,
                `lognormal(mean, deviation)`, `uniform(least, most)`, `discrete(values, weights)`,
                `triangular(least, likeliest, most)` and `pert(least, likeliest, most)`.
            percentiles: From 0 to 100.
            thresholds: For some outputs, values below and above which to count the trials.
            samples: Keeps every trial, in NumPy arrays.
        """
        varied, question = self._question(trials, seed, vary, percentiles, thresholds)
        core = self._trials(varied).core
        found, columns = core.simulate(question.options(), samples, threads, progress)
        return question.answer(found, [to_numpy(column) for column in columns])

    def _question(
        self,
        trials: int,
        seed: int | None,
        vary: Mapping[str, str] | None,
        percentiles: Sequence[float],
        thresholds: Thresholds | None,
    ) -> tuple[Labels, Question]:
        inputs = dict(self._inputs)
        varied = tuple((inputs.get(name, name), text) for name, text in (vary or {}).items())
        core, names, outputs = self._trials(varied)
        names = [{address: name for name, address in self._inputs}.get(n, n) for n in names]
        limits = [
            (self._output_index(name), value)
            for name, values in (thresholds or {}).items()
            for value in (values if hasattr(values, "__iter__") else [values])
        ]
        if not 1 <= trials <= 10**12 or trials != int(trials):
            raise Error("a simulation has a whole number of trials from 1 to 10**12", "limit")
        names += core.varied()[len(names) :]
        return varied, Question(
            int(trials), seed_or_new(seed), list(percentiles), limits, outputs, names
        )

    @functools.cached_property
    def _state(self) -> bytes:
        return pickle.dumps((self._recipe, dict(self._inputs), dict(self._outputs), self._types))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (_core.__version__, self._state)

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(dict(each)) for each in (self._inputs, self._outputs))
        return f"<filldown.Model ({inputs}) -> ({outputs})>"


def _finish(frame: Frame, columns: Columns, warnings: list[str], keep: bool) -> Any:
    if warnings:
        warn(warnings)
    if keep:
        frame.check_has_none(columns)
    return frame.build(columns, keep)
