"""A workload's data and Filldown's answers, which every peer is given and held against."""

import csv
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .setting import BUILD, THREADS, json_lines, tool


def to_array(fields: tuple[str, ...]) -> Any:
    """Numbers, with NaN for a blank; or texts."""
    try:
        return np.array([float(field or math.nan) for field in fields])
    except ValueError:
        return np.array(fields)


@dataclass
class Sheet:
    name: str
    rows: int
    inputs: dict[str, Any]
    answers: dict[str, Any]

    @classmethod
    def make(cls, name: str, rows: int, folder: Path) -> "Sheet":
        options = [f"--rows={rows}", "--backend=cpu", "--seconds=0", f"--save={folder}"]
        json_lines(BUILD / "filldown-bench", name, *options)
        formulas = tool("workloads").FORMULAS[name]
        sheet = cls(name, rows, {}, {})
        with (folder / f"{name}.tsv").open() as file:
            columns = list(zip(*csv.reader(file, delimiter="\t"), strict=True))
        for column in columns:
            letter, values = column[0], to_array(column[1:])
            end = next(row for row in reversed(range(len(column))) if column[row])
            if letter in formulas:
                sheet.answers[letter] = values[:rows]
            elif end > 0:
                # A lookup table keeps its own length; other columns may end in blanks.
                is_table = name.startswith("vlookup") and letter != "A"
                sheet.inputs[letter] = values[: end if is_table else max(end, rows)]
        return sheet

    @property
    def cells(self) -> int:
        return self.rows * len(self.answers)

    def lend_to(self, module: Any) -> Any:
        """Makes a tool use this data instead of drawing its own."""
        module.inputs = lambda *_: dict(self.inputs)
        return module

    def write_xlsx(self, folder: Path) -> Path:
        path = folder / f"{self.name}_{self.rows}.xlsx"
        self.lend_to(tool("workloads")).write(str(path), self.name, self.rows, 0)
        return path

    def time(self, backend: str) -> Any:
        options = [f"--rows={self.rows}", f"--backend={backend}", f"--threads={THREADS}", "--json"]
        return json_lines(BUILD / "filldown-bench", self.name, *options)[0]

    def disagreements(self, peer: str, values: Any) -> int:
        """In the last formula column. Peers round halves differently, so a few are allowed."""
        ours = list(self.answers.values())[-1]
        if ours.dtype.kind == "U":
            same = ours == np.array(values, dtype=str)
        else:
            same = np.isclose(np.array(values, dtype=float), ours, rtol=1e-7, atol=1e-9)
        count = int(np.count_nonzero(~same))
        if count > self.rows / 100:
            sys.exit(f"{self.name}: {peer} disagrees in {count} of {self.rows} rows")
        return count
