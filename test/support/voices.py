"""Tiny voices on disk. Tracing and converting are slow, so each is done once for all tests."""

import hashlib
import os
import shutil
from functools import cache
from pathlib import Path

from filelock import FileLock

from support.models import lively_model, tiny_spec
from tensorflow_tts.export import export
from tensorflow_tts.export.tflite import write_tflite
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.modeling.weights import named_weights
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


def built_once(name, build):
    """Return a path that `build(path)` has written, in this worker or in any other of the run."""
    path = Path(os.environ["TEST_RUN_CACHE"], name)
    done = path.with_name(f"{name}.done")
    with FileLock(path.with_name(f"{name}.lock")):
        if not done.exists():
            build(path)
            done.touch()
    return path


def write_tflite_once(source, path, quantize):
    """Do as `write_tflite`, but reuse the run's earlier conversion of an identical model."""
    model = source.model
    facts = source.part, type(model), model.settings, model.spec, model.dtype_policy.name, quantize
    digest = hashlib.sha256(repr(facts).encode())
    for weight in named_weights(model).values():
        digest.update(weight.numpy().tobytes())
    graph = built_once(digest.hexdigest(), lambda file: write_tflite(source, file, quantize))
    shutil.copyfile(graph, path)


@cache
def _model(architecture):
    text = TextSettings("english", lexicon={"Tomato": "t ah0 m aa1 t ow2"})
    return lively_model(architecture, tiny_spec(text=text))


@cache
def backend(architecture):
    """Return the Keras back end of the model that `write_voice` saves."""
    return KerasBackend(_model(architecture))


def write_voice(folder, acoustic, vocoder):
    """Write a voice folder without an export."""
    save_model(_model(acoustic), folder / "acoustic")
    if vocoder:
        save_model(_model(vocoder), folder / "vocoder")
    return folder


def bundled_with_fixed_shapes():
    """Return that export of the bundled voice. Tests must not change it."""
    return built_once("bundled-fixed", lambda out: export("bundled", out, fixed_shapes=True))


def exported_voice(acoustic="fastspeech2"):
    """Return a voice folder with its `tflite/`. Tests must not change it."""

    def build(folder):
        export(write_voice(folder, acoustic, PAIRS[acoustic]), folder / "tflite")

    return built_once(f"voice-{acoustic}", build)
