"""Reading corpora: from the folders that a user names to rows with unique ids and speakers."""

import collections
import logging
import os
import re
from collections.abc import Iterator, Sequence

from tensorflow_tts.core.errors import CorpusError, listing, suggest
from tensorflow_tts.core.files import PathLike, as_paths
from tensorflow_tts.core.speakers import DEFAULT_SPEAKER
from tensorflow_tts.corpus.discovery import Corpus, TranscriptFile, find_corpus
from tensorflow_tts.corpus.entries import Notices, TranscriptEntry
from tensorflow_tts.corpus.folders import clip_name, fold
from tensorflow_tts.corpus.layouts import SIDECAR, TABLE
from tensorflow_tts.corpus.locating import locate_audio
from tensorflow_tts.corpus.naming import unique_names
from tensorflow_tts.corpus.rows import Listing, Row, Skip
from tensorflow_tts.corpus.selection import Selection
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.corpus.tables import ONLY_PHONEMES, TableReader
from tensorflow_tts.corpus.transcripts import read_entries
from tensorflow_tts.text.language import other_language
from tensorflow_tts.text.marks import compose

_LANGUAGE_SAMPLE_ROWS = 200
_MIXED = (
    "mixed_speakers",
    "The book has several readers and does not say who reads what. "
    "To take it as one speaker, give its folder with --layout ljspeech.",
)

_log = logging.getLogger(__name__)


def read_corpora(paths: PathLike | Sequence[PathLike], settings: PrepareSettings) -> Listing:
    """List the rows of one corpus or several, without opening their audio."""
    distinct = {os.path.realpath(path): path for path in as_paths(paths)}
    if not distinct:
        raise CorpusError("No corpus was given. Name the folder that holds it.")
    notices, corpora = Notices(), []
    limit = settings.corpus.limit
    wanted = settings.corpus.speaker and compose(settings.corpus.speaker)
    other_speakers: set[str] = set()
    for path in distinct.values():
        corpus, selection = find_corpus(path, settings.corpus.layout), Selection(wanted, limit)
        corpora.append((corpus, _read_corpus(corpus, settings, selection, notices)))
        other_speakers |= selection.other_speakers
    has_labels = other_speakers or any(entry.speaker for _, found in corpora for entry in found)
    speakers = _name_speakers(corpora)
    if wanted is not None and wanted not in speakers and has_labels:
        advice = suggest(wanted, speakers | other_speakers)
        raise CorpusError(f"There is no speaker {wanted!r}. {advice}")
    entries = []
    for corpus, found in corpora:
        if wanted is not None and wanted not in speakers:
            # `--speaker` names the speaker of corpora that name none.
            for entry in found:
                entry.speaker = wanted
        found = [entry for entry in found if wanted in (None, entry.speaker)][:limit]
        if found and settings.text.resolved().frontend == "english":
            _require_english(corpus, [entry.text for entry in found])
        entries += found
    rows, skipped = _make_rows(entries)
    _note_similar_speakers(rows, notices)
    for notice in notices.lines():
        _log.info("%s", notice)
    return Listing(rows, skipped, tuple(notices.lines()))


def _entries(
    corpus: Corpus, reader: TableReader
) -> Iterator[tuple[TranscriptFile, TranscriptEntry]]:
    seen: set[str] = set()
    for source in corpus.sources:
        own = set()
        for entry in read_entries(corpus.folder.path / source.file, reader):
            if corpus.layout.choice == "merge":
                if entry.reference in seen:
                    continue
                own.add(entry.reference)
            # macOS decomposes accents, which must not make a second speaker of one name.
            entry.speaker = compose(source.speaker or entry.speaker)
            entry.fault = _MIXED if source.mixed else entry.fault
            yield source, entry
        seen |= own


