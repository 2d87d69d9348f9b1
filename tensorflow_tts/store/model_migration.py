"""The role, inputs and outputs of model folders that were written before configs held them.

The table is complete: any architecture that is added later has always stored its own.
"""

from typing import Any

# What each acoustic model has beside the inputs `ids` and `speaker`, and the outputs `mel` and
# `durations`.
_ACOUSTIC = {
    "fastspeech": (["speed"], []),
    "fastspeech2": (["speed", "pitch"], []),
    "speedyspeech": (["speed"], []),
    "glow-tts": (["speed", "temperature", "seed"], []),
    "tacotron": (["seed"], ["cut", "linear"]),
    "tacotron2": (["seed"], ["cut"]),
}
_VOCODER_INPUTS = {
    "melgan": ["mel"],
    "mb-melgan": ["mel"],
    "hifigan": ["mel"],
    "parallel-wavegan": ["mel", "noise"],
    "source-filter": ["mel", "f0", "phase", "noise"],
}


def missing_interface(architecture: str, section: Any) -> dict[str, Any] | None:
    """Return the keys that an older config lacks, or None for another package's architecture."""
    if architecture in _VOCODER_INPUTS:
        return {"role": "vocoder", "inputs": _VOCODER_INPUTS[architecture], "outputs": ["audio"]}
    if architecture not in _ACOUSTIC:
        return None
    inputs, outputs = _ACOUSTIC[architecture]
    settings = section if isinstance(section, dict) else {}
    style = ["style", "style_strength"] if settings.get("style") is not None else []
    f0 = ["f0"] if settings.get("pitch_level") == "frame" else []
    return {
        "role": "acoustic",
        "inputs": ["ids", "speaker", *inputs, *style],
        "outputs": ["mel", "durations", *outputs, *f0],
    }
