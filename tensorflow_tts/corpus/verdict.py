"""Whether a corpus will make a good voice: one finding for each thing that decides it."""

import collections
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tensorflow_tts.audio.levels import Acoustics
from tensorflow_tts.core.errors import listing
from tensorflow_tts.corpus.overview import (
    CLIPPED_SHARE,
    Kept,
    count_symbols,
    lengths_are_unrelated,
    rare_symbols,
)
from tensorflow_tts.corpus.suspects import NOISY_DB, speaker_medians
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tables import word_list

Grade = Literal["good", "fair", "poor", "unchecked"]

# Other languages have less to inherit from the English voice that `make-voice` starts from.
ADVISED_MINUTES, _ADVISED_ELSEWHERE = 10, 20
# The share of a clip's samples at which clipping begins to be heard.
SLIGHTLY_CLIPPED = 0.001

_NEARLY_ENOUGH, _TOO_LITTLE = 0.75, 0.25
_VERY_NOISY_DB = 20
_DULL_HZ, _TELEPHONE_HZ = 7000, 4500
_UNEVEN_DB = 9
# The shares of clips at which a fault is worth a word, and at which it marks the whole voice.
_SOME, _MANY = 0.05, 0.25
_MANY_WRONG = 0.05

# Each phone of English, and a word that has it.
_EXAMPLES = dict(
    pair.split(":")
    for pair in word_list(
        "AA:father AE:cat AH:cup AO:law AW:now AY:my B:bee CH:church D:day DH:this EH:bed ER:bird "
        "EY:say F:fee G:go HH:hat IH:sit IY:see JH:judge K:key L:low M:me N:no NG:sing OW:show "
        "OY:boy P:pie R:red S:sun SH:she T:tea TH:thin UH:book UW:too V:vow W:we Y:yes Z:zoo "
        "ZH:measure"
    )
)


@dataclass(frozen=True)
class Finding:
    """How the corpus does in one respect, and what to do about it."""

    topic: str
    grade: Grade
    text: str


def judge(
    kept: Kept,
    acoustics: Mapping[str, Acoustics],
    wrong: Mapping[str, str] | None,
    text: TextSettings,
) -> list[Finding]:
    """Return the findings. `wrong` is from `wrong_transcripts`, or None if nothing listened."""
    measured = [acoustics[row.id] for row, _ in kept]
    return [
        Finding("Amount", *_amount(kept, text)),
        Finding("Background", *_background(np.array([clip.snr_db for clip in measured]))),
        Finding("Bandwidth", *_bandwidth(np.array([clip.bandwidth_hz for clip in measured]))),
        Finding("Loudness", *_loudness(kept, acoustics)),
        Finding("Peaks", *_peaks(np.array([facts.clipped for _, facts in kept]))),
        Finding("Coverage", *_coverage(kept, text)),
        Finding("Transcripts", *_transcripts(kept, wrong)),
    ]


def overall_grade(findings: Sequence[Finding]) -> Grade:
    """Return the worst grade, of those that were checked."""
    grades = {finding.grade for finding in findings}
    return "poor" if "poor" in grades else "fair" if "fair" in grades else "good"


def verdict(findings: Sequence[Finding]) -> str:
    """Sum the findings up in a sentence."""
    grade = overall_grade(findings)
    topics = ", ".join(finding.topic.lower() for finding in findings if finding.grade == grade)
    if grade == "poor":
        return f"This corpus will not make a good voice yet. It falls short in: {topics}."
    unchecked = any(finding.grade == "unchecked" for finding in findings)
    opening = "This corpus will do" + ", if its transcripts are right" * unchecked
    return f"{opening}. It could be better in: {topics}." if grade == "fair" else f"{opening}."


def duration(seconds: float) -> str:
    """Format a length of time in the unit that suits it."""
    if seconds >= 3600:
        return f"{seconds / 3600:.1f} hours"
    return f"{seconds / 60:.1f} minutes" if seconds >= 60 else f"{seconds:.1f} seconds"


def _amount(kept: Kept, text: TextSettings) -> tuple[Grade, str]:
    advised = ADVISED_MINUTES if text.is_english else _ADVISED_ELSEWHERE
    seconds: dict[str, float] = collections.defaultdict(float)
    for row, facts in kept:
        seconds[row.speaker] += facts.speech_seconds
    total = sum(seconds.values())
    found = f"{duration(total)} of speech, where about {advised} minutes are advised."
    if total < _TOO_LITTLE * 60 * advised:
        return "poor", f"Only {found} Record more."
    if total < _NEARLY_ENOUGH * 60 * advised:
        return "fair", f"{found} More would make the voice clearer and more like its speaker."
    least = _TOO_LITTLE * 60 * ADVISED_MINUTES
    if few := [repr(speaker) for speaker, own in seconds.items() if own < least]:
        return "fair", f"{found} These speakers have under {duration(least)}: {listing(few)}."
    return "good", found


