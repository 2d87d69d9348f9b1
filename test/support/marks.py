import pytest

USUAL = ("fastspeech2", "tacotron2", "mb-melgan", "source-filter")


def slow_except(usual, names):
    """Return `names` as parameters, of which only the `usual` ones run without `-m slow`."""
    return [pytest.param(name, marks=[] if name in usual else pytest.mark.slow) for name in names]
