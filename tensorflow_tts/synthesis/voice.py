"""`Voice`, the way to speak from Python."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from typing_extensions import Unpack

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import TextError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.synthesis.backend import Backend, check_pair
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.synthesis.engine import Engine
from tensorflow_tts.synthesis.forking import fork_delayed
from tensorflow_tts.synthesis.loading import find_voice, open_models
from tensorflow_tts.synthesis.request import SynthesisRequest, VoiceOptions
from tensorflow_tts.synthesis.speech import Speech
from tensorflow_tts.text.documents import Document, live_document, parse_document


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
        self, text: str, *, input_format: str | None = None, **options: Unpack[VoiceOptions]
    ) -> Speech:
        """Speak a whole text.

        Args:
            text: Any amount. Tokens in braces, as in `{T AH0 M AA1 T OW2}`, are said as given.
            input_format: `text`, `markdown`, `html` or `ssml`. By default a text is SSML if it
                starts with `<speak`, and otherwise plain.
            options: `speaker`, `speed`, `pitch`, `controls`, `style`, `seed`, `lexicon`, `strict`,
                `sample_rate` and `loudness`, as `VoiceOptions` describes them.

        Raises:
            InputError: An option is wrong, or the text has nothing to say.
        """
        request = self.prepare(**options)
        chunks = list(self.speak(_read(text, input_format, request), request, live=False))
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
        input_format: str | None = None,
        **options: Unpack[VoiceOptions],
    ) -> Iterator[Speech]:
        """Return the audio of `synthesize` as chunks, each computed when it is asked for.

        Faults in the options or the text are raised by this call, before any chunk.
        `text` may also be fragments that are still arriving. Each sentence is then spoken as soon
        as it is complete, and a fault in it is raised only then. Fragments without a word are
        no fault.
        """
        request = self.prepare(**options)
        if isinstance(text, Iterable) and not isinstance(text, str | bytes):
            text = live_document(text, input_format)
        return self.speak(_read(text, input_format, request), request, live=True)

    def prepare(self, **options: Unpack[VoiceOptions]) -> SynthesisRequest:
        """Check the options, and read their files. For use inside this package."""
        with fork_delayed():
            return SynthesisRequest(self._vocabulary, self._features, self._chunker, **options)

    def speak(
        self, document: Document, request: SynthesisRequest, *, live: bool
    ) -> Iterator[Speech]:
        """Check the model's controls, and return a document's chunks. For use inside this package.

        With `live`, a listener is waiting, so the first chunks are short.
        """
        request.options.check_controls(self._engine.acoustic.info)
        utterances = request.chunker.utterances(document, request.options.speed)
        return self._engine.speak(utterances, request, live=live)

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


def _read(text: object, input_format: str | None, request: SynthesisRequest) -> Document:
    if not isinstance(text, str | Document):
        raise TextError(f"The text must be a str, not {type(text).__name__}.")
    with fork_delayed():
        document = parse_document(text, input_format) if isinstance(text, str) else text
    request.check_document(document)
    return document
