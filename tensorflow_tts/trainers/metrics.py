"""Callbacks that report metrics: to `metrics.jsonl`, to TensorBoard and on a progress bar."""

import collections
import contextlib
import html
import logging
import math
import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.progress import progress
from tensorflow_tts.core.windows_paths import tensorflow_path
from tensorflow_tts.core.yaml_syntax import dump_yaml
from tensorflow_tts.store.run import RunFolder
from tensorflow_tts.trainers.loop import Callback, TrainingLoop
from tensorflow_tts.trainers.step import StepResult

log = logging.getLogger(__name__)

_BAR = "{desc} {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}{postfix}]"


def mean_metrics(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Return the mean of each metric's finite values."""
    values = collections.defaultdict(list)
    for row in rows:
        for name, value in row.items():
            if math.isfinite(value):
                values[name].append(value)
    return {name: statistics.fmean(each) for name, each in values.items()}


class MetricsLogger(Callback):
    """Writes a run's logs. A failure to write them is reported, and does not end the run.

    Args:
        check: Returns a warning if a step's metrics look wrong. Only the first one is shown.
    """

    def __init__(
        self, run: RunFolder, every: int, check: Callable[[int, Mapping[str, float]], str | None]
    ) -> None:
        self.run, self._every, self._check = run, every, check
        self._writers: dict[str, tf.summary.SummaryWriter] = {}
        self._warned_of_metrics = self._warned_of_disk = False

    def on_start(self, loop: TrainingLoop) -> None:
        self._rows: list[dict[str, float]] = []
        with self._tolerant():
            self.run.rewind_metrics(loop.state.step)

    def after_step(self, loop: TrainingLoop, result: StepResult) -> None:
        self._rows.append(result.metrics)
        if loop.stopping or loop.state.step % self._every == 0:
            means, self._rows = mean_metrics(self._rows), []
            means["audio_seconds_per_second"] = means["audio_seconds"] / means["step_seconds"]
            self.record(loop.state.step, "train", means | result.counters)

    def record(self, step: int, split: str, metrics: Mapping[str, float]) -> None:
        """Log one line. `loss` is null if no step since the last line was finite."""
        rounded = {name: float(f"{value:.7g}") for name, value in metrics.items()}
        with self._tolerant():
            self.run.append_metrics({"step": step, "split": split, "loss": None, **rounded})
        with self.tensorboard(split):
            for name, value in metrics.items():
                tf.summary.scalar(name, value, step)
        if not self._warned_of_metrics and (warning := self._check(step, metrics)):
            log.warning("%s", warning)
            self._warned_of_metrics = True

    @contextlib.contextmanager
    def tensorboard(self, split: str) -> Iterator[None]:
        """Send the block's summaries to a split's event file."""
        with self._tolerant():
            if split not in self._writers:
                folder = self.run.path / "tensorboard" / split
                folder.mkdir(parents=True, exist_ok=True)
                self._writers[split] = tf.summary.create_file_writer(tensorflow_path(folder))
        with (
            self._tolerant(),
            self._writers.get(split, tf.summary.create_noop_writer()).as_default(),
        ):
            yield

    def close(self) -> None:
        for writer in self._writers.values():
            with self._tolerant():
                writer.close()

    @contextlib.contextmanager
    def _tolerant(self) -> Iterator[None]:
        try:
            yield
        except (OSError, StoredError, tf.errors.OpError) as error:
            if not self._warned_of_disk:
                reason = getattr(error, "strerror", None) or getattr(error, "message", error)
                log.warning("Cannot write the logs in %s: %s", self.run.path, reason)
            self._warned_of_disk = True


class ConfigLogger(Callback):
    """Shows a run's settings in TensorBoard: at each start, and when its length has been fitted."""

    def __init__(self, logger: MetricsLogger) -> None:
        self._logger = logger

    def on_start(self, loop: TrainingLoop) -> None:
        self._length = loop.length
        with self._logger.tensorboard("train"):
            settings, _ = self._logger.run.read_config()
            tf.summary.text("config", _verbatim(dump_yaml(settings)), loop.state.step)

    def after_step(self, loop: TrainingLoop, result: StepResult) -> None:
        if loop.length != self._length:
            self.on_start(loop)


def _verbatim(text: str) -> str:
    """Keep TensorBoard from reading a text as Markdown or HTML."""
    # A code fence would not do: with Markdown switched off, TensorBoard still renders HTML.
    return f"<pre>{html.escape(text)}</pre>"


class ProgressBar(Callback):
    """Counts steps, or seconds where only time limits the run."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._rows: collections.deque[dict[str, float]] = collections.deque(maxlen=20)

    def after_step(self, loop: TrainingLoop, result: StepResult) -> None:
        total, done = loop.last_step, float(loop.state.step)
        if loop.stop.only_timed:
            total, done = loop.stop.seconds, loop.stop.seconds - loop.seconds_left()
        label = f"step {loop.state.step}"
        if self._bar is None:
            self._bar = progress(
                desc=label, total=total, initial=done, bar_format=_BAR, smoothing=0.05
            )
        self._rows.append(result.metrics)
        means = mean_metrics(self._rows)
        loss, speed = means.get("loss", math.nan), means["audio_seconds"] / means["step_seconds"]
        self._bar.set_description_str(label, refresh=False)
        self._bar.set_postfix_str(f"loss {loss:.3f}, {speed:.1f} audio s/s", refresh=False)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
