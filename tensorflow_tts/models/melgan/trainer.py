"""Trainers for MelGAN and Multi-band MelGAN."""

from dataclasses import dataclass
from typing import Any, ClassVar

import tensorflow as tf

from tensorflow_tts.losses.spectral import Resolution, stft_loss
from tensorflow_tts.modeling.discriminators import MultiScaleDiscriminator, MultiScaleSettings
from tensorflow_tts.models.melgan.model import MelGAN, MelGANSettings, MultiBandMelGANSettings
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers.adversarial import check_resolutions
from tensorflow_tts.trainers.vocoder import GanLoss, GanRun, GanTrainer


@dataclass(frozen=True)
class MelGANRun(GanRun):
    model: MelGANSettings = MelGANSettings()
    discriminator: MultiScaleSettings = MultiScaleSettings()


@dataclass(frozen=True)
class MultiBandLoss(GanLoss):
    stft: float = 1.0
    subband_stft: float = 1.0
    adversarial: float = 2.5
    feature_matching: float = 0.0


@dataclass(frozen=True)
class MultiBandMelGANRun(MelGANRun):
    model: MultiBandMelGANSettings = MultiBandMelGANSettings()
    loss: MultiBandLoss = MultiBandLoss()
    subband_resolutions: tuple[Resolution, ...] = ((384, 30, 150), (683, 60, 300), (171, 10, 60))


class MelGANTrainer(GanTrainer[MelGAN, Any]):
    """Trains against the multi-scale discriminator."""

    settings_class: ClassVar[Any] = MelGANRun
    discriminator_class = MultiScaleDiscriminator


class MultiBandMelGANTrainer(MelGANTrainer):
    """Adds a multi-resolution STFT loss on each PQMF sub-band."""

    settings_class = MultiBandMelGANRun

    def __init__(self, model: MelGAN, settings: MultiBandMelGANRun, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        steps = self.segment_samples // settings.model.subbands
        check_resolutions("subband_resolutions", settings.subband_resolutions, steps)

    def has_spectral_loss(self) -> bool:
        return super().has_spectral_loss() or bool(self.settings.loss.subband_stft)

    def spectral_losses(
        self, output: dict[str, tf.Tensor], real: tf.Tensor, training: bool
    ) -> dict[str, tf.Tensor]:
        losses = super().spectral_losses(output, real, training)
        if self.settings.loss.subband_stft:
            generated, target = (
                tf.reshape(tf.transpose(bands, [0, 2, 1]), [-1, tf.shape(bands)[1]])
                for bands in (output["subbands"], self.model.pqmf.split(real))
            )
            each = stft_loss(generated, target, self.settings.subband_resolutions)
            losses["subband_stft"] = tf.reduce_mean(tf.reshape(each, [tf.shape(real)[0], -1]), 1)
        return losses
