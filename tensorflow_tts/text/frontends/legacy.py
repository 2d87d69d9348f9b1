"""Front ends that give the symbols of TensorFlowTTS 1.8, for the voices that it trained."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import groupby

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.text.braces import is_mostly, resembles_arpabet
from tensorflow_tts.text.frontends.base import Frontend, Given
from tensorflow_tts.text.frontends.english import EnglishFrontend
from tensorflow_tts.text.legacy import english, mandarin, spelling
from tensorflow_tts.text.legacy.datasets import DATASETS, as_table
from tensorflow_tts.text.marks import GIVEN, SPELLED, compose, is_letter, is_spoken
from tensorflow_tts.text.normalization import expand
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import END, PUNCTUATION, SPACE, TokenWriter, Word


def _report_dropped(characters: Sequence[str], writer: TokenWriter) -> None:
    """Report the characters that the old rules dropped without a warning."""
    for char in characters:
        if is_spoken(char):
            writer.unknown.append(char)
        elif not char.isspace() and char != '"':
            writer.removed.append(char)


class LegacyFrontend(Frontend):
    """Has a dataset's table, and takes any of its symbols in braces."""

    symbols: tuple[str, ...]
    opening: tuple[str, ...] = ()

    def __init__(self, settings: TextSettings) -> None:
        self._dataset = DATASETS[settings.frontend.removeprefix("legacy-")]
        self.symbols = as_table(self._dataset.symbols)
        self._known = frozenset(self.symbols)
        # The other datasets' voices get exactly the ids that the old rules gave.
        self.strips_markup = self._dataset.language == "en"
        super().__init__(settings)

    def _separator(self, previous: Word) -> tuple[str, ...]:
        return ()

    def _is_pronunciation(self, content: str, table: Container[str] | None) -> bool:
        items = content.split()
        is_symbols = is_mostly(items, lambda item: item in self._known or f"@{item}" in self._known)
        return is_symbols or (self._dataset.language == "en" and resembles_arpabet(content))

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        tokens = tuple(f"@{s}" if f"@{s}" in self._known else s for s in spelling.split())
        for token in tokens:
            if token not in self._known:
                raise TextError(
                    f"{where} holds {token[:20]!r}, which is not among the {self._dataset.name} "
                    "symbols. `say --show-tokens` shows how words are written in them."
                )
        return tokens


class LegacyLetters(LegacyFrontend):
    """LJSpeech, KSS, Thorsten and Synpaflex: every character of the cleaned text is a token."""

    def _separator(self, previous: Word) -> tuple[str, ...]:
        return (SPACE,)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        words: list[tuple[list[str], list[str]]] = [([], [])]
        for index, part in enumerate(text.split(GIVEN)):
            if index:
                written, tokens = next(given)
                words[-1][0].append(written)
                words[-1][1].extend(tokens)
            for char in self._cleaned(part, writer):
                if char == " " and words[-1][0]:
                    words.append(([], []))
                else:
                    # A space that is not between two words still has an id.
                    words[-1][0].extend(char.strip())
                    words[-1][1].append(char.strip() or SPACE)
        if not words[-1][0] and len(words) > 1:
            spaces = words.pop()[1]
            words[-1][1].extend([SPACE, *spaces])
        if any(is_letter(token[0]) or token[0] == "@" for _, tokens in words for token in tokens):
            for letters, symbols in words:
                mark = symbols.pop() if len(symbols) > 1 and symbols[-1] in PUNCTUATION else ""
                name = compose("".join(letters)).strip(",.!?;:()") or "".join(letters)
                writer.word(name, symbols)
                if mark:
                    writer.pause(mark)

    def _cleaned(self, text: str, writer: TokenWriter) -> str:
        lost: list[str] = []
        cleaned = spelling.CLEANERS[self._dataset.name](text, lost) if text.strip() else text
        # These two cleaners trim the space that separates the text from a given word.
        if self._dataset.name in ("kss", "thorsten") and cleaned.strip():
            cleaned = " " * (text[0] == " ") + cleaned.strip() + " " * (text[-1] == " ")
        # Letters that the usual table lacks go on, since a tuned voice may have learned them.
        kept = {char for char in cleaned if char == " " or char in self._known or is_letter(char)}
        _report_dropped(lost + [char for char in cleaned if char not in kept], writer)
        return "".join(char for char in cleaned if char in kept)


class LegacyEnglishLetters(LegacyLetters):
    """LJSpeech. Our normaliser comes first, since the old rules misread `£20` and much else."""

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        removed: list[str] = []
        normalized = expand(text, removed).replace(SPELLED, "")
        # Where the old rules give the same words, the model gets the very ids that it learned on.
        if _old_words(normalized) != _old_words(text):
            text = normalized
            writer.removed += removed
        super()._write(text, given, writer)


def _old_words(text: str) -> list[str]:
    """Return the words that the old English rules make of a text."""
    return re.findall("[a-z]+", english.clean(text, []))


class LegacyArpabet(LegacyFrontend, EnglishFrontend):
    """LJSpeech Ultimate: ARPAbet with punctuation, and without spaces."""

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        return EnglishFrontend._parse(self, spelling.replace("@", ""), where)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        EnglishFrontend._write(self, text, given, writer)
        for index, word in enumerate(writer.words):
            writer.words[index] = word._replace(phonemes=tuple(f"@{p}" for p in word.phonemes))


class LegacyLibriTTS(LegacyArpabet):
    """LibriTTS: ARPAbet, with `@SIL` in place of punctuation."""

    closing = ("@END",)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        super()._write(text, given, writer)
        for index, word in enumerate(writer.words):
            silence = ("@SIL",) if word.punctuation and index < len(writer.words) - 1 else ()
            writer.words[index] = Word(word.text, word.phonemes + silence)


class LegacyMandarin(LegacyFrontend):
    """Baker: each character is a word."""

    opening = (mandarin.SILENCE,)
    closing = (mandarin.SILENCE, END)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        lost: list[str] = []
        for index, part in enumerate(text.split(GIVEN)):
            if index:
                written, tokens = next(given)
                writer.word(written, tokens)
            for character, symbols in mandarin.read_characters(part, lost):
                writer.word(character, symbols)
        _report_dropped(lost, writer)


class LegacyJapanese(LegacyFrontend):
    """JSUT: the phones between two pauses are a word."""

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        phones: list[str] = []
        for index, part in enumerate(text.split(GIVEN)):
            phones += next(given).tokens if index else ()
            phones += spelling.read_japanese(part) if any(map(is_spoken, part)) else ()
        for run in (list(run) for _, run in groupby(phones, "pau".__eq__)):
            writer.word(" ".join(run), run)
