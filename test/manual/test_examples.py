"""The example scripts. `test_commands.py` runs them, through the blocks of their pages."""

import ast

import pytest
from support.manual import ROOT, blocks

# These folders hold the build recipes of what the package ships, and may use internals.
RECIPES = ("bundled_voice", "homographs")
SCRIPTS = [path for path in sorted(ROOT.glob("examples/*/*.py")) if path.parent.name not in RECIPES]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_script_is_run_by_its_page(script):
    command = f"python {script.relative_to(ROOT).as_posix()} "
    shown = blocks(script.with_name("README.md"))
    assert any(language == "sh" and command in code for language, code in shown)


@pytest.mark.parametrize("script", [*SCRIPTS, ROOT / "examples/common.py"], ids=lambda p: p.stem)
def test_a_script_imports_only_the_public_api(script):
    page = (ROOT / "docs" / "api.md").read_text("utf-8").replace("`tensorflow_tts.", "`")
    imported = [
        f"{node.module}.{alias.name}".removeprefix("tensorflow_tts.")
        for node in ast.walk(ast.parse(script.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tensorflow_tts")
        for alias in node.names
    ]
    assert imported
    assert [name for name in imported if f"`{name}(" not in page and f"`{name}`" not in page] == []
