"""The HTTP side of `serve`: its routes, and the checks that come before them."""

import hmac
from collections.abc import Collection
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from tensorflow_tts.server import limits
from tensorflow_tts.server.guards import refusal
from tensorflow_tts.server.limits import RequestError
from tensorflow_tts.server.openai_speech import SpeechEndpoint, error_response
from tensorflow_tts.server.page_files import page_files, read_page_file
from tensorflow_tts.server.speaking import SpeechWorkers
from tensorflow_tts.server.voices import ServedSpeaker, ServedVoices

_FILES = page_files("serve.html", "serve.css", "serve.js", "player.js", "transcript.js")
# These need no token: the page must load before it can ask for one.
_PUBLIC = {*_FILES, "/health"}


def http_app(
    voices: ServedVoices, workers: SpeechWorkers, token: str | None, names: Collection[str] | None
) -> ASGIApp:
    """Return the application. It answers to the host `names`, or with None to any."""

    async def page(request: Request) -> Response:
        content, kind = read_page_file(_FILES[request.scope["path"]])
        return Response(content, media_type=kind)

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok", "requests": workers.requests})

    async def list_voices(_: Request) -> Response:
        listed = list(map(_described, voices.speakers))
        return JSONResponse({"voices": listed, "max_characters": limits.MAX_CHARACTERS})

    async def list_models(_: Request) -> Response:
        fields = {"object": "model", "created": 0, "owned_by": "tensorflow-tts"}
        return JSONResponse({"object": "list", "data": [{"id": n} | fields for n in voices.models]})

    routes = [
        Route("/v1/audio/speech", SpeechEndpoint(voices, workers), methods=["POST"]),
        Route("/v1/audio/voices", list_voices),
        Route("/v1/models", list_models),
        Route("/health", health),
        *(Route(path, page) for path in _FILES),
    ]
    handlers = dict.fromkeys((RequestError, HTTPException), _answer_error)
    routed = Starlette(routes=routes, exception_handlers=handlers)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if reason := refusal(scope["method"], headers, names):
            error = RequestError(reason, "forbidden", HTTPStatus.FORBIDDEN)
        elif token and scope["path"] not in _PUBLIC and not _has_token(headers, token):
            message = "This server needs its token, as the API key: `Authorization: Bearer TOKEN`."
            error = RequestError(message, "invalid_api_key", HTTPStatus.UNAUTHORIZED)
        else:
            return await routed(scope, receive, send)
        await error_response(error)(scope, receive, send)

    return guarded


def _has_token(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    is_equal = hmac.compare_digest(given.strip().encode(), token.encode())
    return is_equal and scheme.lower() == "bearer"


def _described(speaker: ServedSpeaker) -> dict[str, object]:
    return {
        "id": speaker.id,
        "name": speaker.id,
        "model": speaker.model,
        "speaker": speaker.name,
        "language": speaker.language,
        "sample_rate": speaker.voice.sample_rate,
        "has_speed": speaker.has_speed,
    }


async def _answer_error(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestError):
        return error_response(error)
    assert isinstance(error, HTTPException)
    message = f"{error.detail}. For speech, POST to /v1/audio/speech: a base URL ends in /v1."
    response = error_response(RequestError(message, "unknown_url", error.status_code))
    response.headers.update(error.headers or {})
    return response
