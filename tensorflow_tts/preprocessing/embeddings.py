"""Reading the speaker embeddings that a user brings."""

import json
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import InputError, listing
from tensorflow_tts.core.speakers import Embeddings, pack, unit_vector

_MAX_BYTES = 1_000_000_000
_MAX_STORED_VALUES = 2_000_000
_FORMS = "Give a .npz or .json file that maps each speaker's name, or each clip's id, to a vector."


def read_embeddings(path: Path, speakers: Mapping[str, str]) -> Embeddings:
    """Return a vector for each speaker: their own in the file, or else the mean of their clips'.

    Args:
        path: A `.npz` or `.json` file.
        speakers: The speaker of each clip, by its id.
    """
    vectors = {key: unit_vector(item, f"{path}: {key!r}") for key, item in _load(path).items()}
    sizes = {len(vector): key for key, vector in vectors.items()}
    if len(sizes) > 1:
        found = listing([f"{key!r} has {size}" for size, key in sizes.items()])
        raise InputError(f"{path}: the vectors differ in length ({found}). Use one encoder.")
    by_clip = defaultdict(list)
    for clip, speaker in sorted(speakers.items()):
        if clip in vectors:
            by_clip[speaker].append(vectors[clip])
    names = sorted(set(speakers.values()))
    if lacking := [name for name in names if name not in vectors and name not in by_clip]:
        raise InputError(
            f"{path} has no embedding for {listing(lacking)}; it has "
            f"{listing(sorted(vectors)) or 'none'}. {_FORMS}"
        )
    if len(names) * max(sizes, default=0) > _MAX_STORED_VALUES:
        raise InputError(
            f"{path}: the speakers' vectors have over {_MAX_STORED_VALUES:,} values in all. "
            "Use fewer speakers, or shorter vectors."
        )
    return {
        name: pack(vectors[name])
        if name in vectors
        else pack(unit_vector(np.mean(by_clip[name], 0), f"{path}: the mean of {name!r}"))
        for name in names
    }


def _load(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path} is not a file. {_FORMS}")
    try:
        if zipfile.is_zipfile(path):
            with np.load(path, allow_pickle=False) as arrays:
                if sum(item.file_size for item in arrays.zip.infolist()) > _MAX_BYTES:
                    raise InputError(f"{path} holds over {_MAX_BYTES:,} bytes. Give less.")
                return dict(arrays)
        data = json.loads(read_text(path, max_bytes=_MAX_BYTES))
    except InputError:
        raise
    except (ValueError, RecursionError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path} ({error}). {_FORMS}") from None
    if not isinstance(data, dict):
        raise InputError(f"{path} has no names. {_FORMS}")
    return data
