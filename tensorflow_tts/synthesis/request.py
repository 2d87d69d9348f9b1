"""One request to a voice: its checked options, and the warnings that it has had."""

import logging
import numbers
from collections.abc import Mapping
from functools import cache, partial
from typing import Any, TypedDict

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.loudness import loudness_meter
from tensorflow_tts.core.errors import VoiceError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.chunking import LexiconLike, TextChunker
from tensorflow_tts.synthesis.options import SpeakerLike, SynthesisOptions
from tensorflow_tts.text.documents import Document

MIN_RATE, MAX_RATE = 8000, 192_000
MIN_LOUDNESS, MAX_LOUDNESS = -50, -10

_log = logging.getLogger(__name__)


class VoiceOptions(TypedDict, total=False):
    """The keywords that `say`, `Voice.synthesize` and `Voice.stream` share.

    Attributes:
        speaker: One of the voice's `speakers`, by default the first, or for StyleTTS 2 a blend
            such as `"ann:0.6,bob:0.4"`. A voice that was trained on embeddings also takes any
            embedding or `.npy` file.
        speed: From 0.1 to 10, where 2 is twice as fast.
        pitch: A shift from -24 to 24 semitones.
        controls: The model's own controls, such as Glow-TTS's `{"temperature": 0.5}`.
        style: A recording whose speaking style to copy, for a model that has a style encoder.
        seed: For Griffin-Lim, and for models that draw random numbers. The default is 0.
        lexicon: A lexicon file, or words and their tokens. It overrides the voice's own.
        strict: Refuse text that would get a warning: characters that the voice cannot say,
            a mistaken pronunciation, or another language.
        sample_rate: The rate of the audio, if not the voice's own.
        loudness: The loudness to bring each sentence to, in LUFS.
    """

    speaker: SpeakerLike | None
    speed: float
    pitch: float
    controls: Mapping[str, float] | None
    style: PathLike | None
    seed: int
    lexicon: LexiconLike | None
    strict: bool
    sample_rate: int | None
    loudness: float | None


class SynthesisRequest:
    """Checked `VoiceOptions` for one or more documents, which share their warnings.

    Attributes:
        options: The model's inputs for the speaker that was asked for.
        sample_rate: The rate of the audio that it asks for.
        loudness: In LUFS, or None to keep the voice's own.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        features: Features,
        chunker: TextChunker,
        *,
        speaker: SpeakerLike | None = None,
        lexicon: LexiconLike | None = None,
        strict: bool = False,
        sample_rate: int | None = None,
        loudness: float | None = None,
        **inputs: Any,
    ) -> None:
        choose = partial(SynthesisOptions.choose, vocabulary, features, **inputs)
        self.options, self._choose = choose(speaker=speaker), cache(choose)
        self._speakers, self._warnings = vocabulary.speakers, set[str]()
        name = vocabulary.speakers[0] if speaker is None else speaker
        self.chunker = chunker.for_request(lexicon, strict, name if isinstance(name, str) else "")
        self.sample_rate = (
            features.sample_rate if sample_rate is None else _checked_rate(sample_rate)
        )
        self.loudness = loudness
        if loudness is not None:
            _check_loudness(loudness, self.sample_rate)

    def options_of(self, name: str | None) -> SynthesisOptions:
        """Return the model's inputs for a speaker whom a text names, or with None `options`."""
        if name is None:
            return self.options
        # A text may name a speaker, but never a file.
        if name not in self._speakers:
            hint = suggest(name, self._speakers)
            raise VoiceError(f"The voice has no speaker {name!r:.60}. {hint}")
        return self._choose(speaker=name)

    def check_document(self, document: Document) -> None:
        """Refuse a document that names an unknown speaker, or that has nothing to say."""
        self.check_speakers(document)
        if not (document.is_live or self.chunker.has_words(document)):
            raise self.chunker.nothing_to_say()

    def check_speakers(self, document: Document) -> None:
        """Refuse a document that names a speaker whom the voice lacks."""
        for name, line in document.speakers.items():
            try:
                self.options_of(name)
            except VoiceError as error:
                raise VoiceError(f"{document.name}, line {line}: {error}") from None

    def warn_once(self, message: str) -> None:
        """Log a warning, unless this request has had it."""
        if message not in self._warnings:
            self._warnings.add(message)
            _log.warning(message)


def _checked_rate(sample_rate: int) -> int:
    if not (isinstance(sample_rate, numbers.Integral) and MIN_RATE <= sample_rate <= MAX_RATE):
        raise VoiceError(
            f"sample_rate cannot be {sample_rate!r}. "
            f"Give a whole number of hertz from {MIN_RATE} to {MAX_RATE}, such as 48000."
        )
    return int(sample_rate)


def _check_loudness(loudness: float, sample_rate: int) -> None:
    if not (isinstance(loudness, numbers.Real) and MIN_LOUDNESS <= loudness <= MAX_LOUDNESS):
        raise VoiceError(
            f"loudness cannot be {loudness!r}. "
            f"Give a number of LUFS from {MIN_LOUDNESS} to {MAX_LOUDNESS}, such as -19."
        )
    loudness_meter(sample_rate)  # Names its library, if that is missing.
