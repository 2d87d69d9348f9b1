"""Reading and writing Keras 2 `.h5` weight files, whose arrays are matched by order."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.outputs import output_file

SIGNATURE = b"\x89HDF\r\n\x1a\n"


class Group(NamedTuple):
    """A top-level layer's weights, by name and in stored order. Their values are read lazily."""

    name: str
    arrays: dict[str, h5py.Dataset]


@contextlib.contextmanager
def open_groups(path: Path) -> Iterator[list[Group]]:
    """Yield the groups that hold weights. Read errors inside the block become a `StoredError`."""
    try:
        with h5py.File(path, "r") as file:
            root = _child(file, "model_weights") if "model_weights" in file else file
            groups = [_group(root, name) for name in _names(root, "layer_names")]
            if not any(group.arrays for group in groups):
                raise StoredError(
                    f"{path} is an HDF5 file without Keras 2 weights. Give the model-N.h5, "
                    "generator-N.h5 or model.h5 that TensorFlowTTS 1.8 wrote."
                )
            yield [group for group in groups if group.arrays]
    except (OSError, KeyError, RuntimeError, ValueError, TypeError) as error:
        raise StoredError(
            f"{path} is cut short or damaged ({error!s:.200}). Copy or download it again."
        ) from None


def write_groups(path: Path, groups: Sequence[Mapping[str, np.ndarray]]) -> None:
    """Write a file that Keras 2 loads by order."""
    with output_file(path) as partial, h5py.File(partial, "w") as file:
        names = [f"layer_{index}" for index in range(len(groups))]
        file.attrs.update(backend="tensorflow", keras_version="2.6.0", layer_names=names)
        for name, arrays in zip(names, groups, strict=True):
            group = file.create_group(name)
            group.attrs["weight_names"] = [f"{key}:0" for key in arrays]
            for key, array in arrays.items():
                group[f"{key}:0"] = array


def _group(root: h5py.Group, name: str) -> Group:
    group = _child(root, name)
    arrays = {key: _child(group, key) for key in _names(group, "weight_names")}
    for key, array in arrays.items():
        if not isinstance(array, h5py.Dataset) or not array.dtype or array.dtype.kind not in "fb":
            raise ValueError(f"{key} is not an array of numbers")
        if array.shape is None or array.is_virtual or array.external:
            raise ValueError(f"the values of {key} are not in the file")
    return Group(name, arrays)


def _child(node: Any, name: str) -> Any:
    for part in name.split("/"):
        # Other kinds of link could lead to any file on the machine.
        if not isinstance(node, h5py.Group) or not isinstance(
            node.get(part, getlink=True), h5py.HardLink
        ):
            raise KeyError(f"{name} is not in the file")
        node = node[part]
    return node


def _names(node: h5py.Group, attribute: str) -> list[str]:
    # Keras cuts a long list into numbered attributes.
    numbered = (f"{attribute}{index}" for index in itertools.count())
    keys = (
        [attribute]
        if attribute in node.attrs
        else itertools.takewhile(node.attrs.__contains__, numbered)
    )
    names = (name for key in keys for name in node.attrs[key])
    return [name.decode() if isinstance(name, bytes) else str(name) for name in names]
