"""The input pipeline, the cost of the guards, and memory over a long run.

    python benchmarks/training.py DUMP [--measure input guards memory] [--preset fastspeech2-small]

It prints one JSON line for each measurement, and runs on Linux.
"""

import argparse
import itertools
import json
import os
import resource
import shutil
import statistics
import tempfile
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from unittest import mock

from tensorflow_tts.store.dump import ARRAYS, MANIFEST, Dump, array_name
from tensorflow_tts.store.run import TrainerState
from tensorflow_tts.trainers import step
from tensorflow_tts.trainers.cpu import quick_tracing
from tensorflow_tts.trainers.devices import choose_devices
from tensorflow_tts.trainers.run_config import new_config
from tensorflow_tts.trainers.setup import TrainingSetup
from tensorflow_tts.trainers.start import read_start

LJSPEECH_CLIPS = 13_100


def report(name: str, **metrics: float) -> None:
    print(json.dumps({"measure": name, **{k: round(v, 4) for k, v in metrics.items()}}), flush=True)


def make_setup(preset: str, dump: Path, overrides: dict[str, Any] | None = None) -> TrainingSetup:
    data = Dump.open(dump)
    config = new_config(read_start(preset), data, overrides or {}, preset)
    return TrainingSetup(config, data, choose_devices())


def timed_step(setup: TrainingSetup, element: Any, number: int) -> float:
    began = time.perf_counter()
    setup.step(element, TrainerState(step=number))
    return time.perf_counter() - began


def enlarge(source: Path, target: Path, count: int) -> None:
    """Write a dump of `count` clips whose arrays are hard links to another's."""
    dump, rows = Dump.open(source), []
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("train", "valid"))
    for number, clip in enumerate(itertools.islice(itertools.cycle(dump.clips), count)):
        rows.append(json.dumps(asdict(replace(clip, id=f"c{number}"))) + "\n")
        for array in ARRAYS:
            if (old := source / array_name(clip.split, clip.id, array)).exists():
                new = target / array_name(clip.split, f"c{number}", array)
                new.parent.mkdir(parents=True, exist_ok=True)
                os.link(old, new)
    (target / MANIFEST).write_text("".join(rows), encoding="utf-8")


def measure_input(preset: str, dump: Path) -> None:
    with tempfile.TemporaryDirectory(dir=dump.parent) as scratch:
        large = Path(scratch, "dump")
        enlarge(dump, large, LJSPEECH_CLIPS)
        # This includes building the model, and checking every file against the manifest.
        began = time.perf_counter()
        setup = make_setup(preset, large)
        elements = setup.training_batches(TrainerState())
        element = next(elements)
        first = time.perf_counter() - began
        timed_step(setup, element, 0)
        waiting = working = 0.0
        for number in range(60):
            began = time.perf_counter()
            element = next(elements)
            waiting += time.perf_counter() - began
            working += timed_step(setup, element, number)
        real = padded = 0
        for element in itertools.islice(elements, setup.batches.per_epoch):
            clips, frames, _ = element.arrays["mel"].shape
            real, padded = real + int(element.frames), padded + clips * frames
    shares = {"padding": 1 - real / padded, "waiting": waiting / (waiting + working)}
    report("input", clips=LJSPEECH_CLIPS, first_batch_seconds=first, **shares)


def measure_guards(preset: str, dump: Path) -> None:
    guarded, bare = make_setup(preset, dump), make_setup(preset, dump)
    element = next(guarded.training_batches(TrainerState()))
    timed_step(guarded, element, 0)
    with (
        mock.patch.object(step.tf, "cond", lambda _, update, __: update()),
        mock.patch.object(step.tf.math, "is_finite", lambda _: True),
    ):
        timed_step(bare, element, 0)
    times = [
        [timed_step(setup, element, number) for setup in (guarded, bare)] for number in range(80)
    ]
    cost = statistics.median(first / second for first, second in times) - 1
    report("guards", step_seconds=statistics.median(first for first, _ in times), cost=cost)


def measure_memory(preset: str, dump: Path) -> None:
    setup, memory, shapes = make_setup(preset, dump, {"train.batch_frames": 900}), [], set()
    for number, element in enumerate(
        itertools.islice(setup.training_batches(TrainerState()), 2000)
    ):
        timed_step(setup, element, number)
        shapes.add((*element.arrays["mel"].shape, *element.arrays["ids"].shape))
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        memory.append(pages * resource.getpagesize() / 1e6)
    peaks = {f"mb_to_step_{end}": max(memory[end - 500 : end]) for end in range(500, 2001, 500)}
    report("memory", shapes=len(shapes), **peaks)


def main() -> None:
    measures = {"input": measure_input, "guards": measure_guards, "memory": measure_memory}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dump", type=Path)
    parser.add_argument("--measure", nargs="+", choices=measures, default=list(measures))
    parser.add_argument("--preset", default="fastspeech2-small")
    args = parser.parse_args()
    with quick_tracing():
        for name in args.measure:
            measures[name](args.preset, args.dump)


if __name__ == "__main__":
    main()
