"""Which corpus a folder holds, and which of its files are the transcripts."""

import collections
import itertools
import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tensorflow_tts.core.decoding import choose_encoding
from tensorflow_tts.core.errors import CorpusError, InputError, listing
from tensorflow_tts.corpus.columns import role_of
from tensorflow_tts.corpus.folders import AUDIO_FOLDERS, Folder, ancestors, fold, split_extension
from tensorflow_tts.corpus.layouts import DETECTED, LAYOUTS, SIDECAR, SPLIT_NAMES, TABLE, Layout

SIDECAR_EXTENSIONS = (".txt", ".lab")

_LIST_EXTENSIONS = (".csv", ".tsv", ".txt", ".psv", ".list", ".jsonl", ".json")
_MAX_LISTS_TRIED = 100
_NOTES = re.compile(r"readme|licen[cs]e|copying|changelog|notes?$|speakers$|speaker-info|info$")
_SPLIT = re.compile(rf"(?<![a-z])(?:{SPLIT_NAMES})(?![a-z])")
_PACKED = {
    (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".rar", ".7z"): "Unpack {} first.",
    (".parquet", ".arrow"): "To unpack {}, load it with the `datasets` library, and write each "
    "clip to a file and a metadata.csv with the columns file_name and text.",
    (".xlsx", ".xls", ".ods", ".numbers"): "Save the workbook {} as metadata.csv.",
}


@dataclass(frozen=True)
class TranscriptFile:
    """A file of transcripts, and what its path says about who speaks."""

    file: str
    speaker: str = ""
    mixed: bool = False


@dataclass(frozen=True)
class Corpus:
    """A corpus that was found.

    Attributes:
        folder: The files that the user pointed at.
        home: The corpus's own folder, which is above those if the user gave only a part of it.
        sources: Its transcript files, relative to `folder`.
    """

    folder: Folder
    home: Path
    layout: Layout
    sources: list[TranscriptFile]

    @property
    def base(self) -> str:
        """The path from `folder` down to `home`."""
        below = self.home.parts[len(self.folder.absolute.parts) :]
        return "/".join(below)


def find_corpus(path: Path, layout_name: str) -> Corpus:
    """Find the one corpus in or below a folder, or the one that a transcript file belongs to."""
    layouts = DETECTED if layout_name == "auto" else (LAYOUTS[layout_name],)
    if not path.exists():
        raise CorpusError(f"{path} does not exist. Give the folder that holds the corpus.")
    if path.is_file() and (advice := _unpacking_advice([path.name])) and path.stem != "metadata":
        raise CorpusError(f"{path} is not a folder or a list of transcripts. {advice}")
    folder = Folder(path if path.is_dir() else path.parent)
    files = folder.others if path.is_dir() else [path.name]
    found = _outermost(
        [c for layout in layouts for c in _match(folder, files, layout, layout_name == "auto")]
    )
    if path.is_dir() and layout_name in ("auto", "sidecar"):
        found += _find_sidecars(folder, found)
    if not found and layouts[-1].form == "table":
        lists = _find_lists(folder) if path.is_dir() else files
        if lists:
            found = [Corpus(folder, folder.absolute, layouts[-1], [*map(TranscriptFile, lists)])]
    if len(found) > 1:
        names = listing([f"{path / c.base} ({c.layout.name})" for c in found], 10)
        raise CorpusError(
            f"{path} holds {len(found)} corpora: {names}. Give one, or name each to combine them."
        )
    if not found:
        raise CorpusError(_nothing_found(folder, layout_name))
    return found[0] if folder.audio else _widen_to_audio(found[0])


def _widen_to_audio(corpus: Corpus) -> Corpus:
    """Move up from a folder of lists, such as `filelists/`, to the one that their rows start at."""
    folder = corpus.folder
    rows = _opening_rows(_opening(folder, corpus.sources[0].file))
    fields = {field.replace("\\", "/") for row in rows for field in row}
    names = [field if split_extension(field)[1] else f"{field}.wav" for field in fields]

    def has_clip(root: Path) -> bool:
        # `Path.is_file` raises on a sentence that is too long to be a file name.
        paths = [root / name for name in names if not name.startswith("/")]
        paths += [root / place / Path(name).name for place in AUDIO_FOLDERS for name in names]
        return any(map(os.path.isfile, paths))

    if corpus.layout.files != TABLE.files or has_clip(folder.absolute):
        return corpus
    for depth, root in enumerate(folder.absolute.parents[:2], 1):
        if has_clip(root):
            below = folder.absolute.relative_to(root).as_posix()
            sources = [replace(source, file=f"{below}/{source.file}") for source in corpus.sources]
            shown = Path(os.path.normpath(folder.path / ("../" * depth)))
            return Corpus(Folder(shown), root, corpus.layout, sources)
    return corpus


def _match(folder: Folder, files: list[str], layout: Layout, detecting: bool) -> list[Corpus]:
    """Group the files that fit a layout into corpora."""
    homes: dict[str, list[TranscriptFile]] = collections.defaultdict(list)
    prefix = folder.absolute.as_posix().rstrip("/") + "/"
    served: set[str] = set()
    for pattern in layout.files:
        expression = re.compile(rf"/(?:{pattern})\Z", re.IGNORECASE)
        taken = []
        for file in files:
            match = expression.search(prefix + file)
            if not match or (layout.choice == "first" and posixpath.dirname(file) in served):
                continue
            needs_look = detecting and layout.opening
            if needs_look and not re.search(layout.opening, _opening(folder, file)):
                continue
            groups = match.groupdict()
            if detecting and groups.get("marker", "") is None and match.start() < len(prefix) - 1:
                continue
            source = TranscriptFile(file, groups.get("speaker") or "", bool(groups.get("mixed")))
            homes[match.string[: match.start() + 1]].append(source)
            taken.append(posixpath.dirname(file))
        served.update(taken)
    return [Corpus(folder, Path(home), layout, sources) for home, sources in homes.items()]


