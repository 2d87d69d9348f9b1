"""The attention decoder of both Tacotrons, for teacher forcing and for step-by-step synthesis."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import tensorflow as tf

from tensorflow_tts.core.settings import require_fraction, require_positive
from tensorflow_tts.layers.base import ACTIVATIONS, Activation, Layer
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.randomness import dropout, portable_dropout
from tensorflow_tts.layers.recurrent import GRU, LSTM, LoopProduct, delayed
from tensorflow_tts.models.tacotron.attention import (
    AttentionSettings,
    Window,
    attend,
    make_attention,
)
from tensorflow_tts.models.tacotron.generation import DecoderStep, StepwiseDecoder


@dataclass(frozen=True)
class DecoderSettings:
    """The decoder's size. `layers` counts the recurrent layers after the attention RNN.

    Attributes:
        prenet_dropout: It stays on in synthesis, where the seed decides its mask.
        cell: LSTMs as in Tacotron 2, or GRUs with residual connections as in the first Tacotron.
    """

    prenet_layers: int = 2
    prenet_channels: int = 256
    prenet_activation: Activation = "relu"
    prenet_dropout: float = 0.5
    units: int = 1024
    layers: int = 1
    attention: AttentionSettings = AttentionSettings()
    cell: Literal["lstm", "gru"] = "lstm"

    def __post_init__(self) -> None:
        require_positive(self, "prenet_layers", "prenet_channels", "units", "layers")
        require_fraction(self, "prenet_dropout")


class Memory(NamedTuple):
    """The encoder's float32 `[batch, tokens, channels]` outputs, zero on padding, and the mask."""

    values: tf.Tensor
    valid: tf.Tensor


class DecoderOutput(NamedTuple):
    """The float32 results of teacher forcing.

    Attributes:
        frames: `[batch, frames, bands]`, as long as the target.
        stop: `[batch, steps * reduction]` logits.
        alignments: `[batch, steps, tokens]`.
    """

    frames: tf.Tensor
    stop: tf.Tensor
    alignments: tf.Tensor


