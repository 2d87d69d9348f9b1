"""Teacher forcing: a trained acoustic model's mels and durations for the clips of a dump."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_tts.core.errors import SettingsError, StoredError, listing
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.core.speakers import unpack
from tensorflow_tts.datasets.selection import verify_clips
from tensorflow_tts.layers.monotonic import align
from tensorflow_tts.layers.purpose import uses_gpu
from tensorflow_tts.layers.randomness import seeded
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.modeling.folder import load_model
from tensorflow_tts.modeling.transfer import extend_embeddings
from tensorflow_tts.store.dump import Clip, Dump
from tensorflow_tts.trainers.base import Batch

# So that a token which attention passes over costs a path something, and does not rule it out.
_LEAST_SHARE = 1e-4


@dataclass(frozen=True)
class Prediction:
    """One clip's predicted mel, normalised like the dump's, and its tokens' durations."""

    mel: np.ndarray
    durations: np.ndarray
    aligned: bool


class Teacher:
    """Matches a model's symbols and speakers to a dump's by name.

    Args:
        folder: The model folder.
        dump: The clips to follow.
        own_durations: Whether the model must align for itself, even if the dump has durations.
    """

    def __init__(self, folder: Path, dump: Dump, *, own_durations: bool) -> None:
        self._model, self._dump, self._folder = load_model(folder), dump, folder
        spec, name = self._model.spec, self._model.architecture
        given = dump.info.has_durations and not own_durations
        info = replace(spec.relabel(dump.info), has_durations=given)
        trainer = find_architecture(name, str(folder)).trainer_class()
        self._trainer = trainer(
            self._model, trainer.settings_class(name, self._model.settings), info
        )
        verify_clips(dump, dump.clips, self._trainer.arrays)
        used = np.unique(np.concatenate([dump.load(clip, "ids") for clip in dump.clips]))
        self._symbols = self._match("symbols", {dump.info.symbols[index] for index in used})
        self._speakers = self._match_speakers()
        factor, statistics = spec.features.to_natural_log, dump.statistics
        self._mean, self._std = (
            factor * np.array(v, np.float32) for v in (statistics.mel_mean, statistics.mel_std)
        )
        shapes = {
            name: tf.TensorSpec([1, None, *array.shape[2:]][: array.ndim], array.dtype)
            for name, array in self._arrays(dump.clips[0]).items()
        }
        self._run = tf.function(self._force, autograph=False).get_concrete_function(shapes)

    def follow(self, clip: Clip) -> Prediction:
        """Run the model along one clip."""
        arrays = {name: tf.constant(array) for name, array in self._arrays(clip).items()}
        mel, durations, score = (value.numpy()[0] for value in self._run(arrays))
        mel, durations = mel[: clip.frames], durations[: clip.tokens]
        if not np.isfinite(mel).all():
            raise StoredError(
                f"{self._folder} gave values that are not finite for {clip.id}. "
                "Check the clip, or use an earlier model, such as the run's best/."
            )
        if clip.tokens > clip.frames:
            # No path gives every token a frame.
            even = np.diff(np.linspace(0, clip.frames, clip.tokens + 1).round().astype(np.int32))
            return Prediction(mel, even, False)
        return Prediction(mel, durations, bool(score >= self._trainer.aligned_above))

    def _match(self, table: str, used: set[str]) -> np.ndarray:
        """Return the model's id for each of the dump's."""
        known = {name: index for index, name in enumerate(getattr(self._model.spec, table))}
        if lacking := sorted(used - set(known)):
            raise SettingsError(
                f"{self._folder} does not know these {table} of the dump: {listing(lacking, 20)}. "
                "Fine-tune it on the dump first."
            )
        return np.array([known.get(name, 0) for name in getattr(self._dump.info, table)], np.int32)

    def _match_speakers(self) -> dict[str, np.ndarray]:
        """Return the model's input for each speaker of the dump."""
        spec, data = self._model.spec, DataSpec.of(self._dump)
        if embeddings := extend_embeddings(spec, data):
            return {name: unpack(embeddings[name]) for name in data.speakers}
        names = self._dump.info.speakers
        ids = np.zeros(len(names), np.int32)
        if len(spec.speakers) > 1:
            ids = self._match("speakers", set(data.speakers))
        return dict(zip(names, ids, strict=True))

    def _arrays(self, clip: Clip) -> dict[str, np.ndarray]:
        arrays: dict[str, Any] = {
            name: self._dump.load(clip, name) for name in self._trainer.arrays
        }
        if uses_gpu():
            # cuDNN times its algorithms anew for each shape, so there must be few of them.
            hop = self._dump.info.features.hop
            arrays = {
                name: _pad_to_power_of_two(array, hop if name == "audio" else 1)
                for name, array in arrays.items()
            }
        arrays |= {
            "ids": self._symbols[arrays["ids"]],
            "speaker": self._speakers[clip.speaker],
            "mel_lengths": np.int32(clip.frames),
            "token_lengths": np.int32(clip.tokens),
        }
        return {name: array[None] for name, array in arrays.items()}

    def _force(self, arrays: dict[str, tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        batch = Batch(**arrays)
        batch.mel = self._model.normalize_mel(batch.mel * self._std + self._mean)
        with seeded(tf.zeros([2], tf.int64)):
            mel, paths, score = self._trainer.teacher_forced(batch)
        shares = tf.math.log(tf.transpose(paths, [0, 2, 1]) + _LEAST_SHARE)
        durations = align(shares, batch.token_lengths, batch.mel_lengths).durations
        return (self._model.denormalize_mel(mel) - self._mean) / self._std, durations, score


def _pad_to_power_of_two(array: np.ndarray, unit: int) -> np.ndarray:
    """Pad the first axis with zeros, to a power of two times `unit`."""
    length = unit << (len(array) // unit - 1).bit_length()
    return np.pad(array, [(0, length - len(array))] + [(0, 0)] * (array.ndim - 1))
