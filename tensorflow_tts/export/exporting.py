"""`export`: from model folders to a folder that runs without them."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, cast

from tensorflow_tts.core.errors import InputError, RunError, SettingsError, VoiceError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import install, staging_folder
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.export.destination import earlier_files
from tensorflow_tts.export.text_kit import write_text_kit
from tensorflow_tts.store.export import Graph, Manifest, config_crc32, weights_crc32
from tensorflow_tts.synthesis.backend import check_pair
from tensorflow_tts.synthesis.loading import ModelSource, find_voice, require_tensorflow

if TYPE_CHECKING:
    from tensorflow_tts.modeling.backend import KerasBackend

Runtime = Literal["tflite", "savedmodel"]
FORMATS = ("tflite", "savedmodel")
QUANTIZATIONS = ("float16", "int8")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExportedModel:
    """One model of an export, and what its self-check measured on the mel or the audio.

    Attributes:
        size: Bytes on disk.
        error: The largest difference from the source model in one value.
        relative_error: The root mean square difference, over the signal's standard deviation.
        speed: Seconds of speech made in a second, on this machine.
    """

    path: Path
    quantize: str | None
    size: int
    error: float
    relative_error: float
    speed: float


@dataclass(frozen=True)
class Exported:
    """An export's folder and its models, the acoustic one first."""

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
    out, sources = Path(out), find_voice(model, vocoder, exports=False)
    earlier_files(out)
    with staging_folder(out) as stage:
        models = _write_export(sources, stage, cast(Runtime, format), quantize)
        install(stage, out, earlier_files(out))
    return Exported(out, tuple(replace(each, path=out / each.path.name) for each in models))


def _write_export(
    sources: tuple[ModelSource, ModelSource | None],
    folder: Path,
    runtime: Runtime,
    quantize: str | None,
) -> list[ExportedModel]:
    require_tensorflow("Exporting")
    with silenced_stderr():
        from tensorflow_tts.layers.conv_ops import on_cpu

    # Recent GPUs round a product's inputs to TF32, which is far more than the self-check allows.
    with on_cpu():
        # With exports ruled out, every source is a model folder, which Keras runs.
        models = [(cast("KerasBackend", found.open()), found.path) for found in sources if found]
        if len(models) > 1:
            check_pair(*(source.info for source, _ in models))
        features = sources[0].features
        manifest = Manifest(runtime, features.sample_rate, features)
        # Eight bits are audible in a waveform, so they must be asked of a vocoder by itself.
        precisions = quantize, quantize and "float16"
        reports = []
        for (source, stored), precision in zip(models, precisions, strict=False):
            role = "acoustic" if source.info.vocabulary else "vocoder"
            _log.info(f"Exporting {source.info.name} and checking the result.")
            path = folder / (f"{role}.tflite" if runtime == "tflite" else role)
            with silenced_stderr(InputError, RunError):
                graph, report = _write_model(source, stored, path, runtime, precision)
            reports.append(report)
            manifest = _with_graph(manifest, source, graph, folder)
    manifest.write(folder)
    return reports


def _check_options(format: str, quantize: str | None) -> None:
    if format not in FORMATS:
        raise SettingsError(f"--format cannot be {format!r}. {suggest(str(format), FORMATS)}")
    if quantize is not None and quantize not in QUANTIZATIONS:
        hint = suggest(str(quantize), QUANTIZATIONS)
        raise SettingsError(f"--quantize cannot be {quantize!r}. {hint}")
    if quantize and format != "tflite":
        raise VoiceError("Only TFLite is quantised. Use --format tflite, or leave out --quantize.")


def _write_model(
    source: "KerasBackend", folder: Path, path: Path, runtime: Runtime, quantize: str | None
) -> tuple[Graph, ExportedModel]:
    # These import TensorFlow, which a mistake in the arguments should not have to wait for.
    from tensorflow_tts.export.checking import check_export
    from tensorflow_tts.export.graphs import write_saved_model, write_tflite

    if runtime == "tflite":
        write_tflite(source, path, quantize)
    else:
        write_saved_model(source, path)
    info = source.info
    written = ModelSource(
        path, runtime, info.features, info.vocabulary, replace(info, name=path.name)
    )
    check = check_export(source, written.open(), quantize)
    graph = Graph(
        file=path.name,
        architecture=source.model.architecture,
        inputs=info.inputs,
        outputs=info.outputs,
        source_crc32=weights_crc32(folder) or 0,
        config_crc32=config_crc32(folder),
        quantize=quantize,
        context_frames=info.context_frames,
        controls=info.controls,
    )
    size = sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
    return graph, ExportedModel(
        path, quantize, size, check.error, check.relative_error, check.speed
    )


def _with_graph(manifest: Manifest, source: "KerasBackend", graph: Graph, stage: Path) -> Manifest:
    vocabulary = source.info.vocabulary
    if vocabulary is None:
        return replace(manifest, vocoder=graph)
    rules, examples = write_text_kit(vocabulary, stage)
    return replace(
        manifest,
        acoustic=graph,
        speakers=vocabulary.speakers,
        speaker_embeddings=vocabulary.speaker_embeddings,
        symbols=vocabulary.symbols,
        text=vocabulary.text,
        rules=rules,
        examples=examples,
    )
