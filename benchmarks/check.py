"""Time `tensorflow-tts check` on a corpus of LJSpeech's size, and on a tenth of it.

    python benchmarks/check.py CORPUS [--clips 13100]

The corpus's clips are repeated up to the number asked for. They are copied, not linked, so
13,100 clips of LJSpeech need 4 GB in the temporary folder, and are then in the system's cache.
"""

import argparse
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tensorflow_tts.corpus import check


def repeat_corpus(clips: list[tuple[Path, str]], count: int, folder: Path) -> None:
    """Write a corpus of `count` rows, going round pairs of an audio file and its text."""
    (folder / "wavs").mkdir(parents=True)
    with (folder / "metadata.csv").open("w", encoding="utf-8") as metadata:
        for index, (audio, text) in zip(range(count), itertools.cycle(clips)):
            shutil.copyfile(audio, folder / "wavs" / f"clip{index:06d}{audio.suffix}")
            metadata.write(f"clip{index:06d}|{text}|{text}\n")


def time_check(clips: list[tuple[Path, str]], count: int) -> float:
    """Run the whole command, start-up included, and print what it did."""
    with tempfile.TemporaryDirectory() as temporary:
        corpus, report = Path(temporary, "corpus"), Path(temporary, "report.json")
        repeat_corpus(clips, count, corpus)
        command = [sys.executable, "-m", "tensorflow_tts", "check", corpus, "--json", report]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        kept = json.loads(report.read_bytes())["kept"]
    hours = sum(clip["seconds"] for clip in kept) / 3600
    print(f"{count:,} rows, {len(kept):,} kept, {hours:.1f} hours of audio: {seconds:.1f} s")
    return seconds


def main() -> None:
    """Time both sizes."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path, help="an English corpus to take clips from")
    parser.add_argument("--clips", type=int, default=13_100)
    args = parser.parse_args()
    report = check(args.corpus, overrides={"corpus.limit": args.clips})
    clips = [(row.audio, row.text) for row, _ in report.clips]
    print(f"{os.cpu_count()} cores, {len(clips):,} distinct clips")
    small, large = (time_check(clips, count) for count in (args.clips // 10, args.clips))
    print(f"Ten times the rows took {large / small:.1f} times as long.")


if __name__ == "__main__":
    main()
