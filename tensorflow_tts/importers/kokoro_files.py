"""The files that go with Kokoro's weights: its symbols, and its speakers' styles."""

import json
from pathlib import Path

import numpy as np

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import SettingsError, StoredError
from tensorflow_tts.text.frontends.kokoro import kokoro_symbols

SYMBOLS, STYLE_LENGTHS, STYLE_VALUES = 178, 510, 256
# Its makers grade this speaker highest, so she comes first and is the default.
_FIRST_SPEAKER = "af_heart"
_TOKENIZER = "tokenizer.json"
_MAX_TOKENIZER_BYTES, _MAX_SPEAKERS = 2**20, 1000


def read_symbols(model: Path, given: Path | None) -> tuple[str, ...]:
    """Read the symbol table from the given tokenizer, or else the one beside or above the model."""
    # Links are not followed, since in the hub's cache they lead to files without names.
    folder = model.absolute().parent
    places = [given] if given else [folder / _TOKENIZER, folder.parent / _TOKENIZER]
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        fault = (
            f"{given} is missing" if given else f"There is no {_TOKENIZER} beside or above {model}"
        )
        raise StoredError(f"{fault}. Download it with the model, or give its place with --config.")
    try:
        vocab = json.loads(read_text(path, max_bytes=_MAX_TOKENIZER_BYTES))["model"]["vocab"]
    except (json.JSONDecodeError, LookupError, TypeError, RecursionError):
        vocab = None
    if not isinstance(vocab, dict):
        raise StoredError(
            f"{path} is not a tokenizer with a model.vocab. "
            f"Give --config the {_TOKENIZER} that was published with the model."
        )
    return kokoro_symbols(vocab, SYMBOLS)


def read_styles(folder: Path | None) -> dict[str, np.ndarray]:
    """Return each speaker's `[STYLE_LENGTHS, STYLE_VALUES]` styles, the default speaker first."""
    advice = "Give --voices the folder of its speakers' files, such as af_heart.bin."
    if folder is None:
        raise SettingsError(f"Kokoro's file holds no speakers. {advice}")
    # macOS leaves a hidden twin of each file on some disks.
    paths = [path for path in folder.glob("[!.]*") if path.suffix.lower() == ".bin"]
    if not paths:
        fault = "holds no .bin files" if folder.is_dir() else "is not a folder"
        raise StoredError(f"{folder} {fault}. {advice}")
    if len(paths) > _MAX_SPEAKERS:
        raise StoredError(f"{folder} holds more than {_MAX_SPEAKERS} .bin files. {advice}")
    paths.sort(key=lambda path: (path.stem != _FIRST_SPEAKER, path.stem))
    return {path.stem: _read_style(path) for path in paths}


def _read_style(path: Path) -> np.ndarray:
    size, advice = 4 * STYLE_LENGTHS * STYLE_VALUES, "Download it again, or move it away."
    if not path.is_file() or path.stat().st_size != size:
        raise StoredError(
            f"{path} is not a Kokoro speaker, which is a file of {size} bytes. {advice}"
        )
    styles = np.frombuffer(path.read_bytes(), "<f4").reshape(STYLE_LENGTHS, STYLE_VALUES)
    if not np.isfinite(styles).all():
        raise StoredError(f"{path} has values that are not finite. {advice}")
    return styles
