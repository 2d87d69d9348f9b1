"""What synthesis needs to know of a model, whichever library runs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.controls import Control
from tensorflow_tts.core.errors import VoiceError, listing
from tensorflow_tts.core.settings import differences
from tensorflow_tts.core.speakers import Embeddings, check_embeddings
from tensorflow_tts.text.settings import TextSettings

SIGNATURE = "serving_default"
# Inputs of a vocoder that synthesis makes, so that no acoustic model need give them.
_SUPPLIED = {"seed", "noise", "phase"}


@dataclass(frozen=True)
class Tensor:
    """An input or output. `None` in the shape stands for any length."""

    dtype: str
    shape: tuple[int | None, ...]


@dataclass(frozen=True)
class Vocabulary:
    """How text and speakers become an acoustic model's ids. An id is an index."""

    text: TextSettings
    symbols: tuple[str, ...]
    speakers: tuple[str, ...]
    speaker_embeddings: Embeddings = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_embeddings(self.speaker_embeddings, self.speakers)


@dataclass(frozen=True)
class ModelInfo:
    """What a model declares.

    Attributes:
        name: What messages call it.
        vocabulary: Set for an acoustic model only.
        context_frames: Set for a vocoder only: how far a frame's influence reaches.
    """

    name: str
    features: Features
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]
    vocabulary: Vocabulary | None = None
    context_frames: int | None = None
    controls: dict[str, Control] = field(default_factory=dict)


class Backend(Protocol):
    """Runs one model on a batch of one. Several threads may call it at once."""

    info: ModelInfo

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        """Return the named outputs."""


def run_one(backend: Backend, values: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Give a model those of `values` that it takes. Neither side has a batch axis."""
    info = backend.info
    if lacking := [name for name in info.inputs if name not in values]:
        raise VoiceError(
            f"{info.name} takes {listing(lacking)}, which this version cannot supply. "
            "Upgrade tensorflow_tts."
        )
    outputs = backend(
        **{name: np.array([values[name]], tensor.dtype) for name, tensor in info.inputs.items()}
    )
    if not all(np.isfinite(value).all() for value in outputs.values()):
        raise VoiceError(
            f"{info.name} gave values that are not finite, so its weights are damaged or its "
            "training diverged. Use an earlier model, such as the run's best/."
        )
    return {name: value[0] for name, value in outputs.items()}


def check_features(acoustic: str, produced: Features, vocoder: str, expected: Features) -> None:
    """Refuse a vocoder for other features. Models exchange natural logarithms in any base."""
    faults = [
        f"{key} is {theirs} for the vocoder and {ours} for the acoustic model"
        for key, (ours, theirs) in differences(produced, expected).items()
        if key != "log_base"
    ]
    if faults:
        raise VoiceError(
            f"{vocoder} does not fit {acoustic}: {'; '.join(faults)}. "
            "Train both on one dump, or use --vocoder griffin-lim."
        )


def check_pair(acoustic: ModelInfo, vocoder: ModelInfo | None) -> Vocabulary:
    """Refuse two models that do not make a voice, and return the voice's vocabulary."""
    if acoustic.vocabulary is None:
        raise not_acoustic(acoustic.name)
    if vocoder is not None:
        if vocoder.context_frames is None:
            raise VoiceError(
                f"{vocoder.name} is an acoustic model, not a vocoder. "
                "Give --vocoder a model such as mb-melgan, or leave it out."
            )
        check_features(acoustic.name, acoustic.features, vocoder.name, vocoder.features)
        if lacking := sorted(set(vocoder.inputs) - set(acoustic.outputs) - _SUPPLIED):
            raise VoiceError(
                f"{vocoder.name} needs {listing(lacking)}, which {acoustic.name} does not give. "
                "Choose another vocoder, or use --vocoder griffin-lim."
            )
    return acoustic.vocabulary


def not_acoustic(name: str) -> VoiceError:
    """Return the refusal of a vocoder that was given as the voice."""
    return VoiceError(
        f"{name} is a vocoder, which cannot read text. "
        "Give it as --vocoder, beside an acoustic model such as fastspeech2."
    )
