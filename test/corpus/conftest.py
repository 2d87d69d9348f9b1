import logging

import pytest

pytest.register_assert_rewrite("support.checking")

from support.checking import write_corpus  # noqa: E402


@pytest.fixture
def corpus(tmp_path):
    """A clean corpus, for a test to change."""
    return write_corpus(tmp_path / "corpus")


@pytest.fixture
def log(caplog):
    """The notices and warnings that a user would see."""
    caplog.set_level(logging.INFO, "tensorflow_tts")
    return caplog
