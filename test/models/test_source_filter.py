import numpy as np
import pytest
import scipy.signal
import tensorflow as tf
from support.corpora import speech
from support.models import FEATURES, lively_model, tiny_model

from tensorflow_tts.audio.pitch import track_pitch
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.models.source_filter.filtering import FilterBank
from tensorflow_tts.synthesis.resynthesis import analyse
from tensorflow_tts.synthesis.vocoding import vocode

AUDIO = speech("Some more words to say.", FEATURES.sample_rate, pitch=150)


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("block", [32, 75])
def test_a_steady_filter_equals_the_recursive_one_with_its_gains(block, portable):
    bank, poles = FilterBank(block, 300, 8000), [1, -1.1, 0.64]
    signal = np.random.default_rng(0).normal(size=(1, 10 * block)).astype(np.float32)
    signal[:, :block] = 0
    gains = np.log(np.abs(scipy.signal.freqz(1, poles, bank.frequencies, fs=8000)[1]))
    spectrum = bank.minimum_phase(signal, tf.constant(np.tile(gains, [10, 1]), tf.float32))
    found = bank.join(*spectrum, tf.shape(signal), portable=portable).numpy()
    wanted = scipy.signal.lfilter([1], poles, signal)
    np.testing.assert_allclose(found[:, :-block], wanted[:, :-block], atol=0.02)


def test_untrained_it_already_has_the_pitch_and_the_level_of_its_input():
    vocoder = KerasBackend(tiny_model("source-filter", changes={"points": 40}))
    frames = analyse(vocoder, AUDIO)
    made = np.concatenate(list(vocode(vocoder, frames, 0, low_latency=False)))
    pitch = track_pitch(made, FEATURES)
    both = (pitch > 0) & (frames["f0"] > 0)
    assert both.sum() > 0.9 * np.count_nonzero(frames["f0"])
    assert np.median(np.abs(pitch[both] / frames["f0"][both] - 1)) < 0.01
    assert abs(np.median((log_mel(made, FEATURES) - frames["mel"])[both])) < 0.5


def test_s10_streamed_chunks_join_to_the_one_shot_audio():
    vocoder = KerasBackend(lively_model("source-filter"))
    frames = analyse(vocoder, AUDIO)
    chunks, (whole,) = (
        list(vocode(vocoder, frames, 3, low_latency)) for low_latency in (True, False)
    )
    assert len(chunks) > 2
    np.testing.assert_allclose(np.concatenate(chunks), whole, atol=1e-5)
