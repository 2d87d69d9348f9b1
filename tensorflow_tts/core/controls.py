"""Synthesis controls: the numeric inputs of an acoustic model that a user can set."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Control:
    """A number that a model takes in synthesis: its bounds, and its value if none is given."""

    low: float
    default: float
    high: float

    def clip(self, value: float) -> float:
        """Return the nearest value within the bounds."""
        return min(max(value, self.low), self.high)


# These two have options of their own, and mean the same for every model.
SPEED = Control(0.1, 1.0, 10.0)
PITCH = Control(-24.0, 0.0, 24.0)
