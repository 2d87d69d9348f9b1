"""From any text to pieces that a model can speak in bounded memory."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.synthesis.backend import Vocabulary
from tensorflow_tts.text.frontends import Frontend, make_frontend
from tensorflow_tts.text.lexicon import read_lexicon
from tensorflow_tts.text.sentences import split_sentences
from tensorflow_tts.text.symbols import SymbolTable, describe
from tensorflow_tts.text.tokens import PUNCTUATION, Pronunciation, TokenWriter

# Seconds of silence, beside what the model leaves at the edges of a piece.
CLAUSE_PAUSE, SENTENCE_PAUSE, PARAGRAPH_PAUSE = 0.1, 0.3, 0.7
# About 15 seconds. Attention's memory grows with the square of this.
MAX_TOKENS = 200
_MIN_TOKENS = 40
# The front end sees at most this much of a sentence at once.
_MAX_CHARACTERS = 2000
_MAX_WARNINGS = 10

LexiconLike = PathLike | Mapping[str, str]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Piece:
    """A sentence or a part of one, and the seconds of silence before it."""

    pronunciation: Pronunciation
    ids: list[int]
    pause: float


class Reader:
    """Reads the text of one request, and reports each character that it cannot say once."""

    def __init__(self, frontend: Frontend, table: SymbolTable, strict: bool = False) -> None:
        self._frontend, self._table, self._strict = frontend, table, strict
        self._unknown: dict[str, None] = {}
        self._reported: set[str] = set()
        self._warnings = 0

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Reader":
        """Return a reader with a voice's own front end."""
        return cls(make_frontend(vocabulary.text), SymbolTable(vocabulary.symbols))

    def for_request(self, lexicon: LexiconLike | None, strict: bool) -> "Reader":
        """Return a fresh reader, whose lexicon is laid over this one's."""
        frontend = self._frontend
        if lexicon is not None:
            added = lexicon if isinstance(lexicon, Mapping) else read_lexicon(lexicon)
            own, replaced = frontend.settings.lexicon, {word.lower() for word in added}
            kept = {word: own[word] for word in own if word.lower() not in replaced}
            frontend = make_frontend(replace(frontend.settings, lexicon={**kept, **added}))
        return Reader(frontend, self._table, strict)

    def has_words(self, text: str) -> bool:
        """Whether there is anything to say. Raises the faults that `pieces` would come to."""
        found = False
        for part, _ in _parts(text):
            # Only these can fail, so a long text need not be pronounced twice.
            if not found or self._strict or "{" in part:
                found = bool(self._pronounce(part)[0]) or found
        return found

    def nothing_to_say(self, where: str = "The text") -> TextError:
        """Return the refusal of a text for which `has_words` was false."""
        if self._unknown:
            return TextError(
                f"{where} has nothing to say: this voice cannot say {describe(self._unknown)}. "
                "Use a voice for that language, or give pronunciations with --lexicon."
            )
        return TextError(f"{where} has nothing to say. Give at least one word.")

    def pieces(self, text: str, speed: float = 1.0) -> Iterator[Piece]:
        """Yield the pieces in order. Slow speech gets shorter ones, for as many frames."""
        limit = max(_MIN_TOKENS, round(MAX_TOKENS * min(speed, 1.0)))
        pause: float | None = None
        for part, closing in _parts(text):
            words, unknown = self._pronounce(part)
            self._report(unknown, part)
            for group in _groups(words, limit):
                writer = TokenWriter()
                for word in group:
                    writer.word(word.text, word.tokens)
                    if word.mark:
                        writer.pause(word.mark)
                spoken = writer.finish()
                yield Piece(spoken, self._table.encode(spoken.tokens), (pause or 0.0) / speed)
                pause = CLAUSE_PAUSE if group[-1].mark else 0.0
            if pause is not None:
                pause = max(pause, closing)

    def _pronounce(self, text: str) -> tuple[list["_Word"], list[str]]:
        """Return the words as far as the table can spell them, and what was left out."""
        whole, table = self._frontend.pronounce(text), self._table
        words, unknown = [], list(whole.unknown)
        for word in whole.words:
            tokens, after = whole.tokens[word.start : word.end], whole.tokens[word.end]
            unknown += table.missing(tokens)
            if known := tuple(token for token in tokens if token in table):
                mark = after if after in PUNCTUATION and after in table else ""
                words.append(_Word(word.text, known, mark))
        unknown = list(dict.fromkeys(unknown))
        if unknown and self._strict:
            raise TextError(
                f"This voice cannot say {describe(unknown)} in {_quote(text)}. Respell the text, "
                "give pronunciations with --lexicon, or leave out --strict to pass over them."
            )
        self._unknown.update(dict.fromkeys(unknown))
        return words, unknown

    def _report(self, unknown: list[str], text: str) -> None:
        if new := [item for item in unknown if item not in self._reported]:
            self._reported.update(new)
            self._warnings += 1
            if self._warnings <= _MAX_WARNINGS:
                _log.warning(
                    f"Left out {describe(new)} in {_quote(text)}: this voice cannot say that."
                )
            elif self._warnings == _MAX_WARNINGS + 1:
                _log.warning("More characters are left out. Use a voice for the text's language.")


