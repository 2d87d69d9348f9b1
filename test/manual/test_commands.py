"""Each block of commands in the manual, run in a folder that holds what it takes for granted."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.corpora import SENTENCES, write_file
from support.manual import PAGES, ROOT, blocks

from tensorflow_tts import Voice
from tensorflow_tts.legacy import import_model
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store.locating import BUNDLED
from tensorflow_tts.trainers import train

ELSEWHERE = {
    "plain_tts|plain-tts": "test_extending.py builds this package",
    "python speak.py": "test_export.py runs this program",
    r"\.ci/run\b": "it is what runs this test",
    "make_voice.sh|benchmarks/peers": "it needs environments with the peers",
}
BLOCKS = [
    pytest.param(language, code, id=f"{page.relative_to(ROOT)}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(blocks(page))
    if language in ("sh", "python") and not re.search("|".join(ELSEWHERE), code)
]
# Training is cut to one step. `.ci/run` and `.ci/runtime` do the installs, and there is no speaker.
SHELL = r"""
set -euo pipefail
python() {
    case $1 in */train_*.py) set -- "$@" --steps 1;; esac
    "$PYTHON" "$@"
}
tensorflow-tts() {
    case $1 in train) set -- "$@" --steps 1;; make-voice) set -- "$@" --minutes 0.1;; esac
    "$PYTHON" -m tensorflow_tts "$@"
}
pip() {
    for extra in $(grep -oP '(?<=[[,])\w+' <<< "$*"); do grep -q "^$extra = " pyproject.toml; done
}
pytest() { "$PYTHON" -m pytest --version; }
tensorboard() { "$PYTHON" -m tensorboard.main --inspect "$@"; }
aplay() { test "$(wc -c)" -gt 1000; }
"""
# The place of the folder that a command writes.
MADE = r"(?:preprocess|make-voice|export|import|train \S+) \S+ (\S+)|train_\w+\.py dump (\S+)"


@pytest.fixture(scope="module")
def given(tmp_path_factory, shared):
    """What the manual's readers have, by the names that it uses."""
    folder, voice, old = tmp_path_factory.mktemp("given"), Voice.load(), shared / "legacy"
    recordings = folder / "recordings"
    (recordings / "wavs").mkdir(parents=True)
    for number, text in enumerate(SENTENCES[:6]):
        voice.synthesize(text).save(recordings / "wavs" / f"{number}.wav")
    rows = "".join(f"{number}|{text}|{text}\n" for number, text in enumerate(SENTENCES[:6]))
    write_file(recordings / "metadata.csv", rows)
    dump = preprocess(recordings, folder / "dump", overrides={"corpus.speaker": "female"}).path
    np.save(folder / "mel.npy", np.load(next(dump.glob("*/raw-feats/*"))))
    np.savez(folder / "speakers.npz", default=[1.0, 2.0, 3.0])
    np.save(folder / "someone.npy", [3.0, 2.0, 1.0])
    text = write_file(folder / "text.txt", "\n".join(SENTENCES[:2]))
    vocoder = train("mb-melgan-small", dump, folder / "vocoder", steps=0).path
    for name, weights in (("fastspeech2", "model-150000"), ("mb_melgan", "generator-940000")):
        run = shutil.copytree(old / "checkpoints" / name, folder / "exp" / name)
        write_file(run / "checkpoints" / f"{weights}.h5", (run / "model.h5").read_bytes())
    official = shared / "data" / "hifigan_lj_v2"
    return {
        **dict.fromkeys(["recordings", "held-out-recordings", "LJSpeech-1.1"], recordings),
        **dict.fromkeys(["book.txt", "lines.txt", "sentences.txt"], text),
        **dict.fromkeys(["my-voice", "app-voice"], BUNDLED),
        "runs/acoustic": BUNDLED / "acoustic",
        "runs/vocoder": vocoder,
        "clip.wav": recordings / "wavs" / "0.wav",
        **{
            name: folder / name
            for name in ("dump", "mel.npy", "speakers.npz", "someone.npy", "exp")
        },
        "acoustic": import_model(old / "checkpoints" / "fastspeech2", folder / "acoustic").path,
        "old-dump": old / "dump",
        **{f"{n}.v1.yaml": old / "full_size" / f"{n}.v1.yml" for n in ("fastspeech2", "hifigan")},
        **{name: official / name for name in ("generator_v2", "config.json")},
    }


@pytest.mark.slow
@pytest.mark.parametrize(("language", "code"), BLOCKS)
def test_a_block_runs(language, code, given, tmp_path):
    made = {"".join(found) for found in re.findall(MADE, code)} if language == "sh" else set()
    for name, source in given.items():
        if name not in made and re.search(rf"(?<![\w/.-]){re.escape(name)}(?![\w.-])", code):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / name)
    for name in ("examples", "preprocess", "pyproject.toml"):
        Path(tmp_path, name).symlink_to(ROOT / name)
    command = ["bash", "-c", SHELL + code] if language == "sh" else [sys.executable, "-c", code]
    environment = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
