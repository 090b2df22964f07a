"""Draws the comparison as an SVG: a row for each workload, on a logarithmic axis."""

import math
from typing import Any

from .engines import ENGINES

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 120, 30, 64, 22
OURS, ARRAYS = "Filldown", "Best array library"
COLOURS = {
    OURS: "#0072b2",
    ARRAYS: "#e69f00",
    "LibreOffice": "#009e73",
    "Formualizer": "#cc79a7",
    "IronCalc": "#777777",
}


def points_of(records: list[dict[str, Any]]) -> dict[str, dict[str, float]]:
    """By workload and series. Only the workloads that an array library can run have a row."""
    rows: dict[str, dict[str, float]] = {}
    for record in sorted(records, key=lambda each: each["peer"] in ENGINES):
        name, peer, cost = record["workload"], record["peer"], record["peer_ns_per_cell"]
        if peer in COLOURS and name in rows:
            rows[name][peer] = cost
        elif record["kind"] == "arrays":
            row = rows.setdefault(name, {OURS: record["ns_per_cell"]})
            row[ARRAYS] = min(cost, row.get(ARRAYS, cost))
    return rows


def draw(records: list[dict[str, Any]]) -> str:
    rows = points_of(records)
    costs = [cost for row in rows.values() for cost in row.values()]
    low, high = math.floor(math.log10(min(costs))), math.ceil(math.log10(max(costs)))
    bottom = TOP + ROW * len(rows)

    def x_of(cost: float) -> int:
        return round(LEFT + (math.log10(cost) - low) / (high - low) * (WIDTH - LEFT - RIGHT))

    def text(x: int, y: int, words: str, anchor: str = "start") -> str:
        return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{words}</text>'

    def dot(x: int, y: int, series: str) -> str:
        return f'<circle cx="{x}" cy="{y}" r="5" fill="{COLOURS[series]}"/>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 24}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(LEFT, 14, "Time for a cell on two CPU cores. Further left is faster."),
    ]
    for index, series in enumerate(COLOURS):
        x = LEFT + 5 + index * 130
        parts += [dot(x, 36, series), text(x + 9, 36, series)]
    for power in range(low, high + 1):
        x = x_of(10**power)
        unit = min(max(power, 0) // 3, 2)
        label = f"{10.0 ** (power - 3 * unit):g} {['ns', 'µs', 'ms'][unit]}"
        parts.append(f'<path d="M{x} {TOP - 12}V{bottom - 6}" stroke="#dddddd"/>')
        parts.append(text(x, bottom + 6, label, "middle"))
    for index, (name, row) in enumerate(rows.items()):
        y = TOP + index * ROW
        parts.append(text(LEFT - 12, y, name, "end"))
        parts.append(f'<path d="M{LEFT} {y}H{WIDTH - RIGHT}" stroke="#eeeeee"/>')
        parts += [dot(x_of(cost), y, series) for series, cost in reversed(row.items())]
    return "\n".join([*parts, "</svg>\n"])
