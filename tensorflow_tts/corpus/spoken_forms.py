"""Whether one text is another as it is spoken, in any language."""

import collections
import math
import re
import unicodedata

_MAX_CHARACTERS = 400
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]+")
_ROMAN_NUMERAL = re.compile(r"\b[IVXLC]{2,}\b")
# Digits, signs and the letters of an acronym, each of which may be spoken as several words.
_EXPANDABLE = re.compile(r"[\d$£€¥₹%&@#°§+=×/¼½¾]|(?<=[A-Z])[A-Z]")


def has_same_letters(text: str, other: str) -> bool:
    """Whether two texts differ only in case, accents, digits and punctuation."""
    return text == other or "" != "".join(_words(text)) == "".join(_words(other))


def is_spoken_form(text: str, spoken: str) -> bool:
    """Whether `spoken` could be `text` with its numbers and abbreviations written out."""
    if has_same_letters(text, spoken):
        return True
    text = _ROMAN_NUMERAL.sub("0", text)
    return _keeps_letters(text, spoken) and _explains_new_words(text, spoken)


def _keeps_letters(text: str, spoken: str) -> bool:
    """Whether all of the text's letters remain in order, or most of its runs of three do."""
    first, second = "".join(_words(text)), "".join(_words(spoken))
    remaining = iter(second)
    starts_alike = not text[:1].isalpha() or first[:1] == second[:1]
    if starts_alike and all(letter in remaining for letter in first):
        return True
    runs = [first[at : at + 3] for at in range(len(first) - 2)]
    return 2 * sum(run in second for run in runs) > len(runs)


def _explains_new_words(text: str, spoken: str) -> bool:
    """Whether the text has enough to write out for all the new words, which a note's has not."""
    before, after = collections.Counter(_words(text)), collections.Counter(_words(spoken))
    allowed = 3 * len(_EXPANDABLE.findall(text)) + (before - after).total()
    return (after - before).total() <= allowed + math.ceil((before & after).total() / 10)


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text[:_MAX_CHARACTERS]).casefold()
    return _WORD.findall("".join(c for c in plain if unicodedata.category(c)[0] != "M"))
