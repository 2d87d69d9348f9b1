"""Braces and other languages in the text: what is spoken, warned of and refused."""

import re
from dataclasses import replace

import pytest
from support.backends import HoldVocoder, IdAcoustic

from tensorflow_tts import InputError, Voice
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PUNCTUATION, SPECIALS

BOOK = "Chapter one\r\n\r\nThe first line is so long that it wraps, and\r\nso it is. {} The end."


def make_voice(frontend="english", language="en", symbols=None):
    acoustic = IdAcoustic("english" if frontend == "english" else "characters")
    symbols = symbols or acoustic.info.vocabulary.symbols
    vocabulary = Vocabulary(TextSettings(frontend, language), symbols, ("ann",))
    acoustic.info = replace(acoustic.info, vocabulary=vocabulary)
    return Voice(acoustic, HoldVocoder())


def said(speech):
    return " ".join(word.text.lower() for word in speech.words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hello {name}", "hello name"),
        ("{1, 2, 3}", "one two three"),
        ("{x, y, z} {{title}}", "x y z title"),
        ('{\n  "user": {"age": 7}\n}', "user age seven"),
        ("{one}{two} {K AE1 T}", "one two {k ae1 t}"),
    ],
)
def test_braces_without_a_pronunciation_are_spoken_as_text(text, words, caplog):
    assert said(make_voice().synthesize(text, strict=True)) == words
    assert not caplog.messages


def test_braces_around_paragraphs_keep_their_pauses():
    braced, plain = (make_voice().synthesize(t) for t in ("{One.\n\nTwo.}", "One.\n\nTwo."))
    assert braced.words == plain.words


@pytest.mark.parametrize(
    ("braces", "clue"),
    [
        ("{T AH0 M AA T OW2}", "AA1"),
        ("{K AE1 TT}", "'TT'"),
        ("{K, AE1, T}", "'K,'"),
        ("{KAE1T}", "spaces between"),
        ("{kˈæt}", "not an ARPAbet phone"),
    ],
)
def test_a_near_miss_gets_its_line_in_a_warning_or_a_refusal(braces, clue, caplog):
    text = BOOK.format(braces)
    assert said(make_voice().synthesize(text)).endswith("the end")
    assert "line 4" in caplog.messages[0] and clue in caplog.messages[0]
    with pytest.raises(InputError, match=f"line 4.*{clue}"):
        make_voice().stream(text, strict=True)


def test_an_espeak_voice_tells_its_tokens_from_words(caplog):
    pytest.importorskip("espeakng_loader")
    voice = make_voice("espeak", "de", (*SPECIALS, *PUNCTUATION, "ˈ", "t", "ɑː", "k"))
    speech = voice.synthesize("{tag} {t ˈ ɑː k}", strict=True)
    assert [[each.symbol for each in word.phonemes] for word in speech.words] == [
        ["t", "ˈ", "ɑː", "k"]
    ] * 2


@pytest.mark.parametrize(
    ("name", "sentence"),
    [("German", "Wir fahren morgen nach Berlin."), ("Spanish", "Mi hermano vive en Madrid.")],
)
def test_another_language_is_named_once_or_refused(name, sentence, caplog):
    text = BOOK.format(f"{sentence} {sentence}")
    make_voice().synthesize(text)
    (warning,) = caplog.messages
    assert name in warning and "line 4" in warning
    with pytest.raises(InputError, match=f"line 4.*{name}"):
        make_voice().stream(text, strict=True)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Wir fahren morgen nach Berlin.", "German, such as piper:de_DE-"),
        ("Мы завтра поедем в большой город.", "Russian, such as piper:ru_RU-"),
        ("私は明日東京へ行きます。", "a voice for Japanese(?!, such)"),
    ],
)
@pytest.mark.parametrize("strict", [False, True])
def test_another_language_gets_a_voice_that_speaks_it(text, advice, strict, caplog):
    try:
        make_voice().synthesize(text, strict=strict)
        message = caplog.text
    except InputError as error:
        message = str(error)
    assert re.search(advice, message)


def test_names_loanwords_and_words_with_given_tokens_pass():
    voice, lexicon = make_voice(), {"wie": "V IY1", "geht": "G EY1 T", "dir": "D IH1 R"}
    voice.synthesize("Ludwig van Beethoven ate gnocchi at a café in Düsseldorf.", strict=True)
    voice.synthesize("Wie geht {EH1 S} dir?", lexicon=lexicon, strict=True)


def test_a_voice_of_another_language_is_warned_of_english(caplog):
    german, english = "Der Zug ist schon weg.", "The train has left the station."
    make_voice("characters", "de").synthesize(german, strict=True)
    make_voice("characters", "de").synthesize(english)
    assert "English, such as bundled" in caplog.text
    # Training on letters without --language stores English, whatever the corpus was in.
    make_voice("characters", "en").synthesize(german, strict=True)


def test_warnings_are_limited_in_number(caplog):
    make_voice().synthesize("\n".join(f"Say {{AH0 Q{number}}}." for number in range(50)))
    assert len(caplog.messages) == 11 and "not shown" in caplog.messages[-1]
