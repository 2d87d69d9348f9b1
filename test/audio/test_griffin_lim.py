import numpy as np
import pytest
from support.corpora import speech

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.griffin_lim import griffin_lim
from tensorflow_tts.audio.spectra import log_mel

DEFINITIONS = [
    Features(),
    Features(fmin=80, fmax=7600, padding="center", log_base="10", floor=1e-10),
    Features(sample_rate=24000, fft_size=2048, hop=300, window=1200, bands=64),
]


@pytest.mark.parametrize("features", DEFINITIONS)
def test_the_audio_has_the_mel_that_was_asked_for(features):
    mel = log_mel(speech("Fresh bread.", features.sample_rate), features)
    audio = griffin_lim(mel * features.to_natural_log, features)
    wanted, found = (
        np.exp(frames[: len(mel)] * features.to_natural_log)
        for frames in (mel, log_mel(audio, features))
    )
    assert np.linalg.norm(found - wanted) < 0.1 * np.linalg.norm(wanted)


@pytest.mark.parametrize("features", [*DEFINITIONS, Features(hop=1024, padding="center")])
@pytest.mark.parametrize("frames", [0, 1, 2, 7])
def test_any_number_of_frames_gives_the_exact_length(features, frames):
    audio = griffin_lim(np.full((frames, features.bands), -4.0), features)
    assert audio.shape == (frames * features.hop,)
    assert audio.dtype == np.float32
    assert np.isfinite(audio).all()


def test_the_seed_alone_decides_the_result():
    mel = log_mel(speech("Yes."), Features())
    first, again, other = (griffin_lim(mel, Features(), seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.filterwarnings("error")
def test_the_output_of_an_untrained_model_gives_finite_audio():
    mel = np.random.default_rng(0).normal(0, 100, (20, 80))
    mel[3], mel[5], mel[7] = np.nan, np.inf, -np.inf
    assert np.isfinite(griffin_lim(mel, Features())).all()
