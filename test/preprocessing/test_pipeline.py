import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.corpora import make_corpus, speech, write_audio, write_file

from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.cli.main import main
from tensorflow_tts.core.errors import CorpusError, SettingsError, StoredError
from tensorflow_tts.core.files import locked
from tensorflow_tts.corpus.settings import PrepareSettings, load_settings
from tensorflow_tts.preprocessing import extraction, pipeline, preprocess
from tensorflow_tts.store import dump_writing
from tensorflow_tts.store.dump import Dump, array_name
from tensorflow_tts.store.dump_writing import write_skipped
from tensorflow_tts.text.frontends import make_frontend

TEXTS = ["Nobody came.", "Who is it?", "Yes, please.", "Good night!"]
CONFIGS = Path(__file__).parents[2] / "preprocess"


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path / "corpus", TEXTS)


@pytest.fixture
def analysed(monkeypatch):
    """Gains an item for each clip whose features are computed."""
    calls, track = [], extraction.track_pitch
    monkeypatch.setattr(extraction, "track_pitch", lambda *args: calls.append(1) or track(*args))
    return calls


def content(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def assert_as_fresh(corpus, folder, **options):
    fresh = preprocess(corpus, folder.with_name("fresh"), **options)
    assert content(folder) == content(fresh.path)


def edit(corpus, old, new):
    path = corpus / "metadata.csv"
    write_file(path, path.read_text().replace(old, new))


@pytest.mark.parametrize("padding", ["same", "center"])
def test_arrays_agree_with_the_manifest_and_each_other(corpus, tmp_path, padding):
    before = content(corpus)
    dump = preprocess(corpus, tmp_path / "dump", overrides={"features.padding": padding})
    assert content(corpus) == before
    assert [clip.text for clip in dump.clips] == TEXTS
    frontend, stats = make_frontend(dump.info.text), dump.statistics
    for clip in dump.clips:
        sizes = {"audio": 256, "raw_mel": 80, "mel": 80, "f0": 1, "energy": 1}
        for array, size in sizes.items():
            stored = (dump.path / array_name(clip.split, clip.id, array)).read_bytes()
            raw = np.frombuffer(stored[-4 * size * clip.frames :], "<f4")
            np.testing.assert_array_equal(raw, dump.load(clip, array).ravel())
        ids, mel, f0 = (dump.load(clip, array) for array in ("ids", "raw_mel", "f0"))
        assert (ids.dtype, len(ids)) == ("<i4", clip.tokens)
        assert tuple(dump.info.symbols[i] for i in ids) == frontend.pronounce(clip.text).tokens
        again = log_mel(dump.load(clip, "audio"), dump.info.features)
        np.testing.assert_allclose(again[: clip.frames - 3], mel[:-3], atol=1e-4)
        restored = dump.load(clip, "mel") * stats.mel_std + stats.mel_mean
        np.testing.assert_allclose(restored, mel, atol=1e-4)
        assert np.median(f0[f0 > 0]) == pytest.approx(140, rel=0.1)


def test_statistics_come_from_the_training_split(corpus, tmp_path):
    dump = preprocess(corpus, tmp_path / "dump")
    assert len(dump.split("valid")) == 1
    mel, f0, energy = (
        np.concatenate([dump.load(clip, array) for clip in dump.split("train")])
        for array in ("raw_mel", "f0", "energy")
    )
    for name, values in [("", mel), ("_f0", f0[f0 > 0, None]), ("_energy", energy[:, None])]:
        expected = [values.mean(axis=0), values.std(axis=0)]
        np.testing.assert_allclose(np.load(dump.path / f"stats{name}.npy"), expected, rtol=1e-4)


def test_constant_bands_and_no_pitch_stay_finite(corpus, tmp_path):
    for seed, path in enumerate(sorted((corpus / "wavs").iterdir())):
        write_audio(path, np.random.default_rng(seed).normal(0, 0.01, 22050))
    dump = preprocess(corpus, tmp_path / "dump", overrides={"features.floor": 1.0})
    assert (dump.statistics.f0_mean, dump.statistics.f0_std) == (0, 1)
    assert dump.statistics.mel_std == pytest.approx([0.1] * 80)
    assert np.isfinite(dump.load(dump.clips[0], "mel")).all()


def test_silence_is_trimmed_unless_that_is_turned_off(corpus, tmp_path):
    write_audio(corpus / "wavs/clip000.wav", speech(TEXTS[0], silence=1.0))
    frames = [
        preprocess(corpus, tmp_path / "dump", overrides={"trim.enabled": enabled}).clips[0].frames
        for enabled in (False, True)
    ]
    assert (frames[0] - frames[1]) * 256 / 22050 == pytest.approx(2 - 2 * 0.08, abs=0.06)


def test_neither_workers_nor_row_order_change_the_dump(tmp_path):
    corpus = make_corpus(tmp_path / "corpus", ["Yes.", "No."] * 34)
    preprocess(corpus, tmp_path / "dump", workers=2)
    lines = (corpus / "metadata.csv").read_text().splitlines()
    write_file(corpus / "metadata.csv", "\n".join(reversed(lines)))
    assert_as_fresh(corpus, tmp_path / "dump", workers=1)


def damage(path):
    path.write_bytes(path.read_bytes()[:-4] + b"\xff" * 4)


CHANGES = {
    "nothing": (lambda corpus, dump: None, {}, 0),
    "transcript": (lambda corpus, dump: edit(corpus, "came", "left"), {}, 0),
    "audio": (lambda c, d: write_audio(c / "wavs/clip001.wav", speech("Who was it?")), {}, 1),
    "row gone": (lambda corpus, dump: (corpus / "wavs/clip002.wav").unlink(), {}, 0),
    "feature damaged": (lambda corpus, dump: damage(next(dump.rglob("*-raw-f0.npy"))), {}, 1),
    "normalised damaged": (lambda corpus, dump: damage(next(dump.rglob("*-norm-*.npy"))), {}, 0),
    "arrays gone": (lambda corpus, dump: shutil.rmtree(dump / "valid"), {}, 1),
    "journal damaged": (lambda corpus, dump: damage(dump / ".progress.jsonl"), {}, 1),
    "description damaged": (lambda corpus, dump: damage(dump / "dump.yaml"), {}, 0),
    "leftover": (lambda corpus, dump: write_file(dump / "train/.x.1.partial", ""), {}, 0),
    "features": (lambda corpus, dump: None, {"features.bands": 40}, 4),
    "front end": (lambda corpus, dump: None, {"text.frontend": "characters"}, 0),
    "no validation": (lambda corpus, dump: None, {"valid_fraction": 0}, 0),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_second_run_redoes_only_what_changed(corpus, tmp_path, analysed, name):
    change, overrides, redone = CHANGES[name]
    folder = preprocess(corpus, tmp_path / "dump").path
    change(corpus, folder)
    analysed.clear()
    preprocess(corpus, folder, overrides=overrides)
    assert len(analysed) == redone
    assert_as_fresh(corpus, folder, overrides=overrides)


@pytest.mark.parametrize(
    ("module", "step", "after", "redone"),
    [
        (extraction, "write_bytes", 10, 2),
        (pipeline, "_store_clip", 3, 0),
        (dump_writing, "write_manifest", 0, 0),
    ],
)
def test_an_interrupted_run_is_no_dump_and_resumes(
    corpus, tmp_path, monkeypatch, analysed, module, step, after, redone
):
    folder = preprocess(corpus, tmp_path / "dump", overrides={"features.bands": 40}).path
    original, allowed = getattr(module, step), iter(range(after))

    def interrupt(*args):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return original(*args)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, step, interrupt)
        preprocess(corpus, folder)
    with pytest.raises(StoredError, match="not a finished dump"):
        Dump.open(folder)
    analysed.clear()
    preprocess(corpus, folder)
    assert len(analysed) == redone
    assert_as_fresh(corpus, folder)


def test_the_users_own_files_in_a_dump_are_kept(corpus, tmp_path):
    folder = preprocess(corpus, tmp_path / "dump").path
    notes = [write_file(folder / name, "mine") for name in ("notes.txt", "train/wavs/mine.npy")]
    preprocess(corpus, folder)
    assert [path.read_text() for path in notes] == ["mine", "mine"]


def test_a_dump_inside_its_corpus_is_not_read_as_part_of_it(corpus):
    first = content(preprocess(corpus, corpus / "dump").path)
    assert content(preprocess(corpus, corpus / "dump").path) == first


@pytest.mark.parametrize(
    "target", ["corpus", ".", "corpus/wavs", "corpus/metadata.csv", "other", "foreign", "newer"]
)
def test_a_folder_with_other_things_is_refused_untouched(corpus, tmp_path, target):
    write_file(tmp_path / "other/stats.npy", "mine")
    write_file(tmp_path / "foreign/dump.yaml", "a: 1")
    write_file(tmp_path / "newer/dump.yaml", "{kind: dump, format: 99}")
    write_file(tmp_path / "newer/.progress.jsonl", "")
    before = content(tmp_path)
    with pytest.raises(StoredError):
        preprocess(corpus, tmp_path / target)
    assert content(tmp_path) == before


def test_a_dump_in_use_or_a_wrong_request_leaves_it_whole(corpus, tmp_path):
    folder = preprocess(corpus, tmp_path / "dump").path
    before = content(folder)
    with locked(folder), pytest.raises(StoredError, match="Another process"):
        preprocess(corpus, folder)
    with pytest.raises(SettingsError, match="empty"):
        preprocess(corpus, folder, overrides={"features.bands": 500})
    with pytest.raises(SettingsError, match="workers"):
        preprocess(corpus, folder, workers=0)
    with pytest.raises(CorpusError):
        preprocess(make_corpus(tmp_path / "greek", ["καλημέρα", "καληνύχτα"]), folder)
    assert content(folder) == before


def skipped_rows(folder):
    with (folder / "skipped.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_skipped_rows_are_listed_with_line_and_reason(corpus, tmp_path):
    write_audio(corpus / "wavs/clip001.wav", np.zeros(22050))
    edit(corpus, "Good night!", "...")
    dump = preprocess(corpus, tmp_path / "dump")
    assert [clip.id for clip in dump.clips] == ["clip000", "clip002"]
    assert [(row["line"], row["id"], row["reason"]) for row in skipped_rows(dump.path)] == [
        ("2", "clip001", "audio_silent"),
        ("4", "clip003", "text_no_speech"),
    ]


def test_skipped_text_is_not_a_formula_or_a_new_cell(tmp_path):
    write_skipped(tmp_path, [("\t=1+1", 3, '"@a', "why", "-x\t=y\r\n=z\udce9")])
    assert [list(row.values()) for row in skipped_rows(tmp_path)] == [
        ["'=1+1", "3", "'\"@a", "why", "'-x =y =z"]
    ]


def test_the_command_takes_other_features(corpus, tmp_path, capsys):
    changes = ["--set", "features.sample_rate=16000", "--set", "features.bands=64"]
    assert main(["preprocess", str(corpus), str(tmp_path / "dump"), *changes]) == 0
    assert "3 for training, 1 for validation" in capsys.readouterr().out
    dump = Dump.open(tmp_path / "dump")
    clip = dump.clips[0]
    assert dump.load(clip, "mel").shape == (clip.frames, 64)
    assert clip.frames * 256 / 16000 == pytest.approx(len(TEXTS[0]) * 0.06 + 0.16, abs=0.06)


def test_the_command_refuses_a_wrong_path_and_writes_nothing(tmp_path, capsys):
    assert main(["preprocess", str(tmp_path / "absent"), str(tmp_path / "dump")]) == 2
    assert "absent" in capsys.readouterr().err
    assert not (tmp_path / "dump").exists()


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_published_config_loads_and_has_usable_features(path):
    settings = load_settings(path)
    assert settings.corpus.layout == path.stem
    assert log_mel(speech("a"), settings.features).shape[1] == settings.features.bands


def test_the_ljspeech_config_spells_out_the_defaults():
    assert load_settings(CONFIGS / "ljspeech.yaml", {"corpus.layout": "auto"}) == PrepareSettings()
