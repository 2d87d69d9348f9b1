"""Finding the model that a user means by a path."""

from pathlib import Path

from tensorflow_tts.core.stored import stored_kind

_CONFIG = "config.yaml"


def enclosing_run(path: Path) -> Path | None:
    """Return the run folder that `path` is, or whose config or checkpoint it names."""
    candidates = [path]
    if path.name in (_CONFIG, "checkpoints"):
        candidates.append(path.parent)
    if path.parent.name == "checkpoints":
        candidates.append(path.parent.parent)
    return next((folder for folder in candidates if stored_kind(folder / _CONFIG) == "run"), None)


def model_folder(path: Path) -> Path | None:
    """Return the model folder that `path` is or is a file of. A run stands for its `model/`."""
    run = enclosing_run(path)
    folder = run / "model" if run else path.parent if path.is_file() else path
    return folder if stored_kind(folder / _CONFIG) == "model" else None
