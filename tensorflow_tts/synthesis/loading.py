"""Finding the models that a path stands for, and choosing the back end for each."""

import logging
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from tensorflow_tts.core.errors import InputError, StoredError, VoiceError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.startup import import_tensorflow
from tensorflow_tts.store.export import MANIFEST, Graph, Manifest, Runtime, Stage
from tensorflow_tts.store.locating import (
    BUNDLED,
    VOICE_PARTS,
    enclosing_run,
    expand_name,
    model_folder,
    pretrained_name,
    shadowing_note,
)
from tensorflow_tts.store.model import MODEL_FILES, Role, StoredModel
from tensorflow_tts.synthesis.backend import Backend, ModelInfo, check_pair
from tensorflow_tts.synthesis.forking import ForkGuard, check_tensorflow_process

GRIFFIN_LIM = "griffin-lim"

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ExportedGraph(ModelInfo):
    """One model of an export: a TFLite or ONNX file, or a SavedModel folder."""

    path: Path
    runtime: Runtime
    stages: dict[str, Stage]

    def files(self) -> list[Path]:
        """Return the files that the model is read from."""
        return [self.path.with_name(MANIFEST), self.path, *self.path.rglob("*")]


# A model that is described but not yet loaded, so that mistakes are answered at once.
ModelSource = StoredModel | ExportedGraph


def open_models(
    acoustic: ModelSource, vocoder: ModelSource | None
) -> tuple[Backend, Backend | None]:
    """Load a voice's models, and say so if Griffin-Lim stands in for a vocoder."""
    sources = filter(None, (acoustic, vocoder))
    first, *others = (backend for source in sources for backend in open_backends(source))
    if not others and acoustic.role == "acoustic":
        _log.info("Using Griffin-Lim in place of a trained vocoder.")
    return first, others[0] if others else None


def open_backends(source: ModelSource) -> list[Backend]:
    """Load a model, without the libraries' start-up lines. An end-to-end model gives two."""
    with silenced_stderr(InputError):
        if isinstance(source, ExportedGraph) and source.stages:
            from tensorflow_tts.synthesis.fixed_shapes import FixedShapeBackend

            return [FixedShapeBackend(source.path, source, source.stages)]
        if isinstance(source, ExportedGraph) and source.runtime == "tflite":
            from tensorflow_tts.synthesis.litert import LiteRTBackend

            return [LiteRTBackend(source.path, source)]
        if isinstance(source, ExportedGraph) and source.runtime == "onnx":
            from tensorflow_tts.synthesis.onnx_runtime import OnnxBackend

            return [OnnxBackend(source.path, source)]
        require_tensorflow(str(source.path))
        check_tensorflow_process(str(source.path))
        import_tensorflow()
        from tensorflow_tts.modeling.backend import KerasBackend
        from tensorflow_tts.modeling.saved_model_backend import SavedModelBackend

        if isinstance(source, ExportedGraph):
            return [ForkGuard(SavedModelBackend(source.path, source))]
        return [ForkGuard(backend) for backend in KerasBackend.load(source.path)]


def require_tensorflow(needed_by: str) -> None:
    """Refuse work that the small install cannot do."""
    if find_spec("tensorflow") is None:
        raise VoiceError(
            f"{needed_by} needs TensorFlow, which is not installed. "
            "Use a TFLite export, or install tensorflow-tts with its dependencies."
        )


def find_voice(
    voice: PathLike | None, vocoder: PathLike | None = None, *, exports: bool = True
) -> tuple[ModelSource, ModelSource | None]:
    """Return the model that `voice` stands for, and its vocoder unless that is Griffin-Lim.

    Args:
        voice: A voice, run, model or export, a pretrained voice's name, or None for the bundled
            voice. A lone vocoder is returned in first place.
        vocoder: One of those that holds a vocoder to use in place of the voice's own,
            or `GRIFFIN_LIM`.
        exports: Whether exports count. A voice's `tflite/` then stands for the models that it
            was made from.
    """
    first, *others = find_sources(BUNDLED if voice is None else Path(voice), exports)
    if vocoder is not None and first.role == "end_to_end":
        raise VoiceError(
            f"{voice} is an end-to-end voice, which makes audio without a vocoder. "
            "Leave out --vocoder."
        )
    if vocoder is not None:
        others = [] if str(vocoder) == GRIFFIN_LIM else find_sources(Path(vocoder), exports)
        if others and others[0].role == "end_to_end":
            raise VoiceError(
                f"{vocoder} is an end-to-end voice, whose decoder fits no other model. "
                "Give it as --voice, or give --vocoder a model such as mb-melgan."
            )
    if not others:
        return first, None
    check_pair(first, others[-1])
    return first, others[-1]


