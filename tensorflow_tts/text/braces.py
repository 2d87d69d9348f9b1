"""Telling pronunciations in braces from braces in ordinary text, such as `{name}` or JSON."""

import re
from collections.abc import Callable, Sequence

from tensorflow_tts.text.english.arpabet import CONSONANTS, PHONES, VOWELS
from tensorflow_tts.text.ipa import has_ipa
from tensorflow_tts.text.tokens import is_pause

# A pair of braces with its content in group 1, or else a brace without a partner.
_BRACES = re.compile(r"\{([^{}]*)\}|[{}]")
_STRESSED_VOWEL = re.compile(rf"(?i)\b(?:{'|'.join(VOWELS)})\d\b")
_MISSPELLED_VOWEL = re.compile(r"\b[A-Z]{2}\d\b")
_UNSPACED_PHONES = re.compile(rf"(?=\D*\d)(?:{'|'.join(PHONES)}){{2,30}}")


def strip_braces(text: str, keep: Callable[[str, int], bool]) -> str:
    """Take out the braces that hold no pronunciation, and leave what is between them.

    Args:
        text: Any text. Its lines keep their numbers.
        keep: Called with the content and position of each pair. Returns whether the pair stays.
            The content of a brace without a partner is empty.
    """

    def replace(match: re.Match[str]) -> str:
        content, (start, end) = match[1] or "", match.span()
        if keep(content, start):
            return match[0]
        # The braces may be all that separates two words.
        left, right = text[start - 1 : start], text[end : end + 1]
        return " " * left.isalnum() + content + " " * (right.isalnum() or right == "{")

    return _BRACES.sub(replace, text)


def is_mostly(items: Sequence[str], is_token: Callable[[str], object]) -> bool:
    """Whether more than half of the items are tokens."""
    return 2 * sum(bool(is_token(item)) for item in items) > len(items)


def resembles_arpabet(content: str) -> bool:
    """Whether the content of braces is meant as English phones, even if it has mistakes."""
    if _STRESSED_VOWEL.search(content) or _UNSPACED_PHONES.fullmatch(content) or has_ipa(content):
        return True
    items = [item for item in content.upper().split() if not is_pause(item)]
    plain = all(item.isalnum() for item in items)
    misspelled = _MISSPELLED_VOWEL.findall(content) if len(items) > 1 else []
    return plain and is_mostly(items, {*VOWELS, *CONSONANTS, *misspelled}.__contains__)
