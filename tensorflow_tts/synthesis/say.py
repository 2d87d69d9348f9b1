"""`say`: a document to audio files, written as the audio is made."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from typing_extensions import Unpack

from tensorflow_tts.audio.encoding import stored_rate
from tensorflow_tts.audio.writing import choose_format
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import check_outputs
from tensorflow_tts.core.progress import progress
from tensorflow_tts.synthesis.request import SynthesisRequest, VoiceOptions
from tensorflow_tts.synthesis.resuming import RECORD_NAME, ChapterRecord
from tensorflow_tts.synthesis.speech import Speech
from tensorflow_tts.synthesis.subtitles import check_subtitles_path
from tensorflow_tts.synthesis.timings import check_timings_path, timings_writer
from tensorflow_tts.synthesis.tracks import (
    STANDARD_OUTPUT,
    Track,
    chapter_tracks,
    line_tracks,
    spoken_chapters,
    spoken_lines,
    write_track,
)
from tensorflow_tts.synthesis.voice import LazyVoice, Voice
from tensorflow_tts.text.documents import Document, live_document, parse_document, read_document
from tensorflow_tts.text.lexicon import read_lexicon
from tensorflow_tts.text.tokens import show

# A text of this many characters gets a progress bar.
_LONG_TEXT = 5000
_BAR = "{n:.0f} seconds of speech in {elapsed}"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Said:
    """The audio files that `say` wrote or kept, and their total length."""

    files: tuple[Path, ...]
    seconds: float
    sample_rate: int


def say(
    text: str | Iterable[str] | None = None,
    *,
    file: PathLike | None = None,
    input_format: str | None = None,
    encoding: str | None = None,
    out: PathLike | None = None,
    out_dir: PathLike | None = None,
    chapters: PathLike | None = None,
    chapter_format: str = "wav",
    voice: PathLike | None = None,
    vocoder: PathLike | None = None,
    timings: PathLike | None = None,
    subtitles: PathLike | None = None,
    show_tokens: Callable[[str], object] | None = None,
    **options: Unpack[VoiceOptions],
) -> Said:
    """Speak text into files. `voice` and `vocoder` are what `Voice.load` takes.

    Args:
        text: What to say, unless `file` holds it. Fragments are spoken as they arrive.
        file: A text, Markdown, HTML, EPUB or SSML file.
        input_format: Its format, if its extension does not say.
        encoding: The encoding of `file` and of a lexicon file. By default it is detected.
        out: An audio file, or `-` for raw samples on standard output.
        out_dir: In place of `out`, a folder for one numbered WAV per line.
        chapters: In place of `out`, a folder for one file per chapter. Finished ones are kept.
        chapter_format: The extension of those files.
        timings: A JSON file for the times of words and phonemes.
        subtitles: A .srt or .vtt file. With `chapters`, this and `timings` are only extensions.
        show_tokens: Called with each utterance's tokens as text. With it, no output is needed.
        options: Those of `Voice.synthesize`.
    """
    outputs = [each for each in (out, out_dir, chapters) if each is not None]
    if len(outputs) > 1:
        raise InputError("Give -o for one file, or --out-dir or --chapters for a folder, not both.")
    if not outputs and (timings or subtitles or not show_tokens):
        raise InputError("Say where the audio goes, with -o FILE.wav or --out-dir DIR.")
    if subtitles is not None and out_dir is not None:
        raise InputError("Subtitles go with -o or --chapters. With --out-dir, use --timings.")
    timings_path = _side_file("timings", timings, chapters, check_timings_path)
    subtitles_path = _side_file("subtitles", subtitles, chapters, check_subtitles_path)
    document = _read(text, file, input_format, encoding, once=out is not None and not show_tokens)

    loaded = LazyVoice(voice, vocoder)
    lexicon = options.get("lexicon")
    entries = lexicon if isinstance(lexicon, Mapping | None) else read_lexicon(lexicon, encoding)
    options["lexicon"] = entries
    request = loaded.prepare(**options)
    request.check_speakers(document)
    chunker, rate = request.chunker, request.sample_rate
    parts: Callable[[], Iterable[Document]]
    if chapters is not None:
        suffix = f".{choose_format(Path(chapters), rate, chapter_format).lower()}"
        parts = lambda: spoken_chapters(document, chunker)  # noqa: E731
        titles = [chapter.title for chapter in parts()]
        tracks = chapter_tracks(titles, Path(chapters), suffix, subtitles_path, timings_path)
        generated = [Path(chapters, RECORD_NAME), *(p for each in tracks for p in each.files())]
        named, timings_path = [], None
    elif out_dir is not None:
        lines = spoken_lines(document, chunker)
        parts, tracks = lines.values, line_tracks(list(lines), Path(out_dir))
        named, generated = [timings_path], [track.path for track in tracks]
    else:
        track = Track(STANDARD_OUTPUT if out is None else Path(out), subtitles_path)
        parts = [document].copy
        tracks = [track] if document.is_live or chunker.has_words(document) else []
        named, generated = [timings_path, *track.files()], []
    if not tracks:
        raise chunker.nothing_to_say(document.name)

    files = tuple(track.path for track in tracks if track.path != STANDARD_OUTPUT)
    stored = stored_rate(choose_format(files[0], rate), rate) if files else rate
    embedding = None if isinstance(request.options.speaker, int) else options.get("speaker")
    inputs = [file, lexicon, options.get("style"), embedding, *loaded.files()]
    paths = [path for path in inputs if isinstance(path, str | os.PathLike)]
    check_outputs(named, paths, generated=generated)

    for part in parts() if show_tokens else ():
        for utterance in chunker.utterances(part, request.options.speed):
            if show_tokens and utterance.ids:
                show_tokens(show(utterance.pronunciation))
    if not outputs:
        return Said((), 0.0, rate)
    record = None
    if chapters is not None:
        record = ChapterRecord(Path(chapters), request, entries, loaded.files())
    samples = _write(
        zip(tracks, parts(), strict=True),
        loaded,
        request,
        record=record,
        timings=timings_path,
        name_files=out_dir is not None,
        show_bar=document.size >= _LONG_TEXT,
    )
    return Said(files, samples / rate, stored)


def _write(
    parts: Iterable[tuple[Track, Document]],
    voice: Voice,
    request: SynthesisRequest,
    *,
    record: ChapterRecord | None,
    timings: Path | None,
    name_files: bool,
    show_bar: bool,
) -> int:
    """Write each track that is not finished yet, and return the samples of all."""
    total, rate = 0, request.sample_rate
    with progress(wanted=show_bar, bar_format=_BAR) as bar, timings_writer(timings) as add_timings:

        def watched(chunks: Iterable[Speech], track: Track, name: str) -> Iterator[Speech]:
            has_words = False
            for chunk in chunks:
                yield chunk
                has_words = has_words or bool(chunk.words)
                add_timings(chunk, track.path.name if name_files else None)
                bar.update(len(chunk.audio) / rate)
            # Only live text can get this far with nothing to say.
            if not has_words:
                raise request.chunker.nothing_to_say(name)

        for track, part in parts:
            samples = record.finished_samples(track, part) if record else None
            if samples is None:
                chunks = voice.speak(part, request, live=track.path == STANDARD_OUTPUT)
                samples = write_track(track, part, watched(chunks, track, part.name), rate)
                if record:
                    record.add(track, part, samples)
            else:
                _log.info(f"Keeping {track.path}, which is finished.")
            total += samples
    return total


def _side_file(
    option: str, given: PathLike | None, chapters: PathLike | None, check: Callable[[Path], None]
) -> Path | None:
    """Return the checked path of timings or subtitles. For chapters only its extension is used."""
    if given is None:
        return None
    path = Path(given)
    if chapters is not None:
        if path.suffix:
            raise InputError(
                f"With --chapters, each chapter gets its own {option}. "
                f"Give only their extension, as in --{option} {path.suffix[1:]}."
            )
        path = Path(f"chapter.{str(given).lstrip('.')}")
    check(path)
    return path


def _read(
    text: str | Iterable[str] | None,
    file: PathLike | None,
    format: str | None,
    encoding: str | None,
    once: bool,
) -> Document:
    """Return the document. Fragments stay live only if it will be read just `once`."""
    if file is not None and text is None:
        return read_document(Path(file), format, encoding)
    if text is None or file is not None:
        raise InputError("Give the text in one way: as an argument, or with --file.")
    if isinstance(text, str):
        return parse_document(text, format)
    return live_document(text, format) if once else parse_document("".join(text), format)
