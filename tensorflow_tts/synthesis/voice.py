"""`Voice`, the way to speak from Python."""

import logging
from collections.abc import Iterator, Mapping

import numpy as np

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.synthesis.backend import Backend
from tensorflow_tts.synthesis.delivery import Delivery, SpeakerLike
from tensorflow_tts.synthesis.engine import Engine
from tensorflow_tts.synthesis.loading import Source, find_voice
from tensorflow_tts.synthesis.reading import LexiconLike, Reader
from tensorflow_tts.synthesis.speech import Speech

_log = logging.getLogger(__name__)


class Voice:
    """Turns text into speech. One instance may be shared between threads.

    Attributes:
        sample_rate: Of all its audio.
        speakers: The names that `speaker` accepts. The first is the default.
    """

    def __init__(self, acoustic: Backend, vocoder: Backend | None = None) -> None:
        self._engine = Engine(acoustic, vocoder)
        self._reader = Reader.of(self._engine.vocabulary)
        self.sample_rate = self._engine.features.sample_rate
        self.speakers = self._engine.vocabulary.speakers

    @classmethod
    def load(cls, path: PathLike | None = None, *, vocoder: PathLike | None = None) -> "Voice":
        """Load a voice, run, model or export. A voice's `tflite/` is preferred to its models.

        Args:
            path: The folder. By default it is the bundled English voice.
            vocoder: A folder whose vocoder replaces the voice's own, or `"griffin-lim"`.
        """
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
            speaker: One of `speakers`; or, for a voice that was trained on embeddings, any
                embedding or a `.npy` file that holds one.
            speed: From 0.1 to 10, where 2 is twice as fast.
            pitch: A shift from -24 to 24 semitones.
            controls: Those of the model's own, such as Glow-TTS's `{"temperature": 0.5}`.
            style: A recording whose manner to take on, for a model that has a style encoder.
            seed: For Griffin-Lim, and for models that draw random numbers.
            lexicon: A lexicon file, or words and their tokens, to lay over the voice's own.
            strict: Refuse characters that the voice cannot say, in place of a warning.

        Raises:
            InputError: An option is wrong, or the text has nothing to say.
        """
        delivery = Delivery.choose(self._engine.vocabulary, speaker, speed, pitch, seed, controls)
        chunks = list(self._speak(text, delivery, style, lexicon, strict, live=False))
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
        delivery = Delivery.choose(self._engine.vocabulary, speaker, speed, pitch, seed, controls)
        return self._speak(text, delivery, style, lexicon, strict, live=True)

    def _speak(
        self,
        text: str,
        delivery: Delivery,
        style: PathLike | None,
        lexicon: LexiconLike | None,
        strict: bool,
        *,
        live: bool,
    ) -> Iterator[Speech]:
        if not isinstance(text, str):
            raise TextError(f"The text must be a str, not {type(text).__name__}.")
        delivery = delivery.with_style(style, self._engine.features)
        delivery.check_controls(self._engine.acoustic.info)
        reader = self._reader.for_request(lexicon, strict)
        if not reader.has_words(text):
            raise reader.nothing_to_say()
        return self._engine.speak(reader.pieces(text, delivery.speed), delivery, live=live)


def open_models(acoustic: Source, vocoder: Source | None) -> tuple[Backend, Backend | None]:
    """Load a voice's models, and say so if Griffin-Lim stands in for a vocoder."""
    first = acoustic.open()
    if vocoder is None and first.info.vocabulary:
        _log.info("Using Griffin-Lim in place of a trained vocoder.")
    return first, vocoder.open() if vocoder else None
