"""The text and the alignment of `segment`."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpora import write_file

from tensorflow_tts.audio.hypotheses import Emissions
from tensorflow_tts.corpus.segmenting.alignment import align
from tensorflow_tts.corpus.segmenting.anchoring import ScriptIndex
from tensorflow_tts.corpus.segmenting.evidence import Evidence, to_evidence
from tensorflow_tts.corpus.segmenting.matching import MatchedWord, mark_retakes
from tensorflow_tts.corpus.segmenting.script import (
    Boundary,
    read_script,
    spell,
    split_script,
    split_words,
)
from tensorflow_tts.corpus.segmenting.verification import is_as_written

TOKENS = ["a", "Dr.", "$5", "million", "3rd", "&", "—", "«", "»", "!", "你好，", '"no,"', "é—b"]
SRT = """1
00:00:01,000 --> 00:00:03,000
<i>Salt & vinegar,</i>
said the café's owner.

2
00:00:03,500 --> 00:00:04,000
>> [door closes] It was 1984
"""
VTT = """WEBVTT

first
00:01.000 --> 00:03.000 align:start
<v Ann>Salt<00:00:01.500><c> &amp;</c><00:00:02.000><c> vinegar,</c>
said the café's owner.

NOTE checked twice

second
00:03.500 --> 00:04.000
said the café's owner.
It was 1984
"""


@pytest.mark.parametrize(("content", "encoding"), [(SRT, "utf-8-sig"), (VTT, "utf-16")])
def test_subtitles_give_only_what_is_said(tmp_path, content, encoding):
    path = write_file(tmp_path / "memo.txt", content.replace("\n", "\r\n"), encoding)
    assert read_script(path, None) == "Salt & vinegar, said the café's owner. It was 1984"


@settings(max_examples=40)
@given(
    tokens=st.lists(st.sampled_from(TOKENS)),
    language=st.sampled_from(["en", "fr"]),
)
def test_words_keep_every_character_of_their_sentence(tokens, language):
    sentence = " ".join([*tokens, "end."])
    words = split_words(sentence, language)
    assert "".join(word.text for word in words) == sentence + " "
    assert all(word.letters for word in words)


@pytest.mark.parametrize(
    ("typeset", "language", "expected"),
    [
        ("The har-\nbour, a well-\nknown one.", "en", "The harbour, a well-known one."),
        ("The har\xad\nbour is emp\x02ty.", "en", "The harbour is empty."),
        ("Die Wör-\nter aus Nord-\nAmerika.", "de", "Die Wörter aus Nord-Amerika."),
        ("# Prompts\n1. Go on.\n2) Stop.\n• 3 more.", "en", "Prompts Go on. Stop. 3 more."),
        ("<p>Salt &amp; <b>vinegar</b>.</p><p>Yes.</p>", "en", "Salt & vinegar. Yes."),
    ],
)
def test_typesetting_stays_out_of_transcripts(typeset, language, expected):
    assert "".join(word.text for word in split_script(typeset, language)) == expected + " "


def test_a_long_text_without_punctuation_has_only_one_sentence_end():
    *words, last = split_script("and so on " * 300, "fr")
    assert {word.boundary for word in words} == {Boundary.WORD} != {last.boundary}


def test_a_word_that_broke_off_is_not_joined_to_the_next():
    symbols, path = np.array(["", " ", "N", "O"]), [2, 0, 3, *[0] * 30, 3, 0, 0, 2, 1, 3]
    emissions = Emissions(symbols, np.eye(4)[path] * 9 - 9, np.arange(len(path)) / 50)
    assert to_evidence(emissions, 0, "en").text == "no on o "


def test_detached_punctuation_stays_with_its_own_word():
    words = split_words("Dit : « Ah ! mon cœur »", "fr")
    assert [word.text for word in words] == ["Dit : ", "« Ah ! ", "mon ", "cœur » "]
    assert words[-1].letters == spell("Coeur")


@pytest.mark.parametrize("seed", range(3))
def test_the_alignment_is_the_cheapest_ctc_path(seed):
    costs = np.random.default_rng(seed).uniform(0, 1, (6, 4))
    # Letters are made cheaper than blanks, so that the word is worth aligning.
    costs[:, 1:] -= 1
    evidence = Evidence({"": 0, "a": 1, "b": 2, "c": 3}, costs, np.arange(6), [])
    _, _, found = align(evidence, ["abc"], np.array([0]), 0)
    paths = [
        path
        for path in itertools.product(range(4), repeat=6)
        if [key for key, _ in itertools.groupby(path) if key] == [1, 2, 3] and not path[-1]
    ]
    assert found.sum() == pytest.approx(min(costs[range(6), path].sum() for path in paths))


def test_the_candidates_of_a_window_do_not_grow_with_the_text():
    verse = "The same long line comes round again and again in this endless song. "
    unique = "Only once does anybody mention the purple walrus."
    counts = []
    for copies in (50, 500):
        index = ScriptIndex(split_script(verse * copies + unique + " " + verse * 50, "fr"))
        numbers = index.candidates(spell(verse + unique), 0)
        assert "walrus" in [index.words[number].letters for number in numbers]
        counts.append(len(numbers))
    assert counts[1] < 1.2 * counts[0]


@pytest.mark.parametrize(
    ("written", "heard", "cost", "is_right"),
    [
        ("today", "to day", 0, True),
        ("quay", "key", 36, True),
        ("the", "a", 4, True),
        ("the", "a", 24, False),
        ("in september", "september", 20, False),
        ("garden", "kitchen", 40, False),
    ],
)
def test_a_recognisers_error_is_told_from_a_readers(written, heard, cost, is_right):
    assert is_as_written(written.split(), heard.split(), cost, "en") == is_right


@pytest.mark.parametrize(
    ("read", "left_out"),
    [
        ([0, 1, 2, 3, 2, 3, 4, 5], [2, 3]),
        ([0, 1, 2, 3, 10, 11, 12, 13], [2, 3]),
        ([0, 1, 6, 7, 8, 9], []),
        (range(18), []),
    ],
    ids=["same-copy", "later-copy", "skip", "refrain-read-twice"],
)
def test_a_false_start_is_a_retake_in_whichever_copy_the_second_take_lies(read, left_out):
    refrain = "Row the boat ashore."
    script = split_script(f"Sing now. {refrain} The river is wide. {refrain} {refrain}", "en")
    spoken = [MatchedWord(n, n + 0.5, number, fault=None) for n, number in enumerate(read)]
    marked = mark_retakes(spoken, script)
    assert [place for place, word in enumerate(marked) if word.fault] == left_out
