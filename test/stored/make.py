"""Write one of each stored folder, with what it gives: `python -m stored.make NEW`, from `test/`.

Run it when a format changes, into a new folder beside the others.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from support.corpora import make_corpus
from support.models import FEATURES, SETTINGS, lively_model, tiny_spec
from support.training import tiny_config

from tensorflow_tts import Voice
from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.export import export
from tensorflow_tts.models.base import Vocoder
from tensorflow_tts.models.folder import load_model, save_model
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.trainers import train

TEXT = "a cab"


def output(folder):
    """Return what a model folder makes of a fixed input."""
    model = load_model(folder)
    if not isinstance(model, Vocoder):
        return model.speak(np.int32([[1, 20, 30, 2]]), np.int32([1]))["mel"].numpy()
    specs = model.input_specs()
    shapes = {name: [1, 5, *spec.shape[2:]] for name, spec in specs.items()}
    levels = {"mel": -5, "f0": 150, "phase": 0, "noise": 0}
    inputs = {
        name: levels[name] + np.sin(np.arange(np.prod(shape), dtype="f4")).reshape(shape)
        for name, shape in shapes.items()
    }
    return model.infer(**inputs)["audio"].numpy()


def main(folder, scratch):
    folder.mkdir()
    corpus = make_corpus(scratch / "corpus", ["a cab", "a bad dad", "dab"], rate=8000)
    overrides = {"features": to_dict(FEATURES), "text.frontend": "characters"}
    dump = preprocess(corpus, folder / "dump", overrides=overrides).path
    changes = {"train.keep_checkpoints": 1, "model.encoder.block": "convolution"}
    run = train(tiny_config(scratch, "fastspeech2", changes), dump, folder / "run", steps=2).path
    for name in ("tensorboard", "samples", "best"):
        shutil.rmtree(run / name)

    expected = {}
    for name in SETTINGS:
        save_model(lively_model(name, tiny_spec()), folder / "models" / name)
        expected[name] = output(folder / "models" / name)
    voice = folder / "voice"
    save_model(lively_model("fastspeech2", load_model(run / "model").spec), voice / "acoustic")
    shutil.copytree(folder / "models" / "mb-melgan", voice / "vocoder")
    export(voice, voice / "tflite")
    expected["voice"] = Voice.load(voice).synthesize(TEXT).audio
    np.savez(folder / "expected.npz", **expected)
    for lock in folder.rglob(".lock"):
        lock.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
