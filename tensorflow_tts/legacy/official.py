"""The generator of the official HiFi-GAN: its `config.json`, and its weights under our names."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

import numpy as np

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import SettingsError, StoredError, listing
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.core.yaml_files import MAX_CONFIG_BYTES
from tensorflow_tts.legacy.arrays import require_finite
from tensorflow_tts.legacy.parameters import mapped_settings, maps_to
from tensorflow_tts.legacy.pytorch import read_tensors

# PyTorch 2.1 renamed the two parts of a normalised weight.
_NEW_NAMES = {
    "parametrizations.weight.original0": "weight_g",
    "parametrizations.weight.original1": "weight_v",
}


@dataclass(frozen=True)
class OfficialConfig:
    """The keys of `config.json` that describe the generator and its features."""

    resblock_dilation_sizes: tuple[tuple[int, ...], ...]
    fmax: float | None
    resblock: Literal[1, 2] = maps_to("model.block_type")
    upsample_rates: tuple[int, ...] = maps_to("model.scales")
    upsample_kernel_sizes: tuple[int, ...] = maps_to("model.upsample_kernels")
    upsample_initial_channel: int = maps_to("model.channels")
    resblock_kernel_sizes: tuple[int, ...] = maps_to("model.block_kernels")
    sampling_rate: int = maps_to("features.sample_rate")
    n_fft: int = maps_to("features.fft_size")
    hop_size: int = maps_to("features.hop")
    win_size: int = maps_to("features.window")
    num_mels: int = maps_to("features.bands")
    fmin: float = maps_to("features.fmin")

    @classmethod
    def read(cls, path: Path) -> "OfficialConfig":
        """Read the file, ignoring its training keys."""
        text = read_text(path, max_bytes=MAX_CONFIG_BYTES)
        try:
            data = json.loads(text)
            known = {field.name: data[field.name] for field in fields(cls) if field.name in data}
        except (ValueError, TypeError, RecursionError):
            known = {}
        if not known:
            raise SettingsError(
                f"{path} is not the JSON config of the official HiFi-GAN, which PyTorch weights "
                "need. Give the config.json that came with them."
            )
        return from_dict(cls, known, str(path))

    def translate(self) -> dict[str, Any]:
        """Return our `features` and `model` settings. Our defaults are the official values."""
        # The official blocks use only this many dilations, however many are listed.
        steps = 3 if self.resblock == 1 else 2
        others = {
            "features.fmax": self.fmax or self.sampling_rate / 2,
            "model.block_dilations": [each[:steps] for each in self.resblock_dilation_sizes],
        }
        return mapped_settings(self, others)


def read_generator(path: Path) -> dict[str, np.ndarray]:
    """Return a checkpoint's tensors under their own names, with weight norm folded in."""
    tensors = {}
    for name, tensor in read_tensors(path, "generator").items():
        for new, old in _NEW_NAMES.items():
            name = name.replace(new, old)
        tensors[name.removeprefix("module.")] = tensor
    if "conv_pre.bias" not in tensors:
        raise StoredError(
            f"{path} is a PyTorch file, but not a generator of the official HiFi-GAN: it has no "
            "conv_pre.bias. Give the generator or g_* file, not the do_* one."
        )
    for name in [name for name in tensors if name.endswith(".weight_v")]:
        direction, gain = tensors[name], tensors.get(f"{name[:-1]}g")
        # A pair whose shapes disagree keeps its names, and `convert_weights` reports it.
        if gain is not None and direction.ndim == 3 and gain.shape == (len(direction), 1, 1):
            lengths = np.sqrt(np.sum(np.square(direction, dtype=float), (1, 2), keepdims=True))
            tensors[name[:-2]] = (gain * direction / np.maximum(lengths, 1e-30)).astype(np.float32)
            del tensors[name], tensors[f"{name[:-1]}g"]
    require_finite(path, tensors.items())
    return tensors


def convert_weights(
    tensors: Mapping[str, np.ndarray],
    shapes: Mapping[str, tuple[int, ...]],
    config: OfficialConfig,
    where: str,
) -> dict[str, np.ndarray]:
    """Return a value for each of our weights, given their shapes, or name what does not fit."""
    values, faults, left = {}, [], dict(tensors)
    for name, shape in shapes.items():
        theirs = _pytorch_name(name, config)
        # PyTorch puts time last, and a transposed convolution's inputs first.
        axes = (0,) if len(shape) == 1 else (1, 2, 0) if "upsample" in name else (2, 1, 0)
        tensor, wanted = left.pop(theirs, None), tuple(shape[axis] for axis in axes)
        if tensor is None:
            faults.append(f"{theirs} is missing")
        elif tensor.shape != wanted:
            faults.append(f"{theirs} has the shape {tensor.shape}, not {wanted}")
        else:
            values[name] = tensor.transpose(np.argsort(axes))
    if faults := faults + [f"{name} is not expected" for name in left]:
        raise StoredError(
            f"{where}: {listing(faults, 3)}. Give the config that these weights were trained with."
        )
    return values


def _pytorch_name(name: str, config: OfficialConfig) -> str:
    kind = "bias" if name.endswith("bias") else "weight"
    match name.split("/")[:-1]:
        case ["stages", stage, "upsample"]:
            return f"ups.{stage}.{kind}"
        case ["stages", stage, "blocks", block, part, step]:
            index = int(stage) * len(config.resblock_kernel_sizes) + int(block)
            convs = "convs" if config.resblock == 2 else "convs1" if part == "dilated" else "convs2"
            return f"resblocks.{index}.{convs}.{step}.{kind}"
    return f"conv_{'pre' if name.startswith('first') else 'post'}.{kind}"
