"""What `make_voice` starts each model from."""

import itertools
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import SettingsError, StoredError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.locating import BUNDLED, model_folder
from tensorflow_tts.corpus.base_model import BaseModel
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.preprocessing.dump import Dump
from tensorflow_tts.text.frontends import make_frontend

SCRATCH = "scratch"

_SMALL_MINUTES = 30
# About forty passes over the corpus.
_STEPS_A_MINUTE, _LEAST_STEPS = 90, 200

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Bases:
    """The voice to compare with, and the model folders to fine-tune. None is from scratch."""

    voice: Path | None = None
    acoustic: Path | None = None
    vocoder: Path | None = None


def named_bases(base: PathLike, voice: Path) -> Bases:
    """Return the models of what `--from` names."""
    if str(base) == SCRATCH:
        return Bases()
    acoustic = BaseModel.open(base)
    if acoustic.text is None:
        raise SettingsError(f"{base} is a vocoder. Give --from a voice or an acoustic model.")
    if acoustic.path.resolve().is_relative_to(voice.resolve()):
        raise StoredError(f"{base} would be written over. Name a new folder for the tuned voice.")
    return Bases(Path(base), acoustic.path, model_folder(Path(base) / "vocoder"))


def default_bases(settings: PrepareSettings, training: Mapping[str, Any]) -> Bases:
    """Use as much of the bundled voice as fits the corpus and the settings."""
    bundled = BaseModel.open(BUNDLED)
    if settings.features != bundled.features:
        log.info("Starting from scratch, because the features are not the bundled voice's.")
        return Bases()
    if any(key.split(".")[0] == "model" for key in training):
        log.info("Starting the acoustic model from scratch, because its architecture is changed.")
    elif bundled.text and make_frontend(settings.text).settings.frontend != bundled.text.frontend:
        log.info("Starting the acoustic model from scratch: the bundled one reads only English.")
    else:
        return Bases(BUNDLED, BUNDLED / "acoustic", BUNDLED / "vocoder")
    # A vocoder knows no language.
    return Bases(vocoder=BUNDLED / "vocoder")


def going_on(voice: Path, bases: Bases) -> Bases:
    """Prefer what earlier calls have trained. A new run then has a whole schedule of its own."""
    acoustic = earlier_model(voice, "acoustic")
    if acoustic is None:
        return bases
    log.info("Going on from %s.", acoustic)
    before = voice if model_folder(voice / "acoustic") else bases.voice
    return Bases(before, acoustic, earlier_model(voice, "vocoder") or bases.vocoder)


def earlier_model(voice: Path, role: str) -> Path | None:
    """Return the model of the last run for a role that has one."""
    runs = itertools.takewhile(Path.exists, _runs(voice, role))
    return next(filter(None, map(model_folder, reversed(list(runs)))), None)


def new_run(voice: Path, role: str) -> Path:
    """Return a folder for the next run of a role."""
    return next(run for run in _runs(voice, role) if not run.exists())


def _runs(voice: Path, role: str) -> Iterator[Path]:
    return (voice / "work" / f"{role}-{number}" for number in itertools.count(1))


def tuning_changes(base: Path, dump: Dump) -> dict[str, Any]:
    """Keep a model from unlearning speech on a corpus that is small enough to learn by heart.

    A few minutes hold too few of a language's sounds in context. The encoder would forget the
    others, so it is held, and the rest is stopped while it still gains on held-out clips.
    """
    seconds = sum(clip.frames for clip in dump.split("train")) * dump.info.features.frame_seconds
    model, text = BaseModel.open(base), dump.info.text
    known = model.text and (model.text.frontend, model.text.language) == (
        text.frontend,
        text.language,
    )
    if (
        seconds > 60 * _SMALL_MINUTES
        or not known
        or not set(dump.info.symbols) <= set(model.symbols)
    ):
        return {}
    steps = max(_LEAST_STEPS, round(_STEPS_A_MINUTE * seconds / 60))
    return {"train.freeze": ["text"], "train.steps": steps, "train.validate_every": 100}


def vocoder_changes(features: Features) -> dict[str, Any]:
    """Fit the source-filter preset to any hop and window."""
    frames = max(32, -(-4 * max(features.window, 1024) // features.hop))
    return {"model.filters_per_frame": 2 - features.hop % 2, "data.segment_frames": frames}
