import os

import pytest

_USUAL = ("fastspeech2", "mb-melgan")
# One parallel acoustic model, one vocoder with a discriminator, and one recurrent model.
REPRESENTATIVE = (*_USUAL, "tacotron2")


def only_usual(architectures):
    """Return parameters of which all but one acoustic model and one vocoder need `-m slow`."""
    return [pytest.param(name, marks=marks_for(name)) for name in architectures]


def only_usual_cases(cases):
    """Do the same for tuples of parameters, each of which starts with its architecture."""
    return [pytest.param(*case, marks=marks_for(case[0])) for case in cases]


def absent(reason):
    """Skip a test that lacks a download or a program. CI must have them."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def marks_for(architecture):
    return [] if architecture in _USUAL else [pytest.mark.slow]
