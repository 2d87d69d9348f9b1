"""A trainer's other networks, stored in a model folder as `<part name>.safetensors`."""

import contextlib
import json
from pathlib import Path
from typing import Any

import safetensors.numpy

from tensorflow_tts.core.files import write_bytes
from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.modeling.weights import named_weights, read_weights
from tensorflow_tts.store.run import DAMAGE
from tensorflow_tts.trainers.base import Part
from tensorflow_tts.trainers.settings import RunSettings


def part_path(folder: Path, name: str) -> Path:
    """Return the file of a part in a model folder."""
    return folder / f"{name}.safetensors"


def save_part(part: Part, settings: RunSettings, folder: Path) -> None:
    """Write a part's weights, named as in a checkpoint, with the settings section of its name."""
    section = {name: each for name, each in to_dict(settings).items() if name == part.name}
    weights = read_weights(named_weights(part.network, f"{part.name}/"))
    data = safetensors.numpy.save(weights, {"settings": json.dumps(section)})
    write_bytes(part_path(folder, part.name), data, durable=True)


def part_settings(folder: Path, name: str) -> dict[str, Any] | None:
    """Return the settings that rebuild a saved part, or None if it is absent or damaged."""
    with (
        contextlib.suppress(OSError, *DAMAGE),
        safetensors.safe_open(part_path(folder, name), "numpy") as file,
    ):
        return dict(json.loads((file.metadata() or {}).get("settings", "{}")))
    return None
