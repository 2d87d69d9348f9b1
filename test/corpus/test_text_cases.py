"""Transcripts that cannot be said, or that do not fit their audio."""

import unicodedata

import pytest
from support.checking import (
    CLEAN,
    IDS,
    LINES,
    assert_same,
    assert_skips,
    refusal,
    run,
    write_corpus,
    write_lines,
)
from support.corpora import SENTENCES, make_corpus, speech, write_audio

from tensorflow_tts.corpus import check


def with_text(corpus, text, index=2):
    write_lines(corpus, [*LINES[:index], f"{IDS[index]}|{text}|{text}", *LINES[index + 1 :]])
    return corpus


def numbered(texts):
    return list(zip(IDS, texts, strict=False))


@pytest.mark.parametrize(
    ("text", "reason", "shown"),
    [
        ("", "text_empty", "''"),
        (" \t ", "text_empty", "''"),
        ("😀\u200b", "text_empty", "😀"),
        ("... ?!", "text_no_speech", "... ?!"),
        ("He said жж and left.", "unknown_symbols", "(U+0436) x2"),
        (" ".join(SENTENCES), "text_too_long_for_audio", "a second"),
        ("He said {QQ9 ZZ1} and left.", "text_invalid", "QQ9"),
    ],
    ids=["empty", "blank", "emoji", "punctuation", "other script", "paragraph", "inline phones"],
)
def test_unusable_text_is_skipped_with_its_reason(corpus, text, reason, shown):
    assert shown in assert_skips(with_text(corpus, text), 2, reason)


def test_new_symbols_are_listed(corpus, log):
    report = run(with_text(corpus, "He said ж and left."), frontend="characters")
    assert not report.skipped
    assert "ж" in log.text
    assert "Rare symbols" in log.text


def test_unspoken_marks(corpus, log):
    clean = run(corpus).clips[2][1]
    marked = run(with_text(corpus, 'She *said*\xa0"no" and le\xadft.')).clips[2][1]
    assert (marked.symbols, marked.sounds) == (clean.symbols, clean.sounds)
    assert "(U+002A) x2" in log.text


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("ru", ["Утром шёл дождь.", "Кто открыл дверь?"]),
        ("ko", ["아침에 비가 왔다.", "누가 문을 열었니?"]),
        ("ja", ["今朝は雨でした。", "だれがドアを開けましたか。"]),
        ("de", ["Der Zug ist schon weg.", "Wir gehen heute nicht in die Stadt."]),
        ("fr", ["Le train est déjà parti.", "Nous ne sortons pas ce soir."]),
    ],
)
def test_another_language_is_refused(tmp_path, code, texts):
    write_corpus(tmp_path, numbered(texts))
    assert f"--language {code}" in refusal(tmp_path)
    assert_same(tmp_path, numbered(texts), language=code, frontend="characters")


@pytest.mark.parametrize(
    "texts",
    [
        ["Zoë met José.", "The café is in Los Angeles.", "It was a naïve plan."],
        ["ba di ko", "mu ta ri", "ko ba mu"],
        ["Die hard.", "Van Gogh."],
    ],
)
def test_odd_english_passes(tmp_path, texts):
    assert_same(write_corpus(tmp_path, numbered(texts)), numbered(texts))


def test_one_long_foreign_row_is_skipped_alone(corpus):
    assert_skips(with_text(corpus, "今天早上下雨了，谁把门打开了？" * 4), 2, "unknown_symbols")


def test_composed_and_decomposed_accents(tmp_path):
    texts = [unicodedata.normalize(form, "Müde Bären.") for form in ("NFC", "NFD")]
    write_corpus(tmp_path, numbered(texts))
    first, second = (
        facts for _, facts in run(tmp_path, frontend="characters", language="de").clips
    )
    assert (first.symbols, first.sounds) == (second.symbols, second.sounds)


def test_digits(corpus):
    spelt = run(with_text(corpus, "She ate twelve plums.")).clips[2][1]
    assert run(with_text(corpus, "She ate 12 plums.")).clips[2][1] == spelt
    detail = assert_skips(corpus, 2, "unknown_symbols", frontend="characters", language="xx")
    assert "U+0031" in detail


@pytest.mark.parametrize("word", ["No.", "Unquestionably."])
def test_one_word_on_long_speech(corpus, word):
    write_audio(corpus / "wavs/clip002.wav", speech("ramble " * 5, 8000, letter_seconds=0.43), 8000)
    assert_skips(with_text(corpus, word), 2, "text_too_short_for_audio")


@pytest.mark.parametrize(
    ("text", "seconds", "language"), [("Oh.", 2.5, "en"), ("床前明月光，疑是地上霜。", 12, "zh")]
)
def test_slow_but_real_speech_is_kept(tmp_path, text, seconds, language):
    write_corpus(tmp_path, [("a", text)])
    audio = speech(text, 8000, letter_seconds=seconds / len(text))
    write_audio(tmp_path / "wavs/a.wav", audio, 8000)
    assert_same(tmp_path, [("a", text)], language=language, frontend="characters")


def test_kept_silence_is_not_slow_speech(tmp_path):
    write_corpus(tmp_path, [("a", "Oh.")])
    write_audio(tmp_path / "wavs/a.wav", speech("Oh.", silence=5))
    assert len(check(tmp_path, overrides={"trim.enabled": False}).kept) == 1


def test_more_tokens_than_frames_are_skipped(corpus):
    write_audio(corpus / "wavs/clip002.wav", speech("no", silence=0))
    assert "frames" in assert_skips(corpus, 2, "text_too_long_for_audio")


@pytest.mark.parametrize("shift", [1, -1, 5])
def test_shifted_transcripts_get_a_warning(tmp_path, shift):
    make_corpus(tmp_path, len(SENTENCES))
    assert run(tmp_path).warnings == []
    texts = SENTENCES[shift:] + SENTENCES[:shift]
    write_lines(tmp_path, [f"clip{index:03d}|{text}" for index, text in enumerate(texts)])
    (warning,) = run(tmp_path).warnings
    assert "unrelated" in warning


def test_a_corpus_with_its_own_phonemes(corpus):
    write_lines(corpus, ["id|text|phonemes", *(f"{n}|{t}|h ə l oʊ" for n, t in CLEAN)])
    assert_same(corpus)
    assert_same(corpus, [(name, "h ə l oʊ") for name in IDS], frontend="phonemes")


def test_real_recordings_raise_no_alarm(shared):
    report = run(shared / "data/ljspeech_32")
    assert (len(report.kept), report.skipped, report.warnings) == (32, [], [])
    assert report.suspects == []
