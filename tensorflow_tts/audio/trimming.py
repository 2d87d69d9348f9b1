"""Silence trimming: finding the speech between a clip's leading and trailing silence."""

from dataclasses import dataclass

import numpy as np

from tensorflow_tts.core.settings import require_positive

_BLOCK_SECONDS = 0.01
# The clip's level is that of its tenth loudest block, which a click is too short to set.
_LEVEL_RANK = 10


@dataclass(frozen=True)
class TrimSettings:
    """How silence is cut from both ends of a clip.

    Attributes:
        enabled: Whether to cut at all.
        threshold_db: Sound this far below the clip's own speech level is silence.
        margin_seconds: Silence kept at each end, for weak onsets and final consonants.
    """

    enabled: bool = True
    threshold_db: float = 40.0
    margin_seconds: float = 0.08

    def __post_init__(self) -> None:
        require_positive(self, "threshold_db")
        require_positive(self, "margin_seconds", or_zero=True)


def speech_bounds(audio: np.ndarray, sample_rate: int, settings: TrimSettings) -> tuple[int, int]:
    """Return the start and stop of the samples to keep. A clip with no sound is kept whole."""
    block = max(2, round(_BLOCK_SECONDS * sample_rate))
    count = len(audio) // block
    if not settings.enabled or count == 0:
        return 0, len(audio)
    # Variance, unlike mean square, ignores a DC offset.
    power = audio[: count * block].reshape(count, block).var(axis=1)
    sounding = np.sort(power[power > 0])
    if sounding.size == 0:
        return 0, len(audio)
    level = float(sounding[-min(_LEVEL_RANK, 1 + sounding.size // 4)])
    loud = np.flatnonzero(power >= np.float64(level * 10 ** (-settings.threshold_db / 10)))
    margin = round(settings.margin_seconds * sample_rate)
    start, last = int(loud[0]) * block, int(loud[-1])
    stop = len(audio) if last == count - 1 else (last + 1) * block
    return max(0, start - margin), min(len(audio), stop + margin)
