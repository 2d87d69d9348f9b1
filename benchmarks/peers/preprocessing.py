"""Whole preprocessing commands, start-up included, each into an empty folder."""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import soundfile
from turns import Bench, cores, print_header, print_row

# The corpus's clips are repeated to make up this number.
CLIPS = 320
_ROUNDS = 3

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
    (target / "wavs").mkdir(parents=True, exist_ok=True)
    rows, seconds = [], 0.0
    for index, line in enumerate(itertools.islice(itertools.cycle(filter(None, lines)), clips)):
        name, texts = line.split("|", 1)
        copy = shutil.copyfile(source / "wavs" / f"{name}.wav", target / "wavs" / f"c{index}.wav")
        seconds += soundfile.info(copy).duration
        rows.append(f"c{index}|{texts}\n")
    (target / "metadata.csv").write_text("".join(rows), encoding="utf-8")
    return seconds


def measure(commands: list[list[object]], dump: Path, clips: int) -> tuple[float, float]:
    """Run commands in turn. Return the seconds, and the peak MB of their largest process."""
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
    return seconds, peak * 1024 / 1e6


def our_dump(bench: Bench) -> Path:
    """Return a dump of the enlarged corpus."""
    corpus, dump = bench.scratch / "corpus", bench.scratch / "our-dump"
    build_corpus(bench.corpus, corpus, CLIPS)
    measure([[sys.executable, "-m", "tensorflow_tts", "preprocess", corpus, dump]], dump, CLIPS)
    return dump


def compare(bench: Bench) -> None:
    corpus, dump, config = (bench.scratch / name for name in ("corpus", "dump", "peer.yml"))
    audio_seconds = build_corpus(bench.corpus, corpus, CLIPS)
    config.write_text(json.dumps(PEER_CONFIG))
    options = ["--outdir", dump, "--config", config, "--dataset", "ljspeech", "--n_cpus", cores()]
    old = bench.pythons["old"].parent
    programs = {
        "1.8": [
            [old / "tensorflow-tts-preprocess", "--rootdir", corpus, *options],
            [old / "tensorflow-tts-normalize", "--rootdir", dump, *options],
        ],
        "Ours": [[sys.executable, "-m", "tensorflow_tts", "preprocess", corpus, dump]],
    }
    turns = [[measure(each, dump, CLIPS) for each in programs.values()] for _ in range(_ROUNDS)]

    print_header(
        f"Preprocessing {CLIPS} clips",
        "Seconds",
        "Audio seconds a second",
        "Ratio",
        "Largest process, MB",
    )
    medians = []
    for name, runs in zip(programs, zip(*turns, strict=True), strict=True):
        times, peaks = zip(*runs, strict=True)
        medians.append(statistics.median(times))
        speed, ratio = audio_seconds / medians[-1], medians[0] / medians[-1]
        print_row(name, f"{medians[-1]:.1f}", f"{speed:.0f}", f"{ratio:.1f}", f"{max(peaks):,.0f}")
