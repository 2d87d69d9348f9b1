"""Finding the clips that do not align with their text."""

import itertools
import shutil

import numpy as np
import pytest
from support.checking import write_lines

from tensorflow_tts.preprocessing.screening import best_path, find_unaligned, outliers
from tensorflow_tts.store.dump import Dump


@pytest.mark.parametrize("seed", range(5))
def test_the_path_is_the_best_of_all_that_skip_only_pauses(seed):
    scores, states = np.random.default_rng(seed).normal(size=(4, 6)), np.array([0, 1, 2, 0, 3, 0])
    places = itertools.combinations_with_replacement(range(6), 6)
    paths = [states[list(path)] for path in places if {1, 2, 4} <= set(path)]
    best = max(paths, key=lambda path: scores[path, np.arange(6)].sum())
    np.testing.assert_array_equal(best_path(scores, states), best)


def misfits(spread, *others):
    values = [*np.random.default_rng(0).normal(2, spread, 100), *others]
    return {str(number): value for number, value in enumerate(values)}


def test_only_a_few_clips_far_above_the_rest_are_outliers():
    assert outliers(misfits(0.02, 2.5, 4)) == ["101"]
    assert outliers(misfits(0.6, 3.5)) == []
    assert outliers(misfits(0.02, *[4] * 60)) == []


def test_a_few_clips_are_not_judged(dump):
    assert find_unaligned(Dump.open(dump)) == []


@pytest.mark.slow
@pytest.mark.parametrize(("name", "language"), [("kathleen", "en"), ("flemishguy", "nl")])
def test_make_voice_evens_the_clips_and_leaves_out_swapped_ones(
    shared, tmp_path, monkeypatch, caplog, name, language
):
    from tensorflow_tts.workflows import make_voice, voice_scoring

    source, corpus = shared / "data/real" / name, tmp_path / "corpus"
    lines = (source / "metadata.csv").read_text("utf-8").splitlines()[140:200]
    names, texts = map(list, zip(*(line.split("|") for line in lines), strict=True))
    texts[3], texts[17] = texts[17], texts[3]
    write_lines(corpus, map("|".join, zip(names, texts, strict=True)))
    for clip in names:
        shutil.copyfile(source / f"wavs/{clip}.flac", corpus / f"{clip}.flac")

    def stop(_):
        raise InterruptedError

    monkeypatch.setattr(voice_scoring, "load", stop)
    with pytest.raises(InterruptedError):
        make_voice(corpus, tmp_path / "voice", overrides={"text.language": language})
    dump = Dump.open(tmp_path / "voice.work/dump")
    assert set(names) - {clip.id for clip in dump.clips} == {names[3], names[17]}
    assert names[3] in caplog.text
    assert all(clip.source_crc32 is not None for clip in dump.clips)
