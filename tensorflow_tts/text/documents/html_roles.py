"""What each HTML element means to a listener: a pause, or something that is not read."""

import re
from typing import Any

from tensorflow_tts.text.documents.segments import ITEM_PAUSE, PARAGRAPH_PAUSE, SENTENCE_PAUSE
from tensorflow_tts.text.tables import word_list, word_set

HEADINGS = word_list("h1 h2 h3 h4 h5 h6")
# The silence before and after each block.
PAUSES = {
    **dict.fromkeys(word_list("br td th"), SENTENCE_PAUSE),
    **dict.fromkeys(word_list("li tr dt dd div summary legend"), ITEM_PAUSE),
    **dict.fromkeys(HEADINGS, PARAGRAPH_PAUSE),
    **dict.fromkeys(
        word_list(
            "p hr pre ol ul dl table caption blockquote figure figcaption address details center "
            "body main article section aside header footer fieldset form"
        ),
        PARAGRAPH_PAUSE,
    ),
}
# Elements whose content is not a part of the page's text at all.
OPAQUE = word_list("script style title template textarea iframe noframes noembed")

_SILENT_TAGS = word_set(
    "pre nav noscript svg canvas audio video object button select datalist rt rp annotation "
    "annotation-xml"
)
# ARIA's roles, EPUB's types, and the classes of common generators.
_SILENT_KINDS = word_set(
    "navigation doc-toc doc-noteref doc-backlink doc-pagebreak doc-pagelist "
    "toc landmarks page-list noteref backlink pagebreak "
    "footnote-ref footnote-reference footnote-back footnote-backref fnanchor pagenum headerlink "
    "mw-editsection mw-cite-backlink"
)
_HIDDEN = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_NOTE_SIGN = re.compile(r"\[\w{1,3}\]|\(\d{1,3}\)|[*†‡§¶↩↑^#\ufe0e\ufe0f]{1,4}")
_NOTE_NUMBERS = re.compile(r"\d{1,3}(?:[,–] ?\d{1,3})*")
# An exponent follows a number, a variable or a unit. A footnote mark follows a word or a clause.
_BASE = re.compile(r"(?:[\d)]|(?<![^\W\d_])[^\W\d_]{1,2})$")


def is_silent(element: Any, before: str) -> bool:
    """Whether an element is left out, given the last few characters that come before it."""
    attributes = {name: value or "" for name, value in element.attributes.items()}
    kinds = " ".join(attributes.get(name, "") for name in ("role", "epub:type", "class"))
    return (
        element.tag in _SILENT_TAGS
        or "hidden" in attributes
        or attributes.get("aria-hidden") == "true"
        or _HIDDEN.search(attributes.get("style", "")) is not None
        or (element.tag != "body" and not _SILENT_KINDS.isdisjoint(kinds.split()))
        or (element.tag in ("a", "sup") and _is_footnote_mark(element, attributes, before))
    )


def _is_footnote_mark(element: Any, attributes: dict[str, str], before: str) -> bool:
    text = element.text().strip()
    if element.tag == "sup":
        if element.css_first("a[href]") or _NOTE_SIGN.fullmatch(text):
            return True
        return bool(_NOTE_NUMBERS.fullmatch(text)) and not _BASE.search(before)
    if "#" not in attributes.get("href", ""):
        return False
    # A number that is a link is also how a text refers to a section, but then after a space.
    is_attached = element.css_first("sup") is not None or bool(before[-1:].strip(" \t\n\xa0(["))
    return bool(_NOTE_SIGN.fullmatch(text) or (_NOTE_NUMBERS.fullmatch(text) and is_attached))
