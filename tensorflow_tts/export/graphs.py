"""What the writers share: each model's graphs, written, checked and described in turn."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import InputError, RunError
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.export.checking import LENGTHS, Check, check_export, loading_again
from tensorflow_tts.export.results import ExportedModel, Written
from tensorflow_tts.export.text_kit import write_text_kit
from tensorflow_tts.layers.purpose import Purpose
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.store.export import SIGNATURE, Graph, Manifest, Runtime, Stage
from tensorflow_tts.store.model import StoredModel, config_crc32, weights_crc32
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.loading import exported_graph, open_backends

# Writes one graph to a path, in a precision. With fixed shapes it returns the stages.
GraphWriter = Callable[[KerasBackend, Path, str | None], dict[str, Stage] | None]

_log = logging.getLogger(__name__)


@contextmanager
def announced(name: str) -> Iterator[None]:
    """Say what is being exported, and hide what the converters print meanwhile."""
    _log.info(f"Exporting {name} and checking the result.")
    with silenced_stderr(InputError, RunError):
        yield


def load_graphs(sources: list[StoredModel], purpose: Purpose) -> list[KerasBackend]:
    """Trace the one or two graphs of a voice, in the order in which they run."""
    with silenced_stderr(InputError):
        return [graph for source in sources for graph in KerasBackend.load(source.path, purpose)]


def write_graphs(
    sources: list[StoredModel],
    graphs: list[KerasBackend],
    folder: Path,
    *,
    runtime: Runtime,
    write: GraphWriter,
    quantize: str | None = None,
) -> Written:
    """Write and check a file or folder for each graph, and the files that describe text."""
    features, vocabulary = sources[0].features, sources[0].vocabulary
    manifest, models = Manifest(runtime, features.sample_rate, features), []
    content: dict[str, Any] = {}
    # Eight bits are audible in a waveform, so they must be asked of a vocoder by itself.
    precisions = quantize, quantize and "float16"
    for graph, source, precision in zip(
        graphs, (sources[0], sources[-1]), precisions, strict=False
    ):
        path = folder / (graph.part if runtime == "savedmodel" else f"{graph.part}.{runtime}")
        whole = graph.part == source.role
        with announced(source.name if whole else f"the {graph.part} of {source.name}"):
            stages = write(graph, path, precision) or {}
            content[graph.part] = described = Graph(
                file=path.name,
                architecture=source.architecture,
                inputs=graph.info.inputs,
                outputs=graph.info.outputs,
                source_crc32=weights_crc32(source.path) or 0,
                config_crc32=config_crc32(source.path),
                signature=None if stages else SIGNATURE,
                quantize=precision,
                context_frames=graph.info.context_frames,
                controls=graph.info.controls,
                stages=stages,
            )
            stored = exported_graph(folder, manifest, graph.info.role, described)
            with loading_again(source.name):
                (written,) = open_backends(stored)
            encoder = graphs[0] if graph.part == "decoder" else None
            check = check_export(graph, written, precision, encoder, _lengths(stages))
            models.append(report(path, check, precision))
    if vocabulary:
        content |= {each.name: getattr(vocabulary, each.name) for each in fields(Vocabulary)}
        content["rules"], content["examples"] = write_text_kit(vocabulary, folder)
    return Written(replace(manifest, **content), models)


def _lengths(stages: dict[str, Stage]) -> tuple[int, ...]:
    """Return lengths for the self-check that reach each size of a graph's first stage."""
    first = next(iter(stages.values()), None)
    return (3, *(size - 1 for size in first.sizes)) if first else LENGTHS


def report(path: Path, check: Check, quantize: str | None = None) -> ExportedModel:
    """Describe a file or folder that has passed its check."""
    size = sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
    return ExportedModel(**vars(check), path=path, quantize=quantize, size=size)
