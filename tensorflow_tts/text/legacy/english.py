"""TensorFlowTTS 1.8's English cleaners. Their mistakes are kept, so that the ids stay the same."""

import re

from tensorflow_tts.text.legacy.ascii import to_ascii
from tensorflow_tts.text.normalization import numbers
from tensorflow_tts.text.tables import table, word_list

_SCALES = (
    "",
    *word_list("thousand million billion trillion quadrillion quintillion sextillion"),
    *word_list("septillion octillion nonillion decillion"),
)
_ABBREVIATIONS = table(
    "mrs=misess, mr=mister, dr=doctor, st=saint, co=company, jr=junior, maj=major, gen=general, "
    "drs=doctors, rev=reverend, lt=lieutenant, hon=honorable, sgt=sergeant, capt=captain, "
    "esq=esquire, ltd=limited, col=colonel, ft=fort"
)


def clean(text: str, lost: list[str]) -> str:
    """Return lower-case ASCII without digits, and note the characters that were left out."""
    text = to_ascii(text, lost)
    text = re.sub(r"\d[\d,]*\d", lambda match: match[0].replace(",", ""), text)
    text = re.sub(r"\$([\d.,]*\d)", lambda match: _dollars(match[1]), text)
    text = re.sub(r"(?<!\d)(\d+)\.(\d+)", r"\1 point \2", text)
    text = re.sub(r"(?<!\d)(\d+)(?:st|nd|rd|th)", lambda match: _ordinal(match[1]), text)
    text = re.sub(r"\d+", lambda match: _number(match[0]), text)
    # The order matters: expanding one abbreviation removes the word boundary before the next.
    for short, words in _ABBREVIATIONS.items():
        text = re.sub(rf"\b{short}\.", words, text)
    return re.sub(r"\s+", " ", text)


def _dollars(amount: str) -> str:
    parts = [part.lstrip("0") for part in amount.replace(",", "").split(".")]
    if len(parts) > 2:
        return f"{amount} dollars"
    pairs = zip(parts, ("dollar", "cent"), strict=False)
    said = [f"{count} {unit}{'s' * (count != '1')}" for count, unit in pairs if count]
    return ", ".join(said) or "zero dollars"


def _number(digits: str) -> str:
    plain = digits.lstrip("0")
    if len(plain) == 4 and 1000 < int(plain) < 3000 and not plain.startswith("200"):
        head, tail = _below_hundred(int(plain[:2])), int(plain[2:])
        return f"{head} {'oh ' * (0 < tail < 10)}{_below_hundred(tail) if tail else 'hundred'}"
    return _cardinal(digits, "")


def _ordinal(digits: str) -> str:
    words = _cardinal(digits, "and ")
    last = re.split("[ -]", words)[-1]
    small = (value for value in (*range(20), *range(20, 100, 10)) if _below_hundred(value) == last)
    value = next(small, None)
    return words + "th" if value is None else words.removesuffix(last) + numbers.ordinal(value)


def _below_hundred(value: int) -> str:
    return numbers.cardinal(value).replace(" ", "-")


def _cardinal(digits: str, conjunction: str) -> str:
    plain = digits.lstrip("0")
    if len(plain) > 3 * len(_SCALES):
        return numbers.digits(plain)
    value, words = int(plain or "0"), ""
    for index, scale in reversed(list(enumerate(_SCALES))):
        hundreds, rest = divmod(value // 1000**index % 1000, 100)
        parts = [f"{_below_hundred(hundreds)} hundred"] * bool(hundreds)
        if group := f" {conjunction}".join(parts + [_below_hundred(rest)] * bool(rest)):
            joint = ", " if scale or hundreds else f" {conjunction}"
            words += f"{joint * bool(words)}{group} {scale}".rstrip()
    return words or "zero"
