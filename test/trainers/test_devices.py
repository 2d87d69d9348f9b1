"""Replicas, workers and accumulation give the update that one device would."""

import json
import socket

import numpy as np
import pytest
import tensorflow as tf
from support.training import (
    assert_same,
    checkpoint,
    checkpoint_steps,
    metrics,
    rewrite,
    skip_validation,
    tiny_config,
    wait_until,
)

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.trainers import cpu, devices, train

# With this optimiser, the change in a weight is its gradient. The twelve training clips come in
# batches of five, five and two, none of which four micro-batches divide.
PLAIN = {
    "name": "sgd",
    "learning_rate": 1,
    "beta_1": 0,
    "clip_norm": None,
    "schedule.kind": "constant",
}
COMPARABLE = {
    "train": {"batch_size": 5, "optimizer": PLAIN, "freeze": ["postnet/norms"]},
    "model.encoder": {"dropout": 0, "attention_dropout": 0},
    "model.decoder": {"dropout": 0, "attention_dropout": 0},
    "model.predictor.dropout": 0,
    "model.postnet.dropout": 0,
}
TOY = {"train.batch_size": 5, "model.dropout": 0, "train.freeze": ["norm"]}


def start_workers(launch, *command):
    with socket.socket() as first, socket.socket() as second:
        for each in (first, second):
            each.bind(("127.0.0.1", 0))
        cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in (first, second)]}
    configs = [{"cluster": cluster, "task": {"type": "worker", "index": i}} for i in range(2)]
    return [launch("train", *command, env={"TF_CONFIG": json.dumps(each)}) for each in configs]


@pytest.fixture(scope="module")
def one_device(dump, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    config = tiny_config(folder, "fastspeech", COMPARABLE)
    with pytest.MonkeyPatch.context() as patch:
        skip_validation(patch)
        train(config, dump, folder / "run", steps=1)
    before, after = checkpoint(folder / "run", 0), checkpoint(folder / "run", 1)
    assert np.abs(before["model/mel_head/kernel"] - after["model/mel_head/kernel"]).max() > 1e-2
    return config, after


@pytest.mark.slow
def test_two_logical_devices_match_one(dump, run, one_device, caplog, two_devices):
    train(one_device[0], dump, run, steps=1, strategy=two_devices)
    assert_same(checkpoint(run), one_device[1], 1e-4)
    assert "on 2 CPU devices" in caplog.text and "global batches of 2 to 5" in caplog.text


def test_accumulation_matches_one_whole_batch(dump, run, one_device, unscored):
    train(one_device[0], dump, run, steps=1, overrides={"train.accumulate": 3})
    assert_same(checkpoint(run), one_device[1], 1e-4)


@pytest.mark.slow
def test_two_workers_match_one(dump, run, one_device, launch):
    for worker in start_workers(launch, one_device[0], dump, run, "--steps", 1):
        _, errors = worker.communicate(timeout=300)
        assert worker.returncode == 0, errors
    assert_same(checkpoint(run), one_device[1], 1e-4)
    assert len(metrics(run)) == 1


def test_short_batches_and_a_change_of_devices_change_nothing(dump, run, tmp_path, two_devices):
    sgd = TOY | {"train.optimizer.name": "sgd"}
    train("toy", dump, tmp_path / "one", steps=7, overrides=sgd)
    train("toy", dump, run, steps=4, overrides=sgd | {"train.accumulate": 2}, strategy=two_devices)
    train("toy", dump, run, steps=7)
    assert_same(checkpoint(run), checkpoint(tmp_path / "one"), 1e-5)
    for ours, theirs in zip(metrics(run), metrics(tmp_path / "one"), strict=True):
        assert ours["loss"] == pytest.approx(theirs["loss"], rel=1e-4)
        assert ours["audio_seconds"] == theirs["audio_seconds"]


def test_a_nan_on_one_replica_is_skipped_by_both(own_dump, run, caplog, two_devices):
    (clip,) = rewrite(own_dump, "mel", lambda mel: mel * np.nan)
    unmixed = {"train.freeze": ["norm"]}
    result = train("toy", own_dump, run, steps=6, overrides=unmixed, strategy=two_devices)
    assert result.skipped_steps == 2
    assert f"not finite on {clip}." in caplog.text
    assert all(np.isfinite(value).all() for value in checkpoint(run).values())


@pytest.mark.slow
def test_workers_skip_a_nan_and_a_killed_one_ends_a_job_that_resumes(own_dump, run, launch):
    rewrite(own_dump, "mel", lambda mel: mel * np.nan)
    command = ("toy", own_dump, run, "--set", "train.checkpoint_every=5", "--steps")
    first, second = start_workers(launch, *command, 10**6)
    wait_until(lambda: max(checkpoint_steps(run), default=0) >= 10, first, second)
    second.kill()
    _, errors = first.communicate(timeout=200)
    assert first.returncode == 1
    assert "contact with another worker was lost" in errors and "Traceback" not in errors
    assert "Skipped step" in errors

    saved = checkpoint_steps(run)[-1]
    for worker in start_workers(launch, *command, saved + 3):
        _, errors = worker.communicate(timeout=300)
        assert worker.returncode == 0, errors
        assert f"step-{saved:08d}" in errors
    assert [line["step"] for line in metrics(run)] == list(range(1, saved + 4))
    assert all(np.isfinite(value).all() for value in checkpoint(run).values())


@pytest.mark.slow
@pytest.mark.parametrize("batching", ["buckets", "fixed"])
def test_xla_takes_the_same_steps(dump, run, tmp_path, batching, unscored):
    sgd = TOY | {"train.optimizer.name": "sgd", "data.batching": batching}
    train("toy", dump, tmp_path / "plain", steps=3, overrides=sgd)
    train("toy", dump, run, steps=3, overrides=sgd | {"train.xla": True})
    assert_same(checkpoint(run), checkpoint(tmp_path / "plain"), 1e-5)


@pytest.mark.parametrize("text", ["{", "[1]", '{"cluster": {"worker": ["a:1"]}, "task": {}}'])
def test_a_broken_tf_config_is_refused(dump, run, monkeypatch, text):
    monkeypatch.setenv("TF_CONFIG", text)
    with pytest.raises(SettingsError, match="TF_CONFIG"):
        train("toy", dump, run)


def test_a_driver_without_a_usable_gpu_is_pointed_out(monkeypatch, caplog):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(devices.shutil, "which", lambda name: f"/usr/bin/{name}")
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [])
    assert devices.choose_devices().strategy.num_replicas_in_sync == 1
    assert "can use no GPU" in caplog.text


@pytest.mark.parametrize(("chosen", "expected"), [(None, "true"), ("false", "false")])
def test_small_tensors_are_pooled_unless_the_user_says_not(chosen, expected, monkeypatch):
    environment = {"TF_CPU_ALLOCATOR_USE_BFC": chosen} if chosen else {}
    monkeypatch.setattr(cpu.os, "environ", environment)
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [])
    cpu.pool_small_tensors()
    assert environment == {"TF_CPU_ALLOCATOR_USE_BFC": expected}
