"""Normalisation in languages other than English. Nothing is loaded until a text needs it."""

import re
import unicodedata
from functools import cache
from importlib import import_module

from tensorflow_tts.text.normalization.languages import abbreviations
from tensorflow_tts.text.normalization.languages.conventions import Conventions
from tensorflow_tts.text.normalization.languages.numerals import MINUS, minus_rule, plain_rules
from tensorflow_tts.text.normalization.languages.reading import TableRules
from tensorflow_tts.text.normalization.languages.spelling import speller
from tensorflow_tts.text.normalization.numbers import roman
from tensorflow_tts.text.normalization.rules import Rule

# Each has a module here, with its table.
TABLES = ("de", "es", "fr", "nl")
# Before punctuation, or between Chinese or Japanese characters.
_NEEDLESS_SPACE = re.compile(r" (?=[,.)](?!\w))|(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])")


def has_table(code: str) -> bool:
    """Whether more than plain numbers and signs are written out in a language."""
    return code.partition("-")[0] in TABLES


def expand_language(text: str, code: str) -> str:
    """Write out what the rules of a language cover, in tidied text. Its code is in lower case."""
    text = re.sub(r"(?![0-9])\d", lambda match: str(unicodedata.digit(match[0])), text)
    text = original = " ".join(text.split())
    early, late = _word_rules(code)
    if has_table(code) and re.search("[IVX]", text):
        cued = _conventions(code).roman.replace("{}", "([IVX]{1,7})")
        text = re.sub(rf"\b(?:{cued})", _roman_as_digits, text)
    numeric = _number_rules(code) if re.search(r"[\d¼-¾⅓-⅞]", text) else []
    for rule in (*early, *numeric, *late):
        text = rule.apply(text)
    if text == original:
        return text
    return _NEEDLESS_SPACE.sub("", " ".join(text.split()))


def say_minus(text: str, code: str, with_number: bool = False) -> str:
    """Write out only the minus signs, and if asked their small numbers, where CLDR has rules."""
    spelling = speller(code) if re.search(MINUS, text) else None
    return minus_rule(spelling, with_number).apply(text) if spelling else text


def _roman_as_digits(match: re.Match[str]) -> str:
    numeral = next(filter(None, match.groups()))
    return match[0].removesuffix(numeral) + str(roman(numeral) or numeral)


def _conventions(code: str) -> Conventions:
    return import_module(f"{__name__}.{code.partition('-')[0]}").CONVENTIONS


@cache
def _word_rules(code: str) -> tuple[list[Rule], list[Rule]]:
    if not has_table(code):
        return [], []
    words = _conventions(code)
    return abbreviations.early_rules(words), abbreviations.late_rules(words)


@cache
def _number_rules(code: str) -> list[Rule]:
    if not (spelling := speller(code)):
        return []
    if has_table(code):
        return TableRules(_conventions(code), spelling).rules()
    return plain_rules(spelling)
