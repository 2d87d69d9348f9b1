"""The base class of trainers, which define a task. The step and the loop do the rest."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, Generic

import keras
import numpy as np
import tensorflow as tf
from typing_extensions import TypeVar

from tensorflow_tts.datasets.pipeline import Batches
from tensorflow_tts.modeling.base import DataSpec, Model
from tensorflow_tts.optimizers.optimizer import OptimizerSettings
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers.settings import RunSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The defaults let a trainer name only its model, or neither type.
ModelT = TypeVar("ModelT", bound=Model, default=Any)
SettingsT = TypeVar("SettingsT", bound=RunSettings, default=Any)


class Batch(SimpleNamespace):
    """The arrays that the trainer named, and `speaker`, `mel_lengths` and `token_lengths`."""


@dataclass(frozen=True)
class Part:
    """A network with an optimiser of its own.

    Attributes:
        name: Prefixes its weights in checkpoints, and its metrics in logs.
        terms: The loss terms that train it. Those that no part claims train the model.
        start: The step from which its schedule counts.
        if_new: What to add to the warning that fine-tuning starts it from random weights.
    """

    name: str
    network: keras.layers.Layer
    optimizer: OptimizerSettings
    terms: tuple[str, ...] = ()
    start: int = 0
    if_new: str = ""


@dataclass(frozen=True)
class Past:
    """How a model that is to be fine-tuned was trained.

    Attributes:
        settings: As plain data: its run's, or else those of the preset that is most like it.
        where: Its folder, for messages.
        in_run: Whether it is still in its run.
        step: That of the run's last checkpoint, if there is one.
        spec: Its symbols, speakers and features.
    """

    settings: Mapping[str, Any]
    where: str
    in_run: bool
    step: int | None
    spec: DataSpec


@dataclass(frozen=True)
class Preview:
    """Things to look at and listen to, by name.

    Attributes:
        pictures: What the functions of `pictures.py` draw.
        sounds: Waveforms at the features' sample rate.
    """

    pictures: dict[str, "Figure"] = field(default_factory=dict)
    sounds: dict[str, np.ndarray] = field(default_factory=dict)


class BaseTrainer(Generic[ModelT, SettingsT]):
    """Chooses the losses for a model.

    Attributes:
        settings_class: `RunSettings` with this task's `model` and `loss` sections.
        fixed_settings: The keys and sections that cannot change when a run resumes.
        takes_durations: Whether a dump's durations, if it has any, change what is learned.
        arrays: The arrays to load for each clip.
        segments: Whether to train on random pieces of clips instead of whole ones.
        score: The validation metric by which the best model is chosen; lower is better.
        first_check: A step at which to validate early, so that `check_metrics` can warn in time.
        recurrent: Whether the step has long loops, which need the graph optimiser and a pool.
        speaker_learning_rate: What to advise for training the speakers' own weights alone.
        new_speakers: In fine-tuning, those that the base lacks. It is set before `initialize`.
    """

    settings_class: ClassVar[type[RunSettings]] = RunSettings
    fixed_settings: ClassVar[tuple[str, ...]] = ("architecture", "model", "train.optimizer.name")
    takes_durations: ClassVar[bool] = False
    arrays: tuple[str, ...] = ()
    segments = False
    recurrent = False
    score = "loss"
    first_check: int | None = None
    speaker_learning_rate = 0.02
    new_speakers: tuple[str, ...] = ()

    def __init__(self, model: ModelT, settings: SettingsT, dump: DumpInfo) -> None:
        self.model, self.settings, self.dump = model, settings, dump

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        """Return this task's own settings that change for fine-tuning, by dotted key."""
        return {}

    def compute_losses(self, batch: Batch, training: bool, phase: Any) -> dict[str, tf.Tensor]:
        """Return float32 `[batch]` values by name.

        Those that the `loss` settings name are weighted and minimised. The rest are only logged.
        """
        raise NotImplementedError

    def initialize(self, batches: Batches, fine_tuning: bool) -> None:
        """Set the weights that depend on data, once, before a run's first checkpoint.

        It runs eagerly, on small batches that are the same on every worker and are not split.

        Args:
            batches: The training clips.
            fine_tuning: Whether the weights are a base model's.
        """

    def parts(self) -> list[Part]:
        """Return the networks to train, the model first."""
        return [Part("model", self.model, self.settings.train.optimizer)]

    def batch_sizes(self) -> dict[int, int]:
        """Return the batch size from each step on, in the order of steps and starting at 0."""
        return {0: self.settings.train.batch_size}

    def phase(self, step: int) -> Hashable:
        """Return what `compute_losses` needs to know of the step. Each value is traced once."""
        return None

    def preview(self, batch: Batch) -> Preview:
        """Show the model's work on a batch of one whole clip."""
        return Preview()

    def check_metrics(self, step: int, metrics: Mapping[str, float]) -> str | None:
        """Return a warning if recent training or validation metrics look wrong."""
        return None
