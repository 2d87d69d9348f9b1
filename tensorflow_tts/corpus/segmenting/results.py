"""The clips and the omissions of a segmented corpus, and the files that list them."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from tensorflow_tts.core.errors import StoredError, escape_controls, listing
from tensorflow_tts.core.files import visible_names, write_text
from tensorflow_tts.store.metadata import check_format

METADATA, REVIEW, RECORD, CACHE = "metadata.csv", "review.txt", "segments.json", ".recognized"
_KIND, _FORMAT = "segments", 1

REASONS = {
    "not_in_text": "not in the text",
    "misread": "differs from the text",
    "retake": "read again later",
    "no_pause": "too short, or no clear pause to cut at",
    "not_read": "not found in the recording",
    "not_words": "no words were recognised",
    "doubtful": "doubtful transcript",
}
_LINES_SHOWN, _CHARACTERS_SHOWN = 12, 70


@dataclass(frozen=True)
class CutClip:
    """A clip, and its place in its recording in seconds.

    Attributes:
        doubtful: Whether the transcript is a recogniser's, and one that it was unsure of.
    """

    id: str
    recording: str
    start: float
    end: float
    text: str
    doubtful: bool


@dataclass(frozen=True)
class Omission:
    """Speech or text that is in no clip.

    Attributes:
        start: For text that was not read, the time at which it was due.
        reason: A key of `REASONS`.
        text: The words of the text that it concerns.
        heard: What the recogniser made of the speech.
    """

    recording: str
    start: float
    end: float
    reason: str
    text: str = ""
    heard: str = ""


@dataclass(frozen=True)
class Segmentation:
    """A corpus that was cut from `seconds` of recordings. Its `str` is a summary."""

    path: Path
    language: str
    seconds: float
    clips: list[CutClip]
    left_out: list[Omission]

    def __str__(self) -> str:
        kept = sum(clip.end - clip.start for clip in self.clips)
        lines = [
            f"Wrote {len(self.clips):,} clips to {self.path}: "
            f"{kept / 60:.1f} of {self.seconds / 60:.1f} minutes."
        ]
        for title, entries in self._sections():
            lines += [title, *(_brief(*entry) for entry in entries[:_LINES_SHOWN])]
        if len(lines) > 1:
            lines.append(f"The full list is in {self.path / REVIEW}.")
        return escape_controls("\n".join(lines))

    def review(self) -> str:
        """Return the whole list of what needs a look."""
        lines = []
        for title, entries in self._sections():
            lines += [title, ""]
            for heading, text, heard in entries:
                texts = {"text: ": text, "heard:": heard}
                lines += [heading, *(f"    {key} {value}" for key, value in texts.items() if value)]
            lines.append("")
        return escape_controls("\n".join(lines)) or "Nothing was left out.\n"

    def _sections(self) -> list[tuple[str, list[tuple[str, str, str]]]]:
        omitted = [(f"{_place(o)}  {REASONS[o.reason]}", o.text, o.heard) for o in self.left_out]
        doubtful = [(f"{_place(c)}  {c.id}", c.text, "") for c in self.clips if c.doubtful]
        sections = {
            f"Left out ({len(omitted):,}):": omitted,
            f"Doubtful, so listen and correct {METADATA} ({len(doubtful):,}):": doubtful,
        }
        return [(title, entries) for title, entries in sections.items() if entries]


def write_lists(
    result: Segmentation, recordings: Sequence[Path], stage: Path, *, byte_order_mark: bool
) -> None:
    """Write the files that go beside the staged clips."""
    rows = "".join(f"{clip.id}|{clip.text}\n" for clip in result.clips)
    write_text(stage / METADATA, "\ufeff" * byte_order_mark + rows)
    write_text(stage / REVIEW, result.review())
    names = [METADATA, REVIEW, *(f"wavs/{clip.id}.wav" for clip in result.clips)]
    record = {
        "kind": _KIND,
        "format": _FORMAT,
        "language": result.language,
        "recordings": [path.name for path in recordings],
        "clips": [asdict(clip) for clip in result.clips],
        "left_out": [asdict(omission) for omission in result.left_out],
        "crc32": {name: zlib.crc32((stage / name).read_bytes()) for name in names},
    }
    write_text(stage / RECORD, json.dumps(record, indent=1) + "\n")


def earlier_files(corpus: Path, recordings: Sequence[Path] | None) -> list[str]:
    """Return the files of an earlier run, or refuse a folder in which something would be lost.

    Args:
        corpus: The folder to write.
        recordings: Those of this run, which must include the earlier run's. None allows any.
    """
    advice = "Name a new folder for the corpus, after the recordings."
    if corpus.is_file():
        raise StoredError(f"{corpus} is a file. {advice}")
    if not (corpus / RECORD).is_file():
        if names := visible_names(corpus):
            raise StoredError(f"{corpus} already holds {listing(names)}. {advice}")
        return []
    try:
        record = check_format(json.loads((corpus / RECORD).read_bytes()), corpus, _KIND, _FORMAT)
        checksums, sources = dict(record["crc32"]), set(record["recordings"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise StoredError(f"{corpus / RECORD} is damaged or is not ours. {advice}") from None
    if recordings is not None and (absent := sources - {path.name for path in recordings}):
        raise StoredError(
            f"{corpus} holds clips of {listing(sorted(absent))}, which this would remove. "
            "Give all the recordings in one command, or name a new folder."
        )
    files = [corpus / METADATA, corpus / REVIEW, *corpus.glob("wavs/*.wav")]
    names = [name for path in files if (name := path.relative_to(corpus).as_posix()) in checksums]
    names = [name for name in names if (corpus / name).is_file()]
    if edited := [n for n in names if zlib.crc32((corpus / n).read_bytes()) != checksums[n]]:
        raise StoredError(
            f"In {corpus}, you have edited {listing(edited)}, which this would overwrite. "
            "Name a new folder, or delete what you edited."
        )
    return [*names, RECORD]


def _place(item: CutClip | Omission) -> str:
    times = dict.fromkeys(divmod(round(10 * time), 600) for time in (item.start, item.end))
    return f"{item.recording} " + "-".join(f"{m}:{tenths / 10:04.1f}" for m, tenths in times)


def _brief(heading: str, text: str, heard: str) -> str:
    words = text or heard
    if len(words) > _CHARACTERS_SHOWN:
        words = words[:_CHARACTERS_SHOWN] + "..."
    return f"  {heading}: {words}" if words else f"  {heading}"
