"""Choosing the devices that a run trains on."""

import contextlib
import functools
import json
import logging
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tensorflow as tf

from tensorflow_tts.core.errors import RunError, SettingsError

log = logging.getLogger(__name__)

_LOST_WORKER = (
    tf.errors.UnavailableError,
    tf.errors.AbortedError,
    tf.errors.CancelledError,
    tf.errors.DeadlineExceededError,
    tf.errors.InternalError,
    tf.errors.FailedPreconditionError,
)


@dataclass(frozen=True)
class Devices:
    """A strategy, and this process's place in it."""

    strategy: tf.distribute.Strategy
    workers: int = 1
    worker: int = 0

    @property
    def is_chief(self) -> bool:
        """Whether this is the one process that writes to the run folder."""
        return self.worker == 0

    @property
    def local_replicas(self) -> int:
        """The number of devices in this process."""
        return int(self.strategy.num_replicas_in_sync // self.workers)

    def describe(self) -> str:
        """Name the devices for the user."""
        kind = "GPU" if tf.config.list_logical_devices("GPU") else "CPU"
        count = self.strategy.num_replicas_in_sync
        devices = f"the {kind}" if count == 1 else f"{count} {kind} devices"
        return devices if self.workers == 1 else f"{devices} in {self.workers} workers"

    def agree_on(self, value: int) -> bool:
        """Tell whether every worker holds the same value. All workers must ask together."""
        if self.workers == 1:
            return True
        own = self.strategy.run(lambda: tf.constant([value], tf.int64))
        return bool(tf.reduce_all(self.strategy.gather(own, 0) == value))

    @contextlib.contextmanager
    def explaining_lost_workers(self, run: Path) -> Iterator[None]:
        """Turn the errors that TensorFlow raises when another worker dies into advice."""
        try:
            yield
        except _LOST_WORKER as error:
            if self.workers == 1:
                raise
            raise RunError(
                "Training stopped, perhaps because contact with another worker was lost. "
                f"TensorFlow's {type(error).__name__} says: {error.message[-600:]}\n"
                "Start all workers again with the same command, and they resume from the last "
                f"checkpoint in {run}."
            ) from error


def choose_devices(strategy: tf.distribute.Strategy | None = None) -> Devices:
    """Use the workers of `TF_CONFIG`, or else every visible GPU, or else the CPU."""
    workers, worker = _read_cluster()
    if strategy is not None:
        spans_workers = isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy)
        return Devices(strategy, workers, worker) if spans_workers else Devices(strategy)
    gpus = _prepare_gpus()
    if workers > 1:
        log.info("This is worker %d of %d. Waiting for the others.", worker, workers)
        return Devices(_once(tf.distribute.MultiWorkerMirroredStrategy), workers, worker)
    if gpus > 1:
        return Devices(_once(tf.distribute.MirroredStrategy))
    return Devices(tf.distribute.get_strategy())


@functools.cache
def _once(strategy_class: type) -> tf.distribute.Strategy:
    # A second strategy in one process would number its collective operations like the first.
    return strategy_class()


def _prepare_gpus() -> int:
    # Threads of its own keep a GPU's kernel launches from queueing behind tf.data.
    os.environ.setdefault("TF_GPU_THREAD_MODE", "gpu_private")
    gpus = tf.config.get_visible_devices("GPU")
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if not gpus and not hidden and shutil.which("nvidia-smi"):
        advice = 'run `pip install "tensorflow-tts[gpu]"`'
        if sys.platform == "win32":
            advice = f"use WSL2, since TensorFlow has no GPU build for Windows, and {advice} there"
        log.warning(
            "An NVIDIA driver is installed, but TensorFlow can use no GPU. To train on one, %s.",
            advice,
        )
    return len(gpus)


def _read_cluster() -> tuple[int, int]:
    """Return the number of workers and our index, counting a `chief` first as TensorFlow does."""
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        if not config.get("cluster"):
            return 1, 0
        tasks = [
            (role, index)
            for role in ("chief", "worker")
            for index in range(len(config["cluster"].get(role, ())))
        ]
        return len(tasks), tasks.index((config["task"]["type"], int(config["task"]["index"])))
    except (ValueError, LookupError, TypeError, AttributeError):
        example = {
            "cluster": {"worker": ["host-a:2222", "host-b:2222"]},
            "task": {"type": "worker", "index": 0},
        }
        raise SettingsError(
            "The TF_CONFIG variable does not name this process as one of a cluster's workers. "
            f"Unset it, or write it like {json.dumps(example)}."
        ) from None
