"""Reading a blend of speakers, and what it becomes for each kind of model."""

import numpy as np
import pytest
from support.models import FEATURES, tiny_spec
from support.voices import backend

from tensorflow_tts.core.errors import VoiceError
from tensorflow_tts.core.speakers import speaker_inputs
from tensorflow_tts.synthesis.blends import speaker_shares
from tensorflow_tts.synthesis.options import SynthesisOptions

SPEAKERS = ("ann", "bob", "Doe, J.", "p:1")


def choose(spec, speaker):
    return SynthesisOptions.choose(spec, FEATURES, speaker=speaker)


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("bob:0.6,ann:0.4", {"bob": 0.6, "ann": 0.4}),
        (" ann : 30 , bob:10", {"ann": 0.75, "bob": 0.25}),
        ("ann,bob", {"ann": 0.5, "bob": 0.5}),
        ("ann,bob,ann:2", {"ann": 0.75, "bob": 0.25}),
        ("Doe, J.", {"Doe, J.": 1}),
        ("p:1,p:1:2,ann", {"p:1": 0.75, "ann": 0.25}),
    ],
)
def test_weights_become_shares_in_the_order_given(text, shares):
    found = speaker_shares(text, SPEAKERS)
    assert found == pytest.approx(shares) and list(found) == list(shares)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ann:0.5,bobb:0.5", "no speaker 'bobb'.*bob"),
        ("ann:-1,bob:2", "weight of ann is '-1'"),
        ("ann:nan", "weight of ann"),
        ("ann:,bob", "weight of ann"),
        ("ann:0,bob:0", "add up to 0"),
        ("ann:0,6,bob:0,4", "decimal point"),
    ],
)
def test_a_mistaken_blend_is_refused(text, message):
    with pytest.raises(VoiceError, match=message):
        speaker_shares(text, SPEAKERS)


def test_a_model_without_a_blend_input_refuses_one():
    options, info = choose(tiny_spec(), "bob:3,ann:1"), backend("fastspeech2").info
    assert options.speaker == 1 and options.blend.tolist() == [0.25, 0.75]
    with pytest.raises(VoiceError, match="cannot blend"):
        options.check_controls(info)
    choose(tiny_spec(), "bob:3").check_controls(info)


def test_a_voice_of_embeddings_blends_those():
    spec = tiny_spec(embedded=5)
    options = choose(spec, "bob:3,ann:1")
    ann, bob = speaker_inputs(spec.speakers, spec.speaker_embeddings)
    np.testing.assert_allclose(options.speaker, 0.25 * ann + 0.75 * bob, atol=1e-6)
    assert not options.blend.any()
