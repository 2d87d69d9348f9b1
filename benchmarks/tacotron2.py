"""Time Tacotron 2 at its published size beside TensorFlowTTS 1.8's, in turn on the same cores.

    python benchmarks/tacotron2.py DUMP PEER_ENVIRONMENT [--rounds 3]

Both take a whole training step (losses, gradients, Adam) on 4 clips of 90 tokens and 443 frames
at a reduction factor of 1, and then say 90 tokens as 443 frames. DUMP supplies only the features
and the symbol table. Each side runs in a process of its own, and its first calls are not timed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

CLIPS, TOKENS, FRAMES = 4, 90, 443
TASKS = ("train", "say")


def arrays() -> dict:
    import numpy as np

    random = np.random.default_rng(0)
    return {
        "ids": random.integers(1, 60, (CLIPS, TOKENS)).astype(np.int32),
        "token_lengths": np.full(CLIPS, TOKENS, np.int32),
        "speaker": np.zeros(CLIPS, np.int32),
        "mel": random.normal(size=(CLIPS, FRAMES, 80)).astype(np.float32),
        "mel_lengths": np.full(CLIPS, FRAMES, np.int32),
    }


def our_tasks(dump: str) -> dict:
    import tensorflow_tts  # noqa: F401  (it sets up the environment that TensorFlow reads)

    # isort: split
    import tensorflow as tf

    from tensorflow_tts.datasets.pipeline import Element
    from tensorflow_tts.models.backend import KerasBackend
    from tensorflow_tts.preprocessing.dump import Dump
    from tensorflow_tts.trainers.devices import choose_devices
    from tensorflow_tts.trainers.job import Job
    from tensorflow_tts.trainers.run_folder import new_config
    from tensorflow_tts.trainers.start import read_start

    data, batch = Dump.open(dump), arrays()
    frame = data.info.features.frame_seconds
    # With no token in its window but the first, the decoder runs to its limit.
    stop = {"seconds_per_token": 1e-9, "spare_seconds": (FRAMES - 0.5) * frame}
    model = {"reduction_factor": 1, "encoder.layers": 5, "window": [0, 0], "stop": stop}
    config = new_config(read_start("tacotron2"), data, {"model": model}, "the benchmark")
    job = Job(config.settings, config.origin.spec, data, choose_devices())
    tensors = {name: tf.constant(value) for name, value in batch.items()}
    element = Element({**tensors, "weight": tf.fill([CLIPS], 1 / CLIPS)}, None, CLIPS, 0)
    backend, rates = KerasBackend(job.trainer.model), [1e-5] * len(job.state.learners)
    one = {"ids": batch["ids"][:1], "speaker": batch["speaker"][:1], "seed": batch["speaker"][:1]}
    return {
        "train": lambda: job.stepper.train(element, 0, seed=0, rates=rates).finite and FRAMES,
        "say": lambda: backend(**one)["mel"].shape[1],
    }


def peer_tasks(_: str) -> dict:
    import tensorflow as tf
    from tensorflow_tts.configs import Tacotron2Config

    from tensorflow_tts.models import TFTacotron2

    activations = {"encoder_conv_activation": "relu", "prenet_activation": "relu"}
    config = Tacotron2Config(n_speakers=1, n_conv_encoder=5, reduction_factor=1, **activations)
    model, optimizer, batch = TFTacotron2(config), tf.keras.optimizers.Adam(1e-5), arrays()
    model._build()
    model.setup_maximum_iterations(FRAMES)
    bias = next(w for w in model.weights if "stop" in w.name and "bias" in w.name)
    bias.assign(bias - 100)
    inputs = [tf.constant(value) for value in batch.values()]

    @tf.function
    def train() -> Any:
        with tf.GradientTape() as tape:
            before, after, stop, attention = model(*inputs, training=True)
            loss = sum(tf.reduce_mean(tf.abs(mel - inputs[3])) for mel in (before, after))
            loss += tf.reduce_mean(tf.nn.softplus(stop)) + tf.reduce_mean(attention**2)
        weights = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))  # noqa: B905
        return after

    return {
        "train": lambda: train().numpy().shape[1],
        "say": lambda: model.inference(*(each[:1] for each in inputs[:3]))[1].numpy().shape[1],
    }


def serve(side: str, dump: str) -> None:
    """Run each task that standard input names, and answer with its seconds."""
    tasks = (our_tasks if side == "ours" else peer_tasks)(dump)
    for line in sys.stdin:
        began = time.perf_counter()
        frames = tasks[line.strip()]()
        assert frames == FRAMES, f"{side} made {frames} frames"
        print(time.perf_counter() - began, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dump", type=Path)
    parser.add_argument("peer", type=Path, help="an environment that runs TensorFlowTTS 1.8")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.serve:
        serve(args.serve, str(args.dump))
        return

    def ask(process: subprocess.Popen, task: str) -> float:
        print(task, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    arguments = [Path(__file__).resolve(), args.dump.resolve(), args.peer, "--serve"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # Elsewhere than the checkout, because the two projects share their import name.
    pipes |= {"cwd": tempfile.gettempdir(), "env": {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"}}
    pythons = {"ours": sys.executable, "peer": args.peer.resolve() / "bin/python"}
    sides = [subprocess.Popen([path, *arguments, name], **pipes) for name, path in pythons.items()]
    for task in TASKS:
        times = [[ask(side, task) for side in sides] for _ in range(args.rounds + 1)][1:]
        ours, peer = (statistics.median(each) for each in zip(*times, strict=True))
        print(f"{task}: {ours:.2f} s, against {peer:.2f} s for 1.8; ratio {peer / ours:.1f}")
    for side in sides:
        side.communicate()


if __name__ == "__main__":
    main()
