"""The `Rule` class of the normaliser, and the patterns and helpers that its rules share.

A rule is a pattern and a function that gives the words for a match, or None to leave it for later
rules. Every repetition in a pattern is bounded or can start only once in a run, and a function sees
only a few dozen characters of context, so normalising takes time linear in the text's length.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tensorflow_tts.text.full_stops import ends_sentence
from tensorflow_tts.text.marks import SPELLED
from tensorflow_tts.text.tables import word_set

Match = re.Match[str]

INTEGER = r"(?:\d{1,3}(?:,\d{3}){1,12}(?!\d)|\d{1,2}(?:,\d\d){1,3},\d{3}(?!\d)|\d{1,40})"
NUMBER = rf"(?:{INTEGER}(?:\.\d{{1,40}})?|\.\d{{1,40}})"
# Neither inside a word nor inside another number.
BEGIN = r"(?<!\w)(?<!\d[.,:/])"
FINISH = r"(?!\w|[.,:/]\d)"
DASH = r"(?: ?[-–] ?|—)"

FUNCTION_WORDS = word_set(
    "a an the and or but nor of to in on at by for from with as per each is was are were has had "
    "have will would can could does if so than that this these those it its his hers thus plus "
    "minus times versus across towards perhaps unless always sometimes when while"
)

_CONTEXT = 48


@dataclass
class Rule:
    """Rewrites each match of a pattern, which is compiled when it is first needed."""

    pattern: str
    say: Callable[[Match], str | None]

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def apply(self, text: str) -> str:
        """Return the text with every match rewritten."""
        return self._compiled.sub(self._replace, text)

    def _replace(self, match: Match) -> str:
        words = self.say(match)
        if words is None:
            return match[0]
        left, right = before(match)[-1:], after(match)[:1]
        joins_left = left.isalnum() or left == SPELLED
        return " " * joins_left + words + " " * right.isalnum()


def rule(pattern: str) -> Callable[[Callable[[Match], str | None]], Rule]:
    """Return a decorator that makes a `Rule` of a function."""
    return lambda say: Rule(pattern, say)


def any_of(words: "dict[str, str] | frozenset[str] | list[str]") -> str:
    """Return a pattern for any of the words, longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=lambda w: (-len(w), w)))) + ")"


def before(match: Match) -> str:
    """Return the text just before a match."""
    return match.string[max(0, match.start() - _CONTEXT) : match.start()]


def after(match: Match) -> str:
    """Return the text just after a match."""
    return match.string[match.end() : match.end() + _CONTEXT]


def previous_word(match: Match) -> str:
    """Return the word directly before a match in lower case, if there is one."""
    found = re.search(r"(?<![A-Za-z])([A-Za-z]+)[ -]$", before(match))
    return found[1].lower() if found else ""


def next_word(match: Match) -> str:
    """Return the word directly after a match, if there is one."""
    found = re.match(r"[ -]([A-Za-z]+)", after(match))
    return found[1] if found else ""


def is_modifier(match: Match) -> bool:
    """Whether an amount describes the next noun, as in "a 5 km walk", and so has no plural."""
    following = next_word(match)
    return (
        previous_word(match) in ("a", "an") and following != "" and following not in FUNCTION_WORDS
    )


def final_stop(match: Match) -> str:
    """Return the full stop that ends a match if it also ends the sentence, or else nothing."""
    if not match[0].endswith(".") or re.match(r"[\"')]* ?[,;:!?a-z]", after(match)):
        return ""
    return "." if ends_sentence(before(match) + match[0][:-1], after(match)) else ""
