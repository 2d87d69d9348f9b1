import pickle
import re
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.espeak import speak

from tensorflow_tts.core.errors import SettingsError, TextError
from tensorflow_tts.text import espeak_library
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import SymbolTable
from tensorflow_tts.text.tokens import END, PAD, SPACE, START, is_pause, show

SAMPLES = {
    ("english", "en"): "Dr. Fox read 2 books, didn't he?",
    ("characters", "en"): "Dr. Fox's café, at 2!",
    ("characters", "ko"): "안녕하세요, 세계!",
    ("espeak", "de"): "Größe zählt, für 21 Bücher.",
    ("espeak", "ko"): "학교에 갑니다.",
    ("phonemes", "en"): "h @ l oU | w 3: l d .",
}
ANY_TEXT = st.text(
    st.one_of(st.characters(), st.sampled_from(" .,-'{}aA1é\u0301\ufdd0\ufdd1\ud800\0|")),
    max_size=30,
)


def frontend(name, language, **lexicon):
    if name == "espeak":
        pytest.importorskip("espeakng_loader")
    return make_frontend(TextSettings(name, language, lexicon))


def by_word(name, language, text, **lexicon):
    result = frontend(name, language, **lexicon).pronounce(text)
    return {word.text: "".join(result.tokens[word.start : word.end]) for word in result.words}


@pytest.mark.parametrize("kind", SAMPLES, ids="-".join)
class TestEveryFrontend:
    @settings(max_examples=60)
    @given(text=ANY_TEXT)
    def test_any_text_keeps_the_conventions(self, kind, text):
        try:
            result = frontend(*kind).pronounce(text)
        except TextError:
            assert "{" in text
            return
        assert (result.tokens[0], result.tokens[-1]) == (START, END)
        position = 1
        for word in result.words:
            assert position == word.start < word.end
            assert not any(map(is_pause, result.tokens[word.start : word.end]))
            assert is_pause(result.tokens[word.end])
            position = word.end + 1
        assert len(result.tokens) - position in (0, 1)
        assert SymbolTable.build(frontend(*kind), result.tokens).missing(result.tokens) == []

    def test_the_shown_tokens_can_be_pasted_back(self, kind):
        result = frontend(*kind).pronounce(SAMPLES[kind])
        pasted = " ".join(line[line.index("{") :] for line in show(result).splitlines())
        assert frontend(*kind).pronounce(pasted).tokens == result.tokens

    def test_decomposed_text_and_a_pickled_copy_agree(self, kind):
        copy = pickle.loads(pickle.dumps(frontend(*kind)))
        decomposed = unicodedata.normalize("NFD", SAMPLES[kind])
        assert copy.pronounce(decomposed) == frontend(*kind).pronounce(SAMPLES[kind])

    def test_punctuation_is_nothing_to_say(self, kind):
        assert frontend(*kind).pronounce(" ... ?! ").tokens == (START, END)


@pytest.mark.parametrize(
    ("language", "name"), [("en", "english"), ("en_US", "english"), ("en-GB", "espeak")]
)
def test_auto_chooses_the_front_end_by_language(language, name):
    assert TextSettings(language=language).resolved().frontend == name


def test_characters_of_several_scripts_become_tokens():
    assert by_word("characters", "xx", "Straße L’été नमस्ते 한") == {
        "Straße": "straße",
        "L'été": "l'été",
        "नमस्ते": "नमस्ते",
        "한": "\u1112\u1161\u11ab",
    }
    assert by_word("characters", "tr", "Işİ") == {"Işİ": "ışi"}


def test_characters_expand_digits_where_there_are_rules():
    assert list(by_word("characters", "en", "2 cafés")) == ["two", "cafés"]
    assert list(by_word("characters", "de", "2 % da")) == ["zwei", "Prozent", "da"]
    assert frontend("characters", "xx").pronounce("25 % da").unknown == ("2", "5", "%")


@pytest.mark.parametrize("name", ["characters", "espeak"])
def test_a_comparison_that_cannot_be_said_is_reported(name):
    assert frontend(name, "de").pronounce("x<y und a > b, <b>fett</b>").unknown == ("<", ">")


@pytest.mark.parametrize("kind", [kind for kind in SAMPLES if kind[0] != "phonemes"], ids="-".join)
@pytest.mark.parametrize(
    "text", ["So {name}.", "So {1, 2, 3}", '{"so": {"it": ["is"]}}', "so } it"]
)
def test_braces_without_a_pronunciation_are_text(kind, text):
    found, wanted = (frontend(*kind).pronounce(t) for t in (text, re.sub("[{}]", "", text)))
    assert (found.tokens, found.unknown) == (wanted.tokens, wanted.unknown)


