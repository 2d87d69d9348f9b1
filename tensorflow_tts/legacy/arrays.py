"""The `.npy` files of an old dump, found as its readers found them: by suffix, at any depth."""

import os
from pathlib import Path

import numpy as np

from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.store.dump import ARRAYS

# For each of `ARRAYS`, the file of each clip.
Found = dict[str, dict[str, Path]]

# Where the old scripts put durations once they were made to sum to the frames.
_MENDED = "fix_dur"


def find_arrays(folder: Path) -> Found:
    """List a split's files. Of several for one clip, a mended one wins, and then the usual one."""
    if not folder.is_dir():
        raise StoredError(f"{folder} is not a folder. Give a split of a dump, such as dump/train.")
    paths = sorted(
        Path(parent, name)
        for parent, _, names in os.walk(folder, followlinks=True)
        for name in names
        if not name.startswith("._")
    )
    found: Found = {}
    for array, (usual, suffix) in ARRAYS.items():
        ending, rank = f"-{suffix}.npy", {usual: 1, _MENDED: 2}
        own = [path for path in paths if path.name.endswith(ending)]
        own.sort(key=lambda path: rank.get(path.parent.name, 0))
        found[array] = {path.name.removesuffix(ending): path for path in own}
    return found


def open_array(path: Path, dimensions: int) -> np.memmap:
    """Map a file of numbers without reading it. Mapping also refuses pickles and short files."""
    try:
        array = np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError, EOFError, OverflowError, SyntaxError, TypeError):
        raise StoredError(
            f"{path} is not a whole .npy file of numbers. Copy it again, or delete that clip."
        ) from None
    if array.ndim != dimensions or array.dtype.kind not in "fiu" or not array.size:
        raise StoredError(
            f"{path} holds {array.dtype} values of shape {array.shape}, not numbers in "
            f"{dimensions} dimensions. Copy it again, or delete that clip's files."
        )
    return array
