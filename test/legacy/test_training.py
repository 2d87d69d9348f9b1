"""Old dumps, old YAML and the old scripts' flags."""

import json
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.training import checkpoint, checkpoint_steps, metrics, skip_validation

from tensorflow_tts.cli.main import main
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.datasets.pipeline import Batches, Batching
from tensorflow_tts.legacy import train_if_old_flags
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.dumps import OldDump, stand_in
from tensorflow_tts.legacy.recipes import run_settings
from tensorflow_tts.legacy.scripts import train_main
from tensorflow_tts.modeling.folder import load_model
from tensorflow_tts.trainers import train

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPTS = [
    *("tacotron2", "fastspeech", "fastspeech2"),
    *("melgan", "mb_melgan", "hifigan", "parallel_wavegan"),
]


@pytest.fixture
def old(shared, tmp_path):
    folder = shutil.copytree(
        shared / "legacy/dump", tmp_path / "old", copy_function=shutil.copyfile
    )
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def info(shared):
    with opened(shared / "legacy" / "dump") as dump:
        return dump.info


@pytest.fixture
def unscored(monkeypatch):
    skip_validation(monkeypatch)


def opened(folder, **known):
    return stand_in(OldDump(folder / "train", folder / "valid", **known))


def content(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def flags(dump, run, config, *more):
    words = ["--train-dir", dump / "train", "--dev-dir", dump / "valid", "--outdir", run]
    return list(map(str, [*words, "--config", config, *more]))


def add_durations(dump, folder="durations", surplus=0):
    for ids in dump.glob("*/ids/*"):
        name, split = ids.name.removesuffix("-ids.npy"), ids.parents[1]
        frames = len(np.load(split / "raw-feats" / f"{name}-raw-feats.npy")) + surplus
        ends = np.linspace(0, frames, len(np.load(ids)) + 1).round()
        (split / folder).mkdir(exist_ok=True)
        np.save(split / folder / f"{name}-durations.npy", np.diff(ends).astype(np.int64))


def translated(path, info, **changes):
    config = OldConfig.of(yaml.safe_load(path.read_text()) | changes, "old.yml")
    kind = find_architecture(config.architecture, "").trainer_class().settings_class
    return from_dict(kind, run_settings(config, info), "")


@pytest.mark.parametrize("normalised", [True, False])
def test_batches_hold_what_the_old_files_hold(old, shared, normalised):
    add_durations(old, "durations", surplus=3)
    add_durations(old, "fix_dur")
    if not normalised:
        shutil.rmtree(old / "valid" / "norm-feats")
    names = {"mel": "norm-feats", "audio": "wave", "ids": "ids", "f0": "raw-f0"}
    with opened(old) as dump:
        batches = Batches(dump, dump.split("valid"), [*names, "durations"], Batching(1))
        batch = batches.largest().arrays
    assert not dump.path.exists() and dump.info.speakers == ("ljspeech",)
    assert np.sum(batch["durations"]) == batch["mel_lengths"][0]
    for array, suffix in names.items():
        (path,) = shared.glob(f"legacy/dump/valid/*/*-{suffix}.npy")
        np.testing.assert_allclose(batch[array][0, : len(np.load(path))], np.load(path), atol=1e-5)


def test_the_features_are_checked_against_the_dump(old, caplog):
    with opened(old) as dump:
        assert (dump.info.features.fmax, dump.info.features.log_base) == (7600, "10")
    assert not caplog.messages
    with opened(old, features={"fmax": 8000}):
        assert "No known feature definition gives the mels" in caplog.text
    with pytest.raises(InputError, match="hop as 300, but"), opened(old, features={"hop": 300}):
        pass


def test_speakers_come_from_the_names_and_faulty_files_are_named(old, caplog):
    add_durations(old, surplus=2)
    mapper = json.loads((old / "ljspeech_mapper.json").read_text())
    mapper["speakers_map"] = {"zoe": 0, "abe": 1}
    (old / "ljspeech_mapper.json").write_text(json.dumps(mapper))
    with pytest.raises(InputError, match="speaker 'LJ001-0002'"), opened(old):
        pass
    for path in list(old.glob("*/*/*")):
        path.rename(path.with_name(("zoe_" if "0002" in path.name else "abe_") + path.name))
    with opened(old) as dump:
        assert dump.info.speakers == ("zoe", "abe") and not dump.info.has_durations
        assert [clip.speaker for clip in dump.split("train")] == ["abe", "abe", "zoe"]
    assert "do not fit their symbols and frames" in caplog.text
    path = old / "train/norm-feats/zoe_LJ001-0002-norm-feats.npy"
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(InputError, match=f"{path.name} is not a whole"), opened(old):
        pass


def test_the_published_recipes_keep_their_losses_and_rates(shared, info):
    runs = {path.stem[:-3]: translated(path, info) for path in shared.glob("legacy/full*/*.yml")}
    weights = {
        name: (run.loss.stft, run.loss.adversarial, run.loss.feature_matching)
        for name, run in runs.items()
        if "gan" in name
    }
    assert len(runs) == 7 and weights == {
        "melgan": (0, 1, 10),
        "hifigan": (1, 4, 40),
        "multiband_melgan": (1, 2.5, 0),
        "parallel_wavegan": (1, 4, 0),
    }
    assert runs["hifigan"].discriminator.multi_period.channels == (32, 128, 512, 1024, 1024)
    assert runs["multiband_melgan"].subband_resolutions[0] == (384, 30, 150)
    assert runs["parallel_wavegan"].data.segment_frames == 100
    for name, step, wanted in [
        ("hifigan", 150_000, 1.25e-4),
        ("hifigan", 550_000, 3.125e-5),
        ("hifigan", 800_000, 1e-6),
        ("parallel_wavegan", 300_000, 5e-4 * 0.5**1.5),
        ("fastspeech2", 1999, 5e-4),
        ("fastspeech2", 200_000, 5e-5),
    ]:
        train = runs[name].train
        rate = train.optimizer.learning_rate * train.optimizer.schedule.at(step, train.steps)
        assert rate == pytest.approx(wanted, rel=0.03)


def test_accumulation_and_var_train_expr_keep_their_meaning(shared, info):
    path = shared / "legacy/full_size/fastspeech2.v1.yml"
    changes = {"var_train_expr": "embeddings|postnet", "gradient_accumulation_steps": 4}
    train = translated(path, info, **changes).train
    assert (train.batch_size, train.accumulate) == (64, 4)
    frozen = {name.split("/")[0] for name in train.freeze}
    assert {"encoder", "decoder", "mel_head", "pitch_predictor"} <= frozen
    assert not frozen & {"symbols", "postnet", "pitch_embedding"}
    for changes in ({"var_train_expr": "nothing"}, {"batch_size": "x"}, {"optimizer_params": 3}):
        with pytest.raises(InputError, match=f"old.yml: {next(iter(changes))} "):
            translated(path, info, **changes)


def test_a_number_of_steps_that_is_left_empty_takes_its_default(shared, info):
    path = shared / "legacy/full_size/fastspeech2.v1.yml"
    train = translated(path, info, train_max_steps=None, save_interval_steps=None).train
    assert train.steps == 200_000 and train.checkpoint_every > 1


def test_pitch_statistics_come_from_the_file_that_is_named(old):
    np.save(old / "mine.npy", [[120.0], [30.0]])
    with opened(old, f0_stats=old / "mine.npy") as dump:
        assert (dump.statistics.f0_mean, dump.statistics.f0_std) == (120, 30)
    wrong = opened(old, f0_stats=old / "stats.npy")
    with pytest.raises(InputError, match=r"Give the stats_f0\.npy"), wrong:
        pass


def test_the_dataset_config_gives_an_old_dumps_features(shared, tmp_path, capsys):
    config = tmp_path / "preprocess.yml"
    config.write_text("sampling_rate: 24000\nfft_size: 2048\nhop_size: 300\nnum_mels: 80\n")
    words = flags(shared / "legacy/dump", tmp_path / "run", "toy", "--dataset_config", config)
    assert train_main(words) == 2 and "hop as 300, but" in capsys.readouterr().err


@pytest.mark.parametrize("layer", ["ELU", "PReLU"])
def test_a_discriminators_activation_is_refused_by_file_and_key(shared, info, layer):
    changes = {"melgan_discriminator_params": {"nonlinear_activation": layer}}
    message = "old.yml: melgan_discriminator_params.nonlinear_activation must be LeakyReLU"
    with pytest.raises(InputError, match=message):
        translated(shared / "legacy/full_size/melgan.v1.yml", info, **changes)


def test_a_command_line_without_old_flags_is_left_to_the_script(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["train.py", "dump", "run", "--config", "melgan"])
    train_if_old_flags()


@pytest.mark.slow
@pytest.mark.parametrize("name", SCRIPTS)
def test_every_script_takes_the_old_flags_yaml_and_weights(
    name, shared, tmp_path, monkeypatch, unscored
):
    folder, dump = shared / "legacy/checkpoints" / name, shared / "legacy/dump"
    document = yaml.safe_load((folder / "config.yml").read_text())
    document["melgan_discriminator_params"] = {"scales": 1, "downsample_scales": [4]}
    document["hifigan_discriminator_params"] = {"n_layers": 1, "period_scales": [2]}
    document.pop("multiband_melgan_discriminator_params", None)
    more = ["--pretrained", folder / "model.h5"]
    if name == "melgan":
        document["hop_size"], document["melgan_generator_params"]["upsample_scales"] = 256, [16, 16]
        more = ["--generator_mixed_precision", 1]
    (tmp_path / "old.yml").write_text(yaml.safe_dump(document))
    monkeypatch.setattr("tensorflow_tts.models.fastspeech.trainer.prepare_aligner", lambda *_: None)
    script = str(EXAMPLES / name / f"train_{name}.py")
    words = flags(dump, tmp_path / "run", tmp_path / "old.yml", "--resume", "", "--steps", 0, *more)
    monkeypatch.setattr(sys, "argv", [script, *words])
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(script, run_name="__main__")

    model, cases = load_model(tmp_path / "run" / "model"), np.load(folder / "expected.npz")
    if name in ("hifigan", "mb_melgan"):
        audio = model(cases["inference_0/in/mels"])["audio"]
        np.testing.assert_allclose(audio, cases["inference_0/out/audio"][..., 0], atol=1e-4)
    if name == "melgan":
        assert "mixed_float16" in (tmp_path / "run" / "config.yaml").read_text()


@pytest.mark.slow
def test_an_old_dump_trains_and_stays_as_it_was(old, tmp_path, unscored):
    add_durations(old)
    small = {"num_hidden_layers": 1, "hidden_size": 8, "intermediate_size": 8}
    sizes = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in small.items()}
    sizes |= {"n_conv_postnet": 1, "num_duration_conv_layers": 1, "duration_predictor_filters": 8}
    document = {"model_type": "fastspeech", "fastspeech_params": sizes, "train_max_steps": 8}
    document |= {"log_interval_steps": 1, "optimizer_params": {"initial_learning_rate": 0.01}}
    config, run, before = tmp_path / "old.yaml", tmp_path / "run", content(old)
    config.write_text(yaml.safe_dump(document))

    assert main(["train", str(config), str(old), str(run)]) == 0
    assert train(config, old, run).step == checkpoint_steps(run)[-1] > 0
    assert metrics(run)[-1]["loss"] < metrics(run)[0]["loss"] and "alignment" not in metrics(run)[0]
    assert (
        train_main(flags(old, tmp_path / "copy", config, "--resume", run / "checkpoints/ckpt-8"))
        == 0
    )
    assert checkpoint_steps(tmp_path / "copy")[-1] == 8 and content(old) == before


