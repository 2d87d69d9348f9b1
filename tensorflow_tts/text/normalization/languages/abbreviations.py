"""The rules that read abbreviations and signs by a language's table."""

import re

from tensorflow_tts.text.full_stops import ends_sentence
from tensorflow_tts.text.marks import GIVEN
from tensorflow_tts.text.normalization.languages.conventions import Conventions
from tensorflow_tts.text.normalization.rules import Match, Rule, after, any_of

_LONE_UNITS = ("%", "€", "$", "£", "°C")


def final_dot(match: Match) -> str:
    """Return the dot of an abbreviation if it ends the text or the sentence too."""
    following = after(match)
    if not match[0].endswith("."):
        return ""
    # A capital shows little, since German nouns and all names have one.
    ends_list = match[0] in ("etc.", "usw.", "enz.") and ends_sentence("etc", following)
    return "." if ends_list or not following.strip("\"') ") else ""


def early_rules(words: Conventions) -> list[Rule]:
    """Return the rules that look at the name or the number after an abbreviation."""

    def before(short: dict[str, str], following: str) -> Rule:
        pattern = rf"(?<![\w.'-])(?<!\d )({any_of(short)})(?:\.? |\.|(?<=[.°º]))(?={following})"
        return Rule(pattern, lambda match: short[match[1]] + " ")

    return [before(words.titles, f"[A-ZÀ-Þ{GIVEN}]|(?:de|van|von) "), before(words.labels, r"\d")]


def late_rules(words: Conventions) -> list[Rule]:
    """Return the rules for the abbreviations and signs that no number has taken."""
    endings = {short[1:]: said for short, said in words.abbreviations.items() if short[0] == "-"}
    full = {short[0].upper() + short[1:]: said for short, said in words.abbreviations.items()}
    # "Max." may be a name at the end of a sentence.
    full = {short: said for short, said in full.items() if short != "Max."} | words.abbreviations
    compound = rf"\b([^\W\d]{{3,30}})({any_of(endings) if endings else '(?!)'})"
    spaced = re.sub(r"\\\.(?=[^|)])", r"\\. ?", any_of(full))
    nouns = words.units | words.currencies
    signs = {sign: said for sign, said in words.signs.items() if sign not in "-/:"}
    signs |= {sign: nouns[sign].partition(":")[0].split("/")[-1] for sign in _LONE_UNITS}
    return [
        Rule(rf"(?<![\w.]){spaced}(?!\w)", lambda m: full[m[0].replace(" ", "")] + final_dot(m)),
        Rule(compound, lambda match: match[1] + endings[match[2]] + final_dot(match)),
        Rule(any_of(signs), lambda match: f" {signs[match[0]]} "),
    ]
