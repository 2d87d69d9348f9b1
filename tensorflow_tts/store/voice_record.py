"""A voice's base and recordings, kept so that it is trained further only on the same people."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tensorflow_tts.core.errors import SettingsError, listing
from tensorflow_tts.core.speakers import DEFAULT_SPEAKER
from tensorflow_tts.store.dump import Dump

SCRATCH, BUNDLED_BASE, UNKNOWN_BASE = "scratch", "bundled", "unknown"

# The smallest checksums of two sets of recordings meet if the sets have much in common.
_CHECKSUMS_KEPT = 64

Checksums = dict[str, tuple[int, ...]]


@dataclass(frozen=True)
class VoiceRecord:
    """The content of `voice.yaml`. It holds no audio, text or path.

    Attributes:
        base: What `--from` named: `SCRATCH`, `BUNDLED_BASE`, or a checksum of that model's weights.
        pretrained: Whether the acoustic model began as one that had learned from a large corpus.
        recordings: Checksums of some of each speaker's clips. Empty where they are not known.
    """

    base: str
    pretrained: bool
    recordings: Checksums

    def check_base(self, base: str, voice: Path) -> None:
        """Refuse a `--from` that the voice did not start from, since it would have no effect."""
        if base != self.base and (self.base != UNKNOWN_BASE or base == SCRATCH):
            raise SettingsError(
                f"{voice} has already been started from something else, so --from cannot apply. "
                f"To train it further, leave out --from. {_other_ways(voice)}"
            )

    def match_speakers(self, found: Checksums, voice: Path, *, named: bool) -> dict[str, str]:
        """Return the voice's name for each speaker of a corpus whom it knows.

        Args:
            found: The corpus's `clip_checksums`.
            voice: The folder, for messages.
            named: Whether `--speaker` was given. A name vouches for new recordings of a speaker,
                but the default name does so only if the user wrote it.
        """
        matches = {}
        for name, checksums in found.items():
            same = [old for old, known in self.recordings.items() if set(known) & set(checksums)]
            vouched = named or name != DEFAULT_SPEAKER or not self.recordings.get(name)
            if name in same or (name in self.recordings and vouched and not same):
                matches[name] = name
            elif same:
                matches[name] = same[0]
            elif name in self.recordings:
                raise SettingsError(
                    f"{voice} learned its speaker {name!r} from other recordings than these, so "
                    "they may be of another person. If the person is the same, add "
                    f"--speaker {name}, or give the earlier recordings too. {_other_ways(voice)}"
                )
        if absent := [name for name in self.recordings if name not in matches.values()]:
            raise SettingsError(
                f"These recordings have nothing by {listing(absent)}, whom {voice} would then "
                f"unlearn. If the person is the same, add --speaker {absent[0]}. "
                f"{_other_ways(voice)}"
            )
        return matches

    def with_recordings(self, found: Checksums, matches: Mapping[str, str]) -> "VoiceRecord":
        """Return the record of the voice once it has also learned from a corpus."""
        recordings = {}
        for name, checksums in found.items():
            earlier = self.recordings[matches[name]] if name in matches else ()
            recordings[name] = tuple(sorted({*earlier, *checksums}))
        return VoiceRecord(self.base, self.pretrained, recordings)


def clip_checksums(dump: Dump) -> Checksums:
    """Return the smallest checksums of each speaker's audio, at the level it was recorded."""
    found: dict[str, set[int]] = {}
    for clip in dump.clips:
        if (checksum := clip.source_crc32) is None:
            checksum = zlib.crc32(dump.load(clip, "audio").data)
        found.setdefault(clip.speaker, set()).add(checksum)
    return {name: tuple(sorted(found[name])[:_CHECKSUMS_KEPT]) for name in sorted(found)}


def _other_ways(voice: Path) -> str:
    return (
        "To add a speaker, give everyone's recordings, each person's in a folder of their own: "
        f"`tensorflow-tts make-voice FIRST SECOND {voice}`. To start anew, name a new folder."
    )
