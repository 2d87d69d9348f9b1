"""Lay out the vocoder's corpora: part of the teacher's speech, and recordings of many people."""

import argparse
import shutil
from pathlib import Path

import numpy as np
import soundfile

# With every third clip of the teacher, about half of each batch is real people.
TEACHER_STRIDE = 3
# A batch takes one segment from a clip, however long. Clips as short as the teacher's therefore
# give a minute of either kind the same weight.
CLIP_SECONDS = 3.0
# A vocoder reads no text, but a corpus must have some.
FILLER = "Some words are said. Some more are said."


def copy_teacher(speaker: Path, corpus: Path) -> None:
    """Copy an even sample of one speaker's clips."""
    rows = (speaker / "metadata.csv").read_text(encoding="utf-8").splitlines()[::TEACHER_STRIDE]
    names = {row.partition("|")[0] for row in rows}
    (corpus / "wavs").mkdir(parents=True, exist_ok=True)
    for path in (speaker / "wavs").iterdir():
        if path.stem in names:
            shutil.copy(path, corpus / "wavs")
    (corpus / "metadata.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")


def cut_recordings(folders: list[Path], corpus: Path) -> None:
    """Cut untranscribed recordings into short clips."""
    (corpus / "wavs").mkdir(parents=True, exist_ok=True)
    paths = [path for folder in folders for path in sorted(folder.rglob("*"))]
    rows = []
    for path in (path for path in paths if path.suffix in (".flac", ".wav")):
        audio, rate = soundfile.read(path, dtype="int16")
        count = max(1, round(len(audio) / rate / CLIP_SECONDS))
        for number, clip in enumerate(np.array_split(audio, count)):
            name = f"{path.stem}-{number}"
            soundfile.write(corpus / "wavs" / f"{name}.flac", clip, rate)
            rows.append(f"{name}|{FILLER}\n")
    (corpus / "metadata.csv").write_text("".join(rows), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", type=Path, help="the folder that make_corpus.py wrote")
    parser.add_argument("output", type=Path)
    parser.add_argument("recordings", type=Path, nargs="+", help="folders of FLAC or WAV files")
    args = parser.parse_args()

    for speaker in sorted(args.teacher.iterdir()):
        copy_teacher(speaker, args.output / speaker.name)
    cut_recordings(args.recordings, args.output / "people")


if __name__ == "__main__":
    main()
