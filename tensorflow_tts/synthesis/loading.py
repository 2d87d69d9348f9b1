"""Finding the models that a path stands for, and choosing the back end for each."""

import logging
from dataclasses import dataclass, fields
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import InputError, StoredError, VoiceError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.store.export import MANIFEST, Graph, Manifest, config_crc32, weights_crc32
from tensorflow_tts.store.locating import BUNDLED, enclosing_run, expand_bundled, model_folder
from tensorflow_tts.store.metadata import MODEL_FORMAT, read_metadata
from tensorflow_tts.synthesis.backend import (
    Backend,
    ModelInfo,
    Vocabulary,
    check_features,
    not_acoustic,
)
from tensorflow_tts.synthesis.forking import check_tensorflow_process

GRIFFIN_LIM = "griffin-lim"
_ROLES = ("acoustic", "vocoder")
_MODEL_FILES = ("config.yaml", "model.safetensors")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelSource:
    """A stored model, described without loading it, so that mistakes are answered at once.

    Attributes:
        vocabulary: None for an exported vocoder. Every model folder has one.
        info: Set for an export. A model folder's is known only once it is built.
    """

    path: Path
    runtime: Literal["keras", "tflite", "savedmodel"]
    features: Features
    vocabulary: Vocabulary | None
    info: ModelInfo | None = None

    def files(self) -> list[Path]:
        """Return the files that `open` and `find_voice` read."""
        if self.runtime == "keras":
            return [self.path / name for name in _MODEL_FILES]
        return [self.path.with_name(MANIFEST), self.path, *self.path.rglob("*")]

    def open(self) -> Backend:
        """Load the model, without the libraries' start-up lines."""
        with silenced_stderr(InputError):
            if self.info and self.runtime == "tflite":
                from tensorflow_tts.synthesis.litert import LiteRTBackend

                return LiteRTBackend(self.path, self.info)
            require_tensorflow(str(self.path))
            check_tensorflow_process(str(self.path))
            from tensorflow_tts.modeling.backend import KerasBackend, SavedModelBackend

            if self.info:
                return SavedModelBackend(self.path, self.info)
            return KerasBackend.load(self.path)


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
        voice: A voice, run, model or export, or None for the bundled voice. A lone vocoder is
            returned in first place.
        vocoder: One of those that holds a vocoder to use in place of the voice's own,
            or `GRIFFIN_LIM`.
        exports: Whether exports count. A voice's `tflite/` then stands for the models that it
            was made from.
    """
    first, *others = _sources(BUNDLED if voice is None else Path(voice), exports)
    if vocoder is not None:
        others = [] if str(vocoder) == GRIFFIN_LIM else _sources(Path(vocoder), exports)
    if not others:
        return first, None
    if first.vocabulary is None:
        raise not_acoustic(str(first.path))
    second = others[-1]
    check_features(str(first.path), first.features, str(second.path), second.features)
    return first, second


def _sources(path: Path, exports: bool) -> list[ModelSource]:
    """Return the one or two models at a path, the acoustic one first."""
    path = expand_bundled(path)
    folder = path.parent if path.is_file() else path
    if (folder / MANIFEST).is_file():
        if not exports:
            raise StoredError(f"{path} is an export. Give the model that it was made from.")
        return list(_exported(folder, Manifest.read(folder)).values())
    if model := model_folder(path):
        return [_stored(model)]
    if exports and (path / "tflite" / MANIFEST).is_file():
        return _current(path)
    if models := [model for role in _ROLES if (model := model_folder(path / role))]:
        return [_stored(model) for model in models]
    if enclosing_run(path):
        raise StoredError(f"The run {path} has no model yet. Train it to its first checkpoint.")
    if not path.exists():
        raise StoredError(f"{path} does not exist. Check the path.")
    raise StoredError(
        f"{path} is not a voice, run, model or export. "
        "Give a folder that make-voice, train or export has finished writing."
    )


def _stored(folder: Path) -> ModelSource:
    config = folder / "config.yaml"
    data = read_metadata(config, "model", MODEL_FORMAT)
    features = from_dict(Features, data.get("features"), str(config), "features")
    words = {field.name: data[field.name] for field in fields(Vocabulary) if field.name in data}
    return ModelSource(folder, "keras", features, from_dict(Vocabulary, words, str(config)))


def _exported(folder: Path, manifest: Manifest) -> dict[str, ModelSource]:
    """Return an export's models by their roles."""
    sources = {}
    for role in _ROLES:
        if graph := getattr(manifest, role):
            info = manifest.info(graph, folder)
            path = folder / graph.file
            sources[role] = ModelSource(
                path, manifest.runtime, info.features, info.vocabulary, info
            )
    if not sources:
        raise StoredError(f"{folder / MANIFEST} names no model. Export again.")
    return sources


def _current(voice: Path) -> list[ModelSource]:
    """Return the models of a voice's `tflite/`, or the voice's own where those have changed."""
    export = voice / "tflite"
    manifest = Manifest.read(export)
    sources = _exported(export, manifest)
    for role in _ROLES:
        folder = voice / role
        if not all((folder / name).is_file() for name in _MODEL_FILES):
            continue
        graph = getattr(manifest, role)
        if graph is None or not _was_made_from(graph, sources[role].vocabulary, folder):
            sources[role] = _stored(folder)
            _log.warning(
                f"{export} was not made from the present {folder}, so that model runs on "
                "TensorFlow, which starts slowly. "
                f"Renew the export with `tensorflow-tts export {voice} {export}`."
            )
    return [sources[role] for role in _ROLES if role in sources]


def _was_made_from(graph: Graph, vocabulary: Vocabulary | None, model: Path) -> bool:
    """Compare content, since the times of files do not survive zip or git."""
    if graph.source_crc32 != weights_crc32(model):
        return False
    if graph.config_crc32 is not None:
        return graph.config_crc32 == config_crc32(model)
    # An export without that checksum still repeats the part of the config that people edit.
    return vocabulary is None or vocabulary == _stored(model).vocabulary
