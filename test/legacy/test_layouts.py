"""The layouts of the old project's seven full-size models."""

import ast
import re

import h5py
import numpy as np
import pytest

from tensorflow_tts.inference import AutoConfig, TFAutoModel
from tensorflow_tts.modeling.weights import named_weights

NAMES = (
    *("tacotron2", "fastspeech", "fastspeech2"),
    *("melgan", "multiband_melgan", "hifigan", "parallel_wavegan"),
)


def write_listed(listing, path, value):
    """Write a file with the listed groups and shapes, in which every number is `value`."""
    names = re.search("^# layer_names: (.*)$", listing, re.M)[1].split(", ")
    rows = [line.split("\t") for line in listing.splitlines() if "\t" in line and line[0] != "#"]
    with h5py.File(path, "w") as file:
        file.attrs["layer_names"] = np.array(names, "S")
        for name in names:
            own = [row[1:] for row in rows if row[0] == name]
            group = file.create_group(name)
            group.attrs["weight_names"] = np.array([row[0] for row in own], "S")
            for key, shape, dtype in own:
                group.create_dataset(key, ast.literal_eval(shape), dtype, fillvalue=value)


@pytest.mark.parametrize("name", NAMES)
def test_both_writers_files_set_every_weight(shared, tmp_path, name):
    folder = shared / "legacy" / "full_size"
    config = AutoConfig.from_pretrained(folder / f"{name}.v1.yml")
    _, first, second = re.split(r"(?m)^\[.*\]$", (folder / f"{name}.v1.txt").read_text())
    write_listed(first, tmp_path / "trainer.h5", 0.25)
    write_listed(second, tmp_path / "saved.h5", 0.5)
    model = TFAutoModel.from_pretrained(tmp_path / "trainer.h5", config)
    model.load_weights(tmp_path / "saved.h5")
    unset = [
        name
        for name, weight in named_weights(model._model).items()
        if not (weight.numpy() == 0.5).all()
    ]
    assert all(name.startswith(("aligner/", "reduction")) for name in unset)
