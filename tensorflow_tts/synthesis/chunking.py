"""Cutting any document into utterances that a model can speak in bounded memory."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import filterfalse

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.forking import fork_delayed
from tensorflow_tts.synthesis.headings import number_headings
from tensorflow_tts.synthesis.sentence_reading import SentenceReader, SourcedSentence
from tensorflow_tts.synthesis.suggestions import voice_for
from tensorflow_tts.synthesis.text_faults import TextFaults, quote
from tensorflow_tts.synthesis.word_runs import split_into_runs
from tensorflow_tts.synthesis.word_sources import WordSource, find_sources
from tensorflow_tts.text.documents.plain import read_plain
from tensorflow_tts.text.documents.segments import CLAUSE_PAUSE, Document, Segment
from tensorflow_tts.text.frontends import Frontend, make_frontend
from tensorflow_tts.text.lexicon import read_lexicon
from tensorflow_tts.text.symbols import SymbolTable, describe
from tensorflow_tts.text.tokens import Pronunciation, Word

# About 15 seconds. Attention's memory grows with the square of this.
MAX_TOKENS = 200
_MIN_TOKENS = 40

LexiconLike = PathLike | Mapping[str, str]


@dataclass(frozen=True)
class Utterance:
    """A sentence or a part of one. With no ids, it is only a silence or the place of marks.

    Attributes:
        pause: The seconds of silence before it.
        sources: Where each word is written.
        marks: Marks and chapters, each with the number of the words before it.
    """

    pronunciation: Pronunciation = Pronunciation((), ())
    ids: Sequence[int] = ()
    pause: float = 0.0
    sources: Sequence[WordSource] = ()
    marks: Sequence[tuple[int, Segment]] = ()
    ends_sentence: bool = False


class TextChunker:
    """Turns the documents of one request into utterances, and reports their faults."""

    def __init__(
        self,
        frontend: Frontend,
        table: SymbolTable,
        strict: bool = False,
        speaker: str = "",
        lexicon: Mapping[str, str] | None = None,
    ) -> None:
        self._table, self._faults = table, TextFaults(strict)
        self._frontend_of = cache(partial(_speaker_frontend, frontend, lexicon))
        self._frontend = self._frontend_of(speaker)
        self._unknown: dict[str, None] = {}
        self._last_part = ""

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "TextChunker":
        """Return a chunker with a voice's own front end."""
        return cls(make_frontend(vocabulary.text), SymbolTable(vocabulary.symbols))

    def for_request(
        self, lexicon: LexiconLike | None, strict: bool, speaker: str = ""
    ) -> "TextChunker":
        """Return a fresh chunker for a speaker. `lexicon` overrides the voice's own entries."""
        added = lexicon if isinstance(lexicon, Mapping | None) else read_lexicon(lexicon)
        return TextChunker(self._frontend, self._table, strict, speaker, added)

    def has_words(self, text: str | Document) -> bool:
        """Whether there is anything to say. If `strict`, any fault in the text is raised now."""
        document, found = _as_document(text), False
        for sentence in self._sentences(document):
            if isinstance(sentence, Segment) or not sentence.text:
                continue
            frontend = self._frontend_at(sentence.sources[0].segment)
            with fork_delayed():
                words, unknown = self._pronounce(sentence.text, frontend)
                found, self._last_part = found or bool(words), sentence.text
                if self._faults.strict:
                    where = document.where(sentence.sources[0].segment)
                    self._faults.check(where, sentence.text, unknown, frontend)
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

    def utterances(self, text: str | Document, speed: float = 1.0) -> Iterator[Utterance]:
        """Yield the utterances in order. Slow speech gets shorter ones, to bound the frames."""
        document = _as_document(text)
        # The pause is None at the start and after a break, where no other silence is added.
        pause: float | None = None
        waiting: list[tuple[int, Segment]] = []
        items = self._sentences(document)
        for item in number_headings(items) if self._frontend.strips_markup else items:
            if isinstance(item, Segment) and item.is_break:
                yield from [Utterance(marks=waiting)] if waiting else []
                yield Utterance(pause=item.pause or 0.0)
                pause, waiting = None, []
                continue
            if isinstance(item, SourcedSentence):
                with fork_delayed():
                    parts = self._parts(item._replace(marks=waiting + item.marks), document, speed)
                waiting = [] if parts else waiting + [(0, mark) for _, mark in item.marks]
                for part in parts:
                    yield replace(part, pause=(pause or 0.0) / speed)
                    pause = CLAUSE_PAUSE if part.pronunciation.words[-1].punctuation else 0.0
            if pause is not None:
                pause = max(pause, item.pause or 0.0)
        yield from [Utterance(marks=waiting)] if waiting else []

    def _sentences(self, document: Document) -> Iterator[SourcedSentence | Segment]:
        """Yield a document's sentences, and between them the segments that ask for a pause."""
        speaking = Segment()

        def strip_braces(text: str, segment_at: Callable[[int], Segment]) -> str:
            def report(mistake: str, position: int) -> None:
                where = document.where(segment_at(position))
                self._faults.report(where, mistake, "Until then it is read as text.")

            with fork_delayed():
                return self._frontend_at(speaking).strip_braces(text, self._table, report)

        reader = SentenceReader(strip_braces)
        for whole in document.segments():
            if whole.speaker != speaking.speaker and (whole.text.strip() or whole.phonemes):
                yield from reader.finish()
                speaking = whole
            for segment, text in self._readings(whole):
                if segment.warning:
                    self._faults.report(document.where(segment), *segment.warning)
                yield from reader.feed(segment, text)
            if whole.pause is not None:
                yield from reader.finish()
                yield whole
        yield from reader.finish()

    def _readings(self, segment: Segment) -> list[tuple[Segment, str]]:
        """Return a segment, or those that stand for it, with the text that the front end gets."""
        if not (segment.say_as or segment.phonemes):
            return [(segment, segment.text)]
        from tensorflow_tts.text.documents.phonemes import respell
        from tensorflow_tts.text.documents.say_as import interpret

        settings, readings = self._frontend_at(segment).settings, []
        with fork_delayed():
            for each in interpret(segment, settings.is_english) if segment.say_as else [segment]:
                braces = each.phonemes and respell(*each.phonemes, settings.frontend, self._table)
                if segment.phonemes and not braces:
                    alphabet, spelling = segment.phonemes
                    fault = f"this voice cannot say {quote(spelling)} as {alphabet} phonemes."
                    each = replace(each, warning=(fault, "The element's text is read instead."))
                readings.append(
                    (each, braces) if braces else (replace(each, phonemes=None), each.text)
                )
        return readings

    def _parts(
        self, sentence: SourcedSentence, document: Document, speed: float
    ) -> list[Utterance]:
        """Return the utterances of one sentence."""
        if not sentence.text:
            return []
        frontend = self._frontend_at(sentence.sources[0].segment)
        words, unknown = self._pronounce(sentence.text, frontend)
        self._last_part = sentence.text
        where = document.where(sentence.sources[0].segment)
        self._faults.check(where, sentence.text, unknown, frontend)
        if not words:
            return []
        slowest = speed * min(source.segment.prosody.rate for source in sentence.sources)
        most = MAX_TOKENS * frontend.symbols_per_sound
        runs = split_into_runs(words, max(_MIN_TOKENS, round(most * min(slowest, 1.0))), frontend)
        names = [word.text for run in runs for word in run]
        sources = find_sources(sentence, names, partial(_say_alone, frontend))
        positions = [source.position for source in sources]
        marks = [(bisect_left(positions, position), mark) for position, mark in sentence.marks]
        parts, start = [], 0
        for run in runs:
            end, is_last = start + len(run), run is runs[-1]
            own = sources[start:end]
            spoken, ids = frontend.encode(map(_named, run, own), self._table)
            inside = [(at - start, mark) for at, mark in marks if start <= at < end + is_last]
            parts.append(Utterance(spoken, ids, sources=own, marks=inside, ends_sentence=is_last))
            start = end
        return parts

    def _frontend_at(self, segment: Segment) -> Frontend:
        return self._frontend if segment.speaker is None else self._frontend_of(segment.speaker)

    def _pronounce(self, text: str, frontend: Frontend) -> tuple[list[Word], list[str]]:
        """Return the words without the tokens that the voice lacks, and what was left out."""
        whole, table = frontend.pronounce(text), self._table
        words, unknown, is_optional = [], list(whole.unknown), frontend.is_optional
        for word in whole.words:
            unknown += filterfalse(is_optional, table.missing(word.phonemes))
            phonemes = tuple(filter(table.__contains__, word.phonemes))
            if phonemes == word.phonemes or not all(map(is_optional, phonemes)):
                punctuation = tuple(filter(table.__contains__, word.punctuation))
                words.append(word._replace(phonemes=phonemes, punctuation=punctuation))
        self._unknown.update(dict.fromkeys(unknown))
        return words, list(dict.fromkeys(unknown))


def _as_document(text: str | Document) -> Document:
    return read_plain(text, "The text") if isinstance(text, str) else text


def _speaker_frontend(voice: Frontend, added: Mapping[str, str] | None, speaker: str) -> Frontend:
    frontend = voice.for_speaker(speaker)
    if added is None:
        return frontend
    own, replaced = frontend.settings.lexicon, {word.lower() for word in added}
    kept = {word: own[word] for word in own if word.lower() not in replaced}
    return make_frontend(replace(frontend.settings, lexicon={**kept, **added}))


def _say_alone(frontend: Frontend, written: str) -> list[str]:
    text = frontend.strip_braces(written, on_mistake=lambda *_: None)
    return [word.text for word in frontend.pronounce(text).words]


def _named(word: Word, source: WordSource) -> Word:
    """Give a word whose phonemes SSML chose the name that it is written with."""
    is_given = source.segment.phonemes and source.segment.text and word.text.startswith("{")
    return (
        word._replace(text=source.segment.text + word.text.rpartition("}")[2]) if is_given else word
    )
