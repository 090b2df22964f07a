"""Engines, seeds and clocks."""

import functools
import os
from typing import Literal, NamedTuple

from . import _core
from ._values import Error

Backend = Literal["auto", "cpu", "opencl"]

# An engine keeps threads, plans and kernels between calls.
_engine = functools.cache(_core.Engine)


def seed_or_new(seed: int | None) -> int:
    if seed is None:
        return int.from_bytes(os.urandom(6))
    if not 0 <= seed < 2**64:
        raise Error("a seed is a whole number from 0 to 2**64 - 1")
    return seed


class Settings(NamedTuple):
    backend: Backend
    now: float
    iterate: bool = False

    def on_engine(self, seed: int = 0, trial: int = 0, threads: int = 0) -> _core.Setting:
        if self.backend not in _core.Backend.__members__:
            raise Error('the backend is "auto", "cpu" or "opencl"')
        backend = _core.Backend[self.backend]
        return _core.Setting(_engine(threads), backend, self.now, self.iterate, seed, trial)
