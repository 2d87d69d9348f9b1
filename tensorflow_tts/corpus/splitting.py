"""From the lines of a table to fields, whichever program last saved it.

The `csv` module cannot do this. In published corpora a quotation mark is plain text and need not
be closed, and there `csv` would run on into the next rows.
"""

import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

SEPARATORS = ("|", "\t", ",", ";", ":", " ")
# These also occur in sentences.
PROSE_SEPARATORS = (",", ";")
# These end the id, and all the rest is text.
SINGLE_SEPARATORS = (":", " ")

_SAMPLE_LINES = 200
_MAX_LINES_IN_FIELD = 20
_QUOTED = r'"([^"]*(?:""[^"]*)*)"'


class Line(NamedTuple):
    """A line of a file, counted from 1."""

    number: int
    text: str


class Record(NamedTuple):
    """A row's fields, with any spaces that were around them, and the line that they came from."""

    number: int
    fields: list[str]
    text: str = ""


def choose_separator(lines: list[Line], names_audio: Callable[[str], bool]) -> str:
    """Return the separator that sets apart the most audio names, or else splits the most lines."""
    sample = lines[:: max(1, len(lines) // _SAMPLE_LINES)]

    def score(separator: str) -> tuple[int, int]:
        rows = [split_line(line.text, separator) for line in _unwrap(sample, separator)]
        rows = [row for row in rows if any(field.strip() for field in row[1:])]
        if separator in SINGLE_SEPARATORS:
            # Only an id can be trusted to show these, since any sentence may hold them.
            return sum(names_audio(row[0].strip()) and _starts_text(row[1]) for row in rows), 0
        named = sum(any(names_audio(field.strip()) for field in row) for row in rows)
        # A pipe or tab on most lines is no accident, however many commas there are.
        weight = 1 if separator in PROSE_SEPARATORS else 2
        return named, weight * len(rows)

    return max(SEPARATORS, key=score)


def split_records(
    lines: list[Line], separator: str, names_audio: Callable[[str], bool]
) -> list[Record]:
    """Split lines into fields. Rows of empty cells are dropped."""
    lines = list(_join_broken_fields(_unwrap(lines, separator), separator, names_audio))
    # With pipes, quotation marks around a few sentences are the author's, not a CSV writer's.
    wrapped = sum(line.text.rstrip().endswith('"') or line.text[:1] == '"' for line in lines)
    keep_quotes = separator == "|" and 2 * wrapped <= len(lines)
    records = (
        Record(number, split_line(text, separator, keep_quotes), text) for number, text in lines
    )
    return [record for record in records if any(field.strip() for field in record.fields)]


def split_line(text: str, separator: str, keep_quotes: bool = False) -> list[str]:
    """Split one line. A field counts as quoted only if it is so from end to end."""
    if separator in SINGLE_SEPARATORS:
        return text.strip().split(separator, 1)
    if '"' not in text:
        return text.split(separator)
    fields = []
    for match in _field_pattern(separator).finditer(text + separator):
        quoted, plain = match.groups()
        if quoted is None:
            fields.append(plain)
        elif keep_quotes and fields and quoted and {'"', "\n", separator}.isdisjoint(quoted):
            fields.append(f'"{quoted}"')
        else:
            fields.append(quoted.replace('""', '"'))
    return fields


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


@functools.cache
def _field_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf"(?: *{_QUOTED} *|([^{mark}]*)){mark}")


def _starts_text(field: str) -> bool:
    return not field.lstrip().startswith(("|", "\t", ",", ";"))


def _unwrap(lines: list[Line], separator: str) -> list[Line]:
    """Undo the work of a spreadsheet that took the file for CSV with another separator."""
    if separator in SINGLE_SEPARATORS:
        return lines
    outers = [outer for outer in (",", ";", "\t") if outer != separator]
    for outer in outers:
        if any(line.text.endswith(outer) for line in lines):
            lines = _remove_padding(lines, outer)
    return [
        Line(number, _unquote(text, separator, outers) if text.startswith('"') else text)
        for number, text in lines
    ]


def _remove_padding(lines: list[Line], outer: str) -> list[Line]:
    """Remove the empty cells with which a spreadsheet makes all rows equally wide."""
    padding = [len(text) - len(text.rstrip(outer)) for _, text in lines]
    # A clip may end with one comma of its own, but not after a full stop, and not in every row.
    certain = max(padding) > 1 or any(
        text.endswith(tuple(mark + outer for mark in '.!?"')) for _, text in lines
    )
    rows = [split_line(text, outer) for _, text in lines]
    if len({len(row) for row in rows}) == 1 and (certain or len(lines) > 4):
        return [
            Line(line.number, outer.join(row).rstrip(outer))
            for line, row in zip(lines, rows, strict=True)
        ]
    if min(padding) and (certain or len(lines) > 2):
        common = min(padding)
        return [Line(number, text[:-common]) for number, text in lines]
    return lines


def _unquote(text: str, separator: str, outers: list[str]) -> str:
    """Unwrap a line whose first quoted cell is really a whole row, or the start of one."""
    first = re.match(_QUOTED, text)
    if not first or separator not in first[1]:
        return text
    rest = text[first.end() :].strip(" ")
    if not rest:
        return first[1].replace('""', '"')
    return rest[0].join(split_line(text, rest[0])) if rest[0] in outers else text


def _join_broken_fields(
    lines: list[Line], separator: str, names_audio: Callable[[str], bool]
) -> Iterator[Line]:
    """Join the lines of a quoted field with line breaks in it, but never take in another row."""
    mark = re.escape(separator)
    # Quoted fields that are closed, or plain ones, and then a quoted field that is left open.
    is_open = re.compile(rf'(?:(?:{_QUOTED}|(?!")[^{mark}]*){mark})*"[^"]*(?:""[^"]*)*').fullmatch
    closes = re.compile(rf'[^"]*(?:""[^"]*)*"(?:{mark}|\s*\Z)').match

    def is_row(text: str) -> bool:
        fields = [field.strip() for field in text.split(separator)]
        like_id = r'[^"]*' if separator == "|" else r'(?=.*\d)[^\s"]*'
        has_id = len(fields) > 1 and re.fullmatch(like_id, fields[0][:300])
        return bool(has_id) or any(names_audio(field.strip('"')) for field in fields)

    index = 0
    while index < len(lines):
        number, text = lines[index]
        index += 1
        joined = text
        for last in range(index, min(len(lines), index + _MAX_LINES_IN_FIELD)):
            following = lines[last].text
            if '"' not in joined or not is_open(joined) or is_row(following):
                break
            joined = f"{joined}\n{following}"
            if closes(following) and not is_open(joined):
                text, index = joined, last + 1
        yield Line(number, text)
