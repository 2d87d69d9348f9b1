"""Learning rates as a function of the step."""

import math
from dataclasses import dataclass
from typing import Literal

from tensorflow_tts.core.settings import require, require_fraction, require_positive


@dataclass(frozen=True)
class Schedule:
    """A factor on the learning rate. Every kind starts with a linear warm-up.

    Attributes:
        kind: `noam` falls with the inverse square root of the step. `stepwise` multiplies by
            `factor` at each of `boundaries`. `cosine` falls to `floor` at the run's planned end.
        hold: The share of the run that passes before `cosine` starts to fall.
    """

    kind: Literal["constant", "noam", "stepwise", "cosine"] = "constant"
    warmup_steps: int = 0
    boundaries: tuple[int, ...] = ()
    factor: float = 0.5
    hold: float = 0.0
    floor: float = 0.02

    def __post_init__(self) -> None:
        require_positive(self, "warmup_steps", "boundaries", or_zero=True)
        require_positive(self, "factor")
        require_fraction(self, "hold", "floor")
        require(self.kind != "noam" or self.warmup_steps > 0, "noam needs warmup_steps above zero.")
        require(self.kind != "stepwise" or bool(self.boundaries), "stepwise needs boundaries.")

    def at(self, step: int, length: float) -> float:
        """Return the factor for a step, counted from 0, of a run that plans `length` steps."""
        factor = min(1.0, (step + 1) / max(self.warmup_steps, 1))
        if self.kind == "noam":
            return min(factor, math.sqrt(self.warmup_steps / (step + 1)))
        if self.kind == "stepwise":
            return factor * self.factor ** sum(step >= boundary for boundary in self.boundaries)
        if self.kind == "cosine":
            share = min(max((step / max(length, 1) - self.hold) / (1 - self.hold), 0.0), 1.0)
            return factor * (self.floor + (1 - self.floor) * (1 + math.cos(math.pi * share)) / 2)
        return factor
