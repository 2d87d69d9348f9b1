"""The record that lets `say --chapters` keep the chapters that it has finished."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from tensorflow_tts import __version__
from tensorflow_tts.core.outputs import write_output
from tensorflow_tts.synthesis.request import SynthesisRequest
from tensorflow_tts.synthesis.tracks import Track
from tensorflow_tts.text.documents import Document

RECORD_NAME = ".chapters.json"
_BLOCK = 1 << 20


class ChapterRecord:
    """Knows for each finished chapter a checksum of all that made it, and its files' sizes.

    Args:
        folder: Where the chapters are.
        request: Their options.
        lexicon: The user's pronunciations.
        voice_files: The files that the models are read from.
    """

    def __init__(
        self, folder: Path, request: SynthesisRequest, lexicon: object, voice_files: Iterable[Path]
    ) -> None:
        self._path = folder / RECORD_NAME
        settings = [__version__, request.sample_rate, request.loudness, lexicon]
        settings += [np.asarray(value).tolist() for value in vars(request.options).values()]
        self._checksum = hashlib.sha256(ascii(settings).encode())
        for path in sorted(filter(Path.is_file, voice_files)):
            with path.open("rb") as file:
                while block := file.read(_BLOCK):
                    self._checksum.update(block)
        try:
            self._chapters = dict(json.loads(self._path.read_bytes())["chapters"])
        except (OSError, ValueError, LookupError, TypeError):
            # Without a record, every chapter is made again.
            self._chapters = {}

    def finished_samples(self, track: Track, chapter: Document) -> int | None:
        """Return the length of a chapter whose files are whole and up to date, or else None."""
        entry = self._chapters.get(track.path.name)
        if not (isinstance(entry, dict) and all(map(Path.is_file, track.files()))):
            return None
        samples = entry.get("samples")
        is_current = isinstance(samples, int) and entry == self._entry(track, chapter, samples)
        return samples if is_current else None

    def add(self, track: Track, chapter: Document, samples: int) -> None:
        """Note that a chapter has been written."""
        self._chapters[track.path.name] = self._entry(track, chapter, samples)
        write_output(self._path, json.dumps({"kind": "chapters", "chapters": self._chapters}))

    def _entry(self, track: Track, chapter: Document, samples: int) -> dict[str, object]:
        checksum = self._checksum.copy()
        for segment in chapter.segments():
            # An edit to an earlier chapter moves this one, which only its timings would show.
            same = segment if track.timings else replace(segment, start=0, end=0, line=0)
            checksum.update(ascii(same).encode())
        # Subtitles are left out, so that a correction to them is kept.
        size, names = track.path.stat().st_size, [path.name for path in track.files()]
        return {"checksum": checksum.hexdigest(), "bytes": size, "files": names, "samples": samples}
