"""The programs that the docs show, and a tiny voice with the bundled one's kinds of layer."""

import re
from pathlib import Path


def example_program(name="running-exports.md"):
    """Return a page's one block of Python."""
    page = (Path(__file__).parents[2] / "docs" / name).read_text("utf-8")
    (program,) = re.findall(r"```python\n(.*?)```", page, re.S)
    return program


def write_rich_voice(folder, spec=None):
    """Write FastSpeech 2 and a source-filter vocoder, with all of their options on."""
    from support.models import lively_model
    from tensorflow_tts.modeling.folder import save_model

    small = {"block": "convolution", "layers": 1, "channels": 8, "inner_channels": 8, "kernel": 5}
    acoustic = {
        "encoder.block": "conformer",
        "contour": small,
        "sentence_positions": True,
        "noise_channels": 2,
    }
    vocoder = {"filter_span": 4, "mixed_phase": True, "creak": True}
    save_model(lively_model("fastspeech2", spec, acoustic), folder / "acoustic")
    save_model(lively_model("source-filter", spec, vocoder), folder / "vocoder")
    return folder
