"""Tiny voices on disk. Tracing and converting are slow, so each is done once for all tests."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

from support.models import lively_model, tiny_spec
from tensorflow_tts.export import export
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.text.settings import TextSettings

# Each acoustic model with its vocoder. Parallel WaveGAN's export is tested with its noise.
PAIRS = {
    "fastspeech2": "mb-melgan",
    "fastspeech": "melgan",
    "tacotron2": "hifigan",
    "speedyspeech": None,
    "glow-tts": None,
    "tacotron": None,
}


@cache
def backend(architecture):
    """Return the Keras back end of the model that `write_voice` saves."""
    text = TextSettings("english", lexicon={"Tomato": "t ah0 m aa1 t ow2"})
    return KerasBackend(lively_model(architecture, tiny_spec(text=text)))


def write_voice(folder, acoustic, vocoder):
    """Write a voice folder without an export."""
    save_model(backend(acoustic).model, folder / "acoustic")
    if vocoder:
        save_model(backend(vocoder).model, folder / "vocoder")
    return folder


def exported_voice(acoustic="fastspeech2"):
    """Return a voice folder with its `tflite/`. Tests must not change it."""
    return _exported_voice(acoustic)


@cache
def _exported_voice(acoustic):
    folder = Path(tempfile.mkdtemp(prefix="voice-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    export(write_voice(folder, acoustic, PAIRS[acoustic]), folder / "tflite")
    return folder
