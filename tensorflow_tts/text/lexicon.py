"""The user's own pronunciations: reading them from a file, and finding their words in a text."""

import csv
import logging
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import TextError, listing
from tensorflow_tts.text.marks import is_letter, tidy

MAX_FILE_BYTES = 20_000_000
MAX_LINE_LENGTH = 1_000
_MAX_TITLE_LINES = 4

_HEADER = re.compile(
    r"(?i)(?:words?|terms?|text|spelling|graphemes?) "
    r"(?:pronunciations?|phonemes?|phones?|tokens?|arpabet|ipa|transcription)"
)
_COMMENT = re.compile(r";;;|#(?:[\s#]|$)|//\s|sep=.$")

# Scripts written without spaces, in which a word may begin or end anywhere.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
# A place inside "don't" or "3.5". A possessive ending is not part of its word.
_INSIDE = re.compile(r"(?<=\w)'(?![sS]\b)\w|(?<=\w')\w|(?<=\d)[.,:]\d|(?<=\d[.,:])\d")

_log = logging.getLogger(__name__)


def read_lexicon(path: str | os.PathLike[str], encoding: str | None = None) -> dict[str, str]:
    """Return each word of a lexicon file with its tokens. A word's first entry is the one kept.

    Raises:
        InputError: The file cannot be read, or has lines that are not entries.
    """
    lines = read_text(Path(path), encoding=encoding, max_bytes=MAX_FILE_BYTES).split("\n")
    entries: dict[str, str] = {}
    faults: list[str] = []
    is_reversed = False
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line.strip(",;|\t ") or _COMMENT.match(line):
            continue
        if len(line) > MAX_LINE_LENGTH:
            faults.append(f"line {number} is over the limit of {MAX_LINE_LENGTH:,} characters")
            continue
        word, tokens = _split_entry(re.sub(r"\s#\s.*", "", line))
        is_header = _HEADER.fullmatch(f"{word} {tokens}") or _HEADER.fullmatch(f"{tokens} {word}")
        if is_header and len(entries) + len(faults) <= _MAX_TITLE_LINES:
            if entries or faults:
                _log.info("%s: the lines above the header on line %d are ignored.", path, number)
            entries, faults, is_reversed = {}, [], not _HEADER.fullmatch(f"{word} {tokens}")
        elif word and tokens:
            word, tokens = (tokens, word) if is_reversed else (word, tokens)
            entries.setdefault(word, tokens)
        else:
            faults.append(f"line {number} ({line[:40]!r}) lacks a word or its pronunciation")
    if faults:
        raise TextError(
            f"In {path}, {listing(faults)}. Write one entry on each line: a word, a tab, "
            "and its tokens with spaces between them, as in 'tomato\tT AH0 M AA1 T OW2'."
        )
    return entries


def _split_entry(line: str) -> tuple[str, str]:
    if braces := re.fullmatch(r"([^{}]*)\{([^{}]*)\}\W*", line):
        word = re.sub(r"(?:\s=|[,;:|=])$", "", braces[1].rstrip(' \t"')).strip(' \t"')
        fields = [word, braces[2]]
    # A comma between digits belongs to the word, and so does a colon with no space after it.
    elif found := re.search(r"\t", line) or re.search(r"[|;=]|(?<!\d),|,(?!\d)", _unquoted(line)):
        fields = next(
            csv.reader([line.replace("\0", "")], delimiter=found[0], skipinitialspace=True)
        )
    elif re.match(r"\S+: ", line):
        fields = line.split(":", 1)
    else:
        fields = re.split(r"\s{2,}" if "  " in line else r"\s", line, maxsplit=1)
    word = re.sub(r"(?<=.)\(\d+\)$", "", " ".join(tidy(fields[0], []).split()))
    # Aligners' dictionaries put probabilities before the tokens. Later columns are notes.
    rest = (field for field in fields[1:] if not re.fullmatch(r"[\d.\s]*", field))
    return word, " ".join(next(rest, "").strip().strip('"').split())


def _unquoted(line: str) -> str:
    return re.sub(r'"[^"]*"', "", line)


class Lexicon:
    """Entries that match whole words or phrases in any case, the same case first."""

    def __init__(self, entries: Mapping[str, tuple[str, ...]]) -> None:
        self._exact = {" ".join(tidy(word, []).split()): tokens for word, tokens in entries.items()}
        self._folded = {word.lower(): tokens for word, tokens in reversed(self._exact.items())}
        self._folded.update({word: self._exact[word] for word in self._exact if word.islower()})
        self._lengths = sorted({len(word) for word in self._exact if word}, reverse=True)

    def get(self, word: str) -> tuple[str, ...] | None:
        """Return a word's tokens, if it has an entry."""
        return self._exact.get(word) or self._folded.get(word.lower())

    def find(self, text: str) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        """Yield the start, end and tokens of each entry in a text. The longest one wins."""
        start = 0
        while self._lengths and start < len(text):
            step = 1
            if _is_edge(text, start):
                for length in self._lengths:
                    end = start + length
                    tokens = self.get(text[start:end]) if end <= len(text) else None
                    if tokens and _is_edge(text, end):
                        yield start, end, tokens
                        step = length
                        break
            start += step


def _is_edge(text: str, index: int) -> bool:
    if index in (0, len(text)):
        return True
    pair = text[index - 1 : index + 1]
    if all(is_letter(char) or char.isdigit() for char in pair):
        return bool(_UNSPACED.search(pair)) and pair[1].isalnum()
    return not _INSIDE.match(text, index)
