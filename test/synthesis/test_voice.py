"""Text handling, timings and streaming, on back ends whose audio can be read back."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.backends import FEATURES, HoldVocoder, IdAcoustic

from tensorflow_tts import InputError, Voice
from tensorflow_tts.synthesis.chunking import MAX_TOKENS
from tensorflow_tts.text.frontends.english import EnglishFrontend
from tensorflow_tts.text.tokens import PAD, Pronunciation

RATE = FEATURES.sample_rate


def make_voice(frontend="english", **vocoder):
    return Voice(IdAcoustic(frontend), HoldVocoder(**vocoder))


def said(speech):
    return [word.text.lower() for word in speech.words]


def phonemes(speech):
    return " ".join(phoneme.symbol for word in speech.words for phoneme in word.phonemes)


def test_timings_point_at_the_audio_of_each_phoneme():
    acoustic = IdAcoustic()
    speech = Voice(acoustic, HoldVocoder(gain=0.5)).synthesize(
        "Hello there, world. It is 42!\n\nGood night"
    )
    assert said(speech) == ["hello", "there", "world", "it", "is", "forty", "two", "good", "night"]
    assert all(first.end <= second.start for first, second in pairwise(speech.words))
    for word in speech.words:
        assert (word.start, word.end) == (word.phonemes[0].start, word.phonemes[-1].end)
        for phoneme in word.phonemes:
            heard = speech.audio[round(phoneme.start * RATE) : round(phoneme.end * RATE)]
            index = acoustic.info.vocabulary.symbols.index(phoneme.symbol)
            np.testing.assert_allclose(heard, np.full(4 * FEATURES.hop, index / 200), rtol=1e-6)


def test_a_front_end_may_put_a_blank_after_every_token(monkeypatch):
    arrange = EnglishFrontend.arrange

    def with_blanks(self, words):
        plain = arrange(self, words)
        tokens = tuple(each for token in plain.tokens for each in (token, PAD))
        spread = (word._replace(edges=[2 * edge for edge in word.edges]) for word in plain.words)
        return Pronunciation(tokens, tuple(spread))

    text, plain_model, model = "Red, green and blue " * 30, IdAcoustic(), IdAcoustic()
    plain = Voice(plain_model, HoldVocoder()).synthesize(text)
    monkeypatch.setattr(EnglishFrontend, "arrange", with_blanks)
    speech = Voice(model, HoldVocoder()).synthesize(text)
    assert len(model.calls) > 1
    assert [ids[::2] for ids in model.calls] == plain_model.calls
    assert not any(any(ids[1::2]) for ids in model.calls)
    assert phonemes(speech) == phonemes(plain)
    for word, reference in zip(speech.words, plain.words, strict=True):
        assert word.end - word.start == pytest.approx(2 * (reference.end - reference.start))


@pytest.mark.parametrize(
    ("text", "speed", "seconds"),
    [
        ("One. Two.", 1, 0.3),
        ("One. Two.", 2, 0.15),
        ("One.\n\nTwo.", 1, 0.7),
        ("Chapter one\n\nIt began.", 1, 0.7),
        ("One.\n\n🙂 ...\n\nTwo.", 1, 0.7),
        ("Dr. Lee paid 3.50 at 9 a.m. on Monday.", 1, 0),
        ("\n\n...\n\nOne.   \n\n", 1, 0),
    ],
)
def test_sentences_and_paragraphs_are_followed_by_pauses(text, speed, seconds):
    audio = make_voice().synthesize(text, speed=speed).audio
    assert np.sum(audio == 0) == round(seconds * RATE)


@pytest.mark.parametrize("speed", [1.0, 0.25])
def test_a_huge_sentence_is_spoken_in_order_in_short_utterances(speed):
    words = np.random.default_rng(0).choice(["red", "green", "yellow", "{B L UW1}"], 1200).tolist()
    acoustic = IdAcoustic()
    speech = Voice(acoustic, HoldVocoder()).synthesize(" ".join(words), speed=speed)
    assert [word.text for word in speech.words] == words
    assert max(map(len, acoustic.calls)) <= MAX_TOKENS * speed


def test_a_long_sentence_is_cut_at_its_punctuation():
    acoustic = IdAcoustic()
    Voice(acoustic, HoldVocoder()).synthesize("red " * 20 + ", " + "blue " * 40)
    assert [len(ids) for ids in acoustic.calls] == [20 * 4 + 2, 40 * 4 + 1]


def test_an_endless_word_is_spoken_whole():
    acoustic = IdAcoustic("characters")
    speech = Voice(acoustic, HoldVocoder()).synthesize("abcde" * 900)
    assert "".join(said(speech)) == phonemes(speech).replace(" ", "") == "abcde" * 900
    assert max(map(len, acoustic.calls)) <= MAX_TOKENS


def test_the_first_chunk_comes_before_the_rest_is_computed():
    acoustic, vocoder = IdAcoustic(), HoldVocoder()
    voice, text = Voice(acoustic, vocoder), "This first sentence has a good many words. And more."
    stream = voice.stream(text)
    chunks = [next(stream)]
    assert len(acoustic.calls) == len(vocoder.calls) == 1
    assert vocoder.calls[0] < 4 * len(acoustic.calls[0]) / 2
    chunks += stream
    whole = voice.synthesize(text)
    np.testing.assert_array_equal(np.concatenate([chunk.audio for chunk in chunks]), whole.audio)
    edges = np.cumsum([0, *(len(chunk.audio) for chunk in chunks)]) / RATE
    for chunk, (start, end) in zip(chunks, pairwise(edges), strict=True):
        assert all(start <= word.start < end for word in chunk.words)


def test_griffin_lim_streams_and_follows_its_seed():
    acoustic = IdAcoustic()
    voice, text = Voice(acoustic), "This one sentence has quite enough words in it to be streamed."
    chunks = [chunk.audio for chunk in voice.stream(text)]
    assert len(chunks) == 2
    assert sum(map(len, chunks)) == 4 * len(acoustic.calls[0]) * FEATURES.hop
    np.testing.assert_array_equal(np.concatenate(chunks), voice.synthesize(text).audio)
    assert not np.array_equal(np.concatenate(chunks), voice.synthesize(text, seed=1).audio)


@pytest.mark.parametrize("text", ["", "  \n", "?!...", "🙂🙂", "{}", "你好"])
def test_a_text_with_nothing_to_say_is_refused(text):
    with pytest.raises(InputError, match="nothing to say"):
        make_voice().stream(text)


@pytest.mark.parametrize(("frontend", "odd"), [("english", "你"), ("characters", "ж")])
def test_unknown_characters_are_reported_once_or_refused(caplog, frontend, odd):
    voice, text = make_voice(frontend), f"Fine. One {odd} two. Three {odd}."
    assert said(voice.synthesize(text)) == ["fine", "one", "two", "three"]
    assert len(caplog.messages) == 1 and odd in caplog.text
    with pytest.raises(InputError, match=odd):
        voice.stream(text, strict=True)


def test_a_lexicon_holds_for_one_request(tmp_path):
    voice = make_voice()
    (tmp_path / "words.tsv").write_text("cat\tD AO1 G\n")
    assert phonemes(voice.synthesize("Cat", lexicon=tmp_path / "words.tsv")) == "D AO1 G"
    assert phonemes(voice.synthesize("Cat", lexicon={"cat": "K AW1"})) == "K AW1"
    assert phonemes(voice.synthesize("Cat")) == "K AE1 T"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"speaker": "anne"}, "ann, bob"),
        ({"speaker": "zed"}, "ann, bob"),
        ({"speed": 0}, "0.1 to 10"),
        ({"speed": float("nan")}, "0.1 to 10"),
        ({"speed": "2"}, "0.1 to 10"),
        ({"pitch": 99}, "-24 to 24"),
        ({"pitch": 2}, "no control of pitch"),
        ({"seed": -1}, "whole number"),
    ],
)
def test_wrong_options_are_refused_with_the_valid_values(options, message):
    with pytest.raises(InputError, match=message):
        make_voice().stream("Hello.", **options)


def test_models_that_do_not_fit_together_are_refused():
    with pytest.raises(InputError, match=r"hop is 32 .* 16 .*fmax is 3000"):
        make_voice(features=replace(FEATURES, hop=32, fmax=3000.0))
    with pytest.raises(InputError, match="needs f0"):
        make_voice(needs=("mel", "f0"))
    with pytest.raises(InputError, match="is a vocoder"):
        Voice(HoldVocoder())
    with pytest.raises(InputError, match="not a vocoder"):
        Voice(IdAcoustic(), IdAcoustic())
    assert make_voice(features=replace(FEATURES, log_base="10")).synthesize("A").audio.any()


def test_broken_audio_is_refused():
    with pytest.raises(InputError, match="not finite"):
        make_voice(gain=np.nan).synthesize("Hello")


@pytest.mark.parametrize("frontend", ["english", "characters"])
@settings(max_examples=150)
@given(
    st.lists(
        st.text(st.characters(), max_size=8)
        | st.sampled_from([*"{}.,!?\n$-' \ud800", "\n\n", "word", "1990", "AH0", "x" * 300]),
        max_size=12,
    ).map("".join)
)
def test_any_text_is_spoken_or_refused(frontend, text):
    try:
        stream = make_voice(frontend).stream(text)
    except InputError:
        return
    chunks = list(stream)
    audio = np.concatenate([chunk.audio for chunk in chunks])
    times = [time for chunk in chunks for word in chunk.words for time in (word.start, word.end)]
    assert np.isfinite(audio).all()
    assert times == sorted(times) and 0 < times[-1] <= len(audio) / RATE
