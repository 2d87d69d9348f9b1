"""Reading Praat's TextGrid files, in the long and the short form."""

import math
import re
from typing import NamedTuple

from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr

# Aligners round times, so neighbours may overlap by this many seconds.
_ROUNDING = 0.002
# The number of intervals that a tier declares, which follows its name, start and end.
_DECLARED_SIZE = re.compile(r'"IntervalTier"\s+(?:.*\n){3}\D*(\d+)')


class Interval(NamedTuple):
    """A label and its span in seconds."""

    start: float
    end: float
    label: str


class TextGrid(NamedTuple):
    """The end time of a grid, and its interval tiers by name."""

    end: float
    tiers: dict[str, list[Interval]]


def parse_textgrid(text: str) -> TextGrid:
    """Read a grid's interval tiers. Raises ValueError with the cause if it is damaged."""
    if "ooTextFile" not in text[:200]:
        raise ValueError("it is not a TextGrid saved as text")
    try:
        grid = parseTextgridStr(text.strip() + "\n", includeEmptyIntervals=True)
    except (PraatioException, ValueError, IndexError):
        raise ValueError("it is cut short, or a time or a label is missing") from None
    found = [tier for tier in grid["tiers"] if tier["class"] == "IntervalTier"]
    # praatio returns the first part of a truncated file without complaint.
    if [len(tier["entries"]) for tier in found] != list(map(int, _DECLARED_SIZE.findall(text))):
        raise ValueError("it is cut short, or an interval is missing")
    tiers = {}
    for tier in found:
        name, reached = tier["name"], 0.0
        tiers[name] = [Interval(float(a), float(b), label) for a, b, label in tier["entries"]]
        for start, end, _ in tiers[name]:
            if not reached - _ROUNDING <= start <= end <= grid["xmax"] + _ROUNDING < math.inf:
                raise ValueError(f"the intervals of tier {name!r} are out of order at {start:g} s")
            reached = end
    return TextGrid(grid["xmax"], tiers)
