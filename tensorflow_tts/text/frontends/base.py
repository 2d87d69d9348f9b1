"""What all front ends share: pronunciations that the user gave, inline or in a lexicon."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.text.lexicon import Lexicon
from tensorflow_tts.text.marks import GIVEN, compose, tidy
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import Pronunciation, TokenWriter, is_pause

_BRACES = re.compile(r"\{([^{}]*)\}")


class Given(NamedTuple):
    """A word whose tokens the user chose."""

    text: str
    tokens: tuple[str, ...]


class Frontend(ABC):
    """Turns text into tokens. One instance may serve several threads.

    Attributes:
        settings: Its settings, with `auto` resolved.
        symbols: The fixed inventory, or None if the table is built from a corpus.
    """

    symbols: tuple[str, ...] | None = None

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

    def pronounce(self, text: str) -> Pronunciation:
        """Return the tokens of a text. Only a fault in inline tokens raises `TextError`."""
        writer = TokenWriter()
        parts: list[str] = []
        given: list[Given] = []
        for index, part in enumerate(_BRACES.split(text)):
            if index % 2:
                written = "{" + " ".join(part.split()) + "}"
                shown = written if len(written) <= 60 else written[:56] + "...}"
                given.append(Given(written, self._checked(part, f"The pronunciation {shown}")))
                parts.append(GIVEN)
                continue
            part, done = re.sub(r"\s+", " ", tidy(part, writer.removed)), 0
            for start, end, tokens in self._lexicon.find(part):
                given.append(Given(part[start:end], tokens))
                parts += part[done:start], GIVEN
                done = end
            parts.append(part[done:])
        self._write("".join(parts), iter(given), writer)
        return writer.finish()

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
