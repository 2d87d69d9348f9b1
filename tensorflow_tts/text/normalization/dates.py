"""Dates, times of day, decades and years with an era."""

import re
from math import gcd

from tensorflow_tts.text.normalization import numbers
from tensorflow_tts.text.normalization.rules import (
    BEGIN,
    DASH,
    FINISH,
    Match,
    after,
    any_of,
    before,
    final_stop,
    next_word,
    previous_word,
    rule,
)
from tensorflow_tts.text.tables import table, word_list, word_set

MONTHS = word_list(
    "January February March April May June July August September October November December"
)
_NAMES = {name[:length]: name for name in MONTHS for length in (3, None)} | {"Sept": "September"}
_NAMES |= {short.upper(): name for short, name in _NAMES.items()}
_NAMES |= {name.lower(): name for name in MONTHS if name not in ("March", "May", "August")}
_WEEKDAYS = table(
    "Mon=Monday, Tue|Tues=Tuesday, Wed|Weds=Wednesday, Thu|Thur|Thurs=Thursday, Fri=Friday, "
    "Sat=Saturday, Sun=Sunday"
)
_WEEKDAY = any_of([*_WEEKDAYS, *_WEEKDAYS.values()])
_SHORT_MONTH = any_of([short for short in _NAMES if short.title() not in MONTHS])
_MONTH = rf"(?P<month>{_SHORT_MONTH}\b\.?|{any_of(_NAMES)}\b)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_DAYS = rf"(?P<day>{_DAY})(?:(?P<link>{DASH}| to | and | or )(?P<last>{_DAY}))?"
_YEAR = rf"(?:(?P<comma>,?) (?P<year>[12]\d{{3}}){FINISH})?"
_MERIDIEM = r"[AaPp](?:\. ?[Mm]\b\.?|[Mm]\b)"
_CLOCK = rf"\d{{1,2}}(?:[:.]\d\d)?(?: ?{_MERIDIEM})?"
_PARTS_OF_DAY = ("morning", "afternoon", "evening", "night")
# Without the ASCII flag "ſ" would match "s", and the month would not be in the table.
_ANY_MONTH = rf"(?ai:{any_of([name for name in _NAMES if name.istitle()])})"
# What comes before a date, and what may come before a fraction or a verb as well.
_DATE_CUE = (
    r"(?i)\b(?:(?:on|due|until|till|since|dated|born|died|expires|starts|starting|ends|effective)|"
    r"(?:date|deadline|birthday|dob)(?: is| was|:)?|due (?:by|before)|today is|tomorrow,?|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day,?(?: the)?) \(?$"
)
_SCORE_CUE = r"(?i)\b(?:score|grade|mark|got\b|rat[ei]|gave|result|answer|odds|fraction)"
_WEAK_DATE_CUES = word_set(
    "by before after from through thru to for of is was around closed open back"
)
_LENGTH_CUES = r"\b(?:in|took|lasted|lasts|ran|time of|duration|record of) $"


def _day(written: str) -> str:
    return numbers.ordinal(written.rstrip("stndrh"))


def _days(match: Match, article: str) -> str:
    if not match["last"]:
        return _day(match["day"])
    link = match["link"].strip() if match["link"].strip().isalpha() else "to"
    return f"{_day(match['day'])} {link} {article}{_day(match['last'])}"


def _year(match: Match) -> str:
    return f"{match['comma']} {numbers.year(match['year'])}" if match["year"] else ""


@rule(rf"\b(?P<first>{_WEEKDAY})\b\.?(?:{DASH}(?P<last>{_WEEKDAY})\b\.?)?")
def _weekday(match: Match) -> str | None:
    first = _WEEKDAYS.get(match["first"], match["first"])
    if match["last"]:
        stop = "." if match[0].endswith("day.") else final_stop(match)
        return f"{first} to {_WEEKDAYS.get(match['last'], match['last'])}{stop}"
    if match["first"] not in _WEEKDAYS:
        return None
    if re.match(rf",? (?:\d|{any_of(_NAMES)}\b)", after(match)):
        return first
    is_word = match["first"] in ("Sun", "Sat", "Wed", "Mon", "Thu")
    is_word = is_word and not (match[0][-1] == "." and next_word(match) in _PARTS_OF_DAY)
    if is_word and previous_word(match) not in ("on", "next", "last", "every", "until", "by"):
        return None
    return first + ("" if next_word(match).islower() else final_stop(match))


