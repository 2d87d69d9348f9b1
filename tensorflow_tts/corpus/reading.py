"""From the folders that a user names to rows with unique ids and speakers."""

import collections
import dataclasses
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tensorflow_tts.core.errors import CorpusError, listing, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.speakers import DEFAULT_SPEAKER
from tensorflow_tts.corpus.discovery import Corpus, TranscriptFile, find_corpus
from tensorflow_tts.corpus.entries import Notices, TranscriptEntry
from tensorflow_tts.corpus.folders import clip_name, fold
from tensorflow_tts.corpus.layouts import SIDECAR, TABLE
from tensorflow_tts.corpus.locating import Located, locate_audio, without_take
from tensorflow_tts.corpus.naming import unique_names
from tensorflow_tts.corpus.rows import Listing, Row, Skip
from tensorflow_tts.corpus.selection import Selection
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.corpus.tables import ONLY_PHONEMES, TableReader
from tensorflow_tts.corpus.transcripts import read_entries
from tensorflow_tts.text.language import other_language

_LANGUAGE_SAMPLE_ROWS = 200
_MIXED = (
    "mixed_speakers",
    "The book has several readers and does not say who reads what. "
    "To take it as one speaker, give its folder with --layout ljspeech.",
)

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class _Item:
    corpus: Corpus
    located: Located
    speaker: str


