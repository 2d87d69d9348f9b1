import logging

import pytest
from support.checking import write_corpus


@pytest.fixture
def corpus(tmp_path):
    """A clean corpus, for a test to change."""
    return write_corpus(tmp_path / "corpus")


@pytest.fixture
def log(caplog):
    """The notices and warnings that a user would see."""
    caplog.set_level(logging.INFO, "tensorflow_tts")
    return caplog
