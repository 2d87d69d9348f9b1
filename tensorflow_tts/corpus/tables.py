"""From a table's text to entries: titles, headers, and rows with too few or too many columns."""

import collections
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tensorflow_tts.core.errors import CorpusError
from tensorflow_tts.corpus import columns
from tensorflow_tts.corpus.entries import (
    MAX_ROW_CHARACTERS,
    Entry,
    Notices,
    damaged,
    faulty,
    is_damaged,
    make_entry,
    too_long,
)
from tensorflow_tts.corpus.folders import Folder, clip_name, fold, split_extension
from tensorflow_tts.corpus.layouts import Layout
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.corpus.splitting import (
    PROSE_SEPARATORS,
    SINGLE_SEPARATORS,
    Line,
    Record,
    choose_separator,
    rejoin_clauses,
    split_records,
)

_SAMPLE_ROWS = 1000
_MAX_TITLE_ROWS = 20
_MAX_COLUMNS = 200
_IGNORED = "Ignored, as a title or comment"
_USUAL_ROLES = (("id", "text"), ("id", "text", "normalized"))


@dataclass
class TableReader:
    """Reads the tables of one corpus. Its audio files' names are the evidence for each guess."""

    folder: Folder
    layout: Layout
    settings: PrepareSettings
    notices: Notices

    def __post_init__(self) -> None:
        self._name_lengths = sorted({len(name) for name in self.folder.names})

    def read_text(self, text: str, file: str) -> list[Entry]:
        """Read a table in which each line is a row."""
        entries, lines = [], []
        for number, line in enumerate(text.split("\n"), 1):
            line = line.lstrip("\ufeff")  # Joined files leave their marks behind.
            if not line.strip():
                continue
            if len(line) > MAX_ROW_CHARACTERS:
                entries.append(too_long(number, line))
            elif self._is_comment(line):
                self.notices.add(_IGNORED, f"{file}, line {number}")
            else:
                lines.append(Line(number, line))
        names_audio = self.folder.names_audio
        separator = self.layout.separator or choose_separator(lines, names_audio)
        for header, records in self._sections(split_records(lines, separator, names_audio), file):
            entries += self.read_records(records, header, file, separator)
        return sorted(entries, key=lambda entry: entry.line)

    def read_records(
        self, records: list[Record], header: list[str] | None, file: str, separator: str = ""
    ) -> list[Entry]:
        """Read rows that are already split, under one header or none."""
        width = len(header) if header else self._given_width()
        records = [
            record._replace(fields=rejoin_clauses(record.fields, separator))
            if len(record.fields) > width
            else record
            for record in records
        ]
        roles = self._roles(records, header, file, separator)
        id_at = roles.index("id")
        listed = {fold(clip_name(_field(record, id_at))) for record in records}
        widths = collections.Counter(len(record.fields) for record in records)
        # Where rows of two and three columns mix, a third may be the rest of a sentence.
        doubt_third = (
            roles in _USUAL_ROLES
            and not header
            and (len(roles) == 2 or (widths[2] > 0 and _mostly_related(records)))
        )
        entries = []
        for record in records:
            irregular = len(record.fields) != len(roles) or doubt_third
            if (irregular or separator in SINGLE_SEPARATORS) and (
                other := self._hidden_row(record, separator, listed)
            ):
                detail = f"The row of {other} follows with no line break. Add one."
                entries.append(faulty(record.number, _field(record, id_at), "merged_rows", detail))
            else:
                entries.append(self._entry(record, roles, separator, doubt_third))
        return entries

    def _given_width(self) -> int:
        return len(re.split(r"[,|]", self.settings.corpus.columns or ""))

    def _is_comment(self, line: str) -> bool:
        if line.startswith("#"):
            return not self.folder.names_audio(re.split(r"[|\t,;]", line)[0].strip())
        return re.fullmatch(r'"?sep=.?"?[,;\s]*', line, re.IGNORECASE) is not None

    def _is_data(self, record: Record) -> bool:
        return any(self.folder.names_audio(field.strip()) for field in record.fields)

    def _is_header(self, record: Record, at_top: bool) -> bool:
        names = [field.strip() for field in record.fields if field.strip()]
        if not 1 < len(names) <= _MAX_COLUMNS or any(len(name) > 60 for name in names):
            return False
        if self.folder.names_audio(names[0]):
            return False
        roles = {columns.role_of(name) for name in names} - {None}
        if len(roles) > 1:
            return "id" in roles or not self._is_data(record)
        # One known name is enough at the top, unless the rest reads like an id or a sentence.
        is_plain = not any(re.search(r"\d{2}|[.!?]$", name) for name in names)
        return at_top and bool(roles) and is_plain and not self._is_data(record)

    def _sections(
        self, records: list[Record], file: str
    ) -> Iterator[tuple[list[str] | None, list[Record]]]:
        """Yield each header with the rows under it. Joined files have several."""
        top = records[:_MAX_TITLE_ROWS]
        first_row = next((at for at, record in enumerate(top) if self._is_data(record)), len(top))
        headers = [at for at in range(first_row) if self._is_header(top[at], at_top=True)]
        start = headers[-1] if headers else self._count_titles(records, first_row)
        for record in records[:start]:
            self.notices.add(_IGNORED, f"{file}, line {record.number}")
        header: list[str] | None = None
        rows: list[Record] = []
        for at, record in enumerate(records[start:]):
            if not self._is_header(record, at_top=at == 0 and bool(headers)):
                rows.append(record)
                continue
            names = [field.strip() for field in _without_empty_end(record.fields, 0)]
            if names != header and rows:
                yield header, rows
                rows = []
            header = names
        if rows:
            yield header, rows

    def _count_titles(self, records: list[Record], first_row: int) -> int:
        """Count the opening lines that are unlike rows, as opposed to rows whose audio is gone."""
        names = [_field(record, 0) for record in records[first_row:][:_SAMPLE_ROWS]]
        names = [name for name in names if self.folder.names_audio(name)]
        numbered = bool(names) and all(re.search(r"\d", name) for name in names)
        spaceless = bool(names) and not any(" " in name for name in names)
        for at, record in enumerate(records[:first_row]):
            name = _field(record, 0)
            alone = len(_without_empty_end(record.fields, 0)) == 1 and first_row < len(records)
            wordy = any(re.search(r"\S \S+ \S|[.!?]\s*$", field) for field in record.fields[1:])
            unnumbered = numbered and not wordy and not re.search(r"\d", name)
            like_id = numbered and " " not in name and _shape(name) == _shape(names[0])
            if like_id or not (alone or unnumbered or (spaceless and " " in name)):
                return at
        return first_row

    def _roles(
        self, records: list[Record], header: list[str] | None, file: str, separator: str
    ) -> columns.Roles:
        step = max(1, len(records) // _SAMPLE_ROWS)
        sample = [record for record in records[::step] if 1 < len(record.fields) <= _MAX_COLUMNS]
        rows = [[field.strip() for field in record.fields] for record in sample]
        id_at = columns.find_id_column(rows, header, self.folder.names_audio) if rows else 0
        if option := self.settings.corpus.columns:
            return columns.roles_from_option(option, header, id_at)
        if not rows:
            return _USUAL_ROLES[0]
        if header:
            return columns.roles_from_header(header, rows, id_at, file)
        widths = collections.Counter(len(row) for row in rows if len(row) > id_at)
        width = max(sorted(widths), key=widths.__getitem__)
        if separator in PROSE_SEPARATORS and 2 in widths and not _mostly_related(sample):
            width = 2
        where = f"{file}, line {next(r.number for r in sample if len(r.fields) == width)}"
        if separator in PROSE_SEPARATORS and width > 2 and widths[width] < 0.5 * len(rows):
            raise CorpusError(
                f"{where}: the rows have different numbers of {separator!r}, so the text cannot be "
                "told from the other columns. Put it in quotes, or separate the columns with |."
            )
        regular = [row for row in rows if len(row) == width]
        roles = columns.roles_from_values(regular, id_at, self.layout.columns, separator, where)
        if roles not in _USUAL_ROLES and ",".join(roles) not in self.layout.columns:
            self.notices.add(f"Columns read as {','.join(roles)} (--columns changes this)", file)
        return roles

    def _hidden_row(self, record: Record, separator: str, listed: set[str]) -> str | None:
        """Return the name of a clip that has no row of its own, and whose id is inside this one."""
        for piece in record.text.split(separator or "\n")[1:-1]:
            ending = fold(split_extension(piece.rstrip(' "'))[0])
            for length in reversed(self._name_lengths):
                name = ending[-length:]
                if name in self.folder.names and name not in listed:
                    # A name as short as a word's ending proves nothing in an ordinary pair.
                    is_pair = _field(record, 1) == _field(record, 2) or separator == " "
                    if length > 3 or not is_pair:
                        return name
        return None

    def _entry(
        self, record: Record, roles: columns.Roles, separator: str, doubt_third: bool
    ) -> Entry:
        fields = _without_empty_end(record.fields, len(roles))
        reference = _field(record, roles.index("id")) or _field(record, 0)
        if any(map(is_damaged, fields)):
            return damaged(record.number, reference)
        if doubt_third and len(fields) == 3:
            text, third = fields[1].strip(), fields[2].strip()
            is_pair = not text or not third or columns.is_related(text, third)
            if separator in PROSE_SEPARATORS and len(roles) == 2:
                is_pair = columns.is_related(text, third, strictly=True) and " " in text
            roles = _USUAL_ROLES[1 if is_pair else 0]
        if separator in PROSE_SEPARATORS and roles[-1] == "text" and len(fields) > len(roles):
            fields = [*fields[: len(roles) - 1], separator.join(record.fields[len(roles) - 1 :])]
        needed = max(at for at, role in enumerate(roles) if role in ("id", "text", "speaker"))
        if not max(needed, 1) < len(fields) <= len(roles):
            advice = (
                f"Remove the {separator!r} from its text, or put the text in quotes."
                if len(fields) > len(roles)
                else "Add what is missing."
            )
            detail = f"The row has {len(fields)} columns, not {','.join(roles)}. {advice}"
            return faulty(record.number, reference, "column_count", detail)
        values = {role: field.strip() for role, field in zip(roles, fields, strict=False)}
        text = values.get("normalized") or values.get("text", "")
        if "phonemes" in roles and self.settings.text.frontend == "phonemes":
            text = values.get("phonemes", "")
        elif "text" not in roles:
            raise CorpusError(
                "The corpus has phonemes and no text. Add --set text.frontend=phonemes."
            )
        return make_entry(record.number, values["id"], text, values.get("speaker", ""))


def _field(record: Record, at: int) -> str:
    return record.fields[at].strip() if at < len(record.fields) else ""


def _without_empty_end(fields: list[str], least: int) -> list[str]:
    end = len(fields)
    while end > least and not fields[end - 1].strip():
        end -= 1
    return fields[:end]


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", clip_name(name))


def _mostly_related(records: list[Record]) -> bool:
    """Whether most rows of three columns hold a text and its normalised form."""
    triples = [record for record in records if len(record.fields) == 3][:_SAMPLE_ROWS]
    related = sum(columns.is_related(_field(r, 1), _field(r, 2)) for r in triples)
    return 2 * related > len(triples)
