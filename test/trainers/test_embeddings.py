"""Speakers given as vectors: from the user's file to an export."""

import json

import numpy as np
import pytest
import soundfile
import tensorflow as tf
from support.corpora import make_corpus
from support.marks import only_usual
from support.models import FEATURES, READ_TEXT, lively_model, sound_of, tiny_spec
from support.training import metrics, skip_validation, tiny_config

from tensorflow_tts import InputError, Voice
from tensorflow_tts.cli.main import main
from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.core.speakers import unpack
from tensorflow_tts.corpus.embeddings import read_embeddings
from tensorflow_tts.export import export
from tensorflow_tts.modeling.folder import load_model, save_model
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.synthesis import say as say_to_file
from tensorflow_tts.trainers import train
from tensorflow_tts.workflows import extract

VECTORS = {"high": [3.0, 0.0, 4.0], "low": [0.0, -2.0, 0.0]}
CLIPS = {"a1": "ann", "a2": "ann", "b1": "bob"}


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    corpora = [
        make_corpus(folder / name, 3, rate=FEATURES.sample_rate, prefix=name) for name in VECTORS
    ]
    np.savez(folder / "vectors.npz", **VECTORS)
    overrides = {"features": to_dict(FEATURES), "speaker_embeddings": folder / "vectors.npz"}
    return preprocess(corpora, folder / "dump", overrides=overrides, workers=1).path


@pytest.mark.parametrize("architecture", only_usual(READ_TEXT))
def test_every_model_that_reads_text_follows_an_embeddings_direction(architecture):
    model = lively_model(architecture, tiny_spec(speakers=("ann",), embedded=3))
    vectors = tf.constant([[1.0, 2, 3], [10, 20, 30], [3, -2, 1]])
    ids = np.int32([[1, 20, 30, 2]])
    first, longer, other = (sound_of(model, ids, each[None]).ravel()[:80] for each in vectors)
    np.testing.assert_allclose(first, longer, atol=1e-4)
    assert np.abs(first - other).max() > 0.01 * first.std()


@pytest.mark.slow
def test_a_voice_trains_on_embeddings_and_speaks_as_one_that_it_never_met(embedded, run, tmp_path):
    changes = {"model.encoder.block": "convolution", "model.decoder.block": "convolution"}
    config = tiny_config(tmp_path, "fastspeech", changes | {"model.postnet.layers": 0})
    train(config, embedded, run, steps=2)
    assert np.isfinite(metrics(run, "valid")[-1]["mel"])
    assert train(config, embedded, run, steps=2).step == 2
    assert extract("mels", run, embedded).clips == 6
    voice = Voice.load(export(run, tmp_path / "voice").path)

    def say(speaker):
        return voice.synthesize("Hello.", speaker=speaker).audio

    np.testing.assert_array_equal(say("low"), say(np.float32([[0, -1, 0]])))
    np.testing.assert_array_equal(say(None), say(VECTORS["high"]))
    assert not np.array_equal(say([1, 1, 1]), say("low"))
    np.save(tmp_path / "new.npy", [1, 1, 1])
    words = "Hello.", "--voice", tmp_path / "voice", "--speaker", tmp_path / "new.npy"
    assert main(["say", *map(str, words), "-o", str(tmp_path / "a.wav")]) == 0
    np.testing.assert_allclose(soundfile.read(tmp_path / "a.wav")[0], say([1, 1, 1]), atol=1e-4)

    (tmp_path / "link.json").symlink_to(tmp_path / "new.npy")
    with pytest.raises(InputError, match="an input of the command"):
        files = {"out": tmp_path / "a.wav", "timings": tmp_path / "link.json"}
        say_to_file("Hello.", voice=tmp_path / "voice", speaker=tmp_path / "new.npy", **files)
    (tmp_path / "text.npy").write_text("1 1 1")
    for speaker, message in [
        ([1, 1], "has 2 values.* have 3"),
        ([0, 0, 0], "all zeros"),
        (np.ones((2, 3)), "shape"),
        (["a", "b", "c"], "not an embedding"),
        (tmp_path / "absent.npy", "Cannot read"),
        (tmp_path / "text.npy", "numpy.save"),
    ]:
        with pytest.raises(InputError, match=message):
            say(speaker)
    with pytest.raises(InputError, match="only by name"):
        Voice.load().synthesize("Hello.", speaker=[1, 1, 1])


