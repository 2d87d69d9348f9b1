"""Validating a run and storing its checkpoints and models."""

import logging
import math
from pathlib import Path

from tensorflow_tts.core.errors import RunError, listing
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.trainers.checkpoints import Checkpoints, Position
from tensorflow_tts.trainers.job import Job
from tensorflow_tts.trainers.monitor import Means, Monitor

log = logging.getLogger(__name__)

# A validation score this many times the best so far is flagged.
_SETBACK = 1.25


class Keeper:
    """All of a run's writing. On every worker but the first it writes nothing."""

    def __init__(self, folder: Path, job: Job) -> None:
        self.folder, self.job, self.writes = folder, job, job.devices.is_writer
        self._settings = job.trainer.settings.train
        keep = self._settings.keep_checkpoints
        self.checkpoints = Checkpoints(folder / "checkpoints", job.state.variables, keep)
        self.monitor = Monitor(folder, job.dump.info.features.sample_rate)
        self._set_back = self._concerned = False

    def restore(self) -> Position | None:
        """Go back to the newest whole checkpoint, in the variables and in the log."""
        position = self.checkpoints.restore()
        if self.writes:
            self.monitor.rewind(position.step if position else 0)
        return position

    def record(self, step: int, split: str, figures: dict[str, float]) -> None:
        """Log figures, and pass on the trainer's first concern about them."""
        if not self.writes:
            return
        self.monitor.record(step, split, figures)
        if not self._concerned and (concern := self.job.trainer.concern(step, figures)):
            log.warning("%s", concern)
            self._concerned = True

    def save(self, position: Position, *, last: bool = False) -> None:
        """Write a checkpoint and `model/`. Only the last one of a run is worth failing for."""
        if not self.writes:
            return
        try:
            self.checkpoints.save(position)
            save_model(self.job.trainer.model, self.folder / "model")
        except OSError as error:
            steps = self.checkpoints.steps()
            kept = f"{self.checkpoints.path(steps[-1])} is intact" if steps else "there is no other"
            problem = f"Cannot save step {position.step} ({error.strerror}); {kept}."
            if last:
                raise RunError(f"{problem} Free some space and run the same command.") from None
            log.warning("%s Training goes on; free some space.", problem)

    def validate(self, position: Position) -> bool:
        """Score the held-out clips and show samples. Return whether this is the best model yet."""
        if not self.writes:
            return False
        job, step = self.job, position.step
        self.monitor.show(step, job.trainer.preview(job.preview_batch()))
        if self._settings.histograms:
            self.monitor.histograms(step, job.state.weights)
        if job.valid is None:
            return False
        means, failed = Means(), set()
        for element in job.valid.once():
            values = job.stepper.evaluate(element, step - 1)
            values["loss"] = job.stepper.total(values)
            for row in range(int(element.count)):
                scores = {name: each[row] for name, each in values.items() if each is not None}
                means.add(scores)
                if not all(map(math.isfinite, scores.values())):
                    failed.add(job.valid.clips[int(element.rows[row])].id)
        figures = means.take()
        self.record(step, "valid", figures)
        if failed:
            log.warning(
                "Step %d cannot be the best model: its validation loss is not finite on %s.",
                step,
                listing(sorted(failed), 16),
            )
            return False
        return job.trainer.score in figures and self._rank(position, figures[job.trainer.score])

    def _rank(self, position: Position, score: float) -> bool:
        best = position.best_score
        set_back = best is not None and score - best > (_SETBACK - 1) * abs(best)
        if set_back and not self._set_back:
            log.warning(
                "The validation %s loss has risen to %.3f, from %.3f at step %s, which is kept in "
                "%s. If it does not recover, lower the learning rate or add data.",
                *(self.job.trainer.score, score, best, position.best_step, self.folder / "best"),
            )
        self._set_back = set_back
        if best is not None and score >= best:
            return False
        try:
            save_model(self.job.trainer.model, self.folder / "best")
        except OSError as error:
            log.warning("Cannot save %s (%s).", self.folder / "best", error.strerror)
            return False
        position.best_step, position.best_score = position.step, score
        return True
