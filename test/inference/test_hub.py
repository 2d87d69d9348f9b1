"""Hub ids, against a local cache. Downloading is replaced, so nothing reaches the network."""

import shutil
import sys

import huggingface_hub
import pytest

from tensorflow_tts import InputError
from tensorflow_tts.inference import AutoConfig, AutoProcessor, TFAutoModel

ID = "tensorspeech/tts-fastspeech-ljspeech-en"
COMMIT = "a" * 40


@pytest.fixture(autouse=True)
def asked(monkeypatch, tmp_path):
    """The downloads that were asked for. Each of them fails."""
    requests = []

    def download(repository, file, cache_dir):
        requests.append((repository, file, cache_dir))
        raise OSError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "general"))
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)
    return requests


def fill(cache, source):
    repository = cache / f"models--{ID.replace('/', '--')}"
    shutil.copytree(source, repository / "snapshots" / COMMIT)
    (repository / "snapshots" / COMMIT).chmod(0o755)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)


@pytest.mark.parametrize("cache", [".cache/tensorflow_tts", "general"])
def test_an_id_is_read_from_the_cache(shared, tmp_path, asked, cache):
    fill(tmp_path / cache, shared / "legacy" / "checkpoints" / "fastspeech")
    assert AutoConfig.from_pretrained(ID).encoder_hidden_size == 24
    assert AutoProcessor.from_pretrained(ID).eos_id == 148
    assert TFAutoModel.from_pretrained(ID).name == "fastspeech"
    assert not asked


def test_an_id_that_cannot_be_fetched_is_refused(tmp_path, asked):
    with pytest.raises(InputError, match=r"neither cached.*no network"):
        AutoConfig.from_pretrained(ID)
    assert asked == [(ID, "config.yml", tmp_path / ".cache" / "tensorflow_tts")]


@pytest.mark.parametrize("name", ["conf/mine.yml", "here/model", "./a/b", "a/b/c", "config"])
def test_a_mistyped_path_is_not_sent_to_the_hub(tmp_path, asked, name):
    (tmp_path / "here").mkdir()
    with pytest.raises(InputError, match="does not exist"):
        AutoConfig.from_pretrained(name)
    assert not asked


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(InputError, match=r"tensorflow-tts\[hub\]"):
        AutoProcessor.from_pretrained(ID)
