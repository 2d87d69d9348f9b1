"""The timings file, written a word at a time so that a book needs no more memory than a line."""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.outputs import output_file
from tensorflow_tts.synthesis.speech import TimedWord

AddWords = Callable[[Iterable[TimedWord], str | None], None]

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
def timings_writer(path: Path | None) -> Iterator[AddWords]:
    """Yield a function that adds words, with the name of their audio file if there are several."""
    if path is None:
        yield lambda words, name: None
        return
    with output_file(path) as partial, partial.open("w", encoding="utf-8") as file:
        separator = "\n"

        def add(words: Iterable[TimedWord], name: str | None) -> None:
            nonlocal separator
            for word in words:
                entry = {"file": name, **asdict(word)} if name else asdict(word)
                file.write(separator + json.dumps(entry, ensure_ascii=False))
                separator = ",\n"

        file.write('{"words": [')
        yield add
        file.write("\n]}\n")
