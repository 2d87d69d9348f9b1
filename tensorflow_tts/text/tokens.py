"""Words, and the token sequence that a front end makes of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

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


class Word(NamedTuple):
    """A word as it is spoken.

    Attributes:
        phonemes: Its sounds, or its letters. There is at least one.
        punctuation: The punctuation tokens that follow it.
        edges: Set by `Frontend.arrange`. Phoneme `i` spans the tokens `edges[i]:edges[i + 1]`.
        joined: Whether the next word follows with no `SPACE`, as espeak-ng writes "of the".
    """

    text: str
    phonemes: tuple[str, ...]
    punctuation: tuple[str, ...] = ()
    edges: Sequence[int] = ()
    joined: bool = False

    @property
    def start(self) -> int:
        """The index of the word's first token."""
        return self.edges[0]

    @property
    def end(self) -> int:
        """The index after the word's last token, not counting its punctuation."""
        return self.edges[-1]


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


@dataclass
class TokenWriter:
    """Collects the words of a text as a front end reads it, and what had to be left out."""

    words: list[Word] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)

    def word(self, text: str, tokens: Iterable[str]) -> None:
        """Add a word, unless it has no tokens."""
        if phonemes := tuple(tokens):
            self.words.append(Word(text, phonemes))

    def pause(self, mark: str) -> None:
        """Put one of `PUNCTUATION` after the last word. Of several, the strongest is kept."""
        if self.words:
            strongest = max([*self.words[-1].punctuation, mark], key=PUNCTUATION.index)
            self.words[-1] = self.words[-1]._replace(punctuation=(strongest,))


def show(pronunciation: Pronunciation) -> str:
    """Return a line for each word: its text, then its tokens as they are written inline."""
    width = min(max((len(word.text) for word in pronunciation.words), default=0), 24)
    return "\n".join(
        f"{word.text:<{width}}  {{{' '.join(word.phonemes)}}}"
        + "".join(mark for mark in word.punctuation if mark != SPACE)
        for word in pronunciation.words
    )
