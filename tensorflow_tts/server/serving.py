"""`serve`: where it listens, and who may use it there."""

import contextlib
import ipaddress
import logging
import os
import re
import socket
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.libraries import import_for
from tensorflow_tts.server.guards import LOOPBACK_NAMES

LOOPBACK, DEFAULT_PORT = "127.0.0.1", 8000
TOKEN_VARIABLE = "TENSORFLOW_TTS_TOKEN"
_LIBRARIES = ("anyio", "pydantic", "starlette", "uvicorn", "wyoming")
_SAFE_TOKEN_LENGTH = 16

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunningServer:
    """A server that has started.

    Attributes:
        url: The address of its page, such as `http://127.0.0.1:8000`.
        wyoming_url: Such as `tcp://127.0.0.1:10200`, or None.
        voices: The ids that a request can give as `voice`. The first is the default.
        needs_token: Whether HTTP requests need the token.
        stop: Call it from any thread. `serve` returns when the running requests have finished.
    """

    url: str
    wyoming_url: str | None
    voices: tuple[str, ...]
    needs_token: bool
    stop: Callable[[], None] = field(repr=False)

    def __str__(self) -> str:
        lines = [f"Page:       {self.url}/", f"OpenAI API: {self.url}/v1"]
        return "\n".join(lines + [f"Wyoming:    {self.wyoming_url}"] * bool(self.wyoming_url))


def serve(
    voices: PathLike | Iterable[PathLike] = (),
    *,
    host: str = LOOPBACK,
    port: int = DEFAULT_PORT,
    wyoming_port: int | None = None,
    wyoming_host: str | None = None,
    ready: Callable[[RunningServer], object] = print,
) -> None:
    """Speak over HTTP and Wyoming until a signal comes or `stop` is called.

    If `TENSORFLOW_TTS_TOKEN` is set, HTTP requests need that token.

    Args:
        voices: What `Voice.load` takes, or several of those. `NAME=` before one renames it. The
            first is the default. With none, it is the bundled voice.
        host: The address for HTTP. Any but a loopback address needs a token.
        port: The port for HTTP. With 0, a free one is chosen.
        wyoming_port: The port for Wyoming, which is otherwise off.
        wyoming_host: The address for Wyoming. It has no authentication, so it does not follow
            `host`, and is on loopback by default.
        ready: Called once requests are answered, in a thread of its own.

    Raises:
        InputError: A voice, an address or the token cannot be used.
    """
    token, address, wyoming_address = _token(), _resolve(host, port, "--"), None
    if not (address.is_loopback or token):
        raise SettingsError(
            f"--host {host} lets other computers in, so it needs a token. "
            f"Set {TOKEN_VARIABLE} to a long random string, and give clients that as their API key."
        )
    if token and not address.is_loopback and len(token) < _SAFE_TOKEN_LENGTH:
        _log.warning(f"{TOKEN_VARIABLE} is short enough to guess. Use a long random string.")
    if wyoming_port is not None:
        wyoming_address = _resolve(wyoming_host or LOOPBACK, wyoming_port, "--wyoming-")
        if not wyoming_address.is_loopback:
            _log.warning(
                f"Wyoming has no authentication: anyone who can reach {wyoming_host} at port "
                f"{wyoming_port} can use the voices."
            )
        elif not (address.is_loopback or wyoming_host):
            _log.info("Wyoming has no token, so it stays on loopback. --wyoming-host changes that.")
    elif wyoming_host:
        raise SettingsError("--wyoming-host needs a port too. Add --wyoming-port 10200.")
    for library in _LIBRARIES:
        # The default format needs `av` too, which the small install lacks.
        import_for("serve", library, " ".join(("av", *_LIBRARIES)))
    from tensorflow_tts.server.event_loop import SpeechServer
    from tensorflow_tts.server.voices import ServedVoices

    # DNS rebinding gains a site nothing where there is a token, so a proxy's name is fine there.
    names = None if token else tuple(dict.fromkeys((*LOOPBACK_NAMES, address.name, host.lower())))
    with contextlib.ExitStack() as stack:
        # A port that is taken is reported before the voices load, which can take a minute.
        http = stack.enter_context(_listen(address))
        wyoming = stack.enter_context(_listen(wyoming_address)) if wyoming_address else None
        loaded = ServedVoices(voices)
        server = SpeechServer(loaded, token, names)
        running = RunningServer(
            url=f"http://{_location(http)}",
            wyoming_url=f"tcp://{_location(wyoming)}" if wyoming else None,
            voices=tuple(speaker.id for speaker in loaded.speakers),
            needs_token=bool(token),
            stop=server.stop,
        )
        server.run_on(http, wyoming, lambda: ready(running))


def _token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch("[!-~]*", token):
        raise SettingsError(
            f"{TOKEN_VARIABLE} cannot be sent in a header. "
            "Use only ASCII letters, digits and punctuation, with no spaces."
        )
    return token or None


class _Address(NamedTuple):
    """Where to listen, and how the flags that chose it begin."""

    family: socket.AddressFamily
    place: tuple[Any, ...]
    flag: str

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.place[0]).is_loopback

    @property
    def name(self) -> str:
        return _bracketed(self.place[0])


def _resolve(host: str, port: int, flag: str) -> _Address:
    """Look a name up once, so that the address that is judged is the one that is bound."""
    if not 0 <= port < 2**16:
        raise SettingsError(f"{flag}port must be between 0 and 65535, not {port}.")
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise SettingsError(
            f"{flag}host {host!r:.80} is not an address. Give one such as {LOOPBACK}, with no port."
        ) from None
    family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
    return _Address(family, place, flag)


def _listen(address: _Address) -> socket.socket:
    # Asyncio turns Nagle's algorithm off only if the protocol is named. It would add 40 ms.
    listener = socket.socket(address.family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        # On Windows this option would let two servers share a port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
        listener.bind(address.place)
        listener.listen()
    except OSError as error:
        listener.close()
        raise SettingsError(
            f"Cannot listen on {address.name}:{address.place[1]}: {error.strerror}. "
            f"Choose another {address.flag}port or {address.flag}host."
        ) from None
    return listener


def _location(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"{_bracketed(host)}:{port}"


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
