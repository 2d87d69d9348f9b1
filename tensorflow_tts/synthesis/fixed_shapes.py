"""The back end that runs a TFLite file with fixed shapes, by padding and by windows."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.store.export import Stage, stage_signature
from tensorflow_tts.synthesis.backend import ModelInfo
from tensorflow_tts.synthesis.litert import LiteRTFile
from tensorflow_tts.synthesis.windows import windows

Arrays = dict[str, np.ndarray]


class FixedShapeBackend:
    """Takes and gives what the graph of free length would."""

    def __init__(self, path: Path, info: ModelInfo, stages: Mapping[str, Stage]) -> None:
        self.info, self._stages = info, stages
        signatures = {
            stage_signature(name, size): stage
            for name, stage in stages.items()
            for size in stage.sizes
        }
        self._file = LiteRTFile(path, signatures)

    def __call__(self, **inputs: np.ndarray) -> Arrays:
        if "audio" in self._stages:
            name = "latent" if "latent" in inputs else "mel"
            return self._in_windows("audio", inputs, inputs[name].shape[1])
        count, sizes = inputs["ids"].shape[1], self._stages["tokens"].sizes
        if count > sizes[-1]:
            raise VoiceError(
                f"{self.info.name} takes at most {sizes[-1]} tokens at once, and a sentence has "
                f"{count}. Split the sentence, or use an export without --fixed-shapes."
            )
        tokens = self._run("tokens", min(size for size in sizes if size >= count), inputs)
        frames = self._in_windows("frames", inputs | tokens, max(int(tokens["durations"].sum()), 1))
        return frames | {"durations": tokens["durations"][:, :count]}

    def _in_windows(self, name: str, values: Arrays, count: int) -> Arrays:
        """Run a stage over `count` frames, and join what is kept of each window."""
        stage, kept = self._stages[name], list[Arrays]()
        sequences = [key for key, tensor in stage.outputs.items() if tensor.is_sequence]
        step = self.info.features.hop if name == "audio" else 1
        for left, size, start, end in windows(count, stage.sizes, stage.context_frames):
            place = {"start": left, "length": min(size, count - left)}
            given = values | {key: np.array([value], np.int32) for key, value in place.items()}
            outputs = self._run(name, size, given, left)
            own = slice((start - left) * step, (end - left) * step)
            kept.append({key: outputs[key][:, own] for key in sequences})
        return outputs | {key: np.concatenate([each[key] for each in kept], 1) for key in sequences}

    def _run(self, name: str, size: int, values: Arrays, left: int = 0) -> Arrays:
        """Run one size of a stage. Sequences are read from `left` on, and padded with zeros."""
        inputs = {}
        for key, tensor in self._stages[name].inputs.items():
            inputs[key] = value = values[key]
            if tensor.is_sequence:
                part = value[:, left : left + size]
                inputs[key] = np.zeros((1, size, *value.shape[2:]), value.dtype)
                inputs[key][:, : part.shape[1]] = part
        return self._file.run(stage_signature(name, size), inputs)
