"""`tensorflow-tts serve`."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tensorflow_tts.server.serving import RunningServer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "--voice",
        action="append",
        dest="voices",
        metavar="[NAME=]V",
        help="a voice to load; repeat it for more. The first is the default (default: bundled)",
    )
    add("--host", metavar="H", help="the address for HTTP (default: 127.0.0.1)")
    add("--port", type=int, metavar="N", help="its port, or 0 for any free one (default: 8000)")
    add("--wyoming-port", type=int, metavar="N", help="also answer Home Assistant on this port")
    add(
        "--wyoming-host",
        metavar="H",
        help="the address for Wyoming, which has no authentication (default: 127.0.0.1)",
    )
    parser.epilog = (
        "If TENSORFLOW_TTS_TOKEN is set, HTTP requests need that token as their API key. "
        "It must be set for any --host but a loopback address."
    )


def run(args: argparse.Namespace) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    from tensorflow_tts.server.serving import serve

    names = ("voices", "host", "port", "wyoming_port", "wyoming_host")
    serve(**{name: vars(args)[name] for name in names if vars(args)[name] is not None}, ready=_show)


def _show(server: "RunningServer") -> None:
    from tensorflow_tts.core.errors import listing

    print(f"{server}\nVoices:     {listing(server.voices, 8)}")
    if server.needs_token:
        print("HTTP requests need the token in TENSORFLOW_TTS_TOKEN.")
    print("To stop, press Ctrl-C.", flush=True)
