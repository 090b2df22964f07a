"""Spreadsheet formulas and whole workbooks, calculated over data frames.

`evaluate` fills a formula down a frame. `open` gives a `Workbook`, and compiling that gives a
`Model`, which runs, simulates and solves. `filldown.dask` spreads a model over a cluster.
"""

import importlib
from types import ModuleType

from ._core import CellError, __version__
from ._evaluate import evaluate
from ._model import Model
from ._simulation import Histogram, Simulation, Summary
from ._values import CalculationWarning, Error
from ._workbook import Workbook
from ._workbook import open as open  # Not in __all__, where it would hide the built-in.

__all__ = [
    "CalculationWarning",
    "CellError",
    "Error",
    "Histogram",
    "Model",
    "Simulation",
    "Summary",
    "Workbook",
    "__version__",
    "evaluate",
]


def __getattr__(name: str) -> ModuleType:
    if name == "dask":
        return importlib.import_module(".dask", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
