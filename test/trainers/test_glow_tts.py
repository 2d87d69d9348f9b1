import numpy as np
import pytest
import tensorflow as tf
from support.models import lively_model
from support.training import assert_same, checkpoint, skip_validation, tiny_config
from support.voices import exported_voice

from tensorflow_tts import InputError, Voice
from tensorflow_tts.cli.main import main
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.models.glow_tts.trainer import GlowTTSTrainer
from tensorflow_tts.trainers import train

SCALE = "model/flow/norms/0/log_scale"


@pytest.mark.slow
def test_the_flow_is_fitted_once_and_alike_on_any_number_of_devices(
    dump, run, tmp_path, monkeypatch, two_devices
):
    config = tiny_config(tmp_path, "glow-tts")
    train(config, dump, run, steps=0)
    assert np.abs(checkpoint(run)[SCALE]).min() > 0
    skip_validation(monkeypatch)
    train(config, dump, tmp_path / "two", steps=1, strategy=two_devices)
    assert_same(checkpoint(tmp_path / "two", 0), checkpoint(run))
    assert (checkpoint(tmp_path / "two", 1)[SCALE] != checkpoint(run)[SCALE]).all()

    monkeypatch.setattr(GlowTTSTrainer, "initialize", lambda *_: pytest.fail("fitted again"))
    assert train(config, dump, run, steps=0).step == 0


def test_fine_tuning_keeps_the_bases_fit(dump, run, tmp_path, monkeypatch):
    base = lively_model("glow-tts")
    save_model(base, tmp_path / "base")
    skip_validation(monkeypatch)
    train(tmp_path / "base", dump, run, steps=0)
    np.testing.assert_array_equal(checkpoint(run)[SCALE], base.flow.norms[0].log_scale)


def test_temperature_scales_what_the_seed_changes():
    model, ids = lively_model("glow-tts"), tf.constant([[1, 20, 30, 41, 2]])

    def spread(temperature):
        options = [
            {"temperature": tf.fill([1], temperature), "seed": tf.fill([1], n)} for n in (1, 2)
        ]
        first, second = (model.speak(ids, tf.constant([0]), **each)["mel"] for each in options)
        return np.std(first - second)

    assert spread(0.0) == 0
    assert spread(0.8) == pytest.approx(4 * spread(0.2), rel=0.1)


@pytest.mark.slow
def test_a_models_own_control_reaches_its_export(tmp_path, capsys):
    voice = Voice.load(exported_voice("glow-tts"))

    def say(**options):
        return voice.synthesize("Hello.", **options).audio

    np.testing.assert_array_equal(say(), say(controls={"temperature": 0.333}))
    assert not np.allclose(say(), say(controls={"temperature": 1}), atol=1e-3)
    faults = {"temperature": "from 0 to 2", "temp": "temperature", "speed": "--speed"}
    for name, message in faults.items():
        with pytest.raises(InputError, match=message):
            say(controls={name: 3})

    command = ["say", "Hi.", "-o", str(tmp_path / "a.wav"), "--control", "temperature=0.5"]
    assert main([*command, "--voice", str(exported_voice("glow-tts"))]) == 0
    assert main(command) == 2 and "no control of temperature" in capsys.readouterr().err
