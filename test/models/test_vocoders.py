"""HiFi-GAN and Parallel WaveGAN against their definitions, written out in NumPy."""

import functools
import json

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from scipy.signal import correlate2d
from support.models import FEATURES, lively_model, tiny_model

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.export import export
from tensorflow_tts.layers.convolution import Upsample
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.modeling.discriminators import MultiPeriodSettings, PeriodDiscriminator
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.synthesis.vocoding import vocode

RANDOM = np.random.default_rng(0)
MEL = RANDOM.normal(size=(1, 61, FEATURES.bands)).astype(np.float32)
NOISE = RANDOM.normal(size=(1, 61, FEATURES.hop)).astype(np.float32)
HIFIGANS = [
    {},
    {"block_type": 2, "upsample_kernels": [8, 22], "block_dilations": [[1, 2], [2, 16]]},
    {"padding": "symmetric", "block_padding": "reflect", "bias": False, "bounded": False},
]
WAVEGANS = [
    {},
    {"layers": 8, "kernel": 5, "bias": False},
    {"conditioning": {"interpolation": "linear", "band_kernel": 3, "activation": "leaky_relu"}},
]


@functools.cache
def _build(architecture, changes):
    return lively_model(architecture, changes=json.loads(changes))


def shared_model(architecture, changes):
    """Build each variant once. No test here changes its weights."""
    return _build(architecture, json.dumps(changes))


def conv(layer, values, dilation=1, padding="zeros"):
    kernel = layer.kernel.numpy()
    reach = len(kernel) // 2 * dilation
    padded = np.pad(values, [(reach, reach), (0, 0)], padding.replace("zeros", "constant"))
    taps = (padded[index * dilation :][: len(values)] @ tap for index, tap in enumerate(kernel))
    return sum(taps) + (0 if layer.bias is None else layer.bias.numpy())


def transposed(layer, values, scale):
    kernel = layer.kernel.numpy()
    full = np.zeros(((len(values) - 1) * scale + len(kernel), kernel.shape[-1]))
    for step, vector in enumerate(values):
        full[step * scale :][: len(kernel)] += vector @ kernel
    return full[(len(kernel) - scale) // 2 :][: len(values) * scale] + layer.bias.numpy()


def leaky(values, slope):
    return np.where(values > 0, values, slope * values)


@pytest.mark.parametrize(("scale", "width"), [(4, 4), (4, 5), (5, 11), (2, 8), (3, 7)])
def test_a_transposed_convolution_of_any_width_equals_overlap_and_add(scale, width):
    layer = Upsample(FEATURES.bands, 2, scale, width)
    np.testing.assert_allclose(layer(MEL)[0], transposed(layer, MEL[0], scale), atol=1e-5)


@pytest.mark.parametrize("changes", HIFIGANS)
def test_hifigan_equals_its_definition(changes):
    model = shared_model("hifigan", changes)
    settings = model.settings
    values = conv(model.first, MEL[0], 1, settings.padding)
    for stage, scale in zip(model.stages, settings.scales, strict=True):
        start, results = transposed(stage.upsample, leaky(values, 0.1), scale), []
        for block, dilations in zip(stage.blocks, settings.block_dilations, strict=True):
            values = start
            for index, dilation in enumerate(dilations):
                step = conv(
                    block.dilated[index], leaky(values, 0.1), dilation, settings.block_padding
                )
                if settings.block_type == 1:
                    step = conv(block.plain[index], leaky(step, 0.1), 1, settings.block_padding)
                values = values + step
            results.append(values)
        values = np.mean(results, 0)
    audio = conv(model.last, leaky(values, 0.01), 1, settings.padding)[:, 0]
    wanted = np.tanh(audio) if settings.bounded else audio
    np.testing.assert_allclose(model(MEL)["audio"][0], wanted, atol=1e-5)


@pytest.mark.parametrize("changes", WAVEGANS)
def test_parallel_wavegan_equals_its_definition(changes):
    model = shared_model("parallel-wavegan", changes)
    settings, conditions = model.settings.conditioning, conv(model.conditioning.first, MEL[0])
    for stage, scale in zip(model.conditioning.stages, settings.scales, strict=True):
        places = (np.arange(len(conditions) * scale) + 0.5) / scale - 0.5
        places = places if settings.interpolation == "linear" else places.round()
        stretched = [np.interp(places, np.arange(len(row)), row) for row in conditions.T]
        conditions = correlate2d(np.transpose(stretched), stage.kernel.numpy(), "same")
        conditions = leaky(conditions, 0.2 if settings.activation == "leaky_relu" else 1)
    values, skips = conv(model.first, NOISE.reshape(-1, 1)), 0
    for index, block in enumerate(model.blocks):
        mixed = conv(block.dilated, values, 2**index) + conv(block.condition, conditions)
        signal, gate = np.split(mixed, 2, -1)
        gated = np.tanh(signal) / (1 + np.exp(-gate))
        skips += conv(block.skip, gated) / len(model.blocks) ** 0.5
        if block is not model.blocks[-1]:
            values = (values + conv(block.residual, gated)) / 2**0.5
    wanted = np.tanh(conv(model.last, leaky(conv(model.mix, leaky(skips, 0)), 0)))
    np.testing.assert_allclose(model(MEL, NOISE)["audio"][0], wanted[:, 0], atol=1e-5)


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [*(("hifigan", each) for each in HIFIGANS), *(("parallel-wavegan", each) for each in WAVEGANS)],
)
def test_the_declared_context_is_enough_and_not_wasteful(architecture, changes):
    model, changed = shared_model(architecture, changes), MEL.copy()
    changed[0, 30] += 3
    before, after = (model(mel)["audio"].numpy().reshape(61, -1) for mel in (MEL, changed))
    reach = np.abs(np.flatnonzero((before != after).any(1)) - 30).max()
    assert model.context_frames - 3 <= reach <= model.context_frames


