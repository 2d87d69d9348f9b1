"""`make_voice`: preprocess, train, export and score."""

import importlib
import logging
import math
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError, StoredError, TextError, listing
from tensorflow_tts.core.files import PathLike, atomic_folder, claimed
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import merge
from tensorflow_tts.corpus.base_model import BaseModel
from tensorflow_tts.corpus.settings import load_settings
from tensorflow_tts.evaluation import evaluate
from tensorflow_tts.evaluation.scores import Evaluation
from tensorflow_tts.export import export
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.preprocessing.dump import Dump
from tensorflow_tts.synthesis import say
from tensorflow_tts.workflows.extraction import extract
from tensorflow_tts.workflows.voice_plan import (
    Bases,
    default_bases,
    earlier_model,
    going_on,
    named_bases,
    new_run,
    tuning_changes,
    vocoder_changes,
)

log = logging.getLogger(__name__)

_TRAINING_SECTIONS = ("model", "data", "train", "loss")
# The acoustic model's share of the time, when it is tuned and when it starts from nothing.
_TUNING_SHARE, _SCRATCH_SHARE = 0.5, 0.75
# Kept back for the export, the samples and the scores.
_CLOSING_MINUTES = 0.6
_LEAST_MINUTES = 0.01
_VOCODER = "source-filter"
_MAX_BASE_SPEAKERS = 4
# Spectral losses alone would soon blur a vocoder that has only minutes to learn.
_TUNED_VOCODER: dict[str, Any] = {"train.discriminator_warmup": 150}


@dataclass(frozen=True)
class MadeVoice:
    """A new voice.

    Attributes:
        samples: A folder of its speech, under `after/`, and its base's, under `before/`.
        before: The scores on the held-out clips of the base's nearest speaker, if there is a base.
        after: The voice's own scores, if any clip is held out.
    """

    path: Path
    samples: Path
    has_vocoder: bool
    before: Evaluation | None
    after: Evaluation | None


