"""Pairing each entry of a corpus with its audio file."""

import functools
import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from tensorflow_tts.corpus.discovery import Corpus, TranscriptFile
from tensorflow_tts.corpus.entries import Notices, TranscriptEntry
from tensorflow_tts.corpus.folders import AUDIO_FOLDERS, clip_name, fold, split_extension
from tensorflow_tts.corpus.selection import Selection


def locate_audio(
    corpus: Corpus,
    entries: Iterable[tuple[TranscriptFile, TranscriptEntry]],
    selection: Selection,
    notices: Notices,
) -> tuple[list[TranscriptEntry], list[str]]:
    """Find the selected entries' audio. If all were selected, also return the audio left over."""
    folder, takes = corpus.folder, corpus.layout.takes
    files = {source.file: str(folder.path / source.file) for source in corpus.sources}
    places = functools.lru_cache(maxsize=1000)(functools.partial(_places, corpus))

    def find(source: TranscriptFile, entry: TranscriptEntry) -> str | None:
        near = places(posixpath.dirname(source.file), entry.speaker)
        return next(filter(None, (folder.find(entry.reference + t, near) for t in takes)), None)

    # A search by name must not take another row's file, even if that row is not selected.
    selected, claimed, needs_search = [], set(), False
    for source, entry in entries:
        if selection.takes(entry.speaker):
            selected.append((source, entry, file := find(source, entry)))
            claimed.add(file)
            needs_search = needs_search or file is None
        elif selection.is_full and not needs_search:
            break
        elif any(fold(clip_name(entry.reference + take)) in folder.names for take in takes):
            claimed.add(find(source, entry))
    used = {file for _, _, file in selected if file}
    for source, entry, file in selected:
        entry.file = files[source.file]
        audio = folder.path / file if file else None
        if audio is None and entry.fault is None:
            base = posixpath.dirname(source.file)
            near = places(base, entry.speaker)
            searches = (folder.search(entry.reference + take, base, near) for take in takes)
            matches = next(filter(None, searches), [])
            where = f"{entry.file}, line {entry.line}"
            if len(matches) == 1 and matches[0] not in claimed:
                audio = folder.path / matches[0]
                used.add(matches[0])
                notices.add("Audio found by its file name alone", where)
            elif audio := folder.find_outside(entry.reference, base):
                notices.add("Audio lies outside the corpus's folder", where)
            else:
                entry.fault = ("audio_missing", _missing(corpus, entry.reference, near, matches))
        if audio:
            entry.audio = Path(os.path.abspath(audio))  # noqa: PTH100 (no disk access)
            name = _without_take(clip_name(audio.name), takes)
            # If only the case differs, the row's own spelling is used.
            written = clip_name(entry.reference)
            entry.name = written if fold(written) == fold(name) else name
    located = [entry for _, entry, _ in selected]
    if len(selected) < selection.rows_seen:
        return located, []
    clips = {_clip(file, takes) for file in used}
    return located, [file for file in folder.under(corpus.base) if _clip(file, takes) not in clips]


def _without_take(name: str, takes: tuple[str, ...]) -> str:
    """Remove the ending that tells one recording of a sentence from another."""
    return next((name.removesuffix(take) for take in takes if take and name.endswith(take)), name)


def _clip(file: str, takes: tuple[str, ...]) -> str:
    """Return what a clip's copies in other formats, or from other microphones, have in common."""
    return _without_take(fold(split_extension(file)[0]), takes)


def _places(corpus: Corpus, base: str, speaker: str) -> list[str]:
    """Return the folders, among those that exist, in which a row's audio is looked for."""
    own = [posixpath.join(corpus.base, f.format(speaker=speaker)) for f in corpus.layout.folders]
    usual = [posixpath.join(base, name) for name in AUDIO_FOLDERS] + [base]
    # A clip's own text file lies beside it, and a list lies above its clips.
    if corpus.layout.form == "clips":
        usual.insert(0, base)
    by_speaker = [posixpath.join(place, speaker) for place in usual] if speaker else []
    above = [posixpath.join(corpus.base, name) for name in AUDIO_FOLDERS] + [corpus.base]
    places = dict.fromkeys(own + by_speaker + usual + above)
    return [place for place in places if corpus.folder.has_audio_in(place)] or usual[:1]


def _missing(corpus: Corpus, reference: str, places: list[str], matches: list[str]) -> str:
    if len(matches) > 1:
        return (
            f"The name {clip_name(reference)} fits both {matches[0]} and {matches[1]}. "
            "Write its folder in the row."
        )
    name = reference[:300].replace("\\", "/")
    place = places[0] if "/" not in name else places[-1]
    tried = corpus.folder.path / place / (name if split_extension(name)[1] else f"{name}.wav")
    return f"There is no {tried}, in any audio format. Add it, or correct the row."
