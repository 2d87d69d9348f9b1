"""What a person watches: `metrics.jsonl`, TensorBoard and `samples/`."""

import collections
import contextlib
import io
import json
import logging
import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import keras
import numpy as np
import soundfile
import tensorflow as tf

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.files import write_bytes
from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.trainers.base import Preview

log = logging.getLogger(__name__)


class Means:
    """Running means of named figures."""

    def __init__(self) -> None:
        self._sums: dict[str, float] = collections.defaultdict(float)
        self._counts: dict[str, int] = collections.defaultdict(int)

    def add(self, figures: Mapping[str, float]) -> None:
        """Count one value of each figure. Values that are not finite are passed over."""
        for name, value in figures.items():
            if math.isfinite(value):
                self._sums[name] += float(value)
                self._counts[name] += 1

    def take(self) -> dict[str, float]:
        """Return the means and start afresh."""
        means = {name: total / self._counts[name] for name, total in self._sums.items()}
        self._sums.clear()
        self._counts.clear()
        return means


class Monitor:
    """Writes a run's logs. A failure to write them is reported, and does not end the run."""

    def __init__(self, folder: Path, sample_rate: int) -> None:
        self.folder, self.sample_rate = folder, sample_rate
        self._metrics = folder / "metrics.jsonl"
        self._writers: dict[str, tf.summary.SummaryWriter] = {}
        self._warned = False

    def rewind(self, step: int) -> None:
        """Drop the lines after `step`, whose steps are about to be taken again."""
        if not self._metrics.exists():
            return
        with self._tolerant():
            lines = self._metrics.read_bytes().splitlines()
            kept = [line + b"\n" for line in lines if _step_of(line) <= step]
            write_bytes(self._metrics, b"".join(kept))

    def record(self, step: int, split: str, figures: Mapping[str, float]) -> None:
        """Log one line. `loss` is null if no step since the last line was finite."""
        rounded = {name: float(f"{value:.7g}") for name, value in figures.items()}
        line = json.dumps({"step": step, "split": split, "loss": None, **rounded})
        with self._tolerant(), self._metrics.open("ab", buffering=0) as file:
            size, data = file.tell(), f"{line}\n".encode()
            if file.write(data) != len(data):
                file.truncate(size)
        with self._board(split):
            for name, value in figures.items():
                tf.summary.scalar(name, value, step)

    def histograms(self, step: int, weights: Mapping[str, keras.Variable]) -> None:
        """Log the spread of each weight."""
        with self._board("train"):
            for name, weight in weights.items():
                tf.summary.histogram(name, weight.numpy(), step)

    def show(self, step: int, preview: Preview) -> None:
        """Put a preview in `samples/`, in place of the last one, and in TensorBoard."""
        samples = self.folder / "samples"
        with self._board("valid"):
            for name, panels in preview.pictures.items():
                png = _draw(panels, step)
                write_bytes(samples / f"{name}.png", png)
                tf.summary.image(f"samples/{name}", tf.io.decode_png(png)[None], step)
            for name, audio in preview.sounds.items():
                audio, wav = np.clip(np.nan_to_num(audio), -1, 1), io.BytesIO()
                soundfile.write(wav, audio, self.sample_rate, "PCM_16", format="WAV")
                write_bytes(samples / f"{name}.wav", wav.getvalue())
                tf.summary.audio(f"samples/{name}", audio[None, :, None], self.sample_rate, step)

    def close(self) -> None:
        """Close the event files."""
        for writer in self._writers.values():
            with self._tolerant():
                writer.close()

    @contextlib.contextmanager
    def _board(self, split: str) -> Iterator[None]:
        writer = self._writers.get(split)
        if writer is None:
            writer = tf.summary.create_noop_writer()
            with self._tolerant():
                folder = self.folder / "tensorboard" / split
                folder.mkdir(parents=True, exist_ok=True)
                writer = tf.summary.create_file_writer(tensorflow_path(folder))
                self._writers[split] = writer
        with self._tolerant(), writer.as_default():
            yield

    @contextlib.contextmanager
    def _tolerant(self) -> Iterator[None]:
        try:
            yield
        except (OSError, StoredError, tf.errors.OpError) as error:
            if not self._warned:
                reason = getattr(error, "strerror", None) or getattr(error, "message", error)
                log.warning("Cannot write the logs in %s: %s", self.folder, reason)
            self._warned = True


def _step_of(line: bytes) -> float:
    try:
        return int(json.loads(line)["step"])
    except (ValueError, LookupError, TypeError):
        return math.inf


def _draw(panels: Mapping[str, np.ndarray], step: int) -> bytes:
    """Return a PNG of `[time, height]` panels, one above the other, on the first one's scale."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 1 + 2.5 * len(panels)), dpi=90, layout="constrained")
    first = next(iter(panels.values()))
    all_axes = figure.subplots(len(panels), squeeze=False)[:, 0]
    for axes, (title, values) in zip(all_axes, panels.items(), strict=True):
        scale = {"vmin": first.min(), "vmax": first.max()}
        axes.imshow(values.T, origin="lower", aspect="auto", interpolation="nearest", **scale)
        axes.set_title(f"{title}, step {step}")
    all_axes[-1].set_xlabel("frame")
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()
