"""The program that a page of the docs shows."""

import re
from pathlib import Path


def example_program(name="running-exports.md"):
    """Return the page's one block of Python."""
    page = (Path(__file__).parents[2] / "docs" / name).read_text("utf-8")
    (program,) = re.findall(r"```python\n(.*?)```", page, re.S)
    return program
