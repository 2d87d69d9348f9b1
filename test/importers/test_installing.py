"""The first use of `piper:NAME` and `kokoro`, and the cache, against a mock of the hub."""

import os
import shutil
import subprocess
import sys
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath

import pytest
import soundfile

from tensorflow_tts import InputError, RunError, Voice
from tensorflow_tts.cli.main import main
from tensorflow_tts.export import export
from tensorflow_tts.importers import catalogue, converting, installing
from tensorflow_tts.legacy import import_model
from tensorflow_tts.store.cache import RECORD, cache_folder, entry_path
from tensorflow_tts.store.locating import BUNDLED, expand_name, pretrained_name
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.store.voice import VoiceFolder

ANNA, WEIGHTS = "piper:de_DE-anna-low", b"weights of de_DE-anna-low"
MODEL = "de/de_DE/anna/low/de_DE-anna-low.onnx"
# Runs the command, and prints what it imported that a cached voice should not need.
REPORTING_IMPORTS = """
import sys
from tensorflow_tts.cli.main import main
assert main(sys.argv[1:]) == 0
print({"tensorflow", "huggingface_hub", "onnx", "tensorflow_tts.importers"} & set(sys.modules))
"""
STOPPING_HALFWAY = f"""
import sys
from tensorflow_tts.store.cache import preparing
with preparing("{ANNA}") as work:
    (work / "half").touch()
    print(flush=True)
    sys.stdin.read()
"""

pytestmark = pytest.mark.usefixtures("hub")


def use(name=ANNA):
    return expand_name(Path(name))


def entries():
    return [path.name for path in cache_folder().glob("*") if path.suffix != ".lock"]


def test_a_voice_is_fetched_once_and_then_speaks_with_no_heavy_import(hub, monkeypatch, capsys):
    def convert(name, onnx, speakers, folder):
        shutil.copytree(BUNDLED / "tflite", folder / "tflite")
        shutil.copytree(BUNDLED / "acoustic", folder / "end_to_end")

    monkeypatch.setattr(converting, "convert", convert)
    assert main(["say", "Hi.", "--voice", ANNA, "--show-tokens"]) == 0
    notices = capsys.readouterr().err
    assert f"{hub.address}/rhasspy/piper-voices/blob/main/de/de_DE/anna/low/MODEL_CARD" in notices
    assert "100%" in notices
    assert hub.downloads == ["voices.json", f"{MODEL}.json", MODEL]

    hub.down = True
    words = ["say", "Hi.", "--voice", "piper:de-anna-low", "-o", "a.wav"]
    done = subprocess.run(
        [sys.executable, "-c", REPORTING_IMPORTS, *words], capture_output=True, text=True
    )
    assert done.stdout.endswith("set()\n") and not done.stderr
    assert soundfile.read("a.wav")[0].std() > 0.01
    # This is how train, --like and --from find their model.
    for name in (ANNA, f"{ANNA}/end_to_end"):
        assert StoredModel.find(name).path == entry_path(ANNA) / "end_to_end"


def test_all_spellings_of_a_name_share_one_entry(conversions):
    assert use("piper:de-anna-low") == use()
    name = "piper:pt_PT-tugão-medium"
    assert use(unicodedata.normalize("NFD", name)) == use(name)
    assert len(conversions) == 2
    assert all(name.isascii() and ":" not in name for name in entries())


def test_a_name_is_read_alike_from_a_windows_path():
    for text in (ANNA, f"{ANNA}\\tflite"):
        assert pretrained_name(PureWindowsPath(text)) == ANNA
    assert pretrained_name(PureWindowsPath("C:\\voices\\kokoro")) is None


@pytest.mark.parametrize("wrong", ["de_DE-ana-low", "de", "anna", "DE_de-anna-low.onnx"])
def test_a_wrong_name_gets_a_suggestion(wrong):
    with pytest.raises(InputError, match=rf"Did you mean {ANNA}\?"):
        use(f"piper:{wrong}")


@pytest.mark.parametrize("name", ["piper:", "piper:../x", "piper:a/b", "piper:a\\b", "piper:.x"])
def test_a_name_that_is_a_path_is_refused_without_the_hub(name, hub):
    with pytest.raises(InputError, match="not a voice's name"):
        use(name)
    assert not hub.downloads


def test_paths_in_the_catalogue_cannot_leave_the_caches(hub, conversions, caplog):
    paths = ["../../x.onnx", "/x.onnx", "a\\..\\x.onnx", "C:x.onnx", "a/../x.onnx"]
    for number, path in enumerate(paths):
        hub.add_piper(f"en_US-bad{number}-low", "English", path=path)
    hub.index["../up"] = hub.index["de_DE-anna-low"]
    hub.index |= {"null": None, "empty": {"files": {}}}
    assert len(catalogue.PiperCatalogue().voices) == 2
    assert "en_US-bad0-low" in caplog.text
    assert (use() / "tflite" / "graph").read_bytes() == WEIGHTS


def test_a_folder_here_comes_before_the_name(hub):
    Path("kokoro").mkdir()
    with pytest.raises(InputError, match=r"not a voice.*To use the pretrained voice.*rename"):
        Voice.load("kokoro")
    assert use("kokoro/tflite") == Path("kokoro/tflite") and not hub.downloads


