"""Kokoro-82M on LiteRT, which reads a whole line in one piece.

Its front end respells the student's own phones, so its speech never disagrees with the transcript.
"""

from pathlib import Path

import numpy as np

from tensorflow_tts.synthesis.backend import run_one
from tensorflow_tts.synthesis.loading import find_sources, open_backends
from tensorflow_tts.text.frontends import make_frontend


class Teacher:
    """`export` is the TFLite export of the imported model."""

    def __init__(self, export: Path) -> None:
        self._encoder, self._decoder = (open_backends(graph)[0] for graph in find_sources(export))
        vocabulary = self._encoder.info.vocabulary
        assert vocabulary is not None
        self._frontend = make_frontend(vocabulary.text)
        self._symbols, self._speakers = vocabulary.symbols, vocabulary.speakers
        self.sample_rate = self._decoder.info.features.sample_rate

    def speak(self, text: str, voice: str) -> np.ndarray:
        """Return float32 audio, without the pauses and the limiter that `say` would add."""
        inputs = {
            "ids": [self._symbols.index(token) for token in self._frontend.pronounce(text).tokens],
            "speaker": self._speakers.index(voice),
            "blend": np.zeros(len(self._speakers)),
            "speed": 1.0,
            "pitch": 0.0,
        }
        return run_one(self._decoder, run_one(self._encoder, inputs))["audio"]
