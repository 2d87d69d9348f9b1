"""Columns that are not the transcript: notes, phonemes, and tags around the text."""

import pytest
from support.checking import (
    CLEAN,
    IDS,
    LINES,
    TEXTS,
    assert_same,
    kept,
    refusal,
    run,
    write_corpus,
    write_lines,
)

from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings

NOTES = {1: "door slams, record again", 3: "Who left the gate open? was read too fast"}
IPA = ["ðə kˈæt sˈæt.", "ɐ dˈɔːɡ ɹˈæn.", "hˈuː kˈeɪm?"]
WRITTEN = ["The cat sat.", "A dog ran.", "Who came?"]


@pytest.mark.parametrize("layout", ["auto", "ljspeech"])
@pytest.mark.parametrize("others", ["{0}|{1}|", "{0}|{1}|{1}", "{0}|{1}"])
@pytest.mark.parametrize("notes", [NOTES, {0: "redo", 5: "redo"}], ids=["sentences", "labels"])
def test_a_note_does_not_replace_the_transcript(corpus, log, notes, others, layout):
    patterns = ["{0}|{1}|" + notes[n] if n in notes else others for n in range(len(CLEAN))]
    write_lines(
        corpus, [pattern.format(*row) for pattern, row in zip(patterns, CLEAN, strict=True)]
    )
    assert_same(corpus, layout=layout)
    assert "not a spoken form" in log.text or "Columns read as id,text,-" in log.text


def test_unrelated_sentences_on_every_row_are_ambiguous(corpus):
    write_lines(corpus, map("|".join, zip(IDS, TEXTS, TEXTS[1:] + TEXTS[:1], strict=True)))
    assert "--columns id,text,-" in refusal(corpus)
    assert_same(corpus, columns="id,text,-")
    assert run(corpus, columns="id,text,normalized").kept[0].text == TEXTS[1]


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Henry VIII", "Henry the Eighth"),
        ("Mr. and Mrs. Li, etc.", "Mister and Missus Li, et cetera."),
        ("It cost $3.50 in 1984.", "It cost three dollars fifty cents in nineteen eighty-four."),
        ("The USA & the UK", "The U S A and the U K"),
    ],
)
def test_a_spoken_form_replaces_the_transcript(tmp_path, text, spoken):
    rows = [*CLEAN, ("x", spoken)]
    write_corpus(tmp_path, rows)
    write_lines(tmp_path, [*LINES, f"x|{text}|{spoken}"])
    assert_same(tmp_path, rows)


@pytest.mark.parametrize("pattern", ["[EN]{}[EN]", "[EN] {} [/EN]", "[en]{}[en]", "[EN]{}"])
def test_language_tags_are_dropped(corpus, pattern):
    write_lines(corpus, [f"{name}.wav|kim|{pattern.format(text)}" for name, text in CLEAN])
    assert kept(run(corpus)) == CLEAN


def test_tags_within_a_row_go_and_words_in_brackets_stay(corpus):
    texts = ["[EN]Say[EN][FR]oui[FR]", "[He] said [it] was [it]."]
    write_lines(corpus, map("|".join, zip(IDS, texts, strict=False)))
    assert [text for _, text in kept(run(corpus))] == ["Say oui", texts[1]]


@pytest.mark.parametrize(
    "phonemes",
    [IPA, ["DH AH0 K AE1 T", "AH0 D AO1 G", "HH UW1 K EY1 M"]],
    ids=["IPA", "ARPAbet"],
)
@pytest.mark.parametrize("pattern", ["{0}|{1}|{2}", "{0}|0|{1}|{2}", "{0}|{2}|{1}|kim"])
def test_a_column_of_phonemes_is_recognised(tmp_path, pattern, phonemes):
    write_corpus(tmp_path, list(zip(IDS, WRITTEN, strict=False)))
    write_lines(tmp_path, map(pattern.format, IDS, WRITTEN, phonemes))
    assert [clip.text for clip in run(tmp_path).kept] == WRITTEN
    assert [clip.text for clip in run(tmp_path, frontend="phonemes").kept] == phonemes


def test_styletts_rows_are_split_into_symbols(tmp_path):
    write_corpus(tmp_path, list(zip(IDS, WRITTEN, strict=False)))
    write_lines(tmp_path, map("{}.wav|{}|0".format, IDS, IPA))
    _, facts = run(tmp_path, frontend="phonemes").clips[0]
    assert set(facts.symbols.split()) == set("ðəkˈæts")
    assert "text.frontend=phonemes" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("ðə kˈæt, hˈuː?", "ð ə <space> k ˈ æ t , h ˈ uː ?"),
        ("ˈɔːl.", "ˈ ɔː l ."),
        ('"t͡ʃʰɑ̃ bʌ.tn̩"', "t͡ʃʰ ɑ̃ <space> b ʌ t n̩"),
        ("ɐ {kˈæt}", "ɐ <space> k ˈ æ t"),
        ("ma˧˥ ma˥˩", "m a ˧˥ <space> m a ˥˩"),
        ("h ə l ˈoʊ", "h ə l ˈoʊ"),
        ("k ɑːɹ", "k ɑːɹ"),
        ("tʃ ɪ n | ni˨ hao˨", "tʃ ɪ n <space> ni˨ hao˨"),
        ("ni3 hao3 lü4", "ni3 hao3 lü4"),
    ],
)
def test_only_ipa_without_spaces_is_split(text, tokens):
    frontend = make_frontend(TextSettings("phonemes"))
    assert " ".join(frontend.pronounce(text).tokens[1:-1]) == tokens
