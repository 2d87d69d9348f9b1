"""IPA as people type it, and as espeak-ng writes it."""

import re

VOWELS = "aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻ"
# With Kokoro's very short vowel, and the capitals that it writes for diphthongs.
ALL_VOWELS = VOWELS + "ᵊAIOQWY"
# The mark for each of ARPAbet's stress digits.
STRESS_MARKS = {"1": "ˈ", "2": "ˌ"}

_DISTINCTIVE = re.compile("[\u0250-\u02af\u02c8\u02cc\u02d0]")
_TYPED = str.maketrans(
    {"'": "ˈ", "’": "ˈ", ":": "ː", "g": "ɡ", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz"}
    | dict.fromkeys("/[]()‿\u035c\u0361", "")
)
_STRESSED_ONSET = re.compile(f"([ˈˌ])([^{ALL_VOWELS}ˈˌ \u0329]+)(?=[{ALL_VOWELS}])")


def has_ipa(text: str) -> bool:
    """Whether some character is one that hardly occurs outside phonetic transcription."""
    return _DISTINCTIVE.search(text) is not None


def standard_ipa(typed: str) -> str:
    """Replace keyboard substitutes and ligatures, and drop slashes, brackets and tie bars."""
    return typed.translate(_TYPED)


def s_ending(sound: str) -> str:
    """Return the ending of an English plural or possessive after a sound."""
    return "ɪz" if sound[-1] in "szʃʒʧʤ" else "s" if sound[-1] in "ptkfθ" else "z"


def stress_before_vowel(ipa: str) -> str:
    """Move stress marks from before the syllable, as in dictionaries, to before its vowel."""
    return _STRESSED_ONSET.sub(r"\2\1", ipa)
