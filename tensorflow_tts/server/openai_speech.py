"""OpenAI's `POST /v1/audio/speech`: its request, its two kinds of stream, and its errors."""

import asyncio
import base64
import contextlib
import json
import logging
from http import HTTPStatus
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, model_validator
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from tensorflow_tts.server import limits
from tensorflow_tts.server.limits import RequestError
from tensorflow_tts.server.speaking import (
    EncodedChunk,
    SpeechJob,
    SpeechWorkers,
    from_client,
    watched,
)
from tensorflow_tts.server.voices import ServedVoices
from tensorflow_tts.synthesis.request import MIN_RATE

OPENAI_RATE = 24_000
_MEDIA_TYPES = {
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "flac": "audio/flac",
    "wav": "audio/wav",
    "pcm": "audio/pcm",
}
_WORD_FIELDS = ("text", "start", "end", "source_start", "source_end")
_ERROR_HEADERS: dict[int, dict[str, str]] = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.REQUEST_TIMEOUT: {"Connection": "close"},
    HTTPStatus.TOO_MANY_REQUESTS: {"Retry-After": "1"},
}

_log = logging.getLogger(__name__)


class SpeechFields(BaseModel):
    """The body of a request. Other fields, such as `instructions`, are ignored."""

    input: str
    model: str | None = None
    voice: str | None = None
    response_format: Literal["mp3", "opus", "aac", "flac", "wav", "pcm"] = "mp3"
    speed: float = Field(1.0, ge=0.25, le=4.0)
    stream_format: Literal["audio", "sse"] = "audio"
    # OpenAI lacks this one.
    sample_rate: int = Field(OPENAI_RATE, ge=MIN_RATE, le=limits.MAX_SAMPLE_RATE)

    @model_validator(mode="before")
    @classmethod
    def _simplified(cls, body: Any) -> Any:
        """Take null as absent, and OpenAI's `{"id": NAME}` as a voice's name."""
        if not isinstance(body, dict):
            return body
        if isinstance(voice := body.get("voice"), dict):
            body["voice"] = voice.get("id", voice)
        return {name: value for name, value in body.items() if value is not None}


class SpeechEndpoint:
    """An ASGI application. It answers once there is audio, so that a fault gets its own status."""

    def __init__(self, voices: ServedVoices, workers: SpeechWorkers) -> None:
        self._voices, self._workers = voices, workers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # It is cancelled only when the server will wait no longer to stop.
        with contextlib.suppress(ClientDisconnect, asyncio.CancelledError):
            fields = _parse(await from_client(_body(Request(scope, receive))))
            job = SpeechJob(
                text=fields.input,
                speaker=self._voices.choose(fields.model, fields.voice),
                format=fields.response_format,
                sample_rate=fields.sample_rate,
                speed=fields.speed,
            )
            reply = _Reply(fields, send)
            try:
                await watched(self._workers.speak(job, reply.add), _until_closed(receive))
            except RequestError as error:
                if not reply.has_begun:
                    raise
                _log.warning(f"A response was cut off. {error}")
                await reply.fail(error)


class _Reply:
    """A streamed response: bare audio, or server-sent events that hold it."""

    def __init__(self, fields: SpeechFields, send: Send) -> None:
        self.has_begun, self._fields, self._send = False, fields, send
        self._is_events = fields.stream_format == "sse"

    async def add(self, chunk: EncodedChunk) -> None:
        if not self.has_begun:
            self.has_begun, audio = True, _MEDIA_TYPES[self._fields.response_format]
            kind = "text/event-stream" if self._is_events else audio
            # The second keeps nginx from holding the stream back.
            headers = [(b"content-type", kind.encode()), (b"x-accel-buffering", b"no")]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        await self._write(self._events(chunk) if self._is_events else chunk.data, chunk.is_last)

    async def fail(self, error: RequestError) -> None:
        """Leave the response unfinished, so that no client takes a part for the whole."""
        if self._is_events and error.status != HTTPStatus.REQUEST_TIMEOUT:
            with contextlib.suppress(RequestError):
                await from_client(self._write(_event("error", error=_described(error)), False))

    async def _write(self, body: bytes, is_last: bool) -> None:
        await self._send({"type": "http.response.body", "body": body, "more_body": not is_last})

    def _events(self, chunk: EncodedChunk) -> bytes:
        events = b""
        if chunk.data or chunk.words:
            words = [{name: getattr(word, name) for name in _WORD_FIELDS} for word in chunk.words]
            audio = base64.b64encode(chunk.data).decode()
            events += _event("speech.audio.delta", audio=audio, words=words)
        if chunk.is_last:
            size = len(self._fields.input)
            usage = {"input_tokens": size, "output_tokens": 0, "total_tokens": size}
            events += _event("speech.audio.done", usage=usage)
        return events


def error_response(error: RequestError) -> JSONResponse:
    """Return an error in OpenAI's shape."""
    headers = _ERROR_HEADERS.get(error.status)
    return JSONResponse({"error": _described(error)}, error.status, headers)


def _described(error: RequestError) -> dict[str, str | None]:
    kind = "server_error" if error.status >= 500 else "invalid_request_error"
    return {"message": str(error), "type": kind, "param": error.field, "code": error.code}


def _event(kind: str, **data: object) -> bytes:
    return f"data: {json.dumps({'type': kind, **data})}\n\n".encode()


async def _body(request: Request) -> bytes:
    limits.check_message_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for part in request.stream():
        body += part
        limits.check_message_size(len(body))
    return bytes(body)


def _parse(body: bytes) -> SpeechFields:
    try:
        # Windows PowerShell begins a UTF-8 file with a byte order mark.
        fields = SpeechFields.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["loc"]:
            name = str(fault["loc"][0])
            raise RequestError(f"{name}: {fault['msg']}.", field=name) from None
        advice = 'Send a JSON object in UTF-8, such as {"input": "Hello."}.'
        raise RequestError(f"The body cannot be read. {fault['msg']}. {advice}") from None
    limits.check_length(len(fields.input), limits.MAX_CHARACTERS)
    return fields


async def _until_closed(receive: Receive) -> None:
    """Raise once the client has left, or has been sent the whole response."""
    while (await receive())["type"] != "http.disconnect":
        pass
    raise ClientDisconnect
