"""HTML as segments. Markdown and the chapters of an EPUB are read through this too."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.core.libraries import import_for
from tensorflow_tts.text.documents.html_roles import HEADINGS, OPAQUE, PAUSES, is_silent
from tensorflow_tts.text.documents.locating import SourceLocator
from tensorflow_tts.text.documents.segments import Document, Segment
from tensorflow_tts.text.tables import word_set

MAX_DEPTH = 1000
# Markdown's renderer gives each block this attribute, with the index of its line.
LINE_ATTRIBUTE = "data-tensorflow-tts-line"

_ATTRIBUTES = r"""(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*(?:>|\Z)"""
# Each part matches up to the end of the text if it is never closed, so none is tried twice.
MARKUP = (
    r"<!--.*?(?:-->|\Z)"
    rf"|(?i:<(?P<opaque>{'|'.join(OPAQUE)})(?![\w-])(?![^<>]*/>).*?(?:</(?P=opaque)\s*>|\Z))"
    rf"|<(?P<slash>/?)(?P<tag>[A-Za-z][^\s/>]*){_ATTRIBUTES}|<[!?][^>]*>?"
)
_VOID = word_set("area base br col embed hr img input link meta param source track wbr")
_CLOSED_BY_THE_NEXT = word_set("a p li dd dt td th tr tbody thead tfoot option rt rp")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


def read_html(text: str, name: str) -> Document:
    """Return a page, whose top headings begin its chapters."""
    page = HtmlPage(text, name)
    return Document(name, lambda: page.segments(SourceLocator(text, MARKUP)), len(text), page.title)


class HtmlPage:
    """A parsed page. Nothing that it links to is opened, and no script is run."""

    def __init__(self, markup: str, name: str) -> None:
        lexbor = import_for("Reading HTML or EPUB", "selectolax.lexbor", "selectolax")
        self.tree = lexbor.LexborHTMLParser(_prepared(markup, name))
        title = self.tree.css_first("head > title")
        self.title = " ".join(title.text().split()) if title else ""

    def first_heading(self) -> str:
        """Return the text of the first heading, or else the page's title."""
        heading = self.tree.css_first(",".join(HEADINGS))
        return (spoken_text(heading) if heading else "") or self.title

    def segments(
        self, locator: SourceLocator, chapters: Mapping[str, str] | None = None
    ) -> Iterator[Segment]:
        """Yield the page's text and pauses.

        Args:
            locator: At the start of the source.
            chapters: The ids of the elements that begin chapters, and their titles. By default
                chapters begin at the headings of the highest level that the page has twice.
        """
        levels = [tag for tag in HEADINGS[:3] if len(self.tree.css(tag)) > 1] or ["h1"]
        # The next number of each open list, and whether one still waits for its item's text.
        numbers, after_number = list[int | None](), False
        for event, node, silent in _walk(self.tree.body):
            if event == "text":
                for segment in locator.segments(node.text_content or ""):
                    if not silent:
                        after_number = after_number and segment.text.isspace()
                        yield _as_exponent(segment) if node.parent.tag == "sup" else segment
                continue
            after_number = after_number and not (event == "close" and node.tag == "li")
            attributes = node.attributes if event == "open" else {}
            if (line := _whole_number(attributes.get(LINE_ATTRIBUTE))) is not None:
                locator.go_to_line(line)
            # A code block is not read, but it still separates what is around it.
            if node.tag in PAUSES and (node.tag == "pre" or not silent) and not after_number:
                yield replace(locator.here(), pause=PAUSES[node.tag])
            anchor = attributes.get("id") or attributes.get("name")
            title = chapters.get(anchor) if chapters and anchor else None
            if chapters is None and event == "open" and not silent and node.tag in HEADINGS:
                title = spoken_text(node) if node.tag <= levels[0] else None
            if title is not None:
                yield replace(locator.here(), chapter=title)
            if node.tag in ("ol", "ul"):
                first = _whole_number(attributes.get("start") or "1") if node.tag == "ol" else None
                numbers = [*numbers, first] if event == "open" else numbers[:-1]
            elif node.tag == "li" and event == "open" and numbers and numbers[-1] is not None:
                if (value := _whole_number(attributes.get("value"))) is not None:
                    numbers[-1] = value
                if not silent:
                    after_number = True
                    yield replace(locator.here(), text=f"{numbers[-1]}. ")
                numbers[-1] += 1


def spoken_text(element: Any) -> str:
    """Return the text of an element that would be read, on one line."""
    parts = (
        node.text_content or "" if event == "text" else " " * (node.tag in PAUSES)
        for event, node, silent in _walk(element)
        if not silent
    )
    return " ".join("".join(parts).split())


def _walk(root: Any) -> Iterator[tuple[str, Any, bool]]:
    """Yield `open`, `text` and `close` events, each with its node and whether that is silent."""
    stack, before = [("open", root, False)] if root else [], ""
    while stack:
        event, node, silent = stack.pop()
        if event == "close":
            yield event, node, silent
            continue
        if node.next and node.mem_id != root.mem_id:
            stack.append(("open", node.next, silent))
        if node.is_text_node:
            before = before if silent else (before + (node.text_content or ""))[-8:]
            yield "text", node, silent
        elif node.is_element_node and node.tag not in OPAQUE:
            before = "" if node.tag in PAUSES else before
            silent = silent or is_silent(node, before)
            yield "open", node, silent
            stack.append(("close", node, silent))
            if node.first_child:
                stack.append(("open", node.first_child, silent))


def _prepared(markup: str, name: str) -> str:
    """Close XHTML's empty elements, which an HTML parser would leave open, and limit the depth."""
    unclosed, depth = Counter[str](), 0

    def rewrite(match: re.Match[str]) -> str:
        nonlocal depth
        tag = (match["tag"] or "").lower()
        if not tag or tag in _VOID:
            return match[0]
        if match[0].endswith(("'/>", '"/>', " />", f"{match['tag']}/>")):
            return f"{match[0][:-2]}></{tag}>"
        if tag not in _CLOSED_BY_THE_NEXT:
            step = -min(1, unclosed[tag]) if match["slash"] else 1
            unclosed[tag] += step
            depth += step
        if depth > MAX_DEPTH:
            # The parser takes time that grows with the square of the depth.
            raise TextError(
                f"{name} has elements nested more than {MAX_DEPTH:,} deep. "
                "Close its tags, or save it as plain text."
            )
        return match[0]

    return re.sub(MARKUP, rewrite, markup.lstrip("\ufeff"), flags=re.S)


def _as_exponent(segment: Segment) -> Segment:
    if re.fullmatch(r"[-−]?[0-9]+", segment.text):
        return replace(segment, text=segment.text.translate(_SUPERSCRIPTS))
    return segment


def _whole_number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch("[0-9]{1,9}", text) else None