class Decoder(Layer):
    """Predicts up to `reduction` frames at a time from the last frame and the memory."""

    def __init__(
        self, settings: DecoderSettings, memory: int, bands: int, reduction: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.settings, self.bands, self.reduction = settings, bands, reduction
        units = settings.units
        widths = [bands, *[settings.prenet_channels] * settings.prenet_layers]
        self.prenet = [Conv(before, after) for before, after in pairwise(widths)]
        kind, residual = (GRU, True) if settings.cell == "gru" else (LSTM, False)
        self.attention_rnn = kind(widths[-1] + memory, units)
        self.attention = make_attention(settings.attention, units, memory)
        self.projection = Conv(units + memory, units, dtype="float32") if residual else None
        first = units if residual else units + memory
        self.rnns = [kind(units if n else first, units) for n in range(settings.layers)]
        self.frame_head = Conv(units + memory, reduction * bands, dtype="float32")
        self.stop_head = Conv(units + reduction * bands, reduction, dtype="float32")

    def call(
        self,
        memory: Memory,
        target: tf.Tensor,
        *,
        reduction: int,
        window: Window | None = None,
        detach_stop: bool = False,
    ) -> DecoderOutput:
        """Run with teacher forcing: predict each group of frames from the real frame before it.

        Only the recurrences run in a loop. The pre-net, each RNN's input projection and the
        output layers process all steps in one matrix product.

        Args:
            memory: The encoded text.
            target: Float32 `[batch, frames, bands]`. The frames need not divide into steps.
            reduction: The frames in a step, no more than the decoder was built for.
            window: The attention window, or None for no limit.
            detach_stop: Let the stop token loss train only the stop token's own layer.
        """
        batch, count = tf.shape(target)[0], tf.shape(target)[1]
        previous = tf.pad(target, [[0, 0], [1, 0], [0, 0]])[:, :-1:reduction]
        inputs = self._prenet(
            tf.transpose(previous, [1, 0, 2]), lambda values, rate, _: dropout(values, rate, True)
        )
        hidden, contexts, alignments = self._attention_loop(memory, inputs, window)
        hidden = self._decoder_rnns(hidden, contexts, lambda n, x: self.rnns[n](x, training=True))
        frames, stop = self._heads(hidden, contexts, reduction, detach_stop)
        frames = tf.transpose(frames[..., : reduction * self.bands], [1, 0, 2])
        return DecoderOutput(
            tf.reshape(frames, [batch, -1, self.bands])[:, :count],
            tf.reshape(tf.transpose(stop[..., :reduction], [1, 0, 2]), [batch, -1]),
            tf.transpose(alignments, [1, 0, 2]),
        )

    def _attention_loop(
        self, memory: Memory, inputs: tf.Tensor, window: Window | None
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Return the queries, contexts and alignments of all steps, with time first."""
        gates, kernel = self.attention_rnn.project_inputs(inputs)
        steps, batch, channels = tf.shape(gates)[0], tf.shape(gates)[1], memory.values.shape[-1]
        recur = LoopProduct(kernel, gates)
        gather = LoopProduct(memory.values, tf.zeros([steps, batch, 1, channels]))
        energies = self.attention.prepare(memory.values)

        def step(state: Any, offsets: Any) -> Any:
            query, cell, context, alignment, location = state
            gates = recur(tf.concat([context, query], -1), offsets[0])
            query, cell = self.attention_rnn.cell.forward_with_gradient(gates, cell)
            alignment = attend(energies(query, location), memory.valid, alignment, window)
            context = tf.squeeze(gather(tf.expand_dims(alignment, 1), offsets[1]), 1)
            return query, cell, context, alignment, self.attention.next_state(location, alignment)

        zeros, location = (
            tf.zeros([batch, self.settings.units]),
            self.attention.initial_state(memory.valid),
        )
        start = zeros, zeros, tf.zeros([batch, channels]), location, location
        queries, _, contexts, alignments, _ = tf.scan(step, (recur.offsets, gather.offsets), start)
        recur.close(delayed(tf.concat([contexts, queries], -1)))
        gather.close(tf.expand_dims(alignments, 2))
        return queries, contexts, alignments

    def stepping(
        self, memory: Memory, reduction: tf.Tensor, seed: tf.Tensor, window: Window | None
    ) -> StepwiseDecoder:
        """Return the decoder as one autoregressive step, given `[batch]` dropout seeds."""
        energies = self.attention.prepare(memory.values)
        attention_step, *steps = (rnn.stepping() for rnn in (self.attention_rnn, *self.rnns))

        def step(index: tf.Tensor, frame: tf.Tensor, state: Any) -> tuple[DecoderStep, Any]:
            def drop(values: tf.Tensor, rate: float, layer: int) -> tf.Tensor:
                return portable_dropout(values, rate, seed, index * len(self.prenet) + layer)

            def advance(layer: int, values: tf.Tensor) -> tf.Tensor:
                after.append(steps[layer]([tf.squeeze(values, 0)], rnn_states[layer]))
                return after[-1][0][None]

            after: list[Any] = []
            rnn_state, rnn_states, context, alignment, location = state
            inputs = tf.squeeze(self._prenet(tf.expand_dims(frame, 0), drop), 0)
            rnn_state = attention_step([inputs, context], rnn_state)
            alignment = attend(energies(rnn_state[0], location), memory.valid, alignment, window)
            context = tf.squeeze(tf.matmul(tf.expand_dims(alignment, 1), memory.values), 1)
            hidden = self._decoder_rnns(rnn_state[0][None], context[None], advance)
            frames, stop = self._heads(hidden, context[None], reduction, False)
            frames = tf.reshape(frames, [-1, self.reduction, self.bands])
            state = (
                rnn_state,
                after,
                context,
                alignment,
                self.attention.next_state(location, alignment),
            )
            return DecoderStep(frames, tf.squeeze(stop, 0), alignment), state

        batch, location = tf.shape(memory.valid)[0], self.attention.initial_state(memory.valid)
        zeros = (tf.zeros([batch, self.settings.units]),) * 2
        context = tf.zeros([batch, memory.values.shape[-1]])
        start = zeros, [zeros] * len(self.rnns), context, location, location
        return StepwiseDecoder(step, start, self.reduction, self.bands)

    def _prenet(
        self, frames: tf.Tensor, drop: Callable[[tf.Tensor, float, int], tf.Tensor]
    ) -> tf.Tensor:
        activation = ACTIVATIONS[self.settings.prenet_activation]
        for index, layer in enumerate(self.prenet):
            frames = drop(activation(layer(frames)), self.settings.prenet_dropout, index)
        return tf.cast(frames, tf.float32)

    def _decoder_rnns(
        self, query: tf.Tensor, context: tf.Tensor, rnn: Callable[[int, tf.Tensor], tf.Tensor]
    ) -> tf.Tensor:
        """Apply the RNNs after attention to `[time, batch, channels]`. `rnn` runs one of them."""
        hidden = tf.concat([query, context], -1)
        if self.projection is not None:
            hidden = self.projection(hidden)
        for index in range(len(self.rnns)):
            hidden = rnn(index, hidden) if self.projection is None else hidden + rnn(index, hidden)
        return hidden

    def _heads(
        self, hidden: tf.Tensor, context: tf.Tensor, reduction: Any, detach_stop: bool
    ) -> tuple[tf.Tensor, tf.Tensor]:
        frames = self.frame_head(tf.concat([hidden, context], -1))
        # Outputs beyond the current reduction factor are no longer trained, so they are masked.
        used = tf.range(self.reduction * self.bands) < reduction * self.bands
        seen = tf.concat([hidden, frames * tf.cast(used, tf.float32)], -1)
        return frames, self.stop_head(tf.stop_gradient(seen) if detach_stop else seen)
