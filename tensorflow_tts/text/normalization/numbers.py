"""English words for numbers. Digits stay strings, so their count is unlimited."""

import re

from tensorflow_tts.text.marks import SPELLED
from tensorflow_tts.text.tables import word_list

_SMALL = word_list(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = word_list("twenty thirty forty fifty sixty seventy eighty ninety")
_SCALES = ["", *word_list("thousand million billion trillion quadrillion quintillion sextillion")]
_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_ROMAN = re.compile(r"M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_ROMAN_VALUES = dict(zip("IVXLCDM", (1, 5, 10, 50, 100, 500, 1000), strict=True))


def digits(written: str) -> str:
    """Say each digit, and nothing else."""
    return " ".join(_SMALL[int(char)] for char in written if char in "0123456789")


def letters(written: str) -> str:
    """Say each letter by its name, and nothing else."""
    return " ".join(char.upper() + SPELLED for char in written if char.isalpha())


def cardinal(written: str | int) -> str:
    """Say a whole number, or its digits if it is too large to have a name."""
    plain = str(written).replace(",", "").lstrip("0")
    if len(plain) > 3 * len(_SCALES):
        return digits(plain)
    value, words = int(plain or "0"), []
    for scale in _SCALES:
        value, group = divmod(value, 1000)
        if group:
            words.append(f"{_below_thousand(group)} {scale}".strip())
    return " ".join(reversed(words)) or "zero"


def _below_thousand(value: int) -> str:
    hundreds, rest = divmod(value, 100)
    words = [_SMALL[hundreds], "hundred"] if hundreds else []
    if rest >= 20:
        words.append(_TENS[rest // 10 - 2])
        rest %= 10
    return " ".join([*words, _SMALL[rest]] if rest else words)


def decimal(written: str) -> str:
    """Say a number that may have thousands separators and a decimal point."""
    whole, _, part = written.partition(".")
    if not part:
        return cardinal(whole)
    return f"{cardinal(whole) if whole else ''} point {digits(part)}".strip()


def ordinal(written: str | int) -> str:
    """Say "twenty first" for 21."""
    head, space, last = cardinal(written).rpartition(" ")
    return head + space + (_ORDINALS.get(last) or re.sub("y$", "ie", last) + "th")


def pair(written: str) -> str:
    """Say two digits as in a time or a year: "oh five" or "forty two"."""
    return f"oh {digits(written[1])}" if written[0] == "0" else cardinal(written)


def year(written: str) -> str:
    """Say up to four digits in pairs, as years and house numbers are said."""
    if len(written) <= 2:
        return pair(written.zfill(2))
    head, tail = written[:-2], written[-2:]
    if len(written) == 4 and written[1:3] == "00":
        return cardinal(written)
    return f"{cardinal(head)} {'hundred' if tail == '00' else pair(tail)}"


def plural(words: str) -> str:
    """Say "sixties" for "sixty"."""
    return words + "es" if words.endswith("x") else re.sub("y$", "ie", words) + "s"


def fraction(top: str, bottom: str, *, mixed: bool = False) -> str:
    """Say a fraction. After a whole number, "one half" becomes "and a half"."""
    name = {"2": "half", "4": "quarter"}.get(bottom) or ordinal(bottom).removeprefix("one ")
    if top != "1":
        words = f"{cardinal(top)} {'halves' if name == 'half' else name + 's'}"
    elif mixed:
        words = f"{'an' if name[0] == 'e' else 'a'} {name}"
    else:
        words = f"one {name}"
    return f"and {words}" if mixed else words


def part_of(top: str, bottom: str, unit: str) -> str:
    """Say "half an inch" or "three quarters of a cup"."""
    share = "half" if (top, bottom) == ("1", "2") else f"{fraction(top, bottom)} of"
    return f"{share} {'an' if re.match('[aeio]|hour', unit) else 'a'} {unit}"


def roman(written: str) -> int | None:
    """Return the value of a well-formed Roman numeral in capitals."""
    if not written or not _ROMAN.fullmatch(written):
        return None
    values = [_ROMAN_VALUES[char] for char in written]
    return sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))
