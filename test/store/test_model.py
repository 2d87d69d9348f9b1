"""A model folder's role, inputs and outputs, whether it stores them or is older than that."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.models import SETTINGS, tiny_model
from support.tacotron import STYLE_TOKENS

from tensorflow_tts import InputError
from tensorflow_tts.core import registry
from tensorflow_tts.core.yaml_files import read_yaml, write_yaml
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.store.model import StoredModel

OLD_MODELS = Path(__file__).parents[1] / "stored" / "format-1" / "models"
KEYS = ("role", "inputs", "outputs")
VARIANTS = [(model.name, {}) for model in sorted(OLD_MODELS.iterdir())] + [
    ("fastspeech2", {"pitch_level": "token"}),
    ("tacotron2", STYLE_TOKENS),
]


def described(folder):
    model = StoredModel.open(folder)
    return model.role, set(model.inputs), set(model.outputs)


def edit_config(folder, *, without=(), **changes):
    config = read_yaml(folder / "config.yaml") | changes
    write_yaml(folder / "config.yaml", {k: v for k, v in config.items() if k not in without})


@pytest.mark.parametrize(("architecture", "changes"), VARIANTS)
def test_an_older_config_gets_what_a_new_one_stores(architecture, changes, tmp_path):
    model = tiny_model(architecture, changes=changes)
    save_model(model, tmp_path)
    config = read_yaml(tmp_path / "config.yaml")
    wanted = model.role, set(model.input_specs()), set(model.gives)
    assert (config["role"], set(config["inputs"]), set(config["outputs"])) == wanted
    assert described(tmp_path) == wanted
    edit_config(tmp_path, without=KEYS)
    assert described(tmp_path) == wanted


def test_the_roles_of_released_models_need_no_tensorflow():
    program = """
import pathlib, sys
sys.modules["tensorflow"] = sys.modules["keras"] = None
from tensorflow_tts.store.model import StoredModel
for folder in pathlib.Path(sys.argv[1]).iterdir():
    print(folder.name, StoredModel.open(folder).role)
"""
    printed = subprocess.check_output([sys.executable, "-c", program, OLD_MODELS], text=True)
    roles = dict(line.split() for line in printed.splitlines())
    assert (roles["glow-tts"], roles["source-filter"]) == ("acoustic", "vocoder")
    assert roles.keys() <= SETTINGS.keys() and len(roles) == 11


def test_an_older_model_of_another_package_is_asked_for_its_role(tmp_path, monkeypatch):
    folder = shutil.copytree(OLD_MODELS / "parallel-wavegan", tmp_path / "model")
    edit_config(folder, architecture="theirs")
    with pytest.raises(InputError, match="architecture 'theirs' is unknown"):
        StoredModel.open(folder)
    theirs = registry.find_architecture("parallel-wavegan", "test")
    monkeypatch.setattr(registry, "architectures", lambda: {"theirs": theirs})
    assert described(folder) == ("vocoder", {"mel", "noise"}, {"audio"})


def test_a_stored_role_is_read_without_its_architecture_and_is_checked(tmp_path):
    folder = shutil.copytree(OLD_MODELS / "melgan", tmp_path / "model")
    edit_config(folder, architecture="theirs", role="end_to_end", inputs=["ids"], outputs=["audio"])
    assert described(folder) == ("end_to_end", {"ids"}, {"audio"})
    edit_config(folder, role="vocodr")
    with pytest.raises(InputError, match=r"config\.yaml: role cannot be .* mean 'vocoder'"):
        StoredModel.open(folder)
