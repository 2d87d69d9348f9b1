"""The timings file, written a word at a time so that a book needs no more memory than a line."""

import contextlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.outputs import output_file
from tensorflow_tts.synthesis.speech import Speech, TimedMark, TimedWord

# Any other extension promises a format that the file would not have.
_SUFFIXES = (".json", ".txt", "")


def check_timings_path(path: Path) -> None:
    """Refuse a name that does not suit JSON."""
    if path == Path("-"):
        raise InputError("--timings cannot be '-'. Give the name of a .json file.")
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"--timings writes JSON, not {path.suffix}. "
            f"Give a name such as {path.with_suffix('.json')}."
        )


@contextlib.contextmanager
def timings_writer(path: Path | None) -> Iterator[Callable[[Speech, str | None], None]]:
    """Yield a function that adds a chunk, with the name of its audio file if there are several."""
    if path is None:
        yield lambda chunk, name: None
        return
    with (
        output_file(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace") as file,
    ):
        separator, marks = "\n", list[str]()

        def add(chunk: Speech, name: str | None) -> None:
            nonlocal separator
            marks.extend(_entry(mark, name) for mark in chunk.marks)
            for word in chunk.words:
                file.write(separator + _entry(word, name))
                separator = ",\n"

        file.write('{"words": [')
        yield add
        file.write('\n], "marks": [\n' + ",\n".join(marks) if marks else "")
        file.write("\n]}\n")


def _entry(item: TimedWord | TimedMark, name: str | None) -> str:
    entry = {"file": name, **asdict(item)} if name else asdict(item)
    # These serve subtitles. Only an EPUB has a source file.
    unwanted = ("written", "ends_sentence", *(() if entry.get("source_file") else ["source_file"]))
    return json.dumps({k: v for k, v in entry.items() if k not in unwanted}, ensure_ascii=False)
