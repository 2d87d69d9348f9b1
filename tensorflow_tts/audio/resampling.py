"""Changing the sample rate of whole audio, or of audio that comes in chunks."""

import numpy as np
import soxr


def resampled_length(samples: int, rate: int, new_rate: int) -> int:
    """Return the length that `resample` gives."""
    return (2 * samples * new_rate + rate) // (2 * rate)


def resample(samples: np.ndarray, rate: int, new_rate: int) -> np.ndarray:
    """Change the rate of float32 `[samples]`, staying between -1 and 1 without clipping."""
    if rate == new_rate:
        return samples
    length = resampled_length(len(samples), rate, new_rate)
    result = soxr.resample(samples, rate, new_rate)[:length]
    result = np.pad(result, (0, length - len(result)))
    return result / np.float32(max(1.0, float(np.abs(result).max(initial=0))))


class Resampler:
    """Its chunks join to what resampling the whole would give. At equal rates it does nothing."""

    def __init__(self, rate: int, new_rate: int) -> None:
        self._stream = None if rate == new_rate else soxr.ResampleStream(rate, new_rate, 1)

    def convert(self, audio: np.ndarray, is_last: bool = False) -> np.ndarray:
        """Return the samples that are ready. The filter holds back the last few."""
        if self._stream is None:
            return audio
        return self._stream.resample_chunk(np.ascontiguousarray(audio, np.float32), last=is_last)

    def finish(self) -> np.ndarray:
        """Return what was held back."""
        return self.convert(np.zeros(0, np.float32), is_last=True)
