"""Measure how many wrong transcripts `check --listen` finds, and how many right ones it doubts.

    python benchmarks/listening.py CORPUS [--language L] [--limit N] [--seed S] [--cache F]

The corpus's transcripts must be right. In each round a tenth of them are spoiled: swapped with
another's, cut short by 20 to 50% of their words, or extended by as many from another. At least two
words change. The audio is recognised once, and `--cache` keeps that for the next run.
"""

import argparse
import collections
import json
import random
from pathlib import Path

from tensorflow_tts.audio.reading import read_recording
from tensorflow_tts.audio.recognition import open_recognizer
from tensorflow_tts.corpus import check
from tensorflow_tts.corpus.listening import compare, wrong_transcripts
from tensorflow_tts.corpus.rows import Row
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings

FAULTS = ("swapped", "cut short", "extended")


def spoil(text: str, other: str, fault: str, chance: random.Random) -> str:
    """Return a transcript with one of the `FAULTS`."""
    words = text.split()
    count = max(2, round(chance.uniform(0.2, 0.5) * len(words)))
    if fault == "cut short":
        return " ".join(words[: max(1, len(words) - count)])
    return other if fault == "swapped" else " ".join([*words, *other.split()[:count]])


def transcribe(rows: list[Row], language: str, cache: Path | None) -> dict[str, str]:
    """Return what is heard in each clip, by id."""
    heard = json.loads(cache.read_text("utf-8")) if cache and cache.exists() else {}
    if new := [row for row in rows if row.id not in heard]:
        with open_recognizer(language) as recognizer:
            for row in new:
                clip = read_recording(row.audio, max_seconds=60)
                heard[row.id] = recognizer.transcribe(clip.samples, clip.sample_rate)
        if cache:
            cache.write_text(json.dumps(heard, indent=0), "utf-8")
    return heard


def main() -> None:
    """Print the share of each kind of clip that is named."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path)
    args = parser.parse_args()
    overrides = {"text.language": args.language, "corpus.limit": args.limit}
    report = check(args.corpus, overrides=overrides)
    rows = [row for row, _ in report.clips]
    heard = transcribe(rows, args.language, args.cache)
    frontend = make_frontend(TextSettings(language=args.language))
    right = {row.id: compare(row.text, heard[row.id], frontend) for row in rows}
    # A clip that is suspect for its pace or its sound also counts against the right ones.
    odd = {suspect.id for suspect in report.suspects}
    chance = random.Random(args.seed)
    named, tried = collections.Counter(), collections.Counter()
    for _ in range(args.rounds):
        hearings, faults = dict(right), {}
        for row in chance.sample(rows, max(1, round(len(rows) / 10))):
            other = chance.choice([other.text for other in rows if other.text != row.text])
            faults[row.id] = chance.choice(FAULTS)
            text = spoil(row.text, other, faults[row.id], chance)
            hearings[row.id] = compare(text, heard[row.id], frontend)
        wrong = wrong_transcripts(hearings)
        for row in rows:
            kinds = [faults[row.id], "all spoiled"] if row.id in faults else ["right"]
            tried.update(kinds)
            if row.id in wrong or (row.id in odd and row.id not in faults):
                named.update(kinds)
    print(f"{len(rows)} clips, {args.rounds} rounds")
    for kind in (*FAULTS, "all spoiled", "right"):
        print(f"{kind:12} {named[kind]:5} of {tried[kind]:5}  {named[kind] / tried[kind]:.1%}")


if __name__ == "__main__":
    main()
