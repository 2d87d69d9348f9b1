"""Tiny models of every architecture, with random weights."""

import keras
import numpy as np

from support.tacotron import TACOTRON, TACOTRON2
from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.registry import find_architecture
from tensorflow_tts.core.settings import from_dict, merge
from tensorflow_tts.core.speakers import pack
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.modeling.weights import named_weights
from tensorflow_tts.store.dump import Statistics
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings

FEATURES = Features(sample_rate=8000, fft_size=256, hop=64, window=256, bands=20, fmax=4000.0)

_STACK = {"layers": 1, "channels": 16, "inner_channels": 24, "heads": 2, "head_channels": 8}
_FASTSPEECH = {
    "encoder": _STACK,
    "decoder": _STACK,
    "predictor": {"layers": 1, "channels": 8},
    "postnet": {"layers": 2, "channels": 8},
    "aligner": {"channels": 8, "cepstra": 8},
}
# The `model` section of each architecture. Between them they use every kind of block.
SETTINGS = {
    "fastspeech": _FASTSPEECH,
    "fastspeech2": merge(
        _FASTSPEECH,
        {"decoder.block": "convolution", "postnet.layers": 0, "pitch_level": "frame"},
    ),
    "speedyspeech": {
        "encoder": {"layers": 1, "channels": 16},
        "decoder": {"layers": 1, "channels": 16, "dilations": [2]},
        "predictor": _FASTSPEECH["predictor"],
        "aligner": _FASTSPEECH["aligner"],
    },
    "glow-tts": {
        "prenet": _STACK,
        "encoder": _STACK,
        "predictor": _FASTSPEECH["predictor"],
        "flow": {"blocks": 1, "layers": 1, "channels": 16, "kernel": 3},
    },
    "vits": {
        "encoder": _STACK,
        "durations": {"splines": 1, "layers": 2, "channels": 8},
        "flow": {"blocks": 2, "layers": 1, "channels": 8, "kernel": 3},
        "posterior": {"layers": 2, "channels": 8},
        "decoder": {
            "channels": 16,
            "scales": [8, 8],
            "block_type": 2,
            "block_kernels": [3],
            "block_dilations": [[1]],
        },
        "latent_channels": 8,
        "speaker_channels": 6,
    },
    "styletts2": {
        "channels": 8,
        "style_channels": 4,
        "text_layers": 1,
        "predictor_layers": 1,
        "max_duration": 12,
        "albert": {
            "embedding_channels": 6,
            "channels": 8,
            "inner_channels": 8,
            "heads": 2,
            "passes": 1,
        },
        "decoder": {"channels": 12, "blocks": 2, "text_channels": 4, "output_channels": 16},
        "generator": {"scales": [4, 2], "kernels": [3], "dilations": [2], "source_kernels": [3, 3]},
        "style_encoder": {"channels": 8, "layers": 1},
        "aligner": _FASTSPEECH["aligner"],
    },
    "tacotron": TACOTRON,
    "tacotron2": TACOTRON2,
    "melgan": {"channels": 16, "scales": [8, 8], "stacks": 2},
    "mb-melgan": {"channels": 16, "scales": [4, 4], "stacks": 2, "weight_norm": True},
    "source-filter": {"network": _STACK | {"block": "convolution"}, "points": 12},
    "hifigan": {
        "channels": 16,
        "scales": [8, 8],
        "block_kernels": [3, 5],
        "block_dilations": [[1], [3]],
    },
    "parallel-wavegan": {
        "layers": 2,
        "stacks": 1,
        "channels": 8,
        "gate_channels": 12,
        "skip_channels": 10,
        "conditioning": {"channels": 6, "scales": [8, 8]},
    },
}
ACOUSTIC = ("fastspeech", "fastspeech2", "speedyspeech", "glow-tts", "tacotron", "tacotron2")
END_TO_END = ("vits", "styletts2")
READ_TEXT = ACOUSTIC + END_TO_END
VOCODERS = ("melgan", "mb-melgan", "source-filter", "hifigan", "parallel-wavegan")


def tiny_spec(*, features=FEATURES, speakers=("ann", "bob"), text=None, symbols=None, embedded=0):
    """Return a description of data, by default English from two speakers.

    `embedded` gives each of them a random embedding of that size.
    """
    text = text or TextSettings("english")
    statistics = Statistics(
        mel_mean=tuple(np.linspace(-4, -7, features.bands).tolist()),
        mel_std=tuple(np.linspace(1.5, 1, features.bands).tolist()),
        f0_mean=180.0,
        f0_std=40.0,
        energy_mean=20.0,
        energy_std=10.0,
    )
    random, symbols = np.random.default_rng(0), symbols or make_frontend(text).symbols
    embeddings = {name: pack(random.normal(size=embedded)) for name in speakers if embedded}
    return DataSpec(text, symbols, speakers, embeddings, features=features, statistics=statistics)


def tiny_settings(architecture, changes=None):
    """Return an architecture's tiny settings, with `changes` under dotted keys."""
    settings_class = find_architecture(architecture, "test").model_class().settings_class
    return from_dict(settings_class, merge(SETTINGS[architecture], changes or {}), "test")


def tiny_model(architecture, spec=None, changes=None, *, seed=0):
    """Return a model as training would start it."""
    keras.utils.set_random_seed(seed)
    model_class = find_architecture(architecture, "test").model_class()
    return model_class(tiny_settings(architecture, changes), spec or tiny_spec())


def lively_model(architecture, spec=None, changes=None, *, seed=0):
    """Return a model in which every weight matters, and whose tokens last a few frames."""
    model, random = tiny_model(architecture, spec, changes, seed=seed), np.random.default_rng(seed)
    for name, weight in named_weights(model).items():
        value = weight.numpy() + random.normal(0, 0.03, weight.shape)
        if name.startswith("duration_predictor/") and weight.shape[-1] == 1:
            value = np.full(weight.shape, 1.6) if name.endswith("bias") else 0.3 * value
        if name == "duration_predictor/affine/shift":
            value -= 1.2
        if name == "predictor/pitch/head/bias":
            value += 1.0
        weight.assign(value)
    return model


def frames_of(model, ids, speaker, **inputs):
    """Return the outputs of a model that reads text, with its mel or its latent as `frames`."""
    if model.role == "acoustic":
        output = model.speak(ids, speaker, **inputs)
        return output | {"frames": output["mel"]}
    output = model.encode(ids=ids, speaker=speaker, **model.with_defaults(ids, inputs))
    return output | {"frames": output["latent"]}


def sound_of(model, ids, speaker):
    """Return the mel or the audio that a model makes of tokens."""
    return model.speak(ids, speaker)["mel" if model.role == "acoustic" else "audio"].numpy()
