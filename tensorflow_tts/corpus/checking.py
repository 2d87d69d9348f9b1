"""`check`: validates a corpus as `preprocess` does, and judges whether it will make a voice."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tensorflow_tts.audio.levels import Acoustics, measure_acoustics
from tensorflow_tts.audio.recognition import open_recognizer
from tensorflow_tts.audio.spectra import mel_filters
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import check_outputs
from tensorflow_tts.core.parallel import ordered_map
from tensorflow_tts.core.progress import progress
from tensorflow_tts.corpus.base_model import log_additions
from tensorflow_tts.corpus.embeddings import read_embeddings
from tensorflow_tts.corpus.listening import listen_to, require_words, wrong_transcripts
from tensorflow_tts.corpus.overview import validate_corpus
from tensorflow_tts.corpus.page import write_page
from tensorflow_tts.corpus.reading import read_corpora
from tensorflow_tts.corpus.report import Report
from tensorflow_tts.corpus.rows import Facts, Listing, Row, Skip
from tensorflow_tts.corpus.settings import PrepareSettings, load_settings
from tensorflow_tts.corpus.validation import validate_audio, validate_text
from tensorflow_tts.corpus.verdict import judge
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.text.frontends import Frontend, make_frontend
from tensorflow_tts.text.tokens import Pronunciation


def check(
    corpora: PathLike | Sequence[PathLike],
    *,
    config: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    like: PathLike | None = None,
    json: PathLike | None = None,
    html: PathLike | None = None,
    workers: int | None = None,
    listen: bool = False,
) -> Report:
    """Find out which rows of a corpus `preprocess` would keep, and whether they will do.

    Args:
        corpora: One corpus or several, each a folder or a file of transcripts.
        config: A YAML file of settings.
        overrides: Settings by dotted key, such as `{"text.language": "de"}`.
        like: A model whose features and front end to use. What is new to it is logged.
        json: Where to write the kept rows, the skipped ones and the suspects.
        html: Where to write a page with plots, and with the suspect clips to listen to.
        workers: Number of processes. The default is one for each core.
        listen: Compare each transcript with what a recogniser hears. Needs the `evaluate` extra.

    Raises:
        InputError: The settings are wrong, or the corpus as a whole cannot be used.
    """
    base = None if like is None else StoredModel.find(like)
    settings = load_settings(config, overrides, base)
    mel_filters(settings.features)  # Refuses empty bands.
    if listen:
        require_words(settings.text)
    frontend = make_frontend(settings.text)
    listing = read_corpora(corpora, settings)
    transcripts = {row.file for rows in (listing.rows, listing.skipped) for row in rows}
    if settings.speaker_embeddings is not None:
        # A file that cannot be read is refused before the long work.
        read_embeddings(Path(settings.speaker_embeddings), {})
    check_outputs([json, html], [*transcripts, config, settings.speaker_embeddings])
    with contextlib.ExitStack() as stack:
        # A recogniser that cannot be loaded is also refused before the long work.
        language = settings.text.language_code
        recognizer = stack.enter_context(open_recognizer(language)) if listen else None
        clips, acoustics, skipped, rejected = _validate_rows(listing, frontend, settings, workers)
        warnings = validate_corpus(clips, skipped, settings)
        hearings = {}
        if recognizer:
            rows, limit = [row for row, _ in clips], settings.corpus.max_seconds
            hearings = listen_to(rows, recognizer.transcribe, frontend, limit)
    if base is not None:
        symbols = (symbol for _, facts in clips for symbol in facts.symbols.split())
        log_additions(base, symbols, (row.speaker for row, _ in clips))
    wrong = wrong_transcripts(hearings)
    report = Report(
        clips=clips,
        skipped=skipped,
        rejected=rejected,
        notices=list(listing.notices),
        warnings=warnings,
        acoustics=acoustics,
        hearings=hearings,
        wrong=wrong,
        findings=judge(clips, acoustics, wrong if listen else None, settings.text),
    )
    if json is not None:
        report.write_json(json)
    if html is not None:
        write_page(report, Path(html))
    return report


class _Validated(NamedTuple):
    """The parts of a `Report` that come from looking at each row."""

    clips: list[tuple[Row, Facts]]
    acoustics: dict[str, Acoustics]
    skipped: list[Skip]
    rejected: dict[tuple[str, int], Row]


def _validate_rows(
    listing: Listing, frontend: Frontend, settings: PrepareSettings, workers: int | None
) -> _Validated:
    speakers: dict[str, str] = {}

    # Texts are pronounced here while the workers read audio, and only a few are held at a time.
    def jobs() -> Iterator[tuple[Row, Pronunciation | Skip]]:
        for row in listing.rows:
            result = validate_text(row, frontend)
            if not isinstance(result, Skip):
                speakers[row.id] = row.speaker
            yield row, result

    work = functools.partial(_validate, settings=settings)
    clips, acoustics, skipped, rejected = [], {}, list(listing.skipped), {}
    with contextlib.closing(ordered_map(work, jobs(), workers=workers)) as results:
        bar = progress(results, total=len(listing.rows), desc="check", unit="clip", delay=2)
        for row, result in zip(listing.rows, bar, strict=True):
            if isinstance(result, Skip):
                skipped.append(result)
                rejected[row.file, row.line] = row
            else:
                facts, acoustics[row.id] = result
                clips.append((row, facts))
    if speakers and settings.speaker_embeddings is not None:
        read_embeddings(Path(settings.speaker_embeddings), speakers)
    skipped.sort(key=lambda skip: (skip.file, skip.line))
    return _Validated(clips, acoustics, skipped, rejected)


def _validate(
    job: tuple[Row, Pronunciation | Skip], settings: PrepareSettings
) -> tuple[Facts, Acoustics] | Skip:
    row, pronunciation = job
    if isinstance(pronunciation, Skip):
        return pronunciation
    result = validate_audio(row, pronunciation, settings)
    if isinstance(result, Skip):
        return result
    return result.facts, measure_acoustics(result.recording.samples, result.recording.sample_rate)