def find_sources(path: Path, exports: bool = True) -> list[ModelSource]:
    """Return the one or two models at a path, the acoustic one first."""
    is_pretrained, path = pretrained_name(path) is not None, expand_name(path)
    if exports and is_pretrained and (path / "tflite").is_dir():
        # The cache has checked its files, so the model need not be read to compare it.
        path /= "tflite"
    folder = path.parent if path.is_file() else path
    if (folder / MANIFEST).is_file():
        if not exports:
            raise StoredError(f"{path} is an export. Give the model that it was made from.")
        return list(_exported(folder, Manifest.read(folder)).values())
    if model := model_folder(path):
        return [StoredModel.open(model)]
    if exports and (path / "tflite" / MANIFEST).is_file():
        return _up_to_date(path)
    if models := [model for role in VOICE_PARTS if (model := model_folder(path / role))]:
        return [StoredModel.open(model) for model in models]
    if enclosing_run(path):
        raise StoredError(f"The run {path} has no model yet. Train it to its first checkpoint.")
    if not path.exists():
        raise StoredError(f"{path} does not exist. Check the path.")
    raise StoredError(
        f"{path} is not a voice, run, model or export. "
        "Give a folder that make-voice, train or export has finished writing."
        + shadowing_note(path)
    )


def _exported(folder: Path, manifest: Manifest) -> dict[str, ModelSource]:
    """Return an export's models by their roles."""
    if manifest.runtime == "piper":
        raise VoiceError(
            f"{folder} is an export for Piper and sherpa-onnx. "
            "Give the voice that it was made from, or an export in another format."
        )
    if not manifest.graphs:
        raise StoredError(f"{folder / MANIFEST} names no model. Export again.")
    graphs = manifest.graphs.items()
    return {role: exported_graph(folder, manifest, role, graph) for role, graph in graphs}


def exported_graph(folder: Path, manifest: Manifest, role: Role, graph: Graph) -> ExportedGraph:
    """Describe one graph of the export in a folder."""
    return ExportedGraph(
        name=str(folder / graph.file),
        role=role,
        features=manifest.features,
        inputs=graph.inputs,
        outputs=graph.outputs,
        vocabulary=None if role == "vocoder" else manifest.vocabulary,
        context_frames=graph.context_frames,
        controls=graph.controls,
        window_sizes=graph.stages["audio"].sizes if "audio" in graph.stages else (),
        path=folder / graph.file,
        runtime=manifest.runtime,
        stages=graph.stages,
    )


def _up_to_date(voice: Path) -> list[ModelSource]:
    """Return the models of a voice's `tflite/`, or the voice's own where those have changed."""
    export = voice / "tflite"
    manifest = Manifest.read(export)
    sources = _exported(export, manifest)
    for role in VOICE_PARTS:
        folder = voice / role
        has_model = all((folder / name).is_file() for name in MODEL_FILES)
        if has_model and not manifest.was_made_from(role, folder):
            if "end_to_end" in (role, *sources):
                # An end-to-end model's two graphs are of no use with anything else.
                sources.clear()
            sources[role] = StoredModel.open(folder)
            _log.warning(
                f"{export} was not made from the present {folder}, so that model runs on "
                "TensorFlow, which starts slowly. "
                f"Renew the export with `tensorflow-tts export {voice} {export}`."
            )
    return [sources[role] for role in VOICE_PARTS if role in sources]
