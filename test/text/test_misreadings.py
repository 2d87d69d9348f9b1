"""Kinds of text that synthesisers are known to misread, through the path that `say` takes."""

import re
from pathlib import Path

import pytest

from tensorflow_tts.text import normalize
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.sentences import split_sentences
from tensorflow_tts.text.settings import TextSettings

CASES = [
    (kind, text.encode("latin-1", "backslashreplace").decode("unicode_escape"), right.split(" || "))
    for name in ("text_misread.tsv", "more_misread.tsv")
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()[1:]
    for kind, text, right in [line.split("\t")]
]


def spoken(text, language="en"):
    frontend = make_frontend(TextSettings(language=language))
    return [word for s in split_sentences(text) for word in frontend.pronounce(s.text).words]


def reduced(phones):
    return re.sub("(AH|IH|IY|UH)0", "@", phones.replace("2", "0"))


def letters(text):
    return " ".join(re.findall('[^-\\s.,;:!?()"]+', text.lower()))


def readings(kind, text, right):
    """Return each way in which we read the text, and the right readings in the same form."""
    group, _, detail = kind.partition(":")
    if group == "pron":
        word = next(word for word in spoken(text) if word.text.lower().startswith(detail))
        phones = word.phonemes[: None if word.text.lower() == detail else -1]
        return [reduced(" ".join(phones))], [*map(reduced, right)]
    if group.startswith("sentence-split"):
        return [" // ".join(sentence.text for sentence in split_sentences(text))], right
    if detail:
        pytest.importorskip("espeakng_loader")
        ours, *right = ([w.phonemes for w in spoken(one, detail)] for one in (text, *right))
        return [ours], right
    ours = [normalize(text), " ".join(word.text for word in spoken(text))]
    return [*map(letters, ours)], [*map(letters, right)]


@pytest.mark.parametrize("group", sorted({case[0].partition(":")[0] for case in CASES}))
def test_each_kind_is_read_as_the_tables_say(group):
    wrong = []
    for kind, text, right in CASES:
        if kind.partition(":")[0] == group:
            ours, accepted = readings(kind, text, right)
            wrong += [(text, one) for one in ours if one not in accepted]
    assert wrong == []


def test_a_single_letter_is_a_heading_only_before_a_paragraph():
    assert [normalize(text) for text in ("V\n\nRain fell.", "V")] == ["five Rain fell.", "V"]


def test_a_lexicon_word_in_a_link_target_does_not_displace_later_ones():
    frontend = make_frontend(TextSettings(lexicon={"zorb": "Z", "blat": "B"}))
    words = frontend.pronounce("[Go](http://zorb.org/zorb) blat").words
    assert [word.phonemes for word in words] == [("G", "OW1"), ("B",)]