def make_voice(
    corpora: PathLike | Sequence[PathLike],
    voice: PathLike,
    *,
    minutes: float = 15,
    base: PathLike | None = None,
    like: PathLike | None = None,
    config: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> MadeVoice:
    """Turn recordings into an exported voice. Called again, it trains the same voice further.

    Args:
        corpora: One corpus or several.
        voice: A new or empty folder, or one that this function wrote.
        minutes: The time for the whole job, which the acoustic model and the vocoder share.
        base: A voice or an acoustic model to fine-tune, or `"scratch"` for none. By default it is
            as much of the bundled voice as fits the language and the features.
        like: A model whose features and front end to use, without its weights.
        config: A YAML file of `preprocess` settings.
        overrides: Settings by dotted key. Those under `model`, `data`, `train` and `loss` go to
            the acoustic model's run, and the rest to `preprocess`.
    """
    if not 0 < minutes < math.inf:
        raise SettingsError(f"--minutes must be above zero, not {minutes:g}.")
    if base is not None and like is not None:
        raise SettingsError("--from already prepares the corpus like its voice. Leave out --like.")
    deadline, folder = time.monotonic() + 60 * (minutes - _CLOSING_MINUTES), Path(voice)
    _check_destination(folder)
    training = {k: v for k, v in (overrides or {}).items() if k.split(".")[0] in _TRAINING_SECTIONS}
    preparing = {k: v for k, v in (overrides or {}).items() if k not in training}
    # A voice that is trained further keeps the features and tables with which it began.
    like = earlier_model(folder, "acoustic") or like
    if base is not None:
        bases = named_bases(base, folder)
    else:
        settings = load_settings(config, preparing, None if like is None else BaseModel.open(like))
        bases = default_bases(settings, training)
    bases = going_on(folder, bases)

    with claimed(folder):
        like, work = bases.acoustic or like, folder / "work"
        dump = preprocess(corpora, work / "dump", config=config, overrides=preparing, like=like)
        before = _score_base(dump, bases.voice, folder / "samples" / "before")
        # Only now, so that a fault in the corpus is reported without the wait for TensorFlow.
        with silenced_stderr():
            importlib.import_module("tensorflow_tts.trainers")

        _train_acoustic(dump, folder, bases, training, deadline)
        if vocoder := _vocoder_start(bases, folder / "acoustic"):
            _train_vocoder(dump, folder, vocoder, deadline)
        log.info("Exporting to TFLite.")
        export(folder, folder / "tflite")
        after = _score(dump, folder, folder / "samples" / "after")
    if before and after and (after.distortion or 0) > (before.distortion or math.inf):
        log.warning(
            "The voice is further from the held-out recordings than its base was. "
            "Run the same command with more --minutes, or add recordings."
        )
    return MadeVoice(folder, folder / "samples", (folder / "vocoder").is_dir(), before, after)


def _train_acoustic(
    dump: Dump, folder: Path, bases: Bases, changes: Mapping[str, Any], deadline: float
) -> None:
    from tensorflow_tts.models.folder import save_model
    from tensorflow_tts.models.transfer import with_speakers_first

    share = _SCRATCH_SHARE
    if bases.acoustic:
        share = _TUNING_SHARE if _vocoder_start(bases, bases.acoustic) else 1.0
        changes = merge(tuning_changes(bases.acoustic, dump), changes)
    start = bases.acoustic or "fastspeech2-small"
    run = _train("acoustic", start, dump, folder, changes, share * (deadline - time.monotonic()))
    # Tuning on a few minutes soon learns them by heart, and forgets how to say anything else.
    tuned = bases.acoustic and (run / "best").is_dir()
    speakers = {clip.speaker for clip in dump.clips}
    model = with_speakers_first(run / ("best" if tuned else "model"), speakers)
    with atomic_folder(folder / "acoustic") as copy:
        save_model(model, copy)


def _vocoder_start(bases: Bases, acoustic: Path) -> PathLike | None:
    """Return the vocoder or preset to train, if there is one whose needs the model meets."""
    from tensorflow_tts.models.folder import load_model

    model: Any = load_model(acoustic)
    vocoder: Any = bases.vocoder and load_model(bases.vocoder)
    if vocoder and set(vocoder.needs) <= set(model.gives):
        return bases.vocoder
    return _VOCODER if "f0" in model.gives else None


def _train_vocoder(dump: Dump, folder: Path, start: PathLike, deadline: float) -> None:
    changes = vocoder_changes(dump.info.features) if start == _VOCODER else dict(_TUNED_VOCODER)
    extract("mels", folder / "acoustic", dump.path)
    changes["train.predicted_mels"] = True
    run = _train("vocoder", start, dump, folder, changes, deadline - time.monotonic())
    with atomic_folder(folder / "vocoder") as copy:
        shutil.copytree(run / "model", copy, dirs_exist_ok=True)


def _train(
    role: str, start: PathLike, dump: Dump, folder: Path, changes: Mapping[str, Any], seconds: float
) -> Path:
    from tensorflow_tts.trainers import train

    minutes = max(seconds / 60, _LEAST_MINUTES)
    log.info("Training the %s model for up to %.1f minutes.", role, minutes)
    # A planned length ends the run, also when there is time to spare.
    steps = (merge({}, changes).get("train") or {}).get("steps")
    limits: dict[str, Any] = {
        "minutes": minutes,
        "steps": steps if isinstance(steps, int) else None,
    }
    return train(start, dump.path, new_run(folder, role), overrides=changes, **limits).path


def _score_base(dump: Dump, base: Path | None, samples: Path) -> Evaluation | None:
    """Score the base's nearest speaker, if it can say the held-out sentences."""
    if base is None or not dump.split("valid"):
        return None

    def distortion(speaker: str) -> float:
        return evaluate(base, corpus=dump.path, speaker=speaker, recognize=False).distortion or 0

    try:
        nearest = min(BaseModel.open(base).speakers[:_MAX_BASE_SPEAKERS], key=distortion)
        return _score(dump, base, samples, nearest)
    except TextError:
        return None


def _score(dump: Dump, voice: Path, samples: Path, speaker: str | None = None) -> Evaluation | None:
    """Say and score the held-out sentences, or if there are none, only say one of the others."""
    with atomic_folder(samples) as out:
        if dump.split("valid"):
            return evaluate(voice, corpus=dump.path, speaker=speaker, out_dir=out, recognize=False)
        say(dump.clips[0].text, out=out / "0001.wav", voice=voice, speaker=dump.clips[0].speaker)
    return None


def _check_destination(folder: Path) -> None:
    if folder.is_file():
        raise StoredError(f"{folder} is a file. Name a new folder for the voice.")
    names = [path.name for path in folder.glob("*") if not path.name.startswith(".")]
    ours = (folder / "work" / "dump").is_dir() or names == ["work"]
    if names and not ours:
        raise StoredError(
            f"{folder} holds {listing(sorted(names))}, and no earlier work of make-voice. "
            "Name a new or empty folder for the voice, after the corpus."
        )
