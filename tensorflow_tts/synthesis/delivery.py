"""Who speaks and how: the options of one request, checked."""

import numbers
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.reading import read_audio
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.audio.trimming import TrimSettings, speech_bounds
from tensorflow_tts.core.errors import VoiceError, listing, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.synthesis.backend import ModelInfo

# The lowest, neutral and highest value of each control.
CONTROLS = {"speed": (0.1, 1.0, 10.0), "pitch": (-24.0, 0.0, 24.0)}
_MAX_SEED = 2**31 - 1
MAX_STYLE_SECONDS = 60


@dataclass(frozen=True, eq=False)
class Delivery:
    """The inputs of a model that stay the same throughout a text. `style` is a reference's mel."""

    speaker: int
    speed: float
    pitch: float
    seed: int
    style: np.ndarray | None = None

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

    def with_style(self, reference: PathLike | None, features: Features) -> "Delivery":
        """Add the style of a recording, if one is given."""
        if reference is None:
            return self
        if not Path(reference).is_file():
            raise VoiceError(f"{reference} is not a file. Give --style a recording of a sentence.")
        audio = read_audio(Path(reference), features.sample_rate, max_seconds=MAX_STYLE_SECONDS)
        audio = audio[slice(*speech_bounds(audio, features.sample_rate, TrimSettings()))]
        if len(audio) < features.fft_size or not audio.any():
            raise VoiceError(
                f"{reference} holds no speech. Give --style a recording of a sentence."
            )
        return replace(self, style=log_mel(audio, features) * features.to_natural_log)

    def inputs(self, features: Features) -> dict[str, Any]:
        """Return the values by the names that models take them under."""
        style = np.zeros((1, features.bands)) if self.style is None else self.style
        return vars(self) | {"style": style, "style_strength": self.style is not None}

    def check_controls(self, model: ModelInfo) -> None:
        """Refuse a control that the model lacks."""
        if self.style is not None and "style" not in model.inputs:
            raise VoiceError(
                f"{model.name} takes no style. Leave out --style, or train tacotron2 with "
                "--set model.style.kind=tokens."
            )
        for name, (_, neutral, _) in CONTROLS.items():
            if getattr(self, name) != neutral and name not in model.inputs:
                raise VoiceError(
                    f"{model.name} has no control of {name}. "
                    f"Leave out --{name}, or use a model that has one, such as fastspeech2."
                )
