"""Where a recording is quiet, judged against its own noise."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tensorflow_tts.audio.reading import LongRecording

RATE = 16_000

_HOP, _WINDOW = 160, 512
_FRAMES_A_SECOND = RATE // _HOP
# Each band has its own noise floor, so that a hum does not hide a weak "s".
_BANDS_HZ = np.array([80, 300, 600, 1200, 2400, 4000, 6000])
# The noise floor and the speech level are measured anew for each block.
_BLOCK_SECONDS = 30
_NOISE_PERCENTILE, _SPEECH_PERCENTILE = 8, 95
# Powers are compared as ratios. Sound is silence if it is within 5 dB of the noise, or 35 dB below
# the speech.
_ABOVE_NOISE, _SILENT = 3.2, 10**-3.5
# Breaths and changing noise are louder. They are a pause only if they outlast any weak consonant.
_FAINT, _FAINT_FRAMES, _CONSONANT_FRAMES = 10**-2.4, 35, 10
_LEAST_FRAMES, _LEAST_SOUND = 5, 0.2
_DIGITAL_SILENCE, _INSERTED_FRAMES = 1e-5, 150
# Steady noise varies this much from frame to frame. A breath stands out further.
_NOISE_RIPPLE = 1.5
# Quiet is assumed before and after the recording.
_EDGE_FRAMES = 100


class Span(NamedTuple):
    """A stretch of a recording, in seconds."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        """Its length."""
        return self.end - self.start


class Pauses:
    """The pauses of a recording."""

    def __init__(self, recording: LongRecording) -> None:
        self.seconds = recording.seconds
        frames = math.ceil(self.seconds * _FRAMES_A_SECOND)
        edges = np.linspace(0, frames, math.ceil(self.seconds / _BLOCK_SECONDS) + 1).astype(int)
        blocks = [_frame_levels(recording, *block) for block in itertools.pairwise(edges)]
        self._levels, over_faint = np.pad(np.hstack(blocks), [(0, 0), (_EDGE_FRAMES,) * 2])
        quiet = self._levels < 1
        for first, stop in _runs(quiet | (over_faint < 1), _FAINT_FRAMES):
            quiet[first + _CONSONANT_FRAMES : stop - _CONSONANT_FRAMES] = True
        times = (_runs(quiet, _LEAST_FRAMES) - _EDGE_FRAMES) / _FRAMES_A_SECOND
        self._starts, self._ends = np.ascontiguousarray(times.T)

    @property
    def is_silent(self) -> bool:
        """Whether nothing in the recording is long enough to be a word."""
        return self.sound(0, self.seconds) <= _LEAST_SOUND

    def within(self, start: float, end: float) -> list[Span]:
        """Return the parts of pauses that lie between two times."""
        first, stop = np.searchsorted(self._ends, start), np.searchsorted(self._starts, end)
        pauses = zip(self._starts[first:stop], self._ends[first:stop], strict=True)
        return [Span(float(max(begin, start)), float(min(finish, end))) for begin, finish in pauses]

    def sound(self, start: float, end: float) -> float:
        """Return the seconds between two times that are no pause."""
        return end - start - sum(pause.seconds for pause in self.within(start, end))

    def quietest(self, preferred: float, other: float) -> float:
        """Return the first moment from one time to another that is about as quiet as any."""
        times = np.linspace(preferred, other, 1 + round(abs(preferred - other) * _FRAMES_A_SECOND))
        frames = np.rint(times * _FRAMES_A_SECOND).astype(int) + _EDGE_FRAMES
        levels = self._levels.take(frames, mode="clip")
        return float(times[np.argmax(levels <= _NOISE_RIPPLE * levels.min())])

    def windows(self, shortest: float, longest: float) -> Iterator[Span]:
        """Split the recording at long pauses, and yield the parts that are not silent."""
        start = 0.0
        while start < self.seconds:
            end = self.seconds
            if end - start > longest:
                latest = start + longest
                pauses = self.within(start + shortest, latest) or [Span(latest, latest)]
                end = sum(max(pauses, key=lambda pause: pause.seconds)) / 2
            if self.sound(start, end) > _LEAST_SOUND:
                yield Span(start, end)
            start = end


def _frame_levels(recording: LongRecording, first: int, stop: int) -> np.ndarray:
    """Return `[2, frames]`: the power over the most that is silence, and that is faint."""
    audio = recording.read(first / _FRAMES_A_SECOND, stop / _FRAMES_A_SECOND, RATE)
    audio = np.pad(audio - audio.mean(), (_WINDOW // 2, _WINDOW), mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(audio, _WINDOW)[::_HOP][: stop - first]
    spectrum = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW))) ** 2
    bands = np.add.reduceat(spectrum, _BANDS_HZ * _WINDOW // RATE, axis=1)
    power = bands.sum(axis=1)
    level = np.percentile(power, _SPEECH_PERCENTILE) + 1e-10
    # Silence that an editor put in says nothing of the room. A noise gate's is shorter, and counts.
    in_room = np.ones(len(power), bool)
    for start, end in _runs(power < _DIGITAL_SILENCE, _INSERTED_FRAMES):
        in_room[start:end] = False
    noise = np.percentile(bands[in_room] if in_room.any() else bands, _NOISE_PERCENTILE, axis=0)
    over_silence = (bands / (_ABOVE_NOISE * noise + _SILENT * level / len(noise))).mean(axis=1)
    return np.stack([over_silence, power / (_FAINT * level)], dtype=np.float32)


def _runs(flags: np.ndarray, least: int) -> np.ndarray:
    """Return the start and stop of each long run of true values, as `[runs, 2]`."""
    runs = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return runs[runs[:, 1] - runs[:, 0] >= least]
