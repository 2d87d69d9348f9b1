"""Chapters, audiobook formats, subtitles and an open pipe."""

import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from threading import Timer

import av
import pysubs2
import pytest
import soundfile
from support.backends import HoldVocoder, IdAcoustic
from support.books import write_epub

from tensorflow_tts import Voice
from tensorflow_tts.cli.main import main
from tensorflow_tts.synthesis.subtitles import subtitles_writer
from tensorflow_tts.synthesis.tracks import chapter_tracks

VOICE = Path(__file__).parents[1] / "stored" / "format-1" / "voice" / "tflite"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def say(*arguments):
    return main(["say", "--voice", str(VOICE), *arguments])


def book(second="A bad dad."):
    contents = [
        ("Café / one", "part%201.xhtml"),
        ("../Two", "part%202.xhtml"),
        ("3", "part%203.xhtml"),
    ]
    write_epub("a.epub", ["<img src='cover.png'/>", "A cab.", second, "Dab a cab."], contents)
    return "--file", "a.epub"


def stamps():
    return {path.name: path.stat().st_mtime_ns for path in sorted(Path("out").glob("0*.flac"))}


def test_chapters_resume_and_follow_changes():
    options = "--chapters", "out", "--chapter-format", "flac", "--subtitles", "srt"
    assert say(*book(), *options) == 0
    first = stamps()
    assert list(first) == ["001-café-one.flac", "002-two.flac", "003-3.flac"]
    assert [cue.text for cue in pysubs2.load("out/002-two.srt")] == ["A bad dad."]
    Path("out/003-3.flac").unlink()
    assert say(*book("A bad cab."), *options) == 0
    second = stamps()
    assert [second[name] == first[name] for name in first] == [True, False, False]
    assert say(*book("A bad cab."), *options, "--sample-rate", "16000") == 0
    assert {soundfile.info(Path("out", name)).samplerate for name in first} == {16000}


def test_an_m4b_has_chapter_marks():
    for _ in range(2):
        assert say(*book(), "-o", "a.m4b", "--timings", "t.json") == 0
    with av.open("a.m4b") as file:
        chapters, tags, seconds = file.chapters(), file.metadata, file.duration / 1e6
    assert [each["metadata"]["title"] for each in chapters] == ["Café / one", "../Two", "3"]
    assert (tags["title"], tags["artist"]) == ("A Book", "Ann Lee")
    words = json.loads(Path("t.json").read_text())["words"]
    assert words[-1]["end"] <= seconds
    for number, chapter in enumerate(chapters, 1):
        start, end = (chapter[edge] * chapter["time_base"] for edge in ("start", "end"))
        own = [word for word in words if word["source_file"].endswith(f"part {number}.xhtml")]
        assert start - 0.001 <= own[0]["start"] and own[-1]["end"] <= end + 0.001


def test_opus_is_stored_at_a_rate_that_it_has():
    for name in ("a.opus", "a.opus", "a.wav"):
        assert say("A bad cab.", "-o", name, "--sample-rate", "22050") == 0
    opus, wav = soundfile.info("a.opus"), soundfile.info("a.wav")
    assert (opus.subtype, opus.samplerate, wav.samplerate) == ("OPUS", 24000, 22050)
    assert opus.duration == pytest.approx(wav.duration, abs=0.001)


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_cues_hold_the_written_words_and_cover_their_times(name):
    text = (
        "Chapter 1\n\n“Dr. Lee paid $1,234.50 on 3 May 1999,” she said, and then she went on "
        "for so long that no one cue could hold it all, however wide the screen was. Yes!"
    )
    words = Voice(IdAcoustic(), HoldVocoder()).synthesize(text, speed=0.1).words
    with subtitles_writer(Path(name)) as add:
        add(words)
    cues = pysubs2.load(name)
    assert " ".join(cue.plaintext for cue in cues).split() == text.split()
    assert all(first.end <= second.start for first, second in pairwise(cues))
    done = 0
    for cue in cues:
        lines = cue.plaintext.splitlines()
        assert len(lines) <= 2 and max(map(len, lines)) <= 42 and cue.duration <= 7001
        start, done = done, text.index(lines[-1], done) + len(lines[-1])
        own = [word for word in words if start <= word.source_start < done]
        assert cue.start <= 1000 * own[0].start and 1000 * own[-1].end <= cue.end + 1


@pytest.mark.parametrize(
    ("name", "shown"), [("a.srt", "‹b›a → b & c"), ("a.vtt", "&lt;b&gt;a --&gt; b &amp; c")]
)
def test_subtitles_keep_text_as_text_and_replace_only_ours(name, shown):
    for _ in range(2):
        assert say("<b>a --> b & c", "-o", "a.wav", "--subtitles", name) == 0
    assert shown in Path(name).read_text("utf-8")
    pysubs2.load(name).save(name)
    assert say("a cab", "-o", "a.wav", "--subtitles", name) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.wav", "--subtitles", "a.txt"], ".srt or .vtt"),
        (["--chapters", "out", "--subtitles", "a.srt"], "--subtitles srt"),
        (["--chapters", "out", "-o", "a.wav"], "not both"),
        (["--chapters", "out", "--chapter-format", "doc"], ".opus"),
        (["--out-dir", "out"], "--chapters"),
    ],
)
def test_options_that_do_not_fit_are_refused(arguments, message, capsys):
    assert say(*book(), *arguments) == 2
    assert message in capsys.readouterr().err and list(Path().iterdir()) == [Path("a.epub")]


def test_an_open_pipe_is_spoken_before_it_closes_and_imports_no_parser():
    program = (
        "import sys; from tensorflow_tts.cli.main import main; status = main(sys.argv[1:]); "
        "sys.exit(status or len({'av', 'markdown_it', 'selectolax', 'scipy'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", program, "say", "--voice", VOICE, "-o", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = Timer(120, process.kill)
        watchdog.start()
        process.stdin.write(b"A bad cab.\n")
        process.stdin.flush()
        first = process.stdout.read(2)
        watchdog.cancel()
        assert first
        rest, _ = process.communicate(b"...\nA dad.", timeout=120)
    assert rest and process.returncode == 0


def test_a_chapters_file_keeps_the_vowel_signs_of_its_title():
    (track,) = chapter_tracks(["❤️ पहला अध्याय!"], Path("book"), ".wav", None, None)
    assert track.path.name == "001-पहला-अध्याय.wav"
