"""The first Tacotron's linear spectrogram."""

from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from support.corpora import speech
from support.models import FEATURES, tiny_model, tiny_spec
from support.voices import exported_voice

from tensorflow_tts import Voice
from tensorflow_tts.audio.griffin_lim import griffin_lim
from tensorflow_tts.audio.spectra import log_mel, magnitudes
from tensorflow_tts.models.tacotron.trainer import log_magnitudes
from tensorflow_tts.synthesis import vocoding

AUDIO = speech("Fresh bread.", FEATURES.sample_rate)[: 60 * FEATURES.hop].astype(np.float32)


@pytest.mark.parametrize("features", [FEATURES, replace(FEATURES, padding="center", window=200)])
def test_the_target_is_the_spectrum_that_the_mel_was_made_from(features):
    found = np.exp(log_magnitudes(tf.constant(AUDIO[None]), features)[0])
    assert len(found) == 60
    np.testing.assert_allclose(found[2:-2], magnitudes(AUDIO, features)[2:58], atol=2e-4)


@pytest.mark.parametrize("log_base", ["e", "10"])
def test_an_untrained_post_net_gives_the_level_of_the_mel(log_base):
    model = tiny_model("tacotron", tiny_spec(features=replace(FEATURES, log_base=log_base)))
    noise = np.random.default_rng(0).normal(0, 0.1, 8000).astype(np.float32)
    mel = model.normalize_mel(tf.constant(log_mel(noise, FEATURES)[None]))
    linear = model.apply_postnet(mel, tf.constant([mel.shape[1]]))["linear"]
    assert np.exp(linear).mean() == pytest.approx(magnitudes(noise, FEATURES).mean(), rel=0.05)


def test_griffin_lim_follows_a_linear_spectrogram_more_closely_than_a_mel():
    wanted, mel = magnitudes(AUDIO, FEATURES), log_mel(AUDIO, FEATURES)
    coarse, fine = (
        np.linalg.norm(magnitudes(griffin_lim(mel, FEATURES, linear=each), FEATURES) - wanted)
        for each in (None, np.log(wanted))
    )
    assert fine < 0.6 * coarse and fine < 0.2 * np.linalg.norm(wanted)


@pytest.mark.slow
def test_a_voice_without_a_vocoder_speaks_from_it(monkeypatch):
    given = []

    def watched(mel, features, **options):
        given.append((len(mel), options["linear"].shape))
        return griffin_lim(mel, features, **options)

    monkeypatch.setattr(vocoding, "griffin_lim", watched)
    Voice.load(exported_voice("tacotron"), vocoder="griffin-lim").synthesize("Hello there.")
    assert given and all(shape == (count, FEATURES.fft_size // 2 + 1) for count, shape in given)
