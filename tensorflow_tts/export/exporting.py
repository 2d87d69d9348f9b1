"""`export`: from model folders to a folder that runs without them."""

import pkgutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from tensorflow_tts.core.errors import SettingsError, VoiceError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import install, staging_folder
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.registry import EXPORT_FORMATS, FIXED_SHAPES, ExportFormat
from tensorflow_tts.core.startup import import_tensorflow
from tensorflow_tts.export.results import Exported, ExportedModel, Written
from tensorflow_tts.store.export import earlier_files
from tensorflow_tts.store.locating import check_not_pretrained
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.synthesis.forking import check_tensorflow_process
from tensorflow_tts.synthesis.loading import find_voice, require_tensorflow

QUANTIZATIONS = ("float16", "int8")


def export(
    model: PathLike,
    out: PathLike,
    *,
    format: str = "tflite",
    vocoder: PathLike | None = None,
    quantize: str | None = None,
    fixed_shapes: bool = False,
) -> Exported:
    """Write a voice or one model for use elsewhere, and check it against its source.

    Args:
        model: A voice, run or model folder. It may be a vocoder alone.
        out: A new or empty folder, or an earlier export to replace.
        format: `tflite`, `savedmodel`, `onnx` or `piper`.
        vocoder: A folder whose vocoder replaces the voice's own, or `"griffin-lim"` for none.
        quantize: `float16` or `int8`, for TFLite. `int8` leaves a voice's vocoder at `float16`.
        fixed_shapes: Give every tensor of a TFLite file a known shape, as `CompiledModel`, GPU
            delegates and LiteRT.js need.

    Raises:
        RunError: A model cannot be converted, or fails the check. `out` is left as it was.
    """
    chosen, out = _choose_format(format, quantize, fixed_shapes), Path(out)
    check_not_pretrained(out)
    # With exports ruled out, every source is a model folder.
    found = find_voice(model, vocoder, exports=False)
    sources = [cast(StoredModel, source) for source in found if source]
    if chosen.check:
        pkgutil.resolve_name(chosen.check)(sources)
    earlier_files(out)  # Refuses a folder that has another use.
    with staging_folder(out) as stage:
        written = _write(chosen, sources, stage, {"quantize": quantize} if quantize else {})
        written.manifest.write(stage)
        install(stage, out, earlier_files(out))

    def moved(model: ExportedModel) -> ExportedModel:
        return replace(model, path=out / model.path.name)

    version = moved(written.version) if written.version else None
    return Exported(out, tuple(map(moved, written.models)), version)


def _choose_format(format: str, quantize: str | None, fixed_shapes: bool) -> ExportFormat:
    if format not in (names := list(EXPORT_FORMATS)):
        raise SettingsError(f"--format cannot be {format!r}. {suggest(str(format), names)}")
    if quantize is not None and quantize not in QUANTIZATIONS:
        hint = suggest(str(quantize), QUANTIZATIONS)
        raise SettingsError(f"--quantize cannot be {quantize!r}. {hint}")
    if quantize and format != "tflite":
        raise VoiceError("Only TFLite is quantised. Use --format tflite, or leave out --quantize.")
    if fixed_shapes and format != "tflite":
        raise VoiceError(
            "Only TFLite has fixed shapes. Use --format tflite, or leave out --fixed-shapes."
        )
    chosen = FIXED_SHAPES if fixed_shapes else EXPORT_FORMATS[format]
    if missing := [name for name in chosen.libraries if find_spec(name) is None]:
        raise VoiceError(
            f"--format {format} needs {missing[0]}, which is not installed. "
            f'Run `pip install "tensorflow-tts[{chosen.extra}]"`.'
        )
    return chosen


def _write(
    chosen: ExportFormat, sources: list[StoredModel], folder: Path, options: dict[str, str]
) -> Written:
    require_tensorflow("Exporting")
    check_tensorflow_process("Exporting")
    # This imports TensorFlow, which a mistake in the arguments should not have to wait for.
    with silenced_stderr():
        import_tensorflow()
        from tensorflow_tts.layers.purpose import on_cpu

        write = pkgutil.resolve_name(chosen.writer)
    # Recent GPUs round a product's inputs to TF32, which is far more than the self-check allows.
    with on_cpu():
        return cast(Written, write(sources, folder, **options))
