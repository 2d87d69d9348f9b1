"""From one request's text to encoded audio, in steps that worker threads take in turn.

No thread belongs to a request. A step is computed only once the client has taken the one before,
so a client that is slow or gone costs nothing, and a long text does not hold up a short one.
"""

import asyncio
import contextlib
import logging
import traceback
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar

import anyio

from tensorflow_tts.audio.encoding import StreamEncoder
from tensorflow_tts.core.cores import usable_cores
from tensorflow_tts.core.errors import InputError, RunError, TextError
from tensorflow_tts.server import limits
from tensorflow_tts.server.limits import RequestError
from tensorflow_tts.server.voices import ServedSpeaker
from tensorflow_tts.synthesis.speech import Speech, TimedWord
from tensorflow_tts.text.documents import live_document, parse_document

# Short first chunks cost a sentence a sixth more work, since their edges are computed twice.
# A text that will be done within this many seconds is better computed in one piece.
_UNNOTICED_SECONDS = 0.045
_CHARACTERS_A_SECOND = 16
# Less audio than this is not worth a hand-off between threads, unless more text is awaited.
_SHORTEST_STEP_SECONDS = 0.15

_Result = TypeVar("_Result")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SpeechJob:
    """What to say and how. `text` may be fragments, whose iterator waits for the next one."""

    text: str | Iterable[str]
    speaker: ServedSpeaker
    format: str
    sample_rate: int
    speed: float = 1.0
    input_format: str | None = None


class EncodedChunk(NamedTuple):
    """Some bytes of the audio stream, and the words that begin by their end."""

    data: bytes
    words: list[TimedWord]
    is_last: bool


class SpeechWorkers:
    """The threads that compute speech, and the count of requests. Use it from one event loop."""

    def __init__(self) -> None:
        self.requests = 0
        self._threads = ThreadPoolExecutor(max(2, usable_cores()), "speech")
        # A step of live text waits for its sentence, which must not keep one of those threads.
        self._live_threads = ThreadPoolExecutor(limits.MAX_REQUESTS, "live-speech")

    async def speak(self, job: SpeechJob, send: Callable[[EncodedChunk], Awaitable[None]]) -> None:
        """Send each chunk as it is made. To stop the work, cancel this."""
        if self.requests >= limits.MAX_REQUESTS:
            message = f"The server is busy with {self.requests} requests. Try again in a moment."
            raise RequestError(message, "rate_limit_exceeded", HTTPStatus.TOO_MANY_REQUESTS)
        threads = self._threads if isinstance(job.text, str) else self._live_threads
        steps = _steps(job)
        step = threads.submit(_take_step, steps)
        self.requests += 1
        try:
            while True:
                chunk = await asyncio.wrap_future(step)
                await from_client(send(chunk))
                if chunk.is_last:
                    return
                step = threads.submit(_take_step, steps)
        finally:
            self.requests -= 1
            # A step that has begun cannot be interrupted, so this may have to wait for its end.
            step.add_done_callback(lambda _: steps.close())

    def close(self) -> None:
        """Let the threads end."""
        for threads in (self._threads, self._live_threads):
            threads.shutdown(wait=False, cancel_futures=True)


async def from_client(waiting: Awaitable[_Result]) -> _Result:
    """Wait for something that depends on a client, but not for ever."""
    # Before Python 3.12, `asyncio.wait_for` can swallow the cancellation for a client that left.
    with anyio.move_on_after(limits.CLIENT_SECONDS):
        return await waiting
    raise limits.too_slow()


async def watched(work: Coroutine[Any, Any, None], watch: Coroutine[Any, Any, None]) -> None:
    """Run both until both are done, or until the first error, which cancels the other."""
    tasks = [asyncio.ensure_future(each) for each in (work, watch)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _take_step(steps: Iterator[EncodedChunk]) -> EncodedChunk:
    try:
        return next(steps)
    except (RequestError, ConnectionError):
        raise
    except TextError as error:
        raise RequestError(str(error), field="input") from None
    except Exception as error:
        # The cause names the server's files, so it goes to the log and not to the client.
        cause = error if isinstance(error, InputError | RunError) else traceback.format_exc()
        _log.error(f"A request failed: {cause}")
        message = "The voice failed. The server's log has the cause."
        raise RequestError(message, "server_error", HTTPStatus.INTERNAL_SERVER_ERROR) from None


def _steps(job: SpeechJob) -> Generator[EncodedChunk, None, None]:
    try:
        chunks, encoder = _stream(job), StreamEncoder(job.format, job.sample_rate)
    except RequestError:
        raise
    except InputError as error:
        raise RequestError(str(error)) from None
    shortest = _SHORTEST_STEP_SECONDS if isinstance(job.text, str) else 0
    data, words, seconds, sent = b"", list[TimedWord](), 0.0, 0.0
    with contextlib.ExitStack() as unfinished:
        # FFmpeg's memory would otherwise wait for the garbage collector.
        unfinished.callback(encoder.finish)
        for speech in chunks:
            seconds += len(speech.audio) / job.sample_rate
            limits.check_duration(seconds)
            data += encoder.encode(speech.audio)
            words += speech.words
            if data and seconds - sent > shortest:
                yield EncodedChunk(data, words, is_last=False)
                data, words, sent = b"", [], seconds
        unfinished.pop_all()
    yield EncodedChunk(data + encoder.finish(), words, is_last=True)


def _stream(job: SpeechJob) -> Iterator[Speech]:
    """Check a job, and return its audio, none of which has been computed yet."""
    speaker, voice = job.speaker, job.speaker.voice
    if job.speed != 1 and not speaker.has_speed:
        message = f"{speaker.model} has no control of speed. Leave out speed."
        raise RequestError(message, field="speed")
    request = voice.prepare(speaker=speaker.name, speed=job.speed, sample_rate=job.sample_rate)
    if not isinstance(job.text, str):
        return voice.speak(live_document(job.text, job.input_format), request, live=True)
    document = parse_document(job.text, job.input_format)
    breaks = sum(each.pause or 0.0 for each in document.segments() if each.is_break)
    limits.check_duration(breaks)
    request.check_document(document)
    work = speaker.real_time_factor * len(job.text) / (_CHARACTERS_A_SECOND * job.speed)
    return voice.speak(document, request, live=work > _UNNOTICED_SECONDS)
