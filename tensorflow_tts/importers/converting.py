"""Importing and exporting a downloaded voice in a process of its own.

TensorFlow never gives its memory back, and a program that only speaks should not carry it.
"""

import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

from tensorflow_tts.core.console import run_command
from tensorflow_tts.core.errors import RunError, StoredError

_INVALID_INPUT = 2


def convert(name: str, onnx: Path, speakers: Path | None, folder: Path) -> None:
    """Write a voice folder from an ONNX file. `name` is for messages."""
    paths = [str(path.absolute()) for path in (folder, onnx, speakers) if path]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(str(Path(path).absolute()) for path in sys.path),
        "PYTHONIOENCODING": "utf-8",
        # A GPU would be taken from other work, and rounds too coarsely for the self-checks.
        "CUDA_VISIBLE_DEVICES": "-1",
    }
    # In the user's own folder, a file such as onnx.py would be imported in place of the library.
    done = subprocess.run(
        [sys.executable, "-m", __name__, str(os.getpid()), *paths],
        cwd=folder.parent,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode == 0:
        return
    _, *messages = re.split("^error: ", done.stderr.strip(), flags=re.MULTILINE)
    if not messages:
        last_line = done.stderr.strip().rpartition("\n")[2][:300] or "no message"
        raise RunError(
            f"Converting {name} stopped with status {done.returncode} ({last_line}). "
            "If memory ran out, close other programs and try again."
        )
    error = StoredError if done.returncode == _INVALID_INPUT else RunError
    raise error(f"{name} cannot be converted. {messages[-1]}")


def _write_voice(folder: Path, onnx: Path, speakers: Path | None = None) -> None:
    from tensorflow_tts.export import export
    from tensorflow_tts.legacy import import_model

    import_model(onnx, folder / "end_to_end", voices=speakers)
    export(folder / "end_to_end", folder / "tflite")


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    # On Windows the parent may be a launcher, and its id does not change when it ends.
    if sys.platform != "win32":
        threading.Thread(target=_exit_with_parent, args=(int(sys.argv[1]),), daemon=True).start()
    sys.exit(run_command(lambda: _write_voice(*map(Path, sys.argv[2:])), notices=False))
