"""Splitting the lines of a table into fields.

`csv` is given one row at a time. In published corpora a quotation mark is plain text and need not
be closed, and a reader of the whole file would run on into the next rows.
"""

import collections
import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

SEPARATORS = ("|", "\t", ",", ";", ":", " ")
# These also occur in sentences.
PROSE_SEPARATORS = (",", ";")
# These end the id, and all the rest is text.
SINGLE_SEPARATORS = (":", " ")

_SPREADSHEET_SEPARATORS = (",", ";", "\t")
_SAMPLE_LINES = 200
_MAX_LINES_IN_FIELD = 20


class Record(NamedTuple):
    """A row's line number, its fields with any spaces around them, and the line itself.

    A row that could not be split has no fields, and `error` says why.
    """

    number: int
    fields: list[str]
    text: str = ""
    error: str = ""


@dataclass(frozen=True)
class Dialect:
    """How a table was saved.

    Attributes:
        separator: What stands between the columns.
        padding: The separator of a spreadsheet that padded the rows with empty cells, if one did.
        keep_quotes: Whether quotation marks around a field are the author's, not a CSV writer's.
    """

    separator: str
    padding: str = ""
    keep_quotes: bool = False

    def unwrap(self, text: str) -> str:
        """Undo the work of a spreadsheet that took the file for CSV with another separator."""
        if self.padding:
            return self.padding.join(_split(text, self.padding)).rstrip(self.padding)
        if text.startswith('"') and self.separator not in SINGLE_SEPARATORS:
            for outer in _SPREADSHEET_SEPARATORS:
                cells = outer != self.separator and _parse_csv(text, outer)
                if cells and self.separator in cells[0]:
                    return outer.join(cells)
        return text

    def split(self, text: str) -> list[str]:
        """Split an unwrapped row."""
        fields = _split(text, self.separator)
        if self.keep_quotes and not re.search(r'^"|""|\n', text):
            plain = text.split(self.separator)
            return plain if len(plain) == len(fields) else fields
        return fields


def detect_dialect(
    lines: list[str], separator: str | None, names_audio: Callable[[str], bool]
) -> Dialect:
    """Return the dialect that sets apart the most audio names, or else splits the most lines.

    `csv.Sniffer` cannot do this, because it takes the commas and spaces of prose for separators.
    """
    sample = lines[:: max(1, len(lines) // _SAMPLE_LINES)]

    def score(dialect: Dialect) -> tuple[int, int]:
        rows = [dialect.split(dialect.unwrap(line)) for line in sample]
        rows = [[field.strip() for field in row] for row in rows if "".join(row[1:]).strip()]
        if dialect.separator in SINGLE_SEPARATORS:
            # Only an id can be trusted to show these, since any sentence may hold them.
            return sum(names_audio(name) and text[0] not in "|,;" for name, text in rows), 0
        # A pipe or tab on most lines is no accident, however many commas there are.
        weight = 1 if dialect.separator in PROSE_SEPARATORS else 2
        return sum(any(map(names_audio, row)) for row in rows), weight * len(rows)

    candidates = (separator,) if separator else SEPARATORS
    best = max((Dialect(mark, _find_padding(sample, mark)) for mark in candidates), key=score)
    quoted = sum(
        row.startswith('"') or row.rstrip().endswith('"') for row in map(best.unwrap, sample)
    )
    return Dialect(
        best.separator, best.padding, best.separator == "|" and 2 * quoted <= len(sample)
    )


def split_records(
    lines: Iterable[tuple[int, str]], dialect: Dialect, names_audio: Callable[[str], bool]
) -> Iterator[Record]:
    """Split numbered lines into fields. Rows of empty cells are dropped."""
    separator = dialect.separator
    # A line inside a quoted field has no pipe, and does not open with a numbered id.
    id_pattern = r'[^"|]*\|' if separator == "|" else rf'[^\s"]*\d[^\s"]*{separator}'

    def is_continuation(text: str) -> bool:
        fields = (field.strip(' "') for field in text.split(separator))
        return not re.match(id_pattern, text[:300]) and not any(map(names_audio, fields))

    source = ((number, dialect.unwrap(text)) for number, text in lines)
    ahead = collections.deque(itertools.islice(source, _MAX_LINES_IN_FIELD))
    while ahead:
        number, text = ahead.popleft()
        if text.count('"') % 2 and not _parse_csv(text, separator):
            following = list(itertools.takewhile(is_continuation, (line for _, line in ahead)))
            for count in range(1, len(following) + 1):
                if _parse_csv(joined := "\n".join([text, *following[:count]]), separator):
                    text, ahead = joined, collections.deque(list(ahead)[count:])
                    break
        ahead.extend(itertools.islice(source, _MAX_LINES_IN_FIELD - len(ahead)))
        fields = dialect.split(text)
        if "".join(fields).strip():
            yield Record(number, fields, text)


def rejoin_clauses(fields: list[str], separator: str) -> list[str]:
    """Undo splits at commas that a space follows, in a row whose first comma has none."""
    if separator not in PROSE_SEPARATORS or len(fields) < 3 or fields[1].startswith(" "):
        return fields
    joined = fields[:2]
    for field in fields[2:]:
        if field.startswith(" ") and field.strip():
            joined[-1] += separator + field
        else:
            joined.append(field)
    return joined


def _split(text: str, separator: str) -> list[str]:
    """Split a row as CSV. If it is not valid CSV, its quotation marks are plain text."""
    if separator in SINGLE_SEPARATORS:
        return text.strip().split(separator, 1)
    has_quoted_field = '"' in text and re.search(rf'(^|[{separator}]) *"', text)
    return (has_quoted_field and _parse_csv(text, separator)) or text.split(separator)


def _parse_csv(text: str, separator: str) -> list[str] | None:
    # A space after a later comma, but not after the first, shows a clause and not a column.
    padded = separator not in PROSE_SEPARATORS or text.partition(separator)[2].startswith(" ")
    padded = padded and re.search(rf'[{separator}] +"', text) is not None
    text = re.sub(rf'" +(?=[{separator}]|$)', '"', text.lstrip(" "))
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=padded, strict=True))
    except csv.Error:
        return None


def _find_padding(lines: list[str], separator: str) -> str:
    """Return the other separator with which a spreadsheet made all rows equally wide, if any."""
    for outer in _SPREADSHEET_SEPARATORS:
        padded = [line for line in lines if line.endswith(outer)]
        if outer == separator or separator in SINGLE_SEPARATORS or not padded:
            continue
        # A clip may end with one comma of its own, but not after a full stop, and not in every row.
        certain = any(line[-2:-1] in f'.!?"{outer}' for line in padded)
        is_even = len({len(_split(line, outer)) for line in lines}) == 1
        if (padded == lines and (certain or len(lines) > 2)) or (
            is_even and (certain or len(lines) > 4)
        ):
            return outer
    return ""
