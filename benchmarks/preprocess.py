"""Time `preprocess` against TensorFlowTTS 1.8's preprocess and normalize, on Linux.

python benchmarks/preprocess.py CORPUS PEER_ENVIRONMENT [--clips 320 --rounds 3 --cores 2]

CORPUS is in the LJSpeech layout, and its clips are repeated to make up the number. Whole commands
are timed, start-up included, in turn and on the same cores, each into an empty folder.
"""

import argparse
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import soundfile
import yaml

PEER_CONFIG = {
    "sampling_rate": 22050,
    "fft_size": 1024,
    "hop_size": 256,
    "win_length": None,
    "window": "hann",
    "num_mels": 80,
    "fmin": 80,
    "fmax": 7600,
    "global_gain_scale": 1.0,
    "trim_silence": True,
    "trim_threshold_in_db": 60,
    "trim_frame_size": 2048,
    "trim_hop_size": 512,
    "format": "npy",
}


def build_corpus(source: Path, target: Path, clips: int) -> float:
    """Copy clips under new ids until there are enough, and return their length in seconds."""
    lines = (source / "metadata.csv").read_text(encoding="utf-8").splitlines()
    (target / "wavs").mkdir(parents=True)
    rows, seconds = [], 0.0
    for index, line in enumerate(itertools.islice(itertools.cycle(filter(None, lines)), clips)):
        name, texts = line.split("|", 1)
        copy = shutil.copyfile(source / "wavs" / f"{name}.wav", target / "wavs" / f"c{index}.wav")
        seconds += soundfile.info(copy).duration
        rows.append(f"c{index}|{texts}\n")
    (target / "metadata.csv").write_text("".join(rows), encoding="utf-8")
    return seconds


def measure(commands: list[list[object]], dump: Path, clips: int) -> tuple[float, float]:
    """Run commands in turn. Return the seconds, and the peak MiB of their largest process."""
    shutil.rmtree(dump, ignore_errors=True)
    log, peak = dump.with_suffix(".log"), 0
    started = time.perf_counter()
    for command in commands:
        with log.open("w") as output:
            process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command[0]} failed:\n{log.read_text()[-2000:]}")
        peak = max(peak, usage.ru_maxrss)
    seconds = time.perf_counter() - started
    if (written := len(list(dump.rglob("*-norm-feats.npy")))) != clips:
        sys.exit(f"{commands[0][0]} wrote {written} of {clips} clips, so times cannot be compared.")
    return seconds, peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("peer", type=Path, help="an environment that runs TensorFlowTTS 1.8")
    parser.add_argument("--clips", type=int, default=320)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[: args.cores]
    os.sched_setaffinity(0, cores)

    with tempfile.TemporaryDirectory() as scratch:
        corpus, dump, config = (Path(scratch, name) for name in ("corpus", "dump", "peer.yml"))
        audio_seconds = build_corpus(args.corpus, corpus, args.clips)
        config.write_text(yaml.safe_dump(PEER_CONFIG))
        options = ["--outdir", dump, "--config", config, "--dataset", "ljspeech"]
        options += ["--n_cpus", len(cores)]
        ours = [sys.executable, "-m", "tensorflow_tts", "preprocess", corpus, dump]
        programs = {
            "tensorflow_tts": [[*ours, "--workers", len(cores)]],
            "TensorFlowTTS 1.8": [
                [args.peer / "bin/tensorflow-tts-preprocess", "--rootdir", corpus, *options],
                [args.peer / "bin/tensorflow-tts-normalize", "--rootdir", dump, *options],
            ],
        }
        results: dict[str, list[tuple[float, float]]] = {name: [] for name in programs}
        for _, name in itertools.product(range(args.rounds), programs):
            results[name].append(measure(programs[name], dump, args.clips))

    print(f"{args.clips} clips, {audio_seconds:.0f} s of audio, {len(cores)} cores")
    medians = []
    for name, runs in results.items():
        times, peaks = zip(*runs, strict=True)
        medians.append(statistics.median(times))
        print(
            f"{name}: median {medians[-1]:.1f} s ({min(times):.1f} to {max(times):.1f}), "
            f"{audio_seconds / medians[-1]:.0f} audio seconds a second, "
            f"largest process {max(peaks):.0f} MiB"
        )
    print(f"ratio: {medians[1] / medians[0]:.1f}")


if __name__ == "__main__":
    main()
