"""The token sequence that every front end gives.

A sequence runs from `START` to `END`, which take the silence at the edges of a clip. Between two
words stands exactly one token: `SPACE`, or a punctuation token in its place. One more punctuation
token may follow the last word. Only the front ends of imported voices differ, by a `Framing`.
"""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

PAD = "<pad>"
START = "<start>"
END = "<end>"
SPACE = "<space>"
SPECIALS = (PAD, START, END, SPACE)

# Weakest first. There are few because a small corpus teaches rare tokens badly.
PUNCTUATION = (",", ".", "!", "?")

_PAUSES = frozenset(SPECIALS + PUNCTUATION)


def is_pause(token: str) -> bool:
    """Whether a token stands for a boundary or a silence, not for a sound."""
    return token in _PAUSES


@dataclass(frozen=True)
class Framing:
    """What stands around the words of a voice that was trained under other conventions.

    Attributes:
        opening: In place of `START`.
        closing: In place of `END`. It has at least one token.
        spaced: Whether `SPACE` parts every two words, after punctuation too, or else none.
    """

    opening: tuple[str, ...]
    closing: tuple[str, ...]
    spaced: bool

    def of(self, tokens: Iterable[str]) -> list[str]:
        """Return a word's tokens, marked so that any `TokenWriter` frames them in this way.

        Synthesis cuts long text into runs of words and writes each run anew, from tokens alone.
        """
        return [_framed(token, self) for token in tokens]


class _Framed(str):
    framing: Framing


@functools.cache
def _framed(token: str, framing: Framing) -> str:
    marked = _Framed(token)
    marked.framing = framing
    return marked


@dataclass(frozen=True)
class Word:
    """A word as it is spoken, which owns `tokens[start:end]`."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Pronunciation:
    """What a front end makes of a text.

    Attributes:
        tokens: The model's input.
        words: In order. There are none if the text has nothing to say.
        unknown: Every occurrence of a spoken character that the front end could not say.
        removed: Every occurrence of an unspoken mark that was dropped.
    """

    tokens: tuple[str, ...]
    words: tuple[Word, ...]
    unknown: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


class TokenWriter:
    """Builds a `Pronunciation` that keeps to the conventions above."""

    def __init__(self) -> None:
        self.unknown: list[str] = []
        self.removed: list[str] = []
        self._tokens = [START]
        self._words: list[Word] = []
        self._framing: Framing | None = None

    def word(self, text: str, tokens: Iterable[str]) -> None:
        """Add a word, unless it has no tokens."""
        sounds = list(tokens)
        if not sounds:
            return
        if not self._words and isinstance(sounds[0], _Framed):
            self._framing = sounds[0].framing
            self._tokens = list(self._framing.opening)
        elif self._framing.spaced if self._framing else not is_pause(self._tokens[-1]):
            self._tokens.append(SPACE)
        start = len(self._tokens)
        self._tokens += sounds
        self._words.append(Word(text, start, len(self._tokens)))

    def pause(self, mark: str) -> None:
        """Add one of `PUNCTUATION`. Of a run of marks, the strongest is kept."""
        last = self._tokens[-1]
        if last in PUNCTUATION and not self._framing:
            self._tokens[-1] = max(last, mark, key=PUNCTUATION.index)
        elif last != START:
            self._tokens.append(mark)

    def finish(self) -> Pronunciation:
        """Return everything that was added."""
        tokens = (*self._tokens, *(self._framing.closing if self._framing else [END]))
        return Pronunciation(tokens, tuple(self._words), tuple(self.unknown), tuple(self.removed))


def show(pronunciation: Pronunciation) -> str:
    """Return a line for each word: its text, then its tokens as they are written inline."""
    tokens = pronunciation.tokens
    width = min(max((len(word.text) for word in pronunciation.words), default=0), 24)
    lines = []
    for word in pronunciation.words:
        mark = tokens[word.end] if tokens[word.end] in PUNCTUATION else ""
        lines.append(f"{word.text:<{width}}  {{{' '.join(tokens[word.start : word.end])}}}{mark}")
    return "\n".join(lines)
