"""The contract that every architecture keeps outside training."""

from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest
import safetensors.numpy
import tensorflow as tf
from support.marks import only_usual_cases
from support.models import (
    END_TO_END,
    FEATURES,
    READ_TEXT,
    SETTINGS,
    VOCODERS,
    frames_of,
    lively_model,
    sound_of,
    tiny_model,
)
from support.tacotron import CAPACITRON, STYLE_TOKENS

from tensorflow_tts import Voice
from tensorflow_tts.core.errors import StoredError, VoiceError
from tensorflow_tts.layers.base import Layer
from tensorflow_tts.modeling.folder import load_model, save_model
from tensorflow_tts.modeling.weights import assign_weights, named_weights
from tensorflow_tts.synthesis.mastering import master
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.symbols import SymbolTable

VARIANTS = [(name, {}) for name in READ_TEXT] + [
    ("fastspeech2", {"pitch_level": "token", "decoder.channels": 12, "postnet.layers": 2}),
    ("tacotron2", STYLE_TOKENS),
    ("tacotron2", CAPACITRON),
    ("tacotron", STYLE_TOKENS),
]
IDS = np.int32([[1, 20, 30, 3, 41, 52, 9, 5, 2], [1, 44, 17, 2, 0, 0, 0, 0, 0]])
MEL = np.random.default_rng(0).normal(-5, 1, (1, 41, FEATURES.bands)).astype(np.float32)


def speak(model, ids=IDS[:1], speaker=0, **controls):
    taken = {
        name: tf.fill([len(ids)], controls[name])
        for name in controls.keys() & model.controls.keys()
    }
    output = frames_of(model, tf.constant(ids), tf.fill([len(ids)], speaker), **taken)
    return {name: value.numpy() for name, value in output.items()}


def vocode(model, mel):
    frames = {"mel": mel, "f0": np.full(mel.shape[:2], 130, np.float32)}
    return model.infer(**{name: frames[name] for name in model.needs})["audio"].numpy()


@pytest.mark.parametrize(("architecture", "changes"), only_usual_cases(VARIANTS))
def test_padding_changes_nothing(architecture, changes):
    model = lively_model(architecture, changes=changes)
    batch, alone = speak(model, IDS, pitch=2.0), speak(model, IDS[1:, :4], pitch=2.0)
    assert set(model.speak(IDS[1:, :4], np.int32([0]))) == set(model.gives)
    assert alone["durations"].sum() == batch["durations"][1].sum() == alone["frames"].shape[1]
    # What sums up a sentence's rounding is for a decoder of one whole sentence, with no padding.
    for name in alone.keys() - model.tolerances.keys():
        value = alone[name]
        own = tuple(slice(size) for size in value.shape[1:])
        np.testing.assert_allclose(batch[name][1][own], value[0], 1e-5, 1e-5)


@pytest.mark.parametrize(("architecture", "changes"), only_usual_cases(VARIANTS))
def test_speaker_speed_and_pitch_have_their_effects(architecture, changes):
    model = lively_model(architecture, changes=changes)
    plain = speak(model)
    first, second = (sound_of(model, IDS[:1], np.int32([row])).ravel()[:180] for row in (0, 1))
    assert np.abs(first - second).max() > 0.01 * first.std()
    if "speed" in model.controls:
        assert np.abs(speak(model, speed=0.5)["durations"] - 2 * plain["durations"]).max() <= 1
    if "pitch" in model.controls:
        higher = speak(model, pitch=12.0)
        changed = "mel" if "mel" in plain else "f0"
        assert not np.allclose(higher[changed], plain[changed], atol=0.01)
        if "f0" in plain:
            np.testing.assert_allclose(higher["f0"], 2 * plain["f0"], rtol=1e-4)


def test_there_is_no_length_limit():
    mel = speak(lively_model("fastspeech"), speed=0.01)["mel"]
    assert mel.shape[1] > 2500 and np.isfinite(mel).all()


def test_padding_changes_neither_the_aligner_nor_batch_statistics():
    outputs = []
    for tokens, frames in ((4, 30), (9, 41)):
        model = lively_model("fastspeech", changes={"postnet.dropout": 0})
        ids, speaker, mel = tf.constant(IDS[1:, :tokens]), tf.constant([0]), MEL[:, :frames] + 5
        aligned = model.aligner(ids, tf.constant([4]), speaker, mel, tf.constant([30]))
        refined = model.postnet(mel, tf.sequence_mask([30], frames), training=True)
        outputs.append([aligned.durations[0, :4], aligned.loss, aligned.score, refined[0, :30]])
    for tight, padded in zip(*outputs, strict=True):
        np.testing.assert_allclose(tight, padded, atol=1e-5)


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [(name, {}) for name in VOCODERS] + [("mb-melgan", {"stacks": 4, "stack_padding": "zeros"})],
)
def test_a_frame_changes_no_audio_beyond_the_declared_context(architecture, changes):
    model, changed = lively_model(architecture, changes=changes), MEL.copy()
    changed[0, 20] += 3
    before, after = (vocode(model, mel).reshape(41, -1) for mel in (MEL, changed))
    reach = np.abs(np.flatnonzero((before != after).any(1)) - 20).max()
    assert before.shape[1] == FEATURES.hop
    assert model.context_frames - 3 <= reach <= model.context_frames
    assert vocode(model, MEL[:, :1]).shape == (1, FEATURES.hop)


