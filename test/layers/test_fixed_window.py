import numpy as np
import pytest
import tensorflow as tf
from support.models import VOCODERS, lively_model

from tensorflow_tts.layers.fixed_window import real_frames

VARIANTS = [(name, {}) for name in VOCODERS] + [
    ("source-filter", {"filter_span": 4, "mixed_phase": True, "creak": True}),
    ("parallel-wavegan", {"conditioning.interpolation": "linear"}),
]
SIZE = 9


@pytest.mark.parametrize(("architecture", "changes"), VARIANTS)
def test_a_padded_window_gives_the_audio_of_its_real_frames(architecture, changes):
    model, random = lively_model(architecture, changes=changes), np.random.default_rng(0)
    inputs = {
        name: np.float32(random.normal(size=[size or SIZE for size in spec.shape]))
        for name, spec in model.input_specs().items()
    }
    inputs["mel"] -= 5
    if "f0" in inputs:
        inputs["f0"] = np.float32([[0, 120, 130, 140, 150, 160, 0, 0, 0]])
    for length in (1, 5):
        wanted = model.infer(**{name: tf.constant(v[:, :length]) for name, v in inputs.items()})
        with real_frames(tf.constant([length]), SIZE):
            padded = {name: v * (np.indices(v.shape)[1] < length) for name, v in inputs.items()}
            found = model.infer(**{name: tf.constant(value) for name, value in padded.items()})
        samples = wanted["audio"].shape[1]
        np.testing.assert_allclose(found["audio"][:, :samples], wanted["audio"], atol=1e-5)
