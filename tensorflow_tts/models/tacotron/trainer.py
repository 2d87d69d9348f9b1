"""The trainers of Tacotron and Tacotron 2, with gradual training and auxiliary losses."""

from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Any, ClassVar, NamedTuple

import tensorflow as tf

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import analysis_window, left_padding
from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.aligner import Aligner, AlignerSettings
from tensorflow_tts.losses.masked import masked_l1, masked_mean
from tensorflow_tts.losses.structural import differential_loss, ssim_loss
from tensorflow_tts.models.tacotron import auxiliary_losses as auxiliary
from tensorflow_tts.models.tacotron.attention_losses import (
    alignment_score,
    guided_attention_loss,
    stop_loss,
)
from tensorflow_tts.models.tacotron.base import TacotronBase, TacotronBaseSettings
from tensorflow_tts.models.tacotron.decoder import Decoder
from tensorflow_tts.models.tacotron.tacotron1 import TacotronSettings
from tensorflow_tts.models.tacotron.tacotron2 import Tacotron2Settings
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers.acoustic import AcousticTrainer, Forced
from tensorflow_tts.trainers.base import Batch, Part, Past
from tensorflow_tts.trainers.settings import LossWeights, RunSettings, TrainSettings

# Near the noise floor of 16-bit audio. Differences below it are inaudible, so they are not learned.
_FLOOR = 1e-4
# The bins below this carry most of the speech, so they count twice in the linear loss.
_PRIORITY_HZ = 3000


@dataclass(frozen=True)
class TacotronTrainSettings(TrainSettings):
    """The `train` section.

    Attributes:
        gradual: Gradual training. Each stage is its first step, reduction factor and batch size.
        aligned_by: The step from which a low alignment score gets a warning.
        aligner_steps: For how many steps `aids.aligner` supervises attention.
        guide_width: The width of guided attention's diagonal band, as a share of the clip.
        stop_weight: The weight of the positive frames in the stop token loss.
        detach_stop: Let the stop token loss train only the stop token's own layer.
    """

    gradual: tuple[tuple[int, int, int], ...] = ()
    aligned_by: int = 10_000
    aligner_steps: int = 20_000
    guide_width: float = 0.2
    stop_weight: float = 8.0
    detach_stop: bool = False
    capacity: auxiliary.CapacitySettings = auxiliary.CapacitySettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "aligned_by", "aligner_steps", "guide_width", "stop_weight")
        require(
            all(stage[0] == 0 for stage in self.gradual[:1])
            and all(min(stage[1:]) > 0 for stage in self.gradual)
            and all(a[0] < b[0] and a[1] >= b[1] for a, b in pairwise(self.gradual)),
            "gradual must list [step, reduction factor, batch size] from step 0, with rising "
            "steps and factors that do not rise, like [[0, 6, 64], [10000, 4, 32]].",
        )


@dataclass(frozen=True)
class AuxiliaryNetworkSettings:
    """The `aids` section: auxiliary networks. `coarse_decoder` is a reduction factor."""

    aligner: AlignerSettings | None = AlignerSettings()
    coarse_decoder: int | None = None
    backward_decoder: bool = False

    def __post_init__(self) -> None:
        require_positive(self, "coarse_decoder")


@dataclass(frozen=True)
class TacotronBaseLoss(LossWeights):
    mel: float = 1.0
    stop: float = 1.0
    guided_attention: float = 0.2
    alignment: float = 1.0
    aligner_guide: float = 0.2
    ssim: float = 0.0
    differential: float = 0.0
    coarse_decoder: float = 1.0
    coarse_consistency: float = 0.1
    backward_decoder: float = 1.0
    backward_consistency: float = 0.25
    kl: float = 1.0
    capacity: float = 1.0


