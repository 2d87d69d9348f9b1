"""Plain text, Markdown, HTML, EPUB, SSML and live text, each read into segments.

A format's module is imported only when that format is read, so plain text waits for no parser.
"""

import pkgutil
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import TextError, suggest
from tensorflow_tts.text.documents.plain import line_segments
from tensorflow_tts.text.documents.segments import Document, Segment

__all__ = ["Document", "Segment", "live_document", "parse_document", "read_document"]

MAX_TEXT_BYTES = 50_000_000
# A parser's tree takes many times the size of its source.
MAX_MARKUP_SIZE = 10_000_000

_READERS = {
    "text": "plain:read_plain",
    "markdown": "markdown:read_markdown",
    "html": "html:read_html",
    "ssml": "ssml:read_ssml",
    "epub": "epub:read_epub",
}
_EXTENSIONS = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".ssml": "ssml",
    ".epub": "epub",
}
_SSML_OPENINGS = ("<speak", "<?xml")
_SSML = re.compile(r"[\s\ufeff]*(?:<\?xml[^>]*>\s*(?:<![^>]*>\s*)*)?<speak(?![\w-])")


def read_document(path: Path, format: str | None = None, encoding: str | None = None) -> Document:
    """Read a file in the format that is named, or else the one that its extension stands for."""
    format = _checked(format) or _EXTENSIONS.get(path.suffix.lower())
    if format == "epub":
        return pkgutil.resolve_name(f"{__name__}.{_READERS[format]}")(path, encoding)
    text = read_text(path, encoding=encoding, max_bytes=MAX_TEXT_BYTES)
    return parse_document(text, format, str(path))


def parse_document(text: str, format: str | None = None, name: str = "The text") -> Document:
    """Read a text. With no format named, it is SSML if it starts with `<speak`, or else plain."""
    format = _checked(format) or ("ssml" if _SSML.match(text) else "text")
    if format == "epub":
        raise TextError("An EPUB is an archive, not text. Give its name with --file.")
    if not text or text.isspace():
        raise TextError(f"{name} is empty, so there is nothing to say. Give at least one word.")
    if format != "text" and len(text) > MAX_MARKUP_SIZE:
        raise TextError(
            f"{name} is over the limit of {MAX_MARKUP_SIZE:,} characters for {format}. Split it."
        )
    return pkgutil.resolve_name(f"{__name__}.{_READERS[format]}")(text, name)


def live_document(
    fragments: Iterable[str], format: str | None = None, name: str = "The text"
) -> Document:
    """Read plain text as it arrives. Markup is read once all of it has come."""
    format = _checked(format)

    def segments() -> Iterator[Segment]:
        rest, head, opening = map(_checked_fragment, fragments), "", ""
        for fragment in rest if format is None else ():
            head, opening = head + fragment, (opening + fragment).lstrip(" \t\r\n\ufeff")
            if not any(each.startswith(opening) for each in _SSML_OPENINGS):
                break
        if format in (None, "text") and not opening.startswith(_SSML_OPENINGS):
            yield from line_segments(chain([head], rest))
        elif (text := head + "".join(rest)).strip():
            yield from parse_document(text, format, name).segments()

    return Document(name, segments, is_live=True)


def _checked(format: str | None) -> str | None:
    if format is not None and format not in list(_READERS):
        raise TextError(f"The input format cannot be {format!r}. {suggest(str(format), _READERS)}")
    return format


def _checked_fragment(fragment: object) -> str:
    if not isinstance(fragment, str):
        raise TextError(f"Each fragment of the text must be a str, not {type(fragment).__name__}.")
    return fragment
