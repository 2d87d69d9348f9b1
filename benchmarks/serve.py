"""Measure `serve` on loopback beside Piper's own HTTP server, on Linux.

    python benchmarks/serve.py PIPER_ENVIRONMENT [--voice V] [--requests N] [--soak N]

PIPER_ENVIRONMENT is a virtual environment with `piper-tts[http]`. The servers take turns, and share
the machine's cores with the clients. Each request is one line of sentences.txt. It prints the
tables of docs/performance.md.
"""

import argparse
import contextlib
import http.client
import itertools
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import hf_hub_download

SENTENCES = Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines()
PIPER_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
FORMATS = ("mp3", "opus", "aac", "flac", "wav", "pcm")
CLIENTS, WAV_HEADER = 16, 44


class Answer(NamedTuple):
    """The seconds to the first byte of audio, and the size of the body."""

    first: float
    size: int


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen
    port: int
    path: str
    text_field: str

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def send(self, connection: http.client.HTTPConnection, text: str, format: str) -> None:
        # Piper ignores the format, and gives WAV.
        body = json.dumps({self.text_field: text, "response_format": format}).encode()
        connection.request("POST", self.path, body, {"Content-Type": "application/json"})

    def load(self, jobs: list[tuple[str, str]], clients: int) -> list[Answer | None]:
        """Send each text in its format from some clients at once. A failure gives None."""
        waiting, answers = iter(enumerate(jobs)), [None] * len(jobs)

        def client() -> None:
            with contextlib.closing(self.connect()) as connection:
                for index, job in waiting:
                    try:
                        answers[index] = self._timed(connection, *job)
                    except (OSError, http.client.HTTPException):
                        connection.close()

        with ThreadPoolExecutor(clients) as pool:
            for each in [pool.submit(client) for _ in range(clients)]:
                each.result()
        return answers

    def _timed(self, connection: http.client.HTTPConnection, text: str, format: str) -> Answer:
        started = time.perf_counter()
        self.send(connection, text, format)
        response = connection.getresponse()
        # A header does not count as audio. Only FLAC's, which is not timed, is longer than this.
        head = response.read(512)
        first = time.perf_counter() - started
        size = len(head) + len(response.read())
        if response.status != 200 or size <= len(head):
            raise http.client.HTTPException(response.status)
        return Answer(first, size)

    def durations(self, answers: list[Answer]) -> float:
        """Return the seconds of audio in WAV answers."""
        with contextlib.closing(self.connect()) as connection:
            self.send(connection, "Hello.", "wav")
            rate = int.from_bytes(connection.getresponse().read()[24:28], "little")
        return sum(answer.size - WAV_HEADER for answer in answers) / 2 / rate

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def started(command: list, path: str, text_field: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        command, env=os.environ | {"TENSORFLOW_TTS_TOKEN": ""}, **quiet
    ) as process:
        try:
            server = Server(process, port, path, text_field)
            while not all(server.load([(SENTENCES[0], "wav")], 1)):
                if process.poll() is not None:
                    raise SystemExit(f"This ended early. Run it to see why: {' '.join(command)}")
                time.sleep(0.2)
            yield server
        finally:
            process.terminate()


def texts(count: int) -> list[str]:
    return list(itertools.islice(itertools.cycle(SENTENCES), count))


def measure(server: Server, format: str, clients: int, count: int) -> dict[str, float]:
    # The other server's threads spin for a moment after their work.
    time.sleep(0.5)
    began, cpu = time.perf_counter(), server.cpu_seconds()
    answers = server.load([(text, format) for text in texts(count)], clients)
    seconds, cpu = time.perf_counter() - began, server.cpu_seconds() - cpu
    if not all(answers):
        raise SystemExit(f"{answers.count(None)} requests failed.")
    firsts = sorted(1000 * answer.first for answer in answers)
    return {
        "seconds": seconds,
        "audio": server.durations(answers) if format == "wav" else 0.0,
        "cpu": 1000 * cpu / count,
        "median": statistics.median(firsts),
        "high": firsts[int(0.95 * count)],
    }


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def compare(ours: Server, piper: Server, count: int, rounds: int) -> None:
    sides = {"Piper, WAV": (piper, "wav"), "Ours, WAV": (ours, "wav"), "Ours, MP3": (ours, "mp3")}
    first_byte = ("First byte, median ms", "First byte, 95th percentile")
    header("Server", "Clients", "Audio seconds a second", "Ratio", *first_byte, "CPU ms a request")
    for clients in (1, CLIENTS):
        runs: dict[str, list[dict[str, float]]] = {name: [] for name in sides}
        for _, (name, side) in itertools.product(range(rounds), sides.items()):
            runs[name].append(measure(*side, clients, count))
        speeds = []
        for name, own in runs.items():
            middle = {key: statistics.median(run[key] for run in own) for key in own[0]}
            # Our speech is the same in every format.
            speeds.append((middle["audio"] or runs["Ours, WAV"][0]["audio"]) / middle["seconds"])
            times = (f"{middle[key]:.0f}" for key in ("median", "high", "cpu"))
            row(name, clients, f"{speeds[-1]:.1f}", f"{speeds[-1] / speeds[0]:.2f}", *times)


def soak(server: Server, count: int, parts: int = 10) -> None:
    """Send requests in all formats. Each round of the sentences has them in other formats."""
    jobs = [
        (text, FORMATS[(index + index // len(SENTENCES)) % len(FORMATS)])
        for index, text in enumerate(texts(count))
    ]
    header("Requests so far", "Failures", "Resident memory, MB")
    failures = 0
    for start, end in itertools.pairwise(count * part // parts for part in range(parts + 1)):
        failures += server.load(jobs[start:end], CLIENTS).count(None)
        row(f"{end:,}", failures, f"{server.megabytes():.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("piper", type=Path, help="an environment that has piper-tts[http]")
    parser.add_argument("--voice", default="bundled")
    parser.add_argument("--requests", type=int, default=len(SENTENCES), help="in each round")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is their median")
    parser.add_argument("--soak", type=int, default=5000, help="requests in the test of memory")
    args = parser.parse_args()
    model, _ = (hf_hub_download("rhasspy/piper-voices", PIPER_VOICE + end) for end in ("", ".json"))
    ours_command = [sys.executable, "-m", "tensorflow_tts", "serve", "--voice", args.voice]
    piper_command = [args.piper / "bin/python", "-m", "piper.http_server", "--model", model]
    with started(ours_command, "/v1/audio/speech", "input") as ours:
        with started(piper_command, "/synthesize", "text") as piper:
            compare(ours, piper, args.requests, args.rounds)
        soak(ours, args.soak)


if __name__ == "__main__":
    main()
