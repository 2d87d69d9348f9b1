"""Piper's ids. The expected phonemes are those of piper-tts 1.8.0, except where a test says so."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.symbols import piper_vocabulary, spelled

from tensorflow_tts.core.errors import TextError
from tensorflow_tts.export.text_kit import write_text_kit
from tensorflow_tts.synthesis.chunking import TextChunker
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import SymbolTable
from tensorflow_tts.text.tokens import END, PAD, START, show

pytest.importorskip("espeakng_loader")

HELLO = [1, 0, 20, 0, 59, 0, 24, 0, 120, 0, 59, 0, 100, 0, 8, 0, 3, 0]
WORLD = [35, 0, 120, 0, 62, 0, 122, 0, 24, 0, 17, 0, 10, 0, 2]
ANY_TEXT = st.text(
    st.one_of(st.characters(), st.sampled_from(" .,!?-'\"{}/aA1əˈ\u0301\ufdd0\ud800\0")),
    max_size=30,
)


def read(text, language="en", frontend="piper", **lexicon):
    return spelled(make_frontend(TextSettings(frontend, language, lexicon)).pronounce(text).tokens)


def utterances(vocabulary, text, strict=True):
    return list(TextChunker.of(vocabulary).for_request(None, strict).utterances(text))


def test_the_ids_are_those_of_piper_in_synthesis_and_in_an_export(tmp_path):
    vocabulary = piper_vocabulary(tmp_path)
    assert [each.ids for each in utterances(vocabulary, "Hello, world.")] == [HELLO + WORLD]
    rules, examples = write_text_kit(vocabulary, tmp_path)
    assert rules is None and list(examples[0].ids) == HELLO + WORLD


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", 'He said, "Go home," and left.', "^hiː sˈɛd, ɡˌəʊ hˈəʊm, and lˈɛft.$"),
        ("en", "It is (I think) fine [sic] now.", "^ɪt ɪz aɪ θˈɪŋk fˈaɪn sˈɪk nˈaʊ.$"),
        ("en", "Note: this is not a drill.", "^nˈəʊt: ðɪs ɪz nˌɒtə dɹˈɪl.$"),
        ("en", "It ends;", "^ɪt ˈɛndz; $"),
        ("es", "Dijo —sin mirar— que no.", "^dˈixo sin miɾˈaɾ; ke nˈo.$"),
        ("es", "Y tú ¿qué quieres?", "^i tˈukˈe kjˈeɾes?$"),
        ("fr", "« Bonjour », dit-il : ça va ?", "^bɔ̃ʒˈuʁ, dˈitˈil: sa vˈa?$"),
        ("fr", "Le week-end,", "^lə- wˈiːkˈɛnd, $"),
        ("ru", "Жил-был царь.", "^ʒˈyɭbyɭ tsˈɑrɪ^.$"),
        ("de", "„Setzt euch“,", "^zˈɛtst ɔøc\u0327, $"),
        ("nl", "1, 2, 3.", "^ ˈeːn, tʋˈeː, drˈi.$"),
        ("cmn", "你好，世界。", "^ni2χˈɑu2s.ˈi.5 tɕˈiɛ5$"),
    ],
)
def test_clauses_spaces_and_marks_are_those_of_piper(language, text, wanted):
    assert read(text, language) == wanted


def test_a_quoted_question_ends_an_utterance_and_unlike_in_piper_a_title_does_not(tmp_path):
    found = utterances(piper_vocabulary(tmp_path), '"Really?" asked Dr. Smith.')
    wanted = ["^ɹˈiəlɪ?$", "^ˈaskt dˈɒktə smˈɪθ.$"]
    assert [spelled(each.pronunciation.tokens) for each in found] == wanted
    assert read("am 3. Mai", "de") == read("am dritte Mai", "de")


def test_each_phoneme_spans_its_id_and_its_blank(tmp_path):
    (utterance,) = utterances(piper_vocabulary(tmp_path), "One of the 42, cats.")
    tokens, words = utterance.pronunciation.tokens, utterance.pronunciation.words
    spans = {word.text: spelled(tokens[word.start : word.end]) for word in words}
    assert spans == {"One": "wˈɒn", "of": "ɒv", "the": "ðə", "42": "fˈɔːti tˈuː", "cats": "kˈats"}
    for word in words:
        assert [tokens[edge : edge + 2] for edge in word.edges[:-1]] == [
            (phoneme, PAD) for phoneme in word.phonemes
        ]


def test_an_acronym_keeps_its_own_sounds():
    words = make_frontend(TextSettings("piper", "ru")).pronounce("США и ЕС обсуждают").words
    assert [spelled(word.phonemes).count("ɛ") for word in words] == [2, 0, 1, 0]


@pytest.mark.parametrize(
    "ipa", ["təˈmɑːtəʊ", "/tə'mɑ:.təʊ/", "t ə m ˈ ɑ ː t ə ʊ", "t ə ˈ m ɑː t ə͡ʊ"]
)
def test_ipa_may_be_written_in_any_usual_way(ipa):
    wanted = "^ɐ təmˈɑːtəʊz skˈɪn.$"
    assert read(f"A {{{ipa}}}'s skin.") == read("A fruit's skin.", fruit=ipa) == wanted


@pytest.mark.parametrize(("language", "wanted"), [("pa", "r.a"), ("HI", "r.a"), ("pap", "ra")])
def test_a_dot_in_ipa_is_kept_only_where_it_marks_a_retroflex_sound(language, wanted):
    assert read("{/r.a/}", language) == f"^{wanted}$"


def test_other_braces_are_text_and_arpabet_is_explained():
    assert read("{name} {1, 2}") == read("name 1, 2")
    with pytest.raises(TextError, match="is in ARPAbet"):
        read("{T AH0 M}")


@pytest.mark.parametrize("language", ["en", "fr", "cmn"])
def test_the_shown_tokens_can_be_pasted_back(language):
    frontend = make_frontend(TextSettings("piper", language))
    result = frontend.pronounce({"en": "Yes, judge!", "fr": "Le pont.", "cmn": "世"}[language])
    pasted = " ".join(line[line.index("{") :] for line in show(result).splitlines())
    assert pickle.loads(pickle.dumps(frontend)).pronounce(pasted).tokens == result.tokens


def test_a_missing_accent_is_skipped_and_a_missing_letter_is_reported(tmp_path):
    vocabulary = piper_vocabulary(tmp_path, espeak={"voice": "fr"})
    assert spelled(utterances(vocabulary, "Bonjour")[0].pronunciation.tokens) == "^bɔʒˈuʁ$"
    with pytest.raises(TextError, match="cannot say 'ø'"):
        utterances(vocabulary, "deux")


def test_clusters_the_phoneme_map_and_shared_ids_apply(tmp_path):
    vocabulary = piper_vocabulary(
        tmp_path,
        more_ids={"aɪ": [161], "aɪə": [162], "ɬ": [24]},
        vowel_clusters=[["a", "ɪ"], ["a", "ɪ", "ə"]],
        phoneme_map={"f": ["p", "h"]},
    )
    (utterance,) = utterances(vocabulary, "my fire {ɬa}")
    assert utterance.ids[2::2] == [25, 161, 3, 28, 20, 120, 162, 3, 24, 14, 2]


def test_a_text_voice_reads_the_characters_as_they_stand(tmp_path):
    text = '- "Schön", sagt er - und (so) geht\'s.'
    assert read(text, "de", "piper-text") == f"^{text}$".replace("ö", "o\u0308")
    assert read("in NY, {a b}", "de", "piper-text", NY="nju jork") == "^in nju jork, ab$"
    vocabulary = piper_vocabulary(tmp_path, phoneme_type="text", espeak=None)
    (utterance,) = utterances(vocabulary, '"Schön", Ja')
    assert spelled(utterance.pronunciation.tokens) == "^schon, ja$"
    assert [word.text for word in utterance.pronunciation.words] == ["Schön", "Ja"]
    assert write_text_kit(vocabulary, tmp_path)[1]
    with pytest.raises(TextError, match="cannot say '5'"):
        utterances(vocabulary, "um 5")


def test_a_clause_too_long_for_espeak_loses_no_word():
    assert read("987654321 " * 40).count("mˈɪliən") == 40
    assert read("x " * 100).count("ks") == 100


@pytest.mark.parametrize("name", ["piper", "piper-text"])
@settings(max_examples=40)
@given(text=ANY_TEXT)
def test_any_text_keeps_the_layout(name, text):
    frontend = make_frontend(TextSettings(name, "en"))
    try:
        result = frontend.pronounce(text)
    except TextError:
        assert "{" in text
        return
    assert (result.tokens[0], result.tokens[-1]) == (START, END)
    assert set(result.tokens[1:-1:2]) == {PAD} and PAD not in result.tokens[::2]
    table = SymbolTable.build(frontend, result.tokens)
    assert frontend.encode(result.words, table)[1] == table.encode(result.tokens)
