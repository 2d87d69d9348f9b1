"""Checks on a weight file that need no TensorFlow, so that a wrong file is refused at once."""

from pathlib import Path
from typing import Literal

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.h5 import SIGNATURE, open_groups
from tensorflow_tts.legacy.pytorch import is_pytorch
from tensorflow_tts.legacy.weight_map import layout

_MAX_SYMBOLS = 1_000_000


def weights_kind(path: Path) -> Literal["h5", "pytorch"]:
    """Tell a file's format from its first bytes, whatever its name."""
    if not path.is_file():
        raise StoredError(f"{path} is not a file. Check the path.")
    with path.open("rb") as file:
        start = file.read(64)
    if start.startswith(SIGNATURE):
        return "h5"
    if is_pytorch(start):
        return "pytorch"
    if start.startswith(b"version https://git-lfs"):
        raise StoredError(f"{path} is a Git LFS pointer. Fetch the weights with `git lfs pull`.")
    raise StoredError(
        f"{path} is {'not a file of weights' if start else 'empty'}. Give an .h5 file of "
        "TensorFlowTTS 1.8 (not one of its ckpt-N files). `import` also takes a generator of the "
        "official HiFi-GAN, and the .onnx file of a Piper voice or of Kokoro."
    )


def config_beside(weights: Path, *names: str) -> Path:
    """Find the config where `save_pretrained` or a trainer left it."""
    folder = weights.absolute().parent
    folders = [weights.parent, *[folder.parent] * (folder.name == "checkpoints")]
    for path in (each / name for each in folders for name in names):
        if path.is_file():
            return path
    raise StoredError(f"{weights} has no {names[0]} beside it. Name its config, as with --config.")


def inspect_weights(path: Path, config: OldConfig) -> int:
    """Refuse a file with other layers than the config's, and return its number of symbols."""
    if weights_kind(path) != "h5":
        raise StoredError(
            f"{path} is not an .h5 file of TensorFlowTTS 1.8. If it is a generator of the official "
            "HiFi-GAN, use `tensorflow-tts import`."
        )
    expected = layout(config)
    with open_groups(path) as groups:
        if len(groups) != len(expected):
            names = listing([group.name for group in groups], 10)
            fault = f"it has {len(groups)} groups of weights ({names}), not {len(expected)}"
            raise mismatch_error(path, config, f"{fault}, and may be of another kind of model")
        faults = [
            f"{group.name} has {len(group.arrays)} weights, not {len(wanted)}"
            for group, wanted in zip(groups, expected, strict=True)
            if len(group.arrays) != len(wanted)
        ]
        if faults:
            raise mismatch_error(path, config, listing(faults))
        name, first = next(iter(groups[0].arrays.items()))
        if config.is_acoustic and (first.ndim != 2 or not 1 < len(first) <= _MAX_SYMBOLS):
            fault = f"{name}, of shape {first.shape}, is not a symbol table"
            raise mismatch_error(path, config, fault)
        return len(first) if config.is_acoustic else 0


def mismatch_error(path: Path, config: OldConfig, fault: str) -> StoredError:
    """Return the error for weights that do not fit the config."""
    return StoredError(
        f"{path} does not fit the {config.model_type} that {config.where} describes: {fault}. "
        "Give the config that these weights were trained with."
    )
