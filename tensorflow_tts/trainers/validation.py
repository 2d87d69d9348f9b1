"""Callbacks that validate a run: they score the held-out clips, keep `best/`, and show previews."""

import io
import logging
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np
import soundfile
import tensorflow as tf

from tensorflow_tts.core.errors import listing
from tensorflow_tts.core.files import write_bytes
from tensorflow_tts.store.run import TrainerState
from tensorflow_tts.trainers.base import Preview
from tensorflow_tts.trainers.loop import Callback, TrainingLoop
from tensorflow_tts.trainers.metrics import MetricsLogger, mean_metrics
from tensorflow_tts.trainers.pictures import to_png
from tensorflow_tts.trainers.step import StepResult

log = logging.getLogger(__name__)

# A validation score that is worse than the best by this share gets a warning.
_SETBACK = 0.25


@dataclass(kw_only=True)
class ValidationCallback(Callback):
    """Runs at intervals and at the last step, unless the run is failing or was interrupted.

    Attributes:
        also_at: Further steps at which to run. Step 0 counts only in a run with no checkpoint.
    """

    logger: MetricsLogger
    every: int
    also_at: tuple[int | None, ...] = ()

    def on_start(self, loop: TrainingLoop) -> None:
        if 0 in self.also_at and not self.logger.run.checkpoint_steps():
            self.validate(loop.state)

    def after_step(self, loop: TrainingLoop, result: StepResult) -> None:
        step = loop.state.step
        due = loop.stopping or step in self.also_at or step % self.every == 0
        if due and not (loop.failing or loop.interrupted):
            self.validate(loop.state)

    def validate(self, state: TrainerState) -> None:
        raise NotImplementedError


@dataclass(kw_only=True)
class Validator(ValidationCallback):
    """Scores the held-out clips, and saves the model to `best/` when its score is the lowest yet.

    Attributes:
        evaluate: Gives each held-out clip's id and metrics, in the phase of a step.
        score: The metric that ranks models.
    """

    evaluate: Callable[[int], list[tuple[str, dict[str, float]]]]
    score: str
    save_model: Callable[[Path], None]
    _set_back: bool = False

    def validate(self, state: TrainerState) -> None:
        if not (clips := self.evaluate(state.step - 1)):
            return
        metrics = mean_metrics(row for _, row in clips)
        self.logger.record(state.step, "valid", metrics)
        state.validations_since_best += 1
        if failed := {clip for clip, row in clips if not all(map(math.isfinite, row.values()))}:
            log.warning(
                "Step %d cannot be the best model: its validation loss is not finite on %s.",
                state.step,
                listing(sorted(failed), 16),
            )
        elif self.score in metrics:
            self._rank(state, metrics[self.score])

    def _rank(self, state: TrainerState, score: float) -> None:
        best, folder = state.best_score, self.logger.run.best
        set_back = best is not None and score - best > _SETBACK * abs(best)
        if set_back and not self._set_back:
            log.warning(
                f"The validation {self.score} loss has risen to {score:.3f}, from {best:.3f} at "
                f"step {state.best_step}, which is kept in {folder}. If it does not recover, lower "
                "the learning rate or add data."
            )
        self._set_back = set_back
        if best is None or score < best:
            try:
                self.save_model(folder)
            except OSError as error:
                log.warning("Cannot save %s (%s).", folder, error.strerror)
                return
            state.best_step, state.best_score = state.step, score
            state.validations_since_best = 0


@dataclass(kw_only=True)
class Previewer(ValidationCallback):
    """Puts pictures and audio in TensorBoard, and in `samples/` in place of the last ones.

    Attributes:
        histograms: The weights whose spread is logged.
    """

    preview: Callable[[], Preview]
    sample_rate: int
    histograms: Mapping[str, keras.Variable]

    def validate(self, state: TrainerState) -> None:
        preview, step, samples = self.preview(), state.step, self.logger.run.path / "samples"
        with self.logger.tensorboard("valid"):
            for name, figure in preview.pictures.items():
                png = to_png(figure, step)
                write_bytes(samples / f"{name}.png", png)
                tf.summary.image(f"samples/{name}", tf.io.decode_png(png)[None], step)
            for name, audio in preview.sounds.items():
                audio, wav = np.clip(np.nan_to_num(audio), -1, 1), io.BytesIO()
                soundfile.write(wav, audio, self.sample_rate, "PCM_16", format="WAV")
                write_bytes(samples / f"{name}.wav", wav.getvalue())
                tf.summary.audio(f"samples/{name}", audio[None, :, None], self.sample_rate, step)
        with self.logger.tensorboard("train"):
            for name, weight in self.histograms.items():
                tf.summary.histogram(name, weight.numpy(), step)
