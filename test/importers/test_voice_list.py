"""`voices`, against a mock of the hub."""

import json
import shutil
from pathlib import Path

import pytest

from tensorflow_tts import InputError
from tensorflow_tts.cli.main import main
from tensorflow_tts.importers import list_voices, voice_list
from tensorflow_tts.store.locating import expand_name

ANNA, TUGAO = "piper:de_DE-anna-low", "piper:pt_PT-tugão-medium"

pytestmark = pytest.mark.usefixtures("hub")


def names(language=None):
    return [voice.name for voice in list_voices(language).voices]


def test_voices_are_grouped_by_language_and_marked(hub, conversions, capsys):
    hub.add_piper("zh_CN-chaowen-medium", "Chinese")
    expand_name(Path(ANNA))
    assert main(["voices", "--json", "voices.json"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert f"German (de_DE) {ANNA} 0 MB cached Hindi" in text
    assert f"{TUGAO} 0 MB speakers: rui ana" in text
    bundled = "bundled built in speakers: female female-2 male male-2"
    assert f"{bundled} kokoro 354 MB speakers: af_heart" in text

    listed = json.loads(Path("voices.json").read_text())["voices"]
    assert {voice["name"] for voice in listed if voice["cached"]} == {"bundled", ANNA}
    assert {(voice["name"], voice["language"]) for voice in listed if voice["unusable"]} == {
        ("kokoro", "ja_JP"),
        ("kokoro", "zh_CN"),
        ("piper:zh_CN-chaowen-medium", "zh_CN"),
    }
    assert sum(len(voice["speakers"]) for voice in listed if voice["name"] == "kokoro") == 54


def test_the_json_replaces_only_its_own_kind():
    list_voices(json="a.json")
    list_voices("de", json="a.json")
    assert len(json.loads(Path("a.json").read_text())["voices"]) == 1
    Path("b.json").write_text('{"voices": ["mine"]}')
    with pytest.raises(InputError, match="overwrite"):
        list_voices(json="b.json")


def test_a_language_is_chosen_by_code_locale_or_name():
    for language in ("de", "DE-de", "de_AT", "german"):
        assert names(language) == [ANNA]
    assert names("pt") == ["kokoro", TUGAO]
    assert names("pt-PT") == [TUGAO]
    assert names("ga") == []
    with pytest.raises(InputError, match="Did you mean 'German'"):
        names("Germn")


def test_offline_it_lists_what_it_can_and_says_why(hub, conversions, tmp_path, caplog):
    expand_name(Path(ANNA))
    hub.down = True
    assert TUGAO in names() and "cannot be reached" in caplog.text
    shutil.rmtree(tmp_path / "hub")
    result = list_voices()
    assert {voice.name for voice in result.voices} == {"bundled", "kokoro", ANNA}
    assert "only cached" in result.warning and "cannot be reached" in result.warning
    assert names("German") == [ANNA]


def test_without_the_extra_it_names_the_extra(hub, monkeypatch):
    monkeypatch.setattr(voice_list, "find_spec", lambda name: None)
    result = list_voices("en_US")
    assert [voice.name for voice in result.voices] == ["bundled", "kokoro"]
    assert "[pretrained]" in result.warning and not hub.downloads
