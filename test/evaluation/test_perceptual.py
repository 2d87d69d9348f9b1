import shutil

import pytest
from support.corpora import write_file

from tensorflow_tts.evaluation import evaluate, perceptual


def test_without_their_packages_the_scores_are_null(tmp_path, monkeypatch):
    monkeypatch.setattr(perceptual, "is_installed", lambda: False)
    monkeypatch.setattr("tensorflow_tts.audio.recognition.is_installed", lambda: False)
    scores = evaluate(file=write_file(tmp_path / "text.txt", "Hello."))
    assert scores.quality is None and scores.likeness is None


@pytest.mark.slow
@pytest.mark.skipif(not perceptual.is_installed(), reason="needs the scoring models")
def test_a_recordings_own_resynthesis_is_likest_and_griffin_lim_sounds_worst(
    shared, tmp_path, monkeypatch
):
    monkeypatch.setattr("tensorflow_tts.audio.recognition.is_installed", lambda: False)
    corpus = shutil.copytree(shared / "data" / "ljspeech_32", tmp_path / "corpus")
    rows = (corpus / "metadata.csv").read_text("utf-8").splitlines(keepends=True)
    write_file(corpus / "metadata.csv", "".join(rows[1:8:3]))

    resynthesis = evaluate("bundled/vocoder", corpus=corpus)
    man = evaluate(corpus=corpus, speaker="male")
    # Griffin-Lim costs a high voice far more than a low one.
    woman, rough = evaluate(corpus=corpus), evaluate(corpus=corpus, vocoder="griffin-lim")
    assert resynthesis.likeness > 0.8 > 0.7 > man.likeness
    assert 5 > woman.quality > rough.quality + 0.3 > 1
