"""Roman numerals, which are distinguished from words and acronyms by the preceding words."""

import re

from tensorflow_tts.text.full_stops import OPENERS
from tensorflow_tts.text.normalization import numbers
from tensorflow_tts.text.normalization.rules import Match, after, before, next_word, rule
from tensorflow_tts.text.tables import word_set

_COUNTERS = word_set(
    "chapter part book volume act scene section article appendix war bowl phase stage type class "
    "grade level title episode canto psalm figure table plate schedule tier division mark number "
    "round unit lesson page pages chapters parts volumes acts series season category group version "
    "apollo vatican rocky fantasy saturn olympiad amendment annex module step "
    "rule law clause item exhibit sonnet symphony block zone region district model form year"
)
_ALSO_LETTERED = word_set("number model form year block zone group exhibit item")
_RANKS = word_set(
    "king queen pope emperor empress tsar czar prince princess duke duchess sultan pharaoh kaiser "
    "count countess earl lord lady shah saint"
)
_MONARCHS = word_set(
    "henry edward george william charles james richard louis elizabeth mary philip frederick "
    "napoleon nicholas alexander peter catherine ivan pius leo benedict gregory paul john francis "
    "ferdinand wilhelm constantine darius ramses ramesses otto isabella"
)
_AFTER_PRONOUN = (
    r"'|\b(?:am|have|think|know|want|love|will|would|can|could|should|do|don't|need|like|"
    r"said|saw|met|knew|thought|read|wrote|see|guess|believe|hope|mean)\b"
)
_ACRONYMS = word_set("CD DC MD MC MM CV CM DL ML MI DI LI CI CC XL MIX DIV MCI CLI MDC DCI")


@rule(
    r"(?<![\w'&.])([IVXLCDM]{1,15}|[ivx]{2,6})"
    r"(?:[-–]([IVXLC]{1,9}))?(?![\w&]|\.[A-Za-z]|-[a-z\d])"
)
def _numeral(match: Match) -> str | None:
    written, value = match[1], numbers.roman(match[1].upper())
    if value is None:
        return None
    found = re.search(r"(?:\b([A-Za-z]+) )?(?:\b([A-Za-z]+) )?\b([^\W\d]+) $", before(match))
    *earlier, previous = [word for word in found.groups() if word] if found else [""]
    is_pronoun = written == "I" and re.match(_AFTER_PRONOUN, after(match).removeprefix(" "))
    last = numbers.roman(match[2] or "")
    if is_pronoun or (match[2] and not last):
        return None
    if previous.lower() in _COUNTERS and _counts(written, previous, match):
        return numbers.cardinal(value) + (f" to {numbers.cardinal(last)}" if last else "")
    if written.islower() or match[2]:
        return None
    if previous.istitle() and previous.lower() not in OPENERS and value < 40:
        ranked = any(word.lower() in _RANKS for word in earlier)
        if len(written) > 1:
            return f"the {numbers.ordinal(value)}"
        addressed = earlier[-1:] and earlier[-1].lower() in ("told", "tell", "asked", "promised")
        is_initial = written != "I" and re.match(r"\. [A-Z]", after(match)) and not ranked
        if (ranked or previous.lower() in _MONARCHS) and not addressed and not is_initial:
            return f"the {numbers.ordinal(value)}"
    if len(written) >= 4 and value > 1000 and written not in ("MMIX", "MIMI"):
        return numbers.year(str(value))
    if re.fullmatch("X{2,3}|IV|VI|XI", written) and next_word(match) != "century":
        return None
    if len(written) > 1 and written not in _ACRONYMS and (value < 40 or len(written) > 3):
        is_rank = next_word(match).lower() in ("century", "dynasty", "olympiad", "corps")
        return numbers.ordinal(value) if is_rank else numbers.cardinal(value)
    return None


def _counts(written: str, counter: str, match: Match) -> bool:
    if len(written) == 1 and counter.lower() in _ALSO_LETTERED:
        return False
    if written == "I":
        # "The part I like" holds a pronoun; "Part I" and "in part I." do not.
        return counter[0].isupper() or not next_word(match) or next_word(match) in ("of", "and")
    return written not in ("C", "D", "L", "M") and (written not in _ACRONYMS or counter == "Bowl")


@rule(r"\bWW ?(II|I|[12])\b")
def _world_war(match: Match) -> str:
    return "World War " + ("two" if match[1] in ("II", "2") else "one")


RULES = (_world_war, _numeral)
