"""FastSpeech 2: FastSpeech that also predicts pitch and energy, and decodes from them."""

import math
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal

import tensorflow as tf

from tensorflow_tts.core.controls import PITCH, SPEED
from tensorflow_tts.core.settings import require, require_fraction
from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.blocks import Stack, StackSettings
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.durations import Timing, token_means, token_progress
from tensorflow_tts.layers.embeddings import Speakers, SpeakerTerm
from tensorflow_tts.layers.harmonics import harmonic_ripple
from tensorflow_tts.layers.predictor import Predictor
from tensorflow_tts.layers.randomness import dropout
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.models.fastspeech.model import Encoded, FastSpeech, FastSpeechSettings

_EMBEDDING_KERNEL = 9
# The unit of per-frame pitch, in natural log: about the spread of one speaker's voice.
_LOG_PITCH_UNIT = 0.25


@dataclass(frozen=True)
class FastSpeech2Settings(FastSpeechSettings):
    """The architecture.

    Attributes:
        pitch_level: `token` predicts one pitch per token. `frame` predicts a contour with a
            voicing decision, gives `f0`, and lets a small decoder draw clear harmonics.
        variance_dropout: Dropout on the embeddings of per-token pitch and energy.
        contour: Blocks that predict per-frame pitch in place of the small `predictor`. They see
            further, and know each frame's place in its token.
    """

    pitch_level: Literal["token", "frame"] = "token"
    variance_dropout: float = 0.0
    contour: StackSettings | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_fraction(self, "variance_dropout")
        require(
            self.contour is None or self.pitch_level == "frame",
            "contour predicts pitch for each frame, so it needs pitch_level: frame.",
        )


class ContourPredictor(Layer):
    """Predicts each frame's pitch and voicing logit from the tokens' vectors."""

    def __init__(self, settings: StackSettings, inputs: int, speakers: Speakers) -> None:
        super().__init__()
        self.tokens = Conv(inputs, settings.channels)
        self.progress = Conv(3, settings.channels)
        self.speaker = SpeakerTerm(speakers, settings.channels)
        self.stack = Stack(settings)
        self.head = Conv(settings.channels, 2, initializer="zeros", dtype="float32")

    def predict(self, encoded: Encoded, timing: Timing, training: bool) -> tf.Tensor:
        """Return float32 `[batch, frames, 2]`, zero on padding."""
        hidden = timing.expand(self.speaker(self.tokens(encoded.values), encoded.speaker))
        hidden += self.progress(token_progress(timing))
        hidden = self.stack(hidden, timing.valid, training=training)
        return clear_padding(self.head(hidden), timing.valid)


