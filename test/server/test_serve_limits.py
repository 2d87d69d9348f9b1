"""Who may use `serve`, how much they may ask for, and what happens when they stall or leave."""

import contextlib
import gc
import http.client
import json
import logging
import os
import socket

import openai
import pytest
from support.serving import SPEECH, SpeakerAcoustic, serving, spoken, until

from tensorflow_tts import InputError
from tensorflow_tts.audio.encoding import StreamEncoder
from tensorflow_tts.server import limits, serve

TOKEN = "a-token-for-this-test"
# Each sentence is 2.9 MB at 24 kHz, so the sockets' buffers hold only the first few.
HUGE = "<speak>" + 'Hi.<break time="60s"/>' * 25 + "</speak>"
ACOUSTIC = SpeakerAcoustic()


@pytest.fixture(scope="module")
def running():
    with serving({"fake": ACOUSTIC}) as served:
        yield served


@pytest.fixture
def server(running):
    ACOUSTIC.calls.clear()
    yield running
    ACOUSTIC.gate.set()
    until(lambda: not running.requests())


def test_text_is_limited_to_openais_length(server):
    assert server.say("Hi." + " " * 4093).status == 200
    with server.client() as client:
        for size, limit in [(4097, "4,096 characters"), (5_000_000, "256 KiB")]:
            with pytest.raises(openai.APIStatusError, match=limit) as caught:
                client.audio.speech.create(input="a" * size, model="tts-1", voice="alloy")
            assert caught.value.status_code == 413
    assert len(ACOUSTIC.calls) == 1


def test_a_huge_body_is_refused_before_it_has_all_come(server):
    assert server.request("POST", SPEECH, headers={"Content-Length": str(10**12)}).status == 413
    with contextlib.closing(server.connect()) as connection:
        connection.putrequest("POST", SPEECH)
        connection.putheader("Transfer-Encoding", "chunked")
        connection.endheaders(b"50000\r\n" + b" " * 0x50000)
        assert connection.getresponse().status == 413


def test_hours_of_breaks_are_refused_before_any_work(server):
    response = server.say("<speak>Hi." + '<break time="60s"/>' * 200 + "</speak>")
    assert response.status == 413 and "30 minutes" in response.data["error"]["message"]
    assert not ACOUSTIC.calls


@pytest.mark.parametrize("stream_format", ["audio", "sse"])
def test_speech_that_outgrows_the_limit_is_visibly_cut_off(server, monkeypatch, stream_format):
    monkeypatch.setattr(limits, "MAX_AUDIO_SECONDS", 5)
    with pytest.raises(http.client.IncompleteRead) as caught:
        server.say("It is 777. " * 100, speed=0.25, stream_format=stream_format)
    assert len(ACOUSTIC.calls) < 10
    if stream_format == "sse":
        last = json.loads(caught.value.partial.split(b"data: ")[-1])
        assert (last["type"], last["error"]["code"]) == ("error", "too_large")
    else:
        assert 0 < len(caught.value.partial) <= 5 * 48000


