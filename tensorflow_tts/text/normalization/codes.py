"""Numbers that name something: telephones, serial numbers, parts and sections of a law."""

import re

from tensorflow_tts.text.english.dictionary import look_up
from tensorflow_tts.text.normalization import numbers
from tensorflow_tts.text.normalization.rules import BEGIN, FINISH, Match, before, rule

CALL_CUE = r"(?i)\b(?:call|called|calling|dial|dialed|dialled|ring|phone|text|tel|fax)[.:]? $"
_PART_CUE = (
    r"(?i)\b(?:part|model|order|item|sku|form|case|ticket|invoice|serial|policy|unit|lot|account)"
    r"(?: number| no\.)?:? #?$"
)


def _dialled(group: str) -> str:
    if group.isdigit():
        return {"800": "eight hundred", "900": "nine hundred"}.get(group) or numbers.digits(group)
    is_word = len(group) > 3 or (len(group) > 1 and look_up(group.lower()))
    return group.lower() if is_word and re.search("(?i)[aeiouy]", group) else numbers.letters(group)


def _group(written: str) -> str:
    if written.isalpha():
        return written if len(written) > 3 else numbers.letters(written)
    if written[0] == "0" or len(written) > 4:
        return numbers.digits(written)
    return numbers.year(written) if len(written) > 2 else numbers.cardinal(written)


@rule(
    r"(?<![\w.,$£€-])(?:\+?1[ .-]\(?[2-9]\d\d\)?[ .-]|\(?8(?:00|33|44|55|66|77|88)(?:\) |\)?-))"
    r"(?:[A-Z\d]{1,12}-){0,3}\d{0,4}[A-Z][A-Za-z\d]{1,14}(?:-[A-Z\d]{1,12}){0,3}(?![\w-])"
)
def _telephone_with_words(match: Match) -> str | None:
    groups = re.findall(r"\d+|[A-Za-z]+", match[0])
    # A whole number has ten keys, which "1-200 MB" has not.
    return ", ".join(map(_dialled, groups)) if len("".join(groups)) >= 10 else None


@rule(
    r"(?<![\w.,$£€-])(?:(?:\+?1[ .-]?)?\(\d{3}\) ?[-–.]? ?\d{3} ?[-–. ]? ?\d{4}"
    r"|\+\d{1,3}(?:[ .-]?\(?\d{1,4}\)?)(?:[ .-]\d{2,8}){1,4}|\+\d{9,15}"
    r"|(?:1[ .-])?\d{3}[ ./–-]\d{3}[ .–-]\d{4}"
    r"|\(?0\d{2,4}\)? \d{3,6}(?:[ -]\d{3,4})?|\(0\d{1,4}\)-\d{3,6}(?:-\d{3,4})?|\d{4}(?: \d{4}){3}"
    r"|\(\d{3}\) ?\d{4}|\d{3} 0\d{3}|\d{3}-\d{4}|\d{5}-\d{4})(?![\w%]|[-.,]\d|-[A-Z])"
)
def _telephone(match: Match) -> str | None:
    is_range = re.fullmatch(r"[1-9]\d0-[1-9]\d\d0", match[0])
    if is_range and not re.search(CALL_CUE, before(match)) and not match[0].startswith("555"):
        return None
    groups = re.findall(r"\d+", match[0])
    said = ("eight hundred" if group == "800" else numbers.digits(group) for group in groups)
    return "plus " * match[0].startswith("+") + ", ".join(said)


@rule(rf"{BEGIN}(?<!\w-)[A-Z\d]{{1,12}}(?:-[A-Z\d]{{1,12}}){{1,12}}(?:-[a-z])?{FINISH}(?!-\w)")
def _part_number(match: Match) -> str | None:
    """Say "12-345-A", in which the hyphen between two numbers is no range."""
    groups = match[0].split("-")
    if not re.search(r"\d-\d", match[0]) or re.fullmatch(
        r"\d+-\d+(?:[AP]M|[KMG]B?|[VWFC])", match[0]
    ):
        return None
    if all(map(str.isdigit, groups)):
        is_long = len(groups) == 2 and len(groups[1]) > max(2, len(groups[0]))
        if not (is_long and re.search(_PART_CUE, before(match))):
            return None
    elif len(groups) == 2 and not re.search(_PART_CUE, before(match)):
        return None
    elif re.search(r"\dT\d\d", match[0]):
        return None  # A date and time.
    return " ".join(map(_group, re.findall(r"\d+|[A-Za-z]+", match[0])))


@rule(
    rf"{BEGIN}(?:(\d{{3,4}} ?\([A-Za-z]\)(?:\(\d\d?\)|\d\b)?(?:\([A-Za-z]\))?)"
    r"|(401 ?[kK]|40[13][ab]|457b|501 ?[cC]\(?\d\)?|529(?= plan| account| college)))('?s)?(?!\w)"
)
def _section_of_law(match: Match) -> str | None:
    """Say "401(k)" and "501(c)(3)"."""
    if match[1] and " " in match[1] and not re.match("40[13]|457|501", match[1]):
        return None
    words = " ".join(map(_group, re.findall(r"\d+|[A-Za-z]", match[1] or match[2])))
    return words + "'s" * bool(match[3])


@rule(rf"{BEGIN}(?<!\d-)\d{{1,12}}(?:-\d{{1,12}}){{2,12}}{FINISH}")
def _serial(match: Match) -> str:
    groups = match[0].split("-")
    say = numbers.cardinal if all(len(g) <= 2 and g[0] != "0" for g in groups) else numbers.digits
    return ", ".join(map(say, groups))


EARLY_RULES = (_telephone_with_words, _telephone, _part_number, _section_of_law)
RULES = (_serial,)
