"""Building all that a run needs in memory, from its settings and its dump."""

import contextlib
import itertools
import logging
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import keras
import tensorflow as tf

from tensorflow_tts.core.errors import SettingsError, StoredError
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.datasets.pipeline import Batches, Batching, Element
from tensorflow_tts.datasets.selection import select_clips, verify_clips
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.store.dump import Clip, Dump
from tensorflow_tts.store.model import DISCRIMINATOR
from tensorflow_tts.store.run import TrainerState
from tensorflow_tts.trainers.base import BaseTrainer, Batch, Preview
from tensorflow_tts.trainers.cpu import pool_small_tensors
from tensorflow_tts.trainers.devices import Devices
from tensorflow_tts.trainers.run_config import RunConfig
from tensorflow_tts.trainers.saved_parts import part_path, save_part
from tensorflow_tts.trainers.step import TrainStep
from tensorflow_tts.trainers.variables import TrainingVariables

log = logging.getLogger(__name__)


class TrainingSetup:
    """A trainer with its variables, its data and its step. Building one writes nothing.

    Attributes:
        batches: The training data, at its first batch size.
        minutes: The length of its audio.
    """

    def __init__(self, config: RunConfig, dump: Dump, devices: Devices) -> None:
        settings, train, self.spec = config.settings, config.settings.train, config.origin.spec
        # Speakers reach the model by name, so its table may be another than the dump's.
        self.dump = dump = replace(dump, info=self.spec.relabel(dump.info))
        self.settings, self.devices = settings, devices
        architecture = find_architecture(settings.architecture, "the run")
        if architecture.trainer_class().recurrent:
            pool_small_tensors()
        keras.utils.set_random_seed(train.seed)
        with devices.strategy.scope(), _precision(train.precision):
            self.model = architecture.model_class()(settings.model, self.spec)
            self.trainer: BaseTrainer = architecture.trainer_class()(
                self.model, settings, dump.info
            )
            self.variables = TrainingVariables(
                self.trainer.parts(), train.freeze, fine_tuning=config.origin.tuned
            )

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
            micro_batches=devices.local_replicas * train.accumulate,
        )
        self._stages = {
            start: self._batches(clips, replace(batching, size=size))
            for start, size in self.trainer.batch_sizes().items()
        }
        self.batches = self._stages[0]
        self.minutes = sum(clip.frames for clip in clips) * dump.info.features.frame_seconds / 60
        self._valid = self._validation_batches(held_out, batching) if held_out else None
        self._shown = (held_out or clips)[0]
        self.step = TrainStep(self.trainer, self.variables, devices, self.batches)

    def announce(self) -> None:
        """Tell the user what is about to be trained."""
        sizes = [bucket.batch_size for bucket in self.batches.buckets]
        batch = max(sizes) if min(sizes) == max(sizes) else f"{min(sizes)} to {max(sizes)}"
        log.info(
            f"Training {self.settings.architecture} ({self.model.count_params() / 1e6:.2f} M "
            f"weights, {self.settings.train.precision}) on {self.devices.describe()}, with "
            f"{len(self.batches.clips)} clips ({self.minutes:.1f} minutes) in global batches of "
            f"{batch}."
        )
        if self._valid is None:
            log.warning("No clip is held out, so there will be no validation and no best/ model.")

    def initialize(self, fine_tuning: bool) -> None:
        """Let the trainer set the weights that depend on data."""
        batching = Batching(size=8, frames=3000, segment=self.batches.batching.segment)
        self.trainer.initialize(self._batches(self.batches.clips, batching), fine_tuning)

    def check_memory(self, steps: range) -> None:
        """Try the largest batches of these steps, to run out of memory now and not hours later."""
        advice = "lower train.batch_size or data.max_seconds, or raise train.accumulate"
        for stretch, batches in self._stretches(steps):
            element = batches.largest()
            size = f"largest batch ({int(element.count)} clips, {int(element.frames)} frames)"
            log.info("Trying the %s. If memory runs out, %s.", size, advice)
            try:
                for name, weights in self.variables.trainable.items():
                    if self.variables.parts[name].start <= stretch[-1]:
                        self.variables.optimizers[name].allocate(weights)
                self.step(element, TrainerState(step=stretch[-1]), apply=False)
            except tf.errors.ResourceExhaustedError:
                raise SettingsError(
                    f"The {size} does not fit in memory. With --set, {advice}."
                ) from None

    def training_batches(self, state: TrainerState) -> Iterator[Element]:
        """Yield the batches of a run, from the state's step on."""
        seed = state.seed(self.settings.train.seed)
        for stretch, batches in self._stretches(range(state.step, sys.maxsize)):
            elements = self._read(batches.endless(seed, stretch.start))
            yield from itertools.islice(elements, len(stretch))

    def evaluate(self, step: int) -> list[tuple[str, dict[str, float]]]:
        """Return each held-out clip's id and metrics, computed by this process alone."""
        if self._valid is None:
            return []
        rows = []
        for element in self._read(self._valid.once()):
            losses = self.step.evaluate(element, step)
            for index, clip in enumerate(self._valid.clip_ids(element)):
                rows.append((clip, {name: each[index] for name, each in losses.items()}))
        return rows

    def preview(self) -> Preview:
        """Show the model's work on one whole clip, held out if any is."""
        with self._explaining_changed_files():
            element = self._batches([self._shown], Batching(1)).largest()
        return self.trainer.preview(Batch(**element.arrays))

    def save_model(self, folder: Path) -> None:
        """Write a model folder, with the discriminator if it is wanted and has trained."""
        save_model(self.model, folder)
        optimizer = self.variables.optimizers.get(DISCRIMINATOR)
        if self.settings.train.save_discriminator and optimizer and optimizer.iterations.numpy():
            save_part(self.variables.parts[DISCRIMINATOR], self.settings, folder)
        elif optimizer:
            # One that was saved earlier does not belong with these weights.
            part_path(folder, DISCRIMINATOR).unlink(missing_ok=True)

    def _read(self, elements: tf.data.Dataset) -> Iterator[Element]:
        # A generator, so that errors in the work on a batch are not blamed on the dump.
        with self._explaining_changed_files():
            yield from elements

    @contextlib.contextmanager
    def _explaining_changed_files(self) -> Iterator[None]:
        try:
            yield
        except tf.errors.OpError as error:
            raise StoredError(
                f"{self.dump.path} changed during training: {error.message[-300:]}. "
                "Put the dump back and run the same command."
            ) from None

    def _stretches(self, steps: range) -> Iterator[tuple[range, Batches]]:
        """Cut steps into the stretches that have one batch size each."""
        for start, stop in itertools.pairwise([*self._stages, sys.maxsize]):
            if shared := range(max(start, steps.start), min(stop, steps.stop)):
                yield shared, self._stages[start]

    def _batches(self, clips: list[Clip], batching: Batching) -> Batches:
        return Batches(self.dump, clips, self.trainer.arrays, batching, self.spec.statistics)

    def _validation_batches(self, clips: list[Clip], batching: Batching) -> Batches:
        # No larger than what one device takes at a time in training.
        parts = batching.workers * batching.micro_batches
        frames = batching.frames and max(1, batching.frames // parts)
        alone = Batching(max(1, batching.size // parts), frames, batching.segment)
        if batching.segment:
            # One short crop of each of a few clips would be a noisy score.
            clips = clips * -(-64 // len(clips))
        return self._batches(clips, alone)


@contextlib.contextmanager
def _precision(policy: str) -> Iterator[None]:
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)
