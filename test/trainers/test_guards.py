"""Faults injected into a run: nothing that is not finite may reach the weights."""

import numpy as np
import pytest
from support.training import assert_same, checkpoint, checkpoint_steps, metrics, rewrite

from tensorflow_tts.core.errors import RunError, SettingsError
from tensorflow_tts.modeling.folder import load_model
from tensorflow_tts.store.dump import Dump, array_name
from tensorflow_tts.trainers import train

EVERY_STEP = {"train.checkpoint_every": 1, "train.keep_checkpoints": 100}


@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e30])
def test_a_bad_clip_changes_nothing_and_is_named(own_dump, run, caplog, poison, unscored):
    (clip,) = rewrite(own_dump, "mel", lambda mel: np.full_like(mel, poison))
    result = train("toy", own_dump, run, steps=6, overrides=EVERY_STEP)

    skipped = [line["step"] for line in metrics(run) if line["loss"] is None]
    assert result.step == 6
    assert len(skipped) == result.skipped_steps == 2
    for step in range(1, 7):
        before, after = checkpoint(run, step - 1), checkpoint(run, step)
        changed = {name for name in before if not np.array_equal(before[name], after[name])}
        assert changed == (set() if step in skipped else set(before))
    warnings = [text for text in caplog.messages if text.startswith("Skipped step")]
    assert len(warnings) == 2
    assert all("the copy loss" in text and clip in text for text in warnings)


def test_a_bad_gradient_from_a_finite_loss_changes_nothing(dump, run, caplog, unscored):
    faults = {"fault": "gradient", "fault_from": 3}
    train("toy", dump, run, steps=5, overrides=faults | EVERY_STEP)
    assert_same(checkpoint(run, 3), checkpoint(run, 5))
    assert "the model gradient was not finite" in caplog.text


def test_lasting_failure_goes_back_and_tries_a_new_seed(dump, run, caplog, unscored):
    faults = {"fault": "first seed", "fault_from": 6, "train.checkpoint_every": 4}
    result = train("toy", dump, run, steps=30, overrides=faults)
    assert "Going back to step 8 with a new seed" in caplog.text
    assert result.step == 30
    assert [line["step"] for line in metrics(run)] == list(range(1, 31))
    assert all(line["loss"] is not None for line in metrics(run)[8:])


def test_an_update_that_overflows_the_weights_is_never_saved(dump, run):
    wild = {"train.optimizer": {"name": "sgd", "learning_rate": 3e38, "clip_norm": None}}
    with pytest.raises(RunError, match="not finite"):
        train("toy", dump, run, overrides=wild | EVERY_STEP | {"loss.copy": 1e6})
    assert checkpoint_steps(run) == [0]
    assert all(np.isfinite(weight.numpy()).all() for weight in load_model(run / "model").weights)


def test_the_loss_scale_adapts_and_the_run_resumes_in_float32(dump, run, caplog):
    half = {"train.precision": "mixed_float16", "loss.copy": 1e3}
    result = train("toy", dump, run, steps=20, overrides=half)
    lines = metrics(run)
    assert lines[0]["loss"] is None
    assert lines[-1]["loss"] is not None
    assert lines[-1]["loss_scale"] < lines[0]["loss_scale"]
    assert result.skipped_steps == 0

    train("toy", dump, run, steps=22, overrides={"train.precision": "float32"})
    assert "train.precision (was mixed_float16, now float32)" in caplog.text
    assert metrics(run)[-1]["loss"] < 1.2 * max(line["loss"] for line in lines[-4:])


@pytest.mark.slow
def test_a_batch_that_does_not_fit_is_found_before_the_first_step(dump, run):
    with pytest.raises(SettingsError, match=r"does not fit in memory.*train\.batch_size"):
        train("toy", dump, run, overrides={"fault": "memory", "fault_from": 30})
    assert not metrics(run)


def test_a_run_that_gets_worse_keeps_its_best_model_and_stops_early(dump, run, caplog):
    often = {"train.validate_every": 4, "train.checkpoint_every": 2, "train.keep_checkpoints": 2}
    result = train(
        "toy",
        dump,
        run,
        overrides=often | {"fault": "validation", "fault_from": 8, "train.patience": 3},
    )
    scores = {line["step"]: line["loss"] for line in metrics(run, "valid")}
    assert result.best_step == min(scores, key=scores.get) == 8
    assert checkpoint_steps(run) == [8, 18, 20]
    for name, step in (("best", 8), ("model", 20)):
        kernel = load_model(run / name).inner.kernel.numpy()
        np.testing.assert_array_equal(kernel, checkpoint(run, step)["model/inner/kernel"])
    assert caplog.text.count("has risen") == 1


def test_clipping_bounds_the_update_and_the_log_shows_the_norm_before_it(dump, run):
    plain = {"name": "sgd", "learning_rate": 1, "beta_1": 0, "clip_norm": 0.01}
    train(
        "toy",
        dump,
        run,
        steps=1,
        overrides={"train.optimizer": plain | {"schedule.warmup_steps": 0}},
    )
    before, after = checkpoint(run, 0), checkpoint(run, 1)
    learned = [name for name in before if name.endswith(("kernel", "bias", "scale", "offset"))]
    moved = np.sqrt(sum(np.sum((after[name] - before[name]) ** 2) for name in learned))
    assert moved == pytest.approx(0.01, rel=1e-3)
    assert metrics(run)[0]["gradient_norm"] > 0.1


def test_frozen_weights_and_their_statistics_stay_until_they_are_freed(dump, run, unscored):
    decay = {"train.optimizer.weight_decay": 0.1} | EVERY_STEP
    train("toy", dump, run, steps=3, overrides=decay | {"train.freeze": ["norm", "*/kernel"]})
    train("toy", dump, run, steps=5, overrides={"train.freeze": []})
    first, frozen, freed = (checkpoint(run, step) for step in (0, 3, 5))
    weights = {name for name in first if name.startswith("model/")}
    moved = {name for name in weights if not np.array_equal(first[name], frozen[name])}
    assert moved == {"model/inner/bias", "model/outer/bias"}
    assert not any(np.array_equal(freed[name], frozen[name]) for name in weights)


def test_a_freeze_pattern_that_matches_nothing_is_refused(dump, run):
    with pytest.raises(
        SettingsError, match=r"'inenr', which matches no weight.*inner, norm, outer"
    ):
        train("toy", dump, run, overrides={"train.freeze": ["inenr"]})


def test_a_model_that_fails_on_a_held_out_clip_is_never_the_best(own_dump, run, caplog):
    dump = Dump.open(own_dump)
    clip = dump.split("valid")[0]
    np.save(own_dump / array_name("valid", clip.id, "mel"), dump.load(clip, "mel") * np.nan)
    assert train("toy", own_dump, run, steps=2).best_step is None
    assert not (run / "best").exists()
    assert f"not finite on {clip.id}." in caplog.text


def test_freezing_the_text_of_a_model_that_declares_none_is_refused(dump, run):
    with pytest.raises(SettingsError, match="does not declare which of its layers read text"):
        train("toy", dump, run, steps=1, overrides={"train.freeze": ["text"]})
