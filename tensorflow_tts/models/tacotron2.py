"""Tacotron 2: an attending decoder writes mel frames one group at a time."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import keras
import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.attention import Window
from tensorflow_tts.layers.base import ACTIVATIONS, Activation, Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.decoder import Decoder, DecoderSettings, Memory
from tensorflow_tts.layers.embeddings import SpeakerTerm, Table
from tensorflow_tts.layers.generation import Generated, StopSettings, generate
from tensorflow_tts.layers.normalization import BatchNorm, LayerNorm
from tensorflow_tts.layers.postnet import Postnet, PostnetSettings
from tensorflow_tts.layers.randomness import dropout, next_seed
from tensorflow_tts.layers.recurrent import BidirectionalLSTM
from tensorflow_tts.layers.style import Style, StyleSettings
from tensorflow_tts.models.base import AcousticModel, DataSpec


@dataclass(frozen=True)
class EncoderSettings:
    """The encoder: a symbol table, `layers` convolutions, and an LSTM of `units` each way."""

    embedding_channels: int = 512
    embedding_dropout: float = 0.1
    norm_epsilon: float = 1e-6
    layers: int = 3
    channels: int = 512
    kernel: int = 5
    activation: Activation = "relu"
    dropout: float = 0.5
    units: int = 256

    def __post_init__(self) -> None:
        require_positive(self, "embedding_channels", "norm_epsilon", "channels", "kernel", "units")
        require_positive(self, "layers", or_zero=True)
        require_fraction(self, "embedding_dropout", "dropout")


@dataclass(frozen=True)
class Tacotron2Settings:
    """The architecture.

    Attributes:
        reduction_factor: The frames in each step of the decoder. It overrides `train.gradual`.
        max_reduction_factor: Without it, the most frames in a step that a schedule may ask for.
        window: How many tokens behind and ahead of its last peak attention may look in synthesis.
    """

    encoder: EncoderSettings = EncoderSettings()
    decoder: DecoderSettings = DecoderSettings()
    postnet: PostnetSettings = PostnetSettings()
    style: StyleSettings | None = None
    reduction_factor: int | None = None
    max_reduction_factor: int = 1
    window: tuple[int, int] | None = None
    stop: StopSettings = StopSettings()

    def __post_init__(self) -> None:
        require_positive(self, "reduction_factor", "max_reduction_factor")
        require_positive(self, "window", or_zero=True)


class Encoder(Layer):
    """Gives each token a vector that reflects the whole text."""

    def __init__(self, settings: EncoderSettings, symbols: int, speakers: int) -> None:
        super().__init__()
        self.settings, first = settings, settings.embedding_channels
        widths = [first, *[settings.channels] * settings.layers]
        self.symbols = Table("symbols", symbols, first)
        self.input_speaker = SpeakerTerm(speakers, first)
        self.norm = LayerNorm(first, settings.norm_epsilon)
        self.convs = [Conv(before, after, settings.kernel) for before, after in pairwise(widths)]
        self.norms = [BatchNorm(width) for width in widths[1:]]
        self.lstm = BidirectionalLSTM(widths[-1], settings.units)
        self.output_speaker = SpeakerTerm(speakers, 2 * settings.units, first, dtype="float32")

    def call(
        self, ids: tf.Tensor, valid: tf.Tensor, speaker: tf.Tensor, training: bool = False
    ) -> Memory:
        """Encode int32 `[batch, tokens]` ids, given their boolean mask and `[batch]` speakers."""
        settings = self.settings
        values = self.norm(self.input_speaker(self.symbols(ids), speaker))
        values = dropout(values, settings.embedding_dropout, training)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            values = norm(conv(clear_padding(values, valid)), valid, training=training)
            values = dropout(ACTIVATIONS[settings.activation](values), settings.dropout, training)
        values = self.lstm(values, Memory(values, valid).lengths, training=training)
        return Memory(clear_padding(self.output_speaker(values, speaker), valid), valid)


class Tacotron2(AcousticModel):
    """Tacotron 2 (arXiv 1712.05884), with an optional style encoder.

    Attributes:
        reduction: The frames in a step. A gradual schedule lowers it, so it is stored as a weight.
    """

    architecture = "tacotron2"
    settings_class = Tacotron2Settings
    gives = ("mel", "durations", "cut")

    def __init__(self, settings: Tacotron2Settings, spec: DataSpec, **kwargs: Any) -> None:
        super().__init__(settings, spec, **kwargs)
        bands, memory, postnet = spec.features.bands, 2 * settings.encoder.units, settings.postnet
        widest = settings.reduction_factor or settings.max_reduction_factor
        self.encoder = Encoder(settings.encoder, len(spec.symbols), len(spec.speakers))
        self.style = Style(settings.style, bands, memory) if settings.style else None
        self.decoder = Decoder(settings.decoder, memory, bands, widest)
        self.postnet = Postnet(postnet, bands, postnet.channels) if postnet.layers else None
        self.residual = Conv(postnet.channels, bands, dtype="float32") if postnet.layers else None
        first = keras.initializers.Constant(widest)
        self.reduction = self.weight("reduction", (), first, trainable=False)

    def call(
        self,
        ids: tf.Tensor,
        speaker: tf.Tensor,
        mel: tf.Tensor,
        mel_lengths: tf.Tensor,
        *,
        reduction: int,
        valid: tf.Tensor | None = None,
        window: Window | None = None,
        detach_stop: bool = False,
        training: bool = False,
    ) -> dict[str, Any]:
        """Predict each group of frames from the real ones before it.

        Args:
            ids: Int32 `[batch, tokens]`.
            speaker: Int32 `[batch]`.
            mel: Normalised `[batch, frames, bands]`, which is also the reference for style.
            mel_lengths: Int32 `[batch]`.
            reduction: The frames in each step.
            valid: The boolean mask of tokens; by default, where the id is not 0.
            window: Limits on attention.
            detach_stop: Keep the stop logits' gradient from the rest of the decoder.
            training: Whether to apply dropout, use batch statistics and sample the style.

        Returns:
            `coarse_mel`, `mel`, `stop` and `alignments` as in `Decoded`, the `memory`, and
            Capacitron's `divergence` or None.
        """
        valid = tf.not_equal(ids, 0) if valid is None else valid
        memory, divergence = self.encoder(ids, valid, speaker, training=training), None
        if self.style is not None:
            shape = [tf.shape(ids)[0], 1, self.settings.style.channels]
            noise = tf.random.stateless_normal(shape, next_seed()) if training else None
            memory, divergence = self.style(
                memory, mel, mel_lengths, noise=noise, training=training
            )
        if training:
            self.reduction.assign(tf.constant(float(reduction)))
        decoded = self.decoder(
            memory, mel, reduction=reduction, window=window, detach_stop=detach_stop
        )
        return {
            "coarse_mel": decoded.frames,
            "mel": self.refine(decoded.frames, mel_lengths, training),
            "stop": decoded.stop,
            "alignments": decoded.alignments,
            "memory": memory,
            "divergence": divergence,
        }

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        specs = {"seed": tf.TensorSpec([1], tf.int32, "seed")}
        if self.style is not None:
            specs["style"] = tf.TensorSpec([1, None, self.spec.features.bands], name="style")
            specs["style_strength"] = tf.TensorSpec([1], name="style_strength")
        return super().input_specs() | specs

    def infer(
        self,
        ids: tf.Tensor,
        speaker: tf.Tensor,
        seed: tf.Tensor,
        style: tf.Tensor | None = None,
        style_strength: tf.Tensor | None = None,
    ) -> dict[str, tf.Tensor]:
        memory = self.encoder(ids, tf.not_equal(ids, 0), speaker)
        if self.style is not None:
            lengths = tf.fill(tf.shape(speaker), tf.shape(style)[1])
            memory, _ = self.style(
                memory, self.normalize_mel(style), lengths, strength=style_strength
            )
        generated = self.generate(memory, seed, self.settings.window)
        return {
            "mel": self.denormalize_mel(self.refine(generated.frames, generated.lengths)),
            "durations": generated.durations,
            "cut": tf.cast(generated.cut, tf.int32),
        }

    def generate(
        self, memory: Memory, seed: tf.Tensor, window: Window | None, **options: Any
    ) -> Generated:
        """Decode freely, before the post-net. `options` go to `layers.generation.generate`."""
        reduction = tf.cast(tf.round(self.reduction), tf.int32)
        stepping = self.decoder.stepping(memory, reduction, seed, window)
        seconds = self.spec.features.frame_seconds
        return generate(stepping, memory.valid, reduction, self.settings.stop, seconds, **options)

    def refine(self, frames: tf.Tensor, lengths: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Apply the post-net, if there is one."""
        if self.postnet is None or self.residual is None:
            return frames
        valid = tf.sequence_mask(lengths, tf.shape(frames)[1])
        return frames + self.residual(self.postnet(frames, valid, training=training))
