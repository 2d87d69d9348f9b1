"""Reading the arrays of TensorFlowTTS 1.8, and finding a dump's `.npy` files at any depth."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.store.dump import ARRAYS

# For each of `ARRAYS`, the file of each clip.
ArrayFiles = dict[str, dict[str, Path]]

# Where the old scripts put durations once they were made to sum to the frames.
_FIXED_DURATIONS = "fix_dur"


def find_arrays(folder: Path) -> ArrayFiles:
    """List a split's files. If a clip has several, `fix_dur/` wins, and then the usual folder."""
    if not folder.is_dir():
        raise StoredError(f"{folder} is not a folder. Give a split of a dump, such as dump/train.")
    paths = sorted(
        Path(parent, name)
        for parent, _, names in os.walk(folder, followlinks=True)
        for name in names
        if not name.startswith("._")
    )
    found: ArrayFiles = {}
    for array, (usual, suffix) in ARRAYS.items():
        ending, rank = f"-{suffix}.npy", {usual: 1, _FIXED_DURATIONS: 2}
        own = [path for path in paths if path.name.endswith(ending)]
        own.sort(key=lambda path: rank.get(path.parent.name, 0))
        found[array] = {path.name.removesuffix(ending): path for path in own}
    return found


def open_array(
    path: Path, dimensions: int, advice: str = "Copy it again, or delete that clip's files."
) -> np.memmap:
    """Memory-map a `.npy` file. Unlike reading it, this refuses pickles and truncated files."""
    try:
        array = np.lib.format.open_memmap(path, "r")
    except OSError as error:
        raise StoredError(f"Cannot read {path}: {error.strerror}. {advice}") from None
    except (ValueError, EOFError, OverflowError, SyntaxError, TypeError):
        raise StoredError(f"{path} is not a whole .npy file of numbers. {advice}") from None
    if array.ndim != dimensions or array.dtype.kind not in "fiu" or not array.size:
        raise StoredError(
            f"{path} holds {array.dtype} values of shape {array.shape}, not numbers in "
            f"{dimensions} dimensions. {advice}"
        )
    return array


def require_finite(path: Path, weights: Iterable[tuple[str, np.ndarray]]) -> None:
    """Refuse a checkpoint if any of its named weights holds NaN or infinity."""
    if broken := [name for name, array in weights if not np.isfinite(array).all()]:
        raise StoredError(
            f"{path} has values that are not finite in {listing(broken, 3)}, so it is damaged or "
            "its training diverged. Use an earlier checkpoint."
        )
