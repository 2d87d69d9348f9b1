"""The pages of the manual, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [
    page
    for where in ("*", "docs/*", "examples/*", "examples/*/*")
    for page in sorted(ROOT.glob(f"{where}.md"))
]

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def prose(page):
    """Return a page without its code blocks."""
    return _BLOCK.sub("", page.read_text("utf-8"))


def blocks(page):
    """Return the language and the text of each code block."""
    return _BLOCK.findall(page.read_text("utf-8"))
