"""Tacotron 2, FastSpeech and FastSpeech 2 behind their old calls."""

from numbers import Integral
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.inference.base import Pretrained
from tensorflow_tts.layers.durations import Timing

Results = tuple[tf.Tensor, ...]

_MAX_ITERATIONS = 4000
# A window this wide leaves out nothing.
_UNLIMITED = 2**30


def _whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= _UNLIMITED:
        raise VoiceError(f"{name} is {value!r}. Give a whole number of {least} or more.")
    return int(value)


class Tacotron2(Pretrained):
    """Gives frames before and after the post-net, stop logits and `[batch, symbols, steps]`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Variables, so that a change reaches a graph that has already been traced.
        self._window = tf.Variable([_UNLIMITED] * 2, False, dtype=tf.int64)
        self._steps = tf.Variable(_MAX_ITERATIONS, False, dtype=tf.int64)

    def setup_window(self, win_front: int, win_back: int) -> None:
        """Keep attention from `win_front` symbols behind its last peak to `win_back` ahead."""
        self._window.assign([_whole("win_front", win_front, 0), _whole("win_back", win_back, 0)])

    def setup_maximum_iterations(self, maximum_iterations: int) -> None:
        """Limit the steps of the decoder."""
        self._steps.assign(_whole("maximum_iterations", maximum_iterations, 1))

    def _infer(
        self, input_ids: tf.Tensor, input_lengths: tf.Tensor, speaker_ids: tf.Tensor
    ) -> Results:
        window, steps = tf.unstack(tf.cast(self._window, tf.int32)), tf.cast(self._steps, tf.int32)
        return self._generate(input_ids, input_lengths, speaker_ids, window, steps)

    def _generate(
        self, ids: tf.Tensor, lengths: tf.Tensor, speaker: tf.Tensor, window: Any, steps: Any
    ) -> Results:
        model = self._model
        memory = model.encoder(ids, tf.sequence_mask(lengths, tf.shape(ids)[1]), speaker)
        # The seed of the pre-net's dropout, which is on in synthesis too.
        seed = tf.zeros_like(lengths)
        made = model.generate(memory, seed, window, max_steps=steps, alignments=True)
        mel = model.apply_postnet(made.frames, made.lengths)["mel"]
        return made.frames, mel, made.stop, tf.transpose(made.alignments, [0, 2, 1])

    def _forward(
        self,
        input_ids: Any,
        input_lengths: Any,
        speaker_ids: Any,
        mel_gts: Any,
        mel_lengths: Any,
        maximum_iterations: int | None = None,
        use_window_mask: bool = False,
        win_front: int = 2,
        win_back: int = 3,
        training: bool = False,
        **ignored: Any,
    ) -> Results:
        """Feed back the given frames if `training`, or else decode freely as the old call did."""
        ids, lengths, speaker, mel, frames = self._tensors(
            input_ids=input_ids,
            input_lengths=input_lengths,
            speaker_ids=speaker_ids,
            mel_gts=mel_gts,
            mel_lengths=mel_lengths,
        )
        window = (win_front, win_back) if use_window_mask else None
        if not training:
            return self._generate(
                ids, lengths, speaker, window, maximum_iterations or _MAX_ITERATIONS
            )
        reduction = self._old.parameters.reduction_factor
        kept = tf.minimum(tf.reduce_max(frames) // reduction, maximum_iterations or _UNLIMITED)
        out = self._model(
            ids,
            speaker,
            mel[:, : kept * reduction],
            frames,
            reduction=reduction,
            valid=tf.sequence_mask(lengths, tf.shape(ids)[1]),
            window=window,
            training=True,
        )
        return (
            out["coarse_mel"],
            out["mel"],
            out["stop"],
            tf.transpose(out["alignments"], [0, 2, 1]),
        )


class FastSpeech(Pretrained):
    """Gives mels before and after the post-net, and durations. A ratio above 1 is slower."""

    def resize_positional_embeddings(self, new_size: int) -> None:
        """Do nothing. Positions are computed, so no length is too long."""

    def _infer(
        self, input_ids: tf.Tensor, speaker_ids: tf.Tensor, speed_ratios: tf.Tensor
    ) -> Results:
        model = self._model
        encoded = model.encode(input_ids, speaker_ids, False)
        timing = model.plan(encoded, 1 / speed_ratios)
        hidden = model.decode(timing.expand(encoded.values), timing, speaker_ids, False)
        mels = model.refine(model.mel_head(hidden), timing, False)
        return *self._mels(mels, timing), timing.durations

    def _forward(
        self,
        input_ids: Any,
        speaker_ids: Any,
        duration_gts: Any,
        training: bool = False,
        **ignored: Any,
    ) -> Results:
        ids, speaker, durations = self._tensors(
            input_ids=input_ids, speaker_ids=speaker_ids, duration_gts=duration_gts
        )
        timing = Timing.of(durations)
        out = self._model(ids, speaker, durations, tf.shape(timing.valid)[1], training=training)
        return *self._mels(out, timing), tf.nn.relu6(out["log_durations"])

    def _mels(self, mels: dict[str, tf.Tensor], timing: Timing) -> Results:
        # Our models give one empty frame where the old ones gave none.
        frames = tf.reduce_max(tf.reduce_sum(timing.durations, 1))
        return mels["coarse_mel"][:, :frames], mels["mel"][:, :frames]


class FastSpeech2(FastSpeech):
    """Also gives each symbol's standardised pitch and energy, which their ratios multiply."""

    def _infer(  # type: ignore[override]
        self,
        input_ids: tf.Tensor,
        speaker_ids: tf.Tensor,
        speed_ratios: tf.Tensor,
        f0_ratios: tf.Tensor,
        energy_ratios: tf.Tensor,
    ) -> Results:
        model = self._model
        encoded = model.encode(input_ids, speaker_ids, False)
        timing = model.plan(encoded, 1 / speed_ratios)
        f0 = model.predict(model.pitch_predictor, encoded, False) * f0_ratios[:, None]
        energy = model.predict(model.energy_predictor, encoded, False) * energy_ratios[:, None]
        mels = model.render(encoded, timing, energy, f0, None, False)
        return *self._mels(mels, timing), timing.durations, f0, energy

    def _forward(  # type: ignore[override]
        self,
        input_ids: Any,
        speaker_ids: Any,
        duration_gts: Any,
        f0_gts: Any,
        energy_gts: Any,
        training: bool = False,
        **ignored: Any,
    ) -> Results:
        ids, speaker, durations, f0, energy = self._tensors(
            input_ids=input_ids,
            speaker_ids=speaker_ids,
            duration_gts=duration_gts,
            f0_gts=f0_gts,
            energy_gts=energy_gts,
        )
        model, timing = self._model, Timing.of(durations)
        encoded = model.encode(ids, speaker, training)
        mels = model.render(encoded, timing, energy, f0, None, training)
        predictors = model.duration_predictor, model.pitch_predictor, model.energy_predictor
        return *self._mels(mels, timing), *(model.predict(p, encoded, training) for p in predictors)
