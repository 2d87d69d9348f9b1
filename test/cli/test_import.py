import shlex
from pathlib import Path
from unittest import mock

from tensorflow_tts.audio.features import Features
from tensorflow_tts.cli.main import main


def test_the_suggested_command_can_be_pasted_into_a_shell(capsys):
    result = mock.Mock(path=Path("my voice"), features=Features(), is_vocoder=False)
    with mock.patch("tensorflow_tts.legacy.import_model", return_value=result):
        assert main(["import", "a.onnx", "my voice"]) == 0
    assert shlex.split(capsys.readouterr().out.splitlines()[-1])[-2:] == ["--voice", "my voice"]
