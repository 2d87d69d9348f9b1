"""What to make of a step that was not finite."""

import collections
import logging
from collections.abc import Sequence

import numpy as np

from tensorflow_tts.core.errors import listing
from tensorflow_tts.trainers.checkpoints import Position
from tensorflow_tts.trainers.step import StepResult

log = logging.getLogger(__name__)

# A run is in trouble when this many of its last `_WINDOW` steps failed.
_TOO_MANY, _WINDOW = 15, 20
_DOUBLE_SCALE_AFTER = 2000
_MAX_LOSS_SCALE = 2.0**24


class Guard:
    """Adapts the loss scale, reports skipped steps, and notices when they persist.

    Attributes:
        last_fault: A description of the latest skipped step.
    """

    def __init__(self, scales_loss: bool) -> None:
        self.scales_loss = scales_loss
        self.last_fault = "the weights were not finite"
        self._failed: collections.deque[bool] = collections.deque(maxlen=_WINDOW)

    @property
    def persistent(self) -> bool:
        """Whether skipping steps is no longer enough."""
        return sum(self._failed) >= _TOO_MANY

    @property
    def suspicious(self) -> bool:
        """Whether the weights may be the cause of the failures, and so not worth saving."""
        return len(self._failed) >= 3 and all(list(self._failed)[-3:])

    def loss_scale(self, position: Position) -> float:
        """Return the factor for the next step's loss."""
        return position.loss_scale if self.scales_loss else 1.0

    def observe(self, result: StepResult, clips: Sequence[str], position: Position) -> None:
        """Take note of the step that has just brought the run to `position`."""
        position.steady_steps += 1
        if result.finite:
            self._failed.append(False)
            if self.scales_loss and position.steady_steps >= _DOUBLE_SCALE_AFTER:
                _rescale(position, 2.0)
            return
        bad = {name: ~np.isfinite(values) for name, values in result.values.items()}
        terms = [name for name, flags in bad.items() if flags.any()]
        if not terms and self.loss_scale(position) > 1:
            # An overflow is how the scale finds its ceiling, and no fault.
            _rescale(position, 0.5)
            return
        if terms:
            flagged = np.any(list(bad.values()), axis=0)
            clips = [clip for clip, flag in zip(clips, flagged, strict=True) if flag]
            what = f"the {' and '.join(terms)} loss"
        else:
            parts = [name for name, norm in result.norms.items() if not np.isfinite(norm)]
            what = f"the {' and '.join(parts)} gradient" if parts else "a batch statistic"
        self.last_fault = f"{what} was not finite on {listing(clips, 16)}"
        self._failed.append(True)
        position.skipped += 1
        log.warning("Skipped step %d and changed nothing: %s.", position.step, self.last_fault)


def _rescale(position: Position, factor: float) -> None:
    position.loss_scale = min(position.loss_scale * factor, _MAX_LOSS_SCALE)
    position.steady_steps = 0
