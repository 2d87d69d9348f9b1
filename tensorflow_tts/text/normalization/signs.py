"""Symbols that are read as words, and the quotes and markup that are not read at all."""

import re

from tensorflow_tts.text.marks import GIVEN, SPELLED
from tensorflow_tts.text.normalization.rules import Match, any_of, rule
from tensorflow_tts.text.tables import table

_WORDS = table(
    "&=and, +=plus, @=at, %=percent, ‰=per mille, ×=times, ÷=divided by, ±|+/-=plus or minus, "
    "≈=approximately, ≠=is not equal to, ≤=less than or equal to, ≥=greater than or equal to, "
    "√=square root of, ∞=infinity, °=degrees, §=section, §§=sections, ©=copyright, →=to, "
    "$=dollars, £=pounds, €=euros, ¥=yen, ¢=cents, ⁄=over, µ=micro"
) | {"=": "equals", "==": "equals", "<=": "less than or equal to", ">=": "greater than or equal to"}
_GREEK = table("α=alpha, β=beta, γ=gamma, δ|Δ=delta, θ=theta, λ=lambda, π=pi, σ=sigma, Ω|ω=omega")
_SILENT = re.compile(r"[*_#^~|\\/<>`{}′″]")
_BESIDE_NUMBER = table("#=number, ~=about, <=less than, >=greater than")


@rule(r"&(amp|nbsp|quot|#39|apos);")
def _entity(match: Match) -> str:
    return {"amp": "&", "nbsp": " ", "quot": '"'}.get(match[1], "'")


@rule(r"(?<![<>=~#-])([#~<>]) ?(?=[$£€-]?\.?\d)|(?<=\w )([<>])(?= \w)")
def _beside_number(match: Match) -> str | None:
    if match[0] == "# " or (match[1] == ">" and match.start() == 0 and match[0] != ">"):
        return None
    if match[1] == "#" and match.string.endswith("number ", 0, match.start()):
        return ""
    return _BESIDE_NUMBER[match[1] or match[2]] + " "


@rule(r"\b(?:([A-G])#(?!\w)|w/(?= )|([Nn])/[Aa]\b)|(?<=\d) ?\* ?(?=\d)")
def _shorthand(match: Match) -> str:
    if match[1]:
        return f"{match[1]} sharp"
    return "N.A" if match[2] else "with" if match[0] == "w/" else "times"


@rule(rf"={{3,}}|\+{{3,}}|{any_of(_WORDS)}|(?<![^\W\d_a-zA-Z]){any_of(_GREEK)}(?![^\W\d_a-zA-Z])")
def _symbol(match: Match) -> str:
    words = _WORDS.get(match[0]) or _GREEK.get(match[0], "")
    return f" {words} "


def clean_up(text: str, removed: list[str]) -> str:
    """Drop silent marks and single quotes, and leave one space between words."""
    removed += _SILENT.findall(text)
    text = re.sub(rf"(?<![\w{GIVEN}{SPELLED}])'|'(?!\w)", "", _SILENT.sub(" ", text))
    text = re.sub(r",(?=[A-Za-z])", ", ", text)
    text = re.sub("[—–]|--+", " - ", text)
    return re.sub(r" (?=[,.;:!?)](?!\w))", "", " ".join(text.split()))


EARLY_RULES = (_entity, _beside_number, _shorthand)
RULES = (_symbol,)
