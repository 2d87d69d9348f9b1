"""The program that docs/deploying.md shows."""

import re
from pathlib import Path


def example_program():
    """Return the page's one block of Python."""
    page = (Path(__file__).parents[2] / "docs" / "deploying.md").read_text("utf-8")
    (program,) = re.findall(r"```python\n(.*?)```", page, re.S)
    return program
