"""The options that a model takes as inputs: the speaker, speed, pitch, seed, controls and style."""

import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.reading import read_audio
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.audio.trimming import TrimSettings, speech_bounds
from tensorflow_tts.core.controls import PITCH, SPEED, Control
from tensorflow_tts.core.errors import VoiceError, listing, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.speakers import embedding_size, unit_vector, unpack
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.backend import ModelInfo
from tensorflow_tts.synthesis.blends import speaker_shares

# A name, a blend of names, an embedding, or a .npy file that holds one.
SpeakerLike = PathLike | np.ndarray | Sequence[float]

_OPTIONS = {"speed": SPEED, "pitch": PITCH}
_MAX_SEED = 2**31 - 1
MAX_STYLE_SECONDS = 60


@dataclass(frozen=True, eq=False)
class SynthesisOptions:
    """The inputs of a model that stay the same throughout a text.

    Attributes:
        speaker: An id, or an embedding. Of a blend of ids, it is the first.
        blend: Each speaker's share in a blend of ids, and otherwise zeros.
        controls: The values that the user gave for the model's own controls.
        style: The mel spectrogram of a reference recording.
    """

    speaker: int | np.ndarray
    blend: np.ndarray
    speed: float
    pitch: float
    seed: int
    controls: Mapping[str, float]
    style: np.ndarray | None = None

    @classmethod
    def choose(
        cls,
        vocabulary: Vocabulary,
        features: Features,
        *,
        speaker: SpeakerLike | None = None,
        speed: float = SPEED.default,
        pitch: float = PITCH.default,
        seed: int = 0,
        controls: Mapping[str, float] | None = None,
        style: PathLike | None = None,
    ) -> "SynthesisOptions":
        """Check a user's options. With no speaker given, the first one speaks."""
        for name, value in (("speed", speed), ("pitch", pitch)):
            _check_range(name, value, _OPTIONS[name])
        if not (isinstance(seed, numbers.Integral) and 0 <= seed <= _MAX_SEED):
            raise VoiceError(f"seed cannot be {seed!r}. Give a whole number from 0 to {_MAX_SEED}.")
        if not isinstance(controls, Mapping | None):
            raise VoiceError(f"controls cannot be {controls!r}. Give a dict of names and numbers.")
        chosen, shares = _speaker_input(vocabulary, speaker)
        return cls(
            speaker=chosen,
            blend=np.array([shares.get(name, 0.0) for name in vocabulary.speakers]),
            speed=float(speed),
            pitch=float(pitch),
            seed=int(seed),
            controls=dict(controls or {}),
            style=None if style is None else _read_style(Path(style), features),
        )

    def inputs(self, model: ModelInfo) -> dict[str, Any]:
        """Return the values under the names of a model's inputs."""
        style = np.zeros((1, model.features.bands)) if self.style is None else self.style
        return {
            **{name: control.default for name, control in model.controls.items()},
            **self.controls,
            **{name: getattr(self, name) for name in ("speaker", "blend", "seed", *_OPTIONS)},
            "style": style,
            "style_strength": self.style is not None,
        }

    def check_controls(self, model: ModelInfo) -> None:
        """Refuse a control that the model lacks."""
        if self.style is not None and "style" not in model.inputs:
            raise VoiceError(
                f"{model.name} takes no style. Leave out --style, or train styletts2, or "
                "tacotron2 with --set model.style.kind=tokens."
            )
        if self.blend.any() and "blend" not in model.inputs:
            raise VoiceError(
                f"{model.name} cannot blend speakers. Name one, or use a StyleTTS 2 voice such as "
                "Kokoro."
            )
        for name, control in _OPTIONS.items():
            if getattr(self, name) != control.default and name not in model.inputs:
                raise VoiceError(
                    f"{model.name} has no control of {name}. "
                    f"Leave out --{name}, or use a model that has one, such as fastspeech2."
                )
        own = [name for name in model.controls if name not in _OPTIONS]
        for name, value in self.controls.items():
            if name in _OPTIONS:
                raise VoiceError(f"{name} has an option of its own. Give it as --{name}.")
            if name not in own:
                advice = suggest(str(name), own) if own else "Leave out --control."
                raise VoiceError(f"{model.name} has no control of {name}. {advice}")
            _check_range(name, value, model.controls[name])


def _read_style(path: Path, features: Features) -> np.ndarray:
    advice = "Give --style a recording of a sentence."
    if not path.is_file():
        raise VoiceError(f"{path} is not a file. {advice}")
    audio = read_audio(path, features.sample_rate, max_seconds=MAX_STYLE_SECONDS)
    audio = audio[slice(*speech_bounds(audio, features.sample_rate, TrimSettings()))]
    if len(audio) < features.fft_size or not audio.any():
        raise VoiceError(f"{path} holds no speech. {advice}")
    return log_mel(audio, features) * features.to_natural_log


def _check_range(name: str, value: Any, control: Control) -> None:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and control.low <= value <= control.high):
        raise VoiceError(
            f"{name} cannot be {value!r}. Give a number from {control.low:g} to "
            f"{control.high:g}, where {control.default:g} is the voice's own {name}."
        )


def _speaker_input(
    vocabulary: Vocabulary, speaker: SpeakerLike | None
) -> tuple[int | np.ndarray, dict[str, float]]:
    """Return the model's `speaker` input, and the shares of a blend that this does not hold."""
    speakers, embeddings = vocabulary.speakers, vocabulary.speaker_embeddings
    if isinstance(speaker, str | os.PathLike | numbers.Integral | None):
        name = speakers[0] if speaker is None else str(speaker)
        if name in speakers or not name.lower().endswith(".npy"):
            shares = speaker_shares(name, speakers)
            if embeddings:
                return np.sum(
                    [share * unpack(embeddings[of]) for of, share in shares.items()], 0
                ), {}
            return speakers.index(next(iter(shares))), shares if len(shares) > 1 else {}
    if not embeddings:
        raise VoiceError(
            f"The voice knows its speakers only by name: {listing(speakers, 30)}. For one that "
            "takes embeddings, train on a dump made with --set speaker_embeddings=FILE."
        )
    is_file = isinstance(speaker, str | os.PathLike)
    where = str(speaker) if is_file else "The speaker"
    vector = unit_vector(read_array(where) if is_file else speaker, where)
    if len(vector) != (size := embedding_size(embeddings)):
        raise VoiceError(
            f"{where} has {len(vector)} values, and the voice's embeddings have {size}. "
            "Use the encoder that made those."
        )
    return vector, {}


def read_array(path: PathLike) -> np.ndarray:
    """Map a `.npy` file, so that a huge array can be refused by its shape without being read."""
    try:
        return np.asarray(np.lib.format.open_memmap(path, "r"))
    except Exception as error:  # NumPy parses the header with `ast`, which raises many kinds.
        reason = error.strerror if isinstance(error, OSError) else error
        raise VoiceError(f"Cannot read {path} ({reason}). Write it with numpy.save.") from None
