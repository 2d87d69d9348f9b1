"""What a run starts from, and what is refused before it does."""

import numpy as np
import pytest
from support.corpora import make_corpus, speech, write_audio
from support.models import FEATURES
from support.training import build_setup, metrics, rewrite, tiny_config

from tensorflow_tts.cli.main import main
from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.registry import presets
from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.layers.base import blank_weights
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.trainers import train


@pytest.fixture(scope="module")
def default_dump(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    return preprocess(make_corpus(folder / "corpus", 3), folder / "dump", workers=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "architecture", sorted({p.removesuffix("-small").removesuffix("-mobile") for p in presets()})
)
def test_every_preset_builds_on_the_default_features(architecture, default_dump):
    sizes = []
    for preset in (architecture, f"{architecture}-mobile", f"{architecture}-small"):
        if preset in presets():
            with blank_weights():
                setup = build_setup(preset, default_dump)
            assert setup.settings.architecture == architecture
            sizes.append(setup.model.count_params())
    # Each has a size for a CPU, which is its twin's unless it is that small already.
    assert sizes[-1] < 2.5e6 and all(small < sizes[0] / 2 for small in sizes[1:])


@pytest.mark.parametrize(
    ("start", "setting", "message"),
    [
        ("fastspeech2-smal", "train.seed=1", "Did you mean 'fastspeech2-small'?"),
        ("toy", "train.batchsize=2", "Did you mean 'train.batch_size'?"),
        ("toy", "batch_size=2", "Did you mean 'train.batch_size'?"),
        ("toy", "train.batch_size=0", "batch_size must be above zero"),
        ("toy", "train.batch_size=two", "train.batch_size must be a whole number"),
        ("toy", "train.precision=float16", "Did you mean"),
        ("toy", "train.accumulate=9", "cannot be larger than batch_size (4)"),
        ("toy", "train.discriminator_start=5", "unknown setting"),
        ("toy", "train.patience=0", "patience must be above zero"),
        ("toy", "train=3", "train must be a section"),
        ("toy", "data.max_seconds=0.01", "14 over data.max_seconds=0.01"),
        ("toy", "nonsense", "write key=value"),
        ("melgan-small", "train.seed=1", "multiply to 256, but the features have a hop of 64"),
        ("fastspeech-small", "model.aligner=null", "--durations DIR"),
    ],
)
def test_a_wrong_setting_gets_one_message_and_leaves_no_folder(
    dump, run, capsys, start, setting, message
):
    assert main(["train", start, str(dump), str(run), "--set", setting]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not run.exists()


def test_a_vocoder_with_nothing_to_learn_from_is_refused(dump, run, tmp_path):
    config = tiny_config(tmp_path, "melgan", {"loss": {"stft": 0, "mel": 0}})
    with pytest.raises(SettingsError, match="nothing would train the generator"):
        train(config, dump, run)


@pytest.mark.parametrize(
    ("array", "change", "message"),
    [
        ("ids", lambda ids: ids + 500, "has symbol id 501, outside the table's 1 to 76"),
        ("mel", lambda mel: mel[:-1], "does not hold the"),
    ],
)
def test_a_damaged_dump_is_refused_by_clip(own_dump, run, capsys, array, change, message):
    (clip,) = rewrite(own_dump, array, change)
    assert main(["train", "fastspeech-small", str(own_dump), str(run)]) == 2
    error = capsys.readouterr().err
    assert clip in error and message in error


def test_an_unknown_speaker_is_refused_by_name(own_dump, run, capsys):
    manifest = own_dump / "manifest.jsonl"
    manifest.write_text(manifest.read_text().replace('"speaker": "low"', '"speaker": "other"', 1))
    assert main(["train", "toy", str(own_dump), str(run)]) == 2
    assert "has speaker 'other'" in capsys.readouterr().err


def test_fewer_clips_than_a_batch_train_and_the_summary_names_the_next_step(dump, run, capsys):
    assert (
        main(["train", "toy", str(dump), str(run), "--steps=3", "--set=train.batch_size=99"]) == 0
    )
    output = capsys.readouterr()
    assert "on the CPU, with 12 clips" in output.err and "global batches of 12" in output.err
    assert f'tensorflow-tts say "Hello." --voice {run}' in output.out
    assert len(metrics(run)) == 3


@pytest.mark.slow
def test_other_bands_no_pitch_and_an_empty_band_stay_finite(run, tmp_path):
    corpus = make_corpus(tmp_path / "corpus", ["Hush now.", "Softly, softly.", "Be still."])
    random = np.random.default_rng(0)
    for path in (corpus / "wavs").iterdir():
        whisper = random.normal(0, 0.1, len(speech("Softly, softly.", 4000)))
        write_audio(path, whisper * np.abs(np.sin(np.arange(len(whisper)) / 300)), 4000 * 2)
    features = {"features": {"sample_rate": 16000, "bands": 64}}
    dump = preprocess(corpus, tmp_path / "dump", overrides=features, workers=1)
    assert not any(dump.load(clip, "f0").any() for clip in dump.clips)

    config = tiny_config(tmp_path, "fastspeech2", {"model.pitch_level": "token"})
    assert train(config, dump.path, run, steps=3).skipped_steps == 0
    assert all(np.isfinite(line["loss"]) for line in metrics(run) + metrics(run, "valid"))


def test_given_durations_replace_the_aligner(dump, run, tmp_path, unscored):
    plain = Dump.open(dump)
    corpora = [dump.parent / name for name in plain.info.speakers]
    settings = {"features": to_dict(FEATURES), "trim.enabled": False}
    untrimmed = preprocess(corpora, tmp_path / "untrimmed", overrides=settings, workers=1)
    (tmp_path / "durations").mkdir()
    for clip in untrimmed.clips:
        ends = np.linspace(0, clip.frames, clip.tokens).round()
        durations = np.insert(np.diff(ends), 2, 0).astype(np.int32)
        np.save(tmp_path / "durations" / f"{clip.id}-durations.npy", durations)
    timed = preprocess(
        corpora, tmp_path / "timed", overrides=settings, durations=tmp_path / "durations", workers=1
    )
    train(tiny_config(tmp_path, "fastspeech", {"model.aligner": None}), timed.path, run, steps=20)
    lines = metrics(run)
    assert "alignment" not in lines[0]
    assert lines[-1]["duration"] < lines[0]["duration"] / 2
