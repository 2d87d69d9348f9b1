"""The models of TensorFlowTTS 1.8, with their old arguments and results. Mels are standardised."""

from numbers import Integral
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.inference.base import LegacyModel
from tensorflow_tts.layers.durations import Timing

Results = tuple[tf.Tensor, ...]

_MAX_ITERATIONS = 4000
# A window this wide leaves out nothing.
_UNLIMITED = 2**30


def _checked_int(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= _UNLIMITED:
        raise VoiceError(f"{name} is {value!r}. Give a whole number of {least} or more.")
    return int(value)


class LegacyTacotron2(LegacyModel):
    """Returns frames before and after the post-net, stop logits and `[batch, symbols, steps]`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Variables, so that a change reaches a graph that has already been traced.
        self._window = tf.Variable([_UNLIMITED] * 2, False, dtype=tf.int64)
        self._steps = tf.Variable(_MAX_ITERATIONS, False, dtype=tf.int64)

    def setup_window(self, win_front: int, win_back: int) -> None:
        """Keep attention from `win_front` symbols behind its last peak to `win_back` ahead."""
        self._window.assign(
            [_checked_int("win_front", win_front, 0), _checked_int("win_back", win_back, 0)]
        )

    def setup_maximum_iterations(self, maximum_iterations: int) -> None:
        """Limit the steps of the decoder."""
        self._steps.assign(_checked_int("maximum_iterations", maximum_iterations, 1))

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
        """Use teacher forcing if `training`. Otherwise decode freely, as the old call did."""
        window = (win_front, win_back) if use_window_mask else None
        if not training:
            steps = maximum_iterations or _MAX_ITERATIONS
            return self._generate(input_ids, input_lengths, speaker_ids, window, steps)
        reduction = self._old.parameters.reduction_factor
        kept = tf.minimum(tf.reduce_max(mel_lengths) // reduction, maximum_iterations or _UNLIMITED)
        out = self._model(
            input_ids,
            speaker_ids,
            mel_gts[:, : kept * reduction],
            mel_lengths,
            reduction=reduction,
            valid=tf.sequence_mask(input_lengths, tf.shape(input_ids)[1]),
            window=window,
            training=True,
        )
        alignments = tf.transpose(out["alignments"], [0, 2, 1])
        return out["coarse_mel"], out["mel"], out["stop"], alignments


class LegacyFastSpeech(LegacyModel):
    """Returns mels before and after the post-net, and durations. A ratio above 1 is slower."""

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
        timing = Timing.of(duration_gts)
        frames = tf.shape(timing.valid)[1]
        out = self._model(input_ids, speaker_ids, duration_gts, frames, training=training)
        return *self._mels(out, timing), tf.nn.relu6(out["log_durations"])

    def _mels(self, mels: dict[str, tf.Tensor], timing: Timing) -> Results:
        # Our models give one empty frame where the old ones gave none.
        frames = tf.reduce_max(tf.reduce_sum(timing.durations, 1))
        return mels["coarse_mel"][:, :frames], mels["mel"][:, :frames]


class LegacyFastSpeech2(LegacyFastSpeech):
    """Also returns each symbol's standardised pitch and energy, which their ratios multiply."""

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
        model, timing = self._model, Timing.of(duration_gts)
        encoded = model.encode(input_ids, speaker_ids, training)
        mels = model.render(encoded, timing, energy_gts, f0_gts, None, training)
        predictors = model.duration_predictor, model.pitch_predictor, model.energy_predictor
        return *self._mels(mels, timing), *(model.predict(p, encoded, training) for p in predictors)


class LegacyVocoder(LegacyModel):
    """Returns `[batch, samples, 1]`."""

    def _infer(self, mels: tf.Tensor) -> tf.Tensor:
        out = self._model(mels)
        # The old `melgan_generator` applied no PQMF, however many outputs it had.
        if "subbands" in out and self._old.model_type == "melgan_generator":
            return out["subbands"]
        return tf.expand_dims(out["audio"], -1)

    def _forward(self, mels: Any, training: bool = False, **ignored: Any) -> tf.Tensor:
        return self.inference(mels)


class LegacyParallelWaveGAN(LegacyVocoder):
    """Returns `[batch, samples, 1]` from noise of that shape, by default one fixed draw."""

    _has_tflite_graph = False

    def _infer(self, mels: tf.Tensor, noise: tf.Tensor | None = None) -> tf.Tensor:
        return tf.expand_dims(self._model(mels, noise)["audio"], -1)

    def _check(self, arrays: dict[str, np.ndarray]) -> None:
        super()._check(arrays)
        samples = arrays["mels"].shape[1] * self._model.spec.features.hop
        if "noise" in arrays and arrays["noise"].shape[1] != samples:
            raise VoiceError(
                f"noise has {arrays['noise'].shape[1]} samples, but these mels make {samples}. "
                "Give one value for each sample."
            )


# By architecture. The other vocoders use `LegacyVocoder`.
WRAPPERS: dict[str, type[LegacyModel]] = {
    "tacotron2": LegacyTacotron2,
    "fastspeech": LegacyFastSpeech,
    "fastspeech2": LegacyFastSpeech2,
    "parallel-wavegan": LegacyParallelWaveGAN,
}
