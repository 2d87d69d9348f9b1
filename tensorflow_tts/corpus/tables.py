"""Reading a table of transcripts: titles, headers, and rows with too few or too many columns."""

import collections
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tensorflow_tts.core.errors import CorpusError
from tensorflow_tts.corpus import columns
from tensorflow_tts.corpus.entries import (
    DAMAGED,
    LOST_CHARACTER,
    MAX_ROW_CHARACTERS,
    TOO_LONG,
    Notices,
    TranscriptEntry,
    faulty,
    make_entry,
)
from tensorflow_tts.corpus.folders import Folder, clip_name, fold, split_extension
from tensorflow_tts.corpus.layouts import Layout
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.corpus.splitting import (
    PROSE_SEPARATORS,
    SINGLE_SEPARATORS,
    Record,
    detect_dialect,
    rejoin_clauses,
    split_records,
)
from tensorflow_tts.corpus.spoken_forms import has_same_letters, is_spoken_form

# A table's form is worked out from this many rows. The rest are read one at a time.
HEAD_ROWS = 20_000
ONLY_PHONEMES = "The corpus has phonemes and no text. Add --set text.frontend=phonemes."

_SAMPLE_ROWS = 1000
_MAX_TITLE_ROWS = 20
_MAX_COLUMNS = 200
_IGNORED = "Ignored, as a title or comment"
_NOT_SPOKEN = "The extra column is not a spoken form of the text, so it is ignored"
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

    def read_lines(self, lines: Iterable[str], file: str) -> Iterator[TranscriptEntry]:
        """Read a table in which each line is a row."""
        numbered = self._without_comments(lines, file)
        head = list(itertools.islice(numbered, HEAD_ROWS))
        names_audio = self.folder.names_audio
        dialect = detect_dialect([text for _, text in head], self.layout.separator, names_audio)
        records = split_records(itertools.chain(head, numbered), dialect, names_audio)
        sections = itertools.groupby(self._with_headers(records, file), key=lambda pair: pair[0])
        for header, pairs in sections:
            rows = (record for _, record in pairs)
            yield from self.read_records(rows, header, file, dialect.separator)

    def read_records(
        self, records: Iterable[Record], header: list[str] | None, file: str, separator: str = ""
    ) -> Iterator[TranscriptEntry]:
        """Read rows that are already split, under one header or none."""
        width = len(header or re.split(r"[,|]", self.settings.corpus.columns or ""))
        rows = (
            record._replace(fields=rejoin_clauses(record.fields, separator))
            if len(record.fields) > width
            else record
            for record in records
        )
        head = list(itertools.islice(rows, HEAD_ROWS))
        roles = self._roles(head, header, file, separator)
        id_at = roles.index("id")
        listed = {fold(clip_name(_field(record, id_at))) for record in head}
        # Where rows of two and three columns mix, a third may be the rest of a sentence.
        is_mixed = any(len(record.fields) == 2 for record in head) and _mostly_related(head)
        doubt_third = roles in _USUAL_ROLES and not header and (len(roles) == 2 or is_mixed)
        is_declared = bool(header or self.settings.corpus.columns) or columns.is_second_text(
            [record.fields for record in head[:_SAMPLE_ROWS]], roles
        )
        for record in itertools.chain(head, rows):
            irregular = len(record.fields) != len(roles) or doubt_third
            if record.error:
                yield faulty(record.number, "", "row_invalid", record.error)
            elif len(record.text) > MAX_ROW_CHARACTERS:
                yield faulty(record.number, _field(record, id_at), *TOO_LONG)
            elif (irregular or separator in SINGLE_SEPARATORS) and (
                other := self._merged_row(record, separator, listed)
            ):
                detail = f"The row of {other} follows with no line break. Add one."
                yield faulty(record.number, _field(record, id_at), "merged_rows", detail)
            else:
                own = _roles_of_row(record, roles, separator, is_declared) if doubt_third else roles
                if not is_declared and columns.has_note(record.fields, own):
                    self.notices.add(_NOT_SPOKEN, f"{file}, line {record.number}")
                    own = tuple(columns.IGNORED if role == "normalized" else role for role in own)
                yield self._entry(record, own, separator)

    def _without_comments(self, lines: Iterable[str], file: str) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(lines, 1):
            line = line.rstrip("\n")[: MAX_ROW_CHARACTERS + 1]
            if re.fullmatch(r'(?i)"?sep=.?"?[,;\s]*', line) or (
                line.startswith("#")
                and not self.folder.names_audio(re.split(r"[|\t,;]", line)[0].strip())
            ):
                self.notices.add(_IGNORED, f"{file}, line {number}")
            elif line.strip():
                yield number, line

    def _is_data(self, record: Record) -> bool:
        return any(self.folder.names_audio(field.strip()) for field in record.fields)

    def _is_header(self, record: Record, at_top: bool) -> bool:
        names = [name for field in record.fields if (name := field.strip())]
        if not 1 < len(names) <= _MAX_COLUMNS or max(map(len, names)) > 60:
            return False
        if self.folder.names_audio(names[0]):
            return False
        roles = {columns.role_of(name) for name in names} - {None}
        if len(roles) > 1:
            return "id" in roles or not self._is_data(record)
        # One known name is enough at the top, unless the rest reads like an id or a sentence.
        is_plain = not any(re.search(r"\d{2}|[.!?]$", name) for name in names)
        return at_top and bool(roles) and is_plain and not self._is_data(record)

    def _with_headers(
        self, records: Iterator[Record], file: str
    ) -> Iterator[tuple[list[str] | None, Record]]:
        """Yield each row with the header above it. Joined files have several headers."""
        head = list(itertools.islice(records, _SAMPLE_ROWS))
        top = head[:_MAX_TITLE_ROWS]
        first_row = next((at for at, record in enumerate(top) if self._is_data(record)), len(top))
        headers = [at for at in range(first_row) if self._is_header(top[at], at_top=True)]
        start = headers[-1] if headers else self._count_titles(head, first_row)
        for record in head[:start]:
            self.notices.add(_IGNORED, f"{file}, line {record.number}")
        header = None
        for at, record in enumerate(itertools.chain(head[start:], records)):
            if self._is_header(record, at_top=at == 0 and bool(headers)):
                header = [field.strip() for field in _without_empty_end(record.fields, 0)]
            else:
                yield header, record

    def _count_titles(self, records: list[Record], first_row: int) -> int:
        """Count the opening lines that are unlike rows, as opposed to rows whose audio is gone."""
        names = [_field(record, 0) for record in records[first_row:]]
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
        roles = columns.roles_from_values(regular, id_at, self.layout.columns, where)
        if roles not in _USUAL_ROLES and ",".join(roles) not in self.layout.columns:
            self.notices.add(f"Columns read as {','.join(roles)} (--columns changes this)", file)
        return roles

    def _merged_row(self, record: Record, separator: str, listed: set[str]) -> str | None:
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

    def _entry(self, record: Record, roles: columns.Roles, separator: str) -> TranscriptEntry:
        fields = _without_empty_end(record.fields, len(roles))
        reference = _field(record, roles.index("id")) or _field(record, 0)
        if LOST_CHARACTER.search("".join(fields)):
            return faulty(record.number, reference, *DAMAGED)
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
            raise CorpusError(ONLY_PHONEMES)
        return make_entry(record.number, values["id"], text, values.get("speaker", ""))


def _roles_of_row(
    record: Record, roles: columns.Roles, separator: str, is_declared: bool
) -> columns.Roles:
    """Allow a row a third column only if that is a spoken form of its text, or a remark on it."""
    if len(_without_empty_end(record.fields, len(roles))) != 3:
        return roles
    text, third = _field(record, 1), _field(record, 2)
    fits = not text or not third or is_spoken_form(text, third)
    if separator in PROSE_SEPARATORS:
        fits = has_same_letters(text, third) and " " in text if len(roles) == 2 else fits
    elif not is_declared and text.rstrip('"”').endswith(tuple(".!?。")):
        # A remark follows a whole sentence, and does not end as a transcript would.
        fits = fits or third[-1].isalnum()
    return _USUAL_ROLES[1 if fits else 0]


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
    related = sum(is_spoken_form(_field(r, 1), _field(r, 2)) for r in triples)
    return 2 * related > len(triples)
