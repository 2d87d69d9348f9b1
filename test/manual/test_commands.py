"""Every `sh` and `python` block of the manual, run in a folder with the files that it names."""

import functools
import re
import shutil

import av
import numpy as np
import pytest
from support.corpora import SENTENCES, write_file
from support.hub import require_hub, require_recognizers
from support.manual import PAGES, ROOT, blocks
from support.shell import run_block

from tensorflow_tts import Voice
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store.locating import BUNDLED

TESTED_ELSEWHERE = {
    "plain_tts|plain-tts": "test_extending.py builds this package",
    "tensorflow-tts record": "it waits for a browser, which test_record_page.py drives",
    "tensorflow-tts serve|:8000/v1": "it runs until stopped; test_serve_command.py runs it",
    "cd examples/web": "it runs until stopped; test_apps_web.py follows its steps",
    "python speak.py": "test_export.py runs this program",
    "make-voice memo": "test_segment.py runs it up to the training, which other blocks run",
    "make-voice .* --speaker": "test_make_voice.py runs it, and checks the voice",
    "--voice kokoro": "test_real_downloads.py runs it, with speaker files from npm",
    r"\.ci/run\b": "it is what runs this test",
    "make_voice.sh|benchmarks/peers": "it needs environments with the peers",
}
BLOCKS = [
    pytest.param(language, code, id=f"{page.relative_to(ROOT)}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(blocks(page))
    if language in ("sh", "python") and not re.search("|".join(TESTED_ELSEWHERE), code)
]
# The folders that a command creates, which must not be supplied.
OUTPUTS = (
    r"(?:preprocess|make-voice|export|import|train \S+) \S+ (\S+)",
    r"train_\w+\.py dump (\S+)",
    r"train_\w+\.py (dump) .*--corpus",
)


@pytest.fixture(scope="session")
def inputs(tmp_path_factory, shared):
    """For each file that the manual assumes, a function that makes it on first use."""
    folder = tmp_path_factory.mktemp("inputs")

    def array(name, values):
        np.save(folder / name, values)
        return folder / name

    def speakers():
        np.savez(folder / "speakers.npz", default=[1.0, 2.0, 3.0])
        return folder / "speakers.npz"

    @functools.cache
    def recordings():
        corpus, voice = folder / "recordings", Voice.load()
        (corpus / "wavs").mkdir(parents=True)
        for number, text in enumerate(SENTENCES[:6]):
            voice.synthesize(text).save(corpus / "wavs" / f"{number}.wav")
        rows = "".join(f"{number}|{text}|{text}\n" for number, text in enumerate(SENTENCES[:6]))
        write_file(corpus / "metadata.csv", rows)
        return corpus

    @functools.cache
    def dump():
        # The bundled acoustic model stands in for the reader's, and knows this speaker.
        overrides = {"corpus.speaker": "female"}
        return preprocess(recordings(), folder / "dump", overrides=overrides).path

    @functools.cache
    def vocoder_run():
        from tensorflow_tts.trainers import train

        return train("mb-melgan-small", dump(), folder / "vocoder", steps=0).path

    @functools.cache
    def old_runs():
        for name, weights in (("fastspeech2", "model-150000"), ("mb_melgan", "generator-940000")):
            run = shutil.copytree(shared / f"legacy/checkpoints/{name}", folder / "exp" / name)
            write_file(run / "checkpoints" / f"{weights}.h5", (run / "model.h5").read_bytes())
        return folder / "exp"

    @functools.cache
    def imported_model():
        from tensorflow_tts.legacy import import_model

        return import_model(shared / "legacy/checkpoints/fastspeech2", folder / "acoustic").path

    def text():
        return write_file(folder / "text.txt", "\n".join(SENTENCES[:2]))

    def memo():
        speech = Voice.load().synthesize(" ".join(SENTENCES[:4]))
        frame = av.AudioFrame.from_ndarray(speech.audio[None], "flt", "mono")
        frame.rate = speech.sample_rate
        with av.open(str(folder / "memo.m4a"), "w") as container:
            track = container.add_stream("aac", rate=frame.rate, layout="mono")
            container.mux(track.encode(frame) + track.encode())
        return folder / "memo.m4a"

    return {
        "memo.m4a": memo,
        "memo.txt": lambda: write_file(folder / "memo.txt", " ".join(SENTENCES[:4])),
        **dict.fromkeys(["recordings", "held-out-recordings", "LJSpeech-1.1"], recordings),
        **dict.fromkeys(["book.txt", "lines.txt", "sentences.txt"], text),
        **dict.fromkeys(["my-voice", "app-voice"], lambda: BUNDLED),
        "runs/acoustic": lambda: BUNDLED / "acoustic",
        "runs/vocoder": vocoder_run,
        "clip.wav": lambda: recordings() / "wavs" / "0.wav",
        "dump": dump,
        "mel.npy": lambda: array("mel.npy", np.load(next(dump().glob("*/raw-feats/*")))),
        "speakers.npz": speakers,
        "someone.npy": lambda: array("someone.npy", [3.0, 2.0, 1.0]),
        "exp": old_runs,
        "acoustic": imported_model,
        "old-dump": lambda: shared / "legacy/dump",
        "fastspeech2.v1.yaml": lambda: shared / "legacy/full_size/fastspeech2.v1.yml",
        "hifigan.v1.yaml": lambda: shared / "legacy/full_size/hifigan.v1.yml",
        "generator_v2": lambda: shared / "data/hifigan_lj_v2/generator_v2",
        "config.json": lambda: shared / "data/hifigan_lj_v2/config.json",
    }


def needs(code, name):
    """Tell whether a block reads the file or folder `name` without creating it."""
    code = code.replace("\\\n", " ")
    created = {found for pattern in OUTPUTS for found in re.findall(pattern, code)}
    return name not in created and re.search(rf"(?<![\w/.-]){re.escape(name)}(?![\w.-])", code)


@pytest.mark.slow
@pytest.mark.parametrize(("language", "code"), BLOCKS)
def test_a_block_runs(language, code, inputs, run_cache, tmp_path, monkeypatch):
    if "piper:" in code:
        require_hub()
    if "memo.m4a" in code:
        require_recognizers()
    for name, make in inputs.items():
        if needs(code, name):
            source = make()
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / name)
    for name in ("examples", "preprocess", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    if language == "sh":
        run_block(code, run_cache)
    else:
        exec(code, {"__name__": "__main__"})


def test_a_repeated_command_runs_again_only_on_other_input(tmp_path, monkeypatch, capsys):
    cache = tmp_path / "cache"
    cache.mkdir()
    ran, audio = [], []
    for number, text in enumerate(["Hello.", "Hello.", "Goodbye."]):
        monkeypatch.chdir(write_file(tmp_path / str(number) / "book.txt", text).parent)
        run_block("tensorflow-tts say --file book.txt \\\n  -o 'a b.wav'  # A comment.", cache)
        ran.append("Wrote" in capsys.readouterr().out)
        audio.append((tmp_path / str(number) / "a b.wav").read_bytes())
    assert ran == [True, False, True]
    assert audio[0] == audio[1] != audio[2]


@pytest.mark.parametrize(
    "line",
    [
        "tensorflow-tts check absent",
        "python examples/vocoder_alone/resynthesize.py absent clip.wav --out-dir out",
        "false | cat",
    ],
)
def test_a_failing_line_fails_its_block(line, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError):
        run_block(f"{line}\ntrue", tmp_path)
