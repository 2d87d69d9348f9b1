"""The timings file, written a word at a time so that a book needs no more memory than a line."""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from tensorflow_tts.core.files import atomic_file
from tensorflow_tts.synthesis.speech import TimedWord

AddWords = Callable[[Iterable[TimedWord], str | None], None]


@contextlib.contextmanager
def timings_writer(path: Path | None) -> Iterator[AddWords]:
    """Yield a function that adds words, with the name of their audio file if there are several."""
    if path is None:
        yield lambda words, name: None
        return
    with atomic_file(path) as partial, partial.open("w", encoding="utf-8") as file:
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
