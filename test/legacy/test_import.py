"""`import`, and what can then be done with the model."""

import functools
import json
import shutil

import h5py
import numpy as np
import pytest
import soundfile
import yaml
from support.corpora import make_corpus
from support.models import lively_model, tiny_spec

from tensorflow_tts import InputError, Voice
from tensorflow_tts.audio.features import Features
from tensorflow_tts.cli.main import main
from tensorflow_tts.export import export
from tensorflow_tts.inference import AutoConfig, AutoProcessor, TFAutoModel
from tensorflow_tts.legacy import import_model
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.synthesis.backend import run_one
from tensorflow_tts.synthesis.loading import find_voice, open_backends
from tensorflow_tts.trainers import train

NAMES = (
    *("tacotron2", "fastspeech", "fastspeech2", "fastspeech2_multispeaker"),
    *("melgan", "melgan_weight_norm", "mb_melgan", "hifigan", "parallel_wavegan"),
)


@pytest.fixture(scope="module")
def golden(shared):
    return shared / "legacy" / "checkpoints"


@pytest.fixture(scope="module")
def stats(shared):
    return shared / "legacy" / "dump" / "stats.npy"


@pytest.fixture(scope="module")
def official(shared):
    return shared / "data" / "hifigan_lj_v2"


@pytest.fixture(scope="module")
def imported(golden, stats, tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    return functools.cache(
        lambda name: import_model(golden / name, folder / name, stats=stats).path
    )


@pytest.fixture(scope="module")
def exported(imported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    return functools.cache(lambda name: export(imported(name), folder / name).path)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_tflite_export_matches_the_old_code(golden, stats, exported, name):
    backend, (mean, deviation) = open_backends(find_voice(exported(name))[0])[0], np.load(stats)
    arrays, compared = np.load(golden / name / "expected.npz"), 0
    for case in sorted({key.split("/")[0] for key in arrays if key.startswith("inference")}):
        old = {key.split("/")[2]: arrays[key][0] for key in arrays if key.startswith(f"{case}/")}
        # Our exports shift pitch in semitones, and have no ratio for it.
        if old.get("f0_ratios", 1) != 1:
            continue
        if "mels" in old:
            mel = (old["mels"] * deviation + mean) * np.log(10)
            noise = old["noise"].reshape(len(mel), -1) if "noise" in old else None
            found = run_one(backend, {"mel": mel, "noise": noise})["audio"]
            expected = old["audio"][:, 0]
        else:
            speed = 1 / old.get("speed_ratios", 1)
            inputs = {"ids": old["input_ids"], "speaker": old["speaker_ids"], "speed": speed}
            out = run_one(backend, inputs | {"pitch": 0, "seed": 0})
            found = (out["mel"] / np.log(10) - mean) / deviation
            expected = old.get("mel_after", old.get("mel_outputs"))
            assert (old.get("duration_outputs", out["durations"]) == out["durations"]).all()
        assert found.shape == expected.shape
        np.testing.assert_allclose(found, expected, 0, 1e-4)
        compared += 1
    assert compared >= 3


@pytest.mark.slow
def test_an_imported_pair_speaks_the_old_ids(golden, exported):
    voice = Voice.load(exported("fastspeech2"), vocoder=exported("mb_melgan"))
    speech = voice.synthesize("Dr. Fox has 2 cats, I hear.")
    assert [word.text for word in speech.words] == [
        "doctor",
        "fox",
        "has",
        "two",
        "cats",
        "i",
        "hear",
    ]
    assert speech.words[-1].end <= len(speech.audio) / speech.sample_rate
    processor = AutoProcessor.from_pretrained(golden / "fastspeech2")
    examples = json.loads((exported("fastspeech2") / "voice.json").read_text())["examples"]
    assert examples
    for example in examples:
        assert example["ids"] == processor.text_to_sequence(example["text"])


def test_speakers_keep_their_names_and_ids(golden, imported):
    old = AutoProcessor.from_pretrained(golden / "fastspeech2_multispeaker").speakers_map
    spec = StoredModel.open(imported("fastspeech2_multispeaker")).spec
    assert {name: index for index, name in enumerate(spec.speakers)} == old
    assert (spec.features.sample_rate, spec.features.hop, spec.features.window) == (
        24000,
        300,
        1024,
    )


@pytest.mark.slow
def test_an_imported_model_trains(imported, tmp_path):
    base = imported("fastspeech")
    corpus = make_corpus(tmp_path / "corpus", 3, rate=22050)
    dump = preprocess(
        corpus, tmp_path / "dump", like=base, workers=1, overrides={"valid_fraction": 0}
    )
    assert dump.info.symbols == StoredModel.open(base).spec.symbols
    assert train(base, dump.path, tmp_path / "run", steps=1).step == 1


@pytest.mark.slow
def test_the_official_hifigan_matches_and_speaks(official, tmp_path, capsys):
    vocoder, expected = tmp_path / "vocoder", np.load(official / "expected.npz")
    assert main(["import", str(official / "generator_v2"), str(vocoder)]) == 0
    assert "config.json" in capsys.readouterr().out
    backend = KerasBackend.load(vocoder)[0]
    audio = run_one(backend, {"mel": expected["mel"]})["audio"]
    np.testing.assert_allclose(audio, expected["audio"], 0, 1e-4)

    save_model(lively_model("fastspeech", tiny_spec(features=Features())), tmp_path / "voice")
    options = ["--voice", tmp_path / "voice", "--vocoder", vocoder, "-o", tmp_path / "out.wav"]
    assert main(["say", "Hi.", *map(str, options)]) == 0
    assert soundfile.info(tmp_path / "out.wav").frames > 0


def test_the_command_says_what_it_assumed(golden, tmp_path, capsys):
    # Laid out as a trainer left it, without a mapper.
    (tmp_path / "checkpoints").mkdir()
    shutil.copy(golden / "tacotron2" / "config.yml", tmp_path)
    weights = shutil.copy(
        golden / "tacotron2" / "model.h5", tmp_path / "checkpoints" / "model-9.h5"
    )
    words = ["import", str(weights), str(tmp_path / "model")]
    assert main(words) == 0
    out, notices = capsys.readouterr()
    assert "Features, from the ljspeech preset" in out and "only an estimate" in out
    assert "No --stats" in notices and "No --processor" in notices
    assert main(words) == 2
    assert "already exists" in capsys.readouterr().err


@pytest.mark.parametrize("has_stats", [True, False])
def test_a_model_that_learned_raw_mels_is_given_raw_mels(golden, stats, tmp_path, has_stats):
    folder, config = golden / "melgan", tmp_path / "config.yml"
    config.write_text((folder / "config.yml").read_text() + "\nuse_norm: false\n")
    model = import_model(folder, tmp_path / "a", config=config, stats=stats if has_stats else None)
    cases = np.load(folder / "expected.npz")
    mel = cases["inference_0/in/mels"][0] * np.log(10)
    audio = run_one(KerasBackend.load(model.path)[0], {"mel": mel})["audio"]
    np.testing.assert_allclose(audio, cases["inference_0/out/audio"][0, :, 0], 0, 1e-4)


def test_a_datasets_mapper_is_found_beside_the_weights(golden, tmp_path):
    folder = golden / "fastspeech2_multispeaker"
    shutil.copyfile(folder / "model.h5", tmp_path / "model.h5")
    shutil.copyfile(folder / "processor.json", tmp_path / "libritts_mapper.json")
    model = import_model(tmp_path, tmp_path / "out", config=folder / "config.yml")
    names = AutoProcessor.from_pretrained(folder).speakers_map
    assert set(StoredModel.open(model.path).spec.speakers) == set(names)


@pytest.fixture
def refusal(tmp_path):
    def refusal(weights, **options):
        with pytest.raises(InputError) as caught:
            import_model(weights, tmp_path / "out", **options)
        assert not (tmp_path / "out").exists()
        return str(caught.value)

    return refusal


def test_a_vocoder_that_fits_two_datasets_is_asked_about(shared, refusal, tmp_path):
    sizes = {"filters": 32, "stacks": 1, "upsample_scales": [10, 6, 5]}
    old = {"model_type": "melgan_generator", "sampling_rate": 24000, "hop_size": 300}
    old["melgan_generator_params"] = sizes
    folder, config = tmp_path / "old", tmp_path / "old.yml"
    config.write_text(yaml.safe_dump(old))
    TFAutoModel.from_pretrained(config=AutoConfig.from_pretrained(config)).save_pretrained(folder)
    message = refusal(folder)
    assert "--processor" in message and "baker, jsut" in message
    assert "`fft_size: 1024` and `win_length: 1024` for libritts" in message

    mapper = shared / "legacy" / "mappers" / "libritts_mapper.json"
    by_mapper = import_model(folder, tmp_path / "a", processor=mapper).features
    config.write_text(yaml.safe_dump(old | {"fft_size": 1024, "win_length": 1024}))
    assert import_model(folder, tmp_path / "b", config=config).features == by_mapper
    assert (by_mapper.fft_size, by_mapper.window) == (1024, 1024)


def test_an_empty_folder_behind_a_link_is_filled_and_keeps_its_mode(golden, tmp_path):
    target = tmp_path / "private"
    target.mkdir(mode=0o700)
    (tmp_path / "link").symlink_to(target)
    (target / ".DS_Store").touch()
    import_model(golden / "melgan", tmp_path / "link")
    names = sorted(path.name for path in target.iterdir())
    assert names == [".DS_Store", "config.yaml", "model.safetensors"]
    assert target.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("share", [0, 0.0001, 0.01, 0.5, 0.9999])
def test_truncated_files_are_refused(golden, official, refusal, tmp_path, share):
    for source, config in (
        (golden / "melgan" / "model.h5", golden / "melgan" / "config.yml"),
        (official / "generator_v2", official / "config.json"),
    ):
        content = source.read_bytes()
        (tmp_path / "cut").write_bytes(content[: int(share * len(content))])
        assert ("cut short" if share else "empty") in refusal(tmp_path / "cut", config=config)


def test_files_of_the_wrong_kind_are_refused(golden, official, stats, refusal, tmp_path):
    melgan, generator = golden / "melgan" / "model.h5", official / "generator_v2"
    assert "not a file of weights" in refusal(stats)
    assert "no model_type" in refusal(melgan, config=official / "config.json")
    assert "not the JSON config" in refusal(generator, config=melgan.with_name("config.yml"))
    assert "Leave out" in refusal(generator, stats=stats)
    assert "not a whole mapper" in refusal(melgan, processor=melgan.with_name("config.yml"))
    assert "(2, 80)" in refusal(melgan, stats=stats.with_name("stats_f0.npy"))
    np.save(tmp_path / "pickled.npy", np.array([print, print]))
    assert "not a whole .npy" in refusal(melgan, stats=tmp_path / "pickled.npy")
    h5py.File(tmp_path / "other.h5", "w").close()
    assert "without Keras 2 weights" in refusal(
        tmp_path / "other.h5", config=melgan.with_name("config.yml")
    )


@pytest.mark.parametrize("name", NAMES)
def test_the_weights_of_any_other_model_are_refused(golden, refusal, name):
    other = NAMES[NAMES.index(name) - 1]
    assert "does not fit" in refusal(golden / name, config=golden / other / "config.yml")


def test_weights_that_do_not_fit_are_named(golden, official, shared, refusal, tmp_path):
    old = yaml.safe_load((golden / "melgan" / "config.yml").read_text())
    old["melgan_generator_params"]["kernel_size"] = 5
    (tmp_path / "old.yml").write_text(yaml.safe_dump(old))
    message = refusal(golden / "melgan", config=tmp_path / "old.yml")
    assert "kernel:0 has the shape (7, 80, 64), not (5, 80, 64)" in message

    theirs = json.loads((official / "config.json").read_text()) | {"upsample_initial_channel": 16}
    (tmp_path / "v.json").write_text(json.dumps(theirs))
    message = refusal(official / "generator_v2", config=tmp_path / "v.json")
    assert "conv_pre.weight has the shape (128, 80, 7), not (16, 80, 7)" in message

    for dataset in ("baker", "thorsten"):
        mapper = shared / "legacy" / "mappers" / f"{dataset}_mapper.json"
        assert "a table of 149 symbols" in refusal(golden / "fastspeech", processor=mapper)


@pytest.mark.parametrize("fault", ["not finite", "is not in the file"])
def test_damaged_arrays_are_refused(golden, refusal, tmp_path, fault):
    source, path = golden / "melgan_weight_norm", tmp_path / "model.h5"
    shutil.copyfile(source / "model.h5", path)
    with h5py.File(path, "r+") as file:
        group = next(group for group in file.values() if len(group.attrs.get("weight_names", [])))
        name = group.attrs["weight_names"][0]
        if fault == "not finite":
            group[name][0] = np.nan
        else:
            del group[name]
            group[name] = h5py.ExternalLink(source / "model.h5", f"{group.name}/{name}")
    assert fault in refusal(path, config=source / "config.yml")
