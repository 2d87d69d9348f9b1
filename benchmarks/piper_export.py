"""Compare a voice's Piper export, as the real Piper speaks it, with the voice itself.

    python benchmarks/piper_export.py SENTENCES WORK --piper PYTHON --scorer COMMAND

PYTHON has `piper-tts` installed. COMMAND is run as `COMMAND SENTENCES FOLDER` on each folder of
WAV files, and prints their scores. A line of SENTENCES is one file, and the speakers take turns.
"""

import argparse
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from tensorflow_tts import Voice
from tensorflow_tts.export import export


def speak_in_piper(python: str, graph: Path, lines: list[str], speaker: int) -> list[bytes]:
    """Return a WAV file for each line, from Piper's own command."""
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-m", "piper", "-m", graph, "-s", str(speaker), "-d", folder]
        subprocess.run(command, input="\n".join(lines).encode(), check=True, capture_output=True)
        # It names each file after the clock.
        files = sorted(Path(folder).iterdir(), key=lambda path: int(path.stem))
        return [path.read_bytes() for path in files]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sentences", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the export and the audio")
    parser.add_argument("--piper", required=True, metavar="PYTHON")
    parser.add_argument("--scorer", required=True, metavar="COMMAND")
    parser.add_argument("--voice", default="bundled")
    args = parser.parse_args()

    lines, voice = args.sentences.read_text("utf-8").splitlines(), Voice.load(args.voice)
    graph = export(args.voice, args.work / "export", format="piper").models[0].path
    own, piper = folders = args.work / "own-audio", args.work / "piper-audio"
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    for index, speaker in enumerate(voice.speakers[: len(lines)]):
        numbers = range(index, len(lines), len(voice.speakers))
        files = speak_in_piper(args.piper, graph, [lines[number] for number in numbers], index)
        for number, content in zip(numbers, files, strict=True):
            (piper / f"{number:04}.wav").write_bytes(content)
            voice.synthesize(lines[number], speaker=speaker).save(own / f"{number:04}.wav")
    for folder in folders:
        print(f"{folder.name}:", flush=True)
        subprocess.run([*shlex.split(args.scorer), args.sentences, folder], check=True)


if __name__ == "__main__":
    main()
