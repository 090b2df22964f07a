"""All that it takes to make a workbook again, in any process."""

import os
from typing import Any, NamedTuple

from . import _core
from ._settings import Settings
from ._values import Error


class Edit(NamedTuple):
    method: str  # Of `_core.Workbook`.
    address: str
    arguments: tuple[Any, ...]

    def apply(self, book: _core.Workbook) -> None:
        getattr(book, self.method)(book.find(self.address), *self.arguments)


class Recipe(NamedTuple):
    contents: bytes
    path: str
    settings: Settings
    edits: tuple[Edit, ...] = ()

    def open(self) -> _core.Workbook:
        book = _core.Workbook.open(self.contents, os.fsencode(self.path))
        for edit in self.edits:
            edit.apply(book)
        return book


def check_release(release: str) -> None:
    if release != _core.__version__:
        raise Error(
            f"this was pickled by filldown {release}, and this process has {_core.__version__}, "
            "which may give other results; install one release everywhere, and compile it again",
            "unsupported",
        )
