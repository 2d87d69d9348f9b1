"""`Voice`, the way to speak from Python."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import TextError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.backend import Backend, check_pair
from tensorflow_tts.synthesis.chunking import LexiconLike, TextChunker, TextOrigin
from tensorflow_tts.synthesis.engine import Engine
from tensorflow_tts.synthesis.forking import ForkGuard, fork_delayed, forking_between
from tensorflow_tts.synthesis.loading import ModelSource, find_voice, open_backends
from tensorflow_tts.synthesis.options import SpeakerLike, SynthesisOptions
from tensorflow_tts.synthesis.speech import Speech

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """Checked options for one or more texts, which share their warnings."""

    options: SynthesisOptions
    chunker: TextChunker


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
        )
        self._check(text, request)
        chunks = list(self.speak(text, request, live=False))
        words = tuple(word for chunk in chunks for word in chunk.words)
        return Speech(np.concatenate([chunk.audio for chunk in chunks]), self.sample_rate, words)

    def stream(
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
    ) -> Iterator[Speech]:
        """Return the audio of `synthesize` as chunks, each computed when it is asked for.

        Faults in the options or the text are raised by this call, before any chunk.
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
        )
        self._check(text, request)
        return self.speak(text, request, live=True)

    def prepare(self, *, lexicon: LexiconLike | None, strict: bool, **options: Any) -> Request:
        """Check the options of `synthesize`, and read their files. For use inside this package."""
        with fork_delayed():
            checked = SynthesisOptions.choose(self._vocabulary, self._features, **options)
            speaker = self.speakers[0] if options["speaker"] is None else options["speaker"]
            name = speaker if isinstance(speaker, str) else ""
            return Request(checked, self._chunker.for_request(lexicon, strict, name))

    def check_controls(self, request: Request) -> None:
        """Refuse options that the model lacks. For use inside this package."""
        request.options.check_controls(self._engine.acoustic.info)

    def speak(
        self, text: str, request: Request, *, live: bool, origin: TextOrigin | None = None
    ) -> Iterator[Speech]:
        """Return the chunks of a text that has been checked. For use inside this package."""
        utterances = request.chunker.utterances(text, request.options.speed, origin)
        return forking_between(self._engine.speak(utterances, request.options, live=live))

    def _check(self, text: str, request: Request) -> None:
        if not isinstance(text, str):
            raise TextError(f"The text must be a str, not {type(text).__name__}.")
        self.check_controls(request)
        with fork_delayed():
            if not request.chunker.has_words(text):
                raise request.chunker.nothing_to_say()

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
    return backends if source.runtime == "tflite" else list(map(ForkGuard, backends))
