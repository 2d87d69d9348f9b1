"""The Wyoming protocol, by which Home Assistant asks for speech."""

import asyncio
import contextlib
import logging
import queue
from collections.abc import Iterable, Iterator
from typing import Any, cast

import anyio
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.info import Attribution, Describe, Info, TtsProgram, TtsVoice, TtsVoiceSpeaker
from wyoming.ping import Ping, Pong
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeStopped,
)

from tensorflow_tts import __version__
from tensorflow_tts.server import limits
from tensorflow_tts.server.limits import RequestError
from tensorflow_tts.server.speaking import (
    EncodedChunk,
    SpeechJob,
    SpeechWorkers,
    from_client,
    watched,
)
from tensorflow_tts.server.voices import ServedSpeaker, ServedVoices

# Small devices play these events as they come.
_EVENT_BYTES = 8192
_LINGER_SECONDS = 1

_log = logging.getLogger(__name__)


class WyomingService:
    """Answers connections. After an error it hangs up, since Home Assistant would wait on."""

    def __init__(self, voices: ServedVoices, workers: SpeechWorkers) -> None:
        self._voices, self._workers, self._info = voices, workers, _info(voices).event()
        # The task of each connection, and whether it is in the middle of a request.
        self._is_busy: dict[asyncio.Task[Any], bool] = {}
        self._is_stopping = False

    async def connected(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Answer one connection until it ends."""
        task, peer = asyncio.current_task(), _Peer(reader, writer)
        assert task is not None
        try:
            while not self._is_stopping:
                self._is_busy[task] = False
                event = await from_client(peer.read())
                self._is_busy[task] = True
                if event is None:
                    break
                await self._answer(event, peer)
        except RequestError as error:
            # Home Assistant may not show it.
            if self._is_busy[task] or error.code != "timeout":
                _log.warning(f"Wyoming: {error}")
            await peer.refuse(error)
        except (OSError, asyncio.CancelledError):
            pass  # The client has left, or the server is stopping.
        finally:
            self._is_busy.pop(task, None)
            writer.close()

    async def finish(self) -> None:
        """Close idle connections, and wait for running requests."""
        self._is_stopping = True
        for task, is_busy in self._is_busy.items():
            if not is_busy:
                task.cancel()
        if self._is_busy:
            await asyncio.wait(self._is_busy, timeout=limits.SHUTDOWN_SECONDS)

    async def _answer(self, event: Event, peer: "_Peer") -> None:
        """Answer an event. The protocol says to ignore an unknown one."""
        if Describe.is_type(event.type):
            await from_client(peer.write(self._info))
        elif Ping.is_type(event.type):
            await from_client(peer.write(Pong(_string(event.data, "text")).event()))
        elif Synthesize.is_type(event.type):
            text = _string(event.data, "text") or ""
            limits.check_length(len(text), limits.MAX_WYOMING_CHARACTERS)
            await self._speak(self._job(text, event), peer)
        elif SynthesizeStart.is_type(event.type):
            text_so_far = _LiveText()
            try:
                job = self._job(text_so_far, event)
                await watched(self._speak(job, peer), _receive_text(peer, text_so_far))
            finally:
                text_so_far.abandon()
            await from_client(peer.write(SynthesizeStopped().event()))

    def _job(self, text: str | Iterable[str], event: Event) -> SpeechJob:
        wanted = event.data.get("voice") or {}
        name, speaker, language = (_string(wanted, key) for key in ("name", "speaker", "language"))
        chosen = self._voices.choose(voice=name or speaker, language=language)
        if name and speaker:
            chosen = self._voices.choose(chosen.model, speaker)
        form = _string(event.data, "text_format")
        if form not in (None, "text", "ssml"):
            raise RequestError(f"text_format cannot be {form!r:.60}. Give text or ssml.")
        return SpeechJob(text, chosen, "pcm", chosen.voice.sample_rate, input_format=form)

    async def _speak(self, job: SpeechJob, peer: "_Peer") -> None:
        rate, has_begun = job.sample_rate, False

        async def send(chunk: EncodedChunk) -> None:
            nonlocal has_begun
            if not has_begun:
                has_begun = True
                await peer.write(AudioStart(rate, width=2, channels=1).event())
            for start in range(0, len(chunk.data), _EVENT_BYTES):
                audio = chunk.data[start : start + _EVENT_BYTES]
                await peer.write(AudioChunk(rate, width=2, channels=1, audio=audio).event())
            if chunk.is_last:
                await peer.write(AudioStop().event())

        await self._workers.speak(job, send)


class _Peer:
    """One connection. The library's reader would take an event of any size, so it reads this."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer, self._has_left = reader, writer, False

    async def readline(self) -> bytes:
        try:
            line = await self._reader.readline()
        except ValueError:
            limits.check_message_size(limits.MAX_MESSAGE_BYTES + 1)
            raise
        self._has_left = not line
        return line

    async def readexactly(self, size: int) -> bytes:
        limits.check_message_size(size)
        return await self._reader.readexactly(size)

    async def read(self) -> Event | None:
        """Return the next event, or None once the client has sent all."""
        with contextlib.suppress(AttributeError, EOFError, KeyError, RecursionError, TypeError):
            event = await async_read_event(cast(asyncio.StreamReader, self))
            if self._has_left or (event and isinstance(event.data, dict)):
                return event
        # This also stops a web page, which can send an HTTP request to any port.
        raise RequestError("That is not a Wyoming event. HTTP has a port of its own.")

    async def write(self, event: Event) -> None:
        if self._writer.is_closing():
            raise ConnectionResetError
        await async_write_event(event, self._writer)

    async def refuse(self, error: RequestError) -> None:
        """Send an error. Closing while the client still writes could lose it, so read on first."""
        with contextlib.suppress(OSError), anyio.move_on_after(_LINGER_SECONDS):
            await self.write(Error(str(error), error.code).event())
            self._writer.write_eof()
            while await self._reader.read(limits.MAX_MESSAGE_BYTES):
                pass
        self._writer.transport.abort()


class _LiveText:
    """Fragments that the event loop adds, and that a worker thread waits for."""

    def __init__(self) -> None:
        self._fragments: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._is_abandoned = False

    def add(self, fragment: str | None) -> None:
        """Add a fragment, or None to end the text."""
        self._fragments.put(fragment)

    def abandon(self) -> None:
        """Free a thread that waits, without letting it speak the rest."""
        self._is_abandoned = True
        self.add(None)

    def __iter__(self) -> Iterator[str]:
        yield from iter(self._fragments.get, None)
        if self._is_abandoned:
            raise ConnectionAbortedError


async def _receive_text(peer: _Peer, text: _LiveText) -> None:
    """Pass on streamed text. Its `synthesize` event repeats it all, for servers that cannot."""

    async def receive() -> None:
        length = 0
        while event := await peer.read():
            if SynthesizeStop.is_type(event.type):
                return text.add(None)
            if SynthesizeChunk.is_type(event.type) and (part := _string(event.data, "text")):
                limits.check_length(length := length + len(part), limits.MAX_WYOMING_CHARACTERS)
                text.add(part)
        raise ConnectionResetError

    # One deadline for the whole text, which a trickle of events cannot put off.
    await from_client(receive())


def _string(data: object, key: str) -> str | None:
    if not isinstance(data, dict):
        raise RequestError('voice must be an object, such as {"name": "bundled"}.')
    if not isinstance(value := data.get(key), str | None):
        raise RequestError(f"{key} must be a string.")
    # JSON can hold half a surrogate pair, which cannot be written back.
    return value and value.encode(errors="replace").decode()


def _info(voices: ServedVoices) -> Info:
    """Describe each voice. Home Assistant offers no choice of speaker, so each is a voice too."""
    credit = Attribution(name="tensorflow-tts", url="")

    def entry(name: str, speakers: list[ServedSpeaker]) -> TtsVoice:
        return TtsVoice(
            name=name,
            description=name,
            attribution=credit,
            installed=True,
            version=None,
            languages=[speakers[0].language],
            speakers=[TtsVoiceSpeaker(each.name) for each in speakers] if speakers[1:] else None,
        )

    entries = [entry(name, speakers) for name, speakers in voices.models.items()]
    entries += [entry(each.id, [each]) for each in voices.speakers if each.id != each.model]
    program = TtsProgram(
        name="tensorflow-tts",
        description="Text to speech",
        attribution=credit,
        installed=True,
        version=__version__,
        voices=entries,
        supports_synthesize_streaming=True,
    )
    return Info(tts=[program])
