import pytest

_USUAL = ("fastspeech2", "mb-melgan")


def only_usual(architectures):
    """Return parameters of which all but one acoustic model and one vocoder need `-m slow`."""
    return [pytest.param(name, marks=marks_for(name)) for name in architectures]


def marks_for(architecture):
    return [] if architecture in _USUAL else [pytest.mark.slow]
