"""Kill a run many times and fill its disk, then compare it with a run that was left alone.

    python benchmarks/survival.py DUMP SMALL_DISK [--kills 20]

SMALL_DISK is an empty folder on a file system of its own with 100 MB to 1 GB free, which this
script fills for a moment: `mount -t tmpfs -o size=200m tmpfs SMALL_DISK`.
"""

import argparse
import contextlib
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tensorflow_tts.store.run import RunFolder

SETTINGS = (
    "model.encoder.layers=1",
    "model.decoder.layers=1",
    "train.batch_frames=500",
    "train.checkpoint_every=2",
    "train.keep_checkpoints=2",
)
FOREVER = 10**6


def start(dump: Path, run: Path, steps: int) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "tensorflow_tts", "train", "fastspeech-small", dump, run]
    command += ["--steps", str(steps), *(word for each in SETTINGS for word in ("--set", each))]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def last_step(run: Path) -> int:
    return max(RunFolder(run).checkpoint_steps(), default=0)


def wait(process: subprocess.Popen[str], condition: Callable[[], object]) -> None:
    while not condition():
        if process.poll() is not None:
            sys.exit(f"The run ended by itself:\n{process.communicate()[1]}")
        time.sleep(0.0005)


def kill_once(dump: Path, run: Path, draw: random.Random) -> bool:
    """Resume, kill at a random moment or in a save, and return whether a save was cut short."""
    before, process = last_step(run), start(dump, run, FOREVER)
    wait(process, lambda: last_step(run) > before)
    if draw.random() < 0.5:
        wait(process, lambda: any(run.glob("checkpoints/.*.partial")))
    else:
        time.sleep(draw.uniform(0, 0.5))
    finished = last_step(run)
    process.kill()
    errors = process.communicate()[1]
    if last_step(run) < finished or (before and f"step-{before:08d}" not in errors):
        sys.exit(f"A finished checkpoint was lost:\n{errors}")
    return any(run.rglob(".*.partial"))


def fill_disk(dump: Path, run: Path) -> None:
    ballast, before = run.parent / "ballast", last_step(run)
    for path in run.rglob(".*.partial"):
        path.unlink()
    with contextlib.suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 16))
    # Room for the settings and the logs, and not for a checkpoint.
    with ballast.open("rb+") as file:
        file.truncate(ballast.stat().st_size - (1 << 19))
    process = start(dump, run, before + 6)
    errors = process.communicate()[1]
    ballast.unlink()
    if process.returncode != 1 or "Traceback" in errors or last_step(run) != before:
        sys.exit(f"A full disk was handled badly:\n{errors}")
    print(f"On a full disk: {errors.splitlines()[-1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dump", type=Path)
    parser.add_argument("disk", type=Path, metavar="SMALL_DISK")
    parser.add_argument("--kills", type=int, default=20)
    args = parser.parse_args()
    if shutil.disk_usage(args.disk).free > 1e9:
        parser.error(f"{args.disk} has over 1 GB free, so it is not a disk that may be filled.")

    with tempfile.TemporaryDirectory(dir=args.disk) as scratch:
        run, unbroken, draw = Path(scratch, "run"), Path(scratch, "unbroken"), random.Random(0)
        in_saves = sum(kill_once(args.dump, run, draw) for _ in range(args.kills))
        print(f"{args.kills} kills, {in_saves} of them during a save, lost no finished checkpoint.")
        fill_disk(args.dump, run)
        steps = last_step(run) + 10
        for folder in (run, unbroken):
            process = start(args.dump, folder, steps)
            errors = process.communicate()[1]
            if process.returncode:
                sys.exit(errors)
        first, second = (RunFolder(f).read_checkpoint(steps)[1] for f in (run, unbroken))
    if not all(np.array_equal(value, second[name]) for name, value in first.items()):
        sys.exit("The weights differ from those of the unbroken run.")
    print(f"At step {steps}, every weight and optimiser value equals the unbroken run's.")


if __name__ == "__main__":
    main()
