"""Start-up time, speed and memory of speaking with an exported English voice.

    python benchmarks/synthesis.py EXPORT [--words 10000 100000] [--requests 1000]

It prints one JSON line for each measurement, and runs on Linux and macOS.
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SENTENCE = "The quick brown fox jumps over the lazy dog, and then it runs away."
# `ru_maxrss` is in bytes on macOS and in KiB on Linux.
MAXRSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024


def report(name: str, **figures: float) -> None:
    rounded = {key: round(value, 3) for key, value in figures.items()}
    print(json.dumps({"measure": name, **rounded}), flush=True)


def make_text(vocabulary: list[str], words: int, draw: random.Random) -> str:
    """Return sentences of 3 to 30 words, about five to a paragraph."""
    parts = []
    while words > 0:
        count = min(draw.randint(3, 30), words)
        sentence = " ".join(draw.choices(vocabulary, k=count)).capitalize()
        parts.append(sentence + (".\n\n" if draw.random() < 0.2 else ". "))
        words -= count
    return "".join(parts)


def run_say(export: Path, *arguments: str) -> tuple[float, float, float]:
    """Return the seconds, CPU seconds and peak megabytes of one command in a new process."""
    command = [sys.executable, "-m", "tensorflow_tts", "say", "--voice", str(export), *arguments]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed.")
    work = usage.ru_utime + usage.ru_stime
    return time.perf_counter() - started, work, usage.ru_maxrss / MAXRSS_PER_MB


def measure_start(export: Path, scratch: Path, repeats: int) -> None:
    times = [run_say(export, SENTENCE, "-o", str(scratch / "first.wav"))[0] for _ in range(repeats)]
    report("first sentence from the shell", median_seconds=statistics.median(times))


def measure_book(export: Path, scratch: Path, text: str) -> None:
    # Raw samples are thrown away, since 100,000 words make about 2 GB of them.
    (scratch / "book.txt").write_text(text, "utf-8")
    arguments = "--file", str(scratch / "book.txt"), "--timings", str(scratch / "book.json")
    seconds, work, peak = run_say(export, *arguments, "-o", "-")
    words = len(text.split())
    report("book", words=words, seconds=seconds, cpu_seconds=work, peak_mb=peak)


def resident_mb() -> float:
    """Return the memory in use now, or the peak where the system does not tell."""
    status = Path("/proc/self/statm")
    if status.exists():
        return int(status.read_text().split()[1]) * resource.getpagesize() / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MAXRSS_PER_MB


def measure_requests(export: Path, texts: list[str]) -> None:
    from tensorflow_tts import Voice

    voice, memory, waits, speech = Voice.load(export), [], [], 0.0
    started = time.perf_counter()
    for text in texts:
        asked = time.perf_counter()
        for index, chunk in enumerate(voice.stream(text)):
            if index == 0:
                waits.append(time.perf_counter() - asked)
            speech += len(chunk.audio) / chunk.sample_rate
        memory.append(resident_mb())
    quarter = max(len(texts) // 4, 1)
    report(
        "requests",
        count=len(texts),
        times_real_time=speech / (time.perf_counter() - started),
        median_first_chunk_seconds=statistics.median(waits),
        second_quarter_mb=max(memory[quarter : 2 * quarter] or memory),
        last_quarter_mb=max(memory[-quarter:]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("export", type=Path, help="a TFLite export, such as VOICE/tflite")
    parser.add_argument("--words", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()

    draw = random.Random(0)
    with (args.export / "lexicon.tsv").open(encoding="utf-8") as lexicon:
        entries = (line.partition("\t")[0] for line in lexicon)
        # Short words, for about as many phonemes to a word as prose has.
        vocabulary = [word for word in entries if word.isalpha() and len(word) <= 5]
    with tempfile.TemporaryDirectory() as scratch:
        measure_start(args.export, Path(scratch), args.repeats)
        for words in args.words:
            measure_book(args.export, Path(scratch), make_text(vocabulary, words, draw))
    if args.requests:
        lengths = [draw.choice([1, 4, 10, 25, 60]) for _ in range(args.requests)]
        measure_requests(args.export, [make_text(vocabulary, count, draw) for count in lengths])


if __name__ == "__main__":
    main()
