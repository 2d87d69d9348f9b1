"""Have Kokoro read the corpus of the bundled voice, into one folder for each speaker.

Clips that exist are kept, so the script can be stopped and run again. A clip's name holds a
checksum of its phones, so it is read anew if the front end comes to say its text another way.
"""

import argparse
import random
import zlib
from pathlib import Path

import numpy as np
import soundfile
import texts
from teacher import Teacher

from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings

# Each speaker's Kokoro voice, and minutes of speech.
SPEAKERS = {
    "female": ("af_heart", 55),
    "male": ("am_michael", 20),
    "female-2": ("af_sarah", 15),
    "male-2": ("am_eric", 20),
}
SHARES = {"encyclopedia": 0.2, "books": 0.1, "fragments": 0.07, "everyday": 0.63}


def read_aloud(
    teacher: Teacher, voice: str, sentences: list[str], minutes: float, prefix: Path
) -> list[str]:
    """Write clips named `PREFIX-NUMBER-CHECKSUM.flac` until they fill `minutes`; return rows."""
    frontend, rows, seconds = make_frontend(TextSettings()), [], 0.0
    for number, text in enumerate(sentences):
        if seconds >= 60 * minutes:
            break
        checksum = zlib.crc32(" ".join(frontend.pronounce(text).tokens).encode())
        path = Path(f"{prefix}-{number:04}-{checksum:08x}.flac")
        if not path.exists():
            audio = teacher.speak(text, voice)
            partial = path.with_suffix(".partial")
            audio /= max(1.0, np.abs(audio).max() / 0.99)
            soundfile.write(partial, audio, teacher.sample_rate, format="FLAC")
            partial.replace(path)
        seconds += soundfile.info(path).duration
        rows.append(f"{path.stem}|{text}\n")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path, help="LJ Speech's text, as id|text rows")
    parser.add_argument("homographs", type=Path, help="Wikipedia Homograph Data, as one table")
    parser.add_argument("kokoro", type=Path, help="Kokoro's TFLite export")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--speakers", nargs="+", choices=SPEAKERS, default=SPEAKERS)
    args = parser.parse_args()

    books, encyclopedia = texts.books(args.transcripts), texts.encyclopedia(args.homographs)
    pools = {
        "encyclopedia": encyclopedia,
        "books": books,
        "fragments": texts.fragments(books + encyclopedia),
        "everyday": texts.everyday(),
    }
    teacher = Teacher(args.kokoro)
    for speaker in args.speakers:
        voice, minutes = SPEAKERS[speaker]
        folder, rows = args.corpus / speaker, []
        (folder / "wavs").mkdir(parents=True, exist_ok=True)
        for kind, share in SHARES.items():
            sentences = random.Random(speaker).sample(pools[kind], len(pools[kind]))
            prefix = folder / "wavs" / f"{speaker}-{kind}"
            rows += read_aloud(teacher, voice, sentences, share * minutes, prefix)
        (folder / "metadata.csv").write_text("".join(rows), encoding="utf-8")
        listed = {row.partition("|")[0] for row in rows}
        for path in (folder / "wavs").glob(f"{speaker}-*.flac"):
            if path.stem not in listed:
                path.unlink()
        print(f"{speaker}: {len(rows)} clips", flush=True)


if __name__ == "__main__":
    main()
