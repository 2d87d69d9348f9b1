"""Words that are not written as usual: broken at a line's end, stuttered or in capitals."""

import re

from tensorflow_tts.text.english.dictionary import look_up
from tensorflow_tts.text.english.words import is_broken_word
from tensorflow_tts.text.normalization.rules import (
    FUNCTION_WORDS,
    Match,
    after,
    before,
    next_word,
    previous_word,
    rule,
)
from tensorflow_tts.text.tables import word_set

_NOT_STUTTERS = word_set(
    "d-day t-test t-tests t-top t-tail b-boy b-boys b-ball b-battery c-clamp c-clef c-corp "
    "c-class s-shape s-shaped s-series m-mode f-factor p-phase e-edition e-education e-entry"
)
_SUBJECTS = word_set("i you he she it we they who just")
_DETERMINERS = word_set("the a an this that our your their his my its of in and or")
_ADVERBS = word_set(
    "again too all both now here there today anymore first instead out up down off back away "
    "alone once twice right about how what why not"
)
# These take "us" or "it" as an object, and seldom a country or a department.
_BEFORE_OBJECT = word_set(
    "is was it's that's not about tell told give gave let love loves hate hates do did get got "
    "want wants need needs make made stop believe believed trust trusted chose choose picked "
    "saw see blame blamed lose lost"
)


@rule(r"(?<![\w-])([A-Za-z]{2,30})- ([a-z]{2,30})\b")
def _broken_word(match: Match) -> str | None:
    return match[1] + match[2] if is_broken_word(match[1], match[2]) else None


@rule(r"(?i)(?<![\w'-])([a-z]{1,3})-(?:\1-){0,8}(\1[a-z']{0,30})(?![\w'])")
def _stutter(match: Match) -> str | None:
    """Say "w-what" as "what", since the name of the letter is not what a stutter sounds like."""
    start, word = match[1].lower(), match[2]
    is_syllable = len(start) > 1 and re.search("[aeiouy]", start) and look_up(start)
    is_compound = match[0].lower() in _NOT_STUTTERS or look_up(match[0].lower())
    is_name = word[0].isupper() and len(start) == 1 and word.istitle() and previous_word(match)
    if (
        is_syllable
        or is_compound
        or is_name
        or len(word) == len(start)
        or not look_up(word.lower())
    ):
        return None
    return match[1] + word[len(start) :]


@rule(r"(?<![\w'/.-])(AM|US|IT|SAT|LED)(?:'[sS])?(?![\w/&-]|\.\w)")
def _emphasis(match: Match) -> str | None:
    """Tell a word in capitals for emphasis from the initials that are spelled the same."""
    word, previous, following = match[1], previous_word(match), next_word(match).lower()
    opens = not re.search(r"[\w,] $", before(match))
    if word == "AM":
        is_word = previous == "i" or following == "i" or (opens and following == "not")
    elif word in ("SAT", "LED"):
        is_word = previous in _SUBJECTS
    elif previous in _DETERMINERS - {"of"} or re.match(
        r" (?:and|or|to) (?:the )?[A-Z]", after(match)
    ):
        is_word = False
    else:
        # The initials stand before a noun, as in "US troops", or else after "the".
        no_noun = not following or following in FUNCTION_WORDS | _ADVERBS
        if word == "US":
            is_object = previous.isalpha() and not re.search(r"\b[A-Z][a-z]+ $", before(match)[1:])
            is_word = no_noun and is_object and not re.match(r"\$| ?\d", after(match))
            is_word = is_word and previous not in ("dollars", "million", "billion")
        else:
            is_subject = opens and (match[0] != word or following in ("is", "was"))
            is_word = is_subject or (no_noun and previous in _BEFORE_OBJECT)
    return match[0].lower() if is_word else None


RULES = (_broken_word, _stutter, _emphasis)
