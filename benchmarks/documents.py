"""Time and peak memory of speaking EPUBs of growing length, and the start-up time of `say`.

Each book is spoken in a process of its own, to an M4B with subtitles and timings. A book of four
times the words should take four times as long, in the same memory apart from the M4B's index. With
`--fake`, models that cost almost nothing stand in for the voice and the output is a WAV, so that
any other growth shows plainly.

    python benchmarks/documents.py [--fake] [--words 25000 100000] [--before OLDER_CHECKOUT]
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
from collections import deque
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORDS_PER_CHAPTER = 2500


def write_book(path: Path, words: int) -> None:
    """Write a book of shuffled sentences, with the markup that real ones have."""
    from support.books import write_epub

    sentences = (ROOT / "benchmarks" / "sentences.txt").read_text("utf-8").splitlines()
    choose, bodies, contents = random.Random(0), [], []
    for number in range(max(1, words // WORDS_PER_CHAPTER)):
        body, count = f"<h1>Chapter {number + 1}</h1>", 0
        while count < WORDS_PER_CHAPTER:
            first, second, third = (
                each.replace("&", "&amp;") for each in choose.sample(sentences, 3)
            )
            body += f'<p>{first} <em>{second}</em><sup><a href="#n">1</a></sup> {third}</p>\n'
            count += len(f"{first} {second} {third}".split())
        bodies.append(body)
        contents.append((f"Chapter {number + 1}", f"part%20{number}.xhtml"))
    write_epub(path, bodies, contents)


def speak(book: Path, fake: bool) -> dict[str, float]:
    """Speak a book in this process."""
    from tensorflow_tts import Voice
    from tensorflow_tts.synthesis import say

    began, cpu = time.perf_counter(), time.process_time()
    subtitles, timings = book.with_suffix(".srt"), book.with_suffix(".json")
    if fake:
        from support.backends import HoldVocoder, IdAcoustic

        from tensorflow_tts.synthesis.tracks import Track, write_track
        from tensorflow_tts.text.documents import read_document

        models = IdAcoustic(), HoldVocoder()
        for model in models:
            # Their logs of calls would grow with the book.
            model.calls = deque(maxlen=0)
        voice, document = Voice(*models), read_document(book)
        track = Track(book.with_suffix(".wav"), subtitles, timings)
        rate = voice.sample_rate
        seconds = write_track(track, document, voice.stream(document), rate) / rate
    else:
        out = book.with_suffix(".m4b")
        seconds = say(file=book, out=out, subtitles=subtitles, timings=timings).seconds
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "wall_seconds": round(time.perf_counter() - began, 1),
        "cpu_seconds": round(time.process_time() - cpu, 1),
        "peak_mb": round(peak / (1e6 if sys.platform == "darwin" else 1e3)),
        "audio_hours": round(seconds / 3600, 2),
    }


def start_up(checkouts: list[Path], folder: Path, rounds: int = 15) -> list[float]:
    """Return each checkout's median time to say one word. They take turns."""
    times: list[list[float]] = [[] for _ in checkouts]
    command = [sys.executable, "-m", "tensorflow_tts", "say", "Hello.", "-o", "hello.wav"]
    for _ in range(rounds):
        for checkout, own in zip(checkouts, times, strict=True):
            began, environment = time.perf_counter(), {**os.environ, "PYTHONPATH": str(checkout)}
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            own.append(time.perf_counter() - began)
            (folder / "hello.wav").unlink()
    return list(map(statistics.median, times))


def main() -> None:
    """Print a line for each book, and one for each checkout."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--words", type=int, nargs="*", default=[25_000, 100_000])
    parser.add_argument("--fake", action="store_true", help="use models that cost nothing")
    parser.add_argument("--before", type=Path, help="a checkout to compare start-up time with")
    parser.add_argument("--speak", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    sys.path[:0] = str(ROOT), str(ROOT / "test")
    if args.speak:
        print(json.dumps(speak(args.speak, args.fake)))
        return
    with tempfile.TemporaryDirectory() as folder:
        for words in args.words:
            book = Path(folder, f"{words}.epub")
            write_book(book, words)
            command = [sys.executable, __file__, "--speak", str(book), *["--fake"] * args.fake]
            print(f"{words} words:", subprocess.check_output(command, text=True).strip())
        if args.before:
            checkouts = [args.before.resolve(), ROOT]
            for checkout, seconds in zip(checkouts, start_up(checkouts, Path(folder)), strict=True):
                print(f"say one word, {checkout}: {seconds:.3f} s")


if __name__ == "__main__":
    main()
