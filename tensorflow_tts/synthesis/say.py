"""`say`: text to audio files, written as the audio is made."""

import contextlib
import logging
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.writing import audio_writer, choose_format, to_pcm16
from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import InputError, TextError, listing
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import check_outputs
from tensorflow_tts.core.progress import progress
from tensorflow_tts.synthesis.chunking import LexiconLike, TextChunker, TextOrigin
from tensorflow_tts.synthesis.options import SpeakerLike
from tensorflow_tts.synthesis.timings import check_timings_path, timings_writer
from tensorflow_tts.synthesis.voice import LazyVoice
from tensorflow_tts.text.lexicon import read_lexicon
from tensorflow_tts.text.tokens import show

STANDARD_OUTPUT = Path("-")
MAX_TEXT_BYTES = 50_000_000
# A text of this many characters gets a progress bar.
_LONG_TEXT = 5000
_BAR = "{n:.0f} seconds of speech in {elapsed}"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Said:
    """The audio files that `say` wrote, and their total length."""

    files: tuple[Path, ...]
    seconds: float
    sample_rate: int


@dataclass(frozen=True)
class _Output:
    """A text, and where its audio goes."""

    text: str
    origin: TextOrigin
    path: Path


def say(
    text: str | None = None,
    *,
    file: PathLike | None = None,
    encoding: str | None = None,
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
        file: A text file.
        encoding: The encoding of `file` and of a lexicon file. By default it is detected.
        out: A .wav, .flac, .ogg or .mp3 file, or `-` for raw samples on standard output.
        out_dir: In place of `out`, a folder for one numbered WAV per line.
        timings: A JSON file for the times of words and phonemes.
        show_tokens: Called with each utterance's tokens as text. With it, no output is needed.
    """
    if out is not None and out_dir is not None:
        raise InputError("Give -o for one file or --out-dir for a file per line, not both.")
    has_output = out is not None or out_dir is not None
    if not has_output and (timings or not show_tokens):
        raise InputError("Say where the audio goes, with -o FILE.wav or --out-dir DIR.")
    timings_path = None if timings is None else Path(timings)
    if timings_path:
        check_timings_path(timings_path)
    content, origin = _read(text, file, encoding)

    loaded = LazyVoice(voice, vocoder)
    request = loaded.prepare(
        speaker=speaker,
        speed=speed,
        pitch=pitch,
        controls=controls,
        style=style,
        seed=seed,
        lexicon=lexicon if isinstance(lexicon, Mapping | None) else read_lexicon(lexicon, encoding),
        strict=strict,
    )
    chunker, rate = request.chunker, loaded.sample_rate
    if out_dir is not None:
        clips = _line_clips(content, origin, Path(out_dir), chunker)
    elif chunker.has_words(content, origin):
        clips = [_Output(content, origin, STANDARD_OUTPUT if out is None else Path(out))]
    else:
        clips = []
    if not clips:
        raise chunker.nothing_to_say(origin.name)

    files = tuple(clip.path for clip in clips if clip.path != STANDARD_OUTPUT)
    for path in files:
        choose_format(path, rate)
    embedding = None if isinstance(request.options.speaker, int) else speaker
    inputs = [file, lexicon, style, embedding, *loaded.files()]
    check_outputs(
        [timings_path, *(files if out_dir is None else ())],
        [path for path in inputs if isinstance(path, str | os.PathLike)],
        generated=() if out_dir is None else files,
    )

    if show_tokens:
        for clip in clips:
            for utterance in chunker.utterances(clip.text, request.options.speed, clip.origin):
                show_tokens(show(utterance.pronunciation))
    if not has_output:
        return Said((), 0.0, rate)

    samples = 0
    loaded.check_controls(request)
    bar = progress(wanted=len(content) >= _LONG_TEXT, bar_format=_BAR)
    with bar, timings_writer(timings_path) as add_words:
        for clip in clips:
            live = clip.path == STANDARD_OUTPUT
            with _sink(clip.path, rate) as write:
                for chunk in loaded.speak(clip.text, request, live=live, origin=clip.origin):
                    write(chunk.audio)
                    add_words(chunk.words, None if out_dir is None else clip.path.name)
                    samples += len(chunk.audio)
                    bar.update(len(chunk.audio) / rate)
    return Said(files, samples / rate, rate)


def _read(text: str | None, file: PathLike | None, encoding: str | None) -> tuple[str, TextOrigin]:
    if (text is None) == (file is None):
        raise InputError("Give the text in one way: as an argument, or with --file.")
    origin = TextOrigin() if file is None else TextOrigin(str(file))
    if file is not None:
        text = read_text(Path(file), encoding=encoding, max_bytes=MAX_TEXT_BYTES)
    if not text or text.isspace():
        raise TextError(
            f"{origin.name} is empty, so there is nothing to say. Give at least one word."
        )
    return text, origin


def _line_clips(text: str, origin: TextOrigin, folder: Path, chunker: TextChunker) -> list[_Output]:
    """Name each line's file by the line's number, so that a blank line shifts no other."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip().split("\n")
    clips, silent, digits = [], [], max(4, len(str(len(lines))))
    for number, line in enumerate(lines, 1):
        clip = _Output(line, TextOrigin(origin.name, number), folder / f"{number:0{digits}}.wav")
        if chunker.has_words(line, clip.origin):
            clips.append(clip)
        elif line.strip():
            silent.append(number)
    if clips and silent:
        _log.warning(f"These lines have nothing to say, and get no file: {listing(silent)}.")
    numbered = {path.name for path in folder.glob("*.wav") if path.stem.isdigit()}
    others = sorted(numbered - {clip.path.name for clip in clips})
    if clips and others:
        _log.warning(f"{folder} also holds {listing(others)}, which this text does not replace.")
    return clips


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
