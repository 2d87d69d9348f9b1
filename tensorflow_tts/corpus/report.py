"""What `check` found, as data, text and JSON."""

import collections
import json
import statistics
from dataclasses import dataclass

import numpy as np

from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import write_output
from tensorflow_tts.corpus.entries import printable
from tensorflow_tts.corpus.overview import (
    CLIPPED_SHARE,
    describe_skips,
    describe_symbols,
    rare_symbols,
)
from tensorflow_tts.corpus.rows import Facts, Row, Skip

_SPEAKERS_SHOWN = 10
# A kept clip is suspect if its pace is this many times its speaker's usual one, or as far below.
_ODD_PACE = 1.8


@dataclass(frozen=True)
class KeptClip:
    """A row that can be used. `text` is the transcript as read, and `seconds` the file's length."""

    id: str
    speaker: str
    text: str
    seconds: float


@dataclass(frozen=True)
class Report:
    """The results of checking a corpus. `kept`, `skipped`, `warnings` and `str(report)` are public.

    Attributes:
        clips: The rows that can be used, with what was measured.
        skipped: The rows that cannot, in the order of their files.
        rejected: Those skipped rows that have audio, by file and line.
        notices: What was assumed in reading.
        warnings: What is wrong across the corpus.
    """

    clips: list[tuple[Row, Facts]]
    skipped: list[Skip]
    rejected: dict[tuple[str, int], Row]
    notices: list[str]
    warnings: list[str]

    @property
    def kept(self) -> list[KeptClip]:
        """The rows that can be used."""
        return [KeptClip(row.id, row.speaker, row.text, facts.seconds) for row, facts in self.clips]

    def speakers(self) -> dict[str, list[float]]:
        """Return the lengths of each speaker's clips, the speaker with most audio first."""
        lengths = collections.defaultdict(list)
        for row, facts in self.clips:
            lengths[row.speaker].append(facts.seconds)
        return dict(sorted(lengths.items(), key=lambda item: -sum(item[1])))

    def suspects(self) -> list[tuple[Row, str]]:
        """Return kept clips that are worth listening to, the oddest first, each with the cause."""
        paces = collections.defaultdict(list)
        for row, facts in self.clips:
            paces[row.speaker].append(facts.sounds / facts.speech_seconds)
        usual = {speaker: statistics.median(values) for speaker, values in paces.items()}
        found = []
        for row, facts in self.clips:
            # Half a second on both sides keeps one-word clips, which vary most, out of the list.
            ratio = (facts.speech_seconds + 0.5) / (facts.sounds / usual[row.speaker] + 0.5)
            oddness = max(ratio, 1 / ratio)
            if oddness >= _ODD_PACE:
                kind = "longer" if ratio > 1 else "shorter"
                found.append((oddness, row, f"{oddness:.1f} times {kind} than its text suggests"))
            elif facts.clipped >= CLIPPED_SHARE:
                found.append((1 + facts.clipped, row, f"{facts.clipped:.1%} of samples clipped"))
        return [(row, cause) for _, row, cause in sorted(found, key=lambda item: -item[0])]

    def write_json(self, path: PathLike) -> None:
        """Write the kept and the skipped rows."""
        keys = ("file", "line", "id", "reason")
        skipped = [{key: getattr(skip, key) for key in keys} for skip in self.skipped]
        data = {"kept": [vars(clip) for clip in self.kept], "skipped": skipped}
        write_output(path, printable(json.dumps(data, ensure_ascii=False, indent=1)) + "\n")

    def __str__(self) -> str:
        seconds = [facts.seconds for _, facts in self.clips]
        spread = np.percentile(seconds, [0, 5, 50, 95, 100])
        speakers = self.speakers()
        total = len(seconds) + len(self.skipped)
        lines = [
            f"Rows:      {total:,} read, {len(seconds):,} kept, {len(self.skipped):,} skipped",
            f"Audio:     {sum(seconds) / 3600:.2f} hours"
            + f" ({duration(sum(seconds))})" * (sum(seconds) < 3600),
            "Lengths:   shortest {:.1f} s, 5% {:.1f} s, median {:.1f} s, 95% {:.1f} s, "
            "longest {:.1f} s".format(*spread),
            f"Speakers:  {len(speakers):,}",
        ]
        for name, lengths in list(speakers.items())[:_SPEAKERS_SHOWN]:
            lines.append(f"  {name!r:.40}: {len(lengths):,} clips, {duration(sum(lengths))}")
        if len(speakers) > _SPEAKERS_SHOWN:
            lines.append(f"  and {len(speakers) - _SPEAKERS_SHOWN:,} more")
        if rare := rare_symbols(self.clips):
            lines.append(f"Rare symbols, by number of clips: {describe_symbols(rare, 12)}")
        if suspects := self.suspects():
            lines.append(f"Kept, but worth listening to: {len(suspects):,}")
            lines += [f"  {row.id}: {cause}" for row, cause in suspects[:5]]
        if self.skipped:
            lines += ["Skipped:", *describe_skips(self.skipped, examples=5)]
        return printable("\n".join(lines))


def duration(seconds: float) -> str:
    """Format a length of time in the unit that suits it."""
    if seconds >= 3600:
        return f"{seconds / 3600:.1f} hours"
    return f"{seconds / 60:.1f} minutes" if seconds >= 60 else f"{seconds:.1f} seconds"
