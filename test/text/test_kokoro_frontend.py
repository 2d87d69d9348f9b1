import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.backends import HoldVocoder, IdAcoustic
from support.symbols import kokoro_vocabulary, spelled

from tensorflow_tts.core.errors import StoredError, TextError, VoiceError
from tensorflow_tts.export.text_kit import write_text_kit
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.synthesis.voice import Voice
from tensorflow_tts.text import espeak_library
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.frontends.kokoro import kokoro_symbols
from tensorflow_tts.text.tokens import PAD, SPACE

HELLO_WORLD = [0, 50, 83, 54, 156, 31, 3, 16, 65, 156, 87, 123, 54, 46, 4, 0]


def read(text, speaker="af_heart", **lexicon):
    if not speaker.startswith("a"):
        pytest.importorskip("espeakng_loader")
    frontend = make_frontend(kokoro_vocabulary(**lexicon).text).for_speaker(speaker)
    return spelled(frontend.pronounce(text).tokens)


def test_american_english_gives_the_ids_of_kokoro_without_espeak(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "espeakng_loader", None)
    monkeypatch.setattr(espeak_library, "_load", espeak_library._load.__wrapped__)
    rules, examples = write_text_kit(kokoro_vocabulary(), tmp_path)
    assert rules is None and list(examples[0].ids) == HELLO_WORLD


@pytest.mark.parametrize(
    ("speaker", "text", "wanted"),
    [
        ("af_heart", "The little owl ate the egg.", "ðə lˈɪTᵊl ˈWl ˈAt ði ˈɛɡ."),
        ("am_adam", "It is.", "ɪt ˈɪz."),
        ("am_adam", "I have read 2", "ˌI hæv ɹˈɛd tˈu"),
        ("bf_emma", "Happy cats go there; well", "hˈapi kˈats ɡˌQ ðˈɛː; wˈɛl"),
        ("ef_dora:0.6,af_bella:0.4", "Hay 12 chicos, aquí.", "ˈI ðˈoθe ʧˈikos, akˈi."),
        ("ff_siwis", "Le pont", "lə pˈɔ̃"),
        ("if_sara", "pizza", "pˈiʦːa"),
        ("hf_alpha", "नमस्ते।", "nəmˈʌsteː."),
        ("kathleen", "go", "ɡˈO"),
    ],
)
def test_the_language_follows_the_speaker(speaker, text, wanted):
    assert read(text, speaker) == wanted


@pytest.mark.parametrize(("speaker", "language"), [("jf_alpha", "Japanese"), ("zm_yunxi", "Mand")])
def test_speakers_without_phonemes_are_refused_by_name(speaker, language):
    with pytest.raises(VoiceError, match=f"{speaker} speaks {language}"):
        read("Hello", speaker)


def test_a_voice_reads_and_times_words_in_the_language_of_each_request():
    pytest.importorskip("espeakng_loader")
    acoustic = IdAcoustic()
    vocabulary = kokoro_vocabulary(("ef_dora", "af_heart"), sol="S OW1 L")
    acoustic.info = replace(acoustic.info, vocabulary=vocabulary)
    voice = Voice(acoustic, HoldVocoder())
    for speaker, wanted in ((None, "sˈol"), ("af_heart", "sˈOl")):
        (word,) = voice.synthesize("sol", speaker=speaker).words
        assert "".join(phoneme.symbol for phoneme in word.phonemes) == wanted


@pytest.mark.parametrize("written", ["K OW1 T", "ˈkoʊt", "k ˈ O t", "/'kəʊt/"])
def test_arpabet_and_ipa_take_the_endings_of_english(written):
    assert read(f"a {{{written}}}'s") == read("a zorp's", zorp=written) == "ɐ kˈOts"
    assert read("zorps", zorp=written) == "kˈOts"


def test_a_lexicon_overrides_a_weak_form_and_mistakes_are_explained():
    assert read("the cat", the="DH IY1") == "ðˈi kˈæt"
    with pytest.raises(TextError, match="a vowel without its stress"):
        read("{K OW T}")


@pytest.mark.parametrize("text", ["{ɐ}, " * 400, "{" + "ə" * 1500 + "}", "7" * 300])
def test_no_utterance_exceeds_the_limit_of_the_model(text):
    found = list(TextChunker.of(kokoro_vocabulary()).utterances(text, speed=10))
    assert len(found) > 1 and max(len(each.ids) for each in found) <= 510 + 2


def test_the_table_has_each_symbol_at_its_id():
    assert kokoro_symbols({"$": 0, "a": 3, " ": 1}, 4) == (PAD, SPACE, "<unused 2>", "a")
    for vocab in ({" ": 4}, {" ": 1, "a": 1}, {" ": 0}, {"a": 1}, {" ": "1"}):
        with pytest.raises(StoredError, match="does not fit"):
            kokoro_symbols(vocab, 4)


@pytest.mark.parametrize("speaker", ["af_heart", "bf_emma"])
@settings(max_examples=40)
@given(text=st.text(st.characters() | st.sampled_from(" .,-'{}/aA1əˈ\ufdd0"), max_size=30))
def test_any_text_gives_single_spaces_between_words(speaker, text):
    try:
        symbols = read(text, speaker)
    except TextError:
        assert "{" in text
    else:
        assert symbols == " ".join(symbols.split())
