"""The whole pipeline, as a user runs it."""

import json
import math
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support.corpora import make_corpus, write_audio, write_file
from support.espeak import speak
from support.training import tiny_config

from tensorflow_tts import Voice
from tensorflow_tts.cli.main import main
from tensorflow_tts.core.registry import presets
from tensorflow_tts.corpus.settings import load_settings
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.locating import BUNDLED
from tensorflow_tts.trainers.start import read_start
from tensorflow_tts.workflows.voice_plan import default_bases
from tensorflow_tts.workflows.voice_recipes import text_model_recipe, vocoder_recipe

SPOKEN = {
    "de": ["Der Zug fährt um 8 Uhr ab.", "Grüße aus Köln!", "Die Straße ist heute leer."],
    "ko": ["안녕하세요, 반갑습니다.", "오늘은 날씨가 좋습니다.", "기차가 곧 도착합니다."],
}


@pytest.mark.slow
def test_a_16_khz_corpus_with_64_bands_becomes_an_exported_voice(tmp_path, capsys):
    corpus, voice = make_corpus(tmp_path / "corpus", 3, rate=16000), tmp_path / "voice"
    settings = ["features.sample_rate=16000", "features.bands=64", "features.hop=275"]
    settings += ["model.encoder.layers=1", "model.decoder.layers=1"]
    command = ["make-voice", str(corpus), str(voice), "--minutes", "0.01"]
    assert main(command + [f"--set={setting}" for setting in settings]) == 0

    printed = capsys.readouterr()
    assert "Griffin-Lim" not in printed.out and "Starting from scratch" in printed.err
    assert soundfile.info(voice / "samples" / "after" / "0001.wav").samplerate == 16000
    assert json.loads((voice / "tflite" / "voice.json").read_text())["features"]["bands"] == 64
    speech = Voice.load(voice).synthesize("Hello there.")
    assert speech.sample_rate == 16000 and np.isfinite(speech.audio).all() and speech.audio.any()


@pytest.mark.slow
def test_an_english_voice_starts_from_the_nearest_bundled_speaker(tmp_path, capsys):
    corpus, voice = make_corpus(tmp_path / "corpus", 3), tmp_path / "voice"
    command = ["make-voice", str(corpus), str(voice), "--speaker", "eva", "--minutes", "0.01"]
    assert main([*command, "--from", "bundled/vocoder"]) == 2
    assert main(command) == 0
    assert re.search(r"distortion +[\d.]+ dB +[\d.]+ dB", capsys.readouterr().out)
    assert main([*command, "--from", str(voice)]) == 2
    assert {path.parent.name for path in voice.glob("samples/*/0001.wav")} == {"before", "after"}
    assert Voice.load(voice).speakers == ("eva",)


def test_no_preset_drops_the_long_clips_that_the_corpus_settings_allow():
    for name in presets():
        assert "max_seconds" not in read_start(name).settings.get("data", {})


@pytest.mark.parametrize(
    ("preparing", "training", "used"),
    [
        ({}, {"train.batch_size": 2}, {"voice", "text_model", "vocoder"}),
        ({"text.language": "de"}, {}, {"voice", "text_model", "vocoder"}),
        ({}, {"model.encoder.layers": 2}, {"vocoder"}),
        ({"features.bands": 64}, {}, set()),
    ],
)
def test_as_much_of_the_bundled_voice_is_used_as_fits(preparing, training, used):
    bases = default_bases(load_settings(None, preparing), training)
    assert {role for role, path in vars(bases).items() if path} == used


def test_the_encoder_is_frozen_only_for_a_small_corpus_of_phonemes(dump):
    small, base = Dump.open(dump), BUNDLED / "acoustic"
    assert text_model_recipe(base, small).changes["train.freeze"] == ["text"]
    more_symbols = replace(small.info, symbols=(*small.info.symbols, "ü"))
    recipe = text_model_recipe(base, replace(small, info=more_symbols))
    assert recipe.changes["train.freeze"] == ["encoder"]
    letters = replace(more_symbols, text=replace(small.info.text, frontend="characters"))
    for other in replace(small, info=letters), replace(small, clips=small.clips * 100):
        recipe = text_model_recipe(base, other)
        assert "train.freeze" not in recipe.changes and recipe.most_steps == math.inf


def test_only_a_pretrained_vocoder_stops_before_its_time_and_later_on_more_audio(dump):
    small, base = Dump.open(dump), BUNDLED / "vocoder"
    few, many = (
        vocoder_recipe(base, each, pretrained=True).most_steps
        for each in (small, replace(small, clips=small.clips * 100))
    )
    assert few < many < math.inf
    assert vocoder_recipe(base, small, pretrained=False).most_steps == math.inf
    assert vocoder_recipe(None, small, pretrained=True).most_steps == math.inf


def test_a_folder_with_other_files_is_refused_as_the_voice(tmp_path, capsys):
    first, second = (make_corpus(tmp_path / name, 2) for name in ("first", "second"))
    assert main(["make-voice", str(first), str(second)]) == 2
    assert "holds metadata.csv, wavs" in capsys.readouterr().err
    assert not (tmp_path / "second.work").exists()


@pytest.mark.slow
@pytest.mark.parametrize("language", SPOKEN)
def test_another_language_goes_from_check_to_speech(language, tmp_path, capsys):
    corpus, dump, run, wav = (str(tmp_path / name) for name in ("corpus", "dump", "run", "out.wav"))
    texts = SPOKEN[language]
    for index, text in enumerate(texts):
        write_audio(f"{corpus}/wavs/{index}.wav", *speak(text, language))
    write_file(f"{corpus}/metadata.csv", "".join(f"{n}|{text}\n" for n, text in enumerate(texts)))

    assert main(["check", corpus, "--language", language, "--json", f"{corpus}.json"]) == 0
    assert len(json.loads(Path(f"{corpus}.json").read_text("utf-8"))["kept"]) == 3
    assert main(["preprocess", corpus, dump, "--language", language]) == 0
    assert main(["train", str(tiny_config(tmp_path, "fastspeech")), dump, run, "--steps", "3"]) == 0
    assert main(["say", texts[0], "--voice", run, "-o", wav, "--strict"]) == 0
    assert soundfile.info(wav).duration > 0.2


@pytest.mark.parametrize(
    "words",
    [
        ["--help"],
        ["make-voice", "absent", "voice"],
        ["preprocess", "absent", "dump"],
        ["train", "fastspeech2-small", "absent", "run"],
        ["check", ".", "--set", "features.band=64"],
        ["say", "Hello.", "--voice", "absent", "-o", "out.wav"],
    ],
    ids=lambda words: words[0],
)
def test_help_and_mistakes_are_answered_without_tensorflow(words, tmp_path):
    program = (
        "import sys; sys.modules['tensorflow'] = None; "
        "from tensorflow_tts.cli.main import main; sys.exit(main())"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, *words], cwd=tmp_path, capture_output=True, text=True
    )
    expected = (0, 0) if words == ["--help"] else (2, 1)
    assert (done.returncode, len(done.stderr.splitlines())) == expected, done.stderr
    assert not any(tmp_path.iterdir())
