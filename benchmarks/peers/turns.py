"""Sides that run in processes of their own, and take turns. The old side's Python is 3.8."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_MARK = "answer "
_FIRST_SECONDS = 0.2


@dataclass(frozen=True)
class Bench:
    """Each side's interpreter, the inputs, a folder to work in, and the models to measure."""

    pythons: dict[str, Path]
    corpus: Path
    kokoro_voices: Path
    scratch: Path
    models: list[str]


class Side:
    """A process that makes one task with a function of `side_<name>.py`, and runs it on request."""

    def __init__(self, bench: Bench, name: str, maker: str, *arguments: object) -> None:
        script = Path(__file__).resolve().with_name(f"side_{name}.py")
        self._started = time.perf_counter()
        # Elsewhere than the checkout, because the two projects share their import name.
        self._process = subprocess.Popen(
            [bench.pythons[name], script, maker, *map(str, arguments)],
            cwd=bench.scratch,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def warm_up(self, request: Any = None) -> float:
        """Run the task for the first time, and return the seconds since the process began."""
        self.ask(request, rest=0)
        return time.perf_counter() - self._started

    def ask(self, request: Any = None, rest: float = 0.1) -> dict[str, float]:
        """Run the task, and return its figures with its `seconds`."""
        print(json.dumps(request), file=self._process.stdin, flush=True)
        lines = []
        for line in self._process.stdout:
            if line.startswith(_MARK):
                # Idle threads spin for a while, which would slow the other side.
                time.sleep(rest)
                return json.loads(line[len(_MARK) :])
            lines.append(line)
        raise SystemExit(f"{self._process.args} failed:\n{''.join(lines[-20:])}")

    def peak_memory(self) -> float:
        """Return the most MB that the process has held."""
        return self._megabytes("VmHWM")

    def mapped_memory(self) -> float:
        """Return the MB of files, such as TensorFlow's libraries, that it holds now."""
        return self._megabytes("RssFile")

    def _megabytes(self, field: str) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6

    def close(self) -> None:
        self._process.communicate()


def serve(*makers: Any) -> None:
    """Be the other end of a `Side`. A task maps a request to a dict of figures."""
    task = {maker.__name__: maker for maker in makers}[sys.argv[1]](*sys.argv[2:])
    for line in sys.stdin:
        began = time.perf_counter()
        figures = task(json.loads(line))
        figures["seconds"] = time.perf_counter() - began
        print(f"\n{_MARK}{json.dumps(figures)}", flush=True)


def listen(chunks: Any) -> dict[str, float]:
    """Take the seconds of audio in each chunk as it comes, and time the first 200 ms."""
    began, audio, first = time.perf_counter(), 0.0, None
    for seconds in chunks:
        audio += seconds
        if first is None and audio >= _FIRST_SECONDS:
            first = time.perf_counter() - began
    return {"audio": audio, "first": first or time.perf_counter() - began}


def cores() -> int:
    return len(os.sched_getaffinity(0))


def total(answers: Any, name: str) -> float:
    return sum(answer[name] for answer in answers)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
