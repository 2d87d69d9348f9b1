"""The trainer for Tacotron 2."""

from dataclasses import dataclass

import tensorflow as tf

from tensorflow_tts.losses.masked import masked_l1
from tensorflow_tts.models.tacotron.auxiliary_losses import Attempt
from tensorflow_tts.models.tacotron.tacotron2 import Tacotron2Settings
from tensorflow_tts.models.tacotron.trainer import AttendingLoss, AttendingRun, AttendingTrainer


@dataclass(frozen=True)
class Tacotron2Loss(AttendingLoss):
    coarse_mel: float = 1.0


@dataclass(frozen=True)
class Tacotron2Run(AttendingRun):
    model: Tacotron2Settings = Tacotron2Settings()
    loss: Tacotron2Loss = Tacotron2Loss()


class Tacotron2Trainer(AttendingTrainer):
    """Fits the mel both before and after the post-net."""

    settings_class = Tacotron2Run

    def postnet_losses(self, attempt: Attempt) -> dict[str, tf.Tensor]:
        if self.model.postnet is None:
            return {}
        coarse = attempt.output["coarse_mel"]
        return {"coarse_mel": masked_l1(coarse, attempt.batch.mel, attempt.valid)}
