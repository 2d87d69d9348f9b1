"""Validation of one row. `check` and `preprocess` share it, so they always agree."""

import collections
import functools
import math
import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from tensorflow_tts.audio.reading import AudioError, Recording, read_recording
from tensorflow_tts.audio.resampling import resample, resampled_length
from tensorflow_tts.audio.trimming import TrimSettings, speech_bounds
from tensorflow_tts.core.errors import TextError
from tensorflow_tts.corpus.overview import describe_symbols
from tensorflow_tts.corpus.rows import Facts, Row, Skip
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.text.frontends import Frontend
from tensorflow_tts.text.tokens import Pronunciation, is_pause

# People say 10 to 16 phones or letters a second. These bounds lie far outside that, so that only
# a wrong transcript crosses them. Short clips vary most, so each bound allows some extra time.
MAX_SOUNDS_A_SECOND, _EXTRA_WHEN_FAST = 35, 1.0
MIN_SOUNDS_A_SECOND, _EXTRA_WHEN_SLOW = 1.5, 3.0
# A Chinese character, a kana or an Ethiopic letter stands for a whole syllable.
_SYLLABLE = re.compile(
    "[\u1200-\u137f\u13a0-\u13ff\u3040-\u30ff\u3400-\u9fff\ua000-\ua48f\uac00-\ud7a3]"
)
_SOUNDS_A_SYLLABLE = 2
# Three steps of 16-bit audio, which dither alone can span.
_SILENT_RANGE = 1e-4


@dataclass(frozen=True)
class Usable:
    """A clip that passed.

    Attributes:
        bounds: The start and stop, in samples of `audio`, of what trimming keeps.
    """

    recording: Recording
    sample_rate: int
    bounds: tuple[int, int]
    facts: Facts

    @functools.cached_property
    def audio(self) -> np.ndarray:
        """Untrimmed float32 `[samples]` at `sample_rate`, which only preprocessing needs."""
        return resample(self.recording.samples, self.recording.sample_rate, self.sample_rate)


def validate_text(row: Row, frontend: Frontend) -> Pronunciation | Skip:
    """Pronounce a row's transcript, or say why that cannot be done."""
    try:
        pronunciation = frontend.pronounce(row.text)
    except TextError as error:
        return row.skip("text_invalid", str(error))
    if pronunciation.unknown:
        found = describe_symbols(collections.Counter(pronunciation.unknown))
        return row.skip(
            "unknown_symbols",
            f"The {frontend.settings.frontend} front end cannot say {found}. "
            "Write them out in words, or check --language.",
        )
    if pronunciation.words:
        return pronunciation
    if any(unicodedata.category(character).startswith("P") for character in row.text):
        return row.skip("text_no_speech", f"The text {row.text!r:.80} has no words.")
    return row.skip("text_empty", f"There is nothing to say in {row.text!r:.80}.")


def validate_audio(
    row: Row, pronunciation: Pronunciation, settings: PrepareSettings
) -> Usable | Skip:
    """Read a row's audio and check that it fits the transcript."""
    features, limits = settings.features, settings.corpus
    try:
        recording = read_recording(row.audio, max_seconds=limits.max_seconds)
    except AudioError as error:
        advice = " Or raise corpus.max_seconds." if error.reason == "too_long" else ""
        return row.skip(error.reason, f"{error}{advice}")
    samples, rate = recording.samples, recording.sample_rate
    convert = functools.partial(resampled_length, rate=rate, new_rate=features.sample_rate)
    shortest = max(features.fft_size, math.ceil(limits.min_seconds * features.sample_rate))
    if convert(len(samples)) < shortest:
        return _too_short(row, len(samples) / rate, shortest / features.sample_rate)
    if np.ptp(samples) < _SILENT_RANGE:
        return row.skip("audio_silent", f"{row.audio} is silent throughout. Record it again.")

    start, stop = map(convert, map(int, speech_bounds(samples, rate, settings.trim)))
    seconds = (stop - start) / features.sample_rate
    if stop - start < shortest:
        return _too_short(row, seconds, shortest / features.sample_rate)
    if not settings.trim.enabled:
        # Silence that the user chooses to keep is still not slow speech.
        first, last = speech_bounds(samples, rate, TrimSettings())
        seconds = (last - first) / rate
    spoken = [token for token in pronunciation.tokens if not is_pause(token)]
    sounds = len(spoken) + (_SOUNDS_A_SYLLABLE - 1) * len(_SYLLABLE.findall("".join(spoken)))
    frames = (stop - start) // features.hop
    if mismatch := _check_pace(row, sounds, len(pronunciation.tokens), seconds, frames):
        return mismatch
    facts = Facts(
        seconds=len(samples) / rate,
        speech_seconds=seconds,
        sample_rate=rate,
        sounds=sounds,
        symbols=" ".join(sorted(set(spoken))),
        removed="".join(pronunciation.removed),
        clipped=_clipped_share(recording),
        rescaled=recording.rescaled,
        one_channel=recording.one_channel,
    )
    return Usable(recording, features.sample_rate, (start, stop), facts)


def _too_short(row: Row, seconds: float, shortest: float) -> Skip:
    return row.skip(
        "too_short", f"{row.audio} has {seconds:.3f} s of sound, and {shortest:.3f} s are needed."
    )


def _check_pace(row: Row, sounds: int, tokens: int, seconds: float, frames: int) -> Skip | None:
    pace = f"{sounds} sounds in {seconds:.2f} s make {sounds / seconds:.1f} a second"
    advice = "Check that the text belongs to the clip."
    if tokens > frames:
        detail = f"{pace}, and {tokens} tokens cannot be aligned with {frames} frames. {advice}"
        return row.skip("text_too_long_for_audio", detail)
    if sounds > MAX_SOUNDS_A_SECOND * (seconds + _EXTRA_WHEN_FAST):
        detail = f"{pace}, which is too many. {advice}"
        return row.skip("text_too_long_for_audio", detail)
    if sounds < MIN_SOUNDS_A_SECOND * (seconds - _EXTRA_WHEN_SLOW):
        return row.skip("text_too_short_for_audio", f"{pace}, which is too few. {advice}")
    return None


def _clipped_share(recording: Recording) -> float:
    """Return the share of samples that are held at the peak."""
    if recording.peak < 0.1:
        return 0.0
    held = np.abs(recording.samples) >= recording.peak * (1 - 1e-4)
    if recording.peak < 0.99:
        # The clip may have been turned down after it clipped. Only flat tops show that.
        held = held[2:] & held[1:-1] & held[:-2]
    return int(np.count_nonzero(held)) / len(recording.samples)
