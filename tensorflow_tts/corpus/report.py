"""What `check` found, as data, text and JSON."""

import collections
import json
import textwrap
from dataclasses import dataclass

import numpy as np

from tensorflow_tts.audio.levels import Acoustics
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import write_output
from tensorflow_tts.corpus.entries import printable
from tensorflow_tts.corpus.listening import Hearing
from tensorflow_tts.corpus.overview import describe_skips, describe_symbols, rare_symbols
from tensorflow_tts.corpus.rows import Facts, Row, Skip
from tensorflow_tts.corpus.suspects import Suspect, find_suspects
from tensorflow_tts.corpus.verdict import Finding, Grade, duration, overall_grade, verdict

_SPEAKERS_SHOWN, _SUSPECTS_SHOWN = 10, 20
_WIDTH = 100


@dataclass(frozen=True)
class KeptClip:
    """A row that can be used. `text` is the transcript as read, and `seconds` the file's length."""

    id: str
    speaker: str
    text: str
    seconds: float


@dataclass(frozen=True)
class Report:
    """The results of checking a corpus. docs/api.md lists what is public.

    Attributes:
        clips: The rows that can be used, with what was measured.
        skipped: The rows that cannot, in the order of their files.
        rejected: Those skipped rows that have audio, by file and line.
        notices: What was assumed in reading.
        warnings: What is wrong across the corpus.
        acoustics: What each kept clip sounds like, by id.
        hearings: What a recogniser heard in each, by id. Empty without `listen`.
        wrong: The ids whose transcripts it disagrees with, and how.
        findings: How the corpus does in each respect that decides a voice's quality.
    """

    clips: list[tuple[Row, Facts]]
    skipped: list[Skip]
    rejected: dict[tuple[str, int], Row]
    notices: list[str]
    warnings: list[str]
    acoustics: dict[str, Acoustics]
    hearings: dict[str, Hearing]
    wrong: dict[str, str]
    findings: list[Finding]

    @property
    def grade(self) -> Grade:
        """`good` or `fair` if the corpus will do, and `poor` if it will not."""
        return overall_grade(self.findings)

    @property
    def verdict(self) -> str:
        """Whether the corpus will do, in a sentence."""
        return verdict(self.findings)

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

    @property
    def suspects(self) -> list[Suspect]:
        """The kept clips that are worth listening to, the worst first."""
        return find_suspects(self.clips, self.acoustics, self.wrong)

    def write_json(self, path: PathLike) -> None:
        """Write the kept rows, the skipped ones and the suspects."""
        keys = ("file", "line", "id", "reason")
        skipped = [{key: getattr(skip, key) for key in keys} for skip in self.skipped]
        suspects = [{"id": suspect.id, "reason": suspect.reason} for suspect in self.suspects]
        kept = [vars(clip) for clip in self.kept]
        data = {"kept": kept, "skipped": skipped, "suspects": suspects}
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
        if suspects := self.suspects:
            lines += self._describe_suspects(suspects)
        if self.skipped:
            lines += ["Skipped:", *describe_skips(self.skipped, examples=5)]
        lines.append("")
        for finding in self.findings:
            label = f"{finding.topic + ':':13}{finding.grade:11}"
            first, *rest = textwrap.wrap(finding.text, _WIDTH - len(label), break_on_hyphens=False)
            lines += [label + first, *(" " * len(label) + line for line in rest)]
        return printable("\n".join([*lines, "", self.verdict]))

    def _describe_suspects(self, suspects: list[Suspect]) -> list[str]:
        texts = {row.id: row.text for row, _ in self.clips}
        lines = [f"Kept, but worth listening to: {len(suspects):,}"]
        for suspect in suspects[:_SUSPECTS_SHOWN]:
            lines.append(f"  {suspect.id}: {suspect.detail}")
            if suspect.id in self.wrong:
                lines.append(f"    written: {texts[suspect.id]:.500}")
                lines.append(f"    heard:   {self.hearings[suspect.id].text:.500}")
        if len(suspects) > _SUSPECTS_SHOWN:
            lines.append(f"  and {len(suspects) - _SUSPECTS_SHOWN:,} more, which --json lists")
        return lines
