"""From one utterance's frames to audio, a chunk at a time."""

from collections.abc import Iterator, Mapping

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.griffin_lim import griffin_lim
from tensorflow_tts.synthesis.backend import Backend, run_one
from tensorflow_tts.synthesis.windows import windows

# Chunks start small so that sound comes early, and grow so that little work is spent on overlap.
_FIRST_FRAMES, _GROWTH, _MAX_FRAMES = 32, 3, 384
# Where Griffin-Lim's first chunk may end, and the frames that it looks past that place.
_CUT_RANGE, _CUT_MARGIN = (40, 120), 8


def vocode(
    vocoder: Backend, frames: Mapping[str, np.ndarray], seed: int, low_latency: bool
) -> Iterator[np.ndarray]:
    """Yield chunks that join to what the vocoder gives for all the frames at once.

    Args:
        vocoder: Its context frames are computed again on both sides of each chunk.
        frames: The outputs of an acoustic model or an encoder, with time first.
        seed: For a vocoder that takes one, or that takes `noise`.
        low_latency: Whether a listener is waiting, so that the first chunks should be short.
    """
    info, count = vocoder.info, len(frames["latent" if "latent" in vocoder.info.inputs else "mel"])
    context, hop = count if info.context_frames is None else info.context_frames, info.features.hop
    sequences = {name for name, tensor in info.inputs.items() if tensor.is_sequence}
    if "noise" in info.inputs:
        # Drawn once for all frames, so that overlapping chunks are given the same values.
        shape = (count, *(size or 1 for size in info.inputs["noise"].shape[2:]))
        frames = {"noise": np.random.default_rng(seed).standard_normal(shape, np.float32), **frames}
    if "phase" in info.inputs:
        turns = frames["f0"].astype(np.float64) * info.features.frame_seconds
        frames = {"phase": (np.cumsum(turns) - turns) % 1, **frames}
    for start, end in _chunks(count, context, info.window_sizes, low_latency):
        left = max(start - context, 0)
        window = {name: frames[name][left : end + context] for name in sequences & frames.keys()}
        margins = start - left, min(context, count - end)
        audio = run_one(vocoder, {**frames, **window, "seed": seed, "margins": margins})["audio"]
        # A decoder that is told which frames are only context saves the work of decoding them.
        yield audio if "margins" in info.inputs else audio[margins[0] * hop : (end - left) * hop]


def _chunks(
    count: int, context: int, sizes: tuple[int, ...], low_latency: bool
) -> Iterator[tuple[int, int]]:
    """Yield the first frame of each chunk and of the next. Fixed `sizes` include the context."""
    if sizes:
        yield from ((each.start, each.end) for each in windows(count, sizes, context, low_latency))
        return
    start, size = 0, _FIRST_FRAMES if low_latency else _MAX_FRAMES
    while start < count:
        end = count if start + size + context >= count else start + size
        yield start, end
        start, size = end, min(size * _GROWTH, _MAX_FRAMES)


def reconstruct(
    frames: Mapping[str, np.ndarray], features: Features, seed: int
) -> Iterator[np.ndarray]:
    """Yield Griffin-Lim audio: a short first chunk, then the rest.

    Two reconstructions agree in everything but phase, so they meet at the quietest frame, and
    one fades into the other there.
    """
    (low, high), hop = _CUT_RANGE, features.hop
    mel, linear = frames["mel"], frames.get("linear")

    def invert(part: slice) -> np.ndarray:
        detail = None if linear is None else linear[part]
        return griffin_lim(mel[part], features, linear=detail, seed=seed)

    if len(mel) < high + low:
        yield invert(slice(None))
        return
    cut = low + int(np.argmin(np.logaddexp.reduce(mel[low:high], axis=1)))
    head = invert(slice(cut + _CUT_MARGIN))
    yield head[: cut * hop]
    tail = invert(slice(cut - _CUT_MARGIN, None))[_CUT_MARGIN * hop :]
    angle = np.linspace(0, np.pi / 2, hop, dtype=np.float32)
    tail[:hop] = head[cut * hop :][:hop] * np.cos(angle) + tail[:hop] * np.sin(angle)
    yield tail
