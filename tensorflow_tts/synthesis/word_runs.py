"""Cutting a sentence's words into runs that are short enough for a model."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from tensorflow_tts.text.frontends import Frontend
from tensorflow_tts.text.tokens import Word


def split_into_runs(words: list[Word], limit: int, frontend: Frontend) -> list[list[Word]]:
    """Return the words of each utterance of a sentence, with at most `limit` tokens in each."""
    ends = [end for end, word in enumerate(words, 1) if frontend.ends_utterance(word)]
    spans = pairwise([0, *ends, len(words)])
    return [run for start, end in spans for run in _even_runs(words[start:end], limit)]


def _even_runs(words: Iterable[Word], limit: int) -> Iterator[list[Word]]:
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