@rule(
    rf"(?<![\w/-])(?:(?P<year>[12]\d{{3}})[-/]|(?P<day>{_DAY})[-/])?(?P<month>{_ANY_MONTH})\.?"
    rf"[-/](?P<first>\d{{4}}|{_DAY}|\d\d)(?:[-/](?P<second>\d{{4}}|\d\d))?{FINISH}(?!-\w)"
)
def _joined_date(match: Match) -> str | None:
    """Put spaces in "Mar-14-2023", "14-Mar-23" and "2023-Mar-14", for the later rules."""
    month, first, second = _NAMES[match["month"].title()], match["first"], match["second"]
    if match["day"] and not second:
        return f"{match['day']} {month} {numbers.year(first)}" if first.isdigit() else None
    if not re.fullmatch(_DAY, first):
        return f"{month} {numbers.year(first)}" if not second else None
    year = match["year"] or second
    return f"{month} {first}" + (f", {numbers.year(year)}" if year else "")


@rule(
    r"(?<![\w'])(?:(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?|(?:march|may|august)\b)"
)
def _lower_case_month(match: Match) -> str | None:
    """Give a capital to a month beside its day or year, for the later rules."""
    preceding, following = before(match), after(match)
    day = re.match(rf" ?(?:the )?({_DAY})\b(?![:%]|[.,]\d)(,? [12]\d{{3}})?", following)
    day_first = re.search(rf"(?<![\w.,:]){_DAY} (?:of )?$", preceding)
    has_year = re.match(r",? (?:19|20)\d\d\b", following)
    if not (day or day_first or has_year):
        return None
    if match[0].rstrip(".") in ("mar", "march", "may"):
        # These are also verbs, as in "we march 10 miles" and "all 5 may go".
        earlier = preceding[: day_first.start()] if day_first and not day else preceding
        is_cued = re.search(_DATE_CUE, earlier) or re.search(
            r"\b(?:by|from|before|after|is|was|for|it's|of) $", earlier
        )
        is_ordinal = re.search("[a-z]", day[1] if day else day_first[0] if day_first else "")
        has_of = day_first and "of" in day_first[0]
        goes_on = re.match(r" (?!(?:at|and|in|to|for)\b)[a-z]", following)
        is_verb = goes_on and not day and not has_of
        if is_verb or not (is_cued or is_ordinal or has_year or (day and day[2])):
            return None
    return match[0].title()


@rule(rf"\b({any_of([day.lower() for day in _WEEKDAYS])})\b\.?(?=,? (?:\d\d?/|{_ANY_MONTH}\.? \d))")
def _lower_case_weekday(match: Match) -> str:
    return _WEEKDAYS[match[1].title()]


