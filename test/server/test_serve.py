"""`serve`'s HTTP API, through OpenAI's own client where that can send the request."""

import asyncio
import base64
import contextlib
import io
import json
import typing
from dataclasses import replace
from unittest.mock import Mock

import av
import numpy as np
import openai
import pytest
from openai.types.audio import SpeechModel, speech_create_params
from support.backends import HoldVocoder
from support.serving import SPEECH, SpeakerAcoustic, serving, spoken

from tensorflow_tts import Voice
from tensorflow_tts.server.speaking import SpeechJob, SpeechWorkers
from tensorflow_tts.server.voices import ServedSpeaker

TEXT = "It costs $42. That is a lot of money for a kettle."
FIELDS = typing.get_type_hints(speech_create_params.SpeechCreateParams)
FIRST = SpeakerAcoustic(frames=16)
OTHER = SpeakerAcoustic("characters", "xx", ("cy", "bob", "nova"))
FIXED = SpeakerAcoustic(speakers=("only",))
FIXED.info = replace(FIXED.info, inputs={n: FIXED.info.inputs[n] for n in ("ids", "speaker")})


@pytest.fixture(scope="module")
def server():
    with serving({"first": FIRST, "other": OTHER, "fixed": FIXED}) as served:
        yield served


@pytest.fixture(scope="module")
def client(server):
    with server.client() as made:
        yield made


def create(client, **fields):
    usual = {"input": TEXT, "model": "tts-1", "voice": "alloy", "response_format": "pcm"}
    return client.audio.speech.create(**usual | fields)


def literals(hint):
    """Return the strings that a type of the client's lists."""
    if isinstance(hint, str):
        return [hint]
    return [name for part in typing.get_args(hint) for name in literals(part)]


def test_pcm_is_the_voices_audio_at_24_khz(client):
    assert create(client).content == spoken(FIRST, TEXT, sample_rate=24000)


@pytest.mark.parametrize("format", sorted(set(literals(FIELDS["response_format"])) - {"pcm"}))
def test_each_format_decodes_to_the_same_speech(client, format):
    response = create(client, response_format=format)
    assert response.response.headers["transfer-encoding"] == "chunked"
    assert response.response.headers["content-type"].startswith("audio/")
    with av.open(io.BytesIO(response.content)) as stream:
        assert format.replace("wav", "pcm_s16le") in stream.streams.audio[0].codec_context.name
        convert = av.AudioResampler("s16", "mono", 24000)
        frames = [each for frame in stream.decode(audio=0) for each in convert.resample(frame)]
    heard = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    wanted = np.frombuffer(spoken(FIRST, TEXT, sample_rate=24000), "<i2")
    assert -100 < len(heard) - len(wanted) < 3000
    if format in ("wav", "flac"):
        np.testing.assert_array_equal(heard, wanted)


def test_the_default_format_is_mp3(client):
    response = client.audio.speech.create(input="Hi.", model="tts-1", voice="alloy")
    assert response.response.headers["content-type"] == "audio/mpeg"


def test_all_of_openais_names_give_the_default_voice(client):
    wanted = spoken(FIRST, "Hi.", sample_rate=24000)
    voices, models = set(literals(speech_create_params.Voice)) - {"nova"}, literals(SpeechModel)
    assert len(voices) >= 12 and len(models) >= 3
    for fields in [{"voice": name} for name in voices] + [{"model": name} for name in models]:
        assert create(client, input="Hi.", instructions="Be glad.", **fields).content == wanted


@pytest.mark.parametrize(
    ("model", "voice", "acoustic", "speaker"),
    [
        ("tts-1", "bob", FIRST, "bob"),
        ("tts-1", "first/bob", FIRST, "bob"),
        ("tts-1", {"id": "other/bob"}, OTHER, "bob"),
        ("tts-1", "other", OTHER, "cy"),
        ("tts-1", "cy", OTHER, "cy"),
        ("tts-1", "nova", OTHER, "nova"),
        ("first", "nova", FIRST, "ann"),
        ("other", "bob", OTHER, "bob"),
        ("other", "alloy", OTHER, "cy"),
        ("tts-1", "fixed", FIXED, "only"),
    ],
)
def test_a_request_chooses_a_voice_and_a_speaker(client, model, voice, acoustic, speaker):
    wanted = spoken(acoustic, "Hi.", speaker=speaker, sample_rate=24000)
    assert create(client, input="Hi.", model=model, voice=voice).content == wanted


@pytest.mark.parametrize("speed", [0.25, 4])
def test_speed_has_openais_range(client, speed):
    assert create(client, speed=speed).content == spoken(
        FIRST, TEXT, speed=speed, sample_rate=24000
    )


def test_a_request_can_give_a_rate_and_ssml(client):
    assert create(client, extra_body={"sample_rate": 8000}).content == spoken(FIRST, TEXT)
    ssml = '<speak>Hi <break time="1s"/><voice name="bob">there.</voice></speak>'
    assert create(client, input=ssml).content == spoken(FIRST, ssml, sample_rate=24000)


