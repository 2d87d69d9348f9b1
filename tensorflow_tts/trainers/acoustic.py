"""What the trainers of acoustic models share: samples, and the watch on alignment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.audio.griffin_lim import griffin_lim
from tensorflow_tts.models.base import Model
from tensorflow_tts.preprocessing.dump import DumpInfo
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.symbols import SymbolTable
from tensorflow_tts.trainers.base import BaseTrainer, Batch, Preview

_NEUTRAL = {"speed": 1.0, "pitch": 0.0}
# An untrained model can stretch a sentence without limit.
_MAX_SAMPLE_SECONDS = 20


class AcousticTrainer(BaseTrainer):
    """A trainer of a model that turns tokens into mels.

    Attributes:
        aligned_above: What `alignment_score` should have passed by step `first_check`. On a small
            corpus only held-out clips show a failure, since the rest are learned by heart.
    """

    score = "mel"
    first_check: int = 300
    aligned_above = 0.72

    def __init__(self, model: Model, settings: Any, dump: DumpInfo) -> None:
        super().__init__(model, settings, dump)
        self._sentences = [
            SymbolTable(dump.symbols).encode(make_frontend(dump.text).pronounce(text).tokens)
            for text in settings.train.sentences
        ]

    def teacher_forced(self, batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
        """Return predicted mels in step with the real ones, and `[batch, frames, tokens]` paths."""
        raise NotImplementedError

    def preview(self, batch: Batch) -> Preview:
        frames, tokens = int(batch.mel_lengths[0]), int(batch.token_lengths[0])
        mel, alignment = (values[0, :frames] for values in self.teacher_forced(batch))
        plain = self.model.denormalize_mel
        pictures = {
            "alignment": {"alignment": alignment[:, :tokens].numpy()},
            "mel": {"real": plain(batch.mel[0, :frames]).numpy(), "predicted": plain(mel).numpy()},
        }
        texts = {"held-out": batch.ids[0, :tokens].numpy()}
        texts |= {f"sentence-{n}": np.array(ids) for n, ids in enumerate(self._sentences, 1)}
        return Preview(pictures, {name: self._say(ids, batch) for name, ids in texts.items()})

    def _say(self, ids: np.ndarray, batch: Batch) -> np.ndarray:
        controls = {name: tf.constant([_NEUTRAL[name]]) for name in self.model.controls}
        output = self.model.infer(
            ids=tf.constant(ids[None], tf.int32), speaker=batch.speaker, **controls
        )
        features = self.dump.features
        mel = output["mel"][0, : round(_MAX_SAMPLE_SECONDS / features.frame_seconds)]
        return griffin_lim(np.nan_to_num(mel.numpy()), features)

    def concern(self, step: int, figures: Mapping[str, float]) -> str | None:
        score = figures.get("alignment_score", 1.0)
        if step < self.first_check or score >= self.aligned_above:
            return None
        return (
            f"Text and audio have not aligned after {step} steps: the alignment score is "
            f"{score:.2f}, and should be above {self.aligned_above}. The likely causes are "
            "transcripts that do not match their clips, the wrong --language, and noise or music. "
            "Run `tensorflow-tts check` on the corpus, and look at samples/alignment.png."
        )
