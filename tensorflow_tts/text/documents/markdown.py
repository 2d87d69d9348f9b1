"""Markdown as segments: CommonMark with tables, task lists, footnotes and front matter."""

import re
from typing import Any

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.core.libraries import import_for
from tensorflow_tts.text.documents.html import LINE_ATTRIBUTE, MAX_DEPTH, HtmlPage
from tensorflow_tts.text.documents.locating import SourceLocator
from tensorflow_tts.text.documents.segments import Document

# YAML or TOML, which opens with a key. Other text between two rules is read.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*(?=\n(?:[ \t]*(?:#.*)?\n)*[\w\"'\[][^\n:=]{0,80}[:=\]])"
    r"(?s:.*?)\n(?:\1|\.\.\.)[ \t]*$",
    re.M,
)
# What could be mistaken for the text beside it: tags, link targets, images, labels and numbers.
_MARKUP = (
    r"(?P<literal>`[^`\n]+`)|<!--[^<]*?-->|</?[A-Za-z][\w-]*(?:\s[^<>]*)?/?>|\\(?=[^\w\s])"
    r"|!\[[^\[\]]*(?=\][(\[])|\]\((?:[^()]|\([^()]*\)){0,2000}\)|\[\^[^\[\]\s]+\]"
    r"|\](?!\[\^)\[[^\[\]]*\]|^[ >]*\d{1,9}[.)] "
)
# GitHub's names for emoji, such as ":rocket:", which are as silent as emoji are.
_EMOJI_NAMES = re.compile(r"(?<!\S)(?::(?:[a-z][a-z\d_+-]{0,40}|[+-]1):){1,9}(?![\w:])")
_FOOTNOTE_MARKS = ("footnote_ref", "footnote_reference_open", "footnote_reference_close")


def read_markdown(text: str, name: str) -> Document:
    """Return a document whose top headings begin its chapters."""
    body = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))
    if matter := _FRONT_MATTER.match(body):
        body = "\n" * matter[0].count("\n") + body[matter.end() :]
    _check_brackets(body, name)
    parser, notes = _parser(), dict[str, Any]()
    tokens = parser.parse(body, notes)
    for token in tokens:
        if token.map and token.nesting == 1:
            token.attrSet(LINE_ATTRIBUTE, token.map[0])
        for child in token.children or ():
            if child.type == "text":
                child.content = _EMOJI_NAMES.sub("", child.content)
    page = HtmlPage(parser.renderer.render(tokens, parser.options, notes), name)
    return Document(name, lambda: page.segments(SourceLocator(text, _MARKUP)), len(text))


def _check_brackets(text: str, name: str) -> None:
    """Refuse a paragraph of endless open brackets, each of which the parser would try as a link."""
    depth = 0
    for match in re.finditer(r"[\[\]]|\n\n", text):
        depth = {"[": depth + 1, "]": max(0, depth - 1)}.get(match[0], 0)
        if depth > MAX_DEPTH:
            line = 1 + text.count("\n", 0, match.start())
            raise TextError(
                f"{name}, line {line} has brackets nested more than {MAX_DEPTH:,} deep. "
                "Close them, or give --input-format text."
            )


def _parser() -> Any:
    def library(module: str) -> Any:
        return import_for("Reading Markdown", module, "markdown-it-py mdit-py-plugins selectolax")

    library("selectolax")
    parser = library("markdown_it").MarkdownIt("js-default", {"html": True})
    parser.use(library("mdit_py_plugins.tasklists").tasklists_plugin)
    footnotes = library("mdit_py_plugins.footnote").footnote_plugin
    parser.use(footnotes, move_to_end=False, always_match_refs=True)
    for kind in _FOOTNOTE_MARKS:
        parser.add_render_rule(kind, lambda *_: "")
    return parser
