"""The values of SSML's `break`, `prosody` and `emphasis`."""

import math
import re
from collections.abc import Mapping

from tensorflow_tts.core.controls import PITCH, SPEED
from tensorflow_tts.core.errors import TextError
from tensorflow_tts.text.documents.segments import ProsodyChange

MAX_BREAK_SECONDS = 60
_MAX_GAIN = 10.0
# A change in hertz is taken from a voice of this pitch, between a man's and a woman's.
_TYPICAL_HERTZ = 160

_STRENGTHS = {"none": 0, "x-weak": 0.1, "weak": 0.2, "medium": 0.4, "strong": 0.7, "x-strong": 1.2}
_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1, "fast": 1.25, "x-fast": 1.6, "default": 1}
_SEMITONES = {"x-low": -4, "low": -2, "medium": 0, "high": 2, "x-high": 4, "default": 0}
_DECIBELS = {
    "silent": -math.inf, "x-soft": -12, "soft": -6, "medium": 0, "loud": 3, "x-loud": 6,
    "default": 0,
}  # fmt: skip
_EMPHASES = {
    "strong": ProsodyChange(0.75, 2, 1.4),
    "moderate": ProsodyChange(0.85, 1, 1.2),
    "none": ProsodyChange(),
    "reduced": ProsodyChange(1.15, -1, 0.7),
}
_QUANTITY = re.compile(r"([+-]?(?:[0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)) ?(%|[a-z]*)")


def break_seconds(attributes: Mapping[str, str]) -> float:
    """Return the length of a `break`."""
    if "time" not in attributes:
        strength = attributes.get("strength", "medium")
        if strength not in _STRENGTHS:
            raise _invalid("strength", strength, _STRENGTHS)
        return _STRENGTHS[strength]
    number, unit, _ = _quantity(attributes["time"])
    seconds = number / 1000 if unit == "ms" else number
    if not (0 <= seconds <= MAX_BREAK_SECONDS and (unit in ("s", "ms") or number == 0)):
        raise _invalid("time", attributes["time"], {}, f"500ms or 2s, up to {MAX_BREAK_SECONDS}s")
    return seconds


def with_emphasis(outer: ProsodyChange, level: str) -> ProsodyChange:
    """Return the prosody inside an `emphasis`."""
    if level not in _EMPHASES:
        raise _invalid("level", level, _EMPHASES)
    change = _EMPHASES[level]
    return _bounded(outer.rate * change.rate, outer.pitch + change.pitch, outer.gain * change.gain)


def with_prosody(outer: ProsodyChange, attributes: Mapping[str, str]) -> ProsodyChange:
    """Return the prosody inside a `prosody`. A number changes the outer one; a name replaces it."""
    return _bounded(
        _rate(attributes.get("rate", "100%"), outer.rate),
        _pitch(attributes.get("pitch", "+0st"), outer.pitch),
        _gain(attributes.get("volume", "+0dB"), outer.gain),
    )


def _rate(value: str, outer: float) -> float:
    if value in _RATES:
        return _RATES[value]
    number, unit, is_signed = _quantity(value)
    factor = number / 100 + is_signed if unit == "%" else number
    if unit not in ("%", "") or not factor > 0:
        raise _invalid("rate", value, _RATES, "80% or +20%")
    return outer * factor


def _pitch(value: str, outer: float) -> float:
    if value in _SEMITONES:
        return _SEMITONES[value]
    number, unit, is_signed = _quantity(value)
    if unit == "st":
        return outer + number
    ratio = 1 + number / 100 if unit == "%" else is_signed + number / _TYPICAL_HERTZ
    if unit not in ("%", "hz") or not ratio > 0:
        raise _invalid("pitch", value, _SEMITONES, "+2st or -10%")
    return (outer if is_signed or unit == "%" else 0) + 12 * math.log2(ratio)


def _gain(value: str, outer: float) -> float:
    if value in _DECIBELS:
        return 10 ** (_DECIBELS[value] / 20)
    number, unit, is_signed = _quantity(value)
    # SSML 1.0 has a scale from 0 to 100 in place of decibels.
    factor = 10 ** (min(number, 100) / 20) if unit == "db" else is_signed + number / 100
    if unit not in ("db", "%", "") or not factor >= 0:
        raise _invalid("volume", value, _DECIBELS, "+6dB or -3dB")
    return outer * factor


def _bounded(rate: float, pitch: float, gain: float) -> ProsodyChange:
    return ProsodyChange(SPEED.clip(rate), PITCH.clip(pitch), min(gain, _MAX_GAIN))


def _quantity(value: str) -> tuple[float, str, bool]:
    """Return a number, its unit, and whether it has a sign. Any other value gives NaN."""
    found = _QUANTITY.fullmatch(value.strip().lower())
    return (float(found[1]), found[2], found[1][0] in "+-") if found else (math.nan, "", False)


def _invalid(name: str, value: str, names: Mapping[str, object], examples: str = "") -> TextError:
    choices = [f"a value such as {examples}"] * bool(examples)
    choices += [f"one of {', '.join(names)}"] * bool(names)
    return TextError(f"{name} cannot be {value!r:.60}. Give {', or '.join(choices)}.")
