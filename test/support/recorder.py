"""Runs `record` in a thread, on a free port of the loopback interface."""

import contextlib
import queue
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from support.loopback import LoopbackClient
from tensorflow_tts.server import record


class Recorder(LoopbackClient):
    """A running `record`. `result` is a future of what it returns."""

    def __init__(self, address, result):
        self.address, self.port, self.result = address, urlsplit(address).port, result

    def state(self):
        return self.request("GET", "/state").data

    def send(self, number, audio, rate):
        """Send a take of the sentence with this index."""
        path = f"/takes/{self.state()['prompts'][number]['id']}?rate={rate}"
        return self.request("PUT", path, audio.astype("<f4").tobytes())


@contextlib.contextmanager
def recording(folder, port=0, **options):
    """Yield a `Recorder`, and finish it unless the test has."""
    started = queue.Queue()
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(record, folder, port=port, ready=started.put, **options)
        result.add_done_callback(lambda _: started.put(None))
        if (address := started.get()) is None:
            result.result()
        recorder = Recorder(address, result)
        try:
            yield recorder
        finally:
            if not result.done():
                with contextlib.suppress(ConnectionError):
                    recorder.request("PUT", "/finish", b"")