@pytest.mark.slow
@pytest.mark.parametrize("architecture", END_TO_END)
def test_an_end_to_end_model_streams_the_audio_that_it_makes_at_once(architecture, tmp_path):
    model, text = lively_model(architecture), "A sentence that is long enough for several chunks."
    save_model(model, tmp_path)
    voice = Voice.load(tmp_path)
    chunks, whole = list(voice.stream(text, speaker="bob")), voice.synthesize(text, speaker="bob")

    assert (len(chunks) > 1) == (model.context_frames is not None)
    np.testing.assert_allclose(np.concatenate([c.audio for c in chunks]), whole.audio, atol=1e-5)
    ids = SymbolTable(model.spec.symbols).encode(
        make_frontend(model.spec.text).pronounce(text).tokens
    )
    (audio,) = sound_of(model, np.int32([ids]), np.int32([1]))
    error = next(master([audio], len(audio), 8000)) - whole.audio
    if model.tolerances:
        # The decoder reads values that rounding moves further, such as angles near -pi and pi.
        assert np.median(np.abs(error)) < 1e-5 and error.std() < 0.1 * audio.std()
    else:
        np.testing.assert_allclose(error, 0, atol=1e-5)
    assert 0 <= whole.words[0].start < whole.words[-1].end <= len(audio) / 8000
    with pytest.raises(VoiceError, match="without a vocoder"):
        Voice.load(tmp_path, vocoder="griffin-lim")
    with pytest.raises(VoiceError, match="fits no other model"):
        Voice.load(vocoder=tmp_path)


@pytest.mark.parametrize(
    ("architecture", "changes"), only_usual_cases(VARIANTS + [(name, {}) for name in VOCODERS])
)
def test_saving_and_loading_keep_the_output(architecture, changes, tmp_path):
    model = lively_model(architecture, changes=changes)
    save_model(model, tmp_path)
    loaded = load_model(tmp_path)
    assert (loaded.settings, loaded.spec) == (model.settings, model.spec)
    first, second = (
        vocode(each, MEL) if architecture in VOCODERS else sound_of(each, IDS[:1], np.int32([0]))
        for each in (model, loaded)
    )
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("architecture", SETTINGS)
def test_weights_keep_the_names_under_which_users_have_stored_them(architecture):
    variants = [changes for name, changes in VARIANTS if name == architecture] or [{}]
    names = {
        name for each in variants for name in named_weights(tiny_model(architecture, None, each))
    }
    path = Path(__file__).parent / "weight_names" / f"{architecture}.txt"
    stored = set(path.read_text().splitlines())
    assert stored <= names, (
        f"Stored models have {sorted(stored - names)}, which the code no longer does. If you "
        'renamed an attribute, give its class `stored_names = {"new_attribute": "stored name"}`.'
    )
    assert names <= stored, f"Add {sorted(names - stored)} to {path}."


def test_a_renamed_attribute_still_loads_under_its_declared_name(tmp_path):
    model = lively_model("melgan")
    save_model(model, tmp_path)
    stored = safetensors.numpy.load_file(tmp_path / "model.safetensors")

    class Renamed(Layer):
        stored_names = MappingProxyType({"input_conv": "first"})

        def __init__(self, layer):
            super().__init__()
            self.input_conv = layer

    class Extended(Renamed):
        stored_names = MappingProxyType({"output_conv": "last"})

        def __init__(self, first, last):
            super().__init__(first)
            self.output_conv = last

    class Clashing(Extended):
        stored_names = MappingProxyType({"output_conv": "first"})

    fresh = tiny_model("melgan", seed=1)
    values = {name: value for name, value in stored.items() if name.startswith(("first/", "last/"))}
    assign_weights(named_weights(Extended(fresh.first, fresh.last)), values, "test")
    np.testing.assert_array_equal(fresh.first.bias, model.first.bias)
    np.testing.assert_array_equal(fresh.last.bias, model.last.bias)
    with pytest.raises(TypeError, match="same stored name"):
        named_weights(Clashing(fresh.first, fresh.last))


def test_weights_that_are_cut_short_or_do_not_fit_are_refused(tmp_path):
    save_model(tiny_model("melgan"), tmp_path)
    path = tmp_path / "model.safetensors"
    weights = safetensors.numpy.load(path.read_bytes())
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(StoredError, match="Cannot read"):
        load_model(tmp_path)
    del weights["first/bias"]
    safetensors.numpy.save_file(weights | {"last/bias": np.zeros(3, np.float32)}, path)
    with pytest.raises(StoredError, match=r"first/bias is missing, last/bias has shape \(3,\)"):
        load_model(tmp_path)
