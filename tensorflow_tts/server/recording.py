"""`record`: a page on loopback that records a corpus, one sentence at a time.

The server is the standard library's, so that someone's first command needs no extra.
"""

import contextlib
import functools
import json
import os
import socketserver
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import numpy as np

from tensorflow_tts.core.errors import InputError, SettingsError
from tensorflow_tts.core.files import PathLike, claimed, remove_partials
from tensorflow_tts.server.guards import SAFE_HEADERS, refusal
from tensorflow_tts.server.page_files import page_files, read_page_file
from tensorflow_tts.server.prompts import read_prompts
from tensorflow_tts.server.takes import MAX_SECONDS, Takes, check_folder

DEFAULT_PORT = 8765

_FILES = page_files("record.html", "record.css", "record.js", "microphone.js", "capture.js")
_LOWEST_RATE, _HIGHEST_RATE = 8000, 384_000
_MAX_NAME_BYTES = 1000


@dataclass(frozen=True)
class RecordedCorpus:
    """A folder of recordings, with its number of clips and its seconds of speech."""

    path: Path
    clips: int
    seconds: float


def record(
    corpus: PathLike,
    *,
    prompts: PathLike | None = None,
    port: int = DEFAULT_PORT,
    encoding: str | None = None,
    ready: Callable[[str], object] = print,
) -> RecordedCorpus:
    """Serve the recording page until the speaker presses Finish. Each take is saved at once.

    Args:
        corpus: A new or empty folder, or one from an earlier call, which is continued.
        prompts: A text file with a sentence on each line. The default is our English script.
        port: The port on 127.0.0.1. With 0, a free one is chosen.
        encoding: The encoding of `prompts`. By default it is detected.
        ready: Called with the page's address once it can be opened.

    Raises:
        InputError: The folder, the prompts or the port cannot be used.
    """
    if not 0 <= port < 2**16:
        raise SettingsError(f"--port must be between 0 and 65535, not {port}.")
    folder = Path(corpus)
    sentences = read_prompts(None if prompts is None else Path(prompts), encoding)
    check_folder(folder)
    with claimed(folder):
        remove_partials(folder)
        takes = Takes(folder, sentences)
        try:
            server = _RecordingServer(("127.0.0.1", port), functools.partial(_PageHandler, takes))
        except OSError as error:
            raise SettingsError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
            ) from None
        with server:
            ready(f"http://127.0.0.1:{server.server_address[1]}/")
            server.serve_forever(poll_interval=0.1)
    return RecordedCorpus(folder, len(takes.seconds), sum(takes.seconds.values()))


class _RecordingServer(socketserver.ThreadingTCPServer):
    # Browsers open spare connections, which must not keep the command from ending.
    daemon_threads = True
    # On Windows this option would let two servers share a port.
    allow_reuse_address = os.name != "nt"


class _PageHandler(BaseHTTPRequestHandler):
    """Answers one request. Every write is a PUT, which no form on another site can send."""

    timeout = 60

    def __init__(self, takes: Takes, *args: Any) -> None:
        self._takes = takes
        with contextlib.suppress(ConnectionError):
            super().__init__(*args)

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_PUT(self) -> None:
        self._answer(self._put)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal free of a line for each request."""

    def _answer(self, route: Callable[[str], None]) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        if reason := refusal(self.command, headers):
            return self._send_json({"error": reason}, HTTPStatus.FORBIDDEN)
        try:
            route(urlsplit(self.path).path)
        except InputError as error:
            self._send_json({"error": str(error)}, HTTPStatus.BAD_REQUEST)
        except OSError as error:
            message = f"Cannot use {self._takes.folder}: {error.strerror}. Check the free space."
            self._send_json({"error": message}, HTTPStatus.INTERNAL_SERVER_ERROR)

    def _get(self, path: str) -> None:
        name = path.removeprefix("/takes/")
        if path in _FILES:
            self._send(*read_page_file(_FILES[path]))
        elif path == "/state":
            self._send_json(self._takes.state())
        elif name in self._takes.seconds:
            self._send(self._takes.path(name).read_bytes(), "audio/wav")
        else:
            self._not_found()

    def _put(self, path: str) -> None:
        name = path.removeprefix("/takes/")
        if path == "/consent":
            self._takes.consent(self._body(_MAX_NAME_BYTES).decode("utf-8", "replace"))
            self._send_json({})
        elif path == "/finish":
            self._send_json({})
            self.server.shutdown()
        elif name in self._takes.prompts:
            self._send_json(self._takes.save(name, *self._samples()))
        else:
            self._not_found()

    def _samples(self) -> tuple[np.ndarray, int]:
        """Read a body of little-endian float32 samples, whose rate is in the query."""
        rate = _whole_number(parse_qs(urlsplit(self.path).query).get("rate", [""])[0])
        if not _LOWEST_RATE <= rate <= _HIGHEST_RATE:
            raise InputError(f"The sample rate must be {_LOWEST_RATE} to {_HIGHEST_RATE} Hz.")
        body = self._body(round(4 * rate * MAX_SECONDS))
        return np.frombuffer(body, "<f4", len(body) // 4), rate

    def _body(self, limit: int) -> bytes:
        size = _whole_number(self.headers.get("Content-Length", ""))
        if not 0 <= size <= limit:
            raise InputError(f"The request must state its length, of at most {limit:,} bytes.")
        if len(body := self.rfile.read(size)) < size:
            raise InputError("The request was cut short. Send it again.")
        return body

    def _not_found(self) -> None:
        self._send_json({"error": "That is not here. Reload the page."}, HTTPStatus.NOT_FOUND)

    def _send_json(self, data: object, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(json.dumps(data).encode(), "application/json", status)

    def _send(self, content: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        own = {"Content-Type": kind, "Content-Length": str(len(content))}
        for name, value in (SAFE_HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


def _whole_number(text: str) -> int:
    """Return the number that a header or a query gives, or -1 if it gives none."""
    return int(text) if text.isdecimal() and len(text) < 20 else -1
