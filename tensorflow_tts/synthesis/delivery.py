"""Who speaks and how: the options of one request, checked."""

import numbers
from dataclasses import dataclass

from tensorflow_tts.core.errors import VoiceError, listing, suggest
from tensorflow_tts.synthesis.backend import ModelInfo

# The lowest, neutral and highest value of each control.
CONTROLS = {"speed": (0.1, 1.0, 10.0), "pitch": (-24.0, 0.0, 24.0)}
_MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Delivery:
    """The inputs of a model that stay the same throughout a text."""

    speaker: int
    speed: float
    pitch: float
    seed: int

    @classmethod
    def choose(
        cls, speakers: tuple[str, ...], speaker: str | None, speed: float, pitch: float, seed: int
    ) -> "Delivery":
        """Check a user's options. With no speaker named, the first one speaks."""
        for name, value in (("speed", speed), ("pitch", pitch)):
            low, neutral, high = CONTROLS[name]
            if not (isinstance(value, numbers.Real) and low <= value <= high):
                raise VoiceError(
                    f"{name} cannot be {value!r}. Give a number from {low:g} to {high:g}, "
                    f"where {neutral:g} is the voice's own {name}."
                )
        if not (isinstance(seed, numbers.Integral) and 0 <= seed <= _MAX_SEED):
            raise VoiceError(f"seed cannot be {seed!r}. Give a whole number from 0 to {_MAX_SEED}.")
        name = speakers[0] if speaker is None else str(speaker)
        if name not in speakers:
            hint = suggest(name, speakers)
            known = f"Its speakers are {listing(speakers, 30)}. " if hint.endswith("?") else ""
            raise VoiceError(f"The voice has no speaker {name!r}. {known}{hint}")
        return cls(speakers.index(name), float(speed), float(pitch), int(seed))

    def check_controls(self, model: ModelInfo) -> None:
        """Refuse a control that the model lacks."""
        for name, (_, neutral, _) in CONTROLS.items():
            if getattr(self, name) != neutral and name not in model.inputs:
                raise VoiceError(
                    f"{model.name} has no control of {name}. "
                    f"Leave out --{name}, or use a model that has one, such as fastspeech2."
                )
