"""Times Formualizer or IronCalc on a workbook, in a process of its own that can be stopped.

usage: python_engines.py ENGINE FILE ROWS INPUT_COLUMNS RESULT_COLUMN
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import Any


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def formualizer(path: str, rows: range, inputs: list[int], result: int) -> tuple[float, list[Any]]:
    """Its first run also builds a graph, so the inputs are written again for a warm one."""
    book = importlib.import_module("formualizer").load_workbook(path)
    (sheet,) = book.sheet_names
    first = seconds_of(book.evaluate_all)
    for column in inputs:
        values = [[book.get_value(sheet, row, column)] for row in rows]
        book.set_values_batch(sheet, rows[0], column, values)
    warm = seconds_of(book.evaluate_all)
    return min(first, warm), [book.get_value(sheet, row, result) for row in rows]


def ironcalc(path: str, rows: range, _: list[int], result: int) -> tuple[float, list[Any]]:
    model = importlib.import_module("ironcalc").load_from_xlsx(path)
    best = min(seconds_of(model.evaluate) for _ in range(2))
    return best, [model.get_cell_value(0, row, result) for row in rows]


def main() -> None:
    engine, path, rows, inputs, result = sys.argv[1:]
    columns = [ord(letter) - ord("A") + 1 for letter in inputs + result]
    run = {"Formualizer": formualizer, "IronCalc": ironcalc}[engine]
    seconds, values = run(path, range(2, int(rows) + 2), columns[:-1], columns[-1])
    print(json.dumps({"seconds": seconds, "values": values}, default=lambda _: None))


if __name__ == "__main__":
    main()