def test_events_hold_the_audio_and_each_words_time_and_place(client):
    options = {"model": "tts-1", "voice": "alloy", "response_format": "pcm", "stream_format": "sse"}
    with client.audio.speech.with_streaming_response.create(input=TEXT, **options) as response:
        assert response.headers["content-type"] == "text/event-stream"
        lines = filter(None, response.iter_lines())
        *deltas, done = (json.loads(line.removeprefix("data: ")) for line in lines)
    assert len(deltas) > 1 and {each["type"] for each in deltas} == {"speech.audio.delta"}
    assert done["type"] == "speech.audio.done"
    audio = b"".join(base64.b64decode(each["audio"]) for each in deltas)
    assert audio == spoken(FIRST, TEXT, sample_rate=24000)
    words = [word for each in deltas for word in each["words"]]
    wanted = Voice(FIRST, HoldVocoder()).synthesize(TEXT).words
    assert [(w["text"], w["start"], w["end"]) for w in words] == [
        (w.text, w.start, w.end) for w in wanted
    ]
    assert "$42" in TEXT[words[3]["source_start"] : words[3]["source_end"]]


@pytest.mark.parametrize(("factor", "pieces"), [(0.001, 1), (1.0, 3)])
def test_only_a_text_that_would_keep_a_listener_waiting_is_cut_into_short_chunks(factor, pieces):
    vocoder = HoldVocoder()
    speaker = ServedSpeaker("a", "a", "ann", "en", Voice(FIRST, vocoder), True, factor)

    async def discard(_):
        pass

    with contextlib.closing(SpeechWorkers()) as workers:
        asyncio.run(workers.speak(SpeechJob("It rained all day.", speaker, "pcm", 8000), discard))
    assert len(vocoder.calls) == pieces


def test_voices_and_models_are_listed(server, client):
    assert [model.id for model in client.models.list()] == ["first", "other", "fixed"]
    voices = server.request("GET", "/v1/audio/voices").data["voices"]
    assert [each["id"] for each in voices][::5] == ["first/ann", "fixed"]
    assert voices[2] == {
        **dict.fromkeys(("id", "name"), "other/cy"),
        **{"model": "other", "speaker": "cy", "language": "xx"},
        **{"sample_rate": 8000, "has_speed": True},
    }
    assert all(server.say("Hi.", voice=each["id"]).status == 200 for each in voices)
    assert server.request("GET", "/health").data == {"status": "ok", "requests": 0}


@pytest.mark.parametrize(
    ("fields", "status", "field", "message"),
    [
        ({"speed": 0.2}, 400, "speed", "0.25"),
        ({"speed": 4.1}, 400, "speed", "4"),
        ({"voice": "fixed", "speed": 2}, 400, "speed", "fixed has no control of speed"),
        ({"response_format": "wma"}, 400, "response_format", "'mp3'"),
        ({"input": 5}, 400, "input", "string"),
        ({"input": " "}, 400, None, "nothing to say"),
        ({"input": "..."}, 400, None, "nothing to say"),
        ({"input": "<speak>Hi"}, 400, None, "line 1"),
        ({"input": '<speak><voice name="a.npy">Hi</voice></speak>'}, 400, None, "no speaker"),
        ({"voice": "first/anne"}, 400, "voice", "Did you mean 'first/ann'?"),
        ({"model": "first", "voice": "cy"}, 400, "voice", "first has no speaker 'cy'"),
        ({"model": "whisper-1"}, 404, "model", "first"),
        ({"extra_body": {"sample_rate": 192000}}, 400, "sample_rate", "48000"),
        ({"extra_body": {"sample_rate": 7999}}, 400, "sample_rate", "8000"),
    ],
)
def test_a_fault_comes_in_openais_shape(client, fields, status, field, message):
    with pytest.raises(openai.APIStatusError) as caught:
        create(client, **fields)
    error = caught.value
    assert (error.status_code, error.type, error.param) == (status, "invalid_request_error", field)
    assert error.code and message in error.body["message"]


@pytest.mark.parametrize("name", ["bundled", ".", "kokoro", "piper:en_US-john-medium", "own.npy"])
def test_a_name_is_never_a_path_or_a_download(server, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("own.npy", [1.0, 2.0])
    assert server.say("Hi.", voice=name).data["error"]["code"] == "voice_not_found"
    assert server.say("Hi.", model=name).data["error"]["code"] == "model_not_found"


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"{}", b"input=Hi", b'{"input": "\xe9"}', b'{"input": "\\ud800"}', b"[" * 9999],
    ids=lambda body: repr(body[:20]),
)
def test_an_unreadable_body_is_refused(server, body):
    response = server.request("POST", SPEECH, body)
    assert response.status == 400 and response.data["error"]["message"]


def test_only_the_input_is_needed_and_null_counts_as_absent(server):
    body = '\ufeff{"input": "Hi.", "response_format": "pcm", "speed": null, "voice": null}'.encode()
    assert server.request("POST", SPEECH, body).data == spoken(FIRST, "Hi.", sample_rate=24000)


def test_a_wrong_address_says_where_speech_is(server):
    for method, path, status in [("POST", "/audio/speech", 404), ("GET", SPEECH, 405)]:
        response = server.request(method, path)
        assert response.status == status and SPEECH in response.data["error"]["message"]
    assert server.request("GET", "/record.js").status == 404


def test_a_voice_that_fails_does_not_show_the_servers_paths(server, caplog, monkeypatch):
    monkeypatch.setattr(HoldVocoder, "__call__", Mock(side_effect=OSError("/secret/model")))
    response = server.say("Hi.")
    assert (response.status, response.data["error"]["type"]) == (500, "server_error")
    assert "secret" not in str(response.data) and "/secret/model" in caplog.text
    monkeypatch.undo()
    assert server.say("Hi.").status == 200
