import contextlib
import gc
import importlib.util
import sys

import pytest

from tensorflow_tts.core import startup
from tensorflow_tts.core.quiet import silencing_enabled


@pytest.mark.parametrize("is_command", [True, False])
def test_only_a_command_hides_optional_libraries_and_only_for_the_import(is_command, monkeypatch):
    seen = {}

    def record(name):
        seen[name] = importlib.util.find_spec("matplotlib") is not None, gc.isenabled()

    for name in ("tensorflow", "matplotlib"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.setattr(startup.importlib, "import_module", record)
    with silencing_enabled() if is_command else contextlib.nullcontext():
        startup.import_tensorflow()
    assert seen == dict.fromkeys(["tensorflow", "keras"], (not is_command, False))
    assert importlib.util.find_spec("matplotlib") and gc.isenabled()


def test_a_collector_that_the_program_turned_off_stays_off():
    gc.disable()
    try:
        with startup.collector_paused():
            pass
        assert not gc.isenabled()
    finally:
        gc.enable()
