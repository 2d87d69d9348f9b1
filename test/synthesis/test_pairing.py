"""An acoustic model and a vocoder together, and each without the other."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support.backends import FEATURES as SMALL
from support.backends import HoldVocoder, IdAcoustic
from support.corpora import speech, write_audio
from support.models import FEATURES, lively_model, tiny_spec

from tensorflow_tts import InputError, Voice
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.synthesis.resynthesis import resynthesize

SCRIPT = Path(__file__).parents[2] / "examples" / "vocoder_alone" / "resynthesize.py"
MEL = np.random.default_rng(0).normal(-5, 1.5, (30, SMALL.bands))


def test_every_differing_value_is_shown():
    changes = {"sample_rate": 16000, "fft_size": 128, "hop": 32, "window": 96, "bands": 9}
    changes |= {"fmin": 20.0, "fmax": 3000.0, "padding": "center"}
    with pytest.raises(InputError) as refusal:
        Voice(IdAcoustic(), HoldVocoder(features=replace(SMALL, **changes)))
    for key, value in changes.items():
        assert f"{key} is {value} for the vocoder and {getattr(SMALL, key)}" in str(refusal.value)


def test_statistics_and_log_base_are_converted_exactly():
    plain = tiny_spec()
    statistics = replace(plain.statistics, mel_mean=(-2.0,) * 20, mel_std=(0.7,) * 20)
    other = replace(plain, features=replace(FEATURES, log_base="10"), statistics=statistics)
    acoustic, vocoder = lively_model("fastspeech", plain), lively_model("melgan", other)
    own = np.random.default_rng(0).normal(size=(1, 9, 20)).astype(np.float32)
    magnitudes = np.exp(own * plain.statistics.mel_std + plain.statistics.mel_mean)
    wanted = vocoder(np.float32((np.log10(magnitudes) + 2) / 0.7))["audio"]
    found = vocoder.infer(acoustic.denormalize_mel(own))["audio"]
    np.testing.assert_allclose(found, wanted, atol=1e-5)
    Voice(IdAcoustic(), HoldVocoder(features=replace(SMALL, log_base="10")))


@pytest.mark.parametrize(
    ("mel", "message"),
    [
        (MEL.T, r"takes \[frames, 8\]. Its axes are swapped"),
        (MEL[:0], "one frame or more"),
        (MEL * np.nan, "finite"),
        (np.array([{}]), "Cannot read"),
    ],
)
def test_what_is_no_spectrogram_is_refused(mel, message, tmp_path):
    np.save(tmp_path / "mel.npy", mel)
    with pytest.raises(InputError, match=message):
        resynthesize(HoldVocoder(), tmp_path / "mel.npy")


@pytest.mark.parametrize(
    ("mel", "odd"), [(MEL, False), (MEL + 5, True), (np.exp(MEL), True), (8.7 * MEL, True)]
)
def test_an_implausible_range_gets_a_warning(mel, odd, tmp_path, caplog):
    np.save(tmp_path / "mel.npy", mel)
    resynthesize(HoldVocoder(), str(tmp_path / "mel.npy"))
    assert ("expects natural logarithms" in caplog.text) == odd


def test_each_model_can_be_heard_without_the_other(tmp_path, monkeypatch):
    vocoder, audio = lively_model("hifigan"), speech("Hello there.", FEATURES.sample_rate)
    save_model(vocoder, tmp_path / "voice" / "vocoder")
    clip = write_audio(tmp_path / "clip.wav", audio, FEATURES.sample_rate)
    words = [SCRIPT, tmp_path / "voice", clip, "--out-dir", tmp_path / "out"]
    monkeypatch.setattr(sys, "argv", list(map(str, words)))
    runpy.run_path(str(SCRIPT), run_name="__main__")
    wanted = vocoder.infer(log_mel(audio, FEATURES)[None])["audio"][0]
    np.testing.assert_allclose(
        soundfile.read(tmp_path / "out/clip-vocoded.wav")[0], wanted, 0, 1e-4
    )

    save_model(lively_model("fastspeech"), tmp_path / "voice" / "acoustic")
    assert Voice.load(tmp_path / "voice", vocoder="griffin-lim").synthesize("Hi.").audio.any()


def test_the_script_replaces_no_recording(tmp_path, monkeypatch, capsys):
    soundfile.write(tmp_path / "clip-vocoded.wav", np.zeros(800), 8000)
    words = [SCRIPT, "bundled", tmp_path / "clip.wav", "--out-dir", tmp_path]
    monkeypatch.setattr(sys, "argv", list(map(str, words)))
    with pytest.raises(SystemExit, match="2"):
        runpy.run_path(str(SCRIPT), run_name="__main__")
    assert "did not write" in capsys.readouterr().err
