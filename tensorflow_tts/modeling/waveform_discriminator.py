"""The discriminator of end-to-end models: any of the three kinds that judge a waveform."""

from dataclasses import dataclass

import tensorflow as tf

from tensorflow_tts.core.settings import require
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.modeling.discriminators import (
    DiscriminatorOutputs,
    MultiPeriodSettings,
    MultiScaleDiscriminator,
    MultiScaleSettings,
    PeriodDiscriminator,
)
from tensorflow_tts.modeling.spectral_discriminator import SpectralDiscriminator, SpectralSettings


@dataclass(frozen=True)
class WaveformDiscriminatorSettings:
    """The kinds to use. `spectral` costs a fraction of the others, and so suits a CPU."""

    multi_period: MultiPeriodSettings | None = None
    multi_scale: MultiScaleSettings | None = None
    spectral: SpectralSettings | None = None

    def __post_init__(self) -> None:
        require(
            any((self.multi_period, self.multi_scale, self.spectral)),
            "multi_period, multi_scale and spectral are all null. Set one, as in `spectral: {}`.",
        )


class WaveformDiscriminator(Layer):
    """Scores audio by its periods, at several sample rates, and by its spectrograms."""

    def __init__(self, settings: WaveformDiscriminatorSettings) -> None:
        super().__init__()
        periodic, scales, spectral = settings.multi_period, settings.multi_scale, settings.spectral
        self.periods = (
            [PeriodDiscriminator(periodic, period) for period in periodic.periods]
            if periodic
            else []
        )
        self.multi_scale = MultiScaleDiscriminator(scales) if scales else None
        self.spectral = SpectralDiscriminator(spectral) if spectral else None

    def call(self, audio: tf.Tensor) -> DiscriminatorOutputs:
        """Score `[batch, samples]`."""
        outputs = [period(tf.expand_dims(audio, -1)) for period in self.periods]
        for network in (self.multi_scale, self.spectral):
            outputs += [] if network is None else network(audio)
        return outputs
