"""Finding the model that a user means by a path, or by a name such as `bundled`."""

import os
import re
import unicodedata
from pathlib import Path, PurePath
from typing import Final

from tensorflow_tts.core.errors import StoredError, VoiceError
from tensorflow_tts.store.cache import KOKORO, PIPER, find_cached, is_in_cache
from tensorflow_tts.store.metadata import stored_kind

BUNDLED = Path(__file__).parent.parent / "voices" / "en"
BUNDLED_NAME = "bundled"
# What a Piper voice, and each part of its path on the hub, may be called.
PLAIN_NAME = r"\w[\w.-]{0,99}"
# The description of both a model and a run.
CONFIG = "config.yaml"
# A voice has a folder for each of its models, named after the model's role.
TEXT_ROLES: Final = ("acoustic", "end_to_end")
VOICE_PARTS: Final = (*TEXT_ROLES, "vocoder")
_CACHED_PARTS = ("end_to_end", "tflite")


def expand_name(path: Path) -> Path:
    """Let `bundled`, `kokoro` and `piper:NAME` stand for folders, unless those names exist here.

    A pretrained voice is downloaded and converted if the cache lacks it.
    """
    if path.parts[:1] == (BUNDLED_NAME,) and not os.path.lexists(BUNDLED_NAME):
        return BUNDLED.joinpath(*path.parts[1:])
    name = pretrained_name(path)
    if name is None:
        return path
    if name != KOKORO and not re.fullmatch(PIPER + PLAIN_NAME, name):
        raise VoiceError(
            f"{name!r:.120} is not a voice's name. Give one such as {PIPER}en_US-john-medium. "
            "`tensorflow-tts voices` lists them."
        )
    folder = find_cached(name)
    if folder is None:
        from tensorflow_tts.core.registry import voice_installer

        folder = voice_installer()(name)
    return folder.joinpath(*path.parts[1:])


def pretrained_name(path: PurePath) -> str | None:
    """Return the name of the pretrained voice that a path stands for, or for a folder of.

    Windows takes only a single letter for a drive, so `piper:NAME` is one part there too.
    """
    name = (path.parent if path.name in _CACHED_PARTS else path).as_posix()
    if (name == KOKORO or name.startswith(PIPER)) and not os.path.lexists(path.parts[0]):
        return unicodedata.normalize("NFC", name)
    return None


def shadowing_note(path: Path) -> str:
    """Return a sentence for an error, if a file or folder here hides a voice of the same name."""
    if str(path) not in (BUNDLED_NAME, KOKORO) or not os.path.lexists(path):
        return ""
    return f" To use the pretrained voice of that name, rename {path.absolute()} or work elsewhere."


def check_not_pretrained(out: Path, advice: str = "Name a new folder.") -> None:
    """Refuse an output folder that is in the cache, or that is written like a Piper voice."""
    if (pretrained_name(out) or "").startswith(PIPER) or is_in_cache(out):
        raise StoredError(f"{out} belongs to the pretrained voices, which stay unchanged. {advice}")


def enclosing_run(path: Path) -> Path | None:
    """Return the run folder that `path` is, or whose config or checkpoint it names."""
    candidates = [path]
    if path.name in (CONFIG, "checkpoints"):
        candidates.append(path.parent)
    if path.parent.name == "checkpoints":
        candidates.append(path.parent.parent)
    return next((folder for folder in candidates if stored_kind(folder / CONFIG) == "run"), None)


def model_folder(path: Path) -> Path | None:
    """Return the model folder that `path` is or is a file of. A run stands for its `model/`."""
    run = enclosing_run(path)
    folder = run / "model" if run else path.parent if path.is_file() else path
    return folder if stored_kind(folder / CONFIG) == "model" else None


def find_model(path: Path) -> Path | None:
    """Return the model folder that a model, run or voice stands for, the acoustic one first."""
    path = expand_name(path)
    places = (path, *(path / role for role in VOICE_PARTS))
    return next(filter(None, map(model_folder, places)), None)
