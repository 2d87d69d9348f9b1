"""The voice that ships in the wheel."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from support.deploying import example_program

from tensorflow_tts import Voice
from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.pitch import track_pitch
from tensorflow_tts.export.text_kit import write_text_kit
from tensorflow_tts.store.export import Manifest
from tensorflow_tts.store.locating import BUNDLED, find_model
from tensorflow_tts.store.model import weights_crc32
from tensorflow_tts.synthesis.backend import run_one
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.synthesis.loading import find_voice, open_backends
from tensorflow_tts.synthesis.vocoding import vocode

TEXT = "Is this the same voice, or another?"


def test_the_shipped_tflite_files_and_weights_give_the_same_audio():
    manifest = Manifest.read(BUNDLED / "tflite")
    for role in ("acoustic", "vocoder"):
        assert getattr(manifest, role).source_crc32 == weights_crc32(BUNDLED / role)
    shipped, weights = (
        [open_backends(each)[0] for each in find_voice(None, exports=e)] for e in (True, False)
    )
    for speaker, example in enumerate(manifest.examples[1:3]):
        inputs = {"ids": example.ids, "speaker": speaker, "speed": 1, "pitch": 0}
        found, wanted = (run_one(models[0], inputs) for models in (shipped, weights))
        assert found.pop("durations").tolist() == wanted.pop("durations").tolist()
        sounds = [
            np.concatenate(list(vocode(models[1], frames, 0, low_latency=False)))
            for models, frames in ((shipped, found), (weights, wanted))
        ]
        assert sounds[1].std() > 0.02
        np.testing.assert_allclose(*sounds, atol=5e-3)


def test_it_is_small_and_has_the_default_features():
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*") if path.is_file()) <= 25e6
    assert find_voice(None)[0].features == Features()


@pytest.mark.parametrize(
    ("options", "low", "high"),
    [
        ({}, 170, 270),
        ({"speaker": "female-2"}, 170, 270),
        ({"speaker": "male"}, 80, 150),
        ({"speaker": "male-2"}, 80, 200),
        ({"pitch": -12}, 85, 135),
    ],
)
def test_its_speakers_have_their_pitch(options, low, high):
    pitch = track_pitch(Voice.load().synthesize(TEXT, **options).audio, Features())
    assert low < np.median(pitch[pitch > 0]) < high


def test_say_needs_no_voice_and_no_tensorflow(tmp_path):
    program = (
        "import sys; sys.modules['tensorflow'] = None; "
        "from tensorflow_tts.cli.main import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", program, "say", "Hello", "-o", "hello.wav"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert 0.3 < soundfile.info(tmp_path / "hello.wav").duration < 1.2


def test_a_folder_of_the_same_name_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_model(Path("bundled/vocoder")) == BUNDLED / "vocoder"
    (tmp_path / "bundled").mkdir()
    assert find_model(Path("bundled/vocoder")) is None


def test_the_documented_program_streams_it(tmp_path):
    folder = shutil.copytree(BUNDLED / "tflite", tmp_path / "export")
    rules, _ = write_text_kit(find_voice(None)[0].vocabulary, folder)
    replace(Manifest.read(folder), rules=rules).write(folder)
    subprocess.run(
        [sys.executable, "-c", example_program(), folder, TEXT, tmp_path / "a.wav"], check=True
    )
    # The program neither limits nor fades, so it is compared with the models' own audio.
    acoustic, vocoder = (open_backends(source)[0] for source in find_voice(None))
    (utterance,) = TextChunker.of(acoustic.info.vocabulary).utterances(TEXT)
    frames = run_one(acoustic, {"ids": utterance.ids, "speaker": 0, "speed": 1, "pitch": 0})
    wanted = np.concatenate(list(vocode(vocoder, frames, 0, low_latency=False))).clip(-1, 1)
    np.testing.assert_allclose(soundfile.read(tmp_path / "a.wav")[0], wanted, atol=1e-3)
