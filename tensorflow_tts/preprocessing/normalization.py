"""The statistics of a dump's training split, and the mel frames normalised with them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.progress import progress
from tensorflow_tts.store.dump import STATISTICS, Clip, array_name
from tensorflow_tts.store.dump_writing import store_array

# Far below any spread in speech. They keep a constant feature from being divided by zero, and a
# nearly constant one from having its noise blown up.
_LEAST_MEL_STD = 0.1
_LEAST_F0_STD = 1.0
_LEAST_ENERGY_STD = 1e-3


class _Moments:
    """Running statistics for each column of the rows added."""

    def __init__(self, columns: int, least_std: float) -> None:
        self._least_std = least_std
        self._count = 0
        self._sums = np.zeros((2, columns))

    def add(self, rows: np.ndarray) -> None:
        values = rows.astype(np.float64)
        self._count += len(values)
        self._sums += values.sum(axis=0), np.einsum("rc,rc->c", values, values)

    def result(self) -> np.ndarray:
        """Return float32 `[2, columns]`: the mean, and the population standard deviation."""
        mean, mean_square = self._sums / max(self._count, 1)
        variance = np.maximum(mean_square - mean**2, self._least_std**2)
        return np.array([mean, np.sqrt(variance)], np.float32)


def write_statistics(
    folder: Path, clips: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]], features: Features
) -> np.ndarray:
    """Write the statistics files of each clip's mel, pitch and energy, and return the mel's."""
    mel = _Moments(features.bands, _LEAST_MEL_STD / features.to_natural_log)
    f0, energy = _Moments(1, _LEAST_F0_STD), _Moments(1, _LEAST_ENERGY_STD)
    for frames, pitch, norms in clips:
        mel.add(frames)
        f0.add(pitch[pitch > 0].reshape(-1, 1))
        energy.add(norms.reshape(-1, 1))
    for name, moments in zip(STATISTICS, (mel, f0, energy), strict=True):
        store_array(folder / name, moments.result())
    return mel.result()


def normalize_dump(folder: Path, clips: Sequence[Clip], features: Features) -> None:
    """Write the statistics files and every clip's normalised mel, holding one clip at a time."""

    def load(clip: Clip, array: str, columns: int = 1) -> np.ndarray:
        # The values end the file. Parsing each header would take longer than the arithmetic.
        data = (folder / array_name(clip.split, clip.id, array)).read_bytes()
        offset = len(data) - 4 * clip.frames * columns
        return np.frombuffer(data, "<f4", offset=offset).reshape(-1, columns)

    training = [clip for clip in clips if clip.split == "train"]
    arrays = (
        (load(clip, "raw_mel", features.bands), load(clip, "f0"), load(clip, "energy"))
        for clip in progress(training, desc="statistics", unit="clip", delay=2)
    )
    mean, std = write_statistics(folder, arrays, features)
    for clip in progress(clips, desc="normalising", unit="clip", delay=2):
        normalised = (load(clip, "raw_mel", features.bands) - mean) / std
        store_array(folder / array_name(clip.split, clip.id, "mel"), normalised)
