"""Where most other kinds of English read numbers differently from American English."""

import re

from tensorflow_tts.text.normalization.dates import MONTHS
from tensorflow_tts.text.normalization.rules import BEGIN, FINISH, Match, before, rule

_BELOW_HUNDRED = (
    "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|first|second|third|fifth|"
    "eighth|ninth|twelfth|(?:twen|thir|for|four|fif|six|seven|eigh|nine)(?:teen|ty|tie))(?:th)?"
)
_AND = (
    rf"\b(hundred(?= {_BELOW_HUNDRED}\b)|(?:thousand|[bm]illion)"
    rf"(?=(?: {_BELOW_HUNDRED}\b){{1,2}}(?! (?:hundred|thousand|[bm]illion|{_BELOW_HUNDRED})\b)))"
)


@rule(rf"{BEGIN}(3[01]|[12]\d|0?[1-9])([-/.])(1[0-2]|0?[1-9])(?:\2(\d{{4}}|\d\d))?{FINISH}(?!-\d)")
def day_first(match: Match) -> str | None:
    """Name the month of a date in figures, before the American rules take it for the day."""
    year = match[4] or ""
    if not year:
        cued = re.search(r"(?i)(?:\b(?:on|due|until|since|dated)|day,?) $", before(match))
        if not cued or match[2] != "/" or match[0] in ("1/2", "9/11"):
            return None
    elif len(year) == 2 and match[2] != "/":
        return None
    return f"{match[1]} {MONTHS[int(match[3]) - 1]} {year}".strip()


def add_and(text: str) -> str:
    """Say "one hundred and five" and "two thousand and one"."""
    return re.sub(_AND, r"\1 and", text)
