"""The phones of one word out of context: listed, derived from a listed word, spelled or guessed."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from tensorflow_tts.text.english.dictionary import look_up

Phones = tuple[str, ...]

_SIBILANTS = frozenset(("S", "Z", "SH", "ZH", "CH", "JH"))
_VOICELESS = frozenset(("P", "T", "K", "F", "TH", "S", "SH", "CH"))
_ENDINGS = {
    "ing": "IH0 NG",
    "er": "ER0",
    "est": "AH0 S T",
    "able": "AH0 B AH0 L",
    "ish": "IH0 SH",
    "ly": "L IY0",
    "ness": "N AH0 S",
    "less": "L AH0 S",
    "ment": "M AH0 N T",
    "ful": "F AH0 L",
    "like": "L AY2 K",
    "ship": "SH IH2 P",
}
_PREFIXES = {"un": "AH0 N", "non": "N AA2 N", "over": "OW2 V ER0", "under": "AH2 N D ER0"}
_CLITICS = {"ll": "AH0 L", "d": "AH0 D", "ve": "AH0 V", "re": "ER0"}
# Sounds that are written without a vowel, and drawn out to any length.
_INTERJECTIONS = {
    "s+hh+|ss+h+h|sssh|sh": "SH",
    "mmm+": "M",
    "h+mm+|hm": "HH M",
    "m+hm+": "M HH M",
    "ps+s+t+|pstt+|pss+": "P S T",
    "b+rr+": "B ER1",
    "g+rr+": "G ER1",
    "pff+t*": "P F T",
    "zzz+": "Z",
    "b+zz+": "B Z",
    "sss+": "S",
    "tsk+": "T IH1 S K",
    "hmph+|hmmph+": "HH AH1 M F",
    "aa+h+|ahh+": "AA1",
    "a+r+gh+": "AA1 R G",
    "a+ww+": "AO1",
    "e+w+": "IY1 UW0",
    "u+g+hh+": "AH1 G",
    "u+mm+": "AH1 M",
    "u+hh+": "AH1",
}
_INTERJECTION = "|".join(f"({pattern})" for pattern in _INTERJECTIONS)
# The G2P model is unreliable on longer words.
_LONGEST_GUESS = 18


def add_s(phones: Phones) -> Phones:
    """Add the ending of a plural or possessive."""
    if phones[-1] in _SIBILANTS:
        return (*phones, "IH0", "Z")
    return (*phones, "S" if phones[-1] in _VOICELESS else "Z")


def add_ed(phones: Phones) -> Phones:
    """Add the ending of a regular past tense."""
    if phones[-1] in ("T", "D"):
        return (*phones, "IH0", "D")
    return (*phones, "T" if phones[-1] in _VOICELESS else "D")


def say_letters(letters: str) -> Phones:
    """Say each letter by its name."""
    return tuple(phone for letter in letters.lower() for phone in look_up(f"{letter}.") or ())


def say_interjection(word: str) -> Phones | None:
    """Return the phones of a lower-case word such as "shhh" or "brrr"."""
    found = re.fullmatch(_INTERJECTION, word) if len(word) <= 40 else None
    if not found or not found.lastindex:
        return None
    return tuple([*_INTERJECTIONS.values()][found.lastindex - 1].split())


def is_broken_word(head: str, tail: str) -> bool:
    """Whether a hyphen at a line's end divides one word, and does not join two."""
    head, tail = head.lower(), tail.lower()
    if tail in ("and", "or", "to") and look_up(head):
        return False  # As in "in- and outdoors".
    return bool(look_up(head + tail) or (not look_up(tail) and derive(head + tail, look_up)))


