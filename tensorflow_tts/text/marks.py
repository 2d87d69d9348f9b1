"""Characters in any script: their plain forms, and which are pauses, spoken or silent."""

import re
import unicodedata

from tensorflow_tts.text.tokens import TokenWriter

# A placeholder for a word whose tokens the user gave, while the text around it is rewritten.
# Unicode reserves such noncharacters for internal use, and `tidy` removes them from the input.
GIVEN = "\ufdd0"
# Follows a letter that is said by its name, which tells the "A" of "USA" from the article.
SPELLED = "\ufdd1"

PAUSES = {
    **dict.fromkeys(",;:()[]—–―‒，、；：（）､،؛՝፣፤၊", ","),
    **dict.fromkeys(".…。．｡।॥۔։።။។།", "."),
    **dict.fromkeys("!！‼", "!"),
    **dict.fromkeys("?？؟፧‽⁇⁈⁉", "?"),
}

_SPOKEN_MARKS = frozenset("%‰‱％٪&＆@＠§°№℃℉\ufffd")
_SILENT_SYMBOLS = re.compile("[|~<>¬\u2190-\u21ff\u25a0-\u27ff\u2900-\u297f]")
# Soft hyphens, joiners, direction marks and variation selectors: none of them splits a word.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u180b-\u180e\u200c-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
    f"\u20e3\U000e0000-\U000e01ef{GIVEN}{SPELLED}]"
)
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛ʼ", "'"),
        **dict.fromkeys("‐‑", "-"),
        "\u200b": " ",
    }
)
_PLAIN_QUOTES = _PLAIN | str.maketrans(dict.fromkeys("“”„‟«»", '"'))
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]{0,40}[A-Za-z]")
_LONG_RUN = re.compile(r"([^\w\x00-\x7f]{32})")
# Angle brackets around a tag, or around words that they do not compare, as in "<your name>".
ANGLE_BRACKETS = re.compile(
    r"""</?[A-Za-z][\w:.-]{0,60}(?: [\w:-]{1,40}=["'][^<>]{0,200})? ?/?>(?!=)"""
    r"|(?<![\w)])<[^\W\d][^<>]{0,200}(?<! )>(?!=)"
    r"|<[^\W\d][^<>]{0,200}(?<! )>(?![\w(=-])"
)
# A sign between two operands, once those brackets are gone.
COMPARISON = re.compile(
    rf"(?:(?<=[\w)\]%°{GIVEN}])|(?<=[\w)\]%°{GIVEN}] ))[<>](?= ?-?[\w(\[$£€√{GIVEN}])"
)
_ACCENT_AS_APOSTROPHE = re.compile(r"(?<=\w)[´`](?=\w)")


def tidy(text: str, removed: list[str], keep_double_quotes: bool = False) -> str:
    """Return composed text with plain quotes, and note the invisible characters taken out."""
    text = _TERMINAL_CODE.sub("", text)
    removed += _INVISIBLE.findall(text)
    text = _INVISIBLE.sub("", text).translate(_PLAIN if keep_double_quotes else _PLAIN_QUOTES)
    return compose(_ACCENT_AS_APOSTROPHE.sub("'", text))


def compose(text: str) -> str:
    """Return text in NFC."""
    # Ordering a run of combining marks takes quadratic time, so runs longer than any real one
    # are cut.
    return "".join(unicodedata.normalize("NFC", part) for part in _LONG_RUN.split(text))


def is_letter(char: str) -> bool:
    """Whether a character is a letter, or a mark that combines with one."""
    return unicodedata.category(char)[0] in "LM"


def is_spoken(char: str) -> bool:
    """Whether a reader would say something for this character."""
    category = unicodedata.category(char)
    if category[0] in "LMN" or category in ("Sc", "Co", "Cs") or char in _SPOKEN_MARKS:
        return True
    return category == "Sm" and not _SILENT_SYMBOLS.match(char)


def write_mark(char: str, writer: TokenWriter) -> None:
    """Record a character outside a word as a pause, as unknown, or as removed."""
    if char in PAUSES:
        writer.pause(PAUSES[char])
    elif is_spoken(char):
        writer.unknown.append(char)
    elif not char.isspace() and char not in "-'\"":
        writer.removed.append(char)


def comparison_signs(text: str) -> list[str]:
    """Return each `<` or `>` that a reader would say."""
    return COMPARISON.findall(ANGLE_BRACKETS.sub(" ", text))


def plain_dashes(text: str) -> str:
    """Replace the hyphens that stand for a dash with an em dash."""
    return re.sub(r"-{2,}|(?<!\S)-(?!\S)", "—", text)