def test_a_brace_is_a_sampa_phoneme():
    assert frontend("phonemes", "en").pronounce("k { t").tokens == (START, "k", "{", "t", END)


def test_a_lexicon_in_a_script_without_spaces():
    assert by_word("characters", "ja", "東京へ", 東京="と う") == {"東京": "とう", "へ": "へ"}


@pytest.mark.parametrize(
    ("name", "tokens", "wanted"),
    [
        ("espeak", "b ˈ ɒ b", "bˈɒbz"),
        ("espeak", "k ˈ a t", "kˈats"),
        ("espeak", "m ˈ ɪ tʃ", "mˈɪtʃɪz"),
        ("characters", "b o b", "bob's"),
    ],
)
def test_an_english_possessive_joins_a_word_whose_tokens_are_given(name, tokens, wanted):
    assert by_word(name, "en-GB", "Zorb's", zorb=tokens) == {"Zorb's": wanted}
    assert list(by_word(name, "en-GB", f"{{{tokens}}}'s").values()) == [wanted]


@pytest.mark.parametrize(
    ("text", "words"),
    [("ſec. 3", "ſec three"), ("FİG. 2", "FİG two"), ("Auguſt-14", "Auguſt fourteen")],
)
def test_letters_that_only_resemble_an_abbreviation_or_a_month_stay(text, words):
    assert " ".join(by_word("characters", "en", text)) == words


def test_phonemes_keep_case_and_length_marks():
    tokens = frontend("phonemes", "en").pronounce("a: N | t S, e").tokens
    assert tokens == (START, "a:", "N", SPACE, "t", "S", ",", "e", END)


def test_espeak_transcribes_german():
    words = by_word("espeak", "de-AT", "Das Haus kostet 1.000,5 € z.B. mit Software", mit="m i")
    assert " ".join(words) == "Das Haus kostet eintausend Euro fünfzig zum Beispiel mit Software"
    assert (words["Haus"], words["mit"]) == ("hˈaʊs", "mi")
    assert words["eintausend"].endswith("aʊzənt")
    assert words["Software"].startswith("sˈɒft")


def test_espeak_keeps_liaison_and_parts_joined_words():
    assert by_word("espeak", "fr", "les amis") == {"les": "lez", "amis": "amˈi"}
    assert by_word("espeak", "en-GB", "in the house") == {"in": "ɪn", "the": "ðə", "house": "hˈaʊs"}


def test_espeak_reports_letters_that_it_would_only_describe():
    result = frontend("espeak", "ko").pronounce("학교 中 123")
    assert ([word.text for word in result.words], result.unknown) == (["학교", "123"], ("中",))


def test_espeak_loses_nothing_of_a_long_clause():
    tokens = frontend("espeak", "de").pronounce("Haus " * 400).tokens
    assert tokens.count("aʊ") == 400


def test_espeak_serves_languages_from_several_threads():
    jobs = [
        (frontend("espeak", language), "Paris 12 Berlin") for language in ("de", "fr", "ko")
    ] * 8
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda job: job[0].pronounce(job[1]), jobs))
    assert results == [one.pronounce(text) for one, text in jobs]
    assert len(set(results)) == 3


def test_espeak_suggests_a_language():
    with pytest.raises(SettingsError, match="Did you mean 'de'"):
        frontend("espeak", "German")


def test_without_the_extra_both_ways_on_are_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "espeakng_loader", None)
    monkeypatch.setattr(espeak_library, "_load", espeak_library._load.__wrapped__)
    with pytest.raises(SettingsError, match=r"\[espeak\].*--set text.frontend=characters"):
        make_frontend(TextSettings(language="de"))


def test_espeak_speaks_for_test_corpora():
    pytest.importorskip("espeakng_loader")
    (short, rate), (long, _) = speak("Tag", "de"), speak("안녕하세요, 만나서 반갑습니다.", "ko")
    assert 0.2 * rate < len(short) < len(long)
    assert 0.1 < abs(long).max() <= 1


def test_an_unknown_front_end_is_refused_with_the_nearest_name():
    with pytest.raises(SettingsError, match=r"cannot be 'espeek'\. Did you mean 'espeak'"):
        TextSettings("espeek")


def test_the_symbol_table_numbers_tokens_and_refuses_repeats():
    table = SymbolTable.build(frontend("characters", "de"), ["b", "ä", START, "b"])
    assert (table.symbols[0], table.symbols[-2:], "?" in table) == (PAD, ("b", "ä"), True)
    assert table.encode(["ä", PAD]) == [len(table) - 1, 0]
    with pytest.raises(TextError, match=r"'ö' \(U\+00F6\)"):
        table.encode("bö")
    with pytest.raises(TextError, match="repeats 'a'"):
        SymbolTable([PAD, "a", "a"])
