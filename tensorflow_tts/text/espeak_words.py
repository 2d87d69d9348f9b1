"""Finding the words of a text, and aligning them with espeak-ng's transcription."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, filterfalse, pairwise

from tensorflow_tts.text.espeak_library import speaking
from tensorflow_tts.text.full_stops import is_full_stop
from tensorflow_tts.text.marks import is_spoken
from tensorflow_tts.text.tokens import is_pause

Sounds = tuple[str, ...]

# espeak-ng cuts off a word that overruns its buffer.
_LONGEST_WORD = 40
_LANGUAGE_FLAG = re.compile(r"\([a-z-]+[\w-]*\)")
# Stress and tone are tokens of their own, or a small corpus would lack most stressed vowels.
_TOKEN = re.compile(r"[ˈˌ]|\d+|[^ˈˌ\d_]+")
# espeak-ng describes a letter that it cannot read ("Chinese letter") in at least this many sounds.
_DESCRIPTION = 8


def split_items(text: str) -> Iterator[tuple[str, bool]]:
    """Yield words and single marks, each with whether it is a word."""
    start = 0
    for index in range(len(text) + 1):
        if index < len(text) and _in_word(text, index, index > start):
            if index - start == _LONGEST_WORD:
                yield text[start:index], True
                start = index
            continue
        if index > start:
            yield text[start:index], True
        if index < len(text):
            yield text[index], False
        start = index + 1


def _in_word(text: str, index: int, begun: bool) -> bool:
    char, following = text[index], text[index + 1 : index + 2]
    if is_spoken(char):
        return not ("\ud800" <= char <= "\uf8ff" or char == "\ufffd")
    if not begun:
        return char == "-" and following.isdigit()
    if char in ",:/":
        return following.isdigit() and text[index - 1].isdigit()
    if char == "." and following == " ":
        return not is_full_stop(text, index)
    return char in ".'-·" and following.isalnum()


def split_sounds(ipa: str) -> list[Sounds]:
    """Return the tokens between espeak-ng's spaces, which may join or split the text's words."""
    return [tuple(_TOKEN.findall(word)) for word in _LANGUAGE_FLAG.sub("_", ipa).split(" ")]


def transcribe(text: str, language: str) -> list[Sounds]:
    """Return `split_sounds` of a text, without the marks that are not sounds."""
    with speaking(language) as espeak:
        ipa = espeak.transcribe(text)
    # A hyphen after a vowel only marks it as weak, as in French "le".
    ipa = re.sub("(?<=[aeiouyəɛœø])-", "", ipa)
    groups = (tuple(filterfalse(is_pause, group)) for group in split_sounds(ipa))
    return [group for group in groups if group]


@lru_cache(maxsize=20_000)
def say_alone(word: str, language: str) -> Sounds:
    """Return the tokens of a word that stands by itself."""
    return tuple(token for group in transcribe(word, language) for token in group)


def readable(word: str, language: str, unknown: list[str]) -> str:
    """Return a word without the characters that espeak-ng cannot read, and note those."""
    kept = []
    for char in word:
        name = say_alone(char, language) if char > "\u02ff" and char.isalpha() else ()
        if len(name) >= _DESCRIPTION and _contains(say_alone(word, language), name):
            unknown.append(char)
        else:
            kept.append(char)
    return "".join(kept)


def _contains(sounds: Sounds, part: Sounds) -> bool:
    return re.sub("[ˈˌ]", "", "".join(part)) in re.sub("[ˈˌ]", "", "".join(sounds))


def align_words(groups: list[Sounds], alone: list[Sounds]) -> list[Sounds]:
    """Divide a clause's tokens among its words, by matching them with each word said alone."""
    spoken = tuple(token for group in groups for token in group)
    expected = [token for word in alone for token in word]
    places = []  # Where each expected token falls in the spoken ones.
    for _, start, end, first, last in SequenceMatcher(None, expected, spoken, False).get_opcodes():
        places += [first + (last - first) * step // (end - start) for step in range(end - start)]
    places.append(len(spoken))
    gaps = set(accumulate(map(len, groups)))
    cuts = [0]
    for boundary in accumulate(map(len, alone[:-1])):
        cut = places[boundary]
        # A boundary that espeak-ng drew close by is the true one.
        near = (cut + shift for shift in (0, -1, 1) if cut + shift in gaps)
        cuts.append(max(cuts[-1], next((gap for gap in near if gap > cuts[-1]), cut)))
    cuts.append(len(spoken))
    # A word that melts into the one before it, as in "not a", takes that word's last sound.
    for index in reversed(range(1, len(alone))):
        if alone[index] and cuts[index] >= cuts[index + 1]:
            cuts[index] = max(0, cuts[index + 1] - 1)
            cuts[index] -= cuts[index] > 0 and spoken[cuts[index] - 1] in "ˈˌ"
        cuts[index] = min(cuts[index], cuts[index + 1])
    return [spoken[start:end] for start, end in pairwise(cuts)]
