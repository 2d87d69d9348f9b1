"""Small runs, and ways to look inside them."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import safetensors.numpy

from support.models import SETTINGS
from tensorflow_tts.core.settings import merge
from tensorflow_tts.core.yaml_files import write_yaml
from tensorflow_tts.store.dump import Dump, array_name
from tensorflow_tts.store.run import RunFolder

_MULTI_SCALE = {"scales": 1, "channels": 8, "max_channels": 16, "strides": [4], "span": 2}
_MULTI_PERIOD = {"periods": [3], "channels": [8], "strides": [3]}
_VOCODER = {
    "discriminator": _MULTI_SCALE,
    "data": {"segment_frames": 8},
    "stft_resolutions": [[128, 32, 128]],
    "loss": {"stft": 1, "mel": 1, "adversarial": 0.1},
    "train": {"discriminator_start": 2},
}
_EXTRAS = {
    "melgan": _VOCODER,
    "mb-melgan": {**_VOCODER, "subband_resolutions": [[64, 16, 64]]},
    "source-filter": {
        **_VOCODER,
        "discriminator": {"resolutions": [[128, 32, 128]], "strip": 16, "channels": 8},
    },
    "vits": {
        "discriminator": {
            "multi_period": _MULTI_PERIOD,
            "spectral": {"resolutions": [[128, 32, 128]], "strip": 16, "channels": 8},
        },
        "data": {"segment_frames": 8},
        "train": {"discriminator_start": 2},
    },
    "styletts2": {
        "discriminator": {
            "spectral": {"resolutions": [[128, 32, 128]], "strip": 16, "channels": 8}
        },
        "data": {"segment_frames": 8},
        "train": {"discriminator_start": 2},
    },
    "tacotron": {"aids.aligner": None},
    "tacotron2": {"aids.aligner": {"channels": 8, "cepstra": 8}},
    "hifigan": {
        **merge(_VOCODER, {"loss.feature_matching": 1}),
        "discriminator": {"multi_period": _MULTI_PERIOD, "multi_scale": _MULTI_SCALE},
    },
    "parallel-wavegan": {**_VOCODER, "discriminator": {"layers": 3, "channels": 8}},
}


def tiny_config(folder, architecture, changes=None):
    """Write the YAML file of a tiny run, and return its path."""
    optimizer = {"learning_rate": 0.005, "schedule": {"kind": "cosine"}}
    train = {"steps": 60, "batch_size": 4, "log_every": 1, "optimizer": optimizer}
    data = {"architecture": architecture, "model": SETTINGS[architecture], "train": train}
    path = folder / f"{architecture}.yaml"
    write_yaml(path, merge(merge(data, _EXTRAS.get(architecture, {})), changes or {}))
    return path


def build_setup(start, dump, overrides=None):
    """Return what a run would train, without a run folder."""
    from tensorflow_tts.trainers.devices import choose_devices
    from tensorflow_tts.trainers.run_config import new_config
    from tensorflow_tts.trainers.setup import TrainingSetup
    from tensorflow_tts.trainers.start import read_start

    config = new_config(read_start(start), dump, overrides or {}, "the test")
    return TrainingSetup(config, dump, choose_devices())


def skip_validation(monkeypatch):
    """Leave out held-out scores and previews, which are slow, for tests that do not read them."""
    for name in ("Validator", "Previewer"):
        monkeypatch.setattr(f"tensorflow_tts.trainers.validation.{name}.validate", lambda *_: None)


def before_step(monkeypatch, action):
    """Call `action(train_step, step)` before each step that a run takes."""
    from tensorflow_tts.trainers.step import TrainStep

    take = TrainStep.__call__

    def call(self, element, state, **options):
        if options.get("apply", True):
            action(self, state.step)
        return take(self, element, state, **options)

    monkeypatch.setattr(TrainStep, "__call__", call)


def metrics(run, split="train"):
    """Return the finished lines of a run's log."""
    path = run / "metrics.jsonl"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [line for line in map(json.loads, lines) if line["split"] == split]


def checkpoint_steps(run):
    return RunFolder(run).checkpoint_steps()


def checkpoint(run, step=None):
    """Return the variables of a step's checkpoint, by default the last."""
    step = checkpoint_steps(run)[-1] if step is None else step
    return safetensors.numpy.load_file(run / "checkpoints" / f"step-{step:08d}.safetensors")


def assert_same(first, second, tolerance=0.0):
    assert first.keys() == second.keys()
    for name, value in first.items():
        np.testing.assert_allclose(value, second[name], 0, tolerance, False, err_msg=name)


def rewrite(dump, array, change, clips=1):
    """Apply `change` to an array of the first training clips, and return their ids."""
    opened = Dump.open(dump)
    chosen = opened.split("train")[:clips]
    for clip in chosen:
        np.save(dump / array_name("train", clip.id, array), change(opened.load(clip, array)))
    return [clip.id for clip in chosen]


def start_command(*words, env=None):
    """Start `tensorflow-tts` in a process of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "tensorflow_tts", *map(str, words)],
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def wait_until(condition, *processes, seconds=300):
    """Poll until `condition()` holds. Fail if one of the processes ends first."""
    deadline = time.monotonic() + seconds
    while not condition():
        for process in processes:
            assert process.poll() is None, process.communicate()[1]
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.001)
