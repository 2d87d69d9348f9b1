import re

import nbclient
import nbformat
import pytest
from support.manual import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_a_plot_and_a_player(path, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "store it without outputs"
    for cell in notebook.cells:
        # Five steps reach the first logged loss, and further ones would run the same code.
        cell.source = re.sub(r"^STEPS = \d+", "STEPS = 5", cell.source, flags=re.M)
    nbclient.execute(notebook, cwd=path.parent, timeout=600)
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", ())]
    assert any("image/png" in each for each in shown)
    assert any("<audio" in each.get("text/html", "") for each in shown)
