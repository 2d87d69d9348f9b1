"""Choosing the clips of a run, and checking their files before the first step."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tensorflow_tts.core.errors import SettingsError, StoredError, listing
from tensorflow_tts.core.settings import require_positive
from tensorflow_tts.store.dump import Clip, Dump, array_name
from tensorflow_tts.text.frontends import frontend_class

log = logging.getLogger(__name__)

# NumPy pads the header of every array of our shapes to this size; the raw values follow it.
NPY_HEADER_BYTES = 128
MELS = ("mel", "predicted_mel")


@dataclass(frozen=True)
class DataSettings:
    """Which clips are used, and how they are batched.

    Attributes:
        batching: `buckets` puts clips of similar length together. `fixed` pads every batch to
            one shape, that of the longest clip.
        segment_frames: The length of the random piece that a vocoder takes from each clip.
    """

    batching: Literal["buckets", "fixed"] = "buckets"
    min_seconds: float | None = None
    max_seconds: float | None = None
    max_tokens: int | None = None
    segment_frames: int = 32

    def __post_init__(self) -> None:
        require_positive(self, "min_seconds", or_zero=True)
        require_positive(self, "max_seconds", "max_tokens", "segment_frames")


def select_clips(
    dump: Dump, settings: DataSettings, *, segments: bool, aligning: bool
) -> tuple[list[Clip], list[Clip]]:
    """Return the training and validation clips within the limits, and say what was left out."""
    seconds = dump.info.features.frame_seconds
    shortest, longest, most = settings.min_seconds, settings.max_seconds, settings.max_tokens
    rules: dict[str, Callable[[Clip], bool]] = {}
    if shortest:
        rules[f"under data.min_seconds={shortest:g}"] = lambda c: c.frames * seconds < shortest
    if longest:
        rules[f"over data.max_seconds={longest:g}"] = lambda c: c.frames * seconds > longest
    if most:
        rules[f"over data.max_tokens={most}"] = lambda c: c.tokens > most
    if segments:
        piece = settings.segment_frames
        rules[f"under data.segment_frames={piece}"] = lambda c: c.frames < piece
    if aligning:
        rules["with more tokens than frames"] = lambda c: c.tokens > c.frames

    kept, reasons = list(dump.clips), []
    for reason, drops in rules.items():
        dropped = [clip.id for clip in kept if drops(clip)]
        if dropped:
            reasons.append(f"{len(dropped)} {reason} ({listing(dropped)})")
            kept = [clip for clip in kept if not drops(clip)]
    train = [clip for clip in kept if clip.split == "train"]
    if not train:
        raise SettingsError(
            f"No training clip of {dump.path} is left: {'; '.join(reasons) or 'it has none'}. "
            "Loosen the limit with --set, or add recordings."
        )
    for reason in reasons:
        log.info("Leaving out %s.", reason)
    return train, [clip for clip in kept if clip.split == "valid"]


def row_values(dump: Dump, array: str) -> int:
    """Return how many values an array has for each frame or token."""
    features = dump.info.features
    return features.bands if array in MELS else features.hop if array == "audio" else 1


def is_per_token(array: str) -> bool:
    """Tell int32 arrays with a value per token from float32 ones with values per frame."""
    return array in ("ids", "durations")


def file_size(dump: Dump, clip: Clip, array: str) -> int:
    """Return the bytes that an array's file has, going by the manifest."""
    length = clip.tokens if is_per_token(array) else clip.frames
    return NPY_HEADER_BYTES + 4 * length * row_values(dump, array)


def verify_clips(dump: Dump, clips: Sequence[Clip], arrays: Sequence[str]) -> None:
    """Refuse a dump whose files disagree with its manifest, naming the faults together."""
    speakers = set(dump.info.speakers)
    faults = [
        f"{clip.id} has speaker {clip.speaker!r}, who is not in dump.yaml"
        for clip in clips
        if clip.speaker not in speakers
    ]
    for array in arrays:
        faults += filter(None, (_fault(dump, clip, array) for clip in clips))
    if faults:
        raise StoredError(
            f"{dump.path} is damaged: {listing(faults)}. "
            "Run `tensorflow-tts preprocess` into a new folder."
        )


def _fault(dump: Dump, clip: Clip, array: str) -> str | None:
    name = array_name(clip.split, clip.id, array)
    path, size = dump.path / name, file_size(dump, clip, array)
    try:
        if path.stat().st_size != size:
            count = (size - NPY_HEADER_BYTES) // 4
            return f"{name} does not hold the {count} 32-bit values that the manifest promises"
    except FileNotFoundError:
        return f"{name} is missing"
    if not is_per_token(array):
        return None
    values = np.frombuffer(path.read_bytes(), "<i4", offset=NPY_HEADER_BYTES)
    if array == "durations":
        if values.min() < 0 or values.sum() != clip.frames:
            return f"{name} must be non-negative and sum to {clip.frames}, not {values.sum()}"
        return None
    # A GPU reads zeros for an id outside the table, where a CPU stops with an error.
    symbols, first = (
        len(dump.info.symbols),
        0 if frontend_class(dump.info.text).writes_padding else 1,
    )
    outside = values[(values < first) | (values >= symbols)]
    if outside.size:
        return f"{name} has symbol id {outside[0]}, outside the table's {first} to {symbols - 1}"
    return None
