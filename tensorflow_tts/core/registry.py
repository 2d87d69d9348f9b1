"""Architectures and export formats by name.

Other packages add architectures through the `tensorflow_tts.models` entry point.
"""

import functools
import pkgutil
from dataclasses import dataclass
from importlib import import_module, metadata, resources
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError, suggest

ENTRY_POINT_GROUP = "tensorflow_tts.models"
# The folders in `models/`. Each one's `__init__.py` lists its `ARCHITECTURES`.
FAMILIES = (
    "fastspeech",
    "tacotron",
    "glow_tts",
    "vits",
    "styletts2",
    "melgan",
    "hifigan",
    "parallel_wavegan",
    "source_filter",
)


@dataclass(frozen=True)
class Architecture:
    """Where an architecture's parts are. Classes are named, so that none is imported early.

    Attributes:
        model: The model class, as `package.module:Class`.
        trainer: Its trainer class, in the same form.
        presets: A folder of `<preset name>.yaml` files.
        fixed_shapes: Whether it can be exported with them. A text model must then be `Staged`, and
            a vocoder's layers must respect `real_frames`.
    """

    model: str
    trainer: str
    presets: Path
    fixed_shapes: bool = False

    @classmethod
    def in_package(
        cls, package: str, model: str, trainer: str, *, fixed_shapes: bool = False
    ) -> "Architecture":
        """Describe classes in a package's own modules, with presets in its `presets/` folder."""
        folder = Path(str(resources.files(package)))
        return cls(f"{package}.{model}", f"{package}.{trainer}", folder / "presets", fixed_shapes)

    def model_class(self) -> Any:
        """Import the model class."""
        return pkgutil.resolve_name(self.model)

    def trainer_class(self) -> Any:
        """Import the trainer class."""
        return pkgutil.resolve_name(self.trainer)


@dataclass(frozen=True)
class ExportFormat:
    """Where a format's functions are, as `package.module:function`.

    Attributes:
        writer: Takes the stored models and an empty folder, and returns what it has written.
        check: Takes the stored models, and refuses those that the format cannot hold. It runs
            before TensorFlow is imported.
        extra: The extra that installs its `libraries`.
    """

    writer: str
    check: str | None = None
    extra: str | None = None
    libraries: tuple[str, ...] = ()


_ONNX = ("onnx", "onnxruntime", "tf2onnx")
EXPORT_FORMATS = {
    "tflite": ExportFormat("tensorflow_tts.export.tflite:write"),
    "savedmodel": ExportFormat("tensorflow_tts.export.saved_model:write"),
    "onnx": ExportFormat("tensorflow_tts.export.onnx:write", extra="onnx", libraries=_ONNX),
    "piper": ExportFormat(
        "tensorflow_tts.export.piper:write",
        check="tensorflow_tts.export.refusals:check_piper",
        extra="onnx",
        libraries=_ONNX,
    ),
}
# What `--fixed-shapes` makes of the `tflite` format.
FIXED_SHAPES = ExportFormat(
    "tensorflow_tts.export.fixed_shapes:write",
    check="tensorflow_tts.export.refusals:check_fixed_shapes",
)


@functools.cache
def _built_in() -> dict[str, Architecture]:
    families = (import_module(f"tensorflow_tts.models.{name}") for name in FAMILIES)
    return {name: each for family in families for name, each in family.ARCHITECTURES.items()}


def architectures() -> dict[str, Architecture]:
    """Return every installed architecture."""
    added = {point.name: point.load() for point in metadata.entry_points(group=ENTRY_POINT_GROUP)}
    return added | _built_in()


def find_architecture(name: str, where: str) -> Architecture:
    """Return the architecture that a file names."""
    known = _built_in() if name in _built_in() else architectures()
    if name not in known:
        raise SettingsError(f"{where}: architecture {name!r} is unknown. {suggest(name, known)}")
    return known[name]


def legacy_training() -> Any:
    """Import the function that trains on the dumps and configs of TensorFlowTTS 1.8."""
    return pkgutil.resolve_name("tensorflow_tts.legacy.training:train_old_or_new")


def onnx_importer() -> Any:
    """Import the function that reads the ONNX voices of Piper and Kokoro."""
    return pkgutil.resolve_name("tensorflow_tts.importers.onnx_import:import_onnx")


def voice_installer() -> Any:
    """Import the function that downloads and converts a pretrained voice."""
    return pkgutil.resolve_name("tensorflow_tts.importers.installing:install_voice")


def presets() -> dict[str, Path]:
    """Return the file of every installed preset."""
    folders = dict.fromkeys(architecture.presets for architecture in architectures().values())
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.yaml"))}
