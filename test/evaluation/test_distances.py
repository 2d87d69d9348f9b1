import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import RATE, speech

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import mel_frequencies
from tensorflow_tts.evaluation.distances import compare, warping_path
from tensorflow_tts.evaluation.word_errors import word_errors, words

FEATURES, TEXT = Features(sample_rate=RATE), "Several words in a row."
REAL = speech(TEXT, silence=0)


def test_the_warping_path_is_as_cheap_as_the_textbook_recursion_finds():
    costs = np.random.default_rng(0).random((31, 17))
    totals = {(-1, -1): 0.0}
    for (i, j), cost in np.ndenumerate(costs):
        sources = ((i - 1, j), (i, j - 1), (i - 1, j - 1))
        totals[i, j] = cost + min(totals.get(source, np.inf) for source in sources)
    rows, columns = warping_path(costs)
    assert costs[rows, columns].sum() == pytest.approx(totals[30, 16])
    assert set(zip(np.diff(rows), np.diff(columns), strict=True)) <= {(0, 1), (1, 0), (1, 1)}


def test_loudness_is_no_distance():
    found = compare(REAL / 4, REAL, FEATURES)
    assert found.distortion < 0.05 and found.pitch_error < 1 and found.duration_error == 0


def test_a_filter_distorts_by_the_deviation_of_its_gain_in_decibels():
    hiss, taps = np.random.default_rng(0).normal(0, 0.1, RATE).astype(np.float32), [1, -0.7]
    gains = np.abs(scipy.signal.freqz(taps, 1, mel_frequencies(FEATURES), fs=RATE)[1])
    filtered = scipy.signal.lfilter(taps, 1, hiss).astype(np.float32)
    wanted = np.std(20 * np.log10(gains))
    assert compare(filtered, hiss, FEATURES).distortion == pytest.approx(wanted, rel=0.05)


def test_pitch_and_pace_are_measured_apart():
    higher = compare(speech(TEXT, pitch=140 * 2 ** (3 / 12), silence=0), REAL, FEATURES)
    slower = compare(speech(TEXT, letter_seconds=0.09, silence=0), REAL, FEATURES)
    assert higher.pitch_error == pytest.approx(300, abs=20) and higher.duration_error < 0.02
    assert slower.duration_error == pytest.approx(0.5, abs=0.05) and slower.pitch_error < 100


def test_word_errors_count_changes_additions_and_losses():
    said = words("It’s a well-known fact, isn't it?")
    assert said == ["it's", "a", "well", "known", "fact", "isn't", "it"]
    assert word_errors(said, words("so its a well known fact it")) == 3


@given(*[st.lists(st.sampled_from("abc"), max_size=6)] * 3)
def test_word_errors_are_a_distance(a, b, c):
    assert word_errors(a, b) == word_errors(b, a) <= word_errors(a, c) + word_errors(c, b)
    assert (word_errors(a, b) == 0) == (a == b)
