"""Speakers by name or as embeddings from an outside encoder, and how embeddings are stored."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tensorflow_tts.core.errors import InputError, listing
from tensorflow_tts.core.settings import require

DEFAULT_SPEAKER = "default"
MAX_EMBEDDING_SIZE = 4096

# By speaker, little-endian float32 values in base64. YAML would take minutes over plain numbers.
Embeddings = dict[str, str]


class Speakers(NamedTuple):
    """How a model tells its speakers apart.

    Attributes:
        rows: The rows of its speaker tables, or 0 if it has none.
        embedding_size: The size of its speaker embeddings, or 0 if it takes none.
    """

    rows: int = 0
    embedding_size: int = 0


def unit_vector(values: Any, where: str) -> np.ndarray:
    """Check an embedding, and scale it to length 1. Encoders mean only its direction."""
    try:
        vector = np.atleast_1d(np.squeeze(np.asarray(values)))
        vector = vector if vector.size > MAX_EMBEDDING_SIZE else vector.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{where} is not an embedding. Give one list of numbers.") from None
    if vector.ndim != 1 or not 2 <= vector.size <= MAX_EMBEDDING_SIZE:
        raise InputError(
            f"{where} has the shape {vector.shape}. "
            f"Give one vector of 2 to {MAX_EMBEDDING_SIZE} numbers."
        )
    if not (np.isfinite(vector).all() and vector.any()):
        fault = "has a value that is missing or not finite" if vector.any() else "is all zeros"
        raise InputError(f"{where} {fault}. Compute the embedding again.")
    vector = vector / np.abs(vector).max()
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def pack(vector: np.ndarray) -> str:
    """Return a vector as it is stored."""
    return base64.b64encode(vector.astype("<f4").tobytes()).decode()


def unpack(stored: str) -> np.ndarray:
    """Return a stored vector."""
    return np.frombuffer(base64.b64decode(stored, validate=True), "<f4")


def embedding_size(embeddings: Mapping[str, str]) -> int:
    """Return the length of every vector, or 0 if there are none."""
    return next((len(unpack(stored)) for stored in embeddings.values()), 0)


def check_embeddings(embeddings: Mapping[str, str], speakers: Sequence[str]) -> None:
    """Refuse stored embeddings that are damaged, or that leave out one of `speakers`."""
    try:
        sizes = {len(unpack(stored)) for stored in embeddings.values()}
    except ValueError:
        sizes = {0}
    whole = len(sizes) <= 1 and 0 not in sizes
    require(whole, "speaker_embeddings is damaged. Copy the folder again.")
    lacking = [name for name in speakers if embeddings and name not in embeddings]
    require(not lacking, f"speaker_embeddings lacks {listing(lacking)}. Copy the folder again.")


def speaker_inputs(speakers: Sequence[str], embeddings: Mapping[str, str]) -> np.ndarray:
    """Return what a model takes for each speaker: an int32 id, or else a float32 embedding."""
    if not embeddings:
        return np.arange(len(speakers), dtype=np.int32)
    return np.stack([unpack(embeddings[name]) for name in speakers])
