"""FastSpeech's own training: adversarial mels, and prosody from a whole sentence."""

from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf
from support.models import lively_model
from support.training import checkpoint, metrics, tiny_config

from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.export import export
from tensorflow_tts.layers.blocks import Stack, StackSettings
from tensorflow_tts.models.fastspeech.trainer import FastSpeech2Run, FastSpeech2Trainer
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.locating import BUNDLED
from tensorflow_tts.trainers import train
from tensorflow_tts.trainers.finetuning import with_tuning_settings
from tensorflow_tts.trainers.start import read_start

_STACK = {"block": "convolution", "layers": 1, "channels": 8, "inner_channels": 8}
RICH = {
    "encoder.block": "conformer",
    "contour": _STACK,
    "sentence_positions": True,
    "noise_channels": 4,
}


@pytest.mark.slow
def test_a_mel_discriminator_joins_on_schedule_and_stays_out_of_the_export(dump, run, tmp_path):
    changes = {f"model.{key}": value for key, value in RICH.items()} | {
        "discriminator": {"channels": 8, "frames": 16},
        "train.discriminator_start": 2,
        "train.save_discriminator": True,
        "loss.pitch_range": 0.1,
    }
    train(tiny_config(tmp_path, "fastspeech2", changes), dump, run, steps=25)

    lines = metrics(run)
    assert ["adversarial" in line for line in lines[:4]] == [False, False, True, True]
    assert lines[-1]["discriminator"] < 0.8 * lines[2]["discriminator"]
    assert checkpoint(run)["optimizer/discriminator/iterations"] == 23
    assert (run / "model" / "discriminator.safetensors").is_file()
    assert export(run, tmp_path / "export").models[0].error < 1e-3


def test_fine_tuning_voices_a_frame_that_has_a_pitch_one_time_in_four(dump):
    data = Dump.open(dump)
    start = with_tuning_settings(read_start(BUNDLED / "acoustic"), data)
    settings = from_dict(FastSpeech2Run, start.settings, "the settings")
    trainer = FastSpeech2Trainer(lively_model("fastspeech2"), settings, data.info)
    # Each row guesses one logit for all four frames.
    logits = np.linspace(-3, 3, 121, dtype=np.float32)[:, None] * np.ones(4, np.float32)
    batch, everywhere = SimpleNamespace(f0=(0 * logits + [100, 0, 0, 0]).astype("f")), logits < 9
    output = dict.fromkeys(("energy", "energy_target", "pitch", "pitch_target", "voicing"), logits)
    losses = trainer.further_losses(batch, output, everywhere, everywhere)

    total = sum(getattr(settings.loss, name) * value for name, value in losses.items())
    assert logits[np.argmin(losses["voicing"]), 0] == pytest.approx(np.log(1 / 3), abs=0.05)
    assert logits[np.argmin(total), 0] == pytest.approx(np.log(7 / 3), abs=0.05)


def test_a_conformer_lets_the_last_token_reach_the_first():
    values = np.zeros((2, 60, 8), np.float32)
    values[1, -1] = np.arange(8)
    for block, reaches in (("convolution", False), ("conformer", True)):
        stack = Stack(StackSettings(block, 2, 8, 8, head_channels=4))
        still, moved = stack(values, tf.ones([2, 60], tf.bool)).numpy()
        assert (still[0] != moved[0]).any() == reaches


def test_padding_changes_nothing_with_positions_noise_and_a_contour():
    model, ids = lively_model("fastspeech2", changes=RICH), np.int32([[1, 20, 30, 9, 2, 0, 0, 0]])
    alone = model.speak(ids[:, :5], np.int32([0]))
    batch = model.speak(np.concatenate([ids, np.full_like(ids, 12)]), np.int32([0, 1]))
    for name in ("mel", "f0"):
        np.testing.assert_allclose(batch[name][:1, : alone[name].shape[1]], alone[name], atol=1e-3)
