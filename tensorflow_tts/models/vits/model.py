"""VITS: a variational autoencoder of the waveform, whose prior is predicted from the text."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import tensorflow as tf
from keras.initializers import VarianceScaling

from tensorflow_tts.core.controls import SPEED, Control
from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.activations import rectify
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.blocks import Stack, StackSettings
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.durations import MAX_LOG_DURATION, Timing
from tensorflow_tts.layers.embeddings import SpeakerProjection, Table, normalize_embedding
from tensorflow_tts.layers.randomness import portable_normal
from tensorflow_tts.modeling.base import DataSpec, EndToEndModel, require_hop
from tensorflow_tts.modeling.hifigan_stages import HiFiGANSettings, HiFiGANStage
from tensorflow_tts.modeling.stages import StagedEndToEnd
from tensorflow_tts.models.vits.durations import DurationSettings, StochasticDurationPredictor
from tensorflow_tts.models.vits.flow import CouplingFlow, CouplingFlowSettings, WaveNetSettings
from tensorflow_tts.models.vits.posterior import Posterior

_MAX_NOISE = 2.0
_ENCODER = StackSettings("relative", 6, 192, 768, head_channels=96, activation="relu")


@dataclass(frozen=True)
class VitsSettings:
    """The architecture. The defaults are the paper's.

    Attributes:
        latent_channels: The width of the frames that the decoder takes.
        speaker_channels: The width of a speaker's vector, if there are several speakers.
        posterior: The posterior encoder. It is `null` in an imported voice, until that is tuned.
        noise: The deviation of the latent's noise in synthesis, unless the user sets another.
        duration_noise: The same for the durations.
        length_scale: Multiplies every duration.
    """

    encoder: StackSettings = _ENCODER
    durations: DurationSettings = DurationSettings()
    flow: CouplingFlowSettings = CouplingFlowSettings()
    decoder: HiFiGANSettings = HiFiGANSettings()
    posterior: WaveNetSettings | None = WaveNetSettings(layers=16)
    latent_channels: int = 192
    speaker_channels: int = 256
    noise: float = 0.667
    duration_noise: float = 0.8
    length_scale: float = 1.0

    def __post_init__(self) -> None:
        require_positive(self, "latent_channels", "speaker_channels", "length_scale")
        require(
            self.latent_channels % 2 == 0,
            f"latent_channels must be even, for the flow to halve, not {self.latent_channels}.",
        )
        for name in ("noise", "duration_noise"):
            value = getattr(self, name)
            require(0 <= value <= _MAX_NOISE, f"{name} must be from 0 to 2, not {value:g}.")


class WaveformDecoder(Layer):
    """HiFi-GAN's generator, on latent frames."""

    def __init__(self, settings: HiFiGANSettings, inputs: int, speaker_channels: int) -> None:
        super().__init__()
        self.settings, width, kernel = settings, settings.channels, settings.kernel
        self.first = Conv(inputs, width, kernel, padding=settings.padding)
        self.speaker = SpeakerProjection(speaker_channels, width) if speaker_channels else None
        self.stages = [HiFiGANStage(settings, index) for index in range(len(settings.scales))]
        self.last = Conv(
            width >> len(self.stages),
            1,
            kernel,
            padding=settings.padding,
            bias=False,
            initializer=VarianceScaling(1e-3),
            dtype="float32",
        )

    def call(self, latent: tf.Tensor, speaker: tf.Tensor | None) -> tf.Tensor:
        """Map `[batch, frames, channels]` to float32 `[batch, frames * hop]`."""
        values, settings = self.first(latent), self.settings
        if self.speaker is not None:
            values += self.speaker(speaker)
        for stage in self.stages:
            values = stage(values)
        audio = tf.squeeze(self.last(rectify(values, settings.activation, settings.last_slope)), -1)
        return tf.tanh(audio) if settings.bounded else audio


