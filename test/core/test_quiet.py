import logging
import os

import pytest

from tensorflow_tts.core.console import run_command
from tensorflow_tts.core.quiet import silenced_stderr, silencing_enabled


def test_only_a_command_silences_anything(capfd):
    def work():
        with silenced_stderr():
            os.write(2, b"chatter")

    assert run_command(work) == 0
    assert capfd.readouterr().err == ""
    work()
    assert capfd.readouterr().err == "chatter"


def test_native_output_is_hidden_only_inside_the_block(capfd):
    with silencing_enabled(), silenced_stderr(), silenced_stderr():
        os.write(2, b"chatter")
    os.write(2, b"after")
    assert capfd.readouterr().err == "after"


@pytest.mark.parametrize(("error", "shown"), [(RuntimeError, "clue"), (KeyError, "")])
def test_output_is_replayed_for_an_unexplained_error(capfd, error, shown):
    with pytest.raises(error), silencing_enabled(), silenced_stderr(KeyError):
        os.write(2, b"clue")
        raise error
    assert capfd.readouterr().err == shown


def test_a_library_cannot_configure_the_root_logger(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    with silencing_enabled(), silenced_stderr():
        logging.basicConfig()
    assert logging.root.handlers == []
