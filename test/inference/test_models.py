"""`TFAutoModel` against what TensorFlowTTS 1.8 computed."""

import functools
import os
import shutil

import h5py
import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

from tensorflow_tts import InputError
from tensorflow_tts.inference import AutoConfig, AutoProcessor, TFAutoModel

NAMES = (
    *("tacotron2", "fastspeech", "fastspeech2", "fastspeech2_multispeaker"),
    *("melgan", "melgan_weight_norm", "mb_melgan", "hifigan", "parallel_wavegan"),
)


@pytest.fixture(scope="module")
def golden(shared):
    return shared / "legacy" / "checkpoints"


@pytest.fixture(scope="module")
def load(golden):
    @functools.cache
    def load(name):
        config = AutoConfig.from_pretrained(str(golden / name / "config.yml"))
        return TFAutoModel.from_pretrained(str(golden / name / "model.h5"), config, name=name)

    return load


@pytest.fixture(scope="module")
def cases(golden):
    def cases(name, prefix):
        """Return the arguments and results of each case whose name begins with `prefix`."""
        found = {}
        with np.load(golden / name / "expected.npz") as arrays:
            for key in arrays:
                case, side, argument = key.split("/")
                if case.startswith(prefix):
                    found.setdefault(case, ({}, {}))[side == "out"][argument] = arrays[key]
        assert found
        return list(found.values())

    return cases


def assert_matches(results, expected):
    results = results if isinstance(results, tuple | list) else [results]
    for result, (name, value) in zip(results, expected.items(), strict=True):
        result = np.asarray(result)
        assert (result.shape, result.dtype) == (value.shape, value.dtype), name
        np.testing.assert_allclose(result, value, 0, 1e-4, err_msg=name)


@pytest.mark.parametrize("name", NAMES)
def test_inference_matches_the_old_code(load, cases, name):
    for arguments, expected in cases(name, "inference"):
        expected.pop("subbands", None)
        assert_matches(load(name).inference(**arguments), expected)
    assert_matches(load(name).inference(*map(tf.constant, arguments.values())), expected)


@pytest.mark.parametrize("name", NAMES[1:4])
def test_forward_pass_matches_the_old_code(load, cases, name):
    for arguments, expected in cases(name, "teacher"):
        assert_matches(load(name)(**arguments, training=False, mel_gts=None), expected)
    arguments, expected = cases(name, "inference")[0]
    assert_matches(load(name)(list(arguments.values())), expected)


def test_teacher_forcing_matches_the_old_code(load, cases):
    for given, expected in cases("tacotron2", "teacher"):
        out = load("tacotron2")._model(
            *(
                tf.constant(given[key])
                for key in ("input_ids", "speaker_ids", "mel_gts", "mel_lengths")
            ),
            reduction=1,
            window=(given["win_front"], given["win_back"]) if "win_front" in given else None,
        )
        alignments = np.swapaxes(out["alignments"], 1, 2)
        assert_matches([out["coarse_mel"], out["mel"], out["stop"], alignments], expected)


def test_training_mode_matches_the_old_code(golden, cases):
    # A model of its own, since training moves the batch statistics.
    model = TFAutoModel.from_pretrained(golden / "tacotron2")
    ((arguments, expected),) = cases("tacotron2", "training_mode")
    assert_matches(model(**arguments, training=True), expected)


def test_sub_bands_match_the_old_code(load, cases):
    model = load("mb_melgan")._model
    arguments, expected = cases("mb_melgan", "inference")[0]
    assert_matches(model(tf.constant(arguments["mels"]))["subbands"], {"": expected["subbands"]})
    ((arguments, expected),) = cases("mb_melgan", "pqmf_analysis")
    assert_matches(model.pqmf.split(arguments["audio"][..., 0]), expected)


def test_window_and_step_limit_act_after_the_first_call(load, cases):
    model, (arguments, expected) = load("tacotron2"), cases("tacotron2", "inference")[1]
    assert_matches(model.inference(**arguments), expected)
    try:
        model.setup_maximum_iterations(5)
        assert_matches(model.inference(**arguments)[0], {"": expected["decoder_outputs"][:, :5]})
        model.setup_window(win_front=1, win_back=2)
        alignments, peak = model.inference(**arguments)[3].numpy()[0].T, 0
        for step in alignments:
            assert list(np.flatnonzero(step)) == list(range(max(peak - 1, 0), peak + 3))
            peak = step.argmax()
        with pytest.raises(InputError, match="win_back is -1"):
            model.setup_window(1, -1)
    finally:
        model.setup_maximum_iterations(4000)
        model.setup_window(10**6, 10**6)


def test_padding_changes_nothing(load, cases):
    (short, expected), (long, _) = sorted(
        cases("fastspeech2", "inference")[:2], key=lambda case: case[0]["input_ids"].size
    )
    short["input_ids"] = np.pad(short["input_ids"], [(0, 0), (0, long["input_ids"].size)])
    short["input_ids"] = short["input_ids"][:, : long["input_ids"].size]
    batch = {key: np.concatenate([short[key], long[key]]) for key in short}
    mel = load("fastspeech2").inference(**batch)[1].numpy()
    frames = expected["mel_after"].shape[1]
    assert_matches(mel[:1, :frames], {"mel": expected["mel_after"]})


