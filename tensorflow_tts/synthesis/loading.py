"""Finding the models that a path stands for, and choosing the back end for each."""

import logging
from dataclasses import dataclass, fields
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import InputError, StoredError, VoiceError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.locating import BUNDLED, enclosing_run, expand_bundled, model_folder
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.core.stored import MODEL_FORMAT, read_metadata
from tensorflow_tts.synthesis.backend import (
    Backend,
    ModelInfo,
    Vocabulary,
    check_features,
    not_acoustic,
)
from tensorflow_tts.synthesis.exported import MANIFEST, Graph, Manifest, weights_crc32

GRIFFIN_LIM = "griffin-lim"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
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

    def open(self) -> Backend:
        """Load the model, without the libraries' start-up lines."""
        with silenced_stderr(InputError):
            if self.info and self.runtime == "tflite":
                from tensorflow_tts.synthesis.litert import LiteRTBackend

                return LiteRTBackend(self.path, self.info)
            require_tensorflow(str(self.path))
            from tensorflow_tts.models.backend import KerasBackend, SavedModelBackend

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
) -> tuple[Source, Source | None]:
    """Return the model that `voice` stands for, and its vocoder unless that is Griffin-Lim.

    Args:
        voice: A voice, run, model or export, or None for the bundled voice. A lone vocoder is
            returned in first place.
        vocoder: One of those that holds a vocoder to use in place of the voice's own,
            or `GRIFFIN_LIM`.
        exports: Whether exports count. A voice's `tflite/` is then preferred to its models.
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


def _sources(path: Path, exports: bool) -> list[Source]:
    """Return the one or two models at a path, the acoustic one first."""
    path = expand_bundled(path)
    folder = path.parent if path.is_file() else path
    if (folder / MANIFEST).is_file():
        if not exports:
            raise StoredError(f"{path} is an export. Give the model that it was made from.")
        return _exported(folder)
    if model := model_folder(path):
        return [_stored(model)]
    models = [model for role in ("acoustic", "vocoder") if (model := model_folder(path / role))]
    if exports and (path / "tflite" / MANIFEST).is_file():
        _warn_if_stale(path)
        return _exported(path / "tflite")
    if models:
        return [_stored(model) for model in models]
    if enclosing_run(path):
        raise StoredError(f"The run {path} has no model yet. Train it to its first checkpoint.")
    if not path.exists():
        raise StoredError(f"{path} does not exist. Check the path.")
    raise StoredError(
        f"{path} is not a voice, run, model or export. "
        "Give a folder that make-voice, train or export has finished writing."
    )


def _stored(folder: Path) -> Source:
    config = folder / "config.yaml"
    data = read_metadata(config, "model", MODEL_FORMAT)
    features = from_dict(Features, data.get("features"), str(config), "features")
    words = {field.name: data[field.name] for field in fields(Vocabulary) if field.name in data}
    return Source(folder, "keras", features, from_dict(Vocabulary, words, str(config)))


def _exported(folder: Path) -> list[Source]:
    manifest = Manifest.read(folder)

    def source(graph: Graph) -> Source:
        info = manifest.info(graph, folder)
        return Source(folder / graph.file, manifest.runtime, info.features, info.vocabulary, info)

    sources = [source(graph) for graph in (manifest.acoustic, manifest.vocoder) if graph]
    if not sources:
        raise StoredError(f"{folder / MANIFEST} names no model. Export again.")
    return sources


def _warn_if_stale(voice: Path) -> None:
    export = voice / "tflite"
    manifest = Manifest.read(export)
    for role, graph in (("acoustic", manifest.acoustic), ("vocoder", manifest.vocoder)):
        if weights_crc32(voice / role) not in (None, graph and graph.source_crc32):
            _log.warning(
                f"{export} is used, but was not made from the present {voice / role}. "
                f"Renew it with `tensorflow-tts export {voice} {export}`."
            )
