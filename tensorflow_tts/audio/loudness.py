"""Integrated loudness, as ITU-R BS.1770 defines it."""

from typing import Any

import numpy as np

from tensorflow_tts.core.libraries import import_for

# The standard measures in blocks of 0.4 seconds.
_SHORTEST_SECONDS = 0.41


def loudness_meter(sample_rate: int) -> Any:
    """Return a meter, or say what to install."""
    return import_for("Setting the loudness", "pyloudnorm", "pyloudnorm").Meter(sample_rate)


def loudness(audio: np.ndarray, sample_rate: int) -> float:
    """Return the loudness of mono audio in LUFS, or minus infinity if it is all but silent."""
    # Repeating a short sound keeps its level, which silence after it would lower.
    length = max(len(audio), round(_SHORTEST_SECONDS * sample_rate))
    samples = np.resize(audio, length).astype(np.float64)
    return float(loudness_meter(sample_rate).integrated_loudness(samples))
