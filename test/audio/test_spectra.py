import subprocess
import sys

import numpy as np
import pytest
import soundfile
from librosa import filters, stft
from librosa import mel_frequencies as librosa_frequencies

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import (
    log_mel,
    magnitudes,
    mel_filters,
    mel_frequencies,
    to_energy,
)
from tensorflow_tts.core.errors import SettingsError

OLD = Features(fmin=80, fmax=7600, padding="center", log_base="10", floor=1e-10)
DEFINITIONS = [
    Features(),
    OLD,
    Features(sample_rate=16000, bands=64),
    Features(sample_rate=24000, fft_size=2048, hop=300, window=1200, fmin=1200, fmax=12000),
    Features(sample_rate=8000, fft_size=400, hop=125, window=301, bands=20, fmax=900),
]


def recording(shared, name):
    return soundfile.read(shared / f"data/ljspeech_32/wavs/{name}.wav", dtype="float32")[0]


def test_default_mel_is_the_official_hifigans(shared):
    expected = np.load(shared / "data/hifigan_lj_v2/expected.npz")["mel"]
    mel = log_mel(recording(shared, "LJ001-0002"), Features())
    np.testing.assert_allclose(mel, expected, atol=1e-3)


@pytest.mark.parametrize("name", ["LJ001-0002", "LJ001-0006", "LJ001-0008"])
def test_old_definition_gives_the_old_projects_mel(shared, name):
    expected = np.load(shared / f"legacy/dump/train/raw-feats/{name}-raw-feats.npy")
    np.testing.assert_allclose(log_mel(recording(shared, name), OLD), expected, atol=1e-3)


@pytest.mark.parametrize("features", DEFINITIONS)
def test_features_match_librosa(features):
    size, hop = features.fft_size, features.hop
    audio = np.random.default_rng(0).normal(0, 0.1, 70 * hop + 17).astype(np.float32)
    centred = features.padding == "center"
    padded = audio if centred else np.pad(audio, (size - hop) // 2, mode="reflect")
    framing = {"n_fft": size, "hop_length": hop, "win_length": features.window}
    spectra = np.abs(stft(padded, **framing, center=centred, pad_mode="reflect")).T
    edges = {"fmin": features.fmin, "fmax": features.fmax}
    bank = filters.mel(sr=features.sample_rate, n_fft=size, n_mels=features.bands, **edges)

    mel = log_mel(audio, features)
    assert mel.dtype == np.float32
    assert mel.shape == (70 + centred, features.bands)
    np.testing.assert_allclose(mel * features.to_natural_log, np.log(spectra @ bank.T), atol=1e-3)
    energy = to_energy(magnitudes(audio, features))
    np.testing.assert_allclose(energy, np.linalg.norm(spectra, axis=1), rtol=1e-4)
    centres = librosa_frequencies(features.bands + 2, **edges)[1:-1]
    np.testing.assert_allclose(mel_frequencies(features), centres, rtol=1e-5)


@pytest.mark.parametrize("samples", [0, 1, 255, 256, 300, 5000])
def test_silence_of_any_length_lies_on_the_floor(samples):
    mel = log_mel(np.zeros(samples, np.float32), Features())
    np.testing.assert_allclose(mel, np.full((samples // 256, 80), np.log(1e-5)), rtol=1e-6)


@pytest.mark.parametrize("bands", [400, 10**9])
def test_empty_bands_are_refused(bands):
    with pytest.raises(SettingsError, match=r"empty.*features\.bands"):
        mel_filters(Features(bands=bands))


def test_synthesis_needs_no_audio_library():
    code = (
        "import sys, tensorflow_tts.audio.griffin_lim;"
        "sys.exit(bool({'scipy', 'librosa', 'soxr', 'soundfile'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
