"""Lay out untranscribed recordings of many people as a corpus for the vocoder.

A vocoder reads no text, but a corpus must have some. Each clip gets filler of a fitting length.
"""

import argparse
import shutil
from pathlib import Path

import soundfile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recordings", type=Path, help="a folder of FLAC files")
    parser.add_argument("corpus", type=Path)
    args = parser.parse_args()

    (args.corpus / "wavs").mkdir(parents=True, exist_ok=True)
    rows = []
    for path in sorted(args.recordings.rglob("*.flac")):
        shutil.copyfile(path, args.corpus / "wavs" / path.name)
        filler = "Some words are said. " * max(1, round(soundfile.info(path).duration / 1.5))
        rows.append(f"{path.stem}|{filler.strip()}\n")
    (args.corpus / "metadata.csv").write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
