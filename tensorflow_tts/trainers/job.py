"""Building all that a run needs in memory, from its settings and its dump."""

import contextlib
import itertools
import sys
from collections.abc import Iterator
from dataclasses import replace

import keras

from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.datasets.pipeline import Batches, Batching, Element
from tensorflow_tts.datasets.selection import select_clips, verify_clips
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.store.dump import Clip, Dump
from tensorflow_tts.trainers.base import BaseTrainer, Batch
from tensorflow_tts.trainers.devices import Devices
from tensorflow_tts.trainers.settings import RunSettings
from tensorflow_tts.trainers.state import TrainingState
from tensorflow_tts.trainers.step import Stepper

_SAMPLE = Batching(size=8, frames=3000)


class Job:
    """A trainer with its variables, its data and its step. It writes nothing.

    Attributes:
        batches: The training data, at its first batch size.
        valid: The validation data, which this process computes alone; None if there is none.
    """

    def __init__(self, settings: RunSettings, spec: DataSpec, dump: Dump, devices: Devices) -> None:
        self.dump, self.devices, self._spec = dump, devices, spec
        architecture, train = find_architecture(settings.architecture, "the run"), settings.train
        keras.utils.set_random_seed(train.seed)
        with devices.strategy.scope(), _precision(train.precision):
            model = architecture.model_class()(settings.model, spec)
            self.trainer: BaseTrainer = architecture.trainer_class()(model, settings, dump.info)
            self.state = TrainingState(self.trainer.parts(), train.freeze)

        arrays, segments = self.trainer.arrays, self.trainer.segments
        aligning = "ids" in arrays and "durations" not in arrays
        clips, held_out = select_clips(dump, settings.data, segments=segments, aligning=aligning)
        verify_clips(dump, clips + held_out, arrays)
        batching = Batching(
            size=train.batch_size,
            frames=train.batch_frames,
            segment=settings.data.segment_frames if segments else None,
            fixed=settings.data.batching == "fixed",
            static=train.xla,
            workers=devices.workers,
            worker=devices.worker,
            pieces=devices.local_replicas * train.accumulate,
        )
        self._stages = {
            start: self._batches(clips, replace(batching, size=size))
            for start, size in self.trainer.batch_sizes().items()
        }
        self.batches = self._stages[0]
        self.valid = self._validation_batches(held_out, batching) if held_out else None
        self._shown = (held_out or clips)[0]
        element_spec = self.batches.array_specs()
        self.stepper = Stepper(self.trainer, self.state, devices, element_spec)

    def elements(self, seed: int, step: int) -> Iterator[Element]:
        """Yield the batches of a run, from `step` on."""
        for steps, batches in self.stages(range(step, sys.maxsize)):
            yield from itertools.islice(batches.endless(seed, steps.start), len(steps))

    def stages(self, steps: range) -> Iterator[tuple[range, Batches]]:
        """Cut steps into the stretches that have one batch size each."""
        for start, stop in itertools.pairwise([*self._stages, sys.maxsize]):
            if shared := range(max(start, steps.start), min(stop, steps.stop)):
                yield shared, self._stages[start]

    def _batches(self, clips: list[Clip], batching: Batching) -> Batches:
        return Batches(self.dump, clips, self.trainer.arrays, batching, self._spec.statistics)

    def _validation_batches(self, clips: list[Clip], batching: Batching) -> Batches:
        # No larger than what one device takes at a time in training.
        parts = batching.workers * batching.pieces
        frames = batching.frames and max(1, batching.frames // parts)
        alone = Batching(max(1, batching.size // parts), frames, batching.segment)
        if batching.segment:
            # One short crop of each of a few clips would be a noisy score.
            clips = clips * -(-64 // len(clips))
        return self._batches(clips, alone)

    def initialize(self, tuning: bool) -> None:
        """Let the trainer set the weights that depend on data."""
        batching = replace(_SAMPLE, segment=self.batches.batching.segment)
        self.trainer.initialize(self._batches(self.batches.clips, batching), tuning)

    def preview_batch(self) -> Batch:
        """Return one whole clip, held out if any is."""
        return Batch(**self._batches([self._shown], Batching(1)).largest().arrays)


@contextlib.contextmanager
def _precision(policy: str) -> Iterator[None]:
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)
