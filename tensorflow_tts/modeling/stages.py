"""Models that can be cut at their durations, which is what an export with fixed shapes needs."""

import inspect
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import tensorflow as tf

from tensorflow_tts.layers.durations import Timing

Tensors = dict[str, tf.Tensor]


class Staged:
    """A text model whose work is a stage on tokens, and then one on any stretch of the frames."""

    @property
    def frame_context(self) -> int | None:
        """How many frames on either side can change a frame, or None if all can."""
        raise NotImplementedError

    def infer_tokens(self, *args: Any, **inputs: Any) -> Tensors:
        """From the inputs of `infer`, return `durations` and more values with a row per token."""
        raise NotImplementedError

    def infer_frames(self, timing: Timing, *args: Any, **values: Any) -> Tensors:
        """Return the frames of a timing. The other arguments are inputs or results of the above."""
        raise NotImplementedError

    def frame_arguments(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of the values that `infer_frames` names."""
        names = inspect.signature(self.infer_frames).parameters
        return {name: values[name] for name in names if name in values}

    def infer_stages(self, **inputs: Any) -> Tensors:
        """Run both stages on a whole sentence."""
        tokens = self.infer_tokens(**inputs)
        timing = Timing.of(tokens["durations"])
        frames = self.infer_frames(timing, **self.frame_arguments(inputs | tokens))
        return frames | {"durations": timing.durations}


class StagedEndToEnd(Staged):
    """An end-to-end model whose frames are the input of a last stage, which is like a vocoder.

    Attributes:
        frame_tolerances: A model's `tolerances`, for the results of `infer_frames`.
    """

    frame_tolerances: Mapping[str, float] = MappingProxyType({})

    @property
    def audio_context(self) -> int:
        """How many frames on either side can change a frame's audio in that stage."""
        raise NotImplementedError

    def infer_audio(self, *args: Any, **frames: Any) -> Tensors:
        """Turn the results of `infer_frames` into `audio`."""
        raise NotImplementedError
