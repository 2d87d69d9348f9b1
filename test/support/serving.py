"""Runs `serve` in a thread on loopback, with voices in plain NumPy that a test can hold up."""

import contextlib
import json
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest import mock
from urllib.parse import urlsplit

import numpy as np

from support.backends import HoldVocoder, IdAcoustic
from support.loopback import LoopbackClient
from tensorflow_tts import Voice
from tensorflow_tts.audio.encoding import to_pcm16
from tensorflow_tts.server import serve
from tensorflow_tts.store.export import Tensor

SPEECH = "/v1/audio/speech"


class SpeakerAcoustic(IdAcoustic):
    """Each speaker is quieter than the last. While `gate` is closed, every call waits."""

    def __init__(self, frontend="english", language="en", speakers=("ann", "bob"), frames=4):
        super().__init__(frontend)
        known = self.info.vocabulary
        known = replace(known, text=replace(known.text, language=language), speakers=speakers)
        inputs = {**self.info.inputs, "speaker": Tensor("int32", (1,))}
        self.info = replace(self.info, name="/secret/model", inputs=inputs, vocabulary=known)
        self.frames, self.gate = frames, threading.Event()
        self.gate.set()

    def __call__(self, ids, speaker, speed=(1.0,)):
        outputs = super().__call__(ids, np.multiply(speed, 4 / self.frames))
        assert self.gate.wait(60)
        return outputs | {"mel": outputs["mel"] / (2 + speaker[0])}


def spoken(acoustic, text, **options):
    """Return the 16-bit samples that `Voice` gives without a server."""
    return to_pcm16(Voice(acoustic, HoldVocoder()).synthesize(text, **options).audio).tobytes()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


class Served(LoopbackClient):
    """The addresses of a running server, and plain requests to it."""

    def __init__(self, url, wyoming_url=None, stop=None, result=None):
        self.url, self.wyoming_url, self.stop, self.result = url, wyoming_url, stop, result
        self.port = urlsplit(url).port

    def say(self, text, headers=None, **fields):
        body = json.dumps({"input": text, "response_format": "pcm", **fields})
        return self.request("POST", SPEECH, body, headers)

    def begin(self, text, **fields):
        """Send a request, and return its connection without reading from it."""
        connection = self.connect()
        body = json.dumps({"input": text, "response_format": "pcm", **fields})
        connection.request("POST", SPEECH, body)
        return connection

    def requests(self):
        return self.request("GET", "/health").data["requests"]

    def client(self, key="unused"):
        import openai

        return openai.OpenAI(base_url=f"{self.url}/v1", api_key=key, max_retries=0)


@contextlib.contextmanager
def serving(acoustics=None, token="", **options):
    """Yield a `Served`. `acoustics` has back ends by name; without it, real voices are loaded."""
    started = queue.Queue()
    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(1))
        with contextlib.ExitStack() as patches:
            patches.enter_context(mock.patch.dict("os.environ", TENSORFLOW_TTS_TOKEN=token))
            if acoustics:
                options["voices"] = list(acoustics)
                loaders = {
                    "find_voice": lambda name, _: (acoustics[name], HoldVocoder()),
                    "open_models": lambda *backends: backends,
                }
                patches.enter_context(
                    mock.patch.multiple("tensorflow_tts.server.voices", **loaders)
                )
            result = pool.submit(serve, port=0, wyoming_port=0, ready=started.put, **options)
            result.add_done_callback(lambda _: started.put(None))
            running = started.get() or result.result()
        for acoustic in (acoustics or {}).values():
            acoustic.calls.clear()
            stack.callback(acoustic.gate.set)
        stack.callback(running.stop)
        yield Served(running.url, running.wyoming_url, running.stop, result)
    result.result()
