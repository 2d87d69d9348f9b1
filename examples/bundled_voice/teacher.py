"""Kokoro-82M on ONNX Runtime, reading the tokens of our English front end.

The teacher is given the student's own phones, so its speech never disagrees with the transcript.
"""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

from tensorflow_tts.text.frontends.kokoro_spelling import spell_sentence
from tensorflow_tts.text.tokens import Pronunciation

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
SAMPLE_RATE = 24_000


def spell(pronunciation: Pronunciation) -> str:
    """Return a sentence in Kokoro's symbols."""
    words = zip(spell_sentence(pronunciation.words), pronunciation.words, strict=True)
    return " ".join(symbols + "".join(word.punctuation) for symbols, word in words)


class Teacher:
    """Kokoro on one thread. `voices` is the folder of its `NAME.bin` style tables."""

    def __init__(self, voices: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = hf_hub_download(REPOSITORY, "onnx/model.onnx")
        tokenizer = Path(hf_hub_download(REPOSITORY, "tokenizer.json"))
        self._session = onnxruntime.InferenceSession(graph, options)
        self._ids = json.loads(tokenizer.read_text(encoding="utf-8"))["model"]["vocab"]
        self._voices = voices

    def speak(self, pronunciation: Pronunciation, voice: str) -> np.ndarray:
        """Return float32 audio at `SAMPLE_RATE`."""
        ids = [self._ids[symbol] for symbol in spell(pronunciation)]
        styles = np.fromfile(self._voices / f"{voice}.bin", "<f4").reshape(-1, 1, 256)
        inputs = {
            "input_ids": np.array([[0, *ids, 0]]),
            "style": styles[len(ids) - 1],
            "speed": np.ones(1, np.float32),
        }
        return self._session.run(None, inputs)[0][0]
