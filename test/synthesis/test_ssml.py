"""SSML, on back ends whose audio shows what they were given."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.backends import FEATURES, HoldVocoder, IdAcoustic

from tensorflow_tts import InputError, Voice
from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.pitch import track_pitch
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import PUNCTUATION, SPECIALS

RATE = FEATURES.sample_rate
VOICE = Voice(IdAcoustic(), HoldVocoder(gain=0.5))


def speak(body, voice=VOICE, **options):
    return voice.synthesize(f"<speak>{body}</speak>", **options)


def said(speech):
    return " ".join(word.text.lower() for word in speech.words)


def symbols(speech):
    return " ".join(phoneme.symbol for word in speech.words for phoneme in word.phonemes)


def heard(speech, word):
    return speech.audio[
        round(word.start * speech.sample_rate) : round(word.end * speech.sample_rate)
    ]


def test_plain_ssml_gives_the_audio_of_its_text():
    text = '\n<?xml version="1.0"?>\n<speak xmlns="x"><p><s>Tom &amp;\nAnn</s>Go.</p>Now.</speak>'
    speech, plain = VOICE.synthesize(text), VOICE.synthesize("Tom & Ann\n\nGo.\n\nNow.")
    assert said(speech) == said(plain) and symbols(speech) == symbols(plain)
    assert np.sum(speech.audio == 0) == RATE
    sources = [text[word.source_start : word.source_end] for word in speech.words]
    assert sources == ["Tom", "&amp;", "Ann", "Go", "Now"]


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        ('One <break time="2s"/> two', 2),
        ('One.<break time="100ms"/></s><s>Two.'.join(["<s>", "</s>"]), 0.1),
        ('<break time="1s"/>One<break time="0.5s"/><break strength="strong"/>', 2.2),
        ('One<break strength="none"/>two', 0),
    ],
)
def test_a_break_lasts_its_time_at_any_speed(body, seconds):
    assert np.sum(speak(body, speed=2).audio == 0) == round(seconds * RATE)


def test_prosody_changes_only_its_words_and_keeps_the_sentence_whole():
    plain = speak("One two three four")
    speech = speak(
        'One <prosody rate="50%">two</prosody> <prosody volume="-6dB">three</prosody> four'
    )
    assert np.all(speech.audio != 0)
    pairs = [
        (heard(speech, a), heard(plain, b)) for a, b in zip(speech.words, plain.words, strict=True)
    ]
    np.testing.assert_array_equal(pairs[1][0], np.repeat(pairs[1][1], 2))
    np.testing.assert_allclose(pairs[2][0][:150], pairs[2][1][:150] / 2, rtol=0.01)
    np.testing.assert_array_equal(*pairs[0])
    np.testing.assert_array_equal(*pairs[3])


def test_a_missing_control_gets_one_warning(caplog):
    speech = speak('<prosody pitch="+2st">One. Two.</prosody> <emphasis>Three.</emphasis>')
    assert said(speech) == "one two three"
    (warning,) = caplog.messages
    assert "no control of pitch" in warning


@pytest.mark.parametrize(
    ("attributes", "text", "words"),
    [
        ('"characters"', "Via1", "v i a one"),
        ('"cardinal"', "1990", "one thousand nine hundred ninety"),
        ('"cardinal"', "XIV", "fourteen"),
        ('"ordinal"', "21", "twenty first"),
        ('"digits"', "105", "one zero five"),
        ('"telephone"', "+1 (20) 3", "plus one two zero three"),
        ('"fraction"', "2+1/2", "two and a half"),
        ('"date" format="dmy"', "03/04/1999", "april third nineteen ninety nine"),
        ('"date"', "19990403", "april third nineteen ninety nine"),
        ('"date"', "????0922", "september twenty second"),
        ('"date" format="yyyymmdd"', "19990403", "april third nineteen ninety nine"),
    ],
)
def test_say_as(attributes, text, words):
    source = f"<speak><say-as interpret-as={attributes}> {text} </say-as></speak>"
    speech = VOICE.synthesize(source, strict=True)
    assert said(speech) == words
    assert {source[word.source_start : word.source_end] for word in speech.words} == {text}
    assert "".join(word.written for word in speech.words).strip() == text


def test_a_spelled_letter_is_not_the_article():
    assert symbols(speak('<say-as interpret-as="characters">ab</say-as>')) == "EY1 B IY1"


def test_sub_is_spoken_as_its_alias_and_shown_as_written():
    speech = speak('The <sub alias="World Wide Web">WWW</sub> grew.')
    assert said(speech) == "the world wide web grew"
    assert "".join(word.written for word in speech.words).split() == ["The", "WWW", "grew."]


@pytest.mark.parametrize(
    ("alphabet", "spelling", "phones"),
    [
        ("ipa", "təˈmɑːtoʊ", "T AH0 M AA1 T OW0"),
        ("ipa", "ˈbɝ.d͡ʒər", "B ER1 JH ER0"),
        ("ipa", "bed", "B EH1 D"),
        ("x-arpabet", "t ah0 m aa1 t ow2", "T AH0 M AA1 T OW2"),
        ("cmu-arpabet", "AH B AW T", "AH0 B AW1 T"),
    ],
)
def test_phonemes_for_an_english_voice(alphabet, spelling, phones):
    speech = speak(f'<phoneme alphabet="{alphabet}" ph="{spelling}">word</phoneme>', strict=True)
    assert (said(speech), symbols(speech)) == ("word", phones)


@pytest.mark.parametrize(
    ("frontend", "own", "wanted"),
    [
        ("piper", "kˈeɪtæ", "k ˈ e ɪ t"),
        ("kokoro", "kˈAt", "k ˈ A t"),
        ("espeak", ["k", "ˈ", "eɪ", "e", "t"], "k ˈ eɪ t"),
        ("phonemes", ["K", "EY1", "T", "AH0"], "K EY1 T"),
    ],
)
@pytest.mark.parametrize("attributes", ['ph="ˈkeɪt"', 'alphabet="x-arpabet" ph="K EY1 T"'])
def test_phonemes_are_respelled_in_the_symbols_of_the_voice(frontend, own, wanted, attributes):
    acoustic, table = IdAcoustic(), (*SPECIALS, *PUNCTUATION, *own)
    vocabulary = Vocabulary(TextSettings(frontend, "en-us"), table, ("ann",))
    acoustic.info = replace(acoustic.info, vocabulary=vocabulary)
    voice = Voice(acoustic, HoldVocoder())
    assert symbols(speak(f"<phoneme {attributes}>cat</phoneme>", voice, strict=True)) == wanted


@pytest.mark.parametrize(
    ("body", "clue"),
    [
        ("<amazon:effect>cab</amazon:effect>", "<amazon:effect>"),
        ('<phoneme ph="kæb">cab</phoneme>', "as ipa phonemes"),
        ('<phoneme alphabet="x-sampa" ph="k">cab</phoneme>', "x-sampa"),
        ('<say-as interpret-as="ordinal">cab</say-as>', "cannot read 'cab'"),
    ],
)
def test_what_is_not_supported_is_read_as_text_with_one_warning(body, clue, caplog):
    voice = Voice(IdAcoustic("characters"), HoldVocoder()) if "kæb" in body else VOICE
    assert said(speak(f"\n{body} {body}", voice)) == "cab cab"
    (warning,) = caplog.messages
    assert "line 2" in warning and clue in warning
    with pytest.raises(InputError, match="line 2"):
        speak(f"\n{body}", voice, strict=True)


def test_marks_are_timed():
    speech = speak(
        '<mark name="a"/>One <mark name="b"/>two. <mark name="c"/><break time="1s"/>'
        'Three<mark name="d"/>'
    )
    (one, two, three), times = speech.words, {mark.name: mark.time for mark in speech.marks}
    assert list(times) == list("abcd") and (times["a"], times["b"]) == (one.start, two.start)
    assert two.end <= times["c"] <= three.start - 1
    assert three.end <= times["d"] <= len(speech.audio) / RATE


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("One\n<s>two", "line 2, column 9 is not valid XML"),
        ("Tom & Ann", "&amp;"),
        ('\n<break time="2"/>', "line 2: in <break>, time cannot be '2'"),
        ('<break time="999s"/>', "up to 60s"),
        ('<prosody rate="quick">a</prosody>', "x-slow"),
        ("<sub>a</sub>", "alias"),
        ('a\n<voice name="bobb">b</voice>', "line 2.*'bob'"),
        ('<voice name="ann.npy">b</voice>', "no speaker"),
        ("<s>" * 200, "nested"),
    ],
)
def test_a_mistake_is_refused_before_any_audio(body, message):
    with pytest.raises(InputError, match=message):
        VOICE.stream(f"<speak>{body}</speak>")


def test_entities_are_never_expanded():
    with pytest.raises(InputError, match="declares an entity"):
        VOICE.stream('<!DOCTYPE s [<!ENTITY a "b">]><speak>&a;</speak>', input_format="ssml")


def test_the_bundled_voice_changes_speaker_and_pitch():
    voice = Voice.load()
    male = speak('<voice name="male">Hello.</voice>', voice)
    np.testing.assert_array_equal(male.audio, voice.synthesize("Hello.", speaker="male").audio)

    def hertz(body):
        speech = speak(body, voice)
        f0 = track_pitch(heard(speech, speech.words[1]), Features())
        return np.median(f0[f0 > 0])

    rise = hertz('I <prosody pitch="+4st">know</prosody> it.') / hertz("I know it.")
    assert 12 * np.log2(rise) == pytest.approx(4, abs=1)


TEXTS = st.sampled_from(
    ["", " ", "a", "1 2.", "{", "}", "é你", "&lt;", "\r\n", "{K AE1 T}", "A. B"]
)
OPENINGS = st.sampled_from(
    [
        "p", "s", "emphasis", "other", "desc", 'break time="1ms"', 'mark name="m"',
        'voice name="bob"',
        'prosody rate="900%" volume="silent"', 'sub alias="x. {y"', 'sub alias=""',
        'phoneme ph="ˈ"',
        'phoneme ph="a b"', 'say-as interpret-as="characters"', 'say-as interpret-as="date"',
    ]
)  # fmt: skip


def elements(inner):
    return st.builds(
        lambda opening, parts: f"<{opening}>{''.join(parts)}</{opening.split()[0]}>",
        OPENINGS,
        st.lists(inner, max_size=3),
    )


@settings(max_examples=120)
@given(st.lists(st.recursive(TEXTS, elements, max_leaves=6), max_size=4).map("".join))
def test_any_ssml_is_spoken_or_refused(body):
    try:
        speech = speak(body)
    except InputError as error:
        assert "nothing to say" in str(error)
        return
    times = [time for word in speech.words for time in (word.start, word.end)]
    assert times == sorted(times) and times[-1] <= len(speech.audio) / RATE
