"""The contract that every architecture keeps in training."""

import functools
import shutil

import numpy as np
import pytest
import safetensors.numpy
from support.marks import REPRESENTATIVE, only_usual
from support.models import END_TO_END, SETTINGS, VOCODERS
from support.tacotron import RUNS
from support.training import assert_same, before_step, checkpoint, metrics, rewrite, tiny_config
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tensorflow_tts.core import registry
from tensorflow_tts.models.source_filter.trainer import SourceFilterTrainer
from tensorflow_tts.trainers import train
from tensorflow_tts.trainers.step import TrainStep

STEPS = 30
ADVERSARIAL = VOCODERS + END_TO_END
KEPT = {"train.checkpoint_every": 1, "train.keep_checkpoints": 100, "train.histograms": True}

CASES = {name: (name, {}) for name in SETTINGS} | {n: ("tacotron2", c) for n, c in RUNS.items()}


@pytest.fixture(scope="module")
def train_once(dump, tmp_path_factory):
    """Gives a case's architecture, its unbroken run, and how often a step was traced in it."""

    @functools.cache
    def run_of(case):
        folder, traces = tmp_path_factory.mktemp(case), []
        trace, (architecture, changes) = TrainStep._step, CASES[case]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(TrainStep, "_step", lambda *args: traces.append(1) or trace(*args))
            patch.setattr(SourceFilterTrainer, "first_check", 1)
            changes = changes | KEPT | {"train.sentences": ["Go on."]}
            train(tiny_config(folder, architecture, changes), dump, folder / "run", steps=STEPS)
        return architecture, folder / "run", len(traces)

    return run_of


@pytest.fixture(params=only_usual(CASES))
def trained(request, train_once):
    return train_once(request.param)


def copy_up_to(source, run, last):
    shutil.copytree(source, run)
    for step in range(last + 1, STEPS + 1):
        (run / "checkpoints" / f"step-{step:08d}.safetensors").unlink()


def test_the_suite_covers_every_built_in_architecture():
    assert set(SETTINGS) == set(registry.architectures()) - {"toy"}


def test_a_few_steps_lower_the_loss(trained):
    losses = [line["mel"] for line in metrics(trained[1])]
    if trained[0] == "source-filter":
        # It starts so near that crops differ by more than it gains, so fixed ones are compared.
        first, last = (line["mel"] for line in metrics(trained[1], "valid"))
        assert last < 0.98 * first
    else:
        assert np.mean(losses[-6:]) < 0.9 * np.mean(losses[:6])


def test_a_step_is_traced_once_for_each_phase(trained):
    architecture, run, traces = trained
    assert traces == (2 if architecture in ADVERSARIAL else 1)
    if architecture not in VOCODERS:
        assert len({line["audio_seconds"] for line in metrics(run)}) > 2


def test_resuming_gives_the_weights_of_an_unbroken_run(trained, dump, run, unscored):
    copy_up_to(trained[1], run, 19)
    train(run, dump, run, steps=STEPS)
    assert_same(checkpoint(run), checkpoint(trained[1]))


def test_each_optimiser_has_its_own_weights_and_count(trained):
    architecture, run, _ = trained
    first, second, last = (checkpoint(run, step) for step in (0, 2, STEPS))
    starts = {"model": 0} | ({"discriminator": 2} if architecture in ADVERSARIAL else {})
    for part, start in starts.items():
        assert last[f"optimizer/{part}/iterations"] == STEPS - start
        prefix = f"optimizer/{part}/momentum/"
        owned = [name.removeprefix(prefix) for name in last if name.startswith(prefix)]
        assert owned and all(name.startswith(f"{part}/") for name in owned)
        kernels = [name for name in owned if name.endswith("kernel")]
        assert not any(np.array_equal(first[name], last[name]) for name in kernels)
        assert all(np.array_equal(first[name], second[name]) for name in kernels) == (start == 2)


def test_what_a_person_watches_is_written(trained):
    architecture, run, _ = trained
    line, tags = metrics(run)[-1], {}
    timing = {"step_seconds", "data_seconds", "audio_seconds", "audio_seconds_per_second"}
    assert {"loss", "mel", "gradient_norm", "learning_rate"} | timing <= set(line)
    for split in ("train", "valid"):
        events = EventAccumulator(str(run / "tensorboard" / split)).Reload()
        tags[split] = set(events.Tags()["tensors"])
    assert set(line) - {"step", "split"} | {"config"} < tags["train"]
    assert any(tag.endswith("/kernel") for tag in tags["train"])
    shown = {"mel.png", "real.wav", "generated.wav"}
    if architecture not in VOCODERS:
        shown = {"mel.png", "alignment.png", "held-out.wav", "sentence-1.wav"}
    if architecture in ("fastspeech2", "styletts2"):
        shown.add("pitch.png")
    assert {path.name for path in (run / "samples").iterdir()} == shown
    assert {f"samples/{name[:-4]}" for name in shown} | {"loss", "mel"} <= tags["valid"]


@pytest.mark.slow
@pytest.mark.parametrize("architecture", REPRESENTATIVE)
def test_mixed_precision_follows_float32_and_skips_a_bad_clip(
    architecture, train_once, own_dump, tmp_path, caplog, monkeypatch
):
    unbroken, first, losses, models = train_once(architecture)[1], STEPS - 6, {}, []
    before_step(monkeypatch, lambda step, _: models.append(step.trainer.model))
    (clip,) = rewrite(own_dump, "mel", lambda mel: mel * np.nan)
    for precision in ("float32", "mixed_float16", "mixed_bfloat16"):
        run = tmp_path / precision
        copy_up_to(unbroken, run, first)
        caplog.clear()
        result = train(run, own_dump, run, steps=STEPS, overrides={"train.precision": precision})

        assert result.skipped_steps == 2 and clip in caplog.text
        taken = [line for line in metrics(run)[first:] if line["loss"] is not None]
        losses[precision] = [line["mel"] for line in taken]
        assert len(taken) == 4
        np.testing.assert_allclose(losses[precision], losses["float32"], rtol=0.1)
        assert (losses[precision] == losses["float32"]) == (precision == "float32")
        assert models[-1].compute_dtype == precision.removeprefix("mixed_")
        stored = safetensors.numpy.load_file(run / "model" / "model.safetensors")
        assert all(each.dtype == np.float32 and np.isfinite(each).all() for each in stored.values())
