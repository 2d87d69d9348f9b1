"""The real catalogue, and the first and second use of real voices."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import soundfile
from huggingface_hub import hf_hub_download
from support.hub import require_hub, unavailable

from tensorflow_tts.importers import catalogue, list_voices
from tensorflow_tts.synthesis.suggestions import PIPER_VOICES
from tensorflow_tts.text.language import find_language

# Runs the command, and prints what it imported that speaking should not need.
REPORTING_IMPORTS = """
import sys
from tensorflow_tts.cli.main import main
assert main(sys.argv[1:]) == 0
print(*sorted({"tensorflow", "huggingface_hub", "onnx"} & set(sys.modules)))
"""

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _with_the_hub(tmp_path, monkeypatch):
    require_hub()
    monkeypatch.setenv("TENSORFLOW_TTS_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def kokoro_speakers(tmp_path):
    """The folder that KOKORO_VOICES names, or else the one in the makers' npm package."""
    if folder := os.environ.get("KOKORO_VOICES"):
        return Path(folder)
    npm = shutil.which("npm")
    if not npm or subprocess.run([npm, "pack", "-s", "kokoro-js@1.2.1"], cwd=tmp_path).returncode:
        unavailable("KOKORO_VOICES is not set, and npm cannot fetch kokoro-js")
    folder = tmp_path / "speakers"
    folder.mkdir()
    with tarfile.open(tmp_path / "kokoro-js-1.2.1.tgz") as package:
        for member in package:
            if member.name.startswith("package/voices/") and member.isfile():
                (folder / Path(member.name).name).write_bytes(package.extractfile(member).read())
    return folder


def say(out, *options):
    """Speak in a new process. Return its heavy imports, its notices and its audio."""
    words = ["say", "Hello, world.", "-o", str(out), *options]
    done = subprocess.run(
        [sys.executable, "-c", REPORTING_IMPORTS, *words], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    audio, rate = soundfile.read(out)
    assert 0.5 < len(audio) / rate < 3 and audio.std() > 0.01
    return done.stdout.splitlines()[-1], done.stderr, audio


def check_first_and_second_use(folder, monkeypatch, *options):
    imports, notices, first = say(folder / "first.wav", *options)
    assert imports == "huggingface_hub" and "Its licence is at" in notices
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(folder / "empty"))
    imports, notices, second = say(folder / "second.wav", *options)
    assert not imports and not notices
    assert first.tolist() == second.tolist()


def test_the_suggested_voices_are_published_and_cover_the_languages(caplog):
    usable = {voice.name: voice for voice in list_voices().voices if not voice.unusable}
    assert not caplog.messages
    assert set(PIPER_VOICES.values()) <= set(usable)
    assert all(find_language(usable[name].language).code == c for c, name in PIPER_VOICES.items())
    spoken = {find_language(voice.language) for voice in usable.values()} - {None}
    assert {language.code for language in spoken} - set(PIPER_VOICES) == {"en", "sr"}
    published = {voice.name for voice in catalogue.PiperCatalogue().voices}
    assert set(catalogue.OTHER_PHONEME_TYPES) <= published


def test_a_piper_voice_speaks_from_the_hub_and_then_offline(tmp_path, monkeypatch):
    check_first_and_second_use(tmp_path, monkeypatch, "--voice", "piper:en_US-ljspeech-medium")


def test_kokoro_speaks_from_a_local_hub_cache(kokoro_speakers, tmp_path, monkeypatch):
    expected = {Path(file.path).name for file in catalogue.KOKORO_SPEAKER_FILES}
    assert {path.name for path in kokoro_speakers.glob("*.bin")} == expected
    repository = tmp_path / "hub" / f"models--{catalogue.KOKORO_REPOSITORY.replace('/', '--')}"
    snapshot = repository / "snapshots" / ("0" * 40)
    shutil.copytree(kokoro_speakers, snapshot / "voices")
    (snapshot / "onnx").mkdir()
    for path in (catalogue.KOKORO_INDEX, catalogue.KOKORO_MODEL.path):
        (snapshot / path).symlink_to(hf_hub_download(catalogue.KOKORO_REPOSITORY, path))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(snapshot.name)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    check_first_and_second_use(tmp_path, monkeypatch, "--voice", "kokoro", "--speaker", "af_heart")
