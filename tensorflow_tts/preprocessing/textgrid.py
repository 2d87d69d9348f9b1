"""Praat's TextGrid files, in the long and the short form.

Both forms are the same sequence of numbers and quoted strings. The long one adds names between
them, which a reader passes over.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

_VALUE = re.compile(r'"((?:[^"]|"")*)"|![^\r\n]*|([^\s="]+)')
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
# Aligners round times, so neighbours may overlap by this many seconds.
_ROUNDING = 0.002


class Interval(NamedTuple):
    """A label and its span in seconds."""

    start: float
    end: float
    label: str


class TextGrid(NamedTuple):
    """The end time of a grid, and its interval tiers by name."""

    end: float
    tiers: dict[str, list[Interval]]


class _Values:
    def __init__(self, text: str) -> None:
        self._values = self._scan(text)

    @staticmethod
    def _scan(text: str) -> Iterator[str | float]:
        for match in _VALUE.finditer(text):
            quoted, bare = match.groups()
            if quoted is not None:
                yield quoted.replace('""', '"').strip()
            elif bare and _NUMBER.fullmatch(bare):
                yield float(bare)

    def text(self) -> str:
        value = next(self._values, None)
        if not isinstance(value, str):
            raise ValueError("it is cut short, or a label is missing")
        return value

    def number(self) -> float:
        value = next(self._values, None)
        if not isinstance(value, float) or not math.isfinite(value):
            raise ValueError("it is cut short, or a number is missing")
        return value


def parse_textgrid(text: str) -> TextGrid:
    """Read a grid's interval tiers. Raises ValueError with the cause if it is damaged."""
    if "ooTextFile" not in text[:200]:
        raise ValueError("it is not a TextGrid saved as text")
    values = _Values(text)
    _file_type, _object_class = values.text(), values.text()
    _start, end = values.number(), values.number()
    tiers = {}
    for _ in range(int(values.number())):
        kind, name = values.text(), values.text()
        _start, _end, count = values.number(), values.number(), int(values.number())
        if kind == "IntervalTier":
            tiers[name] = [
                Interval(values.number(), values.number(), values.text()) for _ in range(count)
            ]
            _check_order(name, tiers[name], end)
        else:
            for _ in range(count):
                _time, _mark = values.number(), values.text()
    return TextGrid(end, tiers)


def _check_order(name: str, intervals: list[Interval], grid_end: float) -> None:
    reached = 0.0
    for start, end, _ in intervals:
        if not reached - _ROUNDING <= start <= end <= grid_end + _ROUNDING:
            raise ValueError(f"the intervals of tier {name!r} are out of order at {start:g} s")
        reached = end
