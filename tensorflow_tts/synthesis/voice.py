"""`Voice`, the way to speak from Python."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import TextError, VoiceError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.backend import Backend, check_pair
from tensorflow_tts.synthesis.chunking import LexiconLike, TextChunker
from tensorflow_tts.synthesis.engine import Engine
from tensorflow_tts.synthesis.forking import ForkGuard, fork_delayed
from tensorflow_tts.synthesis.loading import ModelSource, find_voice, open_backends
from tensorflow_tts.synthesis.options import SpeakerLike, SynthesisOptions
from tensorflow_tts.synthesis.request import Request, checked_rate
from tensorflow_tts.synthesis.speech import Speech
from tensorflow_tts.text.documents import Document, live_document, parse_document

_log = logging.getLogger(__name__)


class Voice:
    """Turns text into speech. One instance may be shared between threads.

    Attributes:
        sample_rate: The sample rate of its audio.
        speakers: The names that `speaker` accepts. The first is the default.
    """

    def __init__(self, acoustic: Backend, vocoder: Backend | None = None) -> None:
        self._engine = Engine(acoustic, vocoder)
        self._describe(self._engine.vocabulary, self._engine.features)

    @classmethod
    def load(cls, path: PathLike | None = None, *, vocoder: PathLike | None = None) -> "Voice":
        """Load a voice, run, model or export. A voice's `tflite/` is used if it is up to date.

        Args:
            path: The folder; or `"piper:NAME"` or `"kokoro"`, which are downloaded on first use.
                By default it is the bundled English voice.
            vocoder: A folder whose vocoder replaces the voice's own, or `"griffin-lim"`.
        """
        with fork_delayed():
            return cls(*open_models(*find_voice(path, vocoder)))

    def synthesize(
        self,
        text: str,
        *,
        speaker: SpeakerLike | None = None,
        speed: float = 1.0,
        pitch: float = 0.0,
        controls: Mapping[str, float] | None = None,
        style: PathLike | None = None,
        seed: int = 0,
        lexicon: LexiconLike | None = None,
        strict: bool = False,
        input_format: str | None = None,
        sample_rate: int | None = None,
        loudness: float | None = None,
    ) -> Speech:
        """Speak a whole text.

        Args:
            text: Any amount. Tokens in braces, as in `{T AH0 M AA1 T OW2}`, are said as given.
            speaker: One of `speakers`, or for StyleTTS 2 a blend such as `"ann:0.6,bob:0.4"`.
                A voice that was trained on embeddings also takes any embedding or `.npy` file.
            speed: From 0.1 to 10, where 2 is twice as fast.
            pitch: A shift from -24 to 24 semitones.
            controls: The model's own controls, such as Glow-TTS's `{"temperature": 0.5}`.
            style: A recording whose speaking style to copy, for a model that has a style encoder.
            seed: For Griffin-Lim, and for models that draw random numbers.
            lexicon: A lexicon file, or words and their tokens. It overrides the voice's own.
            strict: Refuse text that would get a warning: characters that the voice cannot say,
                a mistaken pronunciation, or another language.
            input_format: `text`, `markdown`, `html` or `ssml`. By default a text is SSML if it
                starts with `<speak`, and otherwise plain.
            sample_rate: The rate of the audio, if not the voice's own.
            loudness: The loudness to bring each sentence to, in LUFS.

        Raises:
            InputError: An option is wrong, or the text has nothing to say.
        """
        request = self.prepare(
            speaker=speaker,
            speed=speed,
            pitch=pitch,
            controls=controls,
            style=style,
            seed=seed,
            lexicon=lexicon,
            strict=strict,
            sample_rate=sample_rate,
            loudness=loudness,
        )
        chunks = list(self.speak(self._read(text, input_format, request), request, live=False))
        return Speech(
            np.concatenate([chunk.audio for chunk in chunks]),
            request.sample_rate,
            words=tuple(word for chunk in chunks for word in chunk.words),
            marks=tuple(mark for chunk in chunks for mark in chunk.marks),
            chapters=tuple(chapter for chunk in chunks for chapter in chunk.chapters),
        )

    def stream(
        self,
        text: str | Iterable[str] | Document,
        *,
        speaker: SpeakerLike | None = None,
        speed: float = 1.0,
        pitch: float = 0.0,
        controls: Mapping[str, float] | None = None,
        style: PathLike | None = None,
        seed: int = 0,
        lexicon: LexiconLike | None = None,
        strict: bool = False,
        input_format: str | None = None,
        sample_rate: int | None = None,
        loudness: float | None = None,
    ) -> Iterator[Speech]:
        """Return the audio of `synthesize` as chunks, each computed when it is asked for.

        Faults in the options or the text are raised by this call, before any chunk.
        `text` may also be fragments that are still arriving. Each sentence is then spoken as soon
        as it is complete, and a fault in it is raised only then. They need have nothing to say.
        """
        request = self.prepare(
            speaker=speaker,
            speed=speed,
            pitch=pitch,
            controls=controls,
            style=style,
            seed=seed,
            lexicon=lexicon,
            strict=strict,
            sample_rate=sample_rate,
            loudness=loudness,
        )
        if isinstance(text, Iterable) and not isinstance(text, str | bytes):
            text = live_document(text, input_format)
        return self.speak(self._read(text, input_format, request), request, live=True)

    def prepare(
        self,
        *,
        speaker: SpeakerLike | None,
        lexicon: LexiconLike | None,
        strict: bool,
        sample_rate: int | None,
        loudness: float | None,
        **options: Any,
    ) -> Request:
        """Check the options of `synthesize`, and read their files. For use inside this package."""

        @cache
        def options_of(name: str | None) -> SynthesisOptions:
            chosen = speaker if name is None else name
            if name is not None and name not in self.speakers:
                # A text may name a speaker, but never a file.
                hint = suggest(name, self.speakers)
                raise VoiceError(f"The voice has no speaker {name!r:.60}. {hint}")
            return SynthesisOptions.choose(
                self._vocabulary, self._features, speaker=chosen, **options
            )

        with fork_delayed():
            options_of(None)
            name = self.speakers[0] if speaker is None else speaker
            chunker = self._chunker.for_request(
                lexicon, strict, name if isinstance(name, str) else ""
            )
            rate = self.sample_rate if sample_rate is None else checked_rate(sample_rate)
            return Request(options_of, chunker, rate, loudness)

    def speak(self, document: Document, request: Request, *, live: bool) -> Iterator[Speech]:
        """Check the model's controls, and return a document's chunks. For use inside this package.

        With `live`, a listener is waiting, so the first chunks are short.
        """
        request.options.check_controls(self._engine.acoustic.info)
        utterances = request.chunker.utterances(document, request.options.speed)
        return self._engine.speak(utterances, request, live=live)

    def _read(self, text: object, input_format: str | None, request: Request) -> Document:
        if not isinstance(text, str | Document):
            raise TextError(f"The text must be a str, not {type(text).__name__}.")
        with fork_delayed():
            document = parse_document(text, input_format) if isinstance(text, str) else text
        request.check_speakers(document)
        if not (document.is_live or request.chunker.has_words(document)):
            raise request.chunker.nothing_to_say()
        return document

    def _describe(self, vocabulary: Vocabulary, features: Features) -> None:
        self._vocabulary, self._features = vocabulary, features
        self._chunker = TextChunker.of(vocabulary)
        self.sample_rate, self.speakers = features.sample_rate, vocabulary.speakers


class LazyVoice(Voice):
    """A voice that loads its models when it first speaks, so that mistakes are reported at once.

    Attributes:
        sources: The stored model that reads text, and its vocoder if it has one.
    """

    def __init__(self, path: PathLike | None, vocoder: PathLike | None) -> None:
        self.sources = find_voice(path, vocoder)
        acoustic = self.sources[0]
        self._describe(check_pair(acoustic), acoustic.features)

    def files(self) -> list[Path]:
        """Return the files that the models are read from."""
        return [path for source in self.sources if source for path in source.files()]

    @cached_property
    def _engine(self) -> Engine:  # type: ignore[override]
        with fork_delayed():
            return Engine(*open_models(*self.sources))


def open_models(
    acoustic: ModelSource, vocoder: ModelSource | None
) -> tuple[Backend, Backend | None]:
    """Load a voice's models, and say so if Griffin-Lim stands in for a vocoder."""
    first, *others = (each for source in (acoustic, vocoder) if source for each in _open(source))
    if not others and acoustic.role == "acoustic":
        _log.info("Using Griffin-Lim in place of a trained vocoder.")
    return first, others[0] if others else None


def _open(source: ModelSource) -> list[Backend]:
    backends = open_backends(source)
    return backends if source.runtime in ("tflite", "onnx") else list(map(ForkGuard, backends))
