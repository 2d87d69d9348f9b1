"""What the trainers of acoustic models share: previews, and the check on alignment."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.griffin_lim import griffin_lim
from tensorflow_tts.core.settings import require
from tensorflow_tts.layers.durations import Timing
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.text.frontends import frontend_class, make_frontend
from tensorflow_tts.text.symbols import SymbolTable
from tensorflow_tts.trainers.base import BaseTrainer, Batch, ModelT, Preview, SettingsT
from tensorflow_tts.trainers.pictures import draw_alignment, draw_mels, draw_pitch

# An untrained model can stretch a sentence without limit.
_MAX_SAMPLE_SECONDS = 20


class Forced(NamedTuple):
    """A model's teacher-forced output, which has the frames of the real clips.

    Attributes:
        mel: Normalised `[batch, frames, bands]`.
        paths: `[batch, frames, tokens]`, the share of each frame that each token has.
        score: The `[batch]` alignment scores.
    """

    mel: tf.Tensor
    paths: tf.Tensor
    score: tf.Tensor


class AcousticTrainer(BaseTrainer[ModelT, SettingsT]):
    """A trainer of a model that turns tokens into mels.

    Attributes:
        aligned_above: What `alignment_score` should have passed by step `first_check`. On a small
            corpus only held-out clips show a failure, since the rest are learned by heart.
        other_causes: What else keeps this model from aligning, for the warning.
    """

    score = "mel"
    first_check: int = 300
    aligned_above = 0.72
    other_causes = ""

    def __init__(self, model: ModelT, settings: SettingsT, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        require(
            model.role == "end_to_end" or not frontend_class(dump.text).writes_padding,
            f"The dump's front end, {dump.text.frontend}, puts the padding symbol into sentences, "
            f"which {model.architecture} cannot read. Run `tensorflow-tts preprocess` again "
            "without --like, or with another --frontend.",
        )
        self._sentences = [
            SymbolTable(dump.symbols).encode(make_frontend(dump.text).pronounce(text).tokens)
            for text in settings.train.sentences
        ]

    def teacher_forced(self, batch: Batch) -> Forced:
        """Run the model in inference mode, with the real clips' frames and timing."""
        raise NotImplementedError

    def predict_pitch(self, batch: Batch, timing: Timing) -> tf.Tensor | None:
        """Return the `[batch, frames]` Hz that the model predicts for a timing, 0 if unvoiced."""
        return None

    def preview(self, batch: Batch) -> Preview:
        frames, ids = int(batch.mel_lengths[0]), batch.ids[0, : batch.token_lengths[0]].numpy()
        mel, paths, _ = self.teacher_forced(batch)
        mels = {"real": batch.mel[0, :frames], "predicted": mel[0, :frames]}
        tokens = [self.dump.symbols[index] for index in ids]
        pictures = {
            "alignment": draw_alignment(paths[0, :frames, : len(ids)].numpy(), tokens),
            "mel": draw_mels({k: self.model.denormalize_mel(v).numpy() for k, v in mels.items()}),
        }
        timing = Timing.of(tf.cast(tf.round(tf.reduce_sum(paths, 1)), tf.int32), paths.shape[1])
        if (f0 := self.predict_pitch(batch, timing)) is not None:
            pictures["pitch"] = draw_pitch(batch.f0[0, :frames].numpy(), f0[0, :frames].numpy())
        texts = {"held-out": ids}
        texts |= {f"sentence-{n}": np.array(ids) for n, ids in enumerate(self._sentences, 1)}
        return Preview(pictures, {name: self._say(ids, batch) for name, ids in texts.items()})

    def _say(self, ids: np.ndarray, batch: Batch) -> np.ndarray:
        output = self.model.speak(tf.constant(ids[None], tf.int32), batch.speaker)
        features = self.dump.features
        count = round(_MAX_SAMPLE_SECONDS / features.frame_seconds)
        if "audio" in output:
            return output["audio"][0, : count * features.hop].numpy()
        linear = output["linear"][0, :count].numpy() if "linear" in output else None
        return griffin_lim(output["mel"][0, :count].numpy(), features, linear=linear)

    def check_metrics(self, step: int, metrics: Mapping[str, float]) -> str | None:
        score = metrics.get("alignment_score", 1.0)
        if step < self.first_check or score >= self.aligned_above:
            return None
        return (
            f"Text and audio have not aligned after {step} steps: the alignment score is "
            f"{score:.2f}, and should be above {self.aligned_above}. The likely causes are "
            "transcripts that do not match their clips, the wrong --language, "
            f"{self.other_causes}and noise or music. "
            "Run `tensorflow-tts check` on the corpus, and look at samples/alignment.png."
        )
