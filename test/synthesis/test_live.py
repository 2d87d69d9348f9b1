"""Text that is still arriving, and the sample rate and loudness of streams."""

import io

import numpy as np
import pyloudnorm
import pytest
import soxr
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.backends import FEATURES, HoldVocoder, IdAcoustic

from tensorflow_tts import InputError, Voice
from tensorflow_tts.text.documents.pipes import read_fragments

VOICE = Voice(IdAcoustic(), HoldVocoder())
PIECES = [
    "The rain fell", "and", "Anna", "Dr.", "No.", "5", "12.", "3.50", "I", "etc.", "p.m.",
    "Mai", "J.", ": 1. Mix", " 2. ", " 2) ", "Yahoo", " is ", "exam-\nple",
    ".", "!", "?", "...", " . . .", ",", '"', ")", " ", " ", " ", ". ", "\n", "\r\n", "\n\n", "- ",
    "1. ", "# ", "---", "well-", "{K AE1 T}", "{name}", "{", "}", "。",
    "「", "」", "と", "« Oui ! »",
    "It was a long line of very ordinary words",
]  # fmt: skip


def cut(text, size):
    return (text[start : start + size] for start in range(0, len(text), size))


def joined(chunks):
    return np.concatenate([chunk.audio for chunk in chunks])


def places(words):
    return [(word, word.source_start, word.source_end, word.written) for word in words]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(1, 5))
@example('<speak>One <break time="1s"/> two</speak>', 2)
@example("red and blue, " * 200, 5)
def test_fragments_give_the_audio_of_the_whole_text(text, size):
    text = text if text.startswith("<") else "Go " + text
    whole, chunks = VOICE.synthesize(text), list(VOICE.stream(cut(text, size)))
    assert places(word for chunk in chunks for word in chunk.words) == places(whole.words)
    np.testing.assert_array_equal(joined(chunks), whole.audio)


@pytest.mark.parametrize(
    ("ready", "rest", "spoken"),
    [
        ("It rained. ", "We left.", 2),
        ("Is it Anna?\n", "We left.", 3),
        ("Hello! ", "We left.", 1),
        ("A title\n\n", "We left.", 2),
        ("It rained all day and all night long.\nWe left at dawn on the next day.\n", "Go.", 16),
        ('"Stop!" She ', "did.", 1),
        ("Ask Dr. ", "Lee.", 0),
    ],
)
def test_a_sentence_is_spoken_before_the_next_arrives(ready, rest, spoken):
    words, counts = [], []

    def fragments():
        yield from ready
        counts.append(len(words))
        yield rest

    for chunk in VOICE.stream(fragments()):
        words += chunk.words
    assert counts == [spoken] and len(words) > spoken


def test_fragments_with_nothing_to_say_are_no_error():
    assert list(VOICE.stream(["", "...", "\n\n", "🙂"])) == list(VOICE.stream([])) == []
    with pytest.raises(InputError, match="must be a str"):
        list(VOICE.stream([b"Hi"]))


class Trickle(io.BytesIO):
    def read1(self, size):
        return self.read(1)


def test_a_pipe_may_be_cut_inside_a_character():
    assert "".join(read_fragments(Trickle("Café\r\n你".encode()), None)) == "Café\n你"
    assert "".join(read_fragments(Trickle("да".encode("cp866")), "cp866")) == "да"
    assert "".join(read_fragments(io.BytesIO("Café".encode("utf-16")), None)) == "Café"
    with pytest.raises(InputError, match="--encoding"):
        list(read_fragments(Trickle(b"Caf\xe9 au lait"), None))
    with pytest.raises(InputError, match="not a text encoding"):
        list(read_fragments(Trickle(b"a"), "hex"))


@pytest.mark.parametrize("rate", [11025, 48000])
def test_another_rate_is_the_whole_audio_resampled(rate):
    text = "A first sentence that comes in several chunks. And another."
    plain, chunks = VOICE.synthesize(text), list(VOICE.stream(cut(text, 3), sample_rate=rate))
    assert {chunk.sample_rate for chunk in chunks} == {rate}
    assert tuple(word for chunk in chunks for word in chunk.words) == plain.words
    wanted = soxr.resample(plain.audio, FEATURES.sample_rate, rate)
    np.testing.assert_allclose(joined(chunks), wanted, atol=1e-5)


@pytest.mark.parametrize("target", [-30, -16])
def test_a_stream_reaches_its_loudness(target):
    text = 'The rain fell all day. <voice name="male">Yes. We stayed at home.</voice>'
    chunks = Voice.load().stream(f"<speak>{text}</speak>", loudness=target, sample_rate=48000)
    audio = joined(chunks)
    assert pyloudnorm.Meter(48000).integrated_loudness(audio) == pytest.approx(target, abs=0.5)
    assert np.abs(audio).max() < 0.9


@pytest.mark.parametrize(
    "options", [{"sample_rate": 0}, {"sample_rate": 44.1}, {"loudness": 16}, {"loudness": np.nan}]
)
def test_a_wrong_rate_or_loudness_is_refused(options):
    with pytest.raises(InputError, match="such as"):
        VOICE.stream("Hi.", **options)
