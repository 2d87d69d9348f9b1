"""What the trainers of acoustic models share: previews, and the check on alignment."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.griffin_lim import griffin_lim
from tensorflow_tts.core.settings import require
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.text.frontends import frontend_class, make_frontend
from tensorflow_tts.text.symbols import SymbolTable
from tensorflow_tts.trainers.base import BaseTrainer, Batch, ModelT, Preview, SettingsT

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

    def preview(self, batch: Batch) -> Preview:
        frames, tokens = int(batch.mel_lengths[0]), int(batch.token_lengths[0])
        mel, alignment = (values[0, :frames] for values in self.teacher_forced(batch)[:2])
        plain = self.model.denormalize_mel
        pictures = {
            "alignment": {"alignment": alignment[:, :tokens].numpy()},
            "mel": {"real": plain(batch.mel[0, :frames]).numpy(), "predicted": plain(mel).numpy()},
        }
        texts = {"held-out": batch.ids[0, :tokens].numpy()}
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
