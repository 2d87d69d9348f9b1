"""The one reader and writer of a run's `config.yaml`, checkpoints and `metrics.jsonl`."""

import contextlib
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.core.files import visible_names, write_bytes
from tensorflow_tts.store.locating import CONFIG
from tensorflow_tts.store.metadata import check_format, read_metadata, write_metadata

FORMAT = 1
# What `read_checkpoint` raises for a file that is cut short or altered.
DAMAGE = (safetensors.SafetensorError, ValueError, LookupError, TypeError)


@dataclass
class TrainerState:
    """All of a run's state that is not a variable. Each checkpoint stores it.

    Attributes:
        step: The number of batches consumed.
        attempt: How often the run has gone back to a checkpoint after diverging.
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
    validations_since_best: int = 0

    def seed(self, run_seed: int) -> int:
        """Return the seed of this attempt, so that a retry meets other batches and dropout."""
        return run_seed + self.attempt * 2**32


class RunFolder:
    """The folder of a training run, which need not exist yet."""

    def __init__(self, path: Path) -> None:
        self.path, self.model, self.best = path, path / "model", path / "best"
        self.config, self._metrics = path / CONFIG, path / "metrics.jsonl"

    def exists(self) -> bool:
        """Tell a run to resume from a place for a new one. Anything else is refused."""
        if self.path.is_file():
            raise StoredError(f"{self.path} is a file. Name a folder for the run.")
        if self.config.is_file():
            return True
        if found := visible_names(self.path):
            raise StoredError(
                f"{self.path} is not a run, and holds {listing(found)}. Name a new or empty folder."
            )
        return False

    def read_config(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the settings and their origin, as plain data."""
        settings = read_metadata(self.config, "run", FORMAT)
        return settings, settings.pop("origin", None) or {}

    def write_config(self, settings: Mapping[str, Any], origin: Mapping[str, Any]) -> None:
        """Store what `read_config` returns."""
        write_metadata(self.config, "run", FORMAT, {**settings, "origin": origin})

    def checkpoint_path(self, step: int) -> Path:
        """Return where the checkpoint of a step is saved."""
        return self.path / "checkpoints" / f"step-{step:08d}.safetensors"

    def checkpoint_steps(self) -> list[int]:
        """Return the steps that have a checkpoint, in order."""
        paths = self.path.glob("checkpoints/step-*")
        names = (re.fullmatch(r"step-(\d+)\.safetensors", path.name) for path in paths)
        return sorted(int(name[1]) for name in names if name)

    def write_checkpoint(self, state: TrainerState, values: dict[str, np.ndarray]) -> None:
        """Write a checkpoint, whole or not at all."""
        notes = {"kind": "checkpoint", "format": FORMAT, "crc32": _checksum(values)}
        metadata = {"tensorflow_tts": json.dumps({**notes, "position": asdict(state)})}
        data = safetensors.numpy.save(values, metadata)
        write_bytes(self.checkpoint_path(state.step), data, durable=True)

    def read_checkpoint(self, step: int) -> tuple[TrainerState, dict[str, np.ndarray]]:
        """Read a checkpoint, and verify its checksum."""
        path = self.checkpoint_path(step)
        with safetensors.safe_open(path, "numpy") as file:
            notes = json.loads((file.metadata() or {})["tensorflow_tts"])
        notes = check_format(notes, path, "checkpoint", FORMAT)
        values = safetensors.numpy.load_file(path)
        if _checksum(values) != notes["crc32"]:
            raise ValueError("its checksum is wrong")
        return TrainerState(**notes["position"]), values

    def read_metrics(self) -> list[dict[str, Any]]:
        """Return the lines of the log, without any that a crash cut short."""
        lines = []
        for text in self._metrics.read_bytes().splitlines() if self._metrics.exists() else ():
            with contextlib.suppress(ValueError, LookupError, TypeError):
                line = json.loads(text)
                lines.append(line | {"step": int(line["step"])})
        return lines

    def append_metrics(self, line: Mapping[str, Any]) -> None:
        """Add a line to the log. On a full disk, no part of it is left behind."""
        with self._metrics.open("ab", buffering=0) as file:
            size, data = file.tell(), f"{json.dumps(line)}\n".encode()
            if file.write(data) != len(data):
                file.truncate(size)

    def rewind_metrics(self, step: int) -> None:
        """Drop the lines after `step`, whose steps are about to be taken again."""
        if self._metrics.exists():
            kept = (f"{json.dumps(line)}\n" for line in self.read_metrics() if line["step"] <= step)
            write_bytes(self._metrics, "".join(kept).encode())


def _checksum(values: Mapping[str, np.ndarray]) -> int:
    checksum = 0
    for name in sorted(values):
        checksum = zlib.crc32(values[name].tobytes(), checksum)
    return checksum
