"""Running HTTP and Wyoming in one event loop, from the first connection to the last."""

import asyncio
import logging
import socket
from collections.abc import Callable, Collection
from typing import Any

import uvicorn

from tensorflow_tts.server import limits
from tensorflow_tts.server.guards import SAFE_HEADERS
from tensorflow_tts.server.http_app import http_app
from tensorflow_tts.server.speaking import SpeechWorkers
from tensorflow_tts.server.voices import ServedVoices
from tensorflow_tts.server.wyoming_service import WyomingService

# Longer than clients and proxies keep a connection, so that it is they who close it.
_KEEP_ALIVE_SECONDS = 75


class SpeechServer(uvicorn.Server):
    """Uvicorn's server, whose handling of signals then covers Wyoming too.

    Args:
        names: The host names that HTTP answers to, or None for any.
    """

    def __init__(
        self, voices: ServedVoices, token: str | None, names: Collection[str] | None
    ) -> None:
        self._workers = SpeechWorkers()
        self._wyoming = WyomingService(voices, self._workers)
        self._wyoming_server: asyncio.Server | None = None
        config = uvicorn.Config(
            http_app(voices, self._workers, token, names),
            headers=list(SAFE_HEADERS.items()),
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=limits.SHUTDOWN_SECONDS,
            # Logging stays as the calling program has set it up, and gets no line for a request.
            log_config=None,
            log_level="error",
            access_log=False,
            lifespan="off",
            # Unlike the other parser, it limits the size of headers.
            http="h11",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        super().__init__(config)
        logging.getLogger("uvicorn.error").addFilter(_is_news)

    def stop(self) -> None:
        """Take no more requests, and let the running ones finish. Any thread may call this."""
        self.should_exit = True

    def run_on(
        self, http: socket.socket, wyoming: socket.socket | None, ready: Callable[[], object]
    ) -> None:
        """Serve until stopped. `ready` runs in a thread of its own, so that it can be a client."""
        self._wyoming_socket, self._ready = wyoming, ready
        try:
            self.run([http])
        finally:
            self._workers.close()
        if self._told.done() and not self._told.cancelled():
            self._told.result()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self._wyoming_socket:
            self._wyoming_server = await asyncio.start_server(
                self._wyoming.connected, sock=self._wyoming_socket, limit=limits.MAX_MESSAGE_BYTES
            )
        self._told = asyncio.ensure_future(asyncio.to_thread(self._ready))
        self._told.add_done_callback(self._stop_if_failed)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self._wyoming_server:
            self._wyoming_server.close()
        finishing = asyncio.ensure_future(self._wyoming.finish())
        await super().shutdown(sockets)
        # A second Ctrl-C sets `force_exit`.
        while not (finishing.done() or self.force_exit):
            await asyncio.sleep(0.1)

    def _stop_if_failed(self, told: asyncio.Future[Any]) -> None:
        if told.cancelled() or told.exception():
            self.stop()


def _is_news(record: logging.LogRecord) -> bool:
    """Whether to log a message of Uvicorn's. We break responses off on purpose, and say why."""
    return "without completing response" not in str(record.msg)
