"""The base class of front ends: the layout of tokens, and the user's own pronunciations."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.text.braces import strip_braces
from tensorflow_tts.text.language import Language, other_language
from tensorflow_tts.text.lexicon import Lexicon
from tensorflow_tts.text.marks import GIVEN, compose, tidy
from tensorflow_tts.text.markup import strip_markup
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import SymbolTable
from tensorflow_tts.text.tokens import END, SPACE, START, Pronunciation, TokenWriter, Word, is_pause

_BRACES = re.compile(r"\{([^{}]*)\}")
_POSSESSIVE = re.compile(rf"{GIVEN}('[sS]\b)?")


class Given(NamedTuple):
    """A word whose tokens the user chose."""

    text: str
    tokens: tuple[str, ...]


def attach_possessives(
    text: str, given: Iterator[Given], ending: Callable[[str], str]
) -> tuple[str, Iterator[Given]]:
    """Move each English 's that follows a `GIVEN` from the text into that word.

    Args:
        text: Tidied text.
        given: The word for each `GIVEN` in it.
        ending: Takes a word's last token. Each character that it returns is a token to add.
    """
    words = (
        Given(written + s, (*tokens, *(ending(tokens[-1]) if s and tokens else "")))
        for (written, tokens), s in zip(given, _POSSESSIVE.findall(text), strict=True)
    )
    return _POSSESSIVE.sub(GIVEN, text), words


class Frontend(ABC):
    """Turns text into a model's tokens and ids. One instance may serve several threads.

    A subclass finds the phonemes of words in `_write`. `arrange` then lays the words out as the
    model expects them. Synthesis cuts long text between words and has each part encoded here, so
    it needs to know nothing of that layout.

    Attributes:
        settings: Its settings, with `auto` resolved.
        symbols: The fixed inventory, or None if the table is built from a corpus.
        opening: The tokens before the first word, which take the silence at a clip's start.
        closing: The tokens after the last word and its punctuation.
        blank: The tokens after each symbol, which count as a part of it.
        symbols_per_sound: About how many of its symbols write one sound. Synthesis allows an
            utterance that many times more.
        writes_padding: Whether `PAD` is also a token of its sentences, as Piper's blank is.
        strips_markup: Whether tags, link targets and entities are taken out of its text.
    """

    symbols: tuple[str, ...] | None = None
    opening: tuple[str, ...] = (START,)
    closing: tuple[str, ...] = (END,)
    blank: tuple[str, ...] = ()
    symbols_per_sound = 1.0
    writes_padding = False
    strips_markup = True
    _keeps_quotes = False

    def __init__(self, settings: TextSettings) -> None:
        self.settings = settings
        entries = {}
        for word, spelling in settings.lexicon.items():
            entries[word] = self._checked(spelling, f"The lexicon's entry for {word!r}")
            if not entries[word]:
                raise TextError(f"The lexicon's entry for {word!r} is empty. Give it tokens.")
        self._lexicon = Lexicon(entries)

    def __reduce__(self) -> tuple[type["Frontend"], tuple[TextSettings]]:
        # Worker processes load the data and libraries for themselves.
        return type(self), (self.settings,)

    def for_speaker(self, name: str) -> "Frontend":
        """Return the front end for one of a voice's speakers, who may have another language."""
        return self

    def pronounce(self, text: str) -> Pronunciation:
        """Return the tokens of a text.

        Raises:
            TextError: Some braces are meant as a pronunciation, but have a mistake.
        """
        writer = TokenWriter()
        rest, given = self._take_given(self.strip_braces(text), writer.removed)
        self._write(rest, iter(given), writer)
        spoken = self.arrange(writer.words)
        return replace(spoken, unknown=tuple(writer.unknown), removed=tuple(writer.removed))

    def arrange(self, words: Iterable[Word]) -> Pronunciation:
        """Lay words out as one sequence of tokens, and give each word its span."""
        tokens = list(self.opening)
        placed: list[Word] = []
        step = 1 + len(self.blank)
        for word in words:
            if placed and not placed[-1].joined:
                tokens += self._with_blanks(self._separator(placed[-1]))
            edges = range(len(tokens), len(tokens) + step * len(word.phonemes) + 1, step)
            placed.append(word._replace(edges=edges))
            tokens += self._with_blanks(word.phonemes + word.punctuation)
        return Pronunciation((*tokens, *self.closing), tuple(placed))

    def encode(self, words: Iterable[Word], table: SymbolTable) -> tuple[Pronunciation, list[int]]:
        """Return the words as one utterance, and the final ids that their spans point into."""
        spoken = self.arrange(words)
        return spoken, table.encode(spoken.tokens)

    def is_optional(self, token: str) -> bool:
        """Whether a voice that lacks this token can leave it out with no warning."""
        return False

    def ends_utterance(self, word: Word) -> bool:
        """Whether the model expects a new utterance after this word, even inside a sentence."""
        return False

    def strip_braces(
        self,
        text: str,
        table: Container[str] | None = None,
        on_mistake: Callable[[str, int], None] | None = None,
    ) -> str:
        """Return a text in which only valid pronunciations are still in braces.

        Args:
            text: Any text.
            table: A voice's symbols, if they are known.
            on_mistake: Called with the message and position of each invalid pronunciation,
                which then counts as text. By default, an invalid one raises `TextError`.
        """

        def keep(content: str, position: int) -> bool:
            if not self._is_pronunciation(content, table):
                return False
            try:
                self._inline(content)
            except TextError as error:
                if on_mistake is None:
                    raise
                on_mistake(str(error), position)
                return False
            return True

        return strip_braces(text, keep)

    def other_language(self, text: str) -> Language | None:
        """Return a text's language if it is not ours. Words with given tokens do not count."""
        if not self._reads_language():
            return None
        rest, _ = self._take_given(text, [])
        return other_language(rest, self.settings.language)

    def _separator(self, previous: Word) -> tuple[str, ...]:
        """Return the tokens between a word, with its punctuation, and the next word."""
        return () if previous.punctuation else (SPACE,)

    def _with_blanks(self, symbols: Iterable[str]) -> list[str]:
        return [token for symbol in symbols for token in (symbol, *self.blank)]

    def _take_given(self, text: str, removed: list[str]) -> tuple[str, list[Given]]:
        """Return tidied text with `GIVEN` for each word whose tokens the user chose, and those."""
        parts: list[str] = []
        given: list[Given] = []
        for index, part in enumerate(_BRACES.split(text)):
            if index % 2:
                given.append(self._inline(part))
                parts.append(GIVEN)
                continue
            part = strip_markup(part) if self.strips_markup else part
            part, done = re.sub(r"\s+", " ", tidy(part, removed, self._keeps_quotes)), 0
            for start, end, tokens in self._lexicon.find(part):
                given.append(Given(part[start:end], tokens))
                parts += part[done:start], GIVEN
                done = end
            parts.append(part[done:])
        return "".join(parts), given

    def _inline(self, content: str) -> Given:
        written = "{" + " ".join(content.split()) + "}"
        shown = written if len(written) <= 60 else written[:56] + "...}"
        return Given(written, self._checked(content, f"The pronunciation {shown}"))

    def _reads_language(self) -> bool:
        """Whether the input is ordinary text in the language of the settings."""
        return True

    def _is_pronunciation(self, content: str, table: Container[str] | None) -> bool:
        """Whether the content of braces is meant as tokens, and not as ordinary text."""
        return True

    @abstractmethod
    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        """Write the tokens of tidied text, in which each `GIVEN` stands for the next of `given`."""

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        """Return the tokens that the user wrote in braces or in a lexicon."""
        return tuple(spelling.split())

    def _checked(self, spelling: str, where: str) -> tuple[str, ...]:
        for token in spelling.split():
            if is_pause(token):
                raise TextError(
                    f"{where} holds {token!r}, which is a pause and not a sound. "
                    "Write punctuation in the text around the word."
                )
        return self._parse(compose(spelling), where)
