"""Glow-TTS: a text encoder predicts a Gaussian for each token, and a flow decodes samples of it."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.controls import SPEED, Control
from tensorflow_tts.core.settings import require
from tensorflow_tts.layers.base import clear_padding
from tensorflow_tts.layers.blocks import Stack, StackSettings
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.durations import Timing, whole_durations
from tensorflow_tts.layers.embeddings import SpeakerTerm, Table
from tensorflow_tts.layers.predictor import Predictor, PredictorSettings
from tensorflow_tts.layers.randomness import portable_normal
from tensorflow_tts.modeling.base import AcousticModel, DataSpec
from tensorflow_tts.models.glow_tts.flow import SQUEEZE, Flow, FlowSettings

_MAX_TEMPERATURE = 2.0
_PRENET = StackSettings("convolution", 3, 192, 384, 5, activation="relu")
_ENCODER = StackSettings("relative", 6, 192, 768, head_channels=96, activation="relu")


@dataclass(frozen=True)
class GlowTTSSettings:
    """The architecture.

    Attributes:
        prenet: The convolutions before the encoder's attention.
        temperature: The standard deviation of the noise in synthesis, unless the user sets another.
    """

    prenet: StackSettings = _PRENET
    encoder: StackSettings = _ENCODER
    predictor: PredictorSettings = PredictorSettings()
    flow: FlowSettings = FlowSettings()
    temperature: float = 0.333

    def __post_init__(self) -> None:
        require(
            self.prenet.channels == self.encoder.channels,
            f"prenet.channels ({self.prenet.channels}) must equal encoder.channels "
            f"({self.encoder.channels}).",
        )
        require(
            0 <= self.temperature <= _MAX_TEMPERATURE,
            f"temperature must be from 0 to {_MAX_TEMPERATURE:g}, not {self.temperature:g}.",
        )


class GlowTTS(AcousticModel):
    """Glow-TTS (arXiv 2005.11129), whose tokens have a mean each and share a variance of 1."""

    architecture = "glow-tts"
    settings_class = GlowTTSSettings
    text_layers = ("symbols", "prenet", "encoder")
    samples = True

    def __init__(self, settings: GlowTTSSettings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        width, speakers, bands = settings.encoder.channels, spec.speaker_kind, spec.features.bands
        temperature = Control(0.0, settings.temperature, _MAX_TEMPERATURE)
        self.controls = MappingProxyType({"speed": SPEED, "temperature": temperature})
        self.symbols = Table("symbols", len(spec.symbols), width)
        self.encoder_speaker = SpeakerTerm(speakers, width)
        self.prenet, self.encoder = Stack(settings.prenet), Stack(settings.encoder)
        # All tokens start with the same mean, so the first alignments are diagonal.
        self.mean_head = Conv(width, bands, initializer="zeros", dtype="float32")
        self.duration_predictor = Predictor(settings.predictor, width, 1, speakers)
        self.flow = Flow(settings.flow, bands, speakers)

    def call(
        self, ids: tf.Tensor, speaker: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Return each token's `[batch, tokens, bands]` mean, and its `log(1 + frames)`."""
        valid = tf.not_equal(ids, 0)
        values = self.encoder_speaker(self.symbols(ids), speaker)
        for stack in (self.prenet, self.encoder):
            values = stack(values, valid, training=training)
        # The duration predictor overfits early, so its gradient is kept from the encoder.
        logs = self.duration_predictor(tf.stop_gradient(values), valid, speaker, training=training)
        return self.mean_head(values), tf.squeeze(logs, -1)

    def infer(
        self,
        ids: tf.Tensor,
        speaker: tf.Tensor,
        speed: tf.Tensor,
        temperature: tf.Tensor,
        seed: tf.Tensor,
    ) -> dict[str, tf.Tensor]:
        means, logs = self(ids, speaker)
        durations = whole_durations(logs, tf.not_equal(ids, 0), speed)
        mel = self.sample(means, durations, speaker, temperature, seed)
        return {"mel": self.denormalize_mel(mel), "durations": durations}

    def sample(
        self,
        means: tf.Tensor,
        durations: tf.Tensor,
        speaker: tf.Tensor,
        temperature: tf.Tensor,
        seed: tf.Tensor,
    ) -> tf.Tensor:
        """Draw normalised mels, given `[batch]` temperatures and seeds."""
        lengths = tf.reduce_sum(durations, 1)
        # The last token is held until the frames fill whole steps of the flow.
        spare = -lengths % SQUEEZE
        is_last = tf.equal(tf.cumsum(durations, 1), lengths[:, None]) & (durations > 0)
        latent = Timing.of(durations + spare[:, None] * tf.cast(is_last, tf.int32)).expand(means)
        noise = portable_normal(seed, tf.shape(latent)[1], self.spec.features.bands)
        mel = self.flow.inverse(
            latent + temperature[:, None, None] * noise, lengths + spare, speaker
        )
        longest = tf.reduce_max(lengths)
        return clear_padding(mel[:, :longest], tf.sequence_mask(lengths, longest))
