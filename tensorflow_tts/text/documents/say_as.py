"""SSML's `say-as`: text rewritten so that a front end reads it as the kind that it is."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tensorflow_tts.text.documents.segments import Segment
from tensorflow_tts.text.english.words import say_letters
from tensorflow_tts.text.normalization import numbers
from tensorflow_tts.text.normalization.dates import MONTHS

_SPELLED = ("characters", "spell-out", "verbatim", "letters")
# Front ends read these rightly with no help.
_PLAIN = ("time", "currency", "unit", "address", "name", "duration")
_MARK_NAMES = {
    ".": "dot", ",": "comma", "-": "dash", "_": "underscore", "/": "slash", ":": "colon",
    "#": "hash", "*": "star", "!": "exclamation mark", "?": "question mark",
}  # fmt: skip
_NUMBER = re.compile(r"([-−]?)([0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)")


def interpret(segment: Segment, is_english: bool) -> Iterator[Segment]:
    """Yield what to read for a segment with `say_as`. Together they keep its written form."""
    assert segment.say_as is not None
    (kind, format), text = segment.say_as, segment.text
    plain = replace(segment, say_as=None)
    if kind in _SPELLED:
        yield from _spell(plain, is_english)
    elif kind in _PLAIN:
        yield plain
    elif (words := _words(kind, format, text, is_english)) is not None:
        yield replace(plain, text=words)
    else:
        fault = f"<say-as> cannot read {text!r:.60} as {kind!r:.40}."
        yield replace(plain, warning=(fault, "It is read as ordinary text."))


def _spell(segment: Segment, is_english: bool) -> Iterator[Segment]:
    for index, char in enumerate("".join(segment.text.split())):
        if index:
            yield replace(segment, text=" ", written="")
        one = replace(segment, text=char.upper(), written="" if index else segment.written)
        if not is_english:
            yield one
        elif char.isascii() and char.isalpha():
            # As text, "A" could be the article and "V" a numeral or a unit.
            yield replace(one, phonemes=("letter", " ".join(say_letters(char.upper()))))
        else:
            yield replace(one, text=numbers.digits(char) or _MARK_NAMES.get(char, one.text))


def _words(kind: str, format: str, text: str, is_english: bool) -> str | None:
    if kind == "number":
        kind = format if format in ("ordinal", "digits", "telephone") else "cardinal"
    if kind in ("digits", "number_digit", "telephone"):
        return _digits(text, is_english, pause="," if kind == "telephone" else "")
    if kind not in ("cardinal", "ordinal", "fraction", "date"):
        return None
    if not is_english:
        # The front end's own rules for the language take it from here.
        return text
    if kind == "date":
        return _date(text, format)
    if kind == "fraction":
        found = re.fullmatch(r"(?:([0-9]+)[ +])?([0-9]+)/([0-9]+)", text)
        whole = f"{numbers.cardinal(found[1])} " if found and found[1] else ""
        return whole + numbers.fraction(found[2], found[3], mixed=bool(whole)) if found else None
    text = str(numbers.roman(text) or re.sub(r"(?<=\d)(?:st|nd|rd|th|\.)$", "", text))
    if not (found := _NUMBER.fullmatch(text)) or (kind == "ordinal" and "." in text):
        return None
    say = numbers.ordinal if kind == "ordinal" else numbers.decimal
    return "minus " * bool(found[1]) + say(found[2])


def _digits(text: str, is_english: bool, pause: str) -> str | None:
    """Say each digit, with `pause` between groups. Letters among them stay."""
    if not re.search("[0-9]", text):
        return None
    say = numbers.digits if is_english else " ".join
    groups = re.findall(r"[0-9]+|[^\W\d_]+", text)
    words = f"{pause} ".join(say(group) if group[0] in "0123456789" else group for group in groups)
    return ("plus " if is_english else "+ ") * text.startswith("+") + words


def _date(text: str, format: str) -> str | None:
    if re.search(r"[^\W\d_]", text):
        return text
    if not format and re.fullmatch("[0-9?]{8}", text):
        # Amazon writes yyyymmdd with no format, and question marks for a field that is left out.
        format = "".join(kind for kind, char in zip("yyyymmdd", text, strict=True) if char != "?")
        text = text.replace("?", "")
    fields = re.findall("[0-9]+", text)
    if len(fields) == 1 and len(fields[0]) == len(format) > 3:
        # A format such as yyyymmdd also gives the width of each field.
        fields = [fields[0][slice(*run.span())] for run in re.finditer("y+|m+|d+", format)]
    order = "".join(dict.fromkeys(re.findall("[ymd]", format)))
    if not order and fields:
        order = ("ymd" if len(fields[0]) == 4 else "mdy")[: len(fields)]
    if not fields or len(order) != len(fields) or max(map(len, fields)) > 4:
        return None
    date = dict(zip(order, fields, strict=True))
    if not (1 <= int(date.get("m", 1)) <= 12 and 1 <= int(date.get("d", 1)) <= 31):
        return None
    words = [MONTHS[int(date["m"]) - 1]] if "m" in date else []
    words += [numbers.ordinal(date["d"]) + "," * ("y" in date)] if "d" in date else []
    return " ".join([*words, numbers.year(date["y"])] if "y" in date else words)
