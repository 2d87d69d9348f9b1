"""FastSpeech: encode tokens, repeat each for its duration, and decode all frames at once."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar

import tensorflow as tf

from tensorflow_tts.core.controls import SPEED
from tensorflow_tts.core.settings import require_positive
from tensorflow_tts.layers.aligner import Aligner, AlignerSettings
from tensorflow_tts.layers.base import clear_padding
from tensorflow_tts.layers.blocks import Stack, StackSettings
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.durations import (
    Timing,
    sentence_progress,
    token_progress,
    whole_durations,
)
from tensorflow_tts.layers.embeddings import SpeakerTerm, Table
from tensorflow_tts.layers.postnet import Postnet, PostnetSettings
from tensorflow_tts.layers.predictor import Predictor, PredictorSettings
from tensorflow_tts.layers.randomness import next_seed, portable_normal
from tensorflow_tts.modeling.base import AcousticModel, DataSpec
from tensorflow_tts.modeling.stages import Staged


@dataclass(frozen=True)
class FastSpeechSettings:
    """The architecture.

    Attributes:
        aligner: Learns durations during training. `null` leaves it out; the dump must then
            have durations.
        min_duration: The fewest frames that a token gets in synthesis.
        sentence_positions: Tell the encoder how far each token is from both ends of its sentence,
            on which the fall of pitch and the final lengthening depend.
        noise_channels: Noise for the decoder, from which adversarial training makes the fine
            texture that no text predicts. In synthesis it is always the same.
    """

    encoder: StackSettings = StackSettings()
    decoder: StackSettings = StackSettings()
    predictor: PredictorSettings = PredictorSettings()
    postnet: PostnetSettings = PostnetSettings()
    aligner: AlignerSettings | None = AlignerSettings()
    min_duration: int = 1
    sentence_positions: bool = False
    noise_channels: int = 0

    def __post_init__(self) -> None:
        require_positive(self, "min_duration", "noise_channels", or_zero=True)


@dataclass(frozen=True)
class Encoded:
    """Token vectors `[batch, tokens, channels]`, their boolean mask, and `[batch]` speakers."""

    values: tf.Tensor
    valid: tf.Tensor
    speaker: tf.Tensor


class FastSpeech(AcousticModel, Staged):
    """FastSpeech (arXiv 1905.09263), with an aligner in place of a teacher."""

    architecture = "fastspeech"
    settings_class: ClassVar[type] = FastSpeechSettings
    text_layers = ("symbols", "encoder")
    controls = MappingProxyType({"speed": SPEED})
    # Whether the predictors have speaker terms of their own.
    _predictors_know_speaker = False

    def __init__(self, settings: FastSpeechSettings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        symbols, speakers, bands = len(spec.symbols), spec.speaker_kind, spec.features.bands
        narrow, wide = settings.encoder.channels, settings.decoder.channels
        self.symbols = Table("symbols", symbols, narrow)
        self.encoder_speaker = SpeakerTerm(speakers, narrow)
        self.positions = Conv(3, narrow) if settings.sentence_positions else None
        self.encoder = Stack(settings.encoder)
        self.duration_predictor = self._predictor(1)
        self.bridge = Conv(narrow, wide) if narrow != wide else None
        # Without position codes, the middle frames of a long token would all look alike.
        self.progress = Conv(3, wide) if settings.decoder.block != "attention" else None
        self.noise = Conv(settings.noise_channels, wide) if settings.noise_channels else None
        self.decoder_speaker = SpeakerTerm(speakers, wide)
        self.decoder = Stack(settings.decoder)
        self.mel_head = Conv(wide, bands, dtype="float32")
        self.postnet = Postnet(settings.postnet, bands, bands) if settings.postnet.layers else None
        aligner = settings.aligner
        self.aligner = Aligner(aligner, symbols, speakers, bands) if aligner else None

    def _predictor(self, outputs: int) -> Predictor:
        speakers = self.spec.speaker_kind if self._predictors_know_speaker else None
        return Predictor(self.settings.predictor, self.settings.encoder.channels, outputs, speakers)

    def call(
        self,
        ids: tf.Tensor,
        speaker: tf.Tensor,
        durations: tf.Tensor,
        frames: tf.Tensor,
        training: bool = False,
    ) -> dict[str, tf.Tensor]:
        """Decode `frames` frames from given durations.

        Args:
            ids: Int32 `[batch, tokens]`, 0 on padding.
            speaker: Int32 `[batch]` ids, or `[batch, size]` embeddings.
            durations: Int32 `[batch, tokens]`.
            frames: Int32 scalar, the padded length of the result.
            training: Whether to apply dropout and use batch statistics.

        Returns:
            Normalised `mel`, `coarse_mel` if there is a post-net, and `log_durations`.
        """
        encoded, timing = self.encode(ids, speaker, training), Timing.of(durations, frames)
        hidden = self.decode(timing.expand(encoded.values), timing, speaker, training)
        return {
            **self.refine(self.mel_head(hidden), timing, training),
            "log_durations": self.predict(self.duration_predictor, encoded, training),
        }

    def infer(self, ids: tf.Tensor, speaker: tf.Tensor, speed: tf.Tensor) -> dict[str, tf.Tensor]:
        return self.infer_stages(ids=ids, speaker=speaker, speed=speed)

    @property
    def frame_context(self) -> int | None:
        decoder, postnet = self.settings.decoder.context, self.settings.postnet
        return None if decoder is None else int(decoder + postnet.layers * (postnet.kernel // 2))

    def infer_tokens(
        self, ids: tf.Tensor, speaker: tf.Tensor, speed: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        encoded = self.encode(ids, speaker, False)
        return {"durations": self.predict_durations(encoded, speed), "hidden": encoded.values}

    def infer_frames(
        self, timing: Timing, hidden: tf.Tensor, speaker: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        hidden = self.decode(timing.expand(hidden), timing, speaker, False)
        mel = self.refine(self.mel_head(hidden), timing, False)["mel"]
        return {"mel": self.denormalize_mel(mel)}

    def encode(self, ids: tf.Tensor, speaker: tf.Tensor, training: bool) -> Encoded:
        """Give each token a vector that reflects its context."""
        valid = tf.not_equal(ids, 0)
        values = self.encoder_speaker(self.symbols(ids), speaker)
        if self.positions is not None:
            values += self.positions(sentence_progress(valid))
        return Encoded(self.encoder(values, valid, training=training), valid, speaker)

    def predict(self, predictor: Predictor, encoded: Encoded, training: bool) -> tf.Tensor:
        """Return a predictor's one number per token, `[batch, tokens]`."""
        return tf.squeeze(
            predictor(encoded.values, encoded.valid, encoded.speaker, training=training), -1
        )

    def predict_durations(self, encoded: Encoded, speed: tf.Tensor) -> tf.Tensor:
        """Predict whole-frame durations at `[batch]` speeds."""
        logs = self.predict(self.duration_predictor, encoded, False)
        return whole_durations(logs, encoded.valid, speed, self.settings.min_duration)

    def plan(self, encoded: Encoded, speed: tf.Tensor) -> Timing:
        """Lay out those durations."""
        return Timing.of(self.predict_durations(encoded, speed))

    def decode(
        self, frames: tf.Tensor, timing: Timing, speaker: tf.Tensor, training: bool
    ) -> tf.Tensor:
        """Run the decoder on expanded token vectors."""
        if self.bridge is not None:
            frames = self.bridge(frames)
        if self.progress is not None:
            frames += self.progress(token_progress(timing))
        if self.noise is not None:
            frames += self.noise(self._draw_noise(tf.shape(frames), timing, training))
        return self.decoder(self.decoder_speaker(frames, speaker), timing.valid, training=training)

    def _draw_noise(self, shape: tf.Tensor, timing: Timing, training: bool) -> tf.Tensor:
        channels = self.settings.noise_channels
        if training:
            return tf.random.stateless_normal([shape[0], shape[1], channels], next_seed())
        return portable_normal(tf.zeros(shape[:1], tf.int32), shape[1], channels, timing.start)

    def refine(self, mel: tf.Tensor, timing: Timing, training: bool) -> dict[str, tf.Tensor]:
        """Clear the mel's padding and apply the post-net, if there is one."""
        mel = clear_padding(mel, timing.valid)
        if self.postnet is None:
            return {"mel": mel}
        return {"coarse_mel": mel, "mel": mel + self.postnet(mel, timing.valid, training=training)}