@dataclass(frozen=True)
class TacotronBaseRun(RunSettings):
    model: TacotronBaseSettings = TacotronBaseSettings()
    train: TacotronTrainSettings = TacotronTrainSettings()
    aids: AuxiliaryNetworkSettings = AuxiliaryNetworkSettings()
    loss: TacotronBaseLoss = TacotronBaseLoss()

    def __post_init__(self) -> None:
        widest = max((stage[1] for stage in self.stages), default=1)
        require(
            not self.stages or widest <= self.model.max_reduction_factor,
            f"train.gradual has a reduction factor of {widest}. "
            f"Raise model.max_reduction_factor from {self.model.max_reduction_factor} to that.",
        )

    @property
    def stages(self) -> tuple[tuple[int, int, int], ...]:
        """The gradual schedule, unless a fixed reduction factor overrides it."""
        return () if self.model.reduction_factor else self.train.gradual


class Phase(NamedTuple):
    """A step's reduction factor, and which auxiliary losses still apply."""

    reduction: int
    active: tuple[bool, ...]


class TacotronBaseTrainer(AcousticTrainer[TacotronBase, TacotronBaseRun]):
    """Fits mel frames and the stop token by teacher forcing, with optional auxiliary losses."""

    settings_class: ClassVar[Any] = TacotronBaseRun
    fixed_settings = (*AcousticTrainer.fixed_settings, "aids", "train.capacity.optimizer.name")
    arrays: tuple[str, ...] = ("ids", "mel")
    recurrent = True
    aligned_above = 0.5
    other_causes = "a reduction factor or batch that is too small, no aids.aligner, "

    def __init__(self, model: TacotronBase, settings: TacotronBaseRun, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        self.first_check = settings.train.aligned_by
        self.auxiliary_losses = self._auxiliary_losses()

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        train = past.settings.get("train", {})
        if not train.get("gradual"):
            return {}
        # The base model has finished its stages, and stores the reduction factor that it reached.
        size = min(train["gradual"][-1][2], train.get("batch_size", TrainSettings.batch_size))
        return {"train.gradual": [], "train.batch_size": size}

    def _auxiliary_losses(self) -> list[auxiliary.AuxiliaryLoss]:
        model, train, aids = self.model, self.settings.train, self.settings.aids
        bands, style = self.dump.features.bands, self.settings.model.style

        def decoder(reduction: int) -> Decoder:
            return Decoder(self.settings.model.decoder, model.memory_channels, bands, reduction)

        chosen: list[auxiliary.AuxiliaryLoss] = []
        if aids.aligner:
            aligner = Aligner(aids.aligner, len(model.spec.symbols), model.spec.speaker_kind, bands)
            chosen.append(auxiliary.AlignerGuide(aligner, train.optimizer, train.aligner_steps))
        if aids.coarse_decoder:
            chosen.append(auxiliary.CoarseDecoder(decoder(aids.coarse_decoder), train.optimizer))
        if aids.backward_decoder:
            backward = decoder(model.decoder.reduction)
            chosen.append(auxiliary.BackwardDecoder(backward, train.optimizer))
        if style and style.kind == "capacitron":
            chosen.append(auxiliary.Capacity(train.capacity))
        return chosen

    def parts(self) -> list[Part]:
        return [*super().parts(), *(each.part for each in self.auxiliary_losses)]

    def batch_sizes(self) -> dict[int, int]:
        most = self.settings.train.batch_size
        return {0: most} | {step: min(size, most) for step, _, size in self.settings.stages}

    def phase(self, step: int) -> Phase:
        # A model that is being fine-tuned never goes back to a coarser factor than it has reached.
        reached = [factor for start, factor, _ in self.settings.stages if start <= step]
        active = tuple(step <= each.last_step for each in self.auxiliary_losses)
        return Phase(min([*reached, self._reduction()]), active)

    def compute_losses(self, batch: Batch, training: bool, phase: Phase) -> dict[str, tf.Tensor]:
        forward = self._forward_pass(batch, phase.reduction, training)
        output, weight = forward.output, self.settings.train.stop_weight
        ends = batch.mel_lengths
        if self.settings.model.stop.rule == "logits":
            # This stop rule needs every logit of the last step to be positive.
            ends = (forward.steps - 1) * phase.reduction + 1
        losses = {
            "mel": masked_l1(output["mel"], batch.mel, forward.valid),
            "stop": stop_loss(output["stop"], ends, phase.reduction, weight),
            "alignment_score": _score(forward),
        }
        losses |= self.postnet_losses(forward)
        if self.settings.loss.guided_attention:
            width = self.settings.train.guide_width
            losses["guided_attention"] = guided_attention_loss(
                output["alignments"], forward.steps, batch.token_lengths, width
            )
        if self.settings.loss.ssim:
            losses["ssim"] = ssim_loss(output["mel"], batch.mel, forward.valid)
        if self.settings.loss.differential:
            losses["differential"] = differential_loss(output["mel"], batch.mel, forward.valid)
        for each in compress(self.auxiliary_losses, phase.active):
            losses |= each.losses(forward)
        return losses

    def postnet_losses(self, forward: auxiliary.ForwardPass) -> dict[str, tf.Tensor]:
        """Return the losses that depend on the kind of post-net."""
        raise NotImplementedError

    def teacher_forced(self, batch: Batch) -> Forced:
        forward = self._forward_pass(batch, self._reduction(), False)
        paths = tf.repeat(forward.output["alignments"], forward.reduction, 1)
        return Forced(forward.output["mel"], paths[:, : tf.shape(batch.mel)[1]], _score(forward))

    def _reduction(self) -> int:
        with tf.init_scope():
            return round(float(self.model.reduction.numpy()))

    def _forward_pass(self, batch: Batch, reduction: int, training: bool) -> auxiliary.ForwardPass:
        output = self.model(
            batch.ids,
            batch.speaker,
            batch.mel,
            batch.mel_lengths,
            reduction=reduction,
            detach_stop=self.settings.train.detach_stop,
            training=training,
        )
        return auxiliary.ForwardPass(batch, output, reduction)


def _score(forward: auxiliary.ForwardPass) -> tf.Tensor:
    return alignment_score(forward.output["alignments"], forward.steps, forward.batch.token_lengths)


@dataclass(frozen=True)
class Tacotron2Loss(TacotronBaseLoss):
    coarse_mel: float = 1.0


@dataclass(frozen=True)
class Tacotron2Run(TacotronBaseRun):
    model: Tacotron2Settings = Tacotron2Settings()
    loss: Tacotron2Loss = Tacotron2Loss()


class Tacotron2Trainer(TacotronBaseTrainer):
    """Fits the mel both before and after the post-net."""

    settings_class = Tacotron2Run

    def postnet_losses(self, forward: auxiliary.ForwardPass) -> dict[str, tf.Tensor]:
        if self.model.postnet is None:
            return {}
        coarse = forward.output["coarse_mel"]
        return {"coarse_mel": masked_l1(coarse, forward.batch.mel, forward.valid)}


@dataclass(frozen=True)
class TacotronLoss(TacotronBaseLoss):
    linear: float = 0.5


@dataclass(frozen=True)
class TacotronRun(TacotronBaseRun):
    model: TacotronSettings = TacotronSettings()
    loss: TacotronLoss = TacotronLoss()


class TacotronTrainer(TacotronBaseTrainer):
    """Also fits the linear spectrogram, which is computed from the audio to save disk space."""

    settings_class = TacotronRun
    arrays = ("ids", "mel", "audio")

    def postnet_losses(self, forward: auxiliary.ForwardPass) -> dict[str, tf.Tensor]:
        features = self.dump.features
        errors = tf.abs(forward.output["linear"] - log_magnitudes(forward.batch.audio, features))
        low = errors[..., : _PRIORITY_HZ * features.fft_size // features.sample_rate + 1]
        return {
            "linear": (masked_mean(errors, forward.valid) + masked_mean(low, forward.valid)) / 2
        }


def log_magnitudes(audio: tf.Tensor, features: Features) -> tf.Tensor:
    """Map `[batch, frames * hop]` to `[batch, frames, bins]`, aligned with the mel's frames."""
    size, left = features.fft_size, left_padding(features)
    padded = tf.pad(audio, [[0, 0], [left, size - left]])
    frames = tf.signal.frame(padded, size, features.hop)[:, : tf.shape(audio)[1] // features.hop]
    spectra = tf.signal.rfft(frames * analysis_window(features), [size])
    power = tf.square(tf.math.real(spectra)) + tf.square(tf.math.imag(spectra))
    return tf.math.log(power + _FLOOR**2) / 2
