"""Numbers without a unit: signs, codes, fractions, ranges, years and counts."""

import re

from tensorflow_tts.text.normalization import numbers
from tensorflow_tts.text.normalization.codes import CALL_CUE
from tensorflow_tts.text.normalization.rules import (
    BEGIN,
    DASH,
    FINISH,
    FUNCTION_WORDS,
    INTEGER,
    NUMBER,
    Match,
    after,
    before,
    next_word,
    previous_word,
    rule,
)
from tensorflow_tts.text.tables import table, word_set

_CODE_CUE = (
    r"(?i)\b(?:code|pin|zip|postcode|passcode|password|extension|ext\.?|serial|id|isbn|"
    r"(?:account|phone|card|order|tracking|reference|confirmation|serial|policy|my) number|"
    r"ending in|ends in|combination)(?: number)?(?: is| was|:)? #?$"
)
_LABELS = word_set("room flight route highway suite apartment interstate boeing gate")
_STREET = (
    r"[A-Z]? (?:(?:north|south|east|west)+ )?(?:[A-Z][\w.]*|\d+(?:st|nd|rd|th)) (?:[A-Z]\w+ ){0,2}"
    r"(?i:street|avenue|road|lane|drive|boulevard|court|place|way|terrace|parkway)\b"
)
_YEAR_CUES = word_set(
    "in since until till year years during circa early late mid spring summer autumn fall winter "
    "the born died dated copyright january february march april may june july august september "
    "october november december"
)
_WEAK_YEAR_CUES = word_set(
    "of by from to before after around between and through his her its their our"
)
_COUNT_CUES = word_set(
    "about over nearly almost only exactly approximately roughly than page pages number plus "
    "minus times equals scored counted sold cost costs totals add multiply divide"
)
_COUNTED = word_set(
    "people men women children feet sheep fish deer cattle staff square cubic more million billion "
    "thousand percent per"
)
_RESULT = (
    r"(?:-?\d|(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|minus|negative|"
    r"what|equal)\b)"
)
_SUM_CUE = (
    r"(?i)\b(?:what is|what's|how much is|work out|calculate|compute|solve|evaluate|subtract|"
    r"simplify|answer to|result of)[:,]? \(?$"
)
# Scores and opening hours may also run from a larger number to a smaller one.
_NO_SUM_CUE = (
    r"(?i)\b(?:w[io]ns?|lost|los[es]+|beat|led|leads?|scored?|final|ended|finished|vote[ds]?|"
    r"victory|defeat|up|down|from|open|hours|works?|shift|daily|\w+day)\b"
)
_SCALES = table("k|K=thousand, M=million, bn=billion")
_OPERATORS = table("+=plus, -|–=minus, *|x|×=times, /|÷=divided by")


@rule(r"(?:(?<=\d)\.|(?<!\d))\d{41,}")
def _very_long_number(match: Match) -> str:
    return "point " * (match[0][0] == ".") + numbers.digits(match[0])


@rule(rf"{BEGIN}(?<!\d )[1-9]\d{{0,2}}(?:(?: \d{{3}}){{1,6}}|(?:\.\d{{3}}){{2,6}}){FINISH}(?! \d)")
def _grouped(match: Match) -> str | None:
    """Put commas in "1 000 000", which a list of numbers such as "100 200" does not resemble."""
    is_one = re.search(r" 0|\.", match[0]) and not re.search(CALL_CUE, before(match))
    return re.sub("[ .]", ",", match[0]) if is_one else None


@rule(rf"(?<=[\d)]) ([-–/*]) (?=[\d(][^=a-z]{{0,30}}=)|(?<=\d)([-*])(?={NUMBER} ?=)")
def _arithmetic(match: Match) -> str:
    return _OPERATORS[match[1] or match[2]]


@rule(rf"{BEGIN}(?<!\d-){NUMBER}(?:( ?)[-–]\1{NUMBER}){{1,8}}{FINISH}")
def _subtraction(match: Match) -> str | None:
    """Tell "8 - 2 is 6" from a range, which rises, and from a score."""
    terms, preceding, following = re.split(" ?[-–] ?", match[0]), before(match), after(match)
    has_result = re.match(rf" (?:equals|makes|gives|leaves|is {_RESULT})", following)
    has_operator = re.match(r" ?[+*×÷] ?\d", following) or re.search(r"\d ?[+*×÷] ?$", preceding)
    first, second = (float(term.replace(",", "")) for term in terms[:2])
    is_span = 1000 < first < 2100 and len(terms[1]) == 2
    is_plain = not next_word(match) or next_word(match) in FUNCTION_WORDS
    falls = match[1] and first > second and is_plain and not is_span
    falls = falls and not re.search(_NO_SUM_CUE, preceding + following)
    # "Ages 5-12 makes sense" rises, and has no number for a result.
    is_solved = has_result and (
        first > second or re.match(rf" (?:equals|\w+ {_RESULT})", following)
    )
    is_sum = is_solved or has_operator or falls or (is_plain and re.search(_SUM_CUE, preceding))
    return " minus ".join(terms) if is_sum else None


