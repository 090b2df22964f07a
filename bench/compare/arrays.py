"""numexpr, Polars, NumPy and SciPy, beside the library's public API."""

import statistics
from collections.abc import Iterator
from typing import Any

from .setting import tool
from .sheet import Sheet

ROUNDS = 3


def last_column(result: Any) -> Any:
    if isinstance(result, list):  # The result of each step.
        return result[-1]
    if isinstance(result, tuple):  # A filter's output and its state.
        return result[0]
    return result.to_series().to_numpy() if hasattr(result, "to_series") else result


def compare(sheet: Sheet, backend: str) -> Iterator[dict[str, Any]]:
    """The two sides take turns, so that a busy spell of the machine falls on both."""
    peers = sheet.lend_to(tool("time_arrays"))
    jobs = peers.jobs(sheet.name, sheet.rows)
    if not jobs:
        return
    ours: list[float] = []
    theirs: dict[str, list[float]] = {library: [] for library in jobs}
    for _ in range(ROUNDS):
        ours.append(sheet.time(backend)["ns_per_cell"])
        for library, job in jobs.items():
            theirs[library].append(peers.median_seconds(job) * 1e9 / sheet.cells)
    for library, job in jobs.items():
        yield {
            "peer": library,
            "peer_ns_per_cell": statistics.median(theirs[library]),
            "ns_per_cell": statistics.median(ours),
            # A rolling result starts with the windows that are not yet full.
            "disagreements": sheet.disagreements(library, last_column(job())[-sheet.rows :]),
        }