class FastSpeech2(FastSpeech):
    """FastSpeech 2 (arXiv 2006.04558), with an aligner in place of external durations."""

    architecture = "fastspeech2"
    settings_class = FastSpeech2Settings
    controls = MappingProxyType({"speed": SPEED, "pitch": PITCH})
    _predictors_know_speaker = True

    def __init__(self, settings: FastSpeech2Settings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        channels, self.per_frame = settings.encoder.channels, settings.pitch_level == "frame"
        self.energy_predictor = self._predictor(1)
        self.energy_embedding = Conv(1, channels, _EMBEDDING_KERNEL)
        self.pitch_predictor: Predictor | ContourPredictor = (
            ContourPredictor(settings.contour, channels, spec.speaker_kind)
            if settings.contour
            else self._predictor(2 if self.per_frame else 1)
        )
        if self.per_frame:
            self.gives = (*self.gives, "f0")
            bands = spec.features.bands
            self.pitch_embedding = Conv(2, channels)
            self.harmonic_depth = Conv(
                settings.decoder.channels, bands, initializer="zeros", dtype="float32"
            )
        else:
            self.pitch_embedding = Conv(1, channels, _EMBEDDING_KERNEL)

    def call(  # type: ignore[override]
        self,
        ids: tf.Tensor,
        speaker: tf.Tensor,
        durations: tf.Tensor,
        f0: tf.Tensor,
        energy: tf.Tensor,
        training: bool = False,
    ) -> dict[str, tf.Tensor]:
        """Decode from given durations, and `[batch, frames]` pitch in Hz and energy.

        Returns:
            FastSpeech's outputs; `pitch` and `energy`, each beside its `_target` on the same
            scale; and `voicing` logits if pitch is per frame.
        """
        statistics = self.spec.statistics
        encoded, timing = self.encode(ids, speaker, training), Timing.of(durations, tf.shape(f0)[1])
        energy = (energy - statistics.energy_mean) / statistics.energy_std
        energy = token_means(energy, timing.valid, timing.owners)
        output = {
            "log_durations": self.predict(self.duration_predictor, encoded, training),
            "energy": self.predict(self.energy_predictor, encoded, training),
            "energy_target": energy,
        }
        voiced = f0 > 0
        if self.per_frame:
            output["pitch"], output["voicing"] = self._contour(encoded, timing, training)
            pitch = tf.math.log(tf.where(voiced, f0 / statistics.f0_mean, 1.0)) / _LOG_PITCH_UNIT
        else:
            output["pitch"] = self.predict(self.pitch_predictor, encoded, training)
            pitch = token_means(
                (f0 - statistics.f0_mean) / statistics.f0_std, voiced, timing.owners
            )
        mels = self.render(encoded, timing, energy, pitch, tf.cast(voiced, tf.float32), training)
        return {**output, **mels, "pitch_target": pitch}

    def infer(  # type: ignore[override]
        self, ids: tf.Tensor, speaker: tf.Tensor, speed: tf.Tensor, pitch: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        return self.infer_stages(ids=ids, speaker=speaker, speed=speed, pitch=pitch)

    @property
    def frame_context(self) -> int | None:
        decoder, settings = super().frame_context, self.settings
        pitch = settings.predictor.layers * (settings.predictor.kernel // 2) * self.per_frame
        pitch = settings.contour.context if settings.contour else pitch
        return None if decoder is None or pitch is None else int(decoder + pitch)

    def infer_tokens(  # type: ignore[override]
        self, ids: tf.Tensor, speaker: tf.Tensor, speed: tf.Tensor, pitch: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        statistics, encoded = self.spec.statistics, self.encode(ids, speaker, False)
        output = {
            "durations": self.predict_durations(encoded, speed),
            "hidden": encoded.values,
            "energy": self.predict(self.energy_predictor, encoded, False),
        }
        if not self.per_frame:
            own = self.predict(self.pitch_predictor, encoded, False)
            own += (own + statistics.f0_mean / statistics.f0_std) * (tf.exp(_log_ratio(pitch)) - 1)
            output["token_pitch"] = own * tf.cast(encoded.valid, tf.float32)
        return output

    def infer_frames(  # type: ignore[override]
        self,
        timing: Timing,
        hidden: tf.Tensor,
        energy: tf.Tensor,
        speaker: tf.Tensor,
        pitch: tf.Tensor,
        token_pitch: tf.Tensor | None = None,
    ) -> dict[str, tf.Tensor]:
        encoded = Encoded(hidden, timing.durations > 0, speaker)
        contour, voiced, output = token_pitch, None, {}
        if self.per_frame:
            contour, logits = self._contour(encoded, timing, False)
            contour += _log_ratio(pitch) / _LOG_PITCH_UNIT
            # Steep like the labels, but smooth, so that rounding in an export flips no frame.
            voiced = tf.sigmoid(4 * logits)
            output["f0"] = self._hertz(contour) * tf.cast(logits > 0, tf.float32)
        mel = self.render(encoded, timing, energy, contour, voiced, False)["mel"]
        return {"mel": self.denormalize_mel(mel), **output}

    def render(
        self,
        encoded: Encoded,
        timing: Timing,
        energy: tf.Tensor,
        pitch: tf.Tensor,
        voiced: tf.Tensor | None,
        training: bool,
    ) -> dict[str, tf.Tensor]:
        """Decode mels from energy and pitch, on the scales on which they are predicted."""
        tokens = encoded.values + self._embed(self.energy_embedding, energy, training)
        if not self.per_frame:
            frames = timing.expand(tokens + self._embed(self.pitch_embedding, pitch, training))
            hidden = self.decode(frames, timing, encoded.speaker, training)
            return self.refine(self.mel_head(hidden), timing, training)

        frames = timing.expand(tokens) + self.pitch_embedding(
            tf.stack([pitch * voiced, voiced], -1)
        )
        hidden = self.decode(frames, timing, encoded.speaker, training)
        # Harmonics ripple across the bands with a period that pitch fixes. Given that ripple,
        # the decoder need only learn how deep it is.
        ripple = harmonic_ripple(self._hertz(pitch), self.spec.features)
        ripple *= tf.expand_dims(voiced, -1)
        mel = self.mel_head(hidden) + self.harmonic_depth(hidden) * ripple
        return self.refine(mel, timing, training)

    def _embed(self, embedding: Conv, values: tf.Tensor, training: bool) -> tf.Tensor:
        return dropout(
            embedding(tf.expand_dims(values, -1)), self.settings.variance_dropout, training
        )

    def _contour(
        self, encoded: Encoded, timing: Timing, training: bool
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Predict pitch and voicing logits, each `[batch, frames]`."""
        if isinstance(self.pitch_predictor, ContourPredictor):
            both = self.pitch_predictor.predict(encoded, timing, training)
        else:
            frames = timing.expand(encoded.values)
            both = self.pitch_predictor(frames, timing.valid, encoded.speaker, training=training)
        pitch, logits = tf.split(both, 2, -1)
        return tf.squeeze(pitch, -1), tf.squeeze(logits, -1)

    def _hertz(self, pitch: tf.Tensor) -> tf.Tensor:
        logs = tf.clip_by_value(pitch * _LOG_PITCH_UNIT, -3.0, 3.0)
        return self.spec.statistics.f0_mean * tf.exp(logs)


def _log_ratio(semitones: tf.Tensor) -> tf.Tensor:
    return tf.expand_dims(semitones, 1) * (math.log(2) / 12)
