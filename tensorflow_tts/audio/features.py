"""The feature definition that a dump and the models trained on it share."""

import math
from dataclasses import dataclass
from typing import Literal

from tensorflow_tts.core.settings import require, require_positive


@dataclass(frozen=True)
class Features:
    """How audio becomes mel frames. The defaults are those of the official HiFi-GAN.

    Attributes:
        sample_rate: Samples per second.
        fft_size: Samples in one FFT.
        hop: Samples from one frame to the next.
        window: Length of the periodic Hann window, centred in the FFT.
        bands: Number of mel bands (Slaney scale and area normalisation).
        fmin: Lower edge of the first band, in Hz.
        fmax: Upper edge of the last band, in Hz.
        padding: `same` reflects (fft_size - hop) / 2 samples, for samples // hop frames.
            `center` reflects fft_size / 2, for one frame more, as TensorFlowTTS 1.8 did.
        log_base: Base of the logarithm.
        floor: Smallest mel magnitude before the logarithm.
    """

    sample_rate: int = 22050
    fft_size: int = 1024
    hop: int = 256
    window: int = 1024
    bands: int = 80
    fmin: float = 0.0
    fmax: float = 8000.0
    padding: Literal["same", "center"] = "same"
    log_base: Literal["e", "10"] = "e"
    floor: float = 1e-5

    def __post_init__(self) -> None:
        require_positive(self, "sample_rate", "fft_size", "hop", "window", "bands", "floor")
        require(
            self.hop <= self.window <= self.fft_size,
            f"hop ({self.hop}), window ({self.window}) and fft_size ({self.fft_size}) "
            "must not decrease in that order.",
        )
        require(
            0 <= self.fmin < self.fmax <= self.sample_rate / 2,
            f"fmin ({self.fmin:g}) must be below fmax ({self.fmax:g}), and both between 0 and "
            f"half the sample rate ({self.sample_rate / 2:g}).",
        )

    @property
    def frame_seconds(self) -> float:
        """Seconds from one frame to the next."""
        return self.hop / self.sample_rate

    @property
    def to_natural_log(self) -> float:
        """The factor that turns these log-mel values into natural logarithms."""
        return 1.0 if self.log_base == "e" else math.log(10)
