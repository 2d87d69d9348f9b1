"""`say`: text to audio files, written as the audio is made."""

import contextlib
import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.writing import audio_writer, check_audio_path, to_pcm16
from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import InputError, TextError, listing
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.progress import progress
from tensorflow_tts.synthesis.backend import not_acoustic
from tensorflow_tts.synthesis.delivery import Delivery, SpeakerLike
from tensorflow_tts.synthesis.engine import Engine
from tensorflow_tts.synthesis.loading import find_voice
from tensorflow_tts.synthesis.reading import LexiconLike, Reader
from tensorflow_tts.synthesis.timings import timings_writer
from tensorflow_tts.synthesis.voice import open_models
from tensorflow_tts.text.tokens import show

STANDARD_OUTPUT = Path("-")
MAX_TEXT_BYTES = 50_000_000
_LONG_TEXT = 5000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Said:
    """The audio files that `say` wrote, and their length in all."""

    files: tuple[Path, ...]
    seconds: float
    sample_rate: int


def say(
    text: str | None = None,
    *,
    file: PathLike | None = None,
    out: PathLike | None = None,
    out_dir: PathLike | None = None,
    voice: PathLike | None = None,
    vocoder: PathLike | None = None,
    speaker: SpeakerLike | None = None,
    speed: float = 1.0,
    pitch: float = 0.0,
    controls: Mapping[str, float] | None = None,
    style: PathLike | None = None,
    seed: int = 0,
    lexicon: LexiconLike | None = None,
    strict: bool = False,
    timings: PathLike | None = None,
    show_tokens: Callable[[str], object] | None = None,
) -> Said:
    """Speak text into files. The options not listed here are those of `Voice`.

    Args:
        text: What to say, unless `file` holds it.
        file: A text file in any ordinary encoding.
        out: A .wav, .flac, .ogg or .mp3 file, or `-` for raw samples on standard output.
        out_dir: In place of `out`, a folder for one numbered WAV per line.
        timings: A JSON file for the times of words and phonemes.
        show_tokens: Is given the tokens of each piece as text. With it, no output is needed.
    """
    if (text is None) == (file is None):
        raise InputError("Give the text in one way: as an argument, or with --file.")
    if out is not None and out_dir is not None:
        raise InputError("Give -o for one file or --out-dir for a file per line, not both.")
    if out is None and out_dir is None and (timings or not show_tokens):
        raise InputError("Say where the audio goes, with -o FILE.wav or --out-dir DIR.")
    where = "The text" if file is None else str(file)
    content = text or "" if file is None else read_text(Path(file), max_bytes=MAX_TEXT_BYTES)
    if not content.strip():
        raise TextError(f"{where} is empty, so there is nothing to say. Give at least one word.")

    sources = find_voice(voice, vocoder)
    vocabulary, rate = sources[0].vocabulary, sources[0].features.sample_rate
    if vocabulary is None:
        raise not_acoustic(str(voice))
    delivery = Delivery.choose(vocabulary, speaker, speed, pitch, seed, controls)
    delivery = delivery.with_style(style, sources[0].features)
    reader = Reader.of(vocabulary).for_request(lexicon, strict)
    if out_dir is not None:
        jobs = _line_jobs(content, Path(out_dir), reader, where)
    else:
        jobs = {Path(STANDARD_OUTPUT if out is None else out): content}
        jobs = jobs if reader.has_words(content) else {}
    if not jobs:
        raise reader.nothing_to_say(where)
    files = tuple(path for path in jobs if path != STANDARD_OUTPUT)
    timings_path = None if timings is None else Path(timings)
    embedding = None if isinstance(delivery.speaker, int) else speaker
    _check_outputs(files, timings_path, rate, [file, lexicon, style, embedding])

    if show_tokens:
        for part in jobs.values():
            for piece in reader.pieces(part, delivery.speed):
                show_tokens(show(piece.pronunciation))
    if out is None and out_dir is None:
        return Said((), 0.0, rate)

    engine, samples = Engine(*open_models(*sources)), 0
    delivery.check_controls(engine.acoustic.info)
    with _meter(len(content)) as advance, timings_writer(timings_path) as add_words:
        for path, part in jobs.items():
            with _sink(path, rate) as write:
                pieces = reader.pieces(part, delivery.speed)
                for chunk in engine.speak(pieces, delivery, live=path == STANDARD_OUTPUT):
                    write(chunk.audio)
                    add_words(chunk.words, None if out_dir is None else path.name)
                    samples += len(chunk.audio)
                    advance(len(chunk.audio) / rate)
    return Said(files, samples / rate, rate)


def _line_jobs(text: str, folder: Path, reader: Reader, where: str) -> dict[Path, str]:
    """Name each line's file by the line's number, so that a blank line shifts no other."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip().split("\n")
    jobs, silent, digits = {}, [], max(4, len(str(len(lines))))
    for number, line in enumerate(lines, 1):
        try:
            if reader.has_words(line):
                jobs[folder / f"{number:0{digits}}.wav"] = line
            elif line.strip():
                silent.append(number)
        except TextError as error:
            raise TextError(f"{where}, line {number}: {error}") from None
    if jobs and silent:
        _log.warning(f"These lines have nothing to say, and get no file: {listing(silent)}.")
    others = sorted(p.name for p in folder.glob("*.wav") if p.stem.isdigit() and p not in jobs)
    if jobs and others:
        _log.warning(f"{folder} also holds {listing(others)}, which this text does not replace.")
    return jobs


def _check_outputs(
    files: tuple[Path, ...], timings: Path | None, rate: int, inputs: list[object]
) -> None:
    for path in files:
        check_audio_path(path, rate)
    taken = {Path(item).resolve() for item in inputs if isinstance(item, str | Path)}
    for path in (*files, timings) if timings else files:
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten. Use another name.")
        taken.add(path.resolve())
        if path.is_dir() or path == STANDARD_OUTPUT:
            raise InputError(f"{path} is not a file. Give the name of a file to write.")
        if blocker := next((parent for parent in path.parents if parent.is_file()), None):
            raise InputError(f"Cannot write {path}: {blocker} is not a folder. Check the path.")


@contextlib.contextmanager
def _meter(characters: int) -> Iterator[Callable[[float], object]]:
    """Yield a function that counts seconds of speech, on show if the text is long."""
    if characters < _LONG_TEXT:
        yield lambda seconds: None
        return
    with progress(bar_format="{n:.0f} seconds of speech in {elapsed}") as bar:
        yield bar.update


@contextlib.contextmanager
def _sink(path: Path, rate: int) -> Iterator[Callable[[np.ndarray], None]]:
    if path != STANDARD_OUTPUT:
        with audio_writer(path, rate) as write:
            yield write
        return

    def pipe(audio: np.ndarray) -> None:
        sys.stdout.buffer.write(to_pcm16(audio).astype("<i2").tobytes())
        sys.stdout.buffer.flush()

    _log.info(f"Writing raw samples: mono, 16-bit little-endian, {rate} Hz.")
    yield pipe
