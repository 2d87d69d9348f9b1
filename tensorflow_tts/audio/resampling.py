"""Changing the sample rate of audio that comes in chunks."""

import numpy as np
import soxr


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
