"""The trainer for SpeedySpeech."""

from dataclasses import dataclass

import tensorflow as tf

from tensorflow_tts.losses.masked import masked_huber
from tensorflow_tts.losses.structural import ssim_loss
from tensorflow_tts.models.speedyspeech import SpeedySpeechSettings
from tensorflow_tts.trainers.base import Batch
from tensorflow_tts.trainers.fastspeech import FastSpeechLoss, FastSpeechTrainer, Tensors
from tensorflow_tts.trainers.settings import RunSettings


@dataclass(frozen=True)
class SpeedySpeechLoss(FastSpeechLoss):
    ssim: float = 1.0


@dataclass(frozen=True)
class SpeedySpeechRun(RunSettings):
    model: SpeedySpeechSettings = SpeedySpeechSettings()
    loss: SpeedySpeechLoss = SpeedySpeechLoss()


class SpeedySpeechTrainer(FastSpeechTrainer):
    """Fits mels by L1 and structural similarity, and log-durations by the Huber loss."""

    settings_class = SpeedySpeechRun
    duration_loss = staticmethod(masked_huber)

    def further_losses(
        self, batch: Batch, output: Tensors, frames: tf.Tensor, tokens: tf.Tensor
    ) -> Tensors:
        return {"ssim": ssim_loss(output["mel"], batch.mel, frames)}