def _outermost(corpora: list[Corpus]) -> list[Corpus]:
    """Drop corpora below another's transcripts. Of two in one folder, the earlier layout wins."""
    found: dict[str, Corpus] = {}
    taken: set[str] = set()
    for corpus in sorted(corpora, key=lambda corpus: len(corpus.base)):
        if corpus.base not in found and taken.isdisjoint(ancestors(corpus.sources[0].file)):
            found[corpus.base] = corpus
            taken.update(posixpath.dirname(source.file) for source in corpus.sources)
    return [found[base] for base in sorted(found)]


def _find_sidecars(folder: Folder, others: list[Corpus]) -> list[Corpus]:
    """Find text files that are named after audio files, outside the corpora already found."""
    bases = {corpus.base for corpus in others}
    texts: dict[str, str] = {}
    for extension in SIDECAR_EXTENSIONS:
        for file in folder.others:
            if file.lower().endswith(extension) and bases.isdisjoint(ancestors(file)):
                texts.setdefault(fold(file[: -len(extension)]), file)
    paired = {stem for stem in texts if posixpath.basename(stem) in folder.names}
    places = {posixpath.dirname(stem) for stem in paired}
    files = sorted(
        file
        for stem, file in texts.items()
        if stem in paired
        or (posixpath.dirname(stem) in places and not _NOTES.match(posixpath.basename(stem)))
    )
    # A stray note beside one clip does not outweigh a list of them all.
    if not files or (2 * len(paired) < len(folder.names) and not others and _find_lists(folder)):
        return []
    common = posixpath.commonpath([posixpath.dirname(file) for file in files])
    sources = [
        TranscriptFile(file, _first_folder(file[len(common) :].lstrip("/"))) for file in files
    ]
    return [Corpus(folder, folder.absolute / (common if others else ""), SIDECAR, sources)]


def _first_folder(path: str) -> str:
    """Return the folder that stands for the speaker, by the habit of forced aligners."""
    folders = (name for name in path.split("/")[:-1] if not _SPLIT.fullmatch(name.lower()))
    return next((name for name in folders if name.lower() not in (*AUDIO_FOLDERS, "txt")), "")


def _find_lists(folder: Folder) -> list[str]:
    """Find a table under a name of the user's own, or one table for each split."""
    candidates = sorted(
        (
            file
            for file in folder.others
            if file.lower().endswith(_LIST_EXTENSIONS)
            and not _NOTES.match(name := fold(Path(file).stem))
            and name not in folder.names
        ),
        key=lambda file: file.count("/"),
    )
    lists = [file for file in candidates[:_MAX_LISTS_TRIED] if _lists_audio(folder, file)]
    if len({re.sub(r"[-_.]", "", _SPLIT.sub("", file.lower())) for file in lists}) > 1:
        raise CorpusError(
            f"{folder.path} has no metadata.csv, and several files that could be its list of "
            f"transcripts: {listing(lists, 10)}. Give the path of the right one."
        )
    # A list of all the clips makes those of the splits redundant.
    return [file for file in lists if not _SPLIT.search(file.lower())] or lists


def _lists_audio(folder: Folder, file: str) -> bool:
    text = _opening(folder, file)
    if file.lower().endswith(".json"):
        # NeMo's manifests have an object on each line. Other JSON may name the clips too.
        first = re.match(r"\s*\{[^{}\n]*\}", text)
        keys = re.findall(r'"(\w+)"\s*:', first[0]) if first else []
        if not {"text", "normalized"} & set(map(role_of, keys)):
            return False
    return any(
        len(set(row)) > 1 and any(map(folder.names_audio, row)) for row in _opening_rows(text)
    )


def _opening_rows(text: str) -> Iterator[list[str]]:
    """Yield what may name audio in each of the first lines, whatever the separator is."""
    for line in itertools.islice(filter(str.strip, text.split("\n")), 20):
        fields = [*re.split(r'[|\t,;:"]', line), line.split()[0]]
        yield [field.strip() for field in fields if field.strip()]


def _opening(folder: Folder, file: str) -> str:
    """Return the start of a file, decoded well enough to see its ASCII."""
    try:
        with (folder.path / file).open("rb") as stream:
            data = stream.read(4096)
        text = data.decode(choose_encoding(data, file), "replace")
        return text.lstrip("\ufeff").replace("\r", "\n")
    except (OSError, InputError):
        return ""


def _unpacking_advice(files: list[str]) -> str:
    for extensions, advice in _PACKED.items():
        if packed := [file for file in files if file.lower().endswith(extensions)]:
            return advice.format(listing(packed, 3))
    return ""


def _nothing_found(folder: Folder, layout_name: str) -> str:
    if layout_name != "auto":
        advice = "Check the folder, or leave out --layout."
        return f"{folder.path} has no transcripts in the {layout_name} layout. {advice}"
    advice = _unpacking_advice(folder.others) or (
        "Give the folder that holds metadata.csv, with lines of id|text, "
        "or put a .txt file beside each clip."
    )
    return f"{folder.path} has {len(folder.audio):,} audio files and no metadata. {advice}"
