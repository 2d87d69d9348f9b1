"""One request to a voice: its checked options, and the warnings that it has had."""

import logging
import numbers
from collections.abc import Callable

from tensorflow_tts.audio.loudness import loudness_meter
from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.synthesis.options import SynthesisOptions
from tensorflow_tts.text.documents import Document

MIN_RATE, MAX_RATE = 8000, 192_000
MIN_LOUDNESS, MAX_LOUDNESS = -50, -10

_log = logging.getLogger(__name__)


class Request:
    """Checked options for one or more documents, which share their warnings.

    Attributes:
        options_of: Returns the options for a speaker that a text names, or for None its own.
        sample_rate: The rate of the audio that it asks for.
        loudness: In LUFS, or None to keep the voice's own.
    """

    def __init__(
        self,
        options_of: Callable[[str | None], SynthesisOptions],
        chunker: TextChunker,
        sample_rate: int,
        loudness: float | None,
    ) -> None:
        if loudness is not None:
            if not (
                isinstance(loudness, numbers.Real) and MIN_LOUDNESS <= loudness <= MAX_LOUDNESS
            ):
                raise VoiceError(
                    f"loudness cannot be {loudness!r}. "
                    f"Give a number of LUFS from {MIN_LOUDNESS} to {MAX_LOUDNESS}, such as -19."
                )
            loudness_meter(sample_rate)
        self.options, self.options_of, self.chunker = options_of(None), options_of, chunker
        self.sample_rate, self.loudness = sample_rate, loudness
        self._warnings: set[str] = set()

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


def checked_rate(sample_rate: int) -> int:
    """Refuse a sample rate that no player would take."""
    if not (isinstance(sample_rate, numbers.Integral) and MIN_RATE <= sample_rate <= MAX_RATE):
        raise VoiceError(
            f"sample_rate cannot be {sample_rate!r}. "
            f"Give a whole number of hertz from {MIN_RATE} to {MAX_RATE}, such as 48000."
        )
    return int(sample_rate)
