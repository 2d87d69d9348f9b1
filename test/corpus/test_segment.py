"""`segment`, on recordings whose every letter can be read back from the clips."""

import json
import re
from unittest import mock

import numpy as np
import pytest
import soundfile
from support.corpora import write_audio, write_file
from support.dictation import RATE, FakeRecognizer, hear, say

from tensorflow_tts import InputError
from tensorflow_tts.audio import recognition
from tensorflow_tts.cli.main import main
from tensorflow_tts.core.ownership import is_our_audio
from tensorflow_tts.corpus import segment
from tensorflow_tts.corpus.settings import load_settings
from tensorflow_tts.store.voice import VoiceFolder
from tensorflow_tts.workflows import make_voice, voice_making
from tensorflow_tts.workflows.voice_recordings import as_corpora

LINES = [
    "The ferry left the harbour before sunrise.",
    "Nobody on the upper deck had slept, or even tried to.",
    "A cold wind carried the smell of diesel inland.",
    "Would the market still be open when they arrived?",
    "Her brother counted the crates a second time.",
    "Gulls followed them as far as the lighthouse.",
]
WHISPER = "openai/whisper-small"


@pytest.fixture(autouse=True)
def fake(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return FakeRecognizer().install(monkeypatch)


def cut(tmp_path, said, text=None, **options):
    audio = said if isinstance(said, np.ndarray) else say(*said)
    memo = write_audio(tmp_path / "memo.wav", audio, RATE)
    if text is not None:
        write_file(tmp_path / "memo.txt", text)
    return segment(memo, tmp_path / "corpus", **options)


def hum(seconds):
    """Return a sound in which the recogniser hears no letter."""
    return 0.3 * np.sin(2 * np.pi * 200 * np.arange(round(seconds * RATE)) / RATE)


def letters(text):
    return re.sub("[^a-z]", "", text.lower())


def transcripts(result):
    """Return the rows' texts, once it is clear that each clip says just its own."""
    rows = [row.split("|") for row in (result.path / "metadata.csv").read_text().splitlines()]
    for name, text in rows:
        assert hear(soundfile.read(result.path / "wavs" / f"{name}.wav")[0]) == letters(text)
    return [text for _, text in rows]


@pytest.mark.parametrize("recognizer", [recognition.DEFAULT_MODEL, WHISPER])
def test_what_does_not_match_is_left_out_and_listed_with_its_time(
    tmp_path, monkeypatch, recognizer
):
    monkeypatch.setenv("TENSORFLOW_TTS_RECOGNIZER", recognizer)
    opening, false_start = ["Testing, is this thing working.", 1.0], "Nobody on the upper dock."
    misread = LINES[4].replace("brother", "uncle")
    said = [*opening, LINES[0], false_start, LINES[1], LINES[3], misread, LINES[5]]
    result = cut(tmp_path, said, " ".join(LINES))
    assert transcripts(result) == [LINES[0], LINES[1], LINES[3], LINES[5]]
    assert [each.reason for each in result.left_out] == [
        *("not_in_text", "retake", "not_read", "misread")
    ]
    assert [each.text for each in result.left_out[2:]] == [LINES[2], LINES[4]]
    assert "uncle" in result.left_out[3].heard
    assert result.left_out[2].start == pytest.approx(result.clips[1].end, abs=0.3)
    assert result.left_out[3].start == pytest.approx(len(say(*said[:-2])) / RATE, abs=0.1)
    assert "memo.wav 0:00.2-" in (result.path / "review.txt").read_text()


def test_the_last_of_two_good_takes_is_kept(tmp_path):
    result = cut(tmp_path, [LINES[0], LINES[0], LINES[2]], " ".join(LINES[:3:2]))
    assert transcripts(result) == LINES[:3:2]
    assert result.clips[0].start > result.left_out[0].end


def test_a_refrain_is_no_retake(tmp_path):
    song = [LINES[0], LINES[2], LINES[0], LINES[0], LINES[4]]
    result = cut(tmp_path, song, " ".join(song))
    assert transcripts(result) == song and not result.left_out


@pytest.mark.parametrize("seed", range(4))
def test_no_slip_of_one_word_reaches_a_transcript(tmp_path, seed):
    rng, said = np.random.default_rng(seed), [line.split() for line in LINES]
    spoilt = rng.choice(len(said), 3, replace=False)
    for line, (length, new) in zip(spoilt, [(1, []), (0, ["so"]), (1, ["quick"])], strict=True):
        at = rng.integers(1, len(said[line]) - 1)
        said[line][at : at + length] = new
    kept = transcripts(cut(tmp_path, map(" ".join, said), " ".join(LINES)))
    assert [line in kept for line in LINES] == [n not in spoilt for n in range(len(LINES))]


def test_without_punctuation_no_clip_ends_beside_a_short_word_that_was_not_heard(tmp_path):
    parts = [line[:-1].upper() for line in LINES[::2]]
    said = [parts[0], 0.8, parts[1], 0.8, parts[2], 0.5]
    assert " ".join(transcripts(cut(tmp_path, said, " ".join(parts)))) == " ".join(parts)
    text = f"{parts[0]} {parts[1]} IT {parts[2]}"
    assert transcripts(cut(tmp_path, said, text)) == parts[::2]
    # The next clip may begin there too, unless it has room for that word before its first.
    audio = np.concatenate([say(*said[:4]), hum(0.2), say(*said[4:])[RATE // 5 :]])
    assert transcripts(cut(tmp_path, audio, text)) == parts[:1]


@pytest.mark.parametrize(("word", "is_kept"), [("Ah", True), ("But", False)])
def test_a_sound_that_was_not_recognised_can_only_be_an_interjection(tmp_path, word, is_kept):
    text = f"{LINES[0]} {word}, {LINES[2].lower()}"
    result = cut(tmp_path, np.concatenate([say(LINES[0]), hum(0.4), say(LINES[2])]), text)
    assert (word in result.clips[1].text) == is_kept


def test_no_clip_ends_in_a_breath(tmp_path):
    first = say(LINES[0][:-1], 0.14)
    audio = np.concatenate([first, 0.04 * hum(0.3), say(0.4, LINES[2])])
    end = cut(tmp_path, audio, " ".join(LINES[:3:2])).clips[0].end
    assert 0 < len(first) / RATE - end < 0.14


def test_inserted_silence_hides_no_pause_in_a_noisy_room(tmp_path):
    speech = say(*LINES[:3])
    noisy = speech + np.random.default_rng(0).normal(0, 0.02, len(speech))
    result = cut(tmp_path, np.pad(noisy, 3 * RATE), " ".join(LINES[:3]))
    assert [clip.text for clip in result.clips] == LINES[:3]


def test_the_language_is_not_told_from_an_opening_tune(tmp_path, fake):
    fake.detect_language = lambda audio, _: "en" if hear(audio) else "nn"
    tune = hum(29) * np.linspace(0, 1, 29 * RATE) ** 2
    assert cut(tmp_path, np.concatenate([tune, say(*LINES)])).language == "en"


def test_numbers_and_names_keep_their_written_form(tmp_path):
    text = '"Dr. Whittemore paid $5 for it in 1984," she said | sadly.'
    said = "Doctor Whitmore paid five dollars for it in nineteen eighty four she said sadly."
    result = cut(tmp_path, [said], text)
    assert [clip.text for clip in result.clips] == [text.replace("| ", "")]


def test_long_sentences_are_cut_at_commas_and_short_ones_are_joined(tmp_path):
    long = ", ".join(line[:-1].replace(",", "") for line in LINES) + "."
    result = cut(tmp_path, ["Yes.", "Go on now.", long], f"Yes. Go on now. {long}")
    assert " ".join(transcripts(result)) == f"Yes. Go on now. {long}"
    assert all(2 <= c.end - c.start <= 12 and c.text[-1] in ",." for c in result.clips)


def test_recordings_are_found_anywhere_in_a_long_text(tmp_path):
    rng, words = np.random.default_rng(0), re.findall("[a-z]+", " ".join(LINES).lower())
    filler = [" ".join(rng.choice(words, 9)).capitalize() + "." for _ in range(200)]
    book = write_file(tmp_path / "book.txt", " ".join([*LINES[:2], *filler, *LINES[2:]]))
    parts = [
        write_audio(tmp_path / name, say(*lines), RATE)
        for name, lines in (("=b|1.wav", LINES[2:]), ("a.wav", LINES[:2]))
    ]
    result = segment(parts, "corpus", text=book)
    assert transcripts(result) == LINES[2:] + LINES[:2] and result.clips[0].id == "_b_1_0001"
    assert [each.reason for each in result.left_out] == ["not_read"]


def test_without_text_whisper_transcribes_and_doubtful_clips_are_marked(tmp_path, fake):
    result = cut(tmp_path, [LINES[0], "The lazy deckhand was still asleep.", LINES[2]])
    assert fake.opened == [WHISPER] and len(transcripts(result)) == 3
    assert [clip.doubtful for clip in result.clips] == [False, True, False]
    assert "Doubtful" in str(result) and "memo_0002" in (result.path / "review.txt").read_text()


def test_an_interrupted_run_resumes_and_a_corrected_text_needs_no_recogniser(tmp_path, fake):
    text, fake.fail_after = " ".join(LINES), 1
    with pytest.raises(KeyboardInterrupt):
        cut(tmp_path, LINES, text.replace("cold", "bitter"))
    fake.fail_after = None
    assert len(segment("memo.wav", "corpus").clips) == 5
    assert fake.calls == 2
    assert transcripts(cut(tmp_path, LINES, text)) == LINES and len(fake.opened) == 2


def test_the_command_writes_an_ordinary_corpus_of_the_recordings_own_samples(tmp_path, capsys):
    result = cut(tmp_path, LINES[:2], " ".join(LINES[:2]))
    assert main(["segment", "memo.wav", "corpus", "--text", "memo.txt"]) == 0
    assert "Wrote 2 clips" in capsys.readouterr().out
    assert main(["check", "corpus", "--json", "check.json"]) == 0
    assert len(json.loads((tmp_path / "check.json").read_text())["kept"]) == 2
    clip, whole = result.clips[1], soundfile.read("memo.wav")[0]
    path = result.path / "wavs" / f"{clip.id}.wav"
    expected = whole[round(clip.start * RATE) : round(clip.end * RATE)]
    np.testing.assert_array_equal(soundfile.read(path)[0], expected)
    assert not is_our_audio(path)


def test_nothing_of_the_users_is_lost(tmp_path):
    corpus = cut(tmp_path, LINES[:1], LINES[0]).path
    other = write_audio(tmp_path / "other.wav", say(LINES[1]), RATE)
    for arguments, message in [
        ((other, corpus), "clips of memo.wav"),
        (("memo.wav", other), "is a file"),
        (("memo.wav", tmp_path), "already holds"),
    ]:
        with pytest.raises(InputError, match=message):
            segment(*arguments)
    write_file(corpus / "metadata.csv", "memo_0001|Corrected.\n")
    with pytest.raises(InputError, match=r"edited metadata\.csv"):
        segment("memo.wav", corpus)


def test_mistakes_are_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r'No clip.*heard "the ferry left'):
        cut(tmp_path, LINES[:1], LINES[5])
    write_audio(tmp_path / "silence.wav", np.zeros(RATE), RATE)
    write_file(tmp_path / "dots.txt", "...")
    for recordings, options, message in [
        ("silence.wav", {}, "No clip"),
        ("absent.m4a", {}, "does not exist"),
        (["memo.wav", "memo.txt"], {}, "--text memo.txt"),
        ("memo.wav", {"language": "French"}, "no language code"),
        ("memo.wav", {"text": "dots.txt"}, "has no words"),
    ]:
        with pytest.raises(InputError, match=message):
            segment(recordings, "new", **options)
    monkeypatch.setattr(recognition, "is_installed", lambda: False)
    with pytest.raises(InputError, match=r"tensorflow-tts\[evaluate\]"):
        segment("memo.wav", "new")
    assert not (tmp_path / "new").exists()


def test_make_voice_takes_no_doubtful_clip_and_no_unnamed_language(tmp_path, fake):
    memo = write_audio(
        tmp_path / "memo.wav", say(LINES[0], "The lazy deckhand slept right through it."), RATE
    )
    folder, settings = VoiceFolder(tmp_path / "voice"), load_settings()
    fake.language = "nl"
    with pytest.raises(InputError, match="Add --language nl"):
        as_corpora([memo], folder, settings, has_language=False)
    folder.check([memo])
    inputs = [memo, memo.with_suffix(".txt"), tmp_path / "more"]
    corpus, other = as_corpora(inputs, folder, settings, has_language=True)
    assert other == inputs[2] and [path.name for path in corpus.glob("wavs/*")] == ["memo_0001.wav"]


@pytest.mark.slow
def test_make_voice_trains_on_the_clips_of_a_recording(tmp_path, monkeypatch):
    lines = [*LINES[:3], "The café on the quay was already full."]
    write_audio(tmp_path / "memo.wav", say(*lines[:3], lines[3].replace("é", "e")), RATE)
    write_file(tmp_path / "memo.txt", " ".join(lines), "cp1252")
    monkeypatch.setattr(voice_making, "VoiceJob", job := mock.Mock())
    make_voice("memo.wav", "voice", overrides={"corpus.encoding": "cp1252"})
    assert [clip.text for clip in job.call_args.args[1].clips] == lines
