"""The results of a simulation, and how a terminal and a notebook show them."""

import html
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import _core
from ._values import warn

PERCENTILES = (1, 5, 25, 50, 75, 95, 99)
Thresholds = Mapping[str, Any]

_MOST_DRAWN = 12


class Histogram(NamedTuple):
    """Bins that include their lower edge. `below` and `above` count the far tails."""

    edges: list[float]
    counts: list[int]
    below: int
    above: int


@dataclass(frozen=True)
class Summary:
    """Of the trials in which one output is a number. A figure that needs more of them is None.

    Attributes:
        numbers, errors, others: Counts of trials. The others are texts and blanks.
        min_trial, max_trial: For `Workbook.recalculate`.
        percentiles: Exact, as PERCENTILE.INC has them.
        thresholds: For each value, how many trials were below it and how many above.
        correlations: Spearman's, with each random cell, over up to 100,000 trials.
    """

    numbers: int
    errors: int
    others: int
    mean: float | None
    stdev: float | None
    standard_error: float | None
    min: float | None
    max: float | None
    min_trial: int
    max_trial: int
    percentiles: dict[float, float | None]
    thresholds: dict[float, tuple[int, int]]
    correlations: dict[str, float | None]
    histogram: Histogram


def _shown(figure: float | None) -> str:
    if figure is None:
        return ""
    return f"{figure:,.0f}" if 1e6 <= abs(figure) < 1e15 else f"{figure:,.6g}"


def _drawing(name: str, histogram: Histogram) -> str:
    edges, counts, _, _ = histogram
    width, tallest = 400 / len(counts), max(*counts, 1)
    bars = "".join(
        f'<rect x="{i * width:.1f}" y="{120 - 100 * count / tallest:.1f}" width="{width * 0.9:.1f}"'
        f' height="{100 * count / tallest:.1f}" fill="#4c78a8">'
        f"<title>{_shown(edges[i])} to {_shown(edges[i + 1])}: {count:,}</title></rect>"
        for i, count in enumerate(counts)
    )
    return (
        '<svg width="400" height="140" font-size="12" fill="currentColor" style="margin: 1em">'
        f'<text y="12" font-weight="bold">{html.escape(name)}</text>{bars}'
        f'<text y="135">{_shown(edges[0])}</text>'
        f'<text x="400" y="135" text-anchor="end">{_shown(edges[-1])}</text></svg>'
    )


@dataclass(frozen=True, repr=False)
class Simulation(Mapping[str, Summary]):
    """A `Summary` for each output, by name. `samples` has every trial, if they were asked for."""

    trials: int
    seed: int
    outputs: dict[str, Summary]
    samples: dict[str, Any] = field(compare=False)

    def __getitem__(self, name: str) -> Summary:
        return self.outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outputs)

    def __len__(self) -> int:
        return len(self.outputs)

    def _table(self) -> list[list[str]]:
        """A column for each output."""
        figures: list[dict[str, float | None]] = [
            {"mean": each.mean, "standard error": each.standard_error, "stdev": each.stdev}
            | {"min": each.min}
            | {f"p{rank:g}": value for rank, value in each.percentiles.items()}
            | {"max": each.max, "errors": each.errors}
            | ({"not numbers": each.others} if each.others else {})
            | {
                f"share above {x:g}": above / each.numbers if each.numbers else None
                for x, (_, above) in each.thresholds.items()
            }
            for each in self.values()
        ]
        labels = dict.fromkeys(label for each in figures for label in each)
        rows = [[label, *(_shown(each.get(label)) for each in figures)] for label in labels]
        return [["", *self], *rows]

    def _title(self) -> str:
        return f"{self.trials:,} trials, seed {self.seed}"

    def __repr__(self) -> str:
        table = self._table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = (
            "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for label, *cells in table
        )
        return "\n".join([self._title(), *lines])

    def _repr_html_(self) -> str:
        rows = "".join(
            "<tr>"
            + "".join(
                f"<td>{cell}</td>" if row and column else f"<th>{html.escape(cell)}</th>"
                for column, cell in enumerate(cells)
            )
            + "</tr>"
            for row, cells in enumerate(self._table())
        )
        drawn = [(name, each.histogram) for name, each in self.items() if each.histogram.counts]
        drawings = "".join(_drawing(*each) for each in drawn[:_MOST_DRAWN])
        return f"<div><table><caption>{self._title()}</caption>{rows}</table>{drawings}</div>"


def _known(figure: float) -> Any:
    return None if math.isnan(figure) else figure


class Question(NamedTuple):
    """What a simulation is asked, wherever it runs."""

    trials: int
    seed: int
    percentiles: list[float]
    thresholds: list[tuple[int, float]]
    outputs: list[str]
    varied: list[str]

    def options(self) -> _core.SimulationOptions:
        return _core.SimulationOptions(self.trials, self.seed, self.percentiles, self.thresholds)

    def answer(self, found: tuple[list[Any], list[str]], samples: Sequence[Any] = ()) -> Simulation:
        rows, lines = found
        warn(lines)
        outputs = {}
        for name, row in zip(self.outputs, rows, strict=True):
            *figures, percentiles, thresholds, correlations, histogram = row
            fields: list[Any] = [
                *map(_known, figures),
                dict(zip(self.percentiles, map(_known, percentiles), strict=True)),
                {value: (below, above) for value, below, above in thresholds},
                dict(zip(self.varied, map(_known, correlations), strict=True)),
                Histogram(*histogram),
            ]
            outputs[name] = Summary(*fields)
        kept = dict(zip(self.outputs + self.varied, samples, strict=False))
        return Simulation(self.trials, self.seed, outputs, kept)
