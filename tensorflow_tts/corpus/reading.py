"""From the folders that a user names to rows."""

from collections.abc import Sequence
from pathlib import Path

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.corpus.rows import Listing, Row, Skip
from tensorflow_tts.corpus.settings import PrepareSettings


def read_corpora(paths: PathLike | Sequence[PathLike], settings: PrepareSettings) -> Listing:
    """List the rows of one corpus or several, without opening their audio."""
    listing = Listing([], [])
    for root in map(Path, paths if isinstance(paths, list | tuple) else [paths]):
        file = root / "metadata.csv"
        lines = read_text(file).split("\n")[: settings.corpus.limit]
        for number, line in enumerate(lines, 1):
            name, *texts = line.split("|")
            if texts:
                audio = root / "wavs" / f"{name}.wav"
                text = texts[-1] or texts[0]
                listing.rows.append(Row(name, root.resolve().name, text, audio, str(file), number))
            elif line.strip():
                listing.skipped.append(Skip(str(file), number, name, "column_count", "No text."))
    return listing
