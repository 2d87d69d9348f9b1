"""Markup and typesetting that are left in pasted text, in any language."""

import re

from tensorflow_tts.text.tables import word_set

# A soft hyphen at the end of a line, or what PDF viewers put in its place when text is copied.
_SOFT_BREAK = r"(?<=[^\W\d_])(?:\u00ad\s|[\ufffe\x02])\s{0,40}(?=[^\W\d_])"
_LINK = (
    r"!?\[([^\[\]]{0,500})\]\((?=[^\s()]{0,2000}[./#:])(?:[^\s()]|\([^\s()]{0,200}\)){1,2000}"
    r"""(?: ["'][^()]{0,200}["'])?\)"""
    r"|(?<![\w\]])\[([^\W\d][^\[\]]{1,200})\]\[[\w -]{0,40}\](?![\[(])"
    r"|\[\^[\w-]{1,40}\]"
)
_TAG = (
    r"<(?:!--[^<>]{0,2000}--|[?!](?i:xml|doctype) [^<>]{0,200}"
    r"|(?P<closing>/?)(?P<name>[A-Za-z][\w:-]{0,60})"
    r"""(?P<attributes>\s[\s\w:-]{1,80}=\s?(?:["'][^<>]{0,2000}|[^\s<>]{1,200}))?"""
    r"\s?(?P<empty>/?))>"
)
# These may stand inside a word.
_INLINE = word_set("a b i u em strong span small big mark del ins font abbr code tt kbd wbr")
# Names such as "address" and "title" are missing, since they are as often blanks to be filled in.
_TAGS = _INLINE | word_set(
    "p s q br hr div ul ol li dl dt dd tr td th tbody thead h1 h2 h3 h4 h5 h6 pre blockquote sub "
    "sup html head body nav cite center figcaption speak emphasis prosody voice break"
)
_ENTITY = r"&(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});"
_ROMAN_HEADING = (
    r"(?m)^(?:[ \t#]{0,80})(?=[IVXL])(?P<tens>XL|L?X{0,3})(?P<units>IX|IV|V?I{0,3})"
    r"(?:(?=\.?[ \t\r]{0,80}$)|(?=[.:] [A-Z][a-z]))"
)
_TENS = ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX")
_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def strip_markup(text: str) -> str:
    """Return text without tags, link targets, entities, and the breaks of hyphenated words.

    A heading's Roman numeral becomes digits, since only its place on a line shows that it is one.
    """
    # Most sentences have none of these characters, and so never compile the patterns.
    for triggers, pattern, replace in (
        ("\u00ad\ufffe\x02", _SOFT_BREAK, lambda _: ""),
        ("IVXL", _ROMAN_HEADING, _heading),
        ("[", _LINK, lambda match: match[1] or match[2] or ""),
        ("<", _TAG, _tag),
        ("&", _ENTITY, _entity),
    ):
        if any(char in text for char in triggers):
            text = re.sub(pattern, replace, text)
    return text


def _heading(match: re.Match[str]) -> str:
    numeral, rest = match["tens"] + match["units"], match.string[match.end() : match.end() + 90]
    # These are also letters, initials or sizes, unless a paragraph follows them.
    is_ambiguous = len(numeral) == 1 or numeral in ("XL", "XXX")
    if not numeral or (is_ambiguous and not re.match(r"\.?[ \t\r]*\n\s*\n\s*\S", rest)):
        return match[0]
    return str(10 * _TENS.index(match["tens"]) + _UNITS.index(match["units"]))


def _tag(match: re.Match[str]) -> str:
    name = match["name"] or "span"
    is_tag = match["closing"] or match["attributes"] or match["empty"]
    is_closed = f"</{name}>" in match.string[match.end() : match.end() + 500]
    # A capital alone is a type, as in "List<U>".
    is_known = name in _TAGS or (len(name) > 1 and name.isupper() and name.lower() in _TAGS)
    if not (is_tag or is_closed or is_known):
        return match[0]
    return "" if name.lower() in _INLINE else " "


def _entity(match: re.Match[str]) -> str:
    import html.entities

    is_known = match[1][0] == "#" or f"{match[1]};" in html.entities.html5
    return html.unescape(match[0]) if is_known else match[0]
