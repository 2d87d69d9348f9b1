"""The settings of a run. A trainer extends `RunSettings` with its model's and losses' own."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.datasets.selection import DataSettings
from tensorflow_tts.optimizers.optimizer import OptimizerSettings


@dataclass(frozen=True)
class TrainSettings:
    """The `train` section.

    Attributes:
        steps: The planned length: where the run ends by default, and a cosine schedule with it.
        batch_size: The most clips in one update, over all devices.
        batch_frames: The most frames in one update, which lets short clips come in larger batches.
        accumulate: Gradient accumulation steps. They save memory, and leave the batch as it is.
        freeze: Names of weights or layers that do not change; `*` matches anything.
        retries: How often a run that keeps failing goes back to its last checkpoint.
        patience: Stop early after this many validations in a row with no new best.
        save_discriminator: Also write a discriminator that has trained to `model/` and `best/`.
        sentences: What an acoustic model says at each validation, beside held-out clips.
    """

    steps: int = 200_000
    batch_size: int = 16
    batch_frames: int | None = None
    accumulate: int = 1
    optimizer: OptimizerSettings = OptimizerSettings()
    precision: Literal["float32", "mixed_float16", "mixed_bfloat16"] = "float32"
    xla: bool = False
    freeze: tuple[str, ...] = ()
    seed: int = 0
    retries: int = 3
    log_every: int = 50
    validate_every: int = 1000
    checkpoint_every: int = 1000
    keep_checkpoints: int = 3
    patience: int | None = None
    save_discriminator: bool = False
    histograms: bool = False
    sentences: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_positive(self, "steps", "batch_size", "batch_frames", "accumulate")
        require_positive(self, "log_every", "validate_every", "checkpoint_every")
        require_positive(self, "keep_checkpoints", "patience")
        require_positive(self, "seed", "retries", or_zero=True)
        require(self.seed < 2**32, f"seed must be below 2**32, not {self.seed}.")
        require(
            self.accumulate <= self.batch_size,
            f"accumulate ({self.accumulate}) cuts a batch into pieces, so it cannot be larger "
            f"than batch_size ({self.batch_size}).",
        )


@dataclass(frozen=True)
class LossWeights:
    """The `loss` section: a subclass has one float field for each loss term."""

    def __post_init__(self) -> None:
        require_positive(self, *(field.name for field in fields(self)), or_zero=True)


@dataclass(frozen=True)
class RunSettings:
    """All that a preset or a YAML file says."""

    architecture: str
    model: Any = None
    data: DataSettings = DataSettings()
    train: TrainSettings = TrainSettings()
    loss: LossWeights = LossWeights()
