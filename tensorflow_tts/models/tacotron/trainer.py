"""The trainer that the Tacotrons share."""

from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Any, ClassVar, NamedTuple

import tensorflow as tf

from tensorflow_tts.core.settings import require, require_positive
from tensorflow_tts.layers.aligner import Aligner, AlignerSettings
from tensorflow_tts.losses.masked import masked_l1
from tensorflow_tts.modeling.base import Model
from tensorflow_tts.models.tacotron import auxiliary_losses
from tensorflow_tts.models.tacotron.attention_losses import alignment_score, stop_loss
from tensorflow_tts.models.tacotron.base import AttendingSettings
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.trainers.acoustic import AcousticTrainer, Forced
from tensorflow_tts.trainers.base import Batch, Part, Past
from tensorflow_tts.trainers.settings import LossWeights, RunSettings, TrainSettings


@dataclass(frozen=True)
class AttendingTrainSettings(TrainSettings):
    """The `train` section.

    Attributes:
        gradual: Stages, each a first step, a reduction factor and a batch size.
        aligned_by: The step from which a low alignment score gets a warning.
        aligner_steps: How long `aids.aligner` guides attention.
        guide_width: How far from the diagonal attention is free, as a share of the clip.
        stop_weight: How many times a clip's end counts in the stop loss.
        detach_stop: Keep the stop loss from all but its own head.
    """

    gradual: tuple[tuple[int, int, int], ...] = ()
    aligned_by: int = 10_000
    aligner_steps: int = 20_000
    guide_width: float = 0.2
    stop_weight: float = 8.0
    detach_stop: bool = False
    capacity: auxiliary_losses.CapacitySettings = auxiliary_losses.CapacitySettings()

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
class AidSettings:
    """Networks that train beside the model. `coarse_decoder` is that one's reduction factor."""

    aligner: AlignerSettings | None = AlignerSettings()
    coarse_decoder: int | None = None
    backward_decoder: bool = False

    def __post_init__(self) -> None:
        require_positive(self, "coarse_decoder")


@dataclass(frozen=True)
class AttendingLoss(LossWeights):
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
class AttendingRun(RunSettings):
    model: AttendingSettings = AttendingSettings()
    train: AttendingTrainSettings = AttendingTrainSettings()
    aids: AidSettings = AidSettings()
    loss: AttendingLoss = AttendingLoss()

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
    """A step's reduction factor, and which of the aids are still at work."""

    reduction: int
    helping: tuple[bool, ...]


class AttendingTrainer(AcousticTrainer):
    """Fits frames and the signal to stop, with whichever aids the settings ask for."""

    settings_class: ClassVar[Any] = AttendingRun
    fixed_settings = (*AcousticTrainer.fixed_settings, "aids", "train.capacity.optimizer.name")
    arrays: tuple[str, ...] = ("ids", "mel")
    recurrent = True
    aligned_above = 0.5
    other_causes = "a reduction factor or batch that is too small, no aids.aligner, "

    def __init__(self, model: Model, settings: Any, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        self.first_check = settings.train.aligned_by
        self.aids = self._choose_aids()

    @classmethod
    def tuning_changes(cls, past: Past, dump: DumpInfo) -> dict[str, Any]:
        train = past.settings.get("train", {})
        if not train.get("gradual"):
            return {}
        # The base has been through its stages, and knows the reduction factor that it reached.
        size = min(train["gradual"][-1][2], train.get("batch_size", TrainSettings.batch_size))
        return {"train.gradual": [], "train.batch_size": size}

    def _choose_aids(self) -> list[auxiliary_losses.Aid]:
        settings, chosen = self.settings, list[auxiliary_losses.Aid]()
        model, train = settings.model, settings.train
        sizes = self.model.memory_channels, self.dump.features.bands
        if settings.loss.guided_attention:
            chosen.append(auxiliary_losses.GuidedAttention(train.guide_width))
        if settings.aids.aligner:
            tables = len(self.model.spec.symbols), self.model.spec.speaker_kind
            aligner = Aligner(settings.aids.aligner, *tables, self.dump.features.bands)
            chosen.append(
                auxiliary_losses.AlignerGuide(aligner, train.optimizer, train.aligner_steps)
            )
        if settings.loss.ssim:
            chosen.append(auxiliary_losses.StructuralSimilarity())
        if settings.loss.differential:
            chosen.append(auxiliary_losses.SpectralDifference())
        if coarse := settings.aids.coarse_decoder:
            chosen.append(
                auxiliary_losses.DoubleDecoder(model.decoder, (*sizes, coarse), train.optimizer)
            )
        if settings.aids.backward_decoder:
            widest = self.model.decoder.reduction
            chosen.append(
                auxiliary_losses.BackwardDecoder(model.decoder, (*sizes, widest), train.optimizer)
            )
        if model.style and model.style.kind == "capacitron":
            chosen.append(auxiliary_losses.Capacity(train.capacity))
        return chosen

    def parts(self) -> list[Part]:
        return [*super().parts(), *(part for aid in self.aids for part in aid.parts())]

    def batch_sizes(self) -> dict[int, int]:
        most = self.settings.train.batch_size
        return {0: most} | {step: min(size, most) for step, _, size in self.settings.stages}

    def phase(self, step: int) -> Phase:
        # A model that is being fine-tuned never goes back to a coarser factor than it has reached.
        reached = [factor for start, factor, _ in self.settings.stages if start <= step]
        helping = tuple(step <= aid.last_step for aid in self.aids)
        return Phase(min([*reached, self._reduction()]), helping)

    def compute_losses(self, batch: Batch, training: bool, phase: Phase) -> dict[str, tf.Tensor]:
        attempt = self._attempt(batch, phase.reduction, training)
        output, weight = attempt.output, self.settings.train.stop_weight
        ends = batch.mel_lengths
        if self.settings.model.stop.rule == "logits":
            # This rule waits for every logit of a step.
            ends = (attempt.steps - 1) * phase.reduction + 1
        losses = {
            "mel": masked_l1(output["mel"], batch.mel, attempt.valid),
            "stop": stop_loss(output["stop"], ends, phase.reduction, weight),
            "alignment_score": _score(attempt),
        }
        losses |= self.postnet_losses(attempt)
        for aid in compress(self.aids, phase.helping):
            losses |= aid.losses(attempt)
        return losses

    def postnet_losses(self, attempt: auxiliary_losses.Attempt) -> dict[str, tf.Tensor]:
        """Return the terms that the model's post-net brings."""
        raise NotImplementedError

    def teacher_forced(self, batch: Batch) -> Forced:
        attempt = self._attempt(batch, self._reduction(), False)
        paths = tf.repeat(attempt.output["alignments"], attempt.reduction, 1)
        return Forced(attempt.output["mel"], paths[:, : tf.shape(batch.mel)[1]], _score(attempt))

    def _reduction(self) -> int:
        with tf.init_scope():
            return round(float(self.model.reduction.numpy()))

    def _attempt(self, batch: Batch, reduction: int, training: bool) -> auxiliary_losses.Attempt:
        output = self.model(
            *(batch.ids, batch.speaker, batch.mel, batch.mel_lengths),
            reduction=reduction,
            detach_stop=self.settings.train.detach_stop,
            training=training,
        )
        return auxiliary_losses.Attempt(batch, output, reduction)


def _score(attempt: auxiliary_losses.Attempt) -> tf.Tensor:
    return alignment_score(attempt.output["alignments"], attempt.steps, attempt.batch.token_lengths)