def _read_corpus(
    corpus: Corpus, settings: PrepareSettings, selection: Selection, notices: Notices
) -> list[TranscriptEntry]:
    folder, layout = corpus.folder, corpus.layout
    entries = _entries(corpus, TableReader(folder, layout, settings, notices))
    if layout.choice == "merge":
        entries = iter(sorted(entries, key=lambda pair: pair[1].reference))
    located, unlisted = locate_audio(corpus, entries, selection, notices)
    if not selection.rows_seen:
        path = folder.path / corpus.sources[0].file
        state = "is empty" if path.stat().st_size <= 4 else "has no rows, only a header or blanks"
        raise CorpusError(f"{path} {state}. Write a line of id|text for each clip.")
    if layout is TABLE:
        for source in corpus.sources:
            notices.add("Transcripts read from", folder.path / source.file)
    else:
        notices.add(f"Read in the {layout.name} layout", folder.path / corpus.base)
    if layout is SIDECAR and any(source.speaker for source in corpus.sources):
        notices.add("Each folder is taken to be one speaker", folder.path)
    for file in unlisted:
        noun = "audio file has" if len(unlisted) == 1 else "audio files have"
        notices.add(f"{len(unlisted):,} {noun} no transcript", folder.path / file)
    return located


def _name_speakers(corpora: list[tuple[Corpus, list[TranscriptEntry]]]) -> set[str]:
    """Give each entry its final speaker, and return the names. No two corpora share one."""
    homes = list(dict.fromkeys(corpus.home for corpus, _ in corpora))
    names = dict(zip(homes, unique_names([home.parts for home in homes]), strict=True))
    if len(homes) == 1:
        names[homes[0]] = DEFAULT_SPEAKER
    pairs = [(corpus.home, entry) for corpus, entries in corpora for entry in entries]
    owners = collections.defaultdict(set)
    for home, entry in pairs:
        owners[entry.speaker or names[home]].add(home)
    for home, entry in pairs:
        prefix = f"{names[home]}/" if len(owners[entry.speaker]) > 1 else ""
        entry.speaker = prefix + entry.speaker or names[home]
    return {entry.speaker for _, entry in pairs}


def _note_similar_speakers(rows: list[Row], notices: Notices) -> None:
    spellings = collections.defaultdict(list)
    for speaker in dict.fromkeys(row.speaker for row in rows):
        spellings[fold(speaker).strip(".")].append(repr(speaker))
    for names in spellings.values():
        if len(names) > 1:
            notices.add("Taken as different speakers, though spelt alike", " and ".join(names))


def _require_english(corpus: Corpus, texts: list[str]) -> None:
    sample = [text[:500] for text in texts[:: max(1, len(texts) // _LANGUAGE_SAMPLE_ROWS)]]
    if 2 * sum(bool(re.search("[ˈˌː]", text)) for text in sample) > len(sample):
        raise CorpusError(ONLY_PHONEMES)
    language = other_language("\n".join(sample))
    # A few long foreign rows do not make a foreign corpus. Short rows often go undetected.
    if language and 3 * sum(other_language(text) is not None for text in sample) >= len(sample):
        raise CorpusError(
            f"{corpus.folder.path / corpus.base} seems to be in {language.name}, not in English. "
            f"Give its language with --language {corpus.layout.language or language.code}, "
            "or train on its letters with --set text.frontend=characters."
        )


def _make_rows(entries: list[TranscriptEntry]) -> tuple[list[Row], list[Skip]]:
    """Set aside faulty and repeated rows, and give the others their ids."""
    by_audio = collections.defaultdict(list)
    for entry in entries:
        if not entry.fault:
            by_audio[str(entry.audio)].append(entry)
    for group in by_audio.values():
        if len(group) > 1:
            _mark_duplicates(group)
    usable = [entry for entry in entries if not entry.fault]
    ids = unique_names([(*entry.audio.parts[1:-1], entry.name) for entry in usable])
    rows = [
        Row(name, entry.speaker, entry.text, entry.audio, entry.file, entry.line)
        for name, entry in zip(ids, usable, strict=True)
    ]
    skipped = [
        Skip(entry.file, entry.line, clip_name(entry.reference)[:200], *entry.fault)
        for entry in entries
        if entry.fault
    ]
    return rows, skipped


def _mark_duplicates(group: list[TranscriptEntry]) -> None:
    """Of rows that name one audio file, keep the first if they agree, and otherwise none."""
    in_one_file = len({entry.file for entry in group}) == 1
    places = [("" if in_one_file else f"{entry.file} ") + f"line {entry.line}" for entry in group]
    detail = f"The clip has different texts or speakers on {listing(places)}. Keep the right one."
    fault = ("conflicting_duplicate", detail)
    if len({(entry.text, entry.speaker) for entry in group}) == 1:
        group, fault = group[1:], ("duplicate", f"The row repeats {places[0]}.")
    for entry in group:
        entry.fault = fault
