"""The sentences that `record` asks for."""

import re
from pathlib import Path

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.corpus.entries import LOST_CHARACTER
from tensorflow_tts.text.marks import compose

SCRIPT = Path(__file__).with_name("script.txt")
# About half a minute of speech.
MAX_CHARACTERS = 400
_MAX_BYTES = 4 * 2**20


def read_prompts(path: Path | None, encoding: str | None = None) -> list[str]:
    """Return the distinct sentences of a file that has one on each line, or of our own script."""
    if path is None:
        path, encoding = SCRIPT, "utf-8"
    prompts = []
    lines = read_text(path, encoding=encoding, max_bytes=_MAX_BYTES).split("\n")
    for number, line in enumerate(map(str.strip, lines), 1):
        # Published scripts, and a corpus's own table, have an id and other columns beside the text.
        words = max((field.split() for field in reversed(re.split("[|\t]", line))), key=len)
        text = compose(" ".join(words))
        if line.startswith("#") or not any(map(str.isalnum, text)):
            continue
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"{path}, line {number} has {len(text):,} characters, and the limit is "
                f"{MAX_CHARACTERS}. Put each sentence on a line of its own."
            )
        # `check` would skip such a row, after the speaker had recorded it.
        if LOST_CHARACTER.search(text):
            raise InputError(
                f"{path}, line {number} has a null or a replacement character. "
                "Retype it, or check --encoding."
            )
        prompts.append(text)
    if not prompts:
        raise InputError(f"{path} has nothing to read aloud. Write one sentence on each line.")
    return list(dict.fromkeys(prompts))
