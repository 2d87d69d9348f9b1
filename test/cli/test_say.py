import io
import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from support.voices import exported_voice

from tensorflow_tts import Voice
from tensorflow_tts.cli.main import main

# Runs the command, and exits with 99 if it imported TensorFlow.
WITHOUT_TENSORFLOW = (
    "import sys; from tensorflow_tts.cli.main import main; status = main(sys.argv[1:]); "
    "sys.exit(99 if 'tensorflow' in sys.modules else status)"
)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def say(*arguments):
    return main(["say", "--voice", str(exported_voice()), *arguments])


def say_in_process(*arguments, **options):
    command = [sys.executable, "-c", WITHOUT_TENSORFLOW, "say", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, timeout=100, **options)


def audio_of(text, **options):
    return Voice.load(exported_voice()).synthesize(text, **options).audio


def test_a_pipe_works_quietly_without_tensorflow():
    done = say_in_process("--voice", exported_voice(), "-o", "-", input=b"Hello. Zorblat!")
    assert done.returncode == 0
    assert done.stderr.splitlines() == [
        b"Writing raw samples: mono, 16-bit little-endian, 8000 Hz."
    ]
    samples = np.frombuffer(done.stdout, "<i2") / 32768
    np.testing.assert_allclose(samples, audio_of("Hello. Zorblat!"), atol=1e-4)


def test_a_mistake_is_answered_without_tensorflow():
    done = say_in_process(
        "Hi. {QQ AY1}", "--strict", "--voice", exported_voice() / "acoustic", "-o", "a.wav"
    )
    assert done.returncode == 2 and b"QQ" in done.stderr


def test_options_apply_and_timings_are_written(tmp_path):
    options = "--speaker", "bob", "--speed", "0.7", "--pitch", "-3", "--timings", "t.json"
    assert say("Hello, world.", "-o", "a.flac", *options) == 0
    audio, rate = soundfile.read("a.flac")
    wanted = audio_of("Hello, world.", speaker="bob", speed=0.7, pitch=-3)
    np.testing.assert_allclose(audio, wanted, atol=1e-4)
    words = json.loads((tmp_path / "t.json").read_text())["words"]
    assert [word["text"].lower() for word in words] == ["hello", "world"]
    assert [phoneme["symbol"] for phoneme in words[1]["phonemes"]] == ["W", "ER1", "L", "D"]
    assert words[1]["end"] < len(audio) / rate == len(wanted) / 8000


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_line_gets_the_file_of_its_number(tmp_path, capsys, encoding):
    (tmp_path / "in.txt").write_bytes("One café.\r\n\r\n...\r\nIt’s four.\r\n".encode(encoding))
    assert say("--file", "in.txt", "--out-dir", "out", "--timings", "t.json") == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["0001.wav", "0004.wav"]
    np.testing.assert_allclose(soundfile.read("out/0004.wav")[0], audio_of("It's four."), atol=1e-4)
    assert json.loads((tmp_path / "t.json").read_text())["words"][-1]["file"] == "0004.wav"
    assert "no file: 3" in capsys.readouterr().err


def test_the_encoding_applies_to_the_file_the_pipe_and_the_lexicon(tmp_path, capsys, monkeypatch):
    (tmp_path / "in.txt").write_bytes("да".encode("cp866"))
    (tmp_path / "words.tsv").write_bytes("да\tD AA1\n".encode("cp866"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("да".encode("cp866"))))
    for source in (["--file", "in.txt"], []):
        assert say(*source, "--encoding", "cp866", "--lexicon", "words.tsv", "--show-tokens") == 0
        assert capsys.readouterr().out == "да  {D AA1}\n"


def test_a_model_folder_speaks_through_griffin_lim(capfd):
    assert main(["say", "Hi.", "--voice", str(exported_voice() / "acoustic"), "-o", "a.wav"]) == 0
    assert capfd.readouterr().err == "Using Griffin-Lim in place of a trained vocoder.\n"
    assert soundfile.info("a.wav").frames == len(audio_of("Hi."))


def test_show_tokens_needs_no_output(tmp_path, capsys):
    (tmp_path / "words.tsv").write_text("cat\tD AO1 G\n")
    assert say("Tomato cat", "--show-tokens", "--lexicon", "words.tsv") == 0
    shown = capsys.readouterr().out
    assert "{T AH0 M AA1 T OW2}" in shown and "{D AO1 G}" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Hi"], "-o FILE.wav"),
        (["Hi", "-o", "a.wav", "--out-dir", "d"], "not both"),
        (["Hi", "--file", "in.txt", "-o", "a.wav"], "one way"),
        (["", "-o", "a.wav"], "nothing to say"),
        (["-o", "a.wav"], "nothing to say"),
        (["🙂", "--out-dir", "d"], "nothing to say"),
        (["--file", "gone.txt", "-o", "a.wav"], "gone.txt"),
        (["Hi", "-o", "a.txt"], "no audio format"),
        (["Hi", "-o", "in.txt/a.wav"], "not a folder"),
        (["--file", "in.txt", "-o", "a.wav", "--timings", "in.txt"], "an input"),
        (["Hi", "-o", "a.wav", "--timings", "a.srt"], "JSON, not .srt"),
        (["Hi", "-o", "a.wav", "--timings", "a.TextGrid"], "such as a.json"),
        (["--file", "in.txt", "-o", "a.wav", "--encoding", "ascii"], "line 2 is not valid"),
        (["--file", "in.txt", "-o", "a.wav", "--strict"], "in.txt, line 2"),
        (["--file", "in.txt", "--out-dir", "d", "--strict"], "line 2"),
        (["Hi", "-o", "a.wav", "--voice", "gone"], "does not exist"),
        (["Hi", "-o", "a.wav", "--vocoder", "."], "not a voice"),
        (["Hi", "-o", "a.wav", "--speed", "-1"], "0.1 to 10"),
    ],
)
def test_a_mistake_gives_one_message_and_writes_nothing(
    tmp_path, capsys, monkeypatch, arguments, message
):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    (tmp_path / "in.txt").write_text("Fine.\nOdd 你.", "utf-8")
    assert say(*arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["Fine.\nOdd 你."]