def read_corpora(paths: PathLike | Sequence[PathLike], settings: PrepareSettings) -> Listing:
    """List the rows of one corpus or several, without opening their audio."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    distinct = {os.path.realpath(path): Path(path) for path in given}
    if not distinct:
        raise CorpusError("No corpus was given. Name the folder that holds it.")
    notices = Notices()
    corpora = []
    other_speakers: set[str] = set()
    for path in distinct.values():
        corpus = find_corpus(path, settings.corpus.layout)
        selection = Selection(settings.corpus.speaker, settings.corpus.limit)
        corpora.append((corpus, _read_corpus(corpus, settings, selection, notices)))
        other_speakers |= selection.other_speakers
    items = []
    for part in _choose_speaker(_name_speakers(corpora), settings.corpus.speaker, other_speakers):
        part = part[: settings.corpus.limit]
        if part and settings.text.resolved().frontend == "english":
            _require_english(part[0].corpus, [item.located.entry.text for item in part])
        items += part
    rows, skipped = _make_rows(items)
    _note_similar_speakers(rows, notices)
    for notice in notices.lines():
        _log.info("%s", notice)
    return Listing(rows, skipped, tuple(notices.lines()))


def _entries(
    corpus: Corpus, reader: TableReader
) -> Iterator[tuple[TranscriptFile, TranscriptEntry]]:
    merging = corpus.layout.choice == "merge"
    seen: set[str] = set()
    for source in corpus.sources:
        found = read_entries(corpus.folder.path / source.file, reader)
        if merging:
            new = [entry for entry in found if entry.reference not in seen]
            seen.update(entry.reference for entry in new)
            found = iter(new)
        for entry in found:
            if source.speaker or source.mixed:
                fault = _MIXED if source.mixed else entry.fault
                entry = dataclasses.replace(entry, speaker=source.speaker, fault=fault)
            yield source, entry


def _read_corpus(
    corpus: Corpus, settings: PrepareSettings, selection: Selection, notices: Notices
) -> list[Located]:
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
            notices.add("Transcripts read from", str(folder.path / source.file))
    else:
        notices.add(f"Read in the {layout.name} layout", str(folder.path / corpus.base))
    if layout is SIDECAR and any(source.speaker for source in corpus.sources):
        notices.add("Each folder is taken to be one speaker", str(folder.path))
    for file in unlisted:
        noun = "audio file has" if len(unlisted) == 1 else "audio files have"
        notices.add(f"{len(unlisted):,} {noun} no transcript", str(folder.path / file))
    return located


def _name_speakers(corpora: list[tuple[Corpus, list[Located]]]) -> list[list[_Item]]:
    """Keep the speakers of different corpora apart, even if they have the same label or none."""
    homes = list(dict.fromkeys(corpus.home for corpus, _ in corpora))
    names = dict(zip(homes, unique_names([home.parts for home in homes]), strict=True))
    if len(homes) == 1:
        names[homes[0]] = DEFAULT_SPEAKER
    owners = collections.defaultdict(set)
    for corpus, rows in corpora:
        for row in rows:
            owners[row.entry.speaker or names[corpus.home]].add(corpus.home)

    def speaker(corpus: Corpus, label: str) -> str:
        if not label:
            return names[corpus.home]
        return label if len(owners[label]) == 1 else f"{names[corpus.home]}/{label}"

    return [
        [_Item(corpus, row, speaker(corpus, row.entry.speaker)) for row in rows]
        for corpus, rows in corpora
    ]


def _choose_speaker(
    parts: list[list[_Item]], wanted: str | None, others: set[str]
) -> list[list[_Item]]:
    if wanted is None:
        return parts
    items = [item for part in parts for item in part]
    speakers = {item.speaker for item in items}
    if wanted in speakers:
        return [[item for item in part if item.speaker == wanted] for part in parts]
    if others or any(item.located.entry.speaker for item in items):
        raise CorpusError(f"There is no speaker {wanted!r}. {suggest(wanted, speakers | others)}")
    return [[dataclasses.replace(item, speaker=wanted) for item in part] for part in parts]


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


def _make_rows(items: list[_Item]) -> tuple[list[Row], list[Skip]]:
    """Set aside faulty and repeated rows, and give the others their ids."""
    by_audio = collections.defaultdict(list)
    audio_paths = {}
    for index, item in enumerate(items):
        if item.located.audio and not item.located.entry.fault:
            audio_paths[index] = os.path.abspath(item.located.audio)  # noqa: PTH100 (no disk access)
            by_audio[audio_paths[index]].append(index)
    faults = {index: item.located.entry.fault for index, item in enumerate(items)}
    for group in by_audio.values():
        if len(group) > 1:
            faults.update(_check_repeats({index: items[index] for index in group}))

    usable = [index for index, fault in faults.items() if not fault]
    ids = unique_names([_id_parts(items[index], Path(audio_paths[index])) for index in usable])
    rows, skipped = [], []
    for index, name in zip(usable, ids, strict=True):
        located, speaker = items[index].located, items[index].speaker
        entry, audio = located.entry, Path(audio_paths[index])
        rows.append(Row(name, speaker, entry.text, audio, located.file, entry.line))
    for index, fault in faults.items():
        if fault:
            located = items[index].located
            name = clip_name(located.entry.reference)[:200]
            skipped.append(Skip(located.file, located.entry.line, name, *fault))
    return rows, skipped


def _id_parts(item: _Item, audio: Path) -> tuple[str, ...]:
    """Return the audio's folders and name, the latter as the row spells it if only case differs."""
    name = without_take(clip_name(audio.name), item.corpus.layout.takes)
    written = clip_name(item.located.entry.reference)
    return *audio.parts[1:-1], written if fold(written) == fold(name) else name


def _check_repeats(group: dict[int, _Item]) -> dict[int, tuple[str, str]]:
    """Return the faults of rows that name one audio file."""
    files = {item.located.file for item in group.values()}
    places = [
        f"{item.located.file} " * (len(files) > 1) + f"line {item.located.entry.line}"
        for item in group.values()
    ]
    if len({(item.located.entry.text, item.speaker) for item in group.values()}) == 1:
        return dict.fromkeys(list(group)[1:], ("duplicate", f"The row repeats {places[0]}."))
    detail = f"The clip has different texts or speakers on {listing(places)}. Keep the right one."
    return dict.fromkeys(group, ("conflicting_duplicate", detail))
