"""Measure how many wrong transcripts `make-voice` leaves out, and how many right ones.

    python benchmarks/screening.py CORPUS [--language L] [--frontend F] [--limit N] [--seed S]

A tenth of the transcripts are spoiled, as in `listening.py`.
"""

import argparse
import collections
import json
import random
import shutil
import tempfile
from pathlib import Path

from listening import FAULTS, spoil

from tensorflow_tts.corpus import check
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.preprocessing.screening import find_unaligned


def main() -> None:
    """Print how many clips of each kind do not reach training."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--frontend", default="auto")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    settings = {"text.language": args.language, "text.frontend": args.frontend}
    report = check(args.corpus, overrides=settings | {"corpus.limit": args.limit})
    rows, chance = [row for row, _ in report.clips], random.Random(args.seed)
    texts = {row.id: row.text for row in rows}
    kinds = dict.fromkeys(texts, "right")
    for number, row in enumerate(chance.sample(rows, round(len(rows) / 10))):
        other = chance.choice([other.text for other in rows if other.text != row.text])
        kinds[row.id] = FAULTS[number % len(FAULTS)]
        texts[row.id] = spoil(row.text, other, kinds[row.id], chance)
    with tempfile.TemporaryDirectory() as temporary:
        corpus = Path(temporary, "corpus")
        corpus.mkdir()
        with (corpus / "metadata.jsonl").open("w", encoding="utf-8") as table:
            for row in rows:
                copy = shutil.copyfile(row.audio, corpus / f"{row.id}{row.audio.suffix}")
                print(json.dumps({"file_name": copy.name, "text": texts[row.id]}), file=table)
        settings["loudness.enabled"] = True
        dump = preprocess(corpus, Path(temporary, "dump"), overrides=settings)
        kept = {clip.id for clip in dump.clips} - set(find_unaligned(dump))
    left_out = collections.Counter(kind for name, kind in kinds.items() if name not in kept)
    for kind, count in sorted(collections.Counter(kinds.values()).items()):
        print(f"{kind:10} {left_out[kind]:4} of {count:4} left out")


if __name__ == "__main__":
    main()
