"""A run is safe from changes to its dump."""

import numpy as np
import pytest
from support.corpora import make_corpus, write_file
from support.training import before_step, checkpoint_steps, rewrite

from tensorflow_tts import InputError
from tensorflow_tts.core.files import is_being_read
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store.dump import Dump, array_name
from tensorflow_tts.trainers import train


def at_step(monkeypatch, wanted, action):
    before_step(monkeypatch, lambda _, step: step == wanted and action())


def test_preprocess_leaves_a_dump_alone_while_a_run_reads_it(own_dump, run, tmp_path, monkeypatch):
    corpus, refusals = make_corpus(tmp_path / "corpus", 2), []

    def change():
        with pytest.raises(InputError, match="A run is training on") as refusal:
            preprocess(corpus, own_dump, overrides={"features.bands": 64})
        refusals.append(refusal)

    at_step(monkeypatch, 2, change)
    assert train("toy", own_dump, run, steps=12).step == 12 and refusals
    assert preprocess(corpus, own_dump, overrides={"features.bands": 64}).info.features.bands == 64


@pytest.mark.parametrize("change", [lambda mel: mel[:-3], lambda mel: np.tile(mel, 2)])
def test_an_array_of_the_wrong_size_stops_the_run_and_saves_it(own_dump, run, monkeypatch, change):
    at_step(monkeypatch, 2, lambda: rewrite(own_dump, "mel", change, clips=12))
    with pytest.raises(InputError, match=r"(?s)changed during training.*norm-feats.*saved at step"):
        train("toy", own_dump, run, steps=100)
    assert 3 <= checkpoint_steps(run)[-1] < 100


@pytest.mark.parametrize("unused", ["Validator", "Previewer"])
def test_a_lost_held_out_file_stops_the_run_and_saves_it(own_dump, run, monkeypatch, unused):
    monkeypatch.setattr(f"tensorflow_tts.trainers.validation.{unused}.validate", lambda *_: None)
    path = own_dump / array_name("valid", Dump.open(own_dump).split("valid")[0].id, "mel")
    at_step(monkeypatch, 2, path.unlink)
    message = rf"(?s)changed during training.*{path.name}.*saved at step 5"
    with pytest.raises(InputError, match=message):
        train("toy", own_dump, run, overrides={"train.validate_every": 5})
    assert checkpoint_steps(run)[-1] == 5


@pytest.mark.parametrize("from_file", [False, True])
def test_a_dump_is_held_from_the_moment_it_is_opened(own_dump, run, monkeypatch, from_file):
    start = write_file(run.with_name("mine.yaml"), "preset: toy") if from_file else "toy"

    def report(path):
        raise InputError(f"held: {is_being_read(path)}")

    monkeypatch.setattr(Dump, "open", report)
    with pytest.raises(InputError, match="held: True"):
        train(start, own_dump, run)


def test_a_missing_dump_is_not_created(run, tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        train("toy", tmp_path / "absent", run)
    assert not (tmp_path / "absent").exists()
