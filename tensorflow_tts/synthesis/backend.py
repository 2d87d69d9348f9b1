"""What synthesis needs to know of a model, whichever library runs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.controls import Control
from tensorflow_tts.core.errors import VoiceError, listing
from tensorflow_tts.core.settings import differences
from tensorflow_tts.store.export import Tensor
from tensorflow_tts.store.model import Role, StoredModel
from tensorflow_tts.store.vocabulary import Vocabulary

# Inputs of a vocoder that synthesis makes, so that no acoustic model need give them.
_SUPPLIED = {"seed", "noise", "phase"}


@dataclass(frozen=True)
class ModelInfo:
    """What a back end knows of its model.

    Attributes:
        name: What messages call it.
        vocabulary: None for a vocoder.
        context_frames: For a vocoder: how far a frame's influence reaches, if that has a limit.
        window_sizes: For a vocoder with fixed shapes: the numbers of frames that need no padding.
    """

    name: str
    role: Role
    features: Features
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]
    vocabulary: Vocabulary | None = None
    context_frames: int | None = None
    controls: dict[str, Control] = field(default_factory=dict)
    window_sizes: tuple[int, ...] = ()

    @property
    def main_output(self) -> str:
        """The name of what the model is for."""
        return {"acoustic": "mel", "end_to_end": "latent", "vocoder": "audio"}[self.role]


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


def check_pair(
    acoustic: ModelInfo | StoredModel, vocoder: ModelInfo | StoredModel | None = None
) -> Vocabulary:
    """Refuse models that do not make a voice, and return the voice's vocabulary."""
    if acoustic.role == "vocoder":
        raise VoiceError(
            f"{acoustic.name} is a vocoder, which cannot read text. "
            "Give it as --vocoder, beside an acoustic model such as fastspeech2."
        )
    if vocoder is not None:
        _check_vocoder(acoustic, vocoder)
    assert acoustic.vocabulary is not None
    return acoustic.vocabulary


def missing_inputs(
    acoustic: ModelInfo | StoredModel, vocoder: ModelInfo | StoredModel
) -> list[str]:
    """Return what a vocoder needs and an acoustic model does not give."""
    return sorted(set(vocoder.inputs) - set(acoustic.outputs) - _SUPPLIED)


def _check_vocoder(acoustic: ModelInfo | StoredModel, vocoder: ModelInfo | StoredModel) -> None:
    if vocoder.role != "vocoder":
        raise VoiceError(
            f"{vocoder.name} is an acoustic model, not a vocoder. "
            "Give --vocoder a model such as mb-melgan, or leave it out."
        )
    # Models exchange natural logarithms, so the base in which each was trained may differ.
    faults = [
        f"{key} is {theirs} for the vocoder and {ours} for the acoustic model"
        for key, (ours, theirs) in differences(acoustic.features, vocoder.features).items()
        if key != "log_base"
    ]
    if faults:
        raise VoiceError(
            f"{vocoder.name} does not fit {acoustic.name}: {'; '.join(faults)}. "
            "Train both on one dump, or use --vocoder griffin-lim."
        )
    if missing := missing_inputs(acoustic, vocoder):
        raise VoiceError(
            f"{vocoder.name} needs {listing(missing)}, which {acoustic.name} does not give. "
            "Choose another vocoder, or use --vocoder griffin-lim."
        )
