"""`make_voice`: preprocess, train, export and speak."""

import logging
import math
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import SettingsError, StoredError, listing
from tensorflow_tts.core.files import PathLike, atomic_folder
from tensorflow_tts.core.locating import model_folder
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.corpus.base_model import BaseModel
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.synthesis import say

log = logging.getLogger(__name__)

# With less time than this, a new vocoder would be harder to understand than Griffin-Lim.
VOCODER_MINUTES = 60.0

_TRAINING_SECTIONS = ("model", "data", "train", "loss")
# Kept back for the last validation, the export and the sample.
_CLOSING_MINUTES = 0.75
_LEAST_MINUTES = 0.01


@dataclass(frozen=True)
class MadeVoice:
    """The voice's folder, a sample of its speech, and whether it has a trained vocoder.

    Attributes:
        speaker: Who to ask for, if the voice's first speaker is not one of the corpus.
    """

    path: Path
    sample: Path
    has_vocoder: bool
    speaker: str | None = None


def make_voice(
    corpora: PathLike | Sequence[PathLike],
    voice: PathLike,
    *,
    minutes: float = 20,
    base: PathLike | None = None,
    like: PathLike | None = None,
    config: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> MadeVoice:
    """Turn recordings into an exported voice. Called again, it trains the same voice further.

    Args:
        corpora: One corpus or several.
        voice: A new or empty folder, or one that this function wrote.
        minutes: The time for the whole job. From an hour up, half of it trains a vocoder.
        base: A voice or an acoustic model to fine-tune. A voice's vocoder is kept.
        like: A model whose features and front end to use, without its weights.
        config: A YAML file of `preprocess` settings.
        overrides: Settings by dotted key. Those under `model`, `data`, `train` and `loss` go to
            the acoustic model's run, and the rest to `preprocess`.
    """
    if not 0 < minutes < math.inf:
        raise SettingsError(f"--minutes must be above zero, not {minutes:g}.")
    deadline, folder = time.monotonic() + 60 * (minutes - _CLOSING_MINUTES), Path(voice)
    _check_destination(folder)
    training = {k: v for k, v in (overrides or {}).items() if k.split(".")[0] in _TRAINING_SECTIONS}
    preparing = {k: v for k, v in (overrides or {}).items() if k not in training}
    work, bases = folder / "work", _base_models(base, like, folder)
    # A voice that is trained further keeps the features and tables with which it began.
    like = bases.get("acoustic") or like or model_folder(work / "acoustic")
    dump = preprocess(corpora, work / "dump", config=config, overrides=preparing, like=like)

    # Only now, so that a fault in the corpus is reported without the wait for TensorFlow.
    with silenced_stderr():
        from tensorflow_tts.export import export
        from tensorflow_tts.trainers import train

    stages = [("acoustic", "fastspeech2-small", training)]
    if minutes >= VOCODER_MINUTES:
        stages.append(("vocoder", "mb-melgan-small", vocoder_changes(dump.info.features)))
    elif "vocoder" in bases and not (folder / "vocoder").exists():
        _copy_model(bases["vocoder"], folder / "vocoder")
    speakers = {}
    for index, (role, preset, changes) in enumerate(stages):
        start: PathLike = bases.get(role, preset)
        if model_folder(work / role):
            start = work / role
        if role == "vocoder" and start != preset:
            changes = {}
        share = max((deadline - time.monotonic()) / 60 / (len(stages) - index), _LEAST_MINUTES)
        log.info("Training the %s model for %.1f minutes.", role, share)
        run = train(start, dump.path, work / role, minutes=share, overrides=changes)
        _copy_model(run.path / "model", folder / role)
        speakers[role] = run.speaker

    log.info("Exporting to TFLite.")
    export(folder, folder / "tflite")
    clip = (dump.split("valid") or dump.clips)[0]
    say(clip.text, out=folder / "sample.wav", voice=folder, speaker=clip.speaker)
    return MadeVoice(
        folder, folder / "sample.wav", (folder / "vocoder").is_dir(), speakers["acoustic"]
    )


def _base_models(base: PathLike | None, like: PathLike | None, voice: Path) -> dict[str, Path]:
    """Return the model folders to fine-tune, by role."""
    if base is None:
        return {}
    if like is not None:
        raise SettingsError("--from already prepares the corpus like its voice. Leave out --like.")
    acoustic = BaseModel.open(base)
    if acoustic.text is None:
        raise SettingsError(f"{base} is a vocoder. Give --from a voice or an acoustic model.")
    if acoustic.path.resolve().is_relative_to(voice.resolve()):
        raise StoredError(f"{base} would be written over. Name a new folder for the tuned voice.")
    vocoder = model_folder(Path(base) / "vocoder")
    return {"acoustic": acoustic.path} | ({"vocoder": vocoder} if vocoder else {})


def _copy_model(source: Path, target: Path) -> None:
    with atomic_folder(target) as copy:
        shutil.copytree(source, copy, dirs_exist_ok=True)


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


def vocoder_changes(features: Features) -> dict[str, Any]:
    """Choose sub-bands and three stages of upsampling that multiply to the hop."""
    subbands = next((count for count in (4, 5, 3, 2) if features.hop % count == 0), features.hop)
    left, scales = features.hop // subbands, []
    for stages in (3, 2, 1):
        divisors = (n for n in range(1, left + 1) if left % n == 0)
        scales.append(next(n for n in divisors if n**stages >= left))
        left //= scales[-1]
    frames = max(24, -(-4 * max(features.window, 1024) // features.hop))
    return {"model.subbands": subbands, "model.scales": scales, "data.segment_frames": frames}