def test_noise_is_fixed_by_default_and_fresh_in_training():
    model = shared_model("parallel-wavegan", {})
    np.testing.assert_array_equal(model.infer(MEL)["audio"], model.infer(MEL)["audio"])
    assert not np.allclose(*(model(MEL, training=True)["audio"] for _ in range(2)))


def test_streamed_noise_follows_the_seed_and_not_the_chunks():
    backend = KerasBackend(shared_model("parallel-wavegan", {}))
    chunks, whole, other = (
        list(vocode(backend, {"mel": MEL[0]}, seed, low_latency))
        for seed, low_latency in ((1, True), (1, False), (2, False))
    )
    assert (len(chunks), len(whole)) == (2, 1)
    np.testing.assert_allclose(np.concatenate(chunks), whole[0], atol=2e-6)
    assert np.abs(other[0] - whole[0]).max() > 1e-3


def test_parallel_wavegan_gives_the_same_audio_in_tflite(tmp_path):
    model = shared_model("parallel-wavegan", WAVEGANS[-1])
    save_model(model, tmp_path / "model")
    export(tmp_path / "model", tmp_path / "out")
    runner = Interpreter(str(tmp_path / "out" / "vocoder.tflite")).get_signature_runner()
    for frames in (61, 1):
        inputs = {"mel": MEL[:, :frames], "noise": NOISE[:, :frames]}
        wanted = model.infer(**inputs)["audio"]
        np.testing.assert_allclose(runner(**inputs)["audio"], wanted, atol=1e-5)


def test_a_period_discriminator_keeps_phases_and_clips_apart():
    discriminator = PeriodDiscriminator(MultiPeriodSettings(channels=(4,), strides=(2,)), period=3)
    audio = NOISE[0, :2, :, None]
    changed = audio.copy()
    changed[1, 2:30:3] += 1
    before, after = (discriminator(each)[-1].numpy().reshape(2, 3, -1) for each in (audio, changed))
    assert (before != after).any(-1).tolist() == [[False] * 3, [False, False, True]]


@pytest.mark.parametrize(
    ("architecture", "changes", "message"),
    [
        ("hifigan", {"scales": [8, 4]}, "multiply to 32, but the features have a hop of 64"),
        ("mb-melgan", {"scales": [2]}, r"\[2\] and model.subbands \(\d\) multiply to"),
        ("hifigan", {"upsample_kernels": [16]}, "one for each scale"),
        ("hifigan", {"upsample_kernels": [16, 4]}, "at least as large"),
        ("hifigan", {"block_kernels": [3]}, "one of each for every block"),
        ("hifigan", {"block_dilations": [[1], []]}, "above zero"),
        ("parallel-wavegan", {"conditioning.scales": [4]}, "multiply to 4"),
        ("parallel-wavegan", {"stacks": 3}, "multiple of stacks"),
        ("parallel-wavegan", {"gate_channels": 7}, "even"),
    ],
)
def test_contradictory_settings_are_refused(architecture, changes, message):
    with pytest.raises(SettingsError, match=message):
        tiny_model(architecture, changes=changes)