@pytest.mark.slow
def test_fine_tuning_keeps_the_bases_speakers_and_needs_vectors_for_new_ones(
    embedded, dump, run, tmp_path, monkeypatch, caplog
):
    skip_validation(monkeypatch)
    for size in (0, 3, 4):
        save_model(lively_model("fastspeech", tiny_spec(embedded=size)), tmp_path / str(size))
    with pytest.raises(InputError, match="none for high, low"):
        train(tmp_path / "3", dump, run, steps=0)
    with pytest.raises(InputError, match="have 3 values, and the model's have 4"):
        train(tmp_path / "4", embedded, run, steps=0)

    train(tmp_path / "3", embedded, run, steps=0)
    base, tuned = (load_model(each).spec for each in (tmp_path / "3", run / "model"))
    assert tuned.speakers == ("ann", "bob", "high", "low")
    assert base.speaker_embeddings.items() < tuned.speaker_embeddings.items()
    train(tmp_path / "0", embedded, tmp_path / "named", steps=0)
    assert "no embedding is used" in caplog.text


def test_a_speakers_own_vector_wins_over_the_mean_of_their_clips(tmp_path):
    path = tmp_path / "vectors.json"
    vectors = {"a1": [5, 0], "a2": [0, 1], "b1": [1, 0], "bob": [0, -3], "absent": [1, 1]}
    path.write_text(json.dumps(vectors), "utf-16")
    found = {name: unpack(stored).tolist() for name, stored in read_embeddings(path, CLIPS).items()}
    assert found == {"ann": pytest.approx([0.5**0.5] * 2), "bob": [0, -1]}


@pytest.mark.parametrize(
    ("vectors", "clips"),
    [
        ({"1": [1, 0], "2": [0, 1], "3": [1, 0]}, {"1": "2", "2": "1", "3": "2"}),
        ({"1": [0, 1], "2": [1, 0]}, {"1": "2", "2": "1", "3": "2"}),
        ({"Zoe\u0308": [0, 1], "e\u0301": [1, 0]}, {"a": "Zo\xeb", "\xe9": "\xfc"}),
        ({"Zo\xeb": [0, 1], "\xfc": [1, 0]}, {"a": "Zoe\u0308", "b": "\xfc"}),
    ],
    ids=["numbered clips", "numbered speakers", "decomposed keys", "decomposed speaker"],
)
def test_keys_find_their_owners(vectors, clips, tmp_path):
    (tmp_path / "vectors.json").write_text(json.dumps(vectors))
    found = read_embeddings(tmp_path / "vectors.json", clips)
    assert list(found) == sorted(set(clips.values()))
    assert [unpack(stored).tolist() for stored in found.values()] == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"ann": [1, 2]}', "no embedding for bob"),
        ('{"ann": [1, 2], "bob": [1, 2, 3]}', "differ in length"),
        ('{"ann": [1, NaN], "bob": [1, 2]}', "'ann' has a value that is missing or not"),
        ('{"ann": [0, 0], "bob": [1, 2]}', "'ann' is all zeros"),
        ('{"ann": [1, 2], "bob": [1, 2], "ann": [2, 1]}', "'ann' is given twice"),
        pytest.param(f'{{"ann": [1, {10**400}]}}', "not an embedding", id="huge"),
        ('{"ann": {"embedding": [1, 2]}}', "not an embedding"),
        ("[[1, 2], [3, 4]]", "has no names"),
        ('{\n// mine\n"ann": [1, 2]}', "line 2: this is not JSON"),
    ],
)
def test_a_faulty_file_is_refused(content, message, tmp_path):
    (tmp_path / "vectors.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_embeddings(tmp_path / "vectors.json", CLIPS)


def test_a_pickle_is_not_opened(tmp_path):
    np.savez(tmp_path / "vectors.npz", ann=np.array([{}], object))
    with pytest.raises(InputError, match="Cannot read"):
        read_embeddings(tmp_path / "vectors.npz", CLIPS)


def test_a_bare_array_or_a_damaged_archive_is_refused(tmp_path):
    np.save(tmp_path / "vectors.npy", np.eye(2))
    with pytest.raises(InputError, match="has no names"):
        read_embeddings(tmp_path / "vectors.npy", CLIPS)
    path = tmp_path / "vectors.npz"
    np.savez_compressed(path, ann=[1, 2])
    data = bytearray(path.read_bytes())
    # The compressed stream follows the header, the name and the extra field.
    data[30 + data[26] + data[28]] = 0xFF
    path.write_bytes(data)
    with pytest.raises(InputError, match="Cannot read"):
        read_embeddings(path, CLIPS)
