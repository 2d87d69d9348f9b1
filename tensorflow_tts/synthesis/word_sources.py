"""Finding the written word behind each spoken one, with no knowledge of a front end's rules.

Each written word that is not spoken as it stands is pronounced alone. Matching those results with
the words of the whole sentence shows, for example, that "three dollars fifty" came from "$3.50".
"""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple

from tensorflow_tts.synthesis.sentence_reading import SourcedSentence
from tensorflow_tts.text.documents.segments import Segment
from tensorflow_tts.text.marks import is_spoken

_Offsets = tuple[int, int]

_WRITTEN_WORD = re.compile(r"(?:\{[^{}]*\}|(?!--)[^\s—])+")
_NUMBER_SIGN = re.compile(r"[-#.]\d")


class WordSource(NamedTuple):
    """Where a spoken word is written.

    Attributes:
        position: Of its first character in the sentence.
        segment: The segment that has that character.
        start: Its offset in the source.
        end: The offset after it.
        written: The sentence as it is shown, from this word up to the next one's place.
    """

    position: int
    segment: Segment
    start: int
    end: int
    written: str


def find_sources(
    sentence: SourcedSentence, words: Sequence[str], say_alone: Callable[[str], list[str]]
) -> list[WordSource]:
    """Return a source for each spoken word of a sentence, in order.

    Args:
        sentence: The written sentence.
        words: The text of each word that the front end made of it.
        say_alone: Returns the same for one written word.
    """
    text, sources = sentence.text, sentence.sources
    pieces = list(map(_pieces, words))
    places = _spans(text, list(chain(*pieces)), say_alone)
    edges = accumulate(map(len, pieces), initial=0)
    spans = [(places[start][0], places[end - 1][1]) for start, end in pairwise(edges)]
    # A written word goes with the first of its spoken words, and keeps its opening quotation mark.
    cuts = [0]
    for (_, previous_end), (start, _) in pairwise(spans):
        cuts.append(max(cuts[-1], text.rfind(" ", previous_end, start) + 1 or start))
    for index in reversed(range(1, len(spans))):
        if spans[index] == spans[index - 1]:
            cuts[index] = cuts[index + 1] if index + 1 < len(cuts) else len(text)
    shown = [
        char if char == " " or s.segment.written is None else s.segment.written * (s.position == 0)
        for char, s in zip(text, sources, strict=True)
    ]
    found = []
    for (start, end), left, right in zip(spans, cuts, [*cuts[1:], len(text)], strict=True):
        first, last = sources[start], sources[end - 1]
        offset = first.segment.span(first.position)[0]
        end_offset = max(offset, last.segment.span(last.position)[1])
        found.append(
            WordSource(start, first.segment, offset, end_offset, "".join(shown[left:right]))
        )
    return found


def _spans(
    text: str, words: Sequence[str], say_alone: Callable[[str], list[str]]
) -> list[_Offsets]:
    tokens = [_trimmed(text, *match.span()) for match in _WRITTEN_WORD.finditer(text)]
    tokens = [token for token in tokens if token[0] < token[1]] or [(0, len(text))]
    spoken = list(map(_key, words))
    known, expected, owners, is_plain = set(spoken), [], [], []
    for index, (start, end) in enumerate(tokens):
        key = _key(text[start:end])
        is_plain.append(key in known)
        names = [key] if is_plain[-1] else say_alone(text[start:end])
        alone = [_key(piece) for name in names for piece in _pieces(name)]
        expected += alone
        owners += [index] * len(alone)
    if expected != spoken:
        owners = _match(expected, spoken, owners, is_plain)
    spans: list[_Offsets] = []
    used = set(owners)
    for owner, group in groupby(owners):
        own = words[len(spans) : len(spans) + len(list(group))]
        start, end = tokens[owner]
        # The words of "$5 million" come in another order, so they are one written word.
        if not is_plain[owner] and owner + 1 < len(tokens) and owner + 1 not in used:
            end = tokens[owner + 1][1] if is_plain[owner + 1] else end
        spans += _inside(text, start, end, own) or [(start, end)] * len(own)
    return spans


def _match(
    expected: list[str], spoken: list[str], owners: list[int], is_plain: list[bool]
) -> list[int]:
    """Return the written word of each spoken one, given that of each expected one."""
    if not expected:
        return [index * len(is_plain) // len(spoken) for index in range(len(spoken))]
    matched = []
    for _, start, end, first, last in SequenceMatcher(None, expected, spoken).get_opcodes():
        count = last - first
        if start < end:
            matched += [owners[start + (end - start) * step // count] for step in range(count)]
        else:
            # An added word, as in "the third", belongs to the neighbour that was rewritten.
            before, after = owners[max(start - 1, 0)], owners[min(start, len(owners) - 1)]
            matched += [after if is_plain[before] and not is_plain[after] else before] * count
    return matched


def _inside(text: str, start: int, end: int, words: Sequence[str]) -> list[_Offsets]:
    """Return the places of words that are parts of one written word, as in "well-known"."""
    spans, whole = [], _key(text[start:end])
    if len(words) == 1 or len(whole) != end - start:
        return []
    done = 0
    for word in map(_key, words):
        found = whole.find(word, done)
        if found < 0 or not word or any(map(is_spoken, whole[done:found])):
            return []
        done = found + len(word)
        spans.append((start + found, start + done))
    return [] if any(map(is_spoken, whole[done:])) else spans


def _trimmed(text: str, start: int, end: int) -> _Offsets:
    """Leave out the punctuation around a written word."""
    while start < end and not (
        is_spoken(text[start]) or text[start] == "{" or _NUMBER_SIGN.match(text, start)
    ):
        start += 1
    while start < end and not (is_spoken(text[end - 1]) or text[end - 1] == "}"):
        end -= 1
    return start, end


def _pieces(word: str) -> list[str]:
    """Split a spoken word that has spaces in it, as one that is written in phonemes does."""
    return _WRITTEN_WORD.findall(word) or [word]


def _key(word: str) -> str:
    return word.lower().replace("’", "'")
