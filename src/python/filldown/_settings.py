"""Engines, seeds and clocks."""

import functools
import os
import random
from typing import Literal, NamedTuple

from . import _core
from ._values import Error

Backend = Literal["auto", "cpu", "opencl"]

# An engine keeps threads, plans and kernels between calls.
_engine = functools.cache(_core.Engine)
# Not the shared generator, which a program may seed alike in all its workers.
_seeds = random.Random()
os.register_at_fork(after_in_child=_seeds.seed)


def seed_or_new(seed: int | None) -> int:
    if seed is None:
        return _seeds.getrandbits(48)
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
