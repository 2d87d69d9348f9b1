"""Symbols that are read as words, and the quotes and markup that are not read at all."""

import re

from tensorflow_tts.text.marks import ANGLE_BRACKETS, COMPARISON, GIVEN, SPELLED
from tensorflow_tts.text.normalization.rules import Match, any_of, rule
from tensorflow_tts.text.tables import table

_WORDS = table(
    "&=and, +=plus, @=at, %=percent, ‰=per mille, ×=times, ÷=divided by, ±|+/-=plus or minus, "
    "≈=approximately, ≠=is not equal to, ≤=less than or equal to, ≥=greater than or equal to, "
    "√=square root of, ∞=infinity, °=degrees, §=section, §§=sections, ©=copyright, →=to, "
    "$=dollars, £=pounds, €=euros, ¥=yen, ¢=cents, ⁄=over, µ=micro"
) | {
    "=": "equals",
    "==": "equals",
    "<=": "less than or equal to",
    ">=": "greater than or equal to",
}
_GREEK = table("α=alpha, β=beta, γ=gamma, δ|Δ=delta, θ=theta, λ=lambda, π=pi, σ=sigma, Ω|ω=omega")
_SILENT = re.compile(r"[*_#^~|\\/<>`{}′″]")
_COMPARISONS = table("<=less than, >=greater than")
_BESIDE_NUMBER = table("#=number, ~=about") | _COMPARISONS
_OPERATORS = table("*=times, ^=to the power of")


@rule(ANGLE_BRACKETS.pattern)
def _angle_brackets(match: Match) -> str:
    # A bar is silent, and keeps the brackets from being read as comparisons.
    return f"|{match[0][1:-1]}|"


@rule(COMPARISON.pattern)
def _comparison(match: Match) -> str:
    return f" {_COMPARISONS[match[0]]} "


@rule(r"(?<=[\w)]) ?!==? ?(?=[\w(\"'-])")
def _unequal(match: Match) -> str:
    return " ≠ "


@rule(
    r"(?:(?<=\b[A-Za-z])|(?<=[\d)]))( ?)[*^]\1(?=[A-Za-z]\b|\()"
    r"|(?<=\b[A-Za-z])( ?)\*\2(?=\d)"
)
def _operator(match: Match) -> str:
    """Read a sign between variables, as in "a*b" and "2^n"."""
    return f" {_OPERATORS[match[0].strip()]} "


@rule(r"(?<![<>=~#-])([#~<>]) ?(?=[$£€-]?\.?\d)")
def _beside_number(match: Match) -> str | None:
    if match[0] == "# " or (match[1] == ">" and match.start() == 0 and match[0] != ">"):
        return None
    if match[1] == "#" and match.string.endswith("number ", 0, match.start()):
        return ""
    return _BESIDE_NUMBER[match[1]] + " "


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


EARLY_RULES = (
    _angle_brackets,
    _comparison,
    _unequal,
    _operator,
    _beside_number,
    _shorthand,
)
RULES = (_symbol,)
