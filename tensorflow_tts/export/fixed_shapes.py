"""TFLite with fixed shapes: each graph's file has a signature for each stage and size.

A text model is cut at its durations, so that tokens and frames are padded separately, and so that
a long sentence's frames can be made in windows. The signatures of a file share its weights.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import tensorflow as tf

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.export import tflite
from tensorflow_tts.export.graphs import write_graphs
from tensorflow_tts.export.results import Written
from tensorflow_tts.layers.durations import Timing
from tensorflow_tts.layers.fixed_window import real_frames
from tensorflow_tts.modeling.backend import KerasBackend, ModelFunction, describe_tensors
from tensorflow_tts.modeling.base import Model
from tensorflow_tts.modeling.folder import load_model
from tensorflow_tts.modeling.stages import Staged, StagedEndToEnd, Tensors
from tensorflow_tts.store.export import Stage, Tensor, stage_signature
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.synthesis.chunking import MAX_TOKENS
from tensorflow_tts.text.frontends import frontend_class

_FRAME_SIZES = (128, 256, 384, 512)
# Attention needs a whole sentence. The slowest speech that synthesis asks for has 40 tokens at a
# tenth of the speed, which fits if a token normally lasts up to ten frames.
_WHOLE_SENTENCE_SIZES = (*_FRAME_SIZES, 768, 1024, 2048, 4096)
# The frames that the smallest window of audio keeps at least, which is a stream's first chunk.
_FIRST_CHUNK = 32
_INDEX = Tensor("int32", (1,))


@dataclass(frozen=True)
class _Traced:
    """A stage, and its function at each size."""

    stage: Stage
    functions: dict[int, Any]


def write(sources: list[StoredModel], folder: Path, quantize: str | None = None) -> Written:
    """Write TFLite files in which every tensor has a known shape."""
    graphs = []
    with silenced_stderr(InputError):
        for source in sources:
            model = load_model(source.path)
            for part in _parts(model):
                graphs.append(KerasBackend(model, source.name, part=part, purpose="tflite"))
    return write_graphs(
        sources, graphs, folder, runtime="tflite", write=write_stages, quantize=quantize
    )


def token_sizes(model: Model) -> Sequence[int]:
    """Return sizes up to that of the longest utterance, with room for its punctuation."""
    frontend = frontend_class(model.spec.text)
    longest = MAX_TOKENS * frontend.symbols_per_sound * (1 + len(frontend.blank))
    smallest = 16 * math.ceil(1.25 * longest / 128)
    return [smallest << step for step in range(4)]


def frame_sizes(context: int | None) -> Sequence[int]:
    """Return sizes up to one that is mostly not context."""
    sizes = list(_WHOLE_SENTENCE_SIZES if context is None else _FRAME_SIZES)
    while sizes[-1] < 6 * (context or 0):
        sizes.append(2 * sizes[-1])
    return sizes


def audio_sizes(context: int) -> Sequence[int]:
    """Return a size for a stream's first chunk, and two that spend less on overlap."""
    smallest = 16 * math.ceil((_FIRST_CHUNK + 2 * context) / 16)
    return [smallest << step for step in range(3)]


def write_stages(graph: KerasBackend, path: Path, quantize: str | None) -> dict[str, Stage]:
    """Write one graph's file, and return the description of its stages."""
    traced = _trace_audio(graph) if graph.info.role == "vocoder" else _trace_text(graph)
    signatures = {
        stage_signature(name, size): function
        for name, each in traced.items()
        for size, function in each.functions.items()
    }
    path.write_bytes(tflite.convert(signatures, graph.info.name, quantize))
    return {name: each.stage for name, each in traced.items()}


def _parts(model: Model) -> list[ModelFunction]:
    """Return a model's parts, an end-to-end model's cut where its audio stage begins."""
    parts = ModelFunction.all_of(model)
    if not isinstance(model, StagedEndToEnd):
        return parts
    specs = {name: spec for name, spec in parts[1].specs.items() if name != "margins"}
    decoder = ModelFunction("decoder", model.infer_audio, specs, model.audio_context)
    return [replace(parts[0], infer=model.infer_stages, tolerances=model.frame_tolerances), decoder]


def _trace_text(graph: KerasBackend) -> dict[str, _Traced]:
    model, info, sizes = graph.model, graph.info, token_sizes(graph.model)
    assert isinstance(model, Staged)

    def tokens(size: int, **inputs: tf.Tensor) -> Tensors:
        # Every size gives as many rows as the largest, so that the next stage need take no other.
        more = [[0, 0], [0, sizes[-1] - size], [0, 0]]
        outputs = model.infer_tokens(**inputs)
        return {name: tf.pad(value, more[: value.shape.rank]) for name, value in outputs.items()}

    def frames(size: int, durations: tf.Tensor, start: tf.Tensor, **values: tf.Tensor) -> Tensors:
        return model.infer_frames(Timing.of(durations, size, start), **values)

    first = _trace(tokens, sizes, info.inputs)
    given = model.frame_arguments(info.inputs | first.stage.outputs)
    inputs = {"durations": first.stage.outputs["durations"], **given, "start": _INDEX}
    outputs = {name: tensor for name, tensor in info.outputs.items() if name != "durations"}
    context = model.frame_context
    second = _trace(frames, frame_sizes(context), inputs, outputs, context)
    return {"tokens": first, "frames": second}


def _trace_audio(graph: KerasBackend) -> dict[str, _Traced]:
    def audio(size: int, length: tf.Tensor, **inputs: tf.Tensor) -> Tensors:
        with real_frames(length, size):
            return graph.definition.infer(**inputs)

    info, context = graph.info, graph.info.context_frames or 0
    inputs = info.inputs | {"length": _INDEX}
    return {"audio": _trace(audio, audio_sizes(context), inputs, info.outputs, context)}


def _trace(
    function: Callable[..., Tensors],
    sizes: Sequence[int],
    inputs: dict[str, Tensor],
    outputs: dict[str, Tensor] | None = None,
    context: int | None = None,
) -> _Traced:
    """Trace a function of a size and of the inputs, with that size for their free lengths."""
    functions = {}
    for size in sizes:
        specs = {
            name: tf.TensorSpec([each or size for each in tensor.shape], tensor.dtype, name)
            for name, tensor in inputs.items()
        }
        functions[size] = ModelFunction("stage", partial(function, size), specs).trace("tflite")
    outputs = outputs or describe_tensors(functions[sizes[-1]].structured_outputs)
    return _Traced(Stage(tuple(sizes), inputs, outputs, context), functions)
