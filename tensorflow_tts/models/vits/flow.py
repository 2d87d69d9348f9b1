"""VITS's normalising flow, and the gated convolutions that it shares with the posterior encoder."""

from dataclasses import dataclass

import tensorflow as tf

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.base import Layer, clear_padding
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.embeddings import SpeakerProjection


@dataclass(frozen=True)
class WaveNetSettings:
    """A stack of gated convolutions."""

    layers: int = 4
    channels: int = 192
    kernel: int = 5

    def __post_init__(self) -> None:
        require_positive(self, "layers", "channels", "kernel")
        require(self.kernel % 2 == 1, f"kernel must be odd, not {self.kernel}.")


@dataclass(frozen=True)
class CouplingFlowSettings(WaveNetSettings):
    """A flow of `blocks` coupling layers, each with such a stack."""

    blocks: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "blocks")

    @property
    def context_frames(self) -> int:
        """How many frames on either side can change a frame."""
        return self.blocks * self.layers * (self.kernel // 2)


class WaveNet(Layer):
    """Gated convolutions with residual and skip connections, between two dense layers.

    Its output starts at zero.
    """

    def __init__(
        self, settings: WaveNetSettings, inputs: int, outputs: int, speaker_channels: int
    ) -> None:
        super().__init__()
        width, layers = settings.channels, settings.layers
        self.first = Conv(inputs, width)
        self.speaker = (
            SpeakerProjection(speaker_channels, 2 * width * layers) if speaker_channels else None
        )
        self.gates = [Conv(width, 2 * width, settings.kernel) for _ in range(layers)]
        # The last layer has a skip connection only.
        self.merges = [Conv(width, 2 * width) for _ in range(layers - 1)] + [Conv(width, width)]
        self.head = Conv(width, outputs, initializer="zeros", dtype="float32")

    def call(
        self, values: tf.Tensor, valid: tf.Tensor | None, speaker: tf.Tensor | None
    ) -> tf.Tensor:
        """Map `[batch, time, inputs]` to float32 `[batch, time, outputs]`.

        Args:
            values: The input.
            valid: Boolean `[batch, time]`, or None if nothing is padding.
            speaker: `[batch, 1, speaker_channels]`, or None for a model with one speaker.
        """
        hidden, skips, count = self.first(values), [], len(self.gates)
        biases = tf.split(self.speaker(speaker), count, -1) if self.speaker else None
        for index, (gate, merge) in enumerate(zip(self.gates, self.merges, strict=True)):
            both = gate(hidden if valid is None else clear_padding(hidden, valid))
            signal, opening = tf.split(both + biases[index] if biases else both, 2, -1)
            skip = merge(tf.tanh(signal) * tf.sigmoid(opening))
            if index < count - 1:
                residual, skip = tf.split(skip, 2, -1)
                hidden += residual
            skips.append(skip)
        return self.head(sum(skips[1:], skips[0]))


class CouplingFlow(Layer):
    """Half of the channels predict a shift for the rest, in turns. Volume is preserved."""

    def __init__(
        self, settings: CouplingFlowSettings, channels: int, speaker_channels: int
    ) -> None:
        super().__init__()
        half = channels // 2
        self.couplings = [
            WaveNet(settings, half, half, speaker_channels) for _ in range(settings.blocks)
        ]

    def call(self, values: tf.Tensor, valid: tf.Tensor, speaker: tf.Tensor | None) -> tf.Tensor:
        """Map the decoder's `[batch, frames, channels]` to the space of the prior."""
        for coupling in self.couplings:
            kept, changed = tf.split(values, 2, -1)
            values = tf.concat([kept, changed + coupling(kept, valid, speaker)], -1)
            values = tf.reverse(values, [2])
        return values

    def inverse(
        self, values: tf.Tensor, speaker: tf.Tensor | None, valid: tf.Tensor | None = None
    ) -> tf.Tensor:
        """Map a sample of the prior to the decoder's input."""
        for coupling in reversed(self.couplings):
            kept, changed = tf.split(tf.reverse(values, [2]), 2, -1)
            values = tf.concat([kept, changed - coupling(kept, valid, speaker)], -1)
        return values
