"""The records that describe a corpus: its rows, skipped rows, and measurements of kept clips."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Skip:
    """A row that is left out. `reason` is a stable name, and `detail` a sentence for people."""

    file: str
    line: int
    id: str
    reason: str
    detail: str


@dataclass(frozen=True)
class Row:
    """A transcript and its audio file. The id is unique, and safe as a file name anywhere."""

    id: str
    speaker: str
    text: str
    audio: Path
    file: str
    line: int

    def skip(self, reason: str, detail: str) -> Skip:
        """Leave this row out."""
        return Skip(self.file, self.line, self.id, reason, detail)


@dataclass(frozen=True)
class Listing:
    """Every row that was read, in one list or the other, and what was assumed in reading."""

    rows: list[Row]
    skipped: list[Skip]
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Facts:
    """What was measured for a clip that is kept.

    Attributes:
        seconds: Length of the file.
        speech_seconds: Length without the silence at the ends.
        sample_rate: The file's own rate.
        sounds: Number of tokens that are not pauses. One for a whole syllable counts as two.
        symbols: The distinct tokens that are not pauses, separated by spaces.
        removed: Unspoken marks that were dropped from the text.
        clipped: Share of samples held at the peak.
        rescaled: The samples lay outside -1 to 1.
        one_channel: The channels cancelled, so one was taken.
    """

    seconds: float
    speech_seconds: float
    sample_rate: int
    sounds: int
    symbols: str
    removed: str
    clipped: float
    rescaled: bool
    one_channel: bool
