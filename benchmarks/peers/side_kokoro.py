"""Kokoro's side of the comparison: its ONNX file on ONNX Runtime, given our front end's ids."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from turns import cores, listen, serve

from tensorflow_tts.importers.kokoro_files import STYLE_LENGTHS
from tensorflow_tts.store.export import Manifest
from tensorflow_tts.synthesis.chunking import TextChunker

RATE, SPEAKER = 24000, "af_heart"


def speaker(graph: str, voices: str, export: str) -> Callable[[str], Iterator[np.ndarray]]:
    """Return a function from text to each sentence's audio. `export` gives the symbol table."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores()
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    styles = np.fromfile(Path(voices, f"{SPEAKER}.bin"), "<f4").reshape(STYLE_LENGTHS, 1, -1)
    chunker = TextChunker.of(Manifest.read(Path(export)).vocabulary)

    def speak(text: str) -> Iterator[np.ndarray]:
        for ids in (utterance.ids for utterance in chunker.utterances(text)):
            feed = {"input_ids": np.int64([ids]), "style": styles[len(ids) - 3]}
            yield session.run(None, feed | {"speed": np.ones(1, np.float32)})[0].ravel()

    return speak


def voice(*paths: str) -> Any:
    speak = speaker(*paths)
    return lambda request: listen(len(audio) / RATE for audio in speak(request[0]))


if __name__ == "__main__":
    serve(voice)
