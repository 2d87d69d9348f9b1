import pytest
from support.symbols import write_piper_config

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.importers.piper_config import MAX_BYTES, PiperConfig
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import END, PAD, SPACE, START


def read(folder, **changes):
    return PiperConfig.read(write_piper_config(folder, **changes))


def test_an_old_file_gets_the_defaults_of_piper(tmp_path):
    config = read(tmp_path)
    assert (config.sample_rate, config.hop, config.default_speaker) == (22050, None, 0)
    assert (config.noise, config.length_scale, config.duration_noise) == (0.667, 1, 0.8)
    vocabulary = config.vocabulary(130, 0)
    assert (vocabulary.text, vocabulary.speakers) == (TextSettings("piper", "en"), ("default",))
    assert vocabulary.symbols[:5] == (PAD, START, END, SPACE, "!")
    assert vocabulary.symbols[126:] == ("θ", "<unused 127>", "<unused 128>", "<unused 129>")


def test_a_new_file_gives_its_own_values_and_speakers_in_the_order_of_ids(tmp_path):
    config = read(
        tmp_path,
        hop_length=512,
        inference={"noise_scale": 0.3, "length_scale": 1.2, "noise_w": 0},
        num_speakers=4,
        default_speaker_id=3,
        speaker_id_map={"eva": 3, "2": 0},
    )
    assert (config.hop, config.default_speaker) == (512, 3)
    assert (config.noise, config.length_scale, config.duration_noise) == (0.3, 1.2, 0)
    assert config.vocabulary(256, 4).speakers == ("2", "1", "row 2", "eva")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"phoneme_type": "pinyin"}, "phoneme_type 'pinyin'"),
        ({"audio": None}, "has no audio.sample_rate"),
        ({"audio": {"sample_rate": 10**9}}, "not from 4000 to 192000"),
        ({"espeak": []}, "has no espeak.voice"),
        ({"inference": {"noise_w": float("nan")}}, "inference.noise_w must be a number"),
        ({"more_ids": {"a": [14, 15]}}, "'a' no id or several"),
        ({"more_ids": {"a": 14}}, "must be a list"),
        ({"more_ids": {"a": [256]}}, "'a' ids outside the model's 256"),
        ({"more_ids": {"_": [200]}}, "must give '_' the id 0"),
        ({"phoneme_map": {"a": ["b"] * 9}}, "more than 8 symbols"),
        ({"num_speakers": 3}, "num_speakers 3, but the model has 2"),
        ({"speaker_id_map": {"eva": 2}}, "speaker ids 2"),
        ({"default_speaker_id": -1}, "speaker ids -1"),
        ({"speaker_id_map": {"\ud800": 1}}, "not valid JSON"),
        ({"notes": "x" * MAX_BYTES}, "larger than the limit"),
    ],
)
def test_a_file_that_is_wrong_or_does_not_fit_is_refused(changes, message, tmp_path):
    with pytest.raises(InputError, match=message) as caught:
        read(tmp_path, **changes).vocabulary(256, 2)
    assert "voice.onnx.json" in str(caught.value)


@pytest.mark.parametrize("content", ["", "[]", "[" * 100_000], ids=["empty", "list", "deep"])
def test_other_content_is_refused(content, tmp_path):
    (tmp_path / "voice.json").write_text(content)
    with pytest.raises(InputError, match="that came with the voice"):
        PiperConfig.read(tmp_path / "voice.json")
