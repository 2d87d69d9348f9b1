"""A mock of the Hugging Face hub on the loopback interface, and the check for the real one."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from tensorflow_tts.audio import recognition
from tensorflow_tts.importers.catalogue import PIPER_INDEX, PIPER_REPOSITORY
from tensorflow_tts.importers.hub_files import Repository


def unavailable(reason):
    """Skip a test whose download cannot be had. CI must have it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_hub():
    if reason := Repository(PIPER_REPOSITORY, PIPER_INDEX).offline:
        unavailable(f"the hub cannot be reached: {reason}")


def require_recognizers():
    if not recognition.is_installed():
        unavailable("the evaluate extra is absent")
    require_hub()


class MockHub(ThreadingHTTPServer):
    """Serves `files`, which are keyed by repository and path, and notes each download.

    Attributes:
        index: Piper's `voices.json`, which `add_piper` fills.
        garbled: For a path, how many of its next downloads arrive with wrong bytes.
        down: Whether connections are dropped without an answer.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files, self.index, self.garbled, self.downloads, self.down = {}, {}, {}, [], False
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add_piper(self, name, language, *, aliases=(), speakers=(), phonemes="espeak", path=None):
        """Publish a voice whose model is a few made-up bytes, and return that file's path."""
        code, dataset, quality = name.split("-")
        path = path or f"{code[:2]}/{code}/{dataset}/{quality}/{name}.onnx"
        config = {
            "phoneme_type": phonemes,
            "phoneme_id_map": {symbol: [number] for number, symbol in enumerate("_^$ ")},
            "espeak": {"voice": code[:2]},
            "audio": {"sample_rate": 16000},
        }
        files = {path: f"weights of {name}".encode(), f"{path}.json": json.dumps(config).encode()}
        self.files |= {(PIPER_REPOSITORY, path): data for path, data in files.items()}
        self.index[name] = {
            "language": {"code": code, "name_english": language},
            "speaker_id_map": {speaker: number for number, speaker in enumerate(speakers)},
            "aliases": list(aliases),
            "files": {
                path: {"size_bytes": len(data), "md5_digest": hashlib.md5(data).hexdigest()}
                for path, data in files.items()
            },
        }
        return path


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        if hub.down:
            return
        repository, _, rest = unquote(self.path[1:]).partition("/resolve/")
        path, index = rest.partition("/")[2], json.dumps(hub.index).encode()
        data = ({(PIPER_REPOSITORY, PIPER_INDEX): index} | hub.files).get((repository, path))
        if data is None:
            self.send_error(403)
            return
        self.send_response(200)
        self.send_header("X-Repo-Commit", hashlib.sha1(index).hexdigest())
        self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if self.command == "GET":
            hub.downloads.append(path)
            hub.garbled[path] = hub.garbled.get(path, 0) - 1
            self.wfile.write(data[::-1] if hub.garbled[path] >= 0 else data)

    do_GET = do_HEAD

    def log_message(self, *_):
        pass