@pytest.mark.parametrize(
    ("module", "named"), [("tensorflow", "TensorFlow"), ("onnxruntime", "onnxruntime")]
)
def test_a_missing_package_is_named_before_any_download(module, named, hub, monkeypatch):
    monkeypatch.setattr(installing, "find_spec", lambda name: name != module)
    with pytest.raises(InputError, match=rf"needs {named}\..*\[pretrained\]"):
        use()
    assert not hub.downloads


def test_another_phoneme_type_is_refused_before_the_large_download(hub):
    path = hub.add_piper("zh_CN-li-medium", "Chinese", phonemes="pinyin")
    with pytest.raises(InputError, match="pinyin"):
        use("piper:zh_CN-li-medium")
    assert path not in hub.downloads and not entries()


def test_a_first_use_offline_says_so(hub):
    hub.down = True
    with pytest.raises(InputError, match="hub cannot be reached"):
        use()


def test_a_garbled_download_is_repeated_and_never_imported(hub, conversions):
    hub.garbled = {"voices.json": 1, MODEL: 2}
    with pytest.raises(InputError, match="checksum"):
        use()
    assert not conversions and not entries()
    hub.down = True
    with pytest.raises(InputError, match="is damaged, and the hub cannot be reached"):
        use()
    hub.down = False
    use()
    assert conversions == [WEIGHTS]


def test_a_damaged_entry_is_made_again_even_offline(hub, conversions, caplog):
    graph, record = use() / "tflite" / "graph", entry_path(ANNA) / RECORD
    hub.down = True
    # A new time alone, as after copying the cache, is no damage.
    os.utime(graph, (0, 0))
    assert use() and len(conversions) == 1
    damages = [
        graph.unlink,
        lambda: graph.write_bytes(WEIGHTS[:-1]),
        lambda: (graph.write_bytes(WEIGHTS[::-1]), os.utime(graph, (1, 1))),
        record.unlink,
        lambda: record.write_bytes(b"\xff: ["),
    ]
    for count, damage in enumerate(damages, 1):
        damage()
        use()
        assert graph.read_bytes() == WEIGHTS and caplog.text.count("made again") == count
    assert entries() == [entry_path(ANNA).name]


def test_two_waiters_take_over_from_a_killed_process_and_convert_once(conversions, caplog):
    caplog.set_level("INFO", "tensorflow_tts")
    command = [sys.executable, "-c", STOPPING_HALFWAY]
    with (
        ThreadPoolExecutor(2) as pool,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other,
    ):
        other.stdout.readline()
        waiters = [pool.submit(use) for _ in range(2)]
        while caplog.text.count("Waiting") < 2 and not any(each.done() for each in waiters):
            time.sleep(0.01)
        assert not conversions
        other.kill()
    assert [waiter.result() for waiter in waiters] == [entry_path(ANNA)] * 2
    assert conversions == [WEIGHTS] and entries() == [entry_path(ANNA).name]


def test_the_converters_refusal_reaches_the_user_and_leaves_no_entry():
    Path("onnx.py").write_text("raise SystemExit(9)")
    with pytest.raises(InputError, match=rf"{ANNA} cannot be converted\..*anna-low\.onnx"):
        use()
    assert not entries()


def test_a_converter_that_dies_is_reported(monkeypatch):
    died = subprocess.CompletedProcess([], -9, "", "")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: died)
    with pytest.raises(RunError, match=r"status -9.*memory"):
        use()


def test_a_cache_that_cannot_be_written_names_the_variable(monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("TENSORFLOW_TTS_CACHE", "file")
    with pytest.raises(InputError, match="Set TENSORFLOW_TTS_CACHE"):
        use()


def test_no_output_goes_into_the_cache(conversions):
    entry = use()
    for out in (Path(ANNA), Path(ANNA, "tflite"), entry, entry / "tflite", entry / "new"):
        with pytest.raises(InputError, match="stay unchanged"):
            export("bundled", out)
        with pytest.raises(InputError, match="stay unchanged"):
            import_model("voice.onnx", out)
        with pytest.raises(InputError, match=r"stay unchanged.*--from"):
            VoiceFolder(out).check([])
    # A voice of one's own may have this name, and looking into it downloads nothing.
    VoiceFolder(Path("kokoro")).check([])
    assert len(conversions) == 1 and not list(Path().iterdir())


def test_kokoro_is_installed_only_with_all_its_speakers(hub, conversions, monkeypatch):
    few = catalogue.KOKORO_SPEAKER_FILES[:3]
    monkeypatch.setattr(catalogue, "KOKORO_SPEAKER_FILES", few)
    files = {file.path: bytes([number]) * file.size for number, file in enumerate(few)}
    files |= {"tokenizer.json": b'{"model": {}}', "onnx/model.onnx": b"weights"}
    published = {(catalogue.KOKORO_REPOSITORY, path): data for path, data in files.items()}
    hub.files = {key: data for key, data in published.items() if key[1] != "voices/af_alloy.bin"}
    with pytest.raises(InputError, match=r"af_alloy\.bin.*403"):
        use("kokoro")
    assert "onnx/model.onnx" not in hub.downloads

    hub.files, hub.garbled = published, {"onnx/model.onnx": 1}
    assert (use("kokoro") / "speakers").read_text() == "af_alloy af_aoede af_heart"
    assert conversions == [b"weights"]