@rule(rf"{BEGIN}(\d{{4}}|\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d?)(?:T(?=\d\d:)|{FINISH}(?!-\d))")
def _numeric_date(match: Match) -> str | None:
    month, day, year = match[1], match[3], match[4]
    if len(month) == 4:
        year, month, day = month, day, year
    elif len(year) == 1 or (len(year) == 2 and match[2] != "/"):
        return None
    elif int(month) > 12 or (match[2] == "." and int(day) <= 12):
        month, day = day, month
    if not (1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    time = " at" if match[0].endswith("T") else ""
    return f"{MONTHS[int(month) - 1]} {_day(day)}, {numbers.year(year)}{time}"


@rule(rf"{BEGIN}(1[0-2]|0?[1-9])/(3[01]|[12]\d|0?[1-9]|(?:19|20)\d\d){FINISH}")
def _short_date(match: Match) -> str | None:
    month = MONTHS[int(match[1]) - 1]
    if len(match[2]) == 4:
        return f"{month} {numbers.year(match[2])}"
    top, bottom, cue = int(match[1]), int(match[2]), re.search(_DATE_CUE, before(match))
    is_fraction = bottom in (2, 3, 4, 5, 8, 10, 16) and top < bottom and gcd(top, bottom) == 1
    if previous_word(match) in ("is", "was", "of"):
        # "The score was 7/10" and "the odds are 5/12" are as likely as a date.
        is_fraction = bottom <= 12 or bottom in (16, 20, 25)
    is_likely = previous_word(match) in _WEAK_DATE_CUES and not is_fraction
    is_timed = re.match(rf",? (?:at|@|from) {_CLOCK}", after(match))
    is_date = cue or is_likely or is_timed or "0" in (match[1][0], match[2][0])
    # Hardly any fraction has such a denominator, or is written larger than one.
    is_odd = (bottom > 12 and bottom not in (16, 20, 25)) or (top > 9 and 4 < bottom < top)
    is_date = is_date or (is_odd and not re.search(r"[\d=+*] ?$", before(match)))
    is_date = cue or (is_date and not re.search(_SCORE_CUE, before(match)))
    is_idiom = match[0] in ("9/11", "1/2") and not (cue and "day" in cue[0])
    if not is_date or is_idiom or next_word(match) == "of":
        return None
    return f"{month} {_day(match[2])}"


@rule(rf"{BEGIN}{_DAYS}(?: of |[ -]){_MONTH}(?:(?P<comma>,?)[ -](?P<year>[12]\d{{3}}){FINISH})?")
def _day_first(match: Match) -> str | None:
    if not match["year"] and re.match(rf" {_DAY}\b(?!:)", after(match)):
        return None
    article = "" if previous_word(match) == "the" else "the "
    month = _NAMES[match["month"].rstrip(".")]
    return f"{article}{_days(match, 'the ')} of {month}{_year(match)}{final_stop(match)}"


@rule(rf"\b{_MONTH}(?: ?(?P<the>the )?{_DAYS}{FINISH}(?! ?(?:%|{_MERIDIEM})))?{_YEAR}")
def _month_first(match: Match) -> str | None:
    month = _NAMES[match["month"].rstrip(".")]
    if match["day"]:
        return f"{month} {match['the'] or ''}{_days(match, '')}{_year(match)}"
    if match["year"]:
        return month + _year(match)
    return None


@rule(rf"\b(?P<month>{_SHORT_MONTH})\b\.?")
def _lone_month(match: Match) -> str | None:
    dated = re.match(r",? '?\d", after(match))
    # These are also names and words.
    if match["month"].title() in ("Jan", "Mar", "Jun", "Sep") or match["month"].isupper():
        cued = previous_word(match) in ("in", "since", "until", "early", "late", "mid", "last")
        if not dated and not cued:
            return None
    return _NAMES[match["month"]] + final_stop(match)


@rule(rf"{BEGIN}(?<![$£€])({_CLOCK}){DASH}(?={_CLOCK}(?!\d))")
def _time_range(match: Match) -> str | None:
    other = re.match(_CLOCK, after(match))
    return f"{match[1]} to" if other and re.search("[:Mm]", other[0]) else None


@rule(
    rf"{BEGIN}(?P<hour>2[0-4]|[01]?\d)"
    r"(?:(?P<mark>[:.])(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?"
    rf"(?: ?(?P<half>{_MERIDIEM})|Z?{FINISH})"
)
def _time(match: Match) -> str | None:
    hour, minute, second, half = match["hour"], match["minute"], match["second"], match["half"]
    if not half and match["mark"] != ":":
        return None
    if second and not half and re.search(_LENGTH_CUES, before(match)):
        parts = zip((hour, minute, second), ("hour", "minute", "second"), strict=True)
        return " ".join(_count(value, unit) for value, unit in parts if int(value))
    military = not half and (int(hour) > 12 or int(hour) == 0)
    words = [numbers.cardinal(hour)]
    if minute and minute != "00":
        words.append(numbers.pair(minute))
    elif not half and next_word(match) not in ("o", "noon", "midnight"):
        words.append("hundred" if military else "o'clock")
    if second and second != "00":
        words.append(f"and {_count(second, 'second')}")
    if half:
        words.append(numbers.letters(half) + final_stop(match))
    return " ".join(words)


def _count(value: str, unit: str) -> str:
    return f"{numbers.cardinal(value)} {unit}{'' if int(value) == 1 else 's'}"


@rule(rf"(?:(?<!\w)'|{BEGIN})(\d\d\d0|[1-9]0|00)'?s\b(?:{DASH}(?='?\d))?")
def _decade(match: Match) -> str:
    named = {"1000": "thousand", "00": "two thousand"}.get(match[1]) or numbers.year(match[1])
    return numbers.plural(named) + ("" if match[0].endswith("s") else " to ")


@rule(r"(?<![\w'])'(\d\d)(?![\w']|[.,:/]\d)")
def _short_year(match: Match) -> str | None:
    return (
        None if re.match(r"[^'\d]{0,30}\w[.,!?]?'(?!\w)", after(match)) else numbers.year(match[1])
    )


_ERA = r"(?:B\.C\.E\.|B\.C\.|A\.D\.|C\.E\.|(?:BCE|BC|AD|CE)\b)"


@rule(rf"{BEGIN}(\d{{1,4}}) ?({_ERA})|\b(A\.D\.|AD) ?(\d{{1,4}}){FINISH}")
def _era(match: Match) -> str:
    written = match[1] or match[4]
    year = numbers.year(written) if 1000 < int(written) < 2100 else numbers.cardinal(written)
    if match[3]:
        return f"{numbers.letters(match[3])} {year}"
    return f"{year} {numbers.letters(match[2])}{final_stop(match)}"


NAME_RULES = (_weekday,)
EARLY_RULES = (_lower_case_weekday, _joined_date, _lower_case_month)
RULES = (
    _numeric_date,
    _short_date,
    _day_first,
    _month_first,
    _time_range,
    _time,
    _decade,
    _short_year,
    _era,
)
LATE_RULES = (_lone_month,)