class Vits(EndToEndModel, StagedEndToEnd):
    """VITS (arXiv 2106.06103). Its flow is in the second half, so that it is streamed too."""

    architecture = "vits"
    settings_class = VitsSettings
    text_layers = ("symbols", "encoder")
    samples = True
    # The flow magnifies the rounding of the prior.
    frame_tolerances = MappingProxyType({"latent": 0.01})

    def __init__(self, settings: VitsSettings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        require_hop("model.decoder.scales", settings.decoder.scales, spec.features.hop)
        self.controls = MappingProxyType(
            {
                "speed": SPEED,
                "noise": Control(0.0, settings.noise, _MAX_NOISE),
                "duration_noise": Control(0.0, settings.duration_noise, _MAX_NOISE),
            }
        )
        width, latent = settings.encoder.channels, settings.latent_channels
        rows, embedded = spec.speaker_kind.rows, spec.speaker_kind.embedding_size
        self.speaker_channels = size = embedded or (settings.speaker_channels if rows else 0)
        self.symbols = Table("symbols", len(spec.symbols), width)
        self.speakers = Table("speakers", rows, size, dtype="float32") if rows else None
        self.encoder = Stack(settings.encoder)
        # All tokens start with the same prior, so the first alignments are diagonal.
        self.prior_head = Conv(width, 2 * latent, initializer="zeros", dtype="float32")
        self.duration_predictor = StochasticDurationPredictor(settings.durations, width, size)
        self.flow = CouplingFlow(settings.flow, latent, size)
        self.decoder = WaveformDecoder(settings.decoder, latent, size)
        self.posterior = self.new_posterior() if settings.posterior else None

    def new_posterior(self) -> Posterior:
        """Return an untrained posterior that fits this model."""
        settings = self.settings
        return Posterior(
            settings.posterior,
            settings.durations,
            self.spec.features,
            settings.latent_channels,
            self.speaker_channels,
        )

    @property
    def context_frames(self) -> int:
        return self.frame_context + self.audio_context

    @property
    def frame_context(self) -> int:
        return int(self.settings.flow.context_frames)

    @property
    def audio_context(self) -> int:
        return int(self.settings.decoder.context_frames)

    def call(
        self, ids: tf.Tensor, valid: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Return each token's hidden vector, and its prior: the mean, then the log deviation."""
        hidden = self.encoder(self.symbols(ids), valid, training=training)
        return hidden, self.prior_head(hidden)

    def speaker_vector(self, speaker: tf.Tensor) -> tf.Tensor | None:
        """Return `[batch, 1, speaker_channels]`, or None if the model has one speaker."""
        if not self.speaker_channels:
            return None
        speaker = tf.expand_dims(speaker, 1)
        if self.speakers is not None:
            return self.speakers(speaker)
        return normalize_embedding(speaker)

    def encode(
        self,
        ids: tf.Tensor,
        speaker: tf.Tensor,
        speed: tf.Tensor,
        noise: tf.Tensor,
        duration_noise: tf.Tensor,
        seed: tf.Tensor,
    ) -> dict[str, tf.Tensor]:
        tokens = self.infer_tokens(ids, speaker, speed, noise, duration_noise, seed)
        timing = Timing.of(tokens["durations"])
        output = self._sample(timing, tokens["prior"], speaker, noise, seed)
        margins = tf.zeros([tf.shape(ids)[0], 2], tf.int32)
        return output | {"durations": timing.durations, "margins": margins}

    def infer_tokens(
        self,
        ids: tf.Tensor,
        speaker: tf.Tensor,
        speed: tf.Tensor,
        noise: tf.Tensor,
        duration_noise: tf.Tensor,
        seed: tf.Tensor,
    ) -> dict[str, tf.Tensor]:
        valid, vector = token_mask(ids), self.speaker_vector(speaker)
        hidden, prior = self(ids, valid)
        condition = self.duration_predictor.condition(hidden, valid, vector, False)
        # The next seed, since this one draws the latent frames.
        drawn = portable_normal(seed % tf.int32.max + 1, tf.shape(ids)[1], 2)
        drawn *= duration_noise[:, None, None]
        logs = self.duration_predictor.sample(drawn, valid, condition)
        frames = tf.exp(tf.minimum(logs, MAX_LOG_DURATION)) * self.settings.length_scale
        frames = tf.maximum(tf.math.ceil(frames / speed[:, None]), 1.0)
        return {"durations": tf.cast(frames, tf.int32) * tf.cast(valid, tf.int32), "prior": prior}

    def _sample(
        self,
        timing: Timing,
        prior: tf.Tensor,
        speaker: tf.Tensor,
        noise: tf.Tensor,
        seed: tf.Tensor,
    ) -> dict[str, tf.Tensor]:
        """Return a `latent` drawn from the tokens' prior, and the `speaker_vector` if any."""
        mean, log_scale = tf.split(timing.expand(prior), 2, -1)
        drawn = portable_normal(seed, tf.shape(mean)[1], mean.shape[-1], timing.start)
        output = {"latent": mean + noise[:, None, None] * drawn * tf.exp(log_scale)}
        vector = self.speaker_vector(speaker)
        return output if vector is None else output | {"speaker_vector": tf.squeeze(vector, 1)}

    def infer_frames(
        self,
        timing: Timing,
        prior: tf.Tensor,
        speaker: tf.Tensor,
        noise: tf.Tensor,
        seed: tf.Tensor,
    ) -> dict[str, tf.Tensor]:
        """Include the flow, since windows of one size could not spare the decoder its context."""
        output = self._sample(timing, prior, speaker, noise, seed)
        latent = self.flow.inverse(output["latent"], self.speaker_vector(speaker), timing.valid)
        return output | {"latent": latent}

    def infer_audio(
        self, latent: tf.Tensor, speaker_vector: tf.Tensor | None = None
    ) -> dict[str, tf.Tensor]:
        vector = None if speaker_vector is None else tf.expand_dims(speaker_vector, 1)
        return {"audio": self.decoder(latent, vector)}

    def decoder_specs(self) -> dict[str, tf.TensorSpec]:
        kinds = {
            "latent": ([1, None, self.settings.latent_channels], tf.float32),
            "margins": ([1, 2], tf.int32),
        }
        if self.speaker_channels:
            kinds["speaker_vector"] = [1, self.speaker_channels], tf.float32
        return {name: tf.TensorSpec(*kind, name) for name, kind in kinds.items()}

    def decode(
        self, latent: tf.Tensor, margins: tf.Tensor, speaker_vector: tf.Tensor | None = None
    ) -> dict[str, tf.Tensor]:
        """Return the `audio` of the frames, without the `margins` at their start and their end.

        The flow needs far more context than the costlier waveform decoder, which is spared it.
        """
        vector = None if speaker_vector is None else tf.expand_dims(speaker_vector, 1)
        frames, hop = tf.shape(latent)[1], self.spec.features.hop
        before, after = tf.unstack(margins[0])
        start = tf.maximum(before - self.audio_context, 0)
        end = frames - tf.maximum(after - self.audio_context, 0)
        audio = self.decoder(self.flow.inverse(latent, vector)[:, start:end], vector)
        return {"audio": audio[:, (before - start) * hop : (frames - after - start) * hop]}


def token_mask(ids: tf.Tensor) -> tf.Tensor:
    """Return which of `[batch, tokens]` are not padding. A 0 inside a sentence is a blank."""
    return tf.cumsum(tf.cast(ids, tf.float32), 1, reverse=True) > 0
