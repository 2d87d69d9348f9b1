"""Cutting any text into utterances that a model can speak in bounded memory."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import filterfalse, pairwise
from typing import Any

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.suggestions import voice_for
from tensorflow_tts.text.frontends import Frontend, make_frontend
from tensorflow_tts.text.lexicon import read_lexicon
from tensorflow_tts.text.sentences import split_sentences
from tensorflow_tts.text.symbols import SymbolTable, describe
from tensorflow_tts.text.tokens import Pronunciation, Word

# Seconds of silence, beside what the model leaves at the edges of an utterance.
CLAUSE_PAUSE, SENTENCE_PAUSE, PARAGRAPH_PAUSE = 0.1, 0.3, 0.7
# About 15 seconds. Attention's memory grows with the square of this.
MAX_TOKENS = 200
_MIN_TOKENS = 40
# The front end sees at most this much of a sentence at once.
_MAX_CHARACTERS = 2000
_MAX_WARNINGS = 10
_LINE_END = re.compile(r"\r\n?|\n")

LexiconLike = PathLike | Mapping[str, str]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Utterance:
    """A sentence or a part of one, and the seconds of silence before it."""

    pronunciation: Pronunciation
    ids: list[int]
    pause: float


@dataclass(frozen=True)
class TextOrigin:
    """What messages call a text, and the number of its first line."""

    name: str = "The text"
    first_line: int = 1

    def at_position(self, text: str, position: int) -> str:
        """Name the line of a position in the text."""
        return f"{self.name}, line {self.first_line + len(_LINE_END.findall(text, 0, position))}"

    def at_sentence(self, text: str, sentence: str) -> str:
        """Name the line on which a sentence begins, although its spacing has been changed."""
        lines = ["".join(line.split()) for line in _LINE_END.split(text)]
        remaining, number = "".join(lines).find("".join(sentence.split())), 0
        while remaining >= len(lines[number]):
            remaining -= len(lines[number])
            number += 1
        return f"{self.name}, line {self.first_line + number}"


class TextChunker:
    """Turns the text of one request into utterances.

    Each fault in the text gets one warning with its line. If `strict`, it is refused instead.
    """

    def __init__(self, frontend: Frontend, table: SymbolTable, strict: bool = False) -> None:
        self._frontend, self._table, self._strict = frontend, table, strict
        self._unknown: dict[str, None] = {}
        self._last_part = ""
        self._reported: set[object] = set()
        self._warnings = 0

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "TextChunker":
        """Return a chunker with a voice's own front end."""
        return cls(make_frontend(vocabulary.text), SymbolTable(vocabulary.symbols))

    def for_request(
        self, lexicon: LexiconLike | None, strict: bool, speaker: str = ""
    ) -> "TextChunker":
        """Return a fresh chunker for a speaker. `lexicon` overrides the voice's own entries."""
        frontend = self._frontend.for_speaker(speaker)
        if lexicon is not None:
            added = lexicon if isinstance(lexicon, Mapping) else read_lexicon(lexicon)
            own, replaced = frontend.settings.lexicon, {word.lower() for word in added}
            kept = {word: own[word] for word in own if word.lower() not in replaced}
            frontend = make_frontend(replace(frontend.settings, lexicon={**kept, **added}))
        return TextChunker(frontend, self._table, strict)

    def has_words(self, text: str, origin: TextOrigin | None = None) -> bool:
        """Whether there is anything to say. If `strict`, any fault in the text is raised now."""
        origin = origin or TextOrigin()
        text, found = self._strip_braces(text, origin), False
        for part, _ in _sentence_parts(text):
            words, unknown = self._pronounce(part)
            found, self._last_part = found or bool(words), part
            if self._strict:
                self._check(part, unknown, text, origin)
            elif found:
                break
        return found

    def nothing_to_say(self, where: str = "The text") -> TextError:
        """Return the error for a text for which `has_words` was false."""
        if self._unknown:
            voice = voice_for(self._frontend.other_language(self._last_part))
            return TextError(
                f"{where} has nothing to say: this voice cannot say {describe(self._unknown)}. "
                f"Use {voice}, or give pronunciations with --lexicon."
            )
        return TextError(f"{where} has nothing to say. Give at least one word.")

    def utterances(
        self, text: str, speed: float = 1.0, origin: TextOrigin | None = None
    ) -> Iterator[Utterance]:
        """Yield the utterances in order. Slow speech gets shorter ones, to bound the frames."""
        origin = origin or TextOrigin()
        text = self._strip_braces(text, origin)
        most = MAX_TOKENS * self._frontend.symbols_per_sound
        limit = max(_MIN_TOKENS, round(most * min(speed, 1.0)))
        pause: float | None = None
        for part, pause_after in _sentence_parts(text):
            words, unknown = self._pronounce(part)
            self._check(part, unknown, text, origin)
            for group in self._groups(words, limit):
                spoken, ids = self._frontend.encode(group, self._table)
                yield Utterance(spoken, ids, (pause or 0.0) / speed)
                pause = CLAUSE_PAUSE if group[-1].punctuation else 0.0
            if pause is not None:
                pause = max(pause, pause_after)

    def _groups(self, words: list[Word], limit: int) -> Iterator[list[Word]]:
        """Yield the words of each utterance of a sentence."""
        ends = [end for end, word in enumerate(words, 1) if self._frontend.ends_utterance(word)]
        for start, end in pairwise([0, *ends, len(words)]):
            yield from _split_into_runs(words[start:end], limit)

    def _strip_braces(self, text: str, origin: TextOrigin) -> str:
        """Leave only the braces that hold a valid pronunciation, and report near misses."""

        def report(mistake: str, position: int) -> None:
            if self._must_report([mistake]):
                self._report(
                    f"{origin.at_position(text, position)}: {mistake}",
                    outcome="Until then it is read as text.",
                )

        return self._frontend.strip_braces(text, self._table, report)

    def _pronounce(self, text: str) -> tuple[list[Word], list[str]]:
        """Return the words without the tokens that the voice lacks, and what was left out."""
        whole, table = self._frontend.pronounce(text), self._table
        words, unknown, is_optional = [], list(whole.unknown), self._frontend.is_optional
        for word in whole.words:
            unknown += filterfalse(is_optional, table.missing(word.phonemes))
            phonemes = tuple(filter(table.__contains__, word.phonemes))
            if phonemes == word.phonemes or not all(map(is_optional, phonemes)):
                punctuation = tuple(filter(table.__contains__, word.punctuation))
                words.append(word._replace(phonemes=phonemes, punctuation=punctuation))
        self._unknown.update(dict.fromkeys(unknown))
        return words, list(dict.fromkeys(unknown))

    def _check(self, sentence: str, unknown: list[str], text: str, origin: TextOrigin) -> None:
        """Report a sentence of the text that is in another language or has unknown characters."""
        language = self._frontend.other_language(sentence)
        if language and self._must_report([language]):
            self._report(
                f"{origin.at_sentence(text, sentence)}: {_quote(sentence)} seems to be in "
                f"{language.name}, but this voice's language is "
                f"{self._frontend.settings.language!r}. Use {voice_for(language)}.",
                outcome="This one will mispronounce it.",
            )
        new = [item for item in unknown if item not in self._reported]
        if self._must_report(new):
            self._report(
                f"{origin.at_sentence(text, sentence)}: this voice cannot say {describe(new)} in "
                f"{_quote(sentence)}. Respell the text, or give pronunciations with --lexicon.",
                outcome="Until then that is left out.",
            )

    def _must_report(self, faults: list[Any]) -> bool:
        """Whether any of these faults is new, and there is room for another warning."""
        if self._strict:
            return bool(faults)
        if self._reported.issuperset(faults):
            return False
        self._reported.update(faults)
        self._warnings += 1
        if self._warnings == _MAX_WARNINGS + 1:
            _log.warning("The text has more faults, which are not shown.")
        return self._warnings <= _MAX_WARNINGS

    def _report(self, fault: str, outcome: str) -> None:
        if self._strict:
            raise TextError(f"{fault} Without --strict this is only a warning.")
        _log.warning(f"{fault} {outcome}")


