"""The checkpoint manager: when checkpoints are saved, which are kept, and which is restored."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np

from tensorflow_tts.core.errors import RunError, StoredError
from tensorflow_tts.modeling.weights import assign_weights, read_weights
from tensorflow_tts.store.run import DAMAGE, RunFolder, TrainerState
from tensorflow_tts.trainers.loop import Callback, DivergenceError, TrainingLoop
from tensorflow_tts.trainers.step import StepResult

log = logging.getLogger(__name__)


@dataclass
class CheckpointManager(Callback):
    """Saves a checkpoint and `model/` at step 0, at intervals, at each new best, and at the end.

    Attributes:
        save_model: Writes the model into the folder that it is given.
        keep: How many recent checkpoints stay, beside the best one.
    """

    run: RunFolder
    variables: Mapping[str, keras.Variable]
    save_model: Callable[[Path], None]
    every: int
    keep: int

    def on_start(self, loop: TrainingLoop) -> None:
        if loop.state.step == 0 and not loop.stopping:
            self.save(loop.state)

    def after_step(self, loop: TrainingLoop, result: StepResult) -> None:
        state = loop.state
        due = state.step % self.every == 0 or state.step == state.best_step
        if due and not (loop.failing or loop.stopping):
            self.save(state)

    def on_end(self, loop: TrainingLoop) -> None:
        self.save(loop.state, last=True)

    def latest(self) -> Path | None:
        """Return the newest checkpoint's file."""
        steps = self.run.checkpoint_steps()
        return self.run.checkpoint_path(steps[-1]) if steps else None

    def save(self, state: TrainerState, *, last: bool = False) -> None:
        """Write a checkpoint, and only then prune. Only the last one is worth failing for."""
        values = read_weights(self.variables)
        if not all(np.isfinite(value).all() for value in values.values()):
            raise DivergenceError
        try:
            self.run.write_checkpoint(state, values)
            earlier = [step for step in self.run.checkpoint_steps() if step <= state.step]
            for step in set(earlier[: -self.keep]) - {state.best_step}:
                self.run.checkpoint_path(step).unlink(missing_ok=True)
            self.save_model(self.run.model)
        except OSError as error:
            kept = f"{self.latest()} is intact" if self.latest() else "there is no other"
            problem = f"Cannot save step {state.step} ({error.strerror}); {kept}."
            if last:
                raise RunError(f"{problem} Free some space and run the same command.") from None
            log.warning("%s Training goes on; free some space.", problem)

    def restore(self) -> TrainerState | None:
        """Load the newest checkpoint that is whole. Return None if none was ever written."""
        for step in reversed(self.run.checkpoint_steps()):
            path = self.run.checkpoint_path(step)
            try:
                state, values = self.run.read_checkpoint(step)
            except DAMAGE as error:
                log.warning("%s is damaged (%s). Trying the checkpoint before it.", path, error)
                continue
            assign_weights(self.variables, values, str(path))
            return state
        if latest := self.latest():
            raise StoredError(
                f"Every checkpoint in {latest.parent} is damaged. Restore one from a copy, or "
                f"start a new run from the weights in {self.run.model}."
            )
        return None
