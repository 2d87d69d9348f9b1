"""Python's ids and audio, as the reference for the web and Android examples."""

from unittest import mock

import numpy as np

from tensorflow_tts import Voice
from tensorflow_tts.store.export import Manifest
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.synthesis.vocoding import vocode

# Its first two sentences have equally many tokens, and a paragraph follows them.
TEXT = "I saw the big moon. I see the red ship!\n\nWould you come, please?"


def python_ids(export, text):
    """Return the ids of each utterance of a text."""
    chunker = TextChunker.of(Manifest.read(export).vocabulary)
    return [list(utterance.ids) for utterance in chunker.utterances(text)]


def assert_same_audio(audio, noise, text, **options):
    """Compare an app's samples with the bundled voice's, which is given the app's noise.

    Args:
        noise: Returns that many of the values with which the app begins each sentence.
    """

    def with_noise(vocoder, frames, *rest):
        values = np.array(noise(len(frames["mel"]) * vocoder.info.features.hop), np.float32)
        assert abs(values.mean()) < 0.05 and abs(values.std() - 1) < 0.05
        assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.05
        return vocode(vocoder, frames | {"noise": values.reshape(len(frames["mel"]), -1)}, *rest)

    # The apps have no peak limiter or fades, and only clip.
    with (
        mock.patch("tensorflow_tts.synthesis.engine.vocode", with_noise),
        mock.patch("tensorflow_tts.synthesis.engine.master", lambda chunks, *_: chunks),
    ):
        expected = Voice.load().synthesize(text, **options).audio.clip(-1, 1)
    assert len(audio) == len(expected) and expected.std() > 0.01
    error = np.sqrt(np.mean((np.clip(audio, -1, 1) - expected) ** 2)) / expected.std()
    print(f"The difference from Python's audio is {error:.1e} of its level.")
    assert error < 0.01