def test_noise_is_repeatable_unless_given(load, cases):
    model, (arguments, _) = load("parallel_wavegan"), cases("parallel_wavegan", "inference")[0]
    first = model.inference(arguments["mels"]).numpy()
    np.testing.assert_array_equal(first, model.inference(mels=arguments["mels"], noise=None))
    assert np.abs(first - model.inference(**arguments)).max() > 1e-3
    with pytest.raises(InputError, match="one value for each sample"):
        model.inference(arguments["mels"], arguments["noise"][:, 1:])


def stored_arrays(path):
    with h5py.File(path) as file:
        groups = [file[name] for name in file.attrs["layer_names"]]
        return [[group[name][()] for name in group.attrs["weight_names"]] for group in groups]


@pytest.mark.parametrize("name", NAMES)
def test_saving_writes_the_old_arrays_in_the_old_order(load, golden, tmp_path, name):
    load(name).save_pretrained(tmp_path)
    assert AutoConfig.from_pretrained(tmp_path)._old.model == load(name).config._old.model
    old = [group for group in stored_arrays(golden / name / "model.h5") if group]
    for ours, theirs in zip(stored_arrays(tmp_path / "model.h5"), old, strict=True):
        for array, expected in zip(ours, theirs, strict=True):
            assert (array.shape, array.dtype) == (expected.shape, expected.dtype)
            # Weights on which no output depends are not kept.
            assert np.allclose(array, expected, 0, 1e-6) or not array.any()


def test_a_config_alone_gives_weights_that_can_be_replaced(golden, cases, caplog, tmp_path):
    folder = golden / "melgan_weight_norm"
    model = TFAutoModel.from_pretrained(config=AutoConfig.from_pretrained(folder))
    assert "random" in caplog.text
    model._build()
    model.load_weights(shutil.copy(folder / "model.h5", tmp_path / "any-name"))
    arguments, expected = cases(folder.name, "inference")[0]
    assert_matches(model(arguments["mels"]), expected)
    with pytest.raises(InputError, match="skip_mismatch"):
        model.load_weights(folder / "model.h5", by_name=True, skip_mismatch=True)


@pytest.mark.slow
def test_the_old_ways_of_exporting_work(load, cases, tmp_path):
    model, (arguments, expected) = load("melgan_weight_norm"), cases("melgan_weight_norm", "inf")[0]
    tf.saved_model.save(model, str(tmp_path))
    saved = tf.saved_model.load(str(tmp_path))
    assert_matches(saved.inference(arguments["mels"]), expected)
    graph = model.inference_tflite.get_concrete_function()
    lite = Interpreter(
        model_content=tf.lite.TFLiteConverter.from_concrete_functions([graph]).convert()
    )
    index = lite.get_input_details()[0]["index"]
    lite.resize_tensor_input(index, arguments["mels"].shape)
    lite.allocate_tensors()
    lite.set_tensor(index, arguments["mels"])
    lite.invoke()
    assert_matches(lite.get_tensor(lite.get_output_details()[0]["index"]), expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"input_ids": [[1, 86]]}, "input_ids holds 86"),
        ({"input_ids": [1, 2]}, r"\[batch, symbols\]"),
        ({"input_ids": [[1, 2], [3]]}, "differ in length"),
        ({"input_ids": [[1.5]]}, "Give it as int32"),
        ({"speaker_ids": [20]}, "from 0 to 19"),
        ({"speed_ratios": [-1.0]}, "speed_ratios holds -1"),
        ({"f0_ratios": [1.0, 1.0]}, "one for each utterance"),
    ],
)
def test_bad_arguments_are_refused(load, cases, change, message):
    arguments, _ = cases("fastspeech2_multispeaker", "inference")[0]
    with pytest.raises(InputError, match=message):
        load("fastspeech2_multispeaker").inference(**arguments | change)


def test_weights_of_another_model_are_refused(golden):
    config = AutoConfig.from_pretrained(golden / "fastspeech")
    with pytest.raises(InputError, match="another kind of model"):
        TFAutoModel.from_pretrained(golden / "fastspeech2" / "model.h5", config)
    with pytest.raises(InputError, match="AutoConfig"):
        TFAutoModel.from_pretrained()


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_saving_writes_through_links(load, shared, tmp_path):
    links = [tmp_path / name for name in ("model.h5", "config.yml", "processor.json")]
    for link in links:
        link.symlink_to(tmp_path / "store" / link.name)
    load("melgan").save_pretrained(tmp_path)
    mapper = shared / "legacy" / "mappers" / "ljspeech_mapper.json"
    AutoProcessor.from_pretrained(mapper).save_pretrained(tmp_path)
    assert all(link.is_symlink() and link.stat().st_size for link in links)
