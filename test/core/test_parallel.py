import itertools
import os
import signal
import subprocess
import sys

import pytest

from tensorflow_tts.core.errors import RunError, SettingsError
from tensorflow_tts.core.parallel import ordered_map

# There is no `__main__` guard: a worker that imported the script would start workers of its own.
SCRIPT = """
import time
from tensorflow_tts.core.parallel import ordered_map

try:
    for _ in ordered_map(time.sleep, [0] * 64 + [600] * 64, workers=2):
        print("working", flush=True)
except KeyboardInterrupt:
    pass
"""


def test_results_are_ordered_and_input_is_drawn_lazily():
    def describe(item):
        return item, os.getpid(), os.environ.get("OPENBLAS_NUM_THREADS")

    source = itertools.count()
    results = ordered_map(describe, source, workers=2)
    items, processes, threads = zip(*itertools.islice(results, 500), strict=True)
    results.close()
    assert items == tuple(range(500))
    assert os.getpid() not in processes
    assert set(threads) == {"1"}
    assert next(source) < 700


@pytest.mark.parametrize(("count", "workers"), [(0, 4), (5, 4), (200, 1)])
def test_small_jobs_stay_in_this_process(count, workers):
    processes = ordered_map(lambda _: os.getpid(), range(count), workers=workers)
    assert list(processes) == [os.getpid()] * count


def test_an_error_in_a_worker_keeps_its_type():
    with pytest.raises(ZeroDivisionError):
        list(ordered_map(lambda item: 1 / item, range(-100, 1), workers=2))


def test_a_dead_worker_is_reported():
    with pytest.raises(RunError, match="fewer workers"):
        list(ordered_map(os._exit, [1] * 100, workers=2))


def test_zero_workers_are_refused():
    with pytest.raises(SettingsError, match="--workers"):
        list(ordered_map(abs, [1], workers=0))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("interrupt", [True, False], ids=["Ctrl-C", "SIGKILL"])
def test_workers_end_with_their_parent(tmp_path, interrupt):
    (tmp_path / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    )
    assert process.stdout.readline() == b"working\n"
    if interrupt:
        os.killpg(process.pid, signal.SIGINT)
    else:
        process.kill()
    # The pipes close only when every process that inherited them has ended.
    process.communicate(timeout=60)
    assert process.returncode == (0 if interrupt else -signal.SIGKILL)
