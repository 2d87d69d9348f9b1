"""Finding the model that a user means by a path."""

from pathlib import Path
from typing import Final

from tensorflow_tts.store.metadata import stored_kind

BUNDLED = Path(__file__).parent.parent / "voices" / "en"
_BUNDLED_NAME = "bundled"
# The description of both a model and a run.
CONFIG = "config.yaml"
# A voice has a folder for each of its models, named after the model's role.
VOICE_PARTS: Final = ("acoustic", "end_to_end", "vocoder")


def expand_bundled(path: Path) -> Path:
    """Let `bundled` stand for the bundled voice's folder, unless something here has that name."""
    if path.parts[:1] == (_BUNDLED_NAME,) and not Path(_BUNDLED_NAME).exists():
        return BUNDLED.joinpath(*path.parts[1:])
    return path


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
    path = expand_bundled(path)
    run = enclosing_run(path)
    folder = run / "model" if run else path.parent if path.is_file() else path
    return folder if stored_kind(folder / CONFIG) == "model" else None


def find_model(path: Path) -> Path | None:
    """Return the model folder that a model, run or voice stands for, the acoustic one first."""
    places = (path, *(path / role for role in VOICE_PARTS))
    return next(filter(None, map(model_folder, places)), None)
