"""A model that traces in a moment and fails on request. It joins through the entry point."""

from dataclasses import dataclass
from pathlib import Path

import keras
import tensorflow as tf

from tensorflow_tts.core.registry import Architecture
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.normalization import BatchNorm
from tensorflow_tts.layers.randomness import dropout, next_seed
from tensorflow_tts.losses.masked import masked_l2
from tensorflow_tts.modeling.base import Model
from tensorflow_tts.trainers.base import BaseTrainer
from tensorflow_tts.trainers.settings import LossWeights, RunSettings

ARCHITECTURE = Architecture("support.toy:Toy", "support.toy:ToyTrainer", Path(__file__).parent)


@dataclass(frozen=True)
class ToySettings:
    channels: int = 6
    dropout: float = 0.2


class Toy(Model):
    """Copies mel frames through a bottleneck, with one of Keras's own layers among ours."""

    architecture = "toy"
    settings_class = ToySettings
    role, gives = "vocoder", ()

    def __init__(self, settings, spec):
        super().__init__(settings, spec)
        self.inner = Conv(spec.features.bands, settings.channels)
        self.norm = BatchNorm(settings.channels)
        self.outer = keras.layers.Dense(spec.features.bands)
        self.outer.build((None, None, settings.channels))

    def input_specs(self):
        return {}

    def call(self, mel, valid, training=False):
        hidden = self.norm(self.inner(mel), valid, training=training)
        return self.outer(dropout(hidden, self.settings.dropout, training))


@dataclass(frozen=True)
class ToyLoss(LossWeights):
    copy: float = 1.0


@dataclass(frozen=True)
class ToyRun(RunSettings):
    """From step `fault_from` on, `fault` goes wrong."""

    model: ToySettings = ToySettings()
    loss: ToyLoss = ToyLoss()
    fault: str = ""
    fault_from: int = 0


class ToyTrainer(BaseTrainer[Toy, ToyRun]):
    settings_class = ToyRun
    arrays = ("mel",)

    def phase(self, step):
        return self.settings.fault if step >= self.settings.fault_from else ""

    def compute_losses(self, batch, training, phase):
        valid = tf.sequence_mask(batch.mel_lengths, tf.shape(batch.mel)[1])
        loss = masked_l2(self.model(batch.mel, valid, training=training), batch.mel, valid)
        if phase == "gradient":
            loss += tf.sqrt(0 * loss)
        if phase == "first seed" and training:
            loss += tf.where(next_seed()[0] < 2**32, float("nan"), 0.0)
        if phase == "validation" and not training:
            loss *= 10
        if phase == "memory":
            loss += tf.reduce_sum(tf.random.normal([tf.size(loss), 2**22, 2**22]))
        return {"copy": loss}
