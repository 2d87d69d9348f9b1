"""A forked process speaks, or fails clearly. Each case runs in a program of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="This system has no fork.")

VOICE = Path(__file__).parents[1] / "stored" / "format-1" / "voice"
PROGRAM = """
import gc, os, signal, sys, threading
import numpy as np
from tensorflow_tts import RunError, Voice

# LiteRT starts worker threads only where there are several cores.
os.sched_getaffinity = lambda _: {0, 1}
voice, busy = Voice.load(sys.argv[1]), sys.argv[2] == "busy"
wanted, done = voice.synthesize("a cab").audio, threading.Event()

def keep_speaking():
    while busy and not done.is_set():
        voice.synthesize("a bad dad " * 20)

thread = threading.Thread(target=keep_speaking)
thread.start()
try:
    for _ in range(3):
        done.wait(0.05)
        if not (child := os.fork()):
            signal.alarm(20)
            try:
                print(np.allclose(voice.synthesize("a cab").audio, wanted, atol=1e-5), flush=True)
                del voice
                gc.collect()
            except RunError as error:
                print(error, flush=True)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0, "The child hung."
finally:
    done.set()
thread.join()
"""


def children_say(voice, state):
    command = [sys.executable, "-c", PROGRAM, voice, state]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize("state", ["idle", "busy"])
def test_a_child_speaks_whatever_the_parent_was_doing(state):
    assert children_say(VOICE, state) == ["True"] * 3


@pytest.mark.slow
def test_a_child_that_would_need_tensorflow_is_told_what_to_do():
    lines = children_say(VOICE / "acoustic", "busy")
    assert len(lines) == 3 and all("'spawn'" in line for line in lines)
