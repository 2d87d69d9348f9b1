"""Front ends that give the symbols of TensorFlowTTS 1.8, for the voices that it trained."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import groupby

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.text.braces import is_mostly, resembles_arpabet
from tensorflow_tts.text.frontends.base import Frontend, Given
from tensorflow_tts.text.frontends.english import EnglishFrontend
from tensorflow_tts.text.legacy import english, mandarin, spelling
from tensorflow_tts.text.legacy.datasets import DATASETS, Dataset, as_table
from tensorflow_tts.text.marks import GIVEN, SPELLED, compose, is_letter, is_spoken
from tensorflow_tts.text.normalization import expand
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import END, PUNCTUATION, SPACE, Framing, TokenWriter


def legacy_frontend(settings: TextSettings) -> Frontend:
    """Return the front end that `legacy-<dataset>` names."""
    kinds: dict[str, Callable[[TextSettings], Frontend]] = {
        "ljspeech": _EnglishLetters,
        "ljspeechu": _Phones,
        "libritts": _Phones,
        "baker": _Mandarin,
        "jsut": _Japanese,
    }
    return kinds.get(_dataset(settings).name, _Letters)(settings)


def _dataset(settings: TextSettings) -> Dataset:
    return DATASETS[settings.frontend.removeprefix("legacy-")]


def _account(characters: Sequence[str], writer: TokenWriter) -> None:
    """Report what the old rules dropped in silence."""
    for char in characters:
        if is_spoken(char):
            writer.unknown.append(char)
        elif not char.isspace() and char != '"':
            writer.removed.append(char)


class _Legacy(Frontend):
    """Has a dataset's table, and takes any of its symbols in braces."""

    symbols: tuple[str, ...]

    def __init__(self, settings: TextSettings) -> None:
        self._dataset = _dataset(settings)
        self.symbols = as_table(self._dataset.symbols)
        self._known = frozenset(self.symbols)
        super().__init__(settings)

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


class _Letters(_Legacy):
    """LJSpeech, KSS, Thorsten and Synpaflex: every character of the cleaned text is a token."""

    _framing = Framing((), (END,), spaced=True)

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
                    # A space that parts no two words has an id all the same.
                    words[-1][0].extend(char.strip())
                    words[-1][1].append(char.strip() or SPACE)
        if not words[-1][0] and len(words) > 1:
            spaces = words.pop()[1]
            words[-1][1].extend([SPACE, *spaces])
        if any(is_letter(token[0]) or token[0] == "@" for _, tokens in words for token in tokens):
            for letters, symbols in words:
                mark = symbols.pop() if len(symbols) > 1 and symbols[-1] in PUNCTUATION else ""
                name = compose("".join(letters)).strip(",.!?;:()") or "".join(letters)
                writer.word(name, self._framing.of(symbols))
                if mark:
                    writer.pause(mark)

    def _cleaned(self, text: str, writer: TokenWriter) -> str:
        lost: list[str] = []
        cleaned = spelling.CLEANERS[self._dataset.name](text, lost) if text.strip() else text
        # These two cleaners trim the space that parts the text from a given word.
        if self._dataset.name in ("kss", "thorsten") and cleaned.strip():
            cleaned = " " * (text[0] == " ") + cleaned.strip() + " " * (text[-1] == " ")
        # Letters that the usual table lacks go on, since a tuned voice may have learned them.
        kept = {char for char in cleaned if char == " " or char in self._known or is_letter(char)}
        _account(lost + [char for char in cleaned if char not in kept], writer)
        return "".join(char for char in cleaned if char in kept)


class _EnglishLetters(_Letters):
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


class _Phones(_Legacy, EnglishFrontend):
    """LJSpeech Ultimate and LibriTTS: ARPAbet without spaces. LibriTTS pauses with `@SIL`."""

    def _parse(self, spelling: str, where: str) -> tuple[str, ...]:
        return EnglishFrontend._parse(self, spelling.replace("@", ""), where)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        plain, silences = TokenWriter(), self._dataset.name == "libritts"
        EnglishFrontend._write(self, text, given, plain)
        framing = Framing((), ("@END" if silences else END,), spaced=False)
        spoken = plain.finish()
        writer.unknown += spoken.unknown
        writer.removed += spoken.removed
        for word in spoken.words:
            tokens = [f"@{phone}" for phone in spoken.tokens[word.start : word.end]]
            pauses = spoken.tokens[word.end] in PUNCTUATION
            tokens += ["@SIL"] * (silences and pauses and word is not spoken.words[-1])
            writer.word(word.text, framing.of(tokens))
            if pauses and not silences:
                writer.pause(spoken.tokens[word.end])


class _Mandarin(_Legacy):
    """Baker: each character is a word."""

    _framing = Framing((mandarin.SILENCE,), (mandarin.SILENCE, END), spaced=False)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        lost: list[str] = []
        for index, part in enumerate(text.split(GIVEN)):
            if index:
                written, tokens = next(given)
                writer.word(written, self._framing.of(tokens))
            for character, symbols in mandarin.read_characters(part, lost):
                writer.word(character, self._framing.of(symbols))
        _account(lost, writer)


class _Japanese(_Legacy):
    """JSUT: the phones between two pauses are a word."""

    _framing = Framing((), (END,), spaced=False)

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        phones: list[str] = []
        for index, part in enumerate(text.split(GIVEN)):
            phones += next(given).tokens if index else ()
            phones += spelling.read_japanese(part) if any(map(is_spoken, part)) else ()
        for run in (list(run) for _, run in groupby(phones, "pau".__eq__)):
            writer.word(" ".join(run), self._framing.of(run))
