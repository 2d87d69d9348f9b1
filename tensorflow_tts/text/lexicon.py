"""The user's own pronunciations: reading them from a file, and finding their words in a text."""

import re
from collections.abc import Iterator, Mapping

from tensorflow_tts.text.marks import is_letter, tidy

# Scripts written without spaces, in which a word may begin or end anywhere.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
# A place inside "don't" or "3.5". A possessive ending is not part of its word.
_INSIDE = re.compile(r"(?<=\w)'(?![sS]\b)\w|(?<=\w')\w|(?<=\d)[.,:]\d|(?<=\d[.,:])\d")


class Lexicon:
    """Entries that match whole words or phrases in any case, the same case first."""

    def __init__(self, entries: Mapping[str, tuple[str, ...]]) -> None:
        self._exact = {" ".join(tidy(word, []).split()): tokens for word, tokens in entries.items()}
        self._folded = {word.lower(): tokens for word, tokens in self._exact.items()}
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
