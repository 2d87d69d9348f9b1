"""Runs the manual's shell blocks, with our own commands in this process.

A new process would import TensorFlow again for every line.
"""

import contextlib
import hashlib
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from tensorflow_tts.cli.main import main

# Stand-ins for the other programs. `.ci/run` and `.ci/runtime` test the real installs.
_PRELUDE = r"""
set -euo pipefail
python() { "$PYTHON" "$@"; }
tensorflow-tts() { "$PYTHON" -m tensorflow_tts "$@"; }
pip() {
    for extra in $(grep -oP '(?<=[[,])\w+' <<< "$*"); do grep -q "^$extra = " pyproject.toml; done
}
pytest() { "$PYTHON" -m pytest --version; }
tensorboard() { "$PYTHON" -m tensorboard.main --inspect "$@"; }
aplay() { test "$(wc -c)" -gt 1000; }
"""
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*\"""")


def run_block(code, cache):
    """Run a block in the working directory. Training is cut to one step, or a few seconds.

    Args:
        code: Shell commands, one on each line.
        cache: A folder in which our commands keep their results. Several pages show the same
            command, which then runs only once for the same input files.
    """
    for line in code.replace("\\\n", " ").splitlines():
        has_operator = re.search("[|&;<>]", _QUOTED.sub("", line))
        if line.startswith(("tensorflow-tts ", "python examples/")) and not has_operator:
            words = _bash(rf"printf '%s\0' {line}").split("\0")[:-1]
            _run_once(_shortened(words), cache)
        else:
            _bash(line)


def _bash(line):
    environment = os.environ | {"PYTHON": sys.executable}
    command = ["bash", "-c", _PRELUDE + line]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{line}\n{done.stderr[-2000:]}"
    return done.stdout


def _shortened(words):
    if words[1] == "make-voice":
        if "--minutes" in words:
            position = words.index("--minutes")
            words = words[:position] + words[position + 2 :]
        return [*words, "--minutes", "0.1"]
    if words[1] == "train" or Path(words[1]).name.startswith("train_"):
        return [*words, "--steps", "1"]
    return words


def _run_once(words, cache):
    stored = cache / _checksum(words)
    if stored.exists():
        shutil.copytree(stored, Path(), dirs_exist_ok=True)
        return
    before = _modification_times()
    assert _run(words) == 0, words
    staged = Path(tempfile.mkdtemp(dir=cache))
    for path, _ in _modification_times().items() - before.items():
        (staged / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, staged / path)
    # The other worker may have stored the same result in the meantime.
    with contextlib.suppress(OSError):
        staged.rename(stored)


def _run(words):
    if words[0] == "tensorflow-tts":
        return main(words[1:])
    with mock.patch("sys.argv", words[1:]), mock.patch("sys.path", list(sys.path)):
        try:
            runpy.run_path(words[1], run_name="__main__")
        except SystemExit as stop:
            return stop.code
    return 0


def _checksum(words):
    """Identify a command by its words and by the contents of the files that they name."""
    digest = hashlib.sha256(repr(words).encode())
    for path in sorted(_files()):
        if any(path.parts[0] in word for word in words):
            digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


def _modification_times():
    return {path: path.stat().st_mtime_ns for path in _files()}


def _files():
    """List the files below the working directory, but not in folders that link to the checkout."""
    return [Path(folder, name) for folder, _, names in os.walk(".") for name in names]
