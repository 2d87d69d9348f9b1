"""Reading a transcript file of any form: a table, JSON lines, Parquet, or one clip's text."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tensorflow_tts.core.decoding import EncodingError, decode_lines
from tensorflow_tts.core.errors import CorpusError, InputError, SettingsError
from tensorflow_tts.corpus.discovery import SIDECAR_EXTENSIONS
from tensorflow_tts.corpus.entries import (
    MAX_ROW_CHARACTERS,
    TOO_LONG,
    TranscriptEntry,
    faulty,
    make_entry,
)
from tensorflow_tts.corpus.splitting import Record
from tensorflow_tts.corpus.tables import HEAD_ROWS, TableReader

# The largest published table, Common Voice's for English, is under 1 GiB.
MAX_METADATA_BYTES = 8 * 1024**3

# Detection needs its bytes in memory, so it sees only this much of a larger table.
_DETECTION_BYTES = 16 * 1024**2
_MAX_KEYS = 200
_BAKER_ID = re.compile(r"\s*(\d+)(?:\s+(.*))?")
_PROSODY_MARK = re.compile(r"#[1-4]")


def read_entries(path: Path, reader: TableReader) -> Iterator[TranscriptEntry]:
    """Read one of a corpus's transcript files. A table is never in memory as a whole."""
    extension, file = path.suffix.lower(), str(path)
    if reader.layout.form == "clips" and extension in SIDECAR_EXTENSIONS:
        yield _read_clip(path, reader)
    elif extension == ".parquet":
        yield from _read_objects(enumerate(_parquet_rows(path), 1), file, reader)
    elif reader.layout.form == "pairs":
        yield from _read_pairs(_lines(path, reader), reader.settings.text.frontend == "phonemes")
    else:
        lines = _lines(path, reader)
        head = list(itertools.islice(lines, 20))
        lines = itertools.chain(head, lines)
        if extension == ".jsonl" or re.match(r'\s*\{\s*"', "".join(head)):
            objects = ((at, _parse_json(line)) for at, line in enumerate(lines, 1) if line.strip())
            yield from _read_objects(objects, file, reader)
        else:
            yield from reader.read_lines(lines, file)


def _lines(path: Path, reader: TableReader) -> Iterator[str]:
    try:
        if (size := path.stat().st_size) > MAX_METADATA_BYTES:
            raise CorpusError(
                f"{path} is larger than the limit of {MAX_METADATA_BYTES:,} bytes. Split it."
            )
        with path.open("rb") as stream:
            head, given = stream.read(min(size, _DETECTION_BYTES)), reader.settings.corpus.encoding
            encoding = reader.notices.choose_encoding(head, str(path), given)
            stream.seek(0)
            yield from decode_lines(stream, str(path), encoding)
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _read_clip(path: Path, reader: TableReader) -> TranscriptEntry:
    """Read a file that holds one clip's text. Whatever is wrong with it spoils only that clip."""
    name = re.sub(r"\.(normalized|original)$", "", path.stem)
    try:
        if path.stat().st_size > 4 * MAX_ROW_CHARACTERS:
            return faulty(1, name, *TOO_LONG)
        return make_entry(1, name, "".join(_lines(path, reader)))
    except SettingsError:
        raise
    except EncodingError as error:
        return faulty(1, name, "bad_encoding", str(error))
    except (InputError, OSError) as error:
        return faulty(1, name, "row_invalid", str(error))


def _read_pairs(text: Iterable[str], phonemes: bool) -> Iterator[TranscriptEntry]:
    """Read Baker's form: an id and Chinese text on one line, and its pinyin on the next."""
    lines = [(at, line.rstrip()) for at, line in enumerate(text, 1) if line.strip()]
    starts = [_BAKER_ID.fullmatch(line) for _, line in lines]
    for index, ((number, line), start) in enumerate(zip(lines, starts, strict=True)):
        if start:
            has_pinyin = index + 1 < len(lines) and not starts[index + 1]
            pinyin = lines[index + 1][1] if has_pinyin else ""
            chinese = _PROSODY_MARK.sub("", start[2] or "")
            yield make_entry(number, start[1], pinyin if phonemes else chinese)
        elif index == 0 or not starts[index - 1]:
            yield faulty(number, line, "row_invalid", "The line does not start with an id.")


def _parse_json(line: str) -> Any:
    try:
        return json.loads(line, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _read_objects(
    objects: Iterator[tuple[int, Any]], file: str, reader: TableReader
) -> Iterator[TranscriptEntry]:
    """Read numbered rows of named values as a table with a header."""
    head = list(itertools.islice(objects, HEAD_ROWS))
    keys = (key for _, row in head if isinstance(row, dict) for key in row)
    header = list(dict.fromkeys(keys))[:_MAX_KEYS]
    error = "The line is not a JSON object. Write one whole object on each line."
    records = (
        Record(number, [_cell(row.get(key)) for key in header])
        if isinstance(row, dict)
        else Record(number, [], error=error)
        for number, row in itertools.chain(head, objects)
    )
    return reader.read_records(records, header, file)


def _cell(value: Any) -> str:
    if isinstance(value, dict):  # The form in which `datasets` stores audio.
        value = value.get("path")
    return str(value) if isinstance(value, str | int | float) else ""


def _parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise CorpusError(
            f"Reading {path} needs pyarrow. Run `pip install pyarrow`, or save it as metadata.csv."
        ) from None
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_METADATA_BYTES:
                raise CorpusError(f"{path} holds more than {MAX_METADATA_BYTES:,} bytes. Split it.")
            for batch in file.iter_batches(batch_size=1000):
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise CorpusError(f"{path} is not readable as Parquet ({error}). Copy it again.") from None
