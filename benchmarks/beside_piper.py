"""Time a voice beside Piper's medium US voice, in turn, on the same sentences and cores.

    python benchmarks/beside_piper.py SENTENCES PIPER_ENVIRONMENT [--voice V] [--cores 2]

Each side runs in a process of its own, with a thread for each core, and is warmed up first.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

FIRST_SECONDS = 0.2

# Yields the seconds of audio in each chunk of a sentence.
Speaker = Callable[[str], Iterator[float]]


def ours(args: argparse.Namespace) -> Speaker:
    from tensorflow_tts import Voice

    voice = Voice.load(args.voice)
    return lambda text: (len(chunk.audio) / chunk.sample_rate for chunk in voice.stream(text))


def piper(args: argparse.Namespace) -> Speaker:
    sys.path.append(str(Path(__file__).parents[1] / "examples" / "bundled_voice"))
    from make_corpus import load_voice

    voice = load_voice("us-female", args.cores)
    return lambda text: (
        len(chunk.audio_float_array) / chunk.sample_rate for chunk in voice.synthesize(text)
    )


def serve(speak: Speaker) -> None:
    """Say each line of standard input, and answer with its audio, work and first-audio seconds."""
    for line in sys.stdin:
        began, audio, first = time.perf_counter(), 0.0, None
        for seconds in speak(line.strip()):
            audio += seconds
            if first is None and audio >= FIRST_SECONDS:
                first = time.perf_counter() - began
        work = time.perf_counter() - began
        print(json.dumps([audio, work, first or work]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sentences", type=Path)
    parser.add_argument("piper", type=Path, help="an environment that has piper-tts")
    parser.add_argument("--voice", help="a voice or export (default: the bundled one)")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.cores])
    if args.serve:
        serve((ours if args.serve == "ours" else piper)(args))
        return

    def ask(process: subprocess.Popen[str], text: str) -> list[float]:
        print(text, file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline())
        # Idle threads spin for a while, which would slow the other side.
        time.sleep(0.1)
        return answer

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    pythons = {"ours": sys.executable, "piper": args.piper / "bin/python"}
    sides = [
        subprocess.Popen([path, *sys.argv, "--serve", name], **pipes)
        for name, path in pythons.items()
    ]
    texts = list(filter(None, args.sentences.read_text(encoding="utf-8").splitlines()))
    answers = [[ask(side, text) for side in sides] for text in [*texts[:3], *texts]][3:]
    factors = []
    for name, side, rows in zip(pythons, sides, zip(*answers, strict=True), strict=True):
        audio, work, first = zip(*rows, strict=True)
        factors.append(sum(work) / sum(audio))
        wait = 1000 * statistics.median(first)
        print(f"{name}: real-time factor {factors[-1]:.4f}, first 200 ms after {wait:.0f} ms")
        side.communicate()
    print(f"ratio: {factors[1] / factors[0]:.1f}")


if __name__ == "__main__":
    main()