@rule(r"(?<![^\s(\[\"'=:,~<>/])(?<!\d )([-–+])(?=[$£€¥]?\.?\d)")
def _sign(match: Match) -> str:
    return "plus " if match[1] == "+" else "minus "


@rule(
    rf"(?:\b([vV])(?=\d{{1,4}}\.\d)|{BEGIN}(?=(?:\d{{1,4}}\.){{2}}\d))"
    r"(\d{1,4}(?:\.\d{1,4}){1,8})"
)
def _version(match: Match) -> str:
    prefix = "version " if match[1] and previous_word(match) != "version" else ""
    parts = match[2].split(".")
    return prefix + " point ".join(_plain(part) for part in parts)


@rule(rf"{BEGIN}({INTEGER})(?:st|nd|rd|th|ST|ND|RD|TH)(s?)\b({DASH}(?=\d{{1,9}}[snrt][tdh]))?")
def _ordinal(match: Match) -> str:
    return numbers.ordinal(match[1]) + match[2] + (" to" if match[3] else "")


@rule(
    rf"{BEGIN}(?:(\d{{1,9}})(?:[ -]| and ))?(\d{{1,4}})([/⁄])(\d{{1,4}})(?:st|nd|rd|th)?s?{FINISH}"
)
def _fraction(match: Match) -> str:
    whole, top, slash, bottom = match.groups()
    head = f"{numbers.cardinal(whole)} " if whole else ""
    if len(top) == 4 and 1000 < int(top) < 2100 and len(bottom) in (2, 4):
        return f"{head}{numbers.year(top)} to {numbers.year(bottom)}"
    if f"{top}/{bottom}" in ("24/7", "50/50", "20/20", "9/11", "60/40", "70/30", "80/20"):
        return f"{head}{numbers.cardinal(top)} {numbers.cardinal(bottom)}"
    is_score = re.search(r"(?i)\b(?:scored?|rated|rating|got|gave it|grade)\b\D*$", before(match))
    if is_score and next_word(match) != "of" and int(top) <= int(bottom) >= 5:
        return f"{head}{numbers.cardinal(top)} out of {numbers.cardinal(bottom)}"
    usual = int(bottom) <= 20 or bottom in ("25", "32", "50", "64", "100", "1000")
    if int(bottom) > 1 and (slash == "⁄" or (usual and 0 < int(top) < int(bottom))):
        words = head + numbers.fraction(top, bottom, mixed=bool(whole))
        return words.removeprefix("one ") if previous_word(match) == "a" and not whole else words
    return f"{head}{numbers.cardinal(top)} over {numbers.cardinal(bottom)}"


@rule(rf"{BEGIN}({NUMBER}){DASH}({NUMBER}){FINISH}")
def _range(match: Match) -> str | None:
    first, last = match[1], match[2]
    if "—" in match[0] and len(last) < len(first):
        return None
    if _is_year(first, match, lenient=True) and re.fullmatch(r"\d\d|[12]\d{3}", last):
        return f"{numbers.year(first)} to {numbers.year(last)}"
    if re.match(r"0\d", last) or re.search(_CODE_CUE, before(match)):
        return f"{numbers.digits(first)}, {numbers.digits(last)}"
    link = " " if match[0] in ("50-50", "20-20") else " to "
    return numbers.decimal(first) + link + numbers.decimal(last)


@rule(rf"{BEGIN}(\d{{1,9}}):(\d{{1,9}}){FINISH}")
def _ratio(match: Match) -> str:
    # Minutes and seconds, or chapter and verse.
    if re.fullmatch(r"[0-5]\d", match[2]) and "ratio" not in before(match) + after(match):
        return f"{numbers.cardinal(match[1])} {numbers.pair(match[2])}"
    return f"{numbers.cardinal(match[1])} to {numbers.cardinal(match[2])}"


@rule(r"(?<=\d)(?<!\b0) ?[x×] ?(?=\d)|(?<=\w )x(?= \d)")
def _times(match: Match) -> str | None:
    if not re.search(r"\d ?[a-z]{0,3} ?$", before(match)):
        return None
    return " times " if "=" in after(match) or (match[0] == " × ") else " by "


@rule(rf"{BEGIN}({NUMBER})(k|K|M|bn|x|×|'?s)(?!\w)")
def _suffixed(match: Match) -> str | None:
    amount, suffix = numbers.decimal(match[1]), match[2]
    if suffix == "'s" and len(match[1]) == 4:
        return None
    if suffix.endswith("s"):
        return numbers.plural(amount.removeprefix("one ") if len(match[1]) > 2 else amount)
    if match[0] in ("3M", "4K", "8K") or (suffix in "kK" and previous_word(match) == "a"):
        return f"{amount} {numbers.letters(suffix)}"
    return f"{amount} {_SCALES.get(suffix, 'times')}"