@lru_cache(maxsize=20_000)
def say_word(word: str) -> Phones:
    """Return the phones of a word of ASCII letters and inner apostrophes. There is at least one."""
    word = word.lower()
    if phones := say_interjection(word) or derive(word, look_up):
        return phones
    stem, _, clitic = word.rpartition("'")
    if stem and "'" not in stem and clitic == "s":
        return add_s(say_word(stem))
    if stem and "'" not in stem and clitic in _CLITICS:
        phones, ending = say_word(stem), _CLITICS[clitic].split()
        return (*phones, *(ending[-1:] if phones[-1][-1].isdigit() else ending))
    letters = word.replace("'", "")
    if not re.search("[aeiouy]", letters):
        return say_letters(letters)
    # A drawn-out "nooooo" is still "no".
    for kept in (r"\1\1", r"\1"):
        if phones := look_up(re.sub(r"(.)\1{2,}", kept, letters)):
            return phones
    return _guess(letters)


def derive(word: str, find: Callable[[str], Phones | None]) -> Phones | None:
    """Return the phones of a word that `find` knows, or of a regular form of such a word."""
    if phones := find(word) or _inflect(word, find):
        return phones
    if word.endswith("s") and (phones := _inflect(word[:-1], find)) and word[-2] != "s":
        return add_s(phones)
    for prefix, sounds in _PREFIXES.items():
        rest = word.removeprefix(prefix)
        if 4 <= len(rest) < len(word) and (phones := find(rest) or _inflect(rest, find)):
            return (*sounds.split(), *phones)
    return None


def _inflect(word: str, find: Callable[[str], Phones | None]) -> Phones | None:
    def first(stems: Iterator[str]) -> Phones | None:
        return next(filter(None, (find(stem) for stem in stems if len(stem) >= 3)), None)

    if word.endswith("'s") and (phones := find(word[:-2])):
        return add_s(phones)
    if word.endswith("s") and not word.endswith("ss") and (phones := first(_singulars(word))):
        return add_s(phones)
    if word.endswith("ed") and (phones := first(_stems(word, "ed"))):
        return add_ed(phones)
    if word.endswith("in") and (phones := find(word + "g")) and phones[-1] == "NG":
        return (*phones[:-1], "N")
    for ending, sounds in _ENDINGS.items():
        if word.endswith(ending) and (phones := first(_stems(word, ending))):
            added = sounds.split()
            return (*phones, *(added[1:] if added[0] == phones[-1] == "L" else added))
    return None


def _singulars(word: str) -> Iterator[str]:
    yield word[:-1]
    if word.endswith("ies"):
        yield word[:-3] + "y"
    elif re.search("(?:[sxzo]|[cs]h)es$", word):
        yield word[:-2]


def _stems(word: str, ending: str) -> Iterator[str]:
    """Yield the spellings that a stem may have had before it took an ending, likeliest first."""
    stem = word[: -len(ending)]
    if stem.endswith("i"):
        yield stem[:-1] + "y"
    if ending[0] not in "aei":
        yield stem
    elif re.search(r"([^aeiouslfz])\1$", stem):
        yield from (stem[:-1], stem)
    elif re.search("(?:[^aeiou][aeiouy][^aeiouwxy]|[cgvu])$", stem):
        yield from (stem + "e", stem)
    else:
        yield from (stem, stem + "e")


def _guess(letters: str) -> Phones:
    # NumPy and the weights are loaded only once a word needs them.
    from tensorflow_tts.text.english.g2p import guess

    # Two listed words, as in "lighthousekeeper", are a safer guess than the G2P model's.
    if 10 <= len(letters) <= 2 * _LONGEST_GUESS:
        for cut in sorted(range(4, len(letters) - 3), key=lambda cut: abs(2 * cut - len(letters))):
            head, tail = look_up(letters[:cut]), look_up(letters[cut:])
            if head and tail:
                return (*head, *(phone.replace("1", "2") for phone in tail))
    count = -(-len(letters) // _LONGEST_GUESS)
    size = -(-len(letters) // count)
    pieces = [letters[start : start + size] for start in range(0, len(letters), size)]
    return tuple(phone for piece in pieces for phone in guess(piece) or say_letters(piece))
