"""`benchmarks/device_check.py`, with a second logical CPU device in place of a GPU."""

import subprocess
import sys

import pytest
import tensorflow as tf
from support.models import SETTINGS
from tensorflow.python.eager.context import collect_graphs

from benchmarks import device_check
from benchmarks.device_check import STEPS, Outcome
from tensorflow_tts.trainers.start import read_start

# Takes the place of the script in its own processes, and acts as a preset's name says.
STAND_IN = """
import json, os, sys, time
result, task, *arguments = json.loads(sys.argv[2])
with open(result, "w") as file:
    print(json.dumps({"stage": "training", "versions": {"System": "a | b"}}), file=file)
name = arguments[0] if task == "check" else "done"
print(f"last words of {name}", flush=True)
if name == "hangs":
    time.sleep(600)
os._exit({"done": 0, "fails": 1, "crashes": 134}[name])
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    (tmp_path / "stand_in.py").write_text(STAND_IN)
    monkeypatch.setattr(device_check, "__file__", str(tmp_path / "stand_in.py"))


def rows(report):
    lines = (line[2:-2].split(" | ") for line in report.splitlines() if line.startswith("| "))
    return {cells[0]: cells[1:] for cells in lines}


@pytest.mark.parametrize("published", [False, True])
def test_every_architecture_is_checked(published):
    names = device_check.default_presets(published)
    assert sorted(read_start(name).settings["architecture"] for name in names) == sorted(SETTINGS)
    assert any(name.endswith("-small") for name in names) != published


def test_operations_on_the_host_are_listed_also_inside_a_loop():
    def body(index, values):
        with tf.device("CPU:0"):
            values = tf.math.erf(values)
        return index + 1, tf.sin(values)

    function = tf.function(
        lambda values: tf.while_loop(lambda index, _: index < 3, body, (0, values))[1],
        autograph=False,
    )
    with tf.device("CPU:1"):
        values = tf.ones(4)
        with collect_graphs() as graphs:
            function(values)
    found = device_check.placement(max(graphs, key=lambda graph: len(graph.node)), "CPU:1")
    assert found["host"] == {"Erf float32": 1} and found["operations"] > 3


@pytest.mark.parametrize(
    ("losses", "on_host", "result"),
    [
        ([2.01, 2, 2, 2], 1, "ok"),
        ([2, 2, 2, 2.1], 1, "loss differs"),
        ([2, None, 2, 2], 1, "not finite"),
        ([2, 2, 2, 2], 9, "device unused"),
    ],
)
def test_a_row_names_what_is_wrong(losses, on_host, result):
    def lines(values):
        return [{"loss": value, "gradient_norm": 1.0} for value in values]

    outcome = Outcome({"operations": 9, "host": {"Erf float32": on_host}, "error": 1e-6})
    cells = device_check.describe(outcome, lines(losses), lines([2] * (STEPS + 1)), 0.02)
    assert cells[0] == result and cells[-1] == f"{on_host} of 9, Erf float32 ({on_host})"


def test_a_failure_or_a_crash_spoils_only_its_row(stand_in, tmp_path, capsys):
    assert device_check.report(["crashes", "fails", "done"], ["float32"], "CPU", 60, tmp_path) == 1
    report = capsys.readouterr().out
    assert {name: rows(report)[name][1] for name in ("crashes", "fails", "done")} == {
        "crashes": "training crashed (status 134), no CPU reference",
        "fails": "training failed, no CPU reference",
        "done": "no CPU reference",
    }
    assert "\n    last words of crashes" in report and "| a \\| b |" in report


def test_a_run_that_hangs_is_ended(stand_in, tmp_path):
    assert device_check.in_process(["check", "hangs"], tmp_path, 0.1).failure == "timed out"


def test_a_missing_gpu_is_named(stand_in, tmp_path, capsys):
    assert device_check.report(["done"], ["float32"], "GPU", 60, tmp_path) == 2
    assert "--device CPU" in capsys.readouterr().out


@pytest.mark.slow
def test_a_second_cpu_device_gives_the_loss_of_the_first():
    words = ["fastspeech2-small", "--precision", "float32", "--device", "CPU"]
    report = subprocess.check_output([sys.executable, device_check.__file__, *words], text=True)
    _, result, loss, reference, *_, error, host = rows(report)["fastspeech2-small"]
    assert result == "ok" and float(loss) == pytest.approx(float(reference), rel=1e-3)
    assert float(error) < 1e-3 and host.startswith("0 of ")
    assert rows(report)["tensorflow"] == [tf.__version__]