def test_an_old_run_goes_on_from_the_weights_beside_its_checkpoint(
    shared, tmp_path, capsys, unscored
):
    folder, run = shared / "legacy/checkpoints/parallel_wavegan", tmp_path / "exp"
    (run / "checkpoints").mkdir(parents=True)
    resume = ["--resume", run / "checkpoints" / "ckpt-150000", "--steps", 0]
    words = flags(shared / "legacy/dump", run, folder / "config.yml", *resume)
    assert train_main(words) == 2 and "generator-N.h5 beside it" in capsys.readouterr().err
    shutil.copy(folder / "model.h5", run / "checkpoints" / "generator-150000.h5")
    assert train_main(words) == 0

    train = yaml.safe_load((run / "resumed" / "config.yaml").read_text())["train"]
    assert (train["steps"], train["discriminator_start"]) == (250_000, 0)
    assert checkpoint(run / "resumed")["model/first/bias"].any()
    assert "comes without its discriminator" in capsys.readouterr().err


def test_an_interrupted_copy_of_a_run_is_not_left_to_be_resumed(tmp_path, monkeypatch):
    stored, copy = Path(__file__).parents[1] / "stored" / "format-1", shutil.copyfile

    def copy_until_interrupted(source, target, **options):
        if Path(source).parent.name == "checkpoints":
            raise KeyboardInterrupt
        return copy(source, target, **options)

    monkeypatch.setattr(shutil, "copyfile", copy_until_interrupted)
    words = flags(stored / "dump", tmp_path / "copy", "toy", "--resume", stored / "run")
    assert train_main(words) == 130 and not (tmp_path / "copy").exists()
