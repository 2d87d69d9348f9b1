"""The test set that a voice is scored on: sentences, with their recordings if there are any."""

import functools
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.reading import AudioError, read_audio
from tensorflow_tts.audio.resampling import resample
from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import CorpusError, TextError, listing
from tensorflow_tts.corpus.reading import read_corpora
from tensorflow_tts.corpus.settings import CorpusSettings, PrepareSettings
from tensorflow_tts.store.dump import METADATA, Clip, Dump
from tensorflow_tts.text.settings import TextSettings

# More recordings would hardly change the scores, and would take much longer.
MAX_RECORDINGS = 200
_MAX_BYTES, _MAX_CHARACTERS = 1_000_000, 1000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EvaluationItem:
    """A sentence. `recording` reads its audio at the voice's rate, from `path`."""

    id: str
    text: str
    speaker: str | None = None
    recording: Callable[[], np.ndarray] | None = None
    path: Path | None = None


def read_sentences(file: Path, encoding: str | None) -> list[EvaluationItem]:
    """Return each line that is not blank, with its line number as its id."""
    lines = read_text(file, encoding=encoding, max_bytes=_MAX_BYTES).split("\n")
    items = [
        EvaluationItem(str(n), line.strip()) for n, line in enumerate(lines, 1) if line.strip()
    ]
    if not items:
        raise TextError(f"{file} is empty. Write one sentence a line.")
    if long := [item.id for item in items if len(item.text) > _MAX_CHARACTERS]:
        raise TextError(
            f"{file}, line {listing(long)}: over {_MAX_CHARACTERS} characters. "
            "Write one sentence a line."
        )
    return items


def read_recordings(
    path: Path, sample_rate: int, encoding: str | None, *, phonemes: bool = False
) -> list[EvaluationItem]:
    """Return a dump's held-out clips or a corpus's rows, evenly subsampled if there are many.

    With `phonemes`, a corpus that has them gives those in place of its text.
    """
    if (path / METADATA).is_file():
        return _subsample(_held_out(Dump.open(path), sample_rate))
    # Nothing is pronounced here, and the default front end would refuse other languages.
    text = TextSettings("phonemes" if phonemes else "characters")
    settings = PrepareSettings(text=text, corpus=CorpusSettings(encoding=encoding))
    rows = read_corpora([path], settings)
    read = functools.partial(
        read_audio, sample_rate=sample_rate, max_seconds=settings.corpus.max_seconds
    )
    found = [
        EvaluationItem(row.id, row.text, row.speaker, functools.partial(read, row.audio), row.audio)
        for row in rows.rows
    ]
    items, unusable = [], [f"{skip.id or skip.line} ({skip.reason})" for skip in rows.skipped]
    for item in _subsample(found):
        try:
            # Read once now, so that a bad file is reported before the long work.
            if item.recording is not None and item.recording().size:
                items.append(item)
        except AudioError as error:
            unusable.append(f"{item.id} ({error.reason})")
    if not items:
        raise CorpusError(f"{path} has no usable recording. Run `tensorflow-tts check` on it.")
    if unusable:
        _log.warning("Leaving out %s.", listing(unusable))
    return items


def dump_items(dump: Dump, clips: Sequence[Clip], sample_rate: int) -> list[EvaluationItem]:
    """Return some of a dump's clips, with their recordings at a voice's rate."""

    def read(clip: Clip) -> np.ndarray:
        return resample(dump.load(clip, "audio"), dump.info.features.sample_rate, sample_rate)

    return [
        EvaluationItem(clip.id, clip.text, clip.speaker, functools.partial(read, clip))
        for clip in clips
    ]


def _held_out(dump: Dump, sample_rate: int) -> list[EvaluationItem]:
    if not (clips := dump.split("valid")):
        raise CorpusError(f"{dump.path} has no held-out clips. Give --corpus other recordings.")
    return dump_items(dump, clips, sample_rate)


def _subsample(items: list[EvaluationItem]) -> list[EvaluationItem]:
    if len(items) <= MAX_RECORDINGS:
        return items
    _log.info("Scoring %d of the %d recordings.", MAX_RECORDINGS, len(items))
    return [items[index * len(items) // MAX_RECORDINGS] for index in range(MAX_RECORDINGS)]
