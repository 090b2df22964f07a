"""Failures, and the values that the compiled module does not convert by itself."""

import datetime as dt
import decimal
import numbers
import os
import sys
import warnings
import zoneinfo
from collections.abc import Callable, Iterable
from typing import Any

from . import _core

Progress = Callable[[int, int], object]

_1970 = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)
_DAY = dt.timedelta(days=1)


class Error(ValueError):
    """Filldown refused something.

    `cause` is "malformed", "unknown_function", "argument_count", "unsupported", "limit" or
    "system". If a formula is at fault, `position` is an index into the text `formula`.
    """

    __module__ = "filldown"

    def __init__(
        self,
        message: str,
        cause: str = "malformed",
        formula: str | None = None,
        position: int | None = None,
    ) -> None:
        super().__init__(message)
        self.cause = cause
        self.formula = formula
        self.position = position

    def __str__(self) -> str:
        if self.formula is None or self.position is None:
            return super().__str__()
        start = max(self.position - 60, 0)
        shown = self.formula[start : start + 100].replace("\n", " ")
        return f"{super().__str__()}\n  {shown}\n  {' ' * (self.position - start)}^"


class CalculationWarning(UserWarning):
    """A formula could not be calculated, or a calculation did not settle."""

    __module__ = "filldown"


def refusal(message: bytes, cause: str, formula: str | None, offset: int) -> Error:
    position = None if formula is None else len(formula.encode()[:offset].decode(errors="ignore"))
    return Error(message.decode(errors="replace"), cause, formula, position)


def warn(lines: Iterable[str]) -> None:
    """Blames the first caller outside this package."""
    for line in lines:
        level = 1
        while os.path.dirname(sys._getframe(level - 1).f_code.co_filename) == _FOLDER:
            level += 1
        warnings.warn(line, CalculationWarning, stacklevel=level)


_FOLDER = os.path.dirname(__file__)


def simplified(value: Any, epoch: _core.Epoch) -> object:
    """One step towards a float, an int, a bool, a str, a `CellError` or None; if there is one."""
    kind = type(value)
    if kind.__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, dt.datetime):
        return _core.serial_of((value.replace(tzinfo=None) - _1970) // _MICROSECOND, epoch)
    if isinstance(value, dt.date):
        return dt.datetime.combine(value, dt.time())
    if isinstance(value, dt.time):
        return dt.datetime.combine(_1970, value, tzinfo=None) - _1970
    if isinstance(value, dt.timedelta):
        return value / _DAY
    if kind.__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        exact = {"M": "M8[us]", "m": "m8[us]", "f": "f8"}.get(value.dtype.kind)
        return (value.astype(exact) if exact else value).item()
    if isinstance(value, numbers.Integral) or (
        isinstance(value, decimal.Decimal) and value.as_tuple().exponent == 0
    ):
        return int(value)
    if isinstance(value, numbers.Real | decimal.Decimal):
        return float(value)
    return value


def date_of(microseconds: int, with_time: bool) -> dt.date:
    moment = _1970 + microseconds * _MICROSECOND
    return moment if with_time else moment.date()


def days_since_1970(now: dt.date | None) -> float:
    now = now or dt.datetime.now()
    if not isinstance(now, dt.datetime):
        now = dt.datetime.combine(now, dt.time())
    return (now.replace(tzinfo=None) - _1970) / _DAY


def offsets_of(zone_name: str) -> Callable[[int], int]:
    """For Arrow's name of a time zone: from seconds since 1970 to the zone's offset in seconds."""
    fixed = zone_name.startswith(("+", "-"))
    zone = dt.datetime.strptime(zone_name, "%z").tzinfo if fixed else zoneinfo.ZoneInfo(zone_name)

    def offset_at(second: int) -> int:
        within_calendar = min(max(second, -6 * 10**10), 25 * 10**10)
        offset = dt.datetime.fromtimestamp(within_calendar, zone).utcoffset()
        return int(offset.total_seconds()) if offset else 0

    return offset_at
