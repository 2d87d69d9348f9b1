"""The entries of a transcript file of any form."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorflow_tts.core.decoding import EncodingError, decode_text, read_bytes
from tensorflow_tts.core.errors import CorpusError, InputError, SettingsError
from tensorflow_tts.corpus.discovery import SIDECAR_EXTENSIONS
from tensorflow_tts.corpus.entries import MAX_ROW_CHARACTERS, Entry, faulty, make_entry, too_long
from tensorflow_tts.corpus.splitting import Record
from tensorflow_tts.corpus.tables import TableReader

MAX_METADATA_BYTES = 256 * 1024**2

_MAX_KEYS = 200
_BAKER_ID = re.compile(r"\s*(\d+)(?:\s+(.*))?")
_PROSODY_MARK = re.compile(r"#[1-4]")


def read_entries(path: Path, reader: TableReader) -> list[Entry]:
    """Read one of a corpus's transcript files."""
    extension = path.suffix.lower()
    if reader.layout.form == "clips" and extension in SIDECAR_EXTENSIONS:
        return [_read_clip(path, reader)]
    if extension == ".parquet":
        return _read_objects(list(enumerate(_parquet_rows(path), 1)), str(path), reader)
    text = _read(path, MAX_METADATA_BYTES, reader)
    if reader.layout.form == "pairs":
        return list(_read_pairs(text, reader.settings.text.frontend == "phonemes"))
    if extension == ".jsonl" or re.match(r'\s*\{\s*"', text):
        return _read_json_lines(text, str(path), reader)
    return reader.read_text(text, str(path))


def _read(path: Path, max_bytes: int, reader: TableReader) -> str:
    data = read_bytes(path, max_bytes)
    encoding = reader.notices.choose_encoding(data, str(path), reader.settings.corpus.encoding)
    return decode_text(data, str(path), encoding)


def _read_clip(path: Path, reader: TableReader) -> Entry:
    """Read a file that holds one clip's text. Whatever is wrong with it spoils only that clip."""
    name = re.sub(r"\.(normalized|original)$", "", path.stem)
    try:
        if path.stat().st_size > 4 * MAX_ROW_CHARACTERS:
            return too_long(1, name)
        return make_entry(1, name, _read(path, 4 * MAX_ROW_CHARACTERS, reader))
    except SettingsError:
        raise
    except EncodingError as error:
        return faulty(1, name, "bad_encoding", str(error))
    except (InputError, OSError) as error:
        return faulty(1, name, "row_invalid", str(error))


def _read_pairs(text: str, phonemes: bool) -> Iterator[Entry]:
    """Read Baker's form: an id and Chinese text on one line, and its pinyin on the next."""
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    starts = [_BAKER_ID.fullmatch(line) for _, line in lines]
    for index, ((number, line), start) in enumerate(zip(lines, starts, strict=True)):
        if start:
            has_pinyin = index + 1 < len(lines) and not starts[index + 1]
            pinyin = lines[index + 1][1] if has_pinyin else ""
            chinese = _PROSODY_MARK.sub("", start[2] or "")
            yield make_entry(number, start[1], pinyin if phonemes else chinese)
        elif index == 0 or not starts[index - 1]:
            yield faulty(number, line, "row_invalid", "The line does not start with an id.")


def _read_json_lines(text: str, file: str, reader: TableReader) -> list[Entry]:
    entries, objects = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            entries.append(too_long(number, ""))
        elif line.strip():
            try:
                value = json.loads(line.lstrip("\ufeff"), parse_int=str, parse_float=str)
            except (ValueError, RecursionError):
                value = None
            if isinstance(value, dict):
                objects.append((number, value))
            else:
                detail = "The line is not a JSON object. Write one whole object on each line."
                entries.append(faulty(number, "", "row_invalid", detail))
    return sorted(entries + _read_objects(objects, file, reader), key=lambda entry: entry.line)


def _read_objects(
    objects: list[tuple[int, dict[str, Any]]], file: str, reader: TableReader
) -> list[Entry]:
    """Read rows of named values as a table with a header."""
    header = list(dict.fromkeys(key for _, row in objects for key in row))[:_MAX_KEYS]
    records = [Record(at, [_cell(row.get(key)) for key in header]) for at, row in objects]
    return reader.read_records(records, header, file) if records else []


def _cell(value: Any) -> str:
    if isinstance(value, dict):  # The form in which `datasets` stores audio.
        value = value.get("path")
    return str(value) if isinstance(value, str | int | float) else ""


def _parquet_rows(path: Path) -> list[dict[str, Any]]:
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
            return list(file.read().to_pylist())
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise CorpusError(f"{path} is not readable as Parquet ({error}). Copy it again.") from None