def test_a_full_queue_answers_429_and_then_recovers(server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUESTS", 3)
    ACOUSTIC.gate.clear()
    waiting = [server.begin("Hi.") for _ in range(3)]
    until(lambda: server.requests() == 3)
    with server.client() as client, pytest.raises(openai.RateLimitError) as caught:
        client.audio.speech.create(input="Hi.", model="tts-1", voice="alloy")
    assert caught.value.response.headers["retry-after"] == "1"
    ACOUSTIC.gate.set()
    wanted = spoken(ACOUSTIC, "Hi.", sample_rate=24000)
    assert [each.getresponse().read() for each in waiting] == [wanted] * 3
    assert server.say("Hi.").data == wanted


def test_a_client_that_leaves_before_any_audio_stops_its_work(server):
    ACOUSTIC.gate.clear()
    with contextlib.closing(server.begin("This is one sentence of the many here. " * 50)):
        until(lambda: ACOUSTIC.calls)
    until(lambda: not server.requests())
    ACOUSTIC.gate.set()
    assert server.say("Hi.").status == 200
    assert len(ACOUSTIC.calls) == 2


def test_clients_that_do_not_read_block_nobody_and_stop_their_work_by_leaving(server):
    count = min((os.cpu_count() or 1) + 1, 9)
    stalled = [server.begin(HUGE) for _ in range(count)]
    # The answer has begun, so the audio is streamed.
    responses = [each.getresponse() for each in stalled]
    assert server.say("Hi.").status == 200
    assert server.requests() == count
    for each in stalled + responses:
        each.close()
    until(lambda: not server.requests())
    assert len(ACOUSTIC.calls) < 12 * count


def test_the_encoder_of_an_abandoned_request_is_closed_at_once(server, monkeypatch):
    closed, finish = [], StreamEncoder.finish
    monkeypatch.setattr(StreamEncoder, "finish", lambda self: closed.append(finish(self)))
    gc.disable()
    try:
        with contextlib.closing(server.begin(HUGE, response_format="flac")) as connection:
            connection.getresponse().close()
        until(lambda: closed)
    finally:
        gc.enable()
    assert len(ACOUSTIC.calls) < 25


def test_a_client_that_stalls_loses_its_place(server, monkeypatch, caplog):
    monkeypatch.setattr(limits, "CLIENT_SECONDS", 0.2)
    assert server.request("POST", SPEECH, b"{", {"Content-Length": "9"}).status == 408
    with contextlib.closing(server.begin(HUGE)) as connection:
        until(lambda: "cut off" in caplog.text)
        assert not server.requests()
        with pytest.raises(http.client.IncompleteRead):
            connection.getresponse().read()


def test_stopping_lets_a_running_request_finish():
    acoustic, text = SpeakerAcoustic(), "This is one sentence of several. " * 5
    with serving({"fake": acoustic}) as server:
        acoustic.gate.clear()
        connection = server.begin(text)
        until(lambda: acoustic.calls)
        server.stop()
        with pytest.raises(ConnectionError):
            until(lambda: server.requests() > 1)
        assert not server.result.done()
        acoustic.gate.set()
        assert connection.getresponse().read() == spoken(acoustic, text, sample_rate=24000)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(server, headers):
    assert server.say("Hi.", headers).status == 403
    assert server.request("GET", "/v1/audio/voices", headers=headers).status == 403
    assert not ACOUSTIC.calls


def test_the_page_may_load_nothing_from_elsewhere(server):
    response = server.request("GET", "/", headers={"Host": f"localhost:{server.port}"})
    assert response.status == 200
    assert response.getheader("Content-Security-Policy").startswith("default-src 'self'")


def test_a_token_guards_all_but_the_page_and_the_health_check(caplog):
    caplog.set_level(logging.DEBUG, "tensorflow_tts")
    with serving({"fake": ACOUSTIC}, token=TOKEN + "\n") as server:
        right = {"Authorization": f"bearer {TOKEN}"}
        assert (
            server.client(TOKEN).audio.speech.create(input="Hi.", model="fake", voice="ann").read()
        )
        with pytest.raises(openai.AuthenticationError):
            server.client(TOKEN[:-1]).models.list()
        for value in ["", TOKEN, f"Basic {TOKEN}", "Bearer é", f"Bearer {TOKEN}x"]:
            response = server.say("Hi.", {"Authorization": value})
            assert response.status == 401 and TOKEN not in str(response.data)
        assert server.request("GET", f"/v1/audio/voices?token={TOKEN}").status == 401
        for path in ("/", "/serve.js", "/health"):
            assert server.request("GET", path).status == 200
        # A reverse proxy has a name of its own. Other sites stay out even with the token.
        proxied = right | {"Host": "tts.example", "Origin": "https://tts.example"}
        assert server.say("Hi.", proxied).status == 200
        assert server.say("Hi.", right | {"Origin": "https://other.example"}).status == 403
    assert TOKEN not in caplog.text


class NotBoundError(Exception):
    pass


@pytest.fixture
def asked(monkeypatch):
    """The addresses that `serve` would listen on. It is stopped before it opens any."""
    addresses = []

    def note(address):
        addresses.append(address.place[0])
        return contextlib.nullcontext()

    def stop(_):
        raise NotBoundError

    monkeypatch.setattr("tensorflow_tts.server.serving._listen", note)
    monkeypatch.setattr("tensorflow_tts.server.voices.ServedVoices", stop)
    monkeypatch.delenv("TENSORFLOW_TTS_TOKEN", raising=False)
    return addresses


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.1"])
@pytest.mark.parametrize("token", ["", " "])
def test_another_address_needs_a_token(asked, monkeypatch, host, token):
    monkeypatch.setenv("TENSORFLOW_TTS_TOKEN", token)
    with pytest.raises(InputError, match="--host"):
        serve(host=host)
    assert not asked


@pytest.mark.parametrize(
    ("options", "addresses", "warns"),
    [
        ({}, ["127.0.0.1"], False),
        ({"host": "0.0.0.0", "wyoming_port": 1}, ["0.0.0.0", "127.0.0.1"], False),
        ({"wyoming_host": "0.0.0.0", "wyoming_port": 1}, ["127.0.0.1", "0.0.0.0"], True),
    ],
)
def test_wyoming_leaves_loopback_only_when_told_to(
    asked, monkeypatch, caplog, options, addresses, warns
):
    monkeypatch.setenv("TENSORFLOW_TTS_TOKEN", TOKEN)
    with pytest.raises(NotBoundError):
        serve(**options)
    assert asked == addresses and ("no authentication" in caplog.text) == warns


def test_a_token_that_cannot_be_sent_is_refused_without_being_shown(asked, monkeypatch):
    monkeypatch.setenv("TENSORFLOW_TTS_TOKEN", "two words")
    with pytest.raises(InputError, match="no spaces") as caught:
        serve()
    assert "two words" not in str(caught.value)


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with pytest.raises(InputError, match=f"127.0.0.1:{port}.*--wyoming-port"):
            serve(port=0, wyoming_port=port)
