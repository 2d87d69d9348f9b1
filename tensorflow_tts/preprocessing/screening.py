"""Finding the clips of a dump whose text plainly does not align with their audio.

A small hidden Markov model of each speaker's phones is trained from a flat start, by Viterbi
alignment. It needs no pretrained model, so it works in any language and before any training. A
clip's misfit is how much better its frames match other phones than those that its text forces on
them, which is known as goodness of pronunciation.
"""

import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tensorflow_tts.store.dump import Clip, Dump
from tensorflow_tts.text.tokens import is_pause

_CEPSTRA, _STATES_A_PHONE, _ITERATIONS = 13, 3, 8
# A speaker with less speech gives no model to trust, and more than the most adds only time.
_LEAST_CLIPS, _LEAST_SECONDS, _MOST_SECONDS = 20, 60, 600
# A state with few frames keeps close to the mean and variance of all of them.
_PRIOR_FRAMES = 5
_PAUSE = 0
# A misfit must lie this many median absolute deviations above the speaker's median, and be this
# many times as large.
_DEVIATIONS, _TIMES = 5, 1.5
# If more than this share stand out, the model is more likely at fault than the transcripts.
_MOST_UNALIGNED = 0.25


class _Observed(NamedTuple):
    """A clip's `[frames, features]`, and the states that its text passes through."""

    frames: np.ndarray
    states: np.ndarray


def find_unaligned(dump: Dump) -> list[str]:
    """Return the ids of the clips that fit their text far worse than the speaker's others do."""
    speakers: dict[str, list[Clip]] = {}
    for clip in dump.clips:
        speakers.setdefault(clip.speaker, []).append(clip)
    return [name for clips in speakers.values() for name in outliers(misfits(dump, clips))]


def misfits(dump: Dump, clips: Sequence[Clip]) -> dict[str, float]:
    """Return the misfit of each of one speaker's clips, or nothing if there are too few."""
    seconds = sum(clip.frames for clip in clips) * dump.info.features.frame_seconds
    if len(clips) < _LEAST_CLIPS or seconds < _LEAST_SECONDS:
        return {}
    sample = [_observe(dump, clip) for clip in clips[:: max(1, round(seconds / _MOST_SECONDS))]]
    frames = np.concatenate([each.frames for each in sample])
    count = 1 + _STATES_A_PHONE * len(dump.info.symbols)
    paths = [_even_path(each) for each in sample]
    for _ in range(_ITERATIONS):
        model = _Gaussians(frames, np.concatenate(paths), count)
        paths = [best_path(model.log_densities(each.frames), each.states) for each in sample]
    found = {}
    for clip in clips:
        observed = _observe(dump, clip)
        scores = model.log_densities(observed.frames)
        own = scores[best_path(scores, observed.states), np.arange(clip.frames)]
        found[clip.id] = float(np.mean(scores.max(axis=0) - own))
    return found


def outliers(misfit: Mapping[str, float]) -> list[str]:
    """Return the ids whose misfit lies far above the rest."""
    if not misfit:
        return []
    usual = statistics.median(misfit.values())
    spread = statistics.median(abs(value - usual) for value in misfit.values())
    limit = max(usual + _DEVIATIONS * spread, _TIMES * usual)
    found = [name for name, value in misfit.items() if value > limit]
    return found if len(found) <= _MOST_UNALIGNED * len(misfit) else []


def best_path(scores: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Return each frame's state on the likeliest path through `states`, which may skip pauses.

    Args:
        scores: Log-densities `[all states, frames]`.
        states: In order. Those that are not pauses take at least one frame each.
    """
    length = scores.shape[1]
    sums = np.pad(np.cumsum(scores[states], axis=1, dtype=float), ((0, 0), (1, 0)))
    # `best[t]` is the score of the best path that spends `t` frames on the states so far.
    best, entries = np.r_[0.0, np.full(length, -np.inf)], []
    for state, total in zip(states, sums, strict=True):
        entries.append(best - total)
        best = np.maximum.accumulate(entries[-1])
        if state != _PAUSE:
            best[1:], best[0] = best[:-1], -np.inf
        best += total
    path, stop = np.empty(length, int), length
    for state, entry in zip(states[::-1], entries[::-1], strict=True):
        start = int(entry[: stop + (state == _PAUSE)].argmax())
        path[start:stop], stop = state, start
    return path


class _Gaussians:
    """A diagonal Gaussian for each state, fitted to the frames that a path gives it."""

    def __init__(self, frames: np.ndarray, path: np.ndarray, count: int) -> None:
        self._centre, self._scale = frames.mean(axis=0), frames.std(axis=0) + 1e-3
        values = (frames - self._centre) / self._scale
        weights = np.bincount(path, minlength=count)[:, None] + _PRIOR_FRAMES

        def sums(columns: np.ndarray) -> np.ndarray:
            return np.stack([np.bincount(path, column, count) for column in columns.T], axis=1)

        self._mean = sums(values) / weights
        self._variance = (sums(values**2) + _PRIOR_FRAMES) / weights - self._mean**2

    def log_densities(self, frames: np.ndarray) -> np.ndarray:
        """Return `[states, frames]`, less a constant."""
        values, mean, variance = (
            ((frames - self._centre) / self._scale).T,
            self._mean,
            self._variance,
        )
        offset = (mean**2 / variance + np.log(variance)).sum(axis=1, keepdims=True)
        return (mean / variance) @ values - 0.5 * ((1 / variance) @ values**2 + offset)


def _observe(dump: Dump, clip: Clip) -> _Observed:
    mel = dump.load(clip, "raw_mel")
    bands = mel.shape[1]
    cepstra = mel @ np.cos(np.pi * np.outer(np.arange(bands) + 0.5, np.arange(_CEPSTRA)) / bands)
    cepstra -= cepstra.mean(axis=0)
    padded = np.pad(cepstra, ((2, 2), (0, 0)), mode="edge")
    states = [_PAUSE]
    for symbol in dump.load(clip, "ids"):
        if not is_pause(dump.info.symbols[symbol]):
            states += range(1 + _STATES_A_PHONE * symbol, 1 + _STATES_A_PHONE * (symbol + 1))
        elif states[-1] != _PAUSE:
            states.append(_PAUSE)
    # Where there are too few frames for all the states, an even choice of them has to do.
    chosen = np.linspace(0, len(states) - 1, min(len(states), clip.frames)).round().astype(int)
    return _Observed(np.hstack([cepstra, padded[4:] - padded[:-4]]), np.array(states)[chosen])


def _even_path(observed: _Observed) -> np.ndarray:
    """Give the quietest frames to the pause, and spread the phones evenly over the others."""
    energy = observed.frames[:, 0]
    loud = energy >= np.percentile(energy, 15)
    path, phones = np.full(len(energy), _PAUSE), observed.states[observed.states != _PAUSE]
    if len(phones):
        path[loud] = phones[np.arange(loud.sum()) * len(phones) // loud.sum()]
    return path