def _background(snrs: np.ndarray) -> tuple[Grade, str]:
    # A short clip with no pause measures noisier than it is, so a few prove nothing.
    noisy, very_noisy = snrs < NOISY_DB, snrs < _VERY_NOISY_DB
    if noisy.mean() < _MANY and very_noisy.mean() < _SOME:
        return "good", f"Quiet: {np.median(snrs):.0f} dB below the speech."
    return "poor" if very_noisy.mean() >= _MANY else "fair", (
        f"{_count(noisy)} have noise or hum, typically only {np.median(snrs[noisy]):.0f} dB below "
        f"the speech, where {NOISY_DB} or more is advised. make-voice removes only part of it. "
        "Record in a quieter place, or closer to the microphone."
    )


def _bandwidth(tops: np.ndarray) -> tuple[Grade, str]:
    dull = tops < _DULL_HZ
    if dull.mean() < _MANY:
        return "good", f"The sound reaches {np.median(tops) / 1000:.1f} kHz."
    return "poor" if np.mean(tops < _TELEPHONE_HZ) >= _MANY else "fair", (
        f"{_count(dull)} have nothing above about {np.median(tops[dull]) / 1000:.1f} kHz, so the "
        "voice will sound muffled. Avoid calls, Bluetooth headsets and strong compression."
    )


def _loudness(kept: Kept, acoustics: Mapping[str, Acoustics]) -> tuple[Grade, str]:
    usual = speaker_medians(kept, lambda row, _: acoustics[row.id].level_db)
    steps = [acoustics[row.id].level_db - usual[row.speaker] for row, _ in kept]
    spread = float(np.ptp(np.percentile(steps, [5, 95])))
    if spread < _UNEVEN_DB:
        return "good", f"Even: nine clips in ten lie within {max(spread, 1):.0f} dB of each other."
    return "fair", (
        f"Uneven: the clips differ by {spread:.0f} dB. make-voice evens that out, and so does "
        "preprocess with --set loudness.enabled=true."
    )


def _peaks(shares: np.ndarray) -> tuple[Grade, str]:
    clipped, heavily = shares >= SLIGHTLY_CLIPPED, shares >= CLIPPED_SHARE
    if clipped.mean() < _SOME and not heavily.any():
        return "good", "Almost no clip is distorted." if clipped.any() else "No clip is distorted."
    return "poor" if heavily.mean() >= _MANY else "fair", (
        f"Clipping distorts {_count(clipped)}, and a voice learns that. Record at a lower level."
    )


def _coverage(kept: Kept, text: TextSettings) -> tuple[Grade, str]:
    symbols = count_symbols(kept)
    if text.resolved().frontend != "english":
        # Only English has a fixed list of sounds. Elsewhere, many rare ones suggest missing ones.
        rare = len(rare_symbols(kept))
        found = f"The text has {len(symbols):,} symbols, of which {rare:,} are rare."
        if rare <= _MANY * len(symbols):
            return "good", found
        return "fair", f"{found} Others may be missing. Record more, and more varied, sentences."
    said = {symbol.rstrip("012") for symbol in symbols}
    missing = [f'{phone} as in "{word}"' for phone, word in _EXAMPLES.items() if phone not in said]
    if not missing:
        return "good", f"The text has all {len(_EXAMPLES)} sounds of English."
    return "poor" if len(missing) > _MANY * len(_EXAMPLES) else "fair", (
        f"The text never has {listing(missing, 8)}. Record sentences that do."
    )


def _transcripts(kept: Kept, wrong: Mapping[str, str] | None) -> tuple[Grade, str]:
    if wrong is None:
        if lengths_are_unrelated(kept):
            return "poor", "Their lengths do not fit the clips. Find the wrong ones with --listen."
        return "unchecked", "Add --listen to compare them with what a recogniser hears."
    if not wrong:
        return "good", "A recogniser hears what is written in every clip."
    found = f"A recogniser hears other words in {len(wrong):,} of {len(kept):,} clips."
    if 2 * len(wrong) > len(kept):
        return "poor", f"{found} The rows may have slipped, or --language may be wrong."
    grade: Grade = "poor" if len(wrong) > max(2, _MANY_WRONG * len(kept)) else "fair"
    return grade, f"{found} Listen to those, and correct or delete their rows."


def _count(chosen: np.ndarray) -> str:
    return f"{chosen.sum():,} of {len(chosen):,} clips"
