"""Old configs, and the features that are inferred from them."""

import pytest

from tensorflow_tts import InputError
from tensorflow_tts.inference import AutoConfig
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.provenance import choose_features


def config(model_type, outer=None, **parameters):
    document = {"model_type": model_type, f"{model_type}_params": parameters, **(outer or {})}
    return OldConfig.of(document, "old.yml")


def test_absent_keys_take_the_old_defaults():
    tacotron = config("tacotron2")
    assert (tacotron.parameters.n_speakers, tacotron.model["reduction_factor"]) == (5, 5)
    assert config("melgan_generator").model["weight_norm"]
    assert config("multiband_melgan_generator", out_channels=4).model["pqmf"]["cutoff"] == 0.142


def test_a_resaved_config_equals_its_source(shared):
    folder = shared / "legacy" / "checkpoints" / "parallel_wavegan"
    resaved, source = (OldConfig.read(folder / n) for n in ("config_resaved.yml", "config.yml"))
    assert resaved.model == source.model


@pytest.mark.parametrize(
    "value",
    [
        "!!python/object/apply:os.mkdir [{}]",
        "!!python/object/new:pathlib.Path [{}]",
        "!!python/name:os.mkdir ''",
        "!!python/tuple [!!python/object/apply:os.mkdir [{}]]",
    ],
)
def test_a_config_never_runs_a_callable(tmp_path, value):
    path, made = tmp_path / "config.yml", tmp_path / "made"
    path.write_text(f"model_type: melgan_generator\nmelgan_generator_params: {value.format(made)}")
    with pytest.raises(InputError, match=r"line 2.*never loaded"):
        AutoConfig.from_pretrained(path)
    assert not made.exists()


@pytest.mark.parametrize(
    ("model_type", "parameters", "message"),
    [
        ("tacotron", {}, "Did you mean 'tacotron2'"),
        ("tacotron2", {"n_speaker": 1}, "Did you mean 'tacotron2_params.n_speakers'"),
        ("fastspeech", {"encoder_hidden_act": "eval"}, "encoder_hidden_act cannot be"),
        ("fastspeech", {"encoder_num_hidden_layers": 10**9}, "at most"),
        ("melgan_generator", {"nonlinear_activation": "Lambda"}, "'Lambda'.* not supported"),
        ("melgan_generator", {"kernel_size": 6}, "must be odd"),
        ("melgan_generator", {"filters": "many"}, "filters must be a whole number"),
        ("multiband_melgan_generator", {}, "out_channels .* and subbands"),
        ("hifigan_generator", {"stacks": 2}, "stack_dilation_rate"),
        ("parallel_wavegan_generator", {"use_causal_conv": True}, "use_causal_conv"),
    ],
)
def test_faults_are_named(model_type, parameters, message):
    with pytest.raises(InputError, match=f"old.yml.*{message}"):
        config(model_type, **parameters)


def test_a_key_that_the_old_code_ignored_is_reported(caplog):
    assert config("fastspeech2", n_speaker=3).parameters.n_speakers == 1
    assert "n_speaker" in caplog.text


@pytest.mark.parametrize(
    ("layer", "arguments", "expected"),
    [
        ("LeakyReLU", {}, ("leaky_relu", 0.3)),
        ("ReLU", {}, ("leaky_relu", 0.0)),
        ("ReLU", {"max_value": 6}, ("relu6", None)),
        ("ELU", {"alpha": 0.7}, ("elu", 0.7)),
        ("Activation", {"activation": "swish"}, ("swish", None)),
    ],
)
def test_keras_activations(layer, arguments, expected):
    model = config(
        "melgan_generator", nonlinear_activation=layer, nonlinear_activation_params=arguments
    ).model
    assert (model["activation"], model.get("slope")) == expected


def test_keywords_and_attributes_replace_the_files_arguments(tmp_path):
    (tmp_path / "config.yml").write_text(
        "model_type: fastspeech\nfastspeech_params: {n_speakers: 2}"
    )
    loaded = AutoConfig.from_pretrained(tmp_path, dataset="baker")
    loaded.n_speakers = 3
    loaded.save_pretrained(tmp_path / "saved")
    again = AutoConfig.from_pretrained(tmp_path / "saved" / "config.yml")
    assert (again.n_speakers, again.vocab_size, again.encoder_hidden_size) == (3, 219, 384)


def test_features_follow_the_dataset_and_the_config():
    def chosen(old, dataset=None):
        features, _ = choose_features(old, dataset)
        return features.sample_rate, features.fft_size, features.hop, features.window, features.fmax

    wide = config("melgan_generator", {"sampling_rate": 24000}, upsample_scales=[5, 5, 4, 3])
    assert chosen(wide) == (24000, 2048, 300, 1200, 7600)
    assert chosen(wide, "libritts") == (24000, 1024, 300, 1024, 7600)
    assert chosen(config("tacotron2", {"hop_size": 512}), "ljspeech")[:3] == (44100, 2048, 512)
    own = {"sampling_rate": 16000, "hop_size": 200, "fft_size": 800, "fmax": None}
    assert chosen(config("tacotron2", own), "ljspeech") == (16000, 800, 200, 800, 8000)
