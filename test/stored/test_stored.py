"""Folders that earlier releases wrote still open, and give what they gave."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from stored.make import TEXT, output
from support.training import checkpoint, metrics

from tensorflow_tts import Voice
from tensorflow_tts.trainers import train

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
MODELS = [model for folder in FORMATS for model in sorted(folder.glob("models/*"))]


def named(path):
    return str(path.relative_to(Path(__file__).parent))


@pytest.mark.parametrize("model", MODELS, ids=named)
def test_a_model_gives_its_output(model):
    wanted = np.load(model.parents[1] / "expected.npz")[model.name]
    np.testing.assert_allclose(output(model), wanted, atol=1e-3)


@pytest.mark.parametrize("folder", FORMATS, ids=named)
def test_a_voice_speaks_from_its_export_and_from_its_models(folder):
    voice, wanted = folder / "voice", np.load(folder / "expected.npz")["voice"]
    for loaded in (Voice.load(voice), Voice.load(voice / "acoustic", vocoder=voice / "vocoder")):
        np.testing.assert_allclose(loaded.synthesize(TEXT).audio, wanted, atol=1e-3)


@pytest.mark.parametrize("folder", FORMATS, ids=named)
def test_a_run_resumes_on_its_dump(folder, tmp_path):
    run = shutil.copytree(folder / "run", tmp_path / "run")
    train(run, folder / "dump", run, steps=3)
    assert [line["step"] for line in metrics(run)] == [1, 2, 3]
    assert checkpoint(run)["optimizer/model/iterations"] == 3
