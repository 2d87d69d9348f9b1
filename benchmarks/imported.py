"""Time the seven full-size models of TensorFlowTTS 1.8 under the old code and after `import`.

    python benchmarks/imported.py --old PATH/TO/python [--models NAME...] [--rounds N]

`--old` is the interpreter of an environment with TensorFlowTTS 1.8 (`docs/migrating.md`). Both
sides load the same random weights and take turns, on the cores that this process may use. The first
call, which traces, is left out. The old side runs this file too, so it must suit Python 3.8.
"""

from __future__ import annotations

import argparse
import json
import logging
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable  # noqa: UP035

import numpy as np

FRAMES_A_TOKEN = 4
_TACOTRON = {"n_speakers": 1, "n_conv_encoder": 5, "reduction_factor": 1}
_RELU = {"encoder_conv_activation": "relu", "prenet_activation": "relu"}
_MULTIBAND = {"out_channels": 4, "filters": 384, "upsample_scales": [8, 4, 2], "stacks": 4}
_PLAIN = {"is_weight_norm": False}
# The frames to make, and where the old v1 configs differ from the old defaults.
MODELS: dict[str, tuple[int, dict[str, Any]]] = {
    "tacotron2": (160, {**_TACOTRON, **_RELU}),
    "fastspeech": (400, {}),
    "fastspeech2": (400, {}),
    "melgan_generator": (400, _PLAIN),
    "multiband_melgan_generator": (400, {**_MULTIBAND, **_PLAIN}),
    "hifigan_generator": (100, {"filters": 512, **_PLAIN}),
    "parallel_wavegan_generator": (64, {}),
}


def arguments(name: str) -> list[np.ndarray]:
    """Return the arguments of the old `inference`."""
    frames, random = MODELS[name][0], np.random.RandomState(0)
    if name.endswith("generator"):
        return [random.normal(size=(1, frames, 80)).astype(np.float32)]
    ids = random.randint(1, 149, (1, frames // FRAMES_A_TOKEN)).astype(np.int32)
    speaker, one = np.zeros(1, np.int32), np.ones(1, np.float32)
    if name == "tacotron2":
        return [ids, np.array([ids.size], np.int32), speaker]
    return [ids, speaker, *[one] * (3 if name == "fastspeech2" else 1)]


def timed(call: Callable[[], Any]) -> tuple[float, int]:
    """Return the seconds that a call takes, and the frames or samples that it gives."""
    start = time.perf_counter()
    result = call()
    length = np.asarray(result[0] if isinstance(result, tuple) else result).shape[1]
    return time.perf_counter() - start, length


def serve_old() -> None:
    """Under the old package: for each folder on standard input, time one call of its model."""
    from tensorflow_tts.inference import AutoConfig, TFAutoModel
    from tensorflow_tts.models import TFTacotron2

    loaded = None
    for line in sys.stdin:
        folder = Path(line.strip())
        if folder != loaded:
            config, weights = (
                AutoConfig.from_pretrained(f"{folder}/config.yml"),
                f"{folder}/model.h5",
            )
            if folder.name == "tacotron2":
                # The old TFAutoModel fixes the step limit before it can be set.
                model = TFTacotron2(config)
                model.setup_maximum_iterations(MODELS[folder.name][0])
                model._build()
            else:
                model = TFAutoModel.from_pretrained(config=config)
            # Unlike the old TFAutoModel, this fails if the file does not fit.
            model.load_weights(weights)
            loaded, given = folder, arguments(folder.name)
        print("result", json.dumps(timed(lambda: model.inference(*given))), flush=True)  # noqa: B023


def prepare(name: str, folder: Path) -> dict[str, Callable[[], Any]]:
    """Write an old checkpoint that gives a known length, and return our two ways to run it."""
    from tensorflow_tts.core.yaml_files import read_yaml, write_yaml
    from tensorflow_tts.inference import AutoConfig, TFAutoModel
    from tensorflow_tts.legacy import import_model
    from tensorflow_tts.models.backend import KerasBackend
    from tensorflow_tts.models.weights import named_weights

    frames, parameters = MODELS[name]
    write_yaml(folder / "config.yml", {"model_type": name, f"{name}_params": parameters})
    model = TFAutoModel.from_pretrained(config=AutoConfig.from_pretrained(folder))
    weights = named_weights(model._model)
    heads = {"duration_predictor/head": np.log(1 + FRAMES_A_TOKEN), "decoder/stop_head": -100}
    for head, bias in heads.items():
        for part, value in (("kernel", 0), ("bias", bias)):
            if (weight := weights.get(f"{head}/{part}")) is not None:
                weight.assign(np.full(weight.shape, value))
    model.save_pretrained(folder)
    imported = import_model(folder, folder / "imported")
    if name == "tacotron2":
        model.setup_maximum_iterations(frames)
        stored = read_yaml(imported.path / "config.yaml", stored=True)
        seconds = (frames - 0.5) * imported.features.frame_seconds
        stored["model"]["stop"].update(spare_seconds=seconds, seconds_per_token=1e-9)
        write_yaml(imported.path / "config.yaml", stored)

    backend, given = KerasBackend.load(imported.path), arguments(name)
    noise = np.random.default_rng(0).normal(size=(1, frames, imported.features.hop))
    values = {"ids": given[0], "mel": given[0], "noise": noise, "speed": [1]}
    inputs = {
        key: np.array(values.get(key, [0]), t.dtype) for key, t in backend.info.inputs.items()
    }
    output = "audio" if imported.is_vocoder else "mel"
    return {
        "import": lambda: backend(**inputs)[output],
        "inference": lambda: model.inference(*given),
    }


def ask(old: subprocess.Popen[str], folder: Path) -> tuple[float, int]:
    """Have the old side make one call."""
    assert old.stdin and old.stdout
    print(folder, file=old.stdin, flush=True)
    lines = []
    for line in old.stdout:
        if line.startswith("result "):
            return tuple(json.loads(line[7:]))
        lines.append(line)
    raise SystemExit("The old code failed:\n" + "".join(lines[-20:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--old", required=True, help="the Python that has TensorFlowTTS 1.8")
    parser.add_argument("--models", nargs="+", choices=list(MODELS), default=list(MODELS))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Our package sets variables that TensorFlow reads, so the old side starts before its import.
    with tempfile.TemporaryDirectory() as scratch:
        old = subprocess.Popen(
            [args.old, str(Path(__file__).resolve()), "--serve"],
            cwd=scratch,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        logging.getLogger("tensorflow_tts").setLevel(logging.ERROR)
        print(f"Median seconds of {args.rounds} calls, and the old time over ours.")
        print(f"{'model':28}{'frames':>7}{'old':>8}{'import':>15}{'inference':>15}")
        with old:
            for name in args.models:
                compare(name, Path(scratch) / name, old, args.rounds)


def compare(name: str, folder: Path, old: subprocess.Popen[str], rounds: int) -> None:
    """Print one model's row."""
    ours = prepare(name, folder)
    turns = [[ask(old, folder), *map(timed, ours.values())] for _ in range(1 + rounds)]
    if len(lengths := {length for turn in turns for _, length in turn}) > 1:
        raise SystemExit(f"{name} gave different lengths: {sorted(lengths)}.")
    theirs, *times = (statistics.median(turn[side][0] for turn in turns[1:]) for side in range(3))
    cells = "".join(f"{seconds:8.3f} {theirs / seconds:5.2f}x" for seconds in times)
    print(f"{name:28}{MODELS[name][0]:7}{theirs:8.3f}{cells}", flush=True)


if __name__ == "__main__":
    serve_old() if sys.argv[1:] == ["--serve"] else main()
