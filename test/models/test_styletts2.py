"""What is particular to StyleTTS 2: its signal processing, styles, timing, exports and tuning."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.signal
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from support.models import SETTINGS, lively_model
from support.training import checkpoint, metrics, tiny_config

from tensorflow_tts import Voice
from tensorflow_tts.export import export
from tensorflow_tts.modeling.folder import load_model, save_model
from tensorflow_tts.models.styletts2.adain import Doubling
from tensorflow_tts.models.styletts2.early_timing import EarlyTiming
from tensorflow_tts.models.styletts2.source import HarmonicSource, inverse_stft
from tensorflow_tts.models.styletts2.targets import recorded_curves
from tensorflow_tts.models.styletts2.winograd import winograd_convolve
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.model import DataSpec
from tensorflow_tts.trainers import train

SOURCE_FILTER = {"generator": None, "source_filter": SETTINGS["source-filter"]}
LIKE_KOKORO = {"style_encoder": None, "voicing": False, "style_lengths": 9, "lead_frames": 2}


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize(("width", "dilation", "length"), [(7, 1, 8), (11, 3, 25), (5, 5, 1)])
def test_winograd_gives_the_direct_convolution(width, dilation, length):
    values, kernel = normal(2, length, 3), normal(width, 3, 4)
    found = winograd_convolve(tf.constant(values), kernel, dilation, -length % (4 * dilation))
    reach = dilation * (width // 2)
    padded = np.pad(values, [(0, 0), (reach, reach), (0, 0)])
    direct = sum(padded[:, n * dilation :][:, :length] @ taps for n, taps in enumerate(kernel))
    np.testing.assert_allclose(found, direct, atol=1e-4)


def test_doubling_is_a_transposed_convolution_cut_on_the_left():
    layer, values = Doubling(1), normal(1, 6, 1)
    layer.kernel.assign(normal(3, 1))
    whole = scipy.signal.upfirdn(layer.kernel.numpy().ravel(), values.ravel(), up=2)
    np.testing.assert_allclose(layer(values).numpy().ravel(), whole[1:], atol=1e-6)


def test_the_source_is_the_stft_of_sines_whose_phase_is_interpolated():
    source, f0 = HarmonicSource(3, 30, 5, 8000), np.float32([[0, 110, 130, 250, -2, 90]])
    phases = 30 * np.cumsum(np.outer(f0, [1, 2, 3]) / 8000 % 1, 0)
    times = (np.arange(180) + 0.5) / 30 - 0.5
    sines = np.sin(2 * np.pi * np.stack([np.interp(times, range(6), p) for p in phases.T], 1))
    signal = np.tanh(0.1 * np.repeat(f0[0] > 10, 30) * (sines @ source.mix.numpy())[:, 0])
    spectra = 10 * scipy.signal.stft(signal, nperseg=20, noverlap=15, boundary="even")[2].T

    magnitude, angle = np.split(source.polar(source(f0)).numpy(), 2, -1)
    np.testing.assert_allclose((magnitude * np.exp(1j * angle))[0], spectra, atol=2e-4)
    assert (angle[..., [0, -1]] >= 0).all() and (angle[..., 0] > 3).any()
    # Only at the ends do fewer than four windows overlap.
    rebuilt = inverse_stft(magnitude, angle, 5)[0]
    np.testing.assert_allclose(rebuilt[5:-5], 1.5 * signal[5:-5], atol=1e-4)


def test_recorded_pitch_is_never_interpolated_into_an_unvoiced_frame():
    f0 = tf.constant([[0.0, 100, 120, 0]])
    curves = recorded_curves(f0, tf.zeros_like(f0), f0 >= 0)
    assert curves.f0.numpy().tolist() == [[0, 0, 100, 105, 115, 120, 0, 0]]
    assert np.isfinite(curves.energy).all()


def test_heard_timing_is_early_and_gives_the_pause_to_the_punctuation():
    timing = EarlyTiming(2, ["<pad>", "a", "."])
    ids, own = np.int32([[0, 1, 1, 2, 0]]), np.int32([[15, 2, 13, 7, 1]])
    heard = timing.heard(own, ids).numpy()
    assert heard.tolist() == [[13, 2, 3, 17, 3]]
    assert np.abs(timing.planned(heard, ids) - own).max() <= 1


def test_moved_boundaries_keep_the_total_and_a_frame_for_each_token():
    random, timing = np.random.default_rng(0), EarlyTiming(3, ["<pad>", "a", "."])
    valid = np.arange(8) < random.integers(1, 9, (300, 1))
    durations = np.int32(random.choice([1, 1, 2, 15], (300, 8)) * valid)
    ids = np.int32(random.integers(0, 3, (300, 8)) * valid)
    for moved in (timing.heard(durations, ids).numpy(), timing.planned(durations, ids).numpy()):
        assert (moved.sum(1) == durations.sum(1)).all()
        assert (moved[valid] > 0).all() and not moved[~valid].any()


def test_a_style_follows_the_length_of_the_sentence_and_the_shares_of_a_blend():
    styles = lively_model("styletts2", changes=LIKE_KOKORO).speakers
    rows = styles.by_length.rows.numpy().reshape(2, 9, -1) + styles.table.rows.numpy()[:, None]
    found = styles(np.int32([0, 1, 1]), np.int32([4, 0, 50]))
    np.testing.assert_allclose(found, rows[[0, 1, 1], [3, 0, 8]], atol=1e-6)
    blended = styles(np.int32([1]), np.int32([4]), np.float32([[0.3, 0.7]]))
    np.testing.assert_allclose(blended[0], [0.3, 0.7] @ rows[:, 3], atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "options"),
    [
        ({"generator.kernels": [7], "decoder.output_channels": 256}, {}),
        (LIKE_KOKORO, {"quantize": "int8"}),
        ({}, {"format": "savedmodel"}),
        (SOURCE_FILTER, {}),
    ],
)
def test_an_export_takes_blends_and_references(changes, options, tmp_path):
    model, out, text = lively_model("styletts2", changes=changes), tmp_path / "out", "Go on."
    save_model(model, tmp_path)
    export(tmp_path, out, **options)
    voice = Voice.load(out)

    def differ(first, second):
        one, other = (voice.synthesize(text, **each).audio for each in (first, second))
        return len(one) != len(other) or not np.allclose(one, other, atol=1e-3 * one.std())

    assert not differ({"speaker": "bob"}, {"speaker": "ann:0,bob:1"})
    assert differ({"speaker": "ann"}, {"speaker": "ann:1,bob:1"})
    if model.style_encoder is not None:
        voice.synthesize(text).save(tmp_path / "reference.wav")
        assert differ({}, {"style": tmp_path / "reference.wav"})
    if model.generator is not None and "format" not in options:
        # One shape that is computed at run time would keep the generator out of XNNPACK's arena.
        details = Interpreter(str(out / "decoder.tflite"))._get_ops_details()
        operations = {each["op_name"] for each in details}
        assert "SHAPE" not in operations
        assert ("DEPTHWISE_CONV_2D" in operations) == ("generator.kernels" in changes)


@pytest.mark.slow
def test_the_source_filter_variant_learns_its_mel_and_its_audio(dump, tmp_path):
    changes = {f"model.{key}": value for key, value in SOURCE_FILTER.items()}
    changes["train.discriminator_start"] = 100
    train(tiny_config(tmp_path, "styletts2", changes), dump, tmp_path / "run", steps=40)
    for name in ("decoder_mel", "mel"):
        losses = [line[name] for line in metrics(tmp_path / "run")]
        assert np.mean(losses[-6:]) < 0.9 * np.mean(losses[:6])


@pytest.mark.slow
def test_kokoros_tuning_starts_from_the_nearest_voice_and_holds_the_decoder(dump, tmp_path):
    spec = DataSpec.of(Dump.open(dump))
    spec = replace(spec, speakers=("ann", "bob", "eve"), symbols=spec.symbols[:-7])
    base = lively_model("styletts2", spec, LIKE_KOKORO)
    # The styles of all but bob make the generator so loud that no recording is near them.
    rows = base.speakers.table.rows.numpy()
    rows[[0, 2], :4] = [[300], [-300]]
    base.speakers.table.rows.assign(rows)
    save_model(base, tmp_path / "base")
    train(
        tmp_path / "base", dump, tmp_path / "run", steps=3, overrides={"train.keep_checkpoints": 2}
    )

    first, last = (checkpoint(tmp_path / "run", step) for step in (0, 3))
    new = load_model(tmp_path / "run" / "model").spec.speakers.index("low")
    for table in ("model/speakers/table/rows", "model/speakers/by_length/rows"):
        np.testing.assert_array_equal(first[table][new], first[table][1])
        np.testing.assert_array_equal(first[table][:3], last[table][:3])
    changed = {name for name in first if not np.array_equal(first[name], last[name])}
    learned = {name.split("/")[1] for name in changed if name.startswith("model/")}
    assert learned == {"speakers", "predictor", "aligner", "encoder", "albert"}
    assert {name for name in changed if name.startswith(("model/encoder", "model/albert"))} == {
        "model/encoder/symbols/rows",
        "model/albert/symbols/rows",
    }