@rule(rf"{BEGIN}({NUMBER})[eE]([-+]?)(\d{{1,3}})(?!\w)")
def _scientific(match: Match) -> str | None:
    if "." not in match[1] and not match[2] and match[1] != "1":
        return None
    exponent = "minus " * (match[2] == "-") + numbers.cardinal(match[3])
    return f"{numbers.decimal(match[1])} times ten to the power of {exponent}"


@rule(r"\^(-?)(\d{1,9})")
def _power(match: Match) -> str:
    named = {"^2": "squared", "^3": "cubed"}.get(match[0])
    return named or f"to the power of {'minus ' * bool(match[1])}{numbers.cardinal(match[2])}"


@rule(
    r"(?<![A-Za-z\d])(?=[A-Za-z]{0,30}\d)(?=[\d.]{0,30}[A-Za-z])"
    r"[A-Za-z\d]{2,60}(?:\.\d{1,9}[A-Za-z]{0,9})?(?![A-Za-z\d])"
)
def _alphanumeric(match: Match) -> str:
    """Say a name such as "B12", "MP3" or "Win10"."""
    parts = re.findall(r"[A-Za-z]+|[\d.]+", match[0])
    words = []
    for part in parts:
        if part.isalpha():
            is_word = len(part) > 3 or (len(part) > 1 and part.istitle() and len(parts) == 2)
            words.append(part if is_word else numbers.letters(part))
        elif "." in part:
            words.append(numbers.decimal(part))
        elif part[0] == "0" or len(part) > 4 or (len(part) > 2 and len(parts) > 2):
            words.append(numbers.digits(part))
        elif len(part) == 4 or (len(part) == 3 and part[2] == "0"):
            words.append(numbers.year(part))
        else:
            words.append(numbers.digits(part) if len(part) == 3 else numbers.cardinal(part))
    return " ".join(words)


@rule(rf"(?:{INTEGER}|(?<![\w.])(?=\.\d))(?:\.\d+)?")
def _number(match: Match) -> str:
    written = match[0]
    if not written.isdigit():
        return numbers.decimal(written)
    if len(written) <= 2:
        return _plain(written)
    preceding, counted = before(match), _is_counted(match)
    is_code = re.search(_CODE_CUE, preceding) or (re.search(CALL_CUE, preceding) and not counted)
    is_zip = len(written) == 5 and re.search(r"(?:\b[A-Z]{2}|, [A-Z][a-z]+) $", preceding)
    is_long = len(written) >= 10 and not written.endswith("000") and not counted
    if is_code or is_long or written[0] == "0" or (is_zip and not counted):
        return numbers.digits(written)
    if written == "911" and not counted and previous_word(match) not in _COUNT_CUES:
        return numbers.digits(written)
    is_label = previous_word(match) in _LABELS or re.match(_STREET, after(match))
    if (is_label and len(written) <= 4) or _is_year(written, match):
        return numbers.year(written)
    return numbers.cardinal(written)


def _plain(written: str) -> str:
    return numbers.digits(written) if written[0] == "0" else numbers.cardinal(written)


def _is_counted(match: Match) -> bool:
    following = next_word(match)
    is_plural = re.fullmatch("[a-z]+[^su]s", following) and following not in FUNCTION_WORDS
    return bool(is_plural) or following in _COUNTED


def _is_year(written: str, match: Match, *, lenient: bool = False) -> bool:
    if len(written) != 4 or not written.isdigit() or not 1000 < int(written) < 3000:
        return False
    previous = previous_word(match)
    if previous in _YEAR_CUES:
        measured = next_word(match) in ("years", "days", "hours", "words", "pieces", "cases")
        return not measured and (int(written) < 2200 or previous in ("in", "year"))
    # A count as exact as this is seldom so near the present.
    if previous in _WEAK_YEAR_CUES and 1700 < int(written) < 2050 and int(written) % 100:
        return True
    if previous in _COUNT_CUES or _is_counted(match) or int(written) > 2100:
        return False
    return (
        lenient or int(written) >= 1400 or previous in _WEAK_YEAR_CUES or "(" in before(match)[-1:]
    )


# These look at the characters around a number, so they run before any number becomes words.
FIRST_RULES = (_very_long_number, _grouped)
SIGN_RULES = (_arithmetic, _subtraction, _sign, _times)
RULES = (
    _version,
    _fraction,
    _ordinal,
    _scientific,
    _range,
    _ratio,
    _suffixed,
    _alphanumeric,
    _power,
    _number,
)
