"""`make-voice` on a folder that already holds a voice. The models are tiny, and really train."""

import contextlib
import html
import io
import logging
import os
import shutil
import socket
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy
from support.corpora import SENTENCES, make_corpus, speech, write_audio, write_file
from support.models import FEATURES
from support.training import assert_same, checkpoint
from support.voices import write_voice

from tensorflow_tts import InputError, Voice
from tensorflow_tts.cli.main import main
from tensorflow_tts.core.yaml_files import read_yaml
from tensorflow_tts.corpus.settings import load_settings
from tensorflow_tts.modeling.transfer import with_speakers
from tensorflow_tts.store.voice import VoiceFolder, read_record
from tensorflow_tts.store.voice_record import VoiceRecord
from tensorflow_tts.workflows import make_voice
from tensorflow_tts.workflows.voice_job import VoiceJob
from tensorflow_tts.workflows.voice_plan import Bases, make_plan

STORED = Path(__file__).parents[1] / "stored" / "format-1"
RATE = FEATURES.sample_rate
QUICK = {"train.batch_size": 2, "valid_fraction": 0.3}


def weights(model):
    return safetensors.numpy.load_file(model / "model.safetensors")


def first_weights(run):
    stored = checkpoint(run, 0).items()
    return {name[6:]: value for name, value in stored if name.startswith("model/")}


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A voice that the command made from a base with two speakers, and what it printed."""
    folder, printed = tmp_path_factory.mktemp("made"), io.StringIO()
    base = write_voice(folder / "base", "fastspeech2", "source-filter")
    corpus = make_corpus(folder / "corpus", [*SENTENCES[:5], "Is <b> & </b> bold?"], rate=RATE)
    command = ["make-voice", corpus, folder / "voice", "--from", base, "--minutes", 0.01]
    command += [f"--set={key}={value}" for key, value in QUICK.items()]
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        assert main(list(map(str, command))) == 0
    work = folder / "voice.work"
    return SimpleNamespace(
        voice=folder / "voice", work=work, base=base, corpus=corpus, printed=printed.getvalue()
    )


@pytest.mark.slow
def test_the_voice_has_only_the_corpus_speakers(made):
    assert Voice.load(made.voice).speakers == ("default",)


@pytest.mark.slow
def test_the_shared_folder_holds_no_recording_transcript_or_host_name(made):
    files = contents(made.voice)
    assert {path.parts[0] for path in files} == {
        "acoustic",
        "vocoder",
        "tflite",
        "samples",
        "voice.yaml",
    }
    assert not any(path.suffix == ".npy" for path in files)
    private = [*SENTENCES[:5], socket.gethostname() + ".", str(made.voice.parent)]
    assert not any(text.encode() in data for text in private for data in files.values())


@pytest.mark.slow
def test_the_user_is_told_what_to_share_and_nothing_of_runs(made):
    assert f"Share {made.voice}," in made.printed and f"Do not share {made.work}" in made.printed
    assert not any(word in made.printed for word in ("best/", "model/", "--set", "train."))
    assert "Fine-tuning" in (made.work / "log.txt").read_text()


@pytest.mark.slow
def test_a_page_plays_each_recording_beside_both_voices(made):
    page = (made.work / "compare.html").read_text()
    assert page.count("<section>") == 2 and page.count("<audio") == 6
    assert "<b>" not in page and any(html.escape(text) in page for text in SENTENCES)


@pytest.mark.slow
def test_a_moved_voice_continues_from_its_own_weights_and_never_gets_worse(made, tmp_path, caplog):
    caplog.set_level(logging.INFO, "tensorflow_tts")
    voice = shutil.copytree(made.voice, tmp_path / "moved")
    mine = [write_file(voice / part / "CONSENT.txt", "mine") for part in ("acoustic", "samples")]
    # One step of training may have lost to the base's vocoder, which has no discriminator.
    shutil.copy(made.work / "vocoder-1" / "model" / "discriminator.safetensors", voice / "vocoder")
    own = {role: weights(voice / role) for role in ("acoustic", "vocoder")}
    ruinous = QUICK | {"train.optimizer.learning_rate": 5.0, "train.optimizer.schedule": {}}
    result = make_voice(made.corpus, voice, minutes=0.01, base=made.base, overrides=ruinous)

    for role, values in own.items():
        assert_same(first_weights(tmp_path / "moved.work" / f"{role}-1"), values)
    assert_same(weights(voice / "acoustic"), own["acoustic"])
    assert "discriminator goes on from" in (tmp_path / "moved.work" / "log.txt").read_text()
    assert (voice / "vocoder" / "discriminator.safetensors").is_file()
    assert result.after.distortion <= result.before.distortion
    assert all(path.read_text() == "mine" for path in mine)


@pytest.mark.slow
def test_a_worse_result_is_not_kept(made, tmp_path, monkeypatch):
    voice = shutil.copytree(made.voice, tmp_path / "voice")
    worse = shutil.copytree(voice / "vocoder", tmp_path / "worse")
    values = weights(worse)
    values["head/bias"] += np.resize([4, -4, -4], values["head/bias"].shape).astype(np.float32)
    safetensors.numpy.save_file(values, worse / "model.safetensors")
    monkeypatch.setattr(VoiceJob, "_train_text_model", lambda _, start, *__: start)
    monkeypatch.setattr(VoiceJob, "_train_vocoder", lambda *_: worse)
    result = make_voice(made.corpus, voice, overrides=QUICK)
    assert not result.improved and result.after == result.before
    assert_same(weights(voice / "vocoder"), weights(made.voice / "vocoder"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"base": "scratch"}, "--from cannot apply"),
        ({}, "may be of another person"),
        ({"overrides": {"corpus.speaker": "bob"}}, "nothing by default"),
    ],
)
def test_another_person_is_not_merged_into_the_voice(made, tmp_path, options, cause):
    voice = shutil.copytree(made.voice, tmp_path / "voice")
    other = make_corpus(tmp_path / "other", 3, rate=RATE, pitch=210.0)
    with pytest.raises(InputError, match=f"{cause}.*To add a speaker.*To start anew"):
        make_voice(other, voice, **options)
    assert contents(voice) == contents(made.voice)


def test_speakers_are_recognised_by_their_recordings_or_their_names():
    record, voice = VoiceRecord("bundled", True, {"default": (1, 2)}), Path("voice")
    both = {"ann": (2, 3), "bob": (7,)}
    assert record.match_speakers(both, voice, named=False) == {"ann": "default"}
    assert record.match_speakers({"default": (9,)}, voice, named=True) == {"default": "default"}
    later = record.with_recordings(both, {"ann": "default"})
    assert later.recordings == {"ann": (1, 2, 3), "bob": (7,)}


@pytest.mark.slow
def test_a_model_reduced_to_one_speaker_sounds_as_that_speaker_did(made):
    model = made.base / "acoustic"
    ids, both = np.int32([[5, 20, 30, 9]]), with_speakers(model, {"ann": "ann", "bob": "bob"})
    alone = with_speakers(model, {"eva": "bob"}).speak(ids, np.int32([0]))["mel"]
    np.testing.assert_array_equal(alone, both.speak(ids, np.int32([1]))["mel"])
    assert not np.array_equal(alone, both.speak(ids, np.int32([0]))["mel"])


@pytest.fixture
def old_voice(tmp_path):
    """A format 1 voice that was made from scratch, with its working files inside it."""
    voice = shutil.copytree(STORED / "voice", tmp_path / "old")
    shutil.copytree(STORED / "dump", voice / "work" / "dump")
    shutil.copytree(STORED / "run", voice / "work" / "acoustic-1")
    return voice


class Stop(Exception):
    pass


@pytest.mark.parametrize("has_work", [True, False])
def test_an_old_voice_from_scratch_moves_its_recordings_out_and_trains_freely(
    old_voice, tmp_path, monkeypatch, has_work
):
    if not has_work:
        shutil.rmtree(old_voice / "work")
    notes = write_file(old_voice / "work" / "notes.txt", "mine")
    corpus, calls = make_corpus(tmp_path / "corpus", 3, rate=RATE), []

    def train(start, dump, run, **options):
        calls.append((weights(start), options))
        raise Stop

    monkeypatch.setattr("tensorflow_tts.trainers.launch.launch", train)
    with pytest.raises(Stop):
        make_voice(corpus, old_voice, minutes=10, overrides={"corpus.speaker": "default"})

    ((start, options),) = calls
    assert_same(start, weights(STORED / "voice" / "acoustic"))
    assert (
        options["steps"] is None
        and "freeze" not in options["overrides"]["train"]
        and options["minutes"] > 5
    )
    assert list((old_voice / "work").iterdir()) == [notes]
    assert (tmp_path / "old.work" / "acoustic-1").is_dir() == has_work
    assert read_yaml(old_voice / "voice.yaml")["format"] == 2
    assert not read_record(old_voice).pretrained


def test_an_interrupted_job_is_resumed_but_a_finished_one_is_not(old_voice):
    shutil.rmtree(old_voice / "acoustic")
    folder = VoiceFolder(old_voice)
    folder.migrate()
    job = folder.unfinished()
    assert folder.trained_model(job, "acoustic") == folder.work / "acoustic-1" / "model"
    folder.finish()
    folder.begin(job.record, None)
    assert folder.unfinished() is None


@pytest.mark.parametrize(
    "mine", ["old/vocoder/config.yaml", "old/tflite/voice.json", "old.work/notes.txt"]
)
def test_a_file_of_the_user_in_the_way_is_refused_before_any_work(old_voice, tmp_path, mine):
    path = write_file(tmp_path / mine, "mine: true")
    with pytest.raises(InputError):
        make_voice(make_corpus(tmp_path / "corpus", 2, rate=RATE), old_voice)
    assert path.read_text() == "mine: true" and (old_voice / "work" / "dump").is_dir()


@pytest.mark.parametrize("missing", ["acoustic", "work"])
def test_an_old_voice_loses_its_spoken_transcripts_and_can_still_go_on(old_voice, missing):
    shutil.rmtree(old_voice / missing)
    sample = write_audio(old_voice / "samples/before/0001.wav", speech("A private sentence."))
    folder = VoiceFolder(old_voice)
    folder.migrate()
    assert not sample.exists() and (folder.work / "samples/before/0001.wav").is_file()
    folder.check([])


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_model_that_a_voice_only_links_to_is_not_replaced(old_voice, tmp_path):
    (old_voice / "acoustic").rename(tmp_path / "elsewhere")
    (old_voice / "acoustic").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match=r"is a link to .*elsewhere"):
        VoiceFolder(old_voice).check([])


def test_an_interrupted_job_from_scratch_never_falls_back_on_the_bundled_voice(old_voice):
    shutil.rmtree(old_voice / "acoustic")
    folder = VoiceFolder(old_voice)
    folder.migrate()
    plan = make_plan(folder, None, None, lambda _: load_settings(), {})
    assert plan.resumed.text_model and plan.base == Bases()
