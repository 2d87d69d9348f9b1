"""Reading the speaker embeddings that a user brings."""

import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import InputError, listing
from tensorflow_tts.core.speakers import Embeddings, pack, unit_vector
from tensorflow_tts.text.marks import compose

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
    names = {name: compose(name) for name in sorted(set(speakers.values()))}
    # Speakers and clips may both be numbered. Among clips' ids, a key that is both is a clip's.
    has_clips = bool((vectors.keys() & speakers.keys()) - set(names.values()))
    own = {
        name: vectors[key]
        for name, key in names.items()
        if key in vectors and not (has_clips and key in speakers)
    }
    if lacking := [name for name in names if name not in own and name not in by_clip]:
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
        name: pack(own[name])
        if name in own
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
                    raise InputError(
                        f"{path} holds over {_MAX_BYTES:,} bytes. Give one vector for each speaker."
                    )
                return _by_name(arrays.items())
        if path.suffix.lower() != ".npy":
            data = json.loads(read_text(path, max_bytes=_MAX_BYTES), object_pairs_hook=_by_name)
            if isinstance(data, dict):
                return data
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: this is not JSON ({error.msg}). {_FORMS}"
        ) from None
    except (ValueError, RecursionError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot read {path} ({error}). {_FORMS}") from None
    raise InputError(f"{path} has no names. {_FORMS}")


def _by_name(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for key, value in pairs:
        # Keys are often taken from file names, whose accents macOS decomposes.
        if (name := compose(key)) in found:
            raise ValueError(f"{name!r} is given twice")
        found[name] = value
    return found