@dataclass(frozen=True)
class _Word:
    """A word's tokens, and the punctuation token after it, if any."""

    text: str
    tokens: tuple[str, ...]
    mark: str


def _quote(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def _parts(text: str) -> Iterator[tuple[str, float]]:
    """Yield sentences, or stretches of a huge one, each with the pause that closes it."""
    for sentence in split_sentences(text):
        whole, start = sentence.text, 0
        while len(whole) - start > _MAX_CHARACTERS:
            end = _stretch_end(whole, start)
            yield whole[start:end], 0.0
            start = end
        yield whole[start:], PARAGRAPH_PAUSE if sentence.ends_paragraph else SENTENCE_PAUSE


def _stretch_end(text: str, start: int) -> int:
    window = text[start : start + _MAX_CHARACTERS]
    # Spaces inside a pronunciation in braces are no place to cut.
    window = re.sub(r"\{[^{}]*(?:\}|$)", lambda match: "_" * len(match[0]), window)
    for pattern in (r".*(?:[,;:] |[，、；])", r".* "):
        if found := re.match(pattern, window, re.S):
            return start + found.end()
    return start + _MAX_CHARACTERS


def _groups(words: Iterable[_Word], limit: int) -> Iterator[list[_Word]]:
    """Cut words into runs of at most `limit` tokens, at punctuation where that is possible."""
    pending = [part for word in words for part in _split_word(word, limit - 3)]
    # Each word is followed by one token, and `START` and `END` enclose the run.
    remaining, start = sum(len(word.tokens) + 1 for word in pending), 0
    while remaining + 2 > limit:
        # Even shares, so that the last run is not a stray word or two.
        target = remaining / -(-remaining // (limit - 2))
        choices, size = [], 0
        for index in range(start, len(pending)):
            size += len(pending[index].tokens) + 1
            if size + 2 > limit:
                break
            at_clause = bool(pending[index].mark) and min(size, remaining - size) >= limit // 8
            choices.append((not at_clause, abs(size - target), index + 1, size))
        *_, end, size = min(choices)
        yield pending[start:end]
        remaining, start = remaining - size, end
    if start < len(pending):
        yield pending[start:]


def _split_word(word: _Word, limit: int) -> Iterator[_Word]:
    """Share out a word that is longer than any piece, as in a script without spaces."""
    count, letters = len(word.tokens), len(word.text)
    for start in range(0, count, limit):
        end = min(start + limit, count)
        text = word.text[letters * start // count : letters * end // count]
        yield _Word(text, word.tokens[start:end], word.mark if end == count else "")
