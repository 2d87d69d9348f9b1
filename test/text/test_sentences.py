import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorflow_tts.text.sentences import split_sentences


def marked(text):
    return "".join(s.text + ("¶" if s.ends_paragraph else "|") for s in split_sentences(text))


@pytest.mark.parametrize(
    "expected",
    [
        "It rained.|We left!|Why?|Nobody knows.",
        "Dr. Maple met Mr. and Mrs. Fox at 3.14 Elm St. in town.|They ate.",
        "J. R. R. Tolkien and John F. Kennedy met.|So did I.|Anna came too.",
        "He lives on Main St.|She lives in St. Louis.",
        "The U.S. Army came to the U.K.|It stayed.",
        "See example.com/a.b or mail a.b@example.org.|Thanks.",
        "Bring pens, paper, etc. to class, e.g. Monday.|See Fig. 2 and No. 5.",
        "I said no.|Five came.|We met at 5 p.m.|Bob was late.",
        '"Stop!" he said.|"Why?"|She left.',
        "Well... maybe not.|Wait...|Go.",
        "It costs $3.50.|20 people paid.|Use plan B.|Anna did.",
        "it rained.|we left.",
        "Say {a. B! c} now.|Good.",
        "Am 3. Oktober kam z.B. Dr. Weber.|Er blieb.",
        "« Viens ! »|Il part.",
        "안녕하세요.|반갑습니다.",
    ],
)
def test_text_is_split_into_sentences(expected):
    assert marked(expected.replace("|", " ")) == expected + "¶"


def test_full_stops_with_no_space_after_them():
    assert (
        marked("你好。「好吗？」很好！「行く。」と言った。")
        == "你好。|「好吗？」|很好！|「行く。」と言った。¶"
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_headings_and_list_items_end_paragraphs(line_end):
    text = "Chapter One\nIt rained all day and all night long. We left.\n\n---\n1. Eggs\n2. milk\n"
    assert marked(text.replace("\n", line_end)) == (
        "Chapter One¶It rained all day and all night long.|We left.¶1. Eggs¶2. milk¶"
    )


@pytest.mark.parametrize("width", range(32, 100, 5))
def test_wrapping_changes_nothing(width):
    text = "The well-known Dr. Maple took Anna Smith to New York on Monday. They saw Central Park. "
    assert marked(textwrap.fill(text * 3, width)) == marked(text * 3)


def test_braces_hold_across_lines():
    assert marked("Say {HH AH0\n\nL OW1} now.") == "Say {HH AH0 L OW1} now.¶"


@given(st.text(st.sampled_from('aA1 .!?\n"{}。,»…')))
def test_nothing_is_lost_and_no_sentence_is_blank(text):
    sentences = [sentence.text for sentence in split_sentences(text)]
    assert all(sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
