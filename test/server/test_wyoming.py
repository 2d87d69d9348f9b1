"""`serve`'s Wyoming port, through the protocol's own client, as Home Assistant uses it."""

import asyncio
import json
import socket
import threading
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from support.serving import SpeakerAcoustic, serving, spoken, until
from wyoming.audio import AudioChunk, AudioStart
from wyoming.client import AsyncClient
from wyoming.error import Error
from wyoming.event import Event, read_event
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)

from tensorflow_tts.server import limits
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.tokens import SPECIALS

TEXT = "It rained all day. We stayed at home."
FIRST = SpeakerAcoustic(frames=16)
OTHER = SpeakerAcoustic("characters", "pt_br", ("cy",))


@pytest.fixture(scope="module")
def running():
    with serving({"first": FIRST, "other": OTHER}) as served:
        yield served


@pytest.fixture
def server(running):
    FIRST.calls.clear()
    yield running
    until(lambda: not running.requests())


def talk(server, conversation):
    async def connected():
        async with AsyncClient.from_uri(server.wyoming_url, read_timeout=60) as client:
            return await conversation(client)

    return asyncio.run(connected())


async def exchange(client, sent, last):
    """Send events, and return those that come up to the type `last` or the connection's end."""
    for each in sent:
        await client.write_event(each if isinstance(each, Event) else each.event())
    events = []
    while event := await client.read_event():
        events.append(event)
        if event.type == last:
            break
    return events


def ask(server, *sent, last=None):
    return talk(server, lambda client: exchange(client, sent, last))


def audio(events):
    return b"".join(AudioChunk.from_event(e).audio for e in events if AudioChunk.is_type(e.type))


def connect(server):
    return socket.create_connection(("127.0.0.1", urlsplit(server.wyoming_url).port), timeout=60)


def test_it_describes_installed_voices_with_languages(server):
    (program,) = Info.from_event(*ask(server, Describe(), last="info")).tts
    assert program.installed and program.supports_synthesize_streaming
    assert {voice.name: voice.languages for voice in program.voices if voice.installed} == {
        **{name: ["en"] for name in ("first", "first/ann", "first/bob")},
        "other": ["pt-BR"],
    }
    assert [speaker.name for speaker in program.voices[0].speakers] == ["ann", "bob"]


@pytest.mark.parametrize(
    ("voice", "acoustic", "speaker"),
    [
        (None, FIRST, "ann"),
        (SynthesizeVoice("first", speaker="bob"), FIRST, "bob"),
        (SynthesizeVoice("first/bob"), FIRST, "bob"),
        (SynthesizeVoice(speaker="bob"), FIRST, "bob"),
        (SynthesizeVoice("other"), OTHER, "cy"),
        (SynthesizeVoice(language="pt_PT"), OTHER, "cy"),
    ],
)
def test_a_whole_text_gives_the_voices_audio(server, voice, acoustic, speaker):
    events = ask(server, Synthesize("Hi there.", voice), last="audio-stop")
    assert AudioStart.from_event(events[0]) == AudioStart(8000, 2, 1)
    assert audio(events) == spoken(acoustic, "Hi there.", speaker=speaker)


def test_streamed_text_is_spoken_before_it_ends_and_only_once(server):
    async def conversation(client):
        start = SynthesizeStart(SynthesizeVoice("first/bob"))
        parts = [SynthesizeChunk(TEXT[at : at + 7]) for at in range(0, len(TEXT), 7)]
        early = await exchange(client, [start, *parts[:4]], "audio-chunk")
        rest = [*parts[4:], Synthesize(TEXT), SynthesizeStop()]
        return early + await exchange(client, rest, "synthesize-stopped")

    events = talk(server, conversation)
    assert audio(events) == spoken(FIRST, TEXT, speaker="bob")
    kinds = [event.type for event in events if event.type != "audio-chunk"]
    assert kinds == ["audio-start", "audio-stop", "synthesize-stopped"]


