"""Stopping, dying and going on."""

import errno
import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.training import (
    assert_same,
    before_step,
    checkpoint,
    checkpoint_steps,
    metrics,
    wait_until,
)

from tensorflow_tts.core.errors import RunError, SettingsError, StoredError
from tensorflow_tts.core.files import locked
from tensorflow_tts.core.yaml_files import read_yaml, write_yaml
from tensorflow_tts.trainers import launch as launching
from tensorflow_tts.trainers import train

pytestmark = pytest.mark.usefixtures("unscored")


@pytest.fixture(scope="module")
def unbroken(dump, tmp_path_factory):
    """Return a function that gives one shared run, trained at least as far as a step."""
    folder = tmp_path_factory.mktemp("unbroken")

    def trained_to(step):
        if step > last_logged(folder):
            shutil.rmtree(folder)
            every_step = {"train.checkpoint_every": 1, "train.keep_checkpoints": 10**6}
            train("toy", dump, folder, steps=step, overrides=every_step)
        return folder

    return trained_to


def last_logged(run):
    return max((line["step"] for line in metrics(run)), default=0)


def test_a_moved_run_resumes_exactly_from_any_of_its_names(
    dump, own_dump, tmp_path, unbroken, caplog
):
    train("toy", dump, tmp_path / "here", steps=4)
    run = Path(shutil.move(tmp_path / "here", tmp_path / "there"))
    train("toy", own_dump, run / "checkpoints" / "step-00000004.safetensors", steps=5)
    train(run, own_dump, run, steps=11)

    assert_same(checkpoint(run), checkpoint(unbroken(11), 11))
    assert f"Resuming from {run / 'checkpoints' / 'step-00000005'}" in caplog.text
    losses = [[line["loss"] for line in metrics(each)[:11]] for each in (run, unbroken(11))]
    assert losses[0] == losses[1]
    assert str(tmp_path) not in (run / "config.yaml").read_text()


def test_another_seed_gives_another_run(dump, run, unbroken):
    train("toy", dump, run, steps=1, overrides={"train.seed": 1})
    name = "model/inner/kernel"
    assert not np.allclose(checkpoint(run)[name], checkpoint(unbroken(1), 1)[name])


def test_a_full_disk_loses_no_checkpoint(dump, run, unbroken, caplog, monkeypatch):
    train("toy", dump, run, steps=2, overrides={"train.checkpoint_every": 2})
    write = Path.write_bytes

    def fill_up(path, data):
        if ".safetensors" not in path.name:
            return write(path, data)
        write(path, data[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        with pytest.raises(RunError, match=r"Cannot save step 6.*step-00000002.* is intact"):
            train("toy", dump, run, steps=6)
    assert "Cannot save step 4 (No space left on device)" in caplog.text
    assert not list(run.rglob("*.partial"))
    train("toy", dump, run, steps=6)
    assert_same(checkpoint(run), checkpoint(unbroken(6), 6))


@pytest.mark.slow
def test_kills_and_a_second_writer_lose_nothing(dump, run, unbroken, launch):
    command = ("train", "toy", dump, run, "--steps", 10**6, "--set", "train.checkpoint_every=1")
    process = launch(*command)
    wait_until(lambda: last_logged(run) >= 3, process)
    with pytest.raises(StoredError, match="Another process is writing"):
        train("toy", dump, run)
    wait_until(lambda: any(run.glob("checkpoints/.*.partial")), process)
    process.kill()
    process.wait()
    saved = checkpoint_steps(run)[-1]

    process = launch(*command)
    wait_until(lambda: last_logged(run) >= saved + 4, process)
    process.terminate()
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 143
    assert f"step-{saved:08d}" in errors
    assert f"Saved step {last_logged(run)}." in errors
    assert not list(run.rglob("*.partial"))
    assert_same(checkpoint(run), checkpoint(unbroken(last_logged(run)), last_logged(run)))


def test_ctrl_c_saves_the_step_and_is_raised_again(dump, run, monkeypatch):
    before_step(monkeypatch, lambda _, step: step == 4 and signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        train("toy", dump, run)
    assert checkpoint_steps(run)[-1] == last_logged(run) == 6


def test_changes_are_logged_or_refused(dump, own_dump, run, caplog):
    train("toy", dump, run, steps=1, overrides={"model.channels": 5})
    train("toy", dump, run, steps=2, overrides={"train.batch_size": 2, "loss.copy": 2})
    assert "train.batch_size (was 4, now 2)" in caplog.text
    config = (run / "config.yaml").read_bytes()

    with pytest.raises(SettingsError, match=r"model\.channels \(was 5, now 7\).*fine-tune"):
        train("toy", dump, run, overrides={"model.channels": 7})
    with pytest.raises(SettingsError, match=r"architecture \(was toy, now melgan\)"):
        train("melgan-small", dump, run)
    info = read_yaml(own_dump / "dump.yaml")
    info["features"]["fmax"] = 3000
    write_yaml(own_dump / "dump.yaml", info)
    rows = (own_dump / "manifest.jsonl").read_text().splitlines()
    (own_dump / "manifest.jsonl").write_text("\n".join(rows[1:]))
    with pytest.raises(SettingsError, match=r"features\.fmax \(was 4000.0.*had 14 clips, now 13"):
        train("toy", own_dump, run)
    assert (run / "config.yaml").read_bytes() == config


def test_an_edited_file_applies_on_resuming_and_earlier_overrides_stay(dump, run, tmp_path):
    config = tmp_path / "mine.yaml"
    config.write_text("preset: toy\ntrain: {batch_size: 3}\n")
    train(config, dump, run, steps=1, overrides={"train.seed": 5})
    config.write_text("preset: toy\ntrain: {batch_size: 2}\n")
    train(config, dump, run, steps=2)
    stored = read_yaml(run / "config.yaml")["train"]
    assert (stored["batch_size"], stored["seed"]) == (2, 5)


def test_other_files_and_finished_runs_are_left_alone(dump, run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(StoredError, match=r"is not a run, and holds notes\.txt"):
        train("toy", dump, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]

    train("toy", dump, run, steps=3)
    before = checkpoint(run)
    assert train("toy", dump, run, steps=2).step == 3
    assert_same(checkpoint(run), before)
    with pytest.raises(StoredError, match="does not describe a tensorflow_tts run"):
        train("toy", dump, run / "model")
    with locked(run), pytest.raises(StoredError, match="Another process"):
        train("toy", dump, run)


def test_a_newer_format_is_refused_by_name(dump, run):
    train("toy", dump, run, steps=0)
    write_yaml(run / "config.yaml", read_yaml(run / "config.yaml") | {"format": 99})
    with pytest.raises(StoredError, match=r"run format 99.*Upgrade"):
        train("toy", dump, run)


def test_minutes_set_the_schedule_of_a_new_run_only(dump, run, caplog, monkeypatch):
    steps = []
    before_step(monkeypatch, lambda _, step: steps.append(step))
    monkeypatch.setattr(launching, "time", SimpleNamespace(perf_counter=lambda: len(steps)))

    first = train("toy", dump, run, minutes=1)
    planned = read_yaml(run / "config.yaml")["train"]["steps"]
    assert 55 <= planned <= first.step <= 61
    assert f"Set train.steps to {planned}," in caplog.text
    assert metrics(run)[-1]["learning_rate"] == pytest.approx(0.02 * 0.02)
    assert train("toy", dump, run, minutes=0.1).step == first.step + 7
    assert read_yaml(run / "config.yaml")["train"]["steps"] == planned