def _quote(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def _sentence_parts(text: str) -> Iterator[tuple[str, float]]:
    """Yield sentences, or parts of a very long one, each with the pause that follows it."""
    for sentence in split_sentences(text):
        whole, start = sentence.text, 0
        while len(whole) - start > _MAX_CHARACTERS:
            end = _part_end(whole, start)
            yield whole[start:end], 0.0
            start = end
        yield whole[start:], PARAGRAPH_PAUSE if sentence.ends_paragraph else SENTENCE_PAUSE


def _part_end(text: str, start: int) -> int:
    window = text[start : start + _MAX_CHARACTERS]
    # Spaces inside a pronunciation in braces are no place to cut.
    window = re.sub(r"\{[^{}]*(?:\}|$)", lambda match: "_" * len(match[0]), window)
    for pattern in (r".*(?:[,;:] |[，、；])", r".* "):
        if found := re.match(pattern, window, re.S):
            return start + found.end()
    return start + _MAX_CHARACTERS


def _split_into_runs(words: Iterable[Word], limit: int) -> Iterator[list[Word]]:
    """Cut words into runs of at most `limit` tokens, at punctuation where that is possible."""
    pending = [part for word in words for part in _split_word(word, limit - 3)]
    # One token is allowed for after each word, and one at each end of the run.
    remaining, start = sum(len(word.phonemes) + 1 for word in pending), 0
    while remaining + 2 > limit:
        # The runs are of similar length, so that the last run is not a stray word or two.
        target = remaining / -(-remaining // (limit - 2))
        choices, size = [], 0
        for index in range(start, len(pending)):
            size += len(pending[index].phonemes) + 1
            if size + 2 > limit:
                break
            at_clause = pending[index].punctuation and min(size, remaining - size) >= limit // 8
            choices.append((not at_clause, abs(size - target), index + 1, size))
        *_, end, size = min(choices)
        yield pending[start:end]
        remaining, start = remaining - size, end
    if start < len(pending):
        yield pending[start:]


def _split_word(word: Word, limit: int) -> Iterator[Word]:
    """Split a word that is longer than any utterance, as in a script without spaces."""
    count, letters = len(word.phonemes), len(word.text)
    for start in range(0, count, limit):
        end = min(start + limit, count)
        text = word.text[letters * start // count : letters * end // count]
        part = word._replace(text=text, phonemes=word.phonemes[start:end])
        yield part if end == count else part._replace(punctuation=())
