"""Finding and reading each row's TextGrid or `-durations.npy` file, before any audio is read."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tensorflow_tts.core.decoding import decode_text
from tensorflow_tts.core.errors import CorpusError, InputError, listing
from tensorflow_tts.core.progress import progress
from tensorflow_tts.corpus.entries import Notices
from tensorflow_tts.corpus.folders import fold
from tensorflow_tts.corpus.overview import by_reason
from tensorflow_tts.corpus.rows import Row, Skip
from tensorflow_tts.corpus.settings import CorpusSettings
from tensorflow_tts.preprocessing.extraction import ClipJob
from tensorflow_tts.preprocessing.grid_tokens import UNKNOWN_WORD_LABELS, grid_timing, spoken
from tensorflow_tts.preprocessing.textgrid import parse_textgrid
from tensorflow_tts.preprocessing.timing import TimingError, TokenTimes
from tensorflow_tts.text.frontends import Frontend
from tensorflow_tts.text.tokens import is_pause

MAX_FILE_BYTES = 1024 * 1024
# In order of preference.
_SUFFIXES = (".textgrid", "-durations.npy")

_log = logging.getLogger(__name__)


def add_timings(
    jobs: Sequence[ClipJob], folder: Path, frontend: Frontend, settings: CorpusSettings
) -> tuple[list[ClipJob], list[Skip]]:
    """Give each job its timing from `folder`, or skip it. Refuse if too many are skipped."""
    files = _Files(folder, [job.row for job in jobs])
    # The voice will be given the front end's tokens, so it must not learn any others.
    known = frontend.symbols or [token for job in jobs for token in job.pronunciation.tokens]
    reader = _Reader({token for token in known if not is_pause(token)}, settings.encoding)
    timed, skipped = [], []
    for job in progress(jobs, desc="durations", unit="clip"):
        try:
            timing = reader.read(files.find(job.row), job.pronunciation.tokens)
            timed.append(replace(job, timing=timing))
        except TimingError as error:
            skipped.append(job.row.skip(error.reason, str(error)))
    for notice in reader.notices.lines():
        _log.info("%s", notice)
    if skipped:
        report = _report(skipped, reader, frontend)
        if not timed or len(skipped) > settings.max_skipped * len(jobs):
            raise CorpusError(
                f"{len(skipped)} of {len(jobs)} clips have no usable durations in {folder}.\n"
                f"{report}\nCorrect them, or leave out --durations: models can learn their own."
            )
        _log.warning("%d clips have no usable durations in %s.\n%s", len(skipped), folder, report)
    return timed, skipped


class _Files:
    """The duration files under a folder, by the name of their clip."""

    def __init__(self, folder: Path, rows: Sequence[Row]) -> None:
        self._folder = folder
        self._stems = Counter(fold(row.audio.stem) for row in rows)
        self._paths: dict[str, list[Path]] = defaultdict(list)
        for parent, _, names in os.walk(folder):
            for name in names:
                if name.lower().endswith(_SUFFIXES):
                    self._paths[fold(name)].append(Path(parent, name))
        if not self._paths:
            found = "has no .TextGrid or -durations.npy files"
            raise CorpusError(
                f"--durations: {folder} {found if folder.is_dir() else 'is not a folder'}. "
                "Give the folder that the aligner wrote."
            )

    def find(self, row: Row) -> Path:
        for suffix in _SUFFIXES:
            for name in map(fold, (row.id, row.audio.stem)):
                paths = self._paths.get(name + suffix, [])
                # Where clips or files share a name, only the folder says which is whose.
                if len(paths) > 1 or self._stems[name] > 1:
                    paths = [path for path in paths if self._is_beside(path, row)]
                if len(paths) == 1:
                    return paths[0]
        raise TimingError(
            "durations_missing",
            f"{self._folder} has no {row.id}.TextGrid or {row.id}-durations.npy, or has several.",
        )

    def _is_beside(self, path: Path, row: Row) -> bool:
        """Whether a file is in subfolders named only like the row's speaker or audio folders."""
        subfolders = set(path.parent.relative_to(self._folder).parts)
        return bool(subfolders) and subfolders <= {row.speaker, *row.audio.absolute().parts}


class _Reader:
    """Reads timings, and counts the labels that are not among the front end's `sounds`."""

    def __init__(self, sounds: Collection[str], encoding: str | None) -> None:
        self._encoding = encoding
        self.notices = Notices()
        self.sounds = sounds
        self.unknown: Counter[str] = Counter()

    def read(self, path: Path, tokens: tuple[str, ...]) -> TokenTimes:
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
            if path.suffix.lower() == ".npy":
                return _read_frames(path, tokens)
            return self._read_grid(path, tokens)
        except (OSError, ValueError, InputError) as error:
            cause = str(error).rstrip(".")
            raise TimingError("durations_unreadable", f"Cannot use {path}: {cause}.") from None

    def _read_grid(self, path: Path, tokens: tuple[str, ...]) -> TokenTimes:
        data = path.read_bytes()
        encoding = self.notices.choose_encoding(data, str(path), self._encoding)
        grid = parse_textgrid(decode_text(data, str(path), encoding))
        phones = spoken(grid, "phones")
        labels = (phone.label for phone in phones if phone.label.lower() not in UNKNOWN_WORD_LABELS)
        if unknown := [label for label in labels if label not in self.sounds]:
            self.unknown.update(unknown)
            raise TimingError(
                "durations_unknown_labels",
                f"{path} has labels that the front end lacks: {listing(sorted(set(unknown)), 20)}.",
            )
        return grid_timing(str(path), grid, phones, tokens)


def _read_frames(path: Path, tokens: tuple[str, ...]) -> TokenTimes:
    try:
        # A mapping checks the header against the file's size before any memory is taken.
        frames = np.array(np.lib.format.open_memmap(path, mode="r")).squeeze()
    except Exception:  # NumPy's header parser lets several kinds of error through.
        raise ValueError("it is not a whole .npy file of numbers") from None
    if frames.dtype.kind not in "iuf" or frames.ndim > 1:
        raise ValueError(f"it holds {frames.dtype} {frames.shape}, not one number for each token")
    if not (np.isfinite(frames).all() and (frames >= 0).all() and frames.any()):
        raise ValueError("durations must be finite, not negative, and not all zero")
    if frames.size != len(tokens):
        raise TimingError(
            "durations_count",
            f"{path} has {frames.size} durations, but the transcript has {len(tokens)} tokens.",
        )
    edges = np.cumsum([0, *frames], dtype=np.float64)
    return TokenTimes(str(path), tokens, edges, in_seconds=False)


def _report(skipped: Sequence[Skip], reader: _Reader, frontend: Frontend) -> str:
    groups = by_reason(skipped)
    lines = [
        f"  {reason} ({len(group)}): {listing([skip.id for skip in group])}. {group[0].detail}"
        for reason, group in groups.items()
    ]
    ours = f"the {frontend.settings.frontend} front end's ({listing(sorted(reader.sounds), 8)})"
    if reader.unknown:
        labels = listing([f"{label} x{count}" for label, count in reader.unknown.most_common()], 30)
        lines.append(
            f"The grids' symbols ({labels}) are not among {ours}. Align with a dictionary in those "
            "symbols, or change text.frontend."
        )
    if "durations_count" in groups:
        lines.append(
            "The .npy files were made for another set of symbols, such as letters against phones, "
            f"and not for {ours} with its start, end, space and punctuation tokens. "
            "Set text.frontend to the one that they were made with."
        )
    return "\n".join(lines)