def test_one_connection_takes_several_requests_and_ignores_unknown_events(server):
    ssml = '<speak>Hi.<break time="1s"/></speak>'

    async def conversation(client):
        empty = await exchange(client, [SynthesizeStart(), SynthesizeStop()], "synthesize-stopped")
        (pong,) = await exchange(client, [Event("news"), Ping("one")], "pong")
        marked = await exchange(client, [Synthesize(ssml, text_format="ssml")], "audio-stop")
        return audio(empty), Pong.from_event(pong).text, audio(marked)

    assert talk(server, conversation) == (b"", "one", spoken(FIRST, ssml))


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ([Synthesize("Hi.", SynthesizeVoice("bundled"))], "no voice 'bundled'"),
        ([SynthesizeStart(SynthesizeVoice("first", speaker="a.npy"))], "no speaker 'a.npy'"),
        ([Synthesize("Hi.", SynthesizeVoice(language="de"))], "en, pt-BR"),
        ([Synthesize("")], "nothing to say"),
        ([Synthesize("Hi.", text_format="epub")], "text or ssml"),
        ([Event("synthesize", {"text": 5})], "must be a string"),
        ([Event("synthesize", {"text": "Hi.", "voice": "first"})], "must be an object"),
        ([Synthesize("a" * 20_001)], "20,000 characters"),
        ([SynthesizeStart(), *[SynthesizeChunk(" " * 5000)] * 5], "20,000 characters"),
        ([Synthesize("a" * 300_000)], "256 KiB"),
    ],
)
def test_a_fault_gets_an_error_and_ends_the_connection(server, sent, message):
    assert message in Error.from_event(ask(server, *sent)[-1]).text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'POST / HTTP/1.1\r\n\r\n{"type": "describe"}\n', "not a Wyoming event"),
        (b"[]\n", "not a Wyoming event"),
        (b'{"type": "ping", "data": 1}\n', "not a Wyoming event"),
        (b'{"type": "ping", "payload_length": 999999999999}\n', "256 KiB"),
        (b" " * 300_000, "256 KiB"),
    ],
    ids=range(5),
)
def test_other_bytes_get_an_error(server, data, message):
    with connect(server) as connection, connection.makefile("rb") as file:
        connection.sendall(data)
        assert message in Error.from_event(read_event(file)).text
        assert read_event(file) is None


def test_a_client_that_has_closed_only_its_sending_side_gets_its_audio(server):
    with connect(server) as connection, connection.makefile("rb") as file:
        connection.sendall(json.dumps({"type": "synthesize", "data": {"text": TEXT}}).encode())
        connection.shutdown(socket.SHUT_WR)
        assert audio(iter(lambda: read_event(file), None)) == spoken(FIRST, TEXT)


def test_a_client_that_leaves_stops_its_work(server):
    ask(server, Synthesize("This is one sentence. " * 900), last="audio-chunk")
    until(lambda: not server.requests())
    assert len(FIRST.calls) < 800


def test_unfinished_texts_block_nobody_and_are_dropped_with_their_clients(server):
    waiting = [connect(server) for _ in range(20)]
    for connection in waiting:
        connection.sendall(b'{"type": "synthesize-start"}\n')
        connection.sendall(b'{"type": "synthesize-chunk", "data": {"text": "And then"}}\n')
    until(lambda: server.requests() == 20)
    assert server.say("Hi.").status == 200
    for connection in waiting:
        connection.close()
    until(lambda: not server.requests())
    assert len(FIRST.calls) == 1


def test_a_text_that_never_ends_is_given_up_however_it_trickles(server, monkeypatch):
    monkeypatch.setattr(limits, "CLIENT_SECONDS", 0.5)

    async def conversation(client):
        answer = asyncio.ensure_future(exchange(client, [SynthesizeStart()], "error"))
        while not (await asyncio.wait([answer], timeout=0.05))[0]:
            await client.write_event(SynthesizeChunk("").event())
        return answer.result()

    assert Error.from_event(talk(server, conversation)[-1]).code == "timeout"


def test_stopping_closes_idle_connections_and_lets_a_stream_finish():
    before = set(threading.enumerate())
    with serving({"first": FIRST}) as server, connect(server) as idle:

        async def conversation(client):
            sent = [SynthesizeStart(), SynthesizeChunk(TEXT[:25])]
            early = await exchange(client, sent, "audio-chunk")
            server.stop()
            assert idle.recv(1) == b""
            sent = [SynthesizeChunk(TEXT[25:]), SynthesizeStop()]
            return early + await exchange(client, sent, None)

        events = talk(server, conversation)
    assert audio(events) == spoken(FIRST, TEXT) and events[-1].type == "synthesize-stopped"
    until(lambda: set(threading.enumerate()) <= before)


def test_each_of_kokoros_speakers_has_its_own_language_or_is_left_out():
    acoustic = SpeakerAcoustic(speakers=("af_heart", "jf_alpha", "ef_dora"))
    text = TextSettings("kokoro", "en-us")
    known = replace(acoustic.info.vocabulary, text=text, symbols=(*SPECIALS, *" .olaˈ"))
    acoustic.info = replace(acoustic.info, vocabulary=known)
    with serving({"kokoro": acoustic}) as server:
        (program,) = Info.from_event(*ask(server, Describe(), last="info")).tts
        events = ask(server, Synthesize("Hola.", SynthesizeVoice(language="es")), last="audio-stop")
    languages = [(voice.name, *voice.languages) for voice in program.voices[1:]]
    assert languages == [("kokoro/af_heart", "en-US"), ("kokoro/ef_dora", "es")]
    assert audio(events) == spoken(acoustic, "Hola.", speaker="ef_dora")
