"""`export`: from model folders to a folder that runs without them."""

import logging
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

from tensorflow_tts.core.errors import InputError, RunError, SettingsError, VoiceError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import install, staging_folder
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.export.checking import Check, check_export
from tensorflow_tts.export.text_kit import write_text_kit
from tensorflow_tts.store.export import Graph, Manifest, Runtime, earlier_files
from tensorflow_tts.store.locating import check_not_pretrained
from tensorflow_tts.store.model import config_crc32, weights_crc32
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.loading import (
    ExportedGraph,
    ModelSource,
    find_voice,
    open_backends,
    require_tensorflow,
)

if TYPE_CHECKING:
    from tensorflow_tts.modeling.backend import KerasBackend

FORMATS = get_args(Runtime)
QUANTIZATIONS = ("float16", "int8")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExportedModel(Check):
    """One model of an export, with its size in bytes and what its self-check measured."""

    path: Path
    quantize: str | None
    size: int


@dataclass(frozen=True)
class Exported:
    """An export's folder and its models, in the order in which they run."""

    path: Path
    models: tuple[ExportedModel, ...]


def export(
    model: PathLike,
    out: PathLike,
    *,
    format: str = "tflite",
    vocoder: PathLike | None = None,
    quantize: str | None = None,
) -> Exported:
    """Write a voice or one model for use elsewhere, and check it against its source.

    Args:
        model: A voice, run or model folder. It may be a vocoder alone.
        out: A new or empty folder, or an earlier export to replace.
        format: `tflite` or `savedmodel`.
        vocoder: A folder whose vocoder replaces the voice's own, or `"griffin-lim"` for none.
        quantize: `float16` or `int8`, for TFLite. `int8` leaves a voice's vocoder at `float16`.

    Raises:
        RunError: A model cannot be converted, or fails the check. `out` is left as it was.
    """
    _check_options(format, quantize)
    out = Path(out)
    check_not_pretrained(out)
    sources = [source for source in find_voice(model, vocoder, exports=False) if source]
    earlier_files(out)  # Refuses a folder that has another use.
    with staging_folder(out) as stage:
        models = _write_export(sources, stage, cast(Runtime, format), quantize)
        install(stage, out, earlier_files(out))
    return Exported(out, tuple(replace(each, path=out / each.path.name) for each in models))


def _check_options(format: str, quantize: str | None) -> None:
    if format not in FORMATS:
        raise SettingsError(f"--format cannot be {format!r}. {suggest(str(format), FORMATS)}")
    if quantize is not None and quantize not in QUANTIZATIONS:
        hint = suggest(str(quantize), QUANTIZATIONS)
        raise SettingsError(f"--quantize cannot be {quantize!r}. {hint}")
    if quantize and format != "tflite":
        raise VoiceError("Only TFLite is quantised. Use --format tflite, or leave out --quantize.")


def _write_export(
    sources: list[ModelSource], folder: Path, runtime: Runtime, quantize: str | None
) -> list[ExportedModel]:
    require_tensorflow("Exporting")
    with silenced_stderr():
        from tensorflow_tts.layers.conv_ops import on_cpu

    reports = []
    content: dict[str, Any] = {}
    # Recent GPUs round a product's inputs to TF32, which is far more than the self-check allows.
    with on_cpu():
        # With exports ruled out, every source is a model folder, which Keras runs.
        graphs = [
            (source, cast("KerasBackend", backend))
            for source in sources
            for backend in open_backends(source)
        ]
        # Eight bits are audible in a waveform, so they must be asked of a vocoder by itself.
        precisions = quantize, quantize and "float16"
        for (source, backend), precision in zip(graphs, precisions, strict=False):
            whole = backend.part == source.role
            name = source.name if whole else f"the {backend.part} of {source.name}"
            _log.info(f"Exporting {name} and checking the result.")
            path = folder / (f"{backend.part}.tflite" if runtime == "tflite" else backend.part)
            encoder = graphs[0][1] if backend.part == "decoder" else None
            with silenced_stderr(InputError, RunError):
                reports.append(_write_model(backend, path, runtime, precision, encoder))
            content[backend.part] = Graph(
                file=path.name,
                architecture=backend.model.architecture,
                inputs=backend.info.inputs,
                outputs=backend.info.outputs,
                source_crc32=weights_crc32(source.path) or 0,
                config_crc32=config_crc32(source.path),
                quantize=precision,
                context_frames=backend.info.context_frames,
                controls=backend.info.controls,
            )
    if vocabulary := sources[0].vocabulary:
        content |= {each.name: getattr(vocabulary, each.name) for each in fields(Vocabulary)}
        content["rules"], content["examples"] = write_text_kit(vocabulary, folder)
    features = sources[0].features
    Manifest(runtime, features.sample_rate, features, **content).write(folder)
    return reports


def _write_model(
    source: "KerasBackend",
    path: Path,
    runtime: Runtime,
    quantize: str | None,
    encoder: "KerasBackend | None",
) -> ExportedModel:
    # This imports TensorFlow, which a mistake in the arguments should not have to wait for.
    from tensorflow_tts.export.graphs import write_saved_model, write_tflite

    if runtime == "tflite":
        write_tflite(source, path, quantize)
    else:
        write_saved_model(source, path)
    info = replace(source.info, name=path.name)
    (written,) = open_backends(ExportedGraph(**vars(info), path=path, runtime=runtime))
    check = check_export(source, written, quantize, encoder)
    size = sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
    return ExportedModel(**vars(check), path=path, quantize=quantize, size=size)
