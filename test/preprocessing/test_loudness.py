"""Evening out loudness, removing noise, and taking clips out of a dump."""

import json

import numpy as np
import pytest
import soundfile
from support.corpora import make_corpus, write_audio

from tensorflow_tts import InputError
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.preprocessing.dropping import drop_clips
from tensorflow_tts.store.voice_record import clip_checksums


@pytest.fixture
def corpus(tmp_path):
    """One sentence at three levels."""
    folder = make_corpus(tmp_path / "corpus", ["Nobody came."] * 3)
    for path, gain in zip(sorted(folder.glob("wavs/*")), (1.5, 0.4, 0.1), strict=True):
        write_audio(path, gain * soundfile.read(path)[0])
    return folder


def levels(dump):
    return [20 * np.log10(dump.load(clip, "audio").std()) for clip in dump.clips]


@pytest.mark.parametrize("padding", ["same", "center"])
def test_clips_get_one_level_and_a_voice_still_knows_them(corpus, tmp_path, padding):
    settings = {"features.padding": padding}
    plain = preprocess(corpus, tmp_path / "dump", overrides=settings)
    known, manifest = clip_checksums(plain), (plain.path / "manifest.jsonl").read_text()
    assert np.ptp(levels(plain)) == pytest.approx(20 * np.log10(15), abs=0.1)
    assert len(json.loads(manifest.splitlines()[0])) == 6

    even = preprocess(corpus, plain.path, overrides=settings | {"loudness.enabled": True})
    assert np.ptp(levels(even)) < 0.1 and levels(even)[0] == pytest.approx(-24, abs=1.5)
    assert np.ptp([even.load(clip, "energy").mean() for clip in even.clips]) < 0.1
    assert clip_checksums(even) == known


def test_denoised_clips_have_quieter_pauses_and_a_voice_still_knows_them(corpus, tmp_path):
    for path in corpus.glob("wavs/*"):
        audio = np.pad(soundfile.read(path)[0], 8000)
        write_audio(path, audio + np.random.default_rng(0).normal(0, audio.std() / 20, len(audio)))
    settings = {"trim.enabled": False}
    plain = preprocess(corpus, tmp_path / "a", overrides=settings)
    clean = preprocess(corpus, tmp_path / "b", overrides=settings | {"denoise.enabled": True})
    before, after = (dump.load(dump.clips[0], "audio")[:4000].std() for dump in (plain, clean))
    assert after < before / 4
    assert clip_checksums(clean) == clip_checksums(plain)


def test_a_level_above_full_scale_is_refused(corpus, tmp_path):
    with pytest.raises(InputError, match="between -60 and 0"):
        preprocess(corpus, tmp_path / "dump", overrides={"loudness.level_db": 23})


def test_dropping_a_clip_gives_the_dump_of_a_corpus_without_it(corpus, tmp_path):
    def files(dump):
        found = (path for path in dump.path.rglob("[!.]*") if path.is_file())
        return {path.relative_to(dump.path): path.read_bytes() for path in found}

    settings = {"valid_fraction": 0}
    dropped = drop_clips(preprocess(corpus, tmp_path / "a", overrides=settings), {"clip002"})
    without = preprocess(corpus, tmp_path / "b", overrides=settings | {"corpus.limit": 2})
    assert files(dropped) == files(without)
    assert len(preprocess(corpus, dropped.path, overrides=settings).clips) == 3
