"""The clips that are kept, but that someone should listen to."""

import collections
import statistics
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from tensorflow_tts.audio.levels import Acoustics
from tensorflow_tts.corpus.overview import CLIPPED_SHARE, Kept
from tensorflow_tts.corpus.rows import Facts, Row

# Under this signal-to-noise ratio the background is plain to hear, and a voice reproduces it.
NOISY_DB = 25

# Each clip is compared with its speaker's usual one. A fault that all share is the verdict's.
_ODD_PACE, _ODD_NOISE_DB, _ODD_LEVEL_DB = 1.8, 12, 12
# A shorter clip may have no quiet moment in which to measure its background.
_LEAST_SECONDS = 1.5


@dataclass(frozen=True)
class Suspect:
    """A doubtful clip. `reason` is a stable name, and `detail` a phrase for people."""

    id: str
    reason: str
    detail: str


def find_suspects(
    kept: Kept, acoustics: Mapping[str, Acoustics], wrong: Mapping[str, str]
) -> list[Suspect]:
    """Return each doubtful clip once, the worst first. `wrong` is from `wrong_transcripts`."""
    found = {name: Suspect(name, "wrong_transcript", how) for name, how in wrong.items()}
    for _, suspect in sorted(_oddities(kept, acoustics), key=lambda item: -item[0]):
        found.setdefault(suspect.id, suspect)
    return list(found.values())


def speaker_medians(kept: Kept, measure: Callable[[Row, Facts], float]) -> dict[str, float]:
    """Return each speaker's usual value of a measure."""
    values = collections.defaultdict(list)
    for row, facts in kept:
        values[row.speaker].append(measure(row, facts))
    return {speaker: statistics.median(own) for speaker, own in values.items()}


def _oddities(kept: Kept, acoustics: Mapping[str, Acoustics]) -> Iterator[tuple[float, Suspect]]:
    """Yield each oddity with its size, which is 1 at the least that counts."""
    paces = speaker_medians(kept, lambda _, facts: facts.sounds / facts.speech_seconds)
    snrs = speaker_medians(kept, lambda row, _: acoustics[row.id].snr_db)
    levels = speaker_medians(kept, lambda row, _: acoustics[row.id].level_db)
    for row, facts in kept:
        # Half a second on both sides keeps one-word clips, which vary most, out of the list.
        ratio = (facts.speech_seconds + 0.5) / (facts.sounds / paces[row.speaker] + 0.5)
        if (times := max(ratio, 1 / ratio)) >= _ODD_PACE:
            kind = "longer" if ratio > 1 else "shorter"
            detail = f"{times:.1f} times {kind} than its text suggests"
            yield times / _ODD_PACE, Suspect(row.id, "odd_pace", detail)
        if facts.clipped >= CLIPPED_SHARE:
            detail = f"{facts.clipped:.1%} of samples clipped"
            yield 1 + facts.clipped, Suspect(row.id, "clipped", detail)
        snr = acoustics[row.id].snr_db
        drop = snrs[row.speaker] - snr
        if snr < NOISY_DB and drop >= _ODD_NOISE_DB and facts.seconds >= _LEAST_SECONDS:
            detail = f"noise only {snr:.0f} dB below the speech"
            yield drop / _ODD_NOISE_DB, Suspect(row.id, "noisy", detail)
        if abs(step := acoustics[row.id].level_db - levels[row.speaker]) >= _ODD_LEVEL_DB:
            detail = f"{abs(step):.0f} dB {'louder' if step > 0 else 'quieter'} than the others"
            yield abs(step) / _ODD_LEVEL_DB, Suspect(row.id, "odd_level", detail)
