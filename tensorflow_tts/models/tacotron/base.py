"""The base class of both Tacotrons: an encoder, optional style, and an attention decoder."""

from dataclasses import dataclass
from typing import Any

import keras
import tensorflow as tf

from tensorflow_tts.core.settings import require_positive
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.layers.randomness import next_seed
from tensorflow_tts.modeling.base import AcousticModel, DataSpec
from tensorflow_tts.models.tacotron.attention import Window
from tensorflow_tts.models.tacotron.decoder import Decoder, DecoderSettings, Memory
from tensorflow_tts.models.tacotron.generation import GeneratedFrames, StopSettings, generate
from tensorflow_tts.models.tacotron.style import StyleEncoder, StyleSettings


@dataclass(frozen=True)
class TacotronBaseSettings:
    """The settings that both Tacotrons share.

    Attributes:
        reduction_factor: The frames predicted in each decoder step. It overrides `train.gradual`.
        max_reduction_factor: The largest factor that `train.gradual` may ask for.
        window: How many tokens behind and ahead of its last peak attention may look in synthesis.
    """

    decoder: DecoderSettings = DecoderSettings()
    style: StyleSettings | None = None
    reduction_factor: int | None = None
    max_reduction_factor: int = 1
    window: tuple[int, int] | None = None
    stop: StopSettings = StopSettings()

    def __post_init__(self) -> None:
        require_positive(self, "reduction_factor", "max_reduction_factor")
        require_positive(self, "window", or_zero=True)


class TacotronBase(AcousticModel):
    """An autoregressive model. A subclass supplies the encoder and the post-net.

    Attributes:
        reduction: The current reduction factor. Gradual training lowers it, so it is a weight.
    """

    samples = True
    autoregressive = True
    gives: tuple[str, ...] = ("mel", "durations", "cut")

    def __init__(
        self,
        settings: TacotronBaseSettings,
        spec: DataSpec,
        encoder: Layer,
        memory_channels: int,
        **kwargs: Any,
    ) -> None:
        super().__init__(settings, spec, **kwargs)
        bands, self.memory_channels = spec.features.bands, memory_channels
        widest = settings.reduction_factor or settings.max_reduction_factor
        self.encoder = encoder
        self.style = (
            StyleEncoder(settings.style, bands, memory_channels) if settings.style else None
        )
        self.decoder = Decoder(settings.decoder, memory_channels, bands, widest)
        first = keras.initializers.Constant(widest)
        self.reduction = self.weight("reduction", (), first, trainable=False)

    def apply_postnet(
        self, frames: tf.Tensor, lengths: tf.Tensor, training: bool = False
    ) -> dict[str, tf.Tensor]:
        """Turn the decoder's frames into the normalised `mel` and any other outputs."""
        raise NotImplementedError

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
        """Run with teacher forcing: predict each group of frames from the real ones before it.

        Args:
            ids: Int32 `[batch, tokens]`.
            speaker: Int32 `[batch]` ids, or `[batch, size]` embeddings.
            mel: Normalised `[batch, frames, bands]`, which is also the reference for style.
            mel_lengths: Int32 `[batch]`.
            reduction: The reduction factor: the frames in each decoder step.
            valid: The boolean mask of tokens; by default, where the id is not 0.
            window: The attention window, or None for no limit.
            detach_stop: Let the stop token loss train only the stop token's own layer.
            training: Whether to apply dropout, use batch statistics and sample the style.

        Returns:
            The outputs of `apply_postnet`; `coarse_mel`, `stop` and `alignments` as in
            `DecoderOutput`; the `memory`; and Capacitron's `divergence` or None.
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
            **self.apply_postnet(decoded.frames, mel_lengths, training),
            "stop": decoded.stop,
            "alignments": decoded.alignments,
            "memory": memory,
            "divergence": divergence,
        }

    def input_specs(self) -> dict[str, tf.TensorSpec]:
        specs = super().input_specs()
        if self.style is not None:
            specs["style"] = tf.TensorSpec([1, None, self.spec.features.bands], name="style")
            specs["style_strength"] = tf.TensorSpec([1], name="style_strength")
        return specs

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
            lengths = tf.fill(tf.shape(seed), tf.shape(style)[1])
            memory, _ = self.style(
                memory, self.normalize_mel(style), lengths, strength=style_strength
            )
        generated = self.generate(memory, seed, self.settings.window)
        output = self.apply_postnet(generated.frames, generated.lengths)
        return {
            **output,
            "mel": self.denormalize_mel(output["mel"]),
            "durations": generated.durations,
            "cut": tf.cast(generated.cut, tf.int32),
        }

    def generate(
        self, memory: Memory, seed: tf.Tensor, window: Window | None, **options: Any
    ) -> GeneratedFrames:
        """Decode autoregressively, without the post-net. `options` go to `generation.generate`."""
        reduction = tf.cast(tf.round(self.reduction), tf.int32)
        stepping = self.decoder.stepping(memory, reduction, seed, window)
        seconds = self.spec.features.frame_seconds
        return generate(stepping, memory.valid, reduction, self.settings.stop, seconds, **options)
