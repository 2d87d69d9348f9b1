"""Architectures by name. Other packages join through the `tensorflow_tts.models` entry point."""

import pkgutil
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError, suggest

ENTRY_POINT_GROUP = "tensorflow_tts.models"
_PRESETS = Path(__file__).parent.parent / "presets"


@dataclass(frozen=True)
class Architecture:
    """Where an architecture's parts are. Classes are named, so that none is imported early.

    Attributes:
        model: The model class, as `package.module:Class`.
        trainer: Its trainer class, in the same form.
        presets: A folder of `<preset name>.yaml` files.
    """

    model: str
    trainer: str
    presets: Path

    def model_class(self) -> Any:
        """Import the model class."""
        return pkgutil.resolve_name(self.model)

    def trainer_class(self) -> Any:
        """Import the trainer class."""
        return pkgutil.resolve_name(self.trainer)


_BUILT_IN = {
    name: Architecture(
        f"tensorflow_tts.models.{model}", f"tensorflow_tts.trainers.{trainer}", _PRESETS
    )
    for name, model, trainer in [
        ("fastspeech", "fastspeech:FastSpeech", "fastspeech:FastSpeechTrainer"),
        ("fastspeech2", "fastspeech2:FastSpeech2", "fastspeech:FastSpeech2Trainer"),
        ("speedyspeech", "speedyspeech:SpeedySpeech", "speedyspeech:SpeedySpeechTrainer"),
        ("glow-tts", "glow_tts:GlowTTS", "glow_tts:GlowTTSTrainer"),
        ("tacotron", "tacotron:Tacotron", "tacotron:TacotronTrainer"),
        ("tacotron2", "tacotron2:Tacotron2", "tacotron2:Tacotron2Trainer"),
        ("melgan", "melgan:MelGAN", "melgan:MelGANTrainer"),
        ("mb-melgan", "melgan:MultiBandMelGAN", "melgan:MultiBandMelGANTrainer"),
        ("source-filter", "source_filter:SourceFilter", "source_filter:SourceFilterTrainer"),
        ("hifigan", "hifigan:HiFiGAN", "hifigan:HiFiGANTrainer"),
        (
            "parallel-wavegan",
            "parallel_wavegan:ParallelWaveGAN",
            "parallel_wavegan:ParallelWaveGANTrainer",
        ),
    ]
}


def architectures() -> dict[str, Architecture]:
    """Return every installed architecture."""
    added = {point.name: point.load() for point in metadata.entry_points(group=ENTRY_POINT_GROUP)}
    return added | _BUILT_IN


def find_architecture(name: str, where: str) -> Architecture:
    """Return the architecture that a file names."""
    known = _BUILT_IN if name in _BUILT_IN else architectures()
    if name not in known:
        raise SettingsError(f"{where}: architecture {name!r} is unknown. {suggest(name, known)}")
    return known[name]


def presets() -> dict[str, Path]:
    """Return the file of every installed preset."""
    folders = dict.fromkeys(architecture.presets for architecture in architectures().values())
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.yaml"))}
