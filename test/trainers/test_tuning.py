"""Fine-tuning. Tracing a step is slow, so only what needs a real network trains one."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from support.corpora import make_corpus
from support.marks import only_usual
from support.models import FEATURES, READ_TEXT, lively_model, sound_of, tiny_model, tiny_spec
from support.training import assert_same, build_setup, checkpoint, metrics, tiny_config

from tensorflow_tts.cli.main import main
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.modeling.folder import load_model, save_model
from tensorflow_tts.modeling.weights import named_weights, read_weights
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PUNCTUATION, SPECIALS
from tensorflow_tts.trainers import train
from tensorflow_tts.trainers.base import Batch
from tensorflow_tts.trainers.variables import expand_freeze

LETTERS = (*SPECIALS, *PUNCTUATION, *"abcdefghijklmnopqrstuvwxyz")
SEVEN = ["Grüße aus Köln", "Café à côté", "El niño", "Grüße, niño", "Köln à côté"]
SHALLOW = {"postnet.layers": 0, "encoder.block": "convolution", "decoder.block": "convolution"}


def saved(folder, architecture, spec=None, changes=None):
    model = lively_model(architecture, spec, changes)
    save_model(model, folder / "base")
    return model


def weights(folder):
    return read_weights(named_weights(load_model(folder)))


def speak(model, speaker, tokens):
    ids = tf.constant([[model.spec.symbols.index(token) for token in tokens]])
    return sound_of(model, ids, tf.constant([model.spec.speakers.index(speaker)]))


def seven_new_symbols(folder, architecture, speakers, changes=None):
    spec = tiny_spec(text=TextSettings("characters", "de"), symbols=LETTERS, speakers=speakers)
    base = saved(folder, architecture, spec, changes)
    corpus = make_corpus(folder / "eva", SEVEN, rate=FEATURES.sample_rate)
    options = {"like": folder / "base", "overrides": {"corpus.speaker": "eva"}, "workers": 1}
    return base, preprocess(corpus, folder / "dump", **options).path


@pytest.mark.parametrize("architecture", only_usual(READ_TEXT))
@pytest.mark.parametrize("speakers", [("ann",), ("ann", "bob")])
def test_new_symbols_and_a_new_speaker_leave_the_old_output(
    architecture, speakers, run, tmp_path, caplog, unscored
):
    base, dump = seven_new_symbols(tmp_path, architecture, speakers)
    train(tmp_path / "base", dump, run, steps=0)
    tuned, tokens = load_model(run / "model"), ["<start>", *"word", "<end>"]

    assert len(tuned.spec.symbols) == len(LETTERS) + 7 and "New symbols (7)" in caplog.text
    assert tuned.spec.speakers == (("eva", "ann") if len(speakers) == 1 else (*speakers, "eva"))
    for name in speakers:
        np.testing.assert_allclose(speak(tuned, name, tokens), speak(base, name, tokens), atol=1e-4)
    assert np.isfinite(speak(tuned, "eva", "üé")).all()


def test_rows_follow_names_on_a_dump_that_was_not_made_like_the_base(dump, run, tmp_path, unscored):
    symbols = Dump.open(dump).info.symbols
    features = replace(FEATURES, log_base="10")
    own = (symbols[0], "old", *symbols[:4:-1])
    spec = tiny_spec(speakers=("gone", "low"), symbols=own, features=features)
    base = saved(tmp_path, "fastspeech2", spec)
    train(tmp_path / "base", dump, run, steps=0)

    tuned, tokens = load_model(run / "model"), ["old", "HH", "AH0"]
    assert tuned.spec.speakers == ("gone", "low", "high") and tuned.spec.features == FEATURES
    np.testing.assert_allclose(speak(tuned, "gone", tokens), speak(base, "gone", tokens), atol=1e-5)
    rows = [tuned.spec.symbols.index(symbol) for symbol in own]
    np.testing.assert_array_equal(
        tuned.aligner.symbols.rows.numpy()[rows], base.aligner.symbols.rows
    )


@pytest.mark.slow
def test_a_lone_speaker_gains_a_second_and_seven_symbols_and_learns(run, tmp_path, capsys):
    _, dump = seven_new_symbols(tmp_path, "fastspeech", ("ann",), SHALLOW | {"aligner": None})
    rate = "--set=train.optimizer.learning_rate=0.005"
    assert main(["train", str(tmp_path / "base"), str(dump), str(run), "--steps=30", rate]) == 0

    printed = capsys.readouterr()
    assert "has no aligner, so that part starts from random weights" in printed.err
    assert "it first learns alone" in printed.err
    assert checkpoint(run, 0)["model/aligner/head/kernel"].any()
    assert "no recordings of ann, whose voice will drift" in printed.err
    assert "only 0.1 minutes" in printed.err and "overfit" in printed.err
    assert "better than its base" in printed.out and "--speaker" not in printed.out
    first, last = metrics(run, "valid")
    assert (first["step"], last["step"]) == (0, 30) and last["mel"] < 0.9 * first["mel"]
    rows = [checkpoint(run, step)["model/symbols/rows"] for step in (0, 30)]
    assert (rows[0] != rows[1])[-7:].any(1).all()


def test_one_speaker_of_many_is_tuned_while_the_others_stay_exactly(
    run, tmp_path, caplog, unscored
):
    base, dump = seven_new_symbols(tmp_path, "fastspeech", ("ann", "eva"), SHALLOW)
    changes = {"train.freeze": ["shared"], "train.optimizer.learning_rate": 0.02}
    result = train(tmp_path / "base", dump, run, steps=5, overrides=changes)

    tuned = load_model(run / "model")
    np.testing.assert_array_equal(speak(tuned, "ann", "word"), speak(base, "ann", "word"))
    assert not np.array_equal(speak(tuned, "eva", "word"), speak(base, "eva", "word"))
    assert result.speaker == "eva" and "drift" not in caplog.text


def test_weight_decay_spares_the_speakers_and_symbols_that_the_dump_lacks(run, tmp_path, unscored):
    base, dump = seven_new_symbols(tmp_path, "fastspeech", ("ann", "eva"), SHALLOW)
    train(tmp_path / "base", dump, run, steps=3, overrides={"train.optimizer.weight_decay": 10})

    before, after = checkpoint(run, 0), checkpoint(run, 3)
    tables = [name for name in before if name.startswith("model/") and name.endswith("/rows")]
    assert len(tables) == 5
    for name in tables:
        absent = base.spec.symbols.index("q") if "symbols" in name else 0
        np.testing.assert_array_equal(after[name][absent], before[name][absent], name)
    assert (
        after["model/decoder_speaker/table/rows"] != before["model/decoder_speaker/table/rows"]
    ).any()


def test_tuning_starts_afresh_resumes_and_owns_up_to_harm(dump, run, tmp_path, capsys):
    train("toy", dump, tmp_path / "first", steps=20)
    harm = ["--set=train.optimizer.name=sgd", "--set=train.optimizer.learning_rate=200"]
    command = ["train", str(tmp_path / "first"), str(dump), str(run), *harm]
    assert main([*command, "--steps=0"]) == 0
    assert_same(weights(run / "model"), weights(tmp_path / "first" / "model"))
    assert checkpoint(run)["optimizer/model/iterations"] == 0
    assert metrics(run, "valid")[0]["loss"] == metrics(tmp_path / "first", "valid")[-1]["loss"]

    assert main([*command, "--steps=3"]) == 0
    assert [line["learning_rate"] for line in metrics(run)] == [10, 20, 30]
    assert "worse than its base" in capsys.readouterr().out
    assert_same(weights(run / "best"), weights(tmp_path / "first" / "model"))
    with pytest.raises(InputError, match="did not start from a model"):
        train(run, dump, tmp_path / "first", overrides={"train.optimizer.name": "adamw"})


@pytest.mark.parametrize(
    ("spec", "changes", "message"),
    [
        ({"features": replace(FEATURES, fmin=50)}, {}, "features.fmin is 0.0, not 50.* --like"),
        ({}, {"model.predictor.channels": 9}, r"convs/0/kernel has shape.*predictor\.channels"),
        ({}, {"model.encoder.layers": 2}, r"encoder/blocks/1/\S+ is missing"),
        ({"speakers": ("low",)}, {"train.freeze": ["shared"]}, "has one speaker"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(spec, changes, message, dump, run, tmp_path):
    saved(tmp_path, "fastspeech", tiny_spec(**spec))
    with pytest.raises(InputError, match=message):
        train(tmp_path / "base", dump, run, overrides=changes)
    assert not run.exists()


@pytest.mark.slow
def test_a_new_discriminator_warms_up_and_a_trained_one_goes_on_from_its_run_or_its_file(
    dump, run, tmp_path, caplog, unscored
):
    saved(tmp_path, "melgan", DataSpec.of(Dump.open(dump)), {"stacks": 1})
    changes = {
        "discriminator": {"scales": 1, "strides": [4]},
        "data.segment_frames": 8,
        "stft_resolutions": [[128, 32, 128]],
        "train": {"discriminator_warmup": 2, "log_every": 1, "batch_size": 2},
        "train.save_discriminator": True,
    }
    train(tmp_path / "base", dump, run, steps=4, overrides=changes)
    assert "comes without its discriminator" in caplog.text
    heard = [("discriminator" in line, "adversarial" in line) for line in metrics(run)]
    assert heard == [(True, False)] * 2 + [(True, True)] * 2

    caplog.clear()
    train(run, dump, tmp_path / "again", steps=0)
    first, second = (
        {name: value for name, value in checkpoint(each).items() if "optimizer" not in name}
        for each in (run, tmp_path / "again")
    )
    assert_same(first, second)
    assert "random" not in caplog.text
    assert "discriminator_warmup: 0" in (tmp_path / "again" / "config.yaml").read_text()
    # It has taken no step in this run.
    assert not (tmp_path / "again" / "model" / "discriminator.safetensors").exists()

    alone = shutil.copytree(run / "model", tmp_path / "alone")
    short = {name: changes[name] for name in ("data.segment_frames", "stft_resolutions")}
    train(alone, dump, tmp_path / "third", steps=0, overrides=short)
    third = checkpoint(tmp_path / "third")
    assert_same(first, {name: value for name, value in third.items() if "optimizer" not in name})
    assert f"goes on from {alone / 'discriminator.safetensors'}" in caplog.text
    assert "discriminator_warmup: 0" in (tmp_path / "third" / "config.yaml").read_text()

    (alone / "discriminator.safetensors").write_bytes(b"damaged")
    small = short | {"discriminator": changes["discriminator"]}
    train(alone, dump, tmp_path / "fourth", steps=0, overrides=small)
    assert "holds no discriminator that fits" in caplog.text
    assert "discriminator_warmup: 1000" in (tmp_path / "fourth" / "config.yaml").read_text()

    train(run, dump, run, steps=4, overrides={"train.save_discriminator": False})
    assert {path.name for path in (run / "model").iterdir()} == {"config.yaml", "model.safetensors"}


def test_a_vocoder_learns_from_predicted_mels_if_the_dump_has_them(own_dump, run, tmp_path):
    changes = {"train.predicted_mels": True, "train.discriminator_start": 99, "model.stacks": 1}
    config = tiny_config(tmp_path, "melgan", changes)
    with pytest.raises(InputError, match="extract mels"):
        train(config, own_dump, run)
    for path in list(own_dump.glob("*/norm-feats/*.npy")):
        target = path.parents[1] / "postnets" / path.name.replace("norm-feats", "postnet")
        target.parent.mkdir(exist_ok=True)
        path.rename(target)
    described = own_dump / "dump.yaml"
    described.write_text(described.read_text().replace("mels: false", "mels: true"))
    setup = build_setup(config, Dump.open(own_dump))
    batch = Batch(**setup.batches.largest().arrays)
    losses = setup.trainer.compute_losses(batch, True, setup.trainer.phase(0))
    assert np.isfinite(losses["mel"]).all() and setup.preview().sounds


@pytest.mark.parametrize("architecture", READ_TEXT)
def test_freezing_the_text_side_leaves_speakers_and_the_decoder_free(architecture):
    frozen = expand_freeze(tiny_model(architecture), ["text"])
    tables = 2 if architecture == "styletts2" else 1
    assert sum(name.endswith("symbols/rows") for name in frozen) == tables
    assert any(name.startswith("encoder/") and name.endswith("kernel") for name in frozen)
    assert not [name for name in frozen if re.search("speaker|decoder|flow|aligner|head", name)]
