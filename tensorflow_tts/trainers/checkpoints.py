"""Checkpoints: one safetensors file a step, written whole or not at all."""

import json
import logging
import re
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import keras
import numpy as np
import safetensors.numpy

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.files import write_bytes
from tensorflow_tts.modeling.weights import assign_weights, read_weights
from tensorflow_tts.store.metadata import check_format

log = logging.getLogger(__name__)

FORMAT = 1
_NAME = re.compile(r"step-(\d+)\.safetensors")


@dataclass
class Position:
    """All of a run's state that is not a variable.

    Attributes:
        step: The number of batches consumed.
        attempt: How often the run has gone back after failing. It changes the seed.
        loss_scale: The float16 loss scale.
        steady_steps: Steps since that scale last changed.
        skipped: Steps left out for being non-finite.
    """

    step: int = 0
    attempt: int = 0
    loss_scale: float = 2.0**12
    steady_steps: int = 0
    skipped: int = 0
    best_step: int | None = None
    best_score: float | None = None


class NonFiniteWeightsError(Exception):
    """The variables must not be saved."""


class Checkpoints:
    """The `checkpoints/` folder of a run."""

    def __init__(self, folder: Path, variables: Mapping[str, keras.Variable], keep: int) -> None:
        self.folder, self.variables, self.keep = folder, variables, keep

    def path(self, step: int) -> Path:
        """Return where the checkpoint of a step goes."""
        return self.folder / f"step-{step:08d}.safetensors"

    def steps(self) -> list[int]:
        """Return the steps that have a checkpoint, in order."""
        names = (_NAME.fullmatch(path.name) for path in self.folder.glob("step-*"))
        return sorted(int(name[1]) for name in names if name)

    def save(self, position: Position) -> None:
        """Write a checkpoint, and only then prune older ones. The best one stays."""
        values = read_weights(self.variables)
        if not all(np.isfinite(value).all() for value in values.values()):
            raise NonFiniteWeightsError
        notes = {"kind": "checkpoint", "format": FORMAT, "crc32": _checksum(values)}
        metadata = {"tensorflow_tts": json.dumps({**notes, "position": asdict(position)})}
        data = safetensors.numpy.save(values, metadata)
        write_bytes(self.path(position.step), data, durable=True)
        for step in [step for step in self.steps() if step <= position.step][: -self.keep]:
            if step != position.best_step:
                self.path(step).unlink(missing_ok=True)

    def restore(self) -> Position | None:
        """Load the newest checkpoint that is whole. Return None if none was ever written."""
        steps = self.steps()
        for step in reversed(steps):
            path = self.path(step)
            try:
                position, values = _read(path)
            except (safetensors.SafetensorError, ValueError, LookupError, TypeError) as error:
                log.warning("%s is damaged (%s). Trying the checkpoint before it.", path, error)
                continue
            assign_weights(self.variables, values, str(path))
            return position
        if steps:
            raise StoredError(
                f"Every checkpoint in {self.folder} is damaged. Restore one from a copy, or start "
                f"a new run from the weights in {self.folder.parent / 'model'}."
            )
        return None


def _read(path: Path) -> tuple[Position, dict[str, np.ndarray]]:
    with safetensors.safe_open(path, "numpy") as file:
        notes = json.loads((file.metadata() or {})["tensorflow_tts"])
        notes = check_format(notes, path, "checkpoint", FORMAT)
        values = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if _checksum(values) != notes["crc32"]:
        raise ValueError("its checksum is wrong")
    return Position(**notes["position"]), values


def _checksum(values: Mapping[str, np.ndarray]) -> int:
    checksum = 0
    for name in sorted(values):
        checksum = zlib.crc32(values[name].tobytes(), checksum)
    return checksum
