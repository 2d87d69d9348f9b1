"""Adversarial training, as a component to which any trainer gives real and generated examples."""

from dataclasses import dataclass
from typing import Any, Literal

import keras
import tensorflow as tf

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.randomness import next_seed
from tensorflow_tts.losses.adversarial import (
    adversarial_loss,
    discriminator_loss,
    feature_matching_loss,
)
from tensorflow_tts.losses.spectral import Resolution
from tensorflow_tts.optimizers.optimizer import OptimizerSettings
from tensorflow_tts.trainers.base import Part
from tensorflow_tts.trainers.settings import TrainSettings

AdversarialPhase = Literal["off", "warm-up", "on"]

# The settings that cannot change when a run with a discriminator resumes.
FIXED_SETTINGS = ("discriminator", "train.discriminator_optimizer.name")
_FINETUNING_WARMUP = 1000


@dataclass(frozen=True)
class AdversarialTrainSettings(TrainSettings):
    """The `train` section of a run that may have a discriminator.

    Attributes:
        discriminator_start: The step at which the discriminator starts to train.
        discriminator_warmup: Discriminator-only steps before the adversarial loss starts.
    """

    discriminator_start: int = 0
    discriminator_warmup: int = 0
    discriminator_optimizer: OptimizerSettings = OptimizerSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "discriminator_start", "discriminator_warmup", or_zero=True)

    def finetuning_schedule(self, base_step: int | None) -> dict[str, Any]:
        """Return the discriminator's schedule for fine-tuning a model that had these settings.

        Args:
            base_step: Where the base's run stands, or None if the base has no checkpoint.
        """
        start, warmup = 0, _FINETUNING_WARMUP
        if base_step is not None:
            remaining = self.discriminator_start - base_step
            start = max(remaining, 0)
            warmup = max(remaining + self.discriminator_warmup, 0) - start
        return {"train.discriminator_start": start, "train.discriminator_warmup": warmup}


@dataclass(frozen=True)
class WaveformTrainSettings(AdversarialTrainSettings):
    """The `train` section of a model that gives audio.

    Attributes:
        mask_missing_band: On clips that were recorded at 16 kHz, leave out of the losses what lies
            above 8 kHz, so that the model learns that band from the other clips alone.
    """

    mask_missing_band: bool = False


def check_resolutions(name: str, resolutions: tuple[Resolution, ...], samples: int) -> None:
    """Refuse STFT resolutions that would give no frames on a training segment."""
    require(bool(resolutions), f"{name} is empty. List at least one [FFT size, hop, window].")
    for size, hop, window in resolutions:
        require(
            hop > 0 and 0 < window <= size,
            f"{name} has {[size, hop, window]}. Write [FFT size, hop, window], all above zero, "
            "with the window no longer than the FFT.",
        )
        require(
            window <= samples,
            f"{name} has a window of {window} samples, but a training segment has only {samples}. "
            "Raise data.segment_frames.",
        )


def choose_segments(lengths: tf.Tensor, frames: int, training: bool) -> tf.Tensor:
    """Return `[batch, frames]` frame numbers: a random stretch of each clip, or else its middle.

    A clip that is too short repeats its last frame.
    """
    share = tf.random.stateless_uniform(tf.shape(lengths), next_seed()) if training else 0.5
    starts = tf.cast(share * tf.cast(tf.maximum(lengths - frames + 1, 0), tf.float32), tf.int32)
    return tf.minimum(starts[:, None] + tf.range(frames), lengths[:, None] - 1)


@dataclass(frozen=True)
class Adversary:
    """A discriminator and its schedule.

    The generator and the discriminator are updated from one forward pass, which halves the
    generator's work. The run's `loss` section weights the terms `adversarial`, `feature_matching`
    and `discriminator`.

    Attributes:
        discriminator: Maps a batch to the layer outputs of each of its sub-networks.
        feature_matching: Whether to compute that term.
    """

    discriminator: keras.layers.Layer
    settings: AdversarialTrainSettings
    feature_matching: bool

    def part(self) -> Part:
        """Return the discriminator as a network with an optimiser of its own."""
        settings, warmup = self.settings, self.settings.discriminator_warmup
        alone = (
            f" It learns alone for train.discriminator_warmup={warmup} steps, "
            "while only reconstruction losses train the generator."
        )
        return Part(
            name="discriminator",
            network=self.discriminator,
            optimizer=settings.discriminator_optimizer,
            terms=("discriminator",),
            start=settings.discriminator_start,
            if_new=alone if warmup else "",
        )

    def phase(self, step: int) -> AdversarialPhase:
        """Return what the discriminator does at a step."""
        since = step - self.settings.discriminator_start
        if since < 0:
            return "off"
        return "warm-up" if since < self.settings.discriminator_warmup else "on"

    def losses(
        self, generated: tf.Tensor, real: tf.Tensor, phase: AdversarialPhase
    ) -> dict[str, tf.Tensor]:
        """Return the `[batch]` losses of both networks."""
        if phase == "off":
            return {}
        on_generated, on_real = self.discriminator(generated), self.discriminator(real)
        losses = {"discriminator": discriminator_loss(on_generated, on_real)}
        if phase == "on":
            losses["adversarial"] = adversarial_loss(on_generated)
            if self.feature_matching:
                losses["feature_matching"] = feature_matching_loss(on_generated, on_real)
        return losses
