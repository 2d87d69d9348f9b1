import numpy as np
import pytest
import tensorflow as tf
from support.models import lively_model, tiny_model, tiny_spec
from support.training import metrics, skip_validation, tiny_config

from tensorflow_tts import InputError
from tensorflow_tts.cli.main import main
from tensorflow_tts.core.yaml_files import read_yaml, write_yaml
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.models.tacotron.trainer import Tacotron2Trainer
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.trainers import train
from tensorflow_tts.trainers.acoustic import Forced
from tensorflow_tts.workflows import extract


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.name != ".lock"}


@pytest.fixture
def teacher(own_dump, tmp_path):
    save_model(tiny_model("tacotron2", DataSpec.of(Dump.open(own_dump))), tmp_path / "teacher")
    return tmp_path / "teacher"


def test_a_teacher_that_never_aligned_is_refused(own_dump, teacher):
    before = files(own_dump)
    with pytest.raises(InputError, match="aligns 14 of 14 clips poorly"):
        extract("durations", teacher, own_dump)
    assert files(own_dump) == before


def test_durations_follow_attention_and_poor_clips_are_named(
    own_dump, teacher, monkeypatch, caplog
):
    longest = max(Dump.open(own_dump).clips, key=lambda clip: clip.frames)

    def two_frames_a_token(self, batch):
        frames, tokens = tf.shape(batch.mel)[1], tf.shape(batch.ids)[1]
        paths = tf.one_hot(tf.minimum(tf.range(frames) // 2, tokens - 1), tokens)[None]
        return Forced(batch.mel, paths, tf.cast(batch.mel_lengths < longest.frames, tf.float32))

    monkeypatch.setattr(Tacotron2Trainer, "teacher_forced", two_frames_a_token)
    assert longest.id in extract("durations", teacher, own_dump).poor
    assert "align poorly" in caplog.text and longest.id in caplog.text
    dump = Dump.open(own_dump)
    assert dump.info.has_durations
    for clip in dump.clips:
        wanted = [2] * (clip.tokens - 1) + [clip.frames - 2 * (clip.tokens - 1)]
        assert dump.load(clip, "durations").tolist() == wanted


@pytest.mark.slow
def test_mels_are_stored_on_the_dumps_scale_and_train_a_vocoder(
    own_dump, tmp_path, capsys, monkeypatch
):
    # Other statistics, and the speakers in another order, than the dump's.
    model = lively_model("fastspeech2", tiny_spec(speakers=("low", "high")))
    for weight in (*model.mel_head.weights, *model.harmonic_depth.weights):
        weight.assign(0 * weight)
    save_model(model, tmp_path / "model")
    assert main(["extract", "mels", str(tmp_path / "model"), str(own_dump)]) == 0
    assert "train.predicted_mels=true" in capsys.readouterr().out
    dump = Dump.open(own_dump)
    for clip in dump.clips:
        mel = dump.load(clip, "predicted_mel") * dump.statistics.mel_std + dump.statistics.mel_mean
        np.testing.assert_allclose(mel, [model.spec.statistics.mel_mean] * clip.frames, atol=1e-4)
    config = tiny_config(tmp_path, "source-filter", {"train.predicted_mels": True})
    skip_validation(monkeypatch)
    train(config, own_dump, tmp_path / "run", steps=1)
    assert np.isfinite(metrics(tmp_path / "run")[0]["loss"])


@pytest.mark.parametrize(
    ("architecture", "spec", "message"),
    [
        ("melgan", {}, "is a vocoder"),
        ("tacotron2", {}, "speakers of the dump: high, low"),
        ("tacotron2", {"symbols": ("<pad>", "AA1")}, "symbols of the dump"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(own_dump, tmp_path, architecture, spec, message):
    save_model(tiny_model(architecture, tiny_spec(**spec)), tmp_path / "model")
    with pytest.raises(InputError, match=message):
        extract("mels", tmp_path / "model", own_dump)


def test_a_run_does_not_resume_on_another_source_of_durations(own_dump, tmp_path):
    config = tiny_config(tmp_path, "fastspeech")
    train(config, own_dump, tmp_path / "run", steps=0)
    write_yaml(own_dump / "dump.yaml", read_yaml(own_dump / "dump.yaml") | {"has_durations": True})
    with pytest.raises(InputError, match=r"the dump's durations \(added\)"):
        train(config, own_dump, tmp_path / "run", steps=0)
