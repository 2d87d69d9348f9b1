"""Telling a recogniser's error from a reader's, where what was heard differs from the text."""

import difflib
from collections.abc import Sequence

from tensorflow_tts.text.english.words import say_word

# The text is believed whatever was heard if it costs no more than this, as one doubtful letter
# does. A whole word more or less is a reader's commonest slip, and gets less benefit of the doubt.
_SMALL_COST, _SMALL_COST_OF_A_WORD = 10.0, 6.0
# Up to this cost, it is believed if most of its letters or sounds were heard, as with a name.
_LARGE_COST, _LEAST_LIKENESS = 48.0, 0.55


def is_as_written(written: list[str], heard: list[str], cost: float, language: str) -> bool:
    """Whether a few words were read as they are written.

    Args:
        written: The words of the text, as `spell` gives them.
        heard: The recogniser's words for the same stretch of time.
        cost: How much less likely the written words are than the heard ones, in nats.
        language: An ISO 639 code. English is also compared by sound.
    """
    # A right word must not vouch for a wrong one that the alignment has squeezed in beside it.
    while written and heard and written[0] == heard[0]:
        written, heard = written[1:], heard[1:]
    while written and heard and written[-1] == heard[-1]:
        written, heard = written[:-1], heard[:-1]
    if not (written and heard):
        return written == heard or cost <= _SMALL_COST_OF_A_WORD
    if not _SMALL_COST < cost <= _LARGE_COST:
        return cost <= _SMALL_COST
    if _likeness("".join(written), "".join(heard)) >= _LEAST_LIKENESS:
        return True
    letters = "".join(written + heard)
    can_say = language == "en" and letters.isascii() and letters.isalpha()
    return can_say and _likeness(_phones(written), _phones(heard)) >= _LEAST_LIKENESS


def _phones(words: list[str]) -> list[str]:
    return [phone.rstrip("012") for word in words for phone in say_word(word)]


def _likeness(first: Sequence[str], second: Sequence[str]) -> float:
    blocks = difflib.SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) / max(len(first), len(second))
