"""Importing Kokoro: the files beside it, and the real model against its ONNX file."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from support.hub import require_hub

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.importers.catalogue import KOKORO_REPOSITORY
from tensorflow_tts.importers.kokoro import agreement, read_kokoro
from tensorflow_tts.importers.kokoro_files import read_styles, read_symbols
from tensorflow_tts.importers.onnx_file import OnnxGraph
from tensorflow_tts.legacy import import_model
from tensorflow_tts.modeling.folder import load_model

TOKENIZER = json.dumps({"model": {"vocab": {"$": 0, " ": 16, "ə": 83}}}, ensure_ascii=False)


@pytest.fixture
def voices(tmp_path):
    folder = tmp_path / "voices"
    folder.mkdir()
    for seed, name in enumerate(("bm_george", "af_heart", "af_bella")):
        styles = np.random.default_rng(seed).normal(0, 0.1, (510, 256))
        styles.astype("<f4").tofile(folder / f"{name}.bin")
    return folder


def test_the_default_speaker_comes_first_and_other_files_are_ignored(voices):
    (voices / "._af_heart.bin").write_bytes(b"macOS")
    (voices / "README.md").write_text("Voices")
    styles = read_styles(voices)
    assert list(styles) == ["af_heart", "af_bella", "bm_george"]
    assert styles["af_bella"].tobytes() == (voices / "af_bella.bin").read_bytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"version https://git-lfs", "522240 bytes"), (b"\xff" * 522240, "not finite")],
    ids=["short", "not finite"],
)
def test_a_damaged_speaker_is_named(voices, content, message):
    (voices / "af_bella.bin").write_bytes(content)
    with pytest.raises(InputError, match=f"af_bella.bin.*{message}"):
        read_styles(voices)


def test_missing_speakers_say_what_to_give(tmp_path):
    for folder in (None, tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match="Give --voices"):
            read_styles(folder)


@pytest.mark.parametrize("place", ["onnx/tokenizer.json", "tokenizer.json"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_tokenizer_is_found_beside_the_model_or_above(place, encoding, tmp_path):
    model = tmp_path / "onnx" / "model.onnx"
    model.parent.mkdir()
    with pytest.raises(InputError, match=r"no tokenizer\.json beside or above"):
        read_symbols(model, None)
    (tmp_path / place).write_text(TOKENIZER, encoding)
    symbols = read_symbols(model, None)
    assert (len(symbols), symbols[0], symbols[16], symbols[83]) == (178, "<pad>", "<space>", "ə")


@pytest.mark.parametrize("text", ["{", "[]", '{"model_type": "x"}', '{"model": {"vocab": [1]}}'])
def test_another_json_file_is_not_taken_for_the_tokenizer(text, tmp_path):
    (tmp_path / "config.json").write_text(text)
    with pytest.raises(InputError, match=r"config\.json is not a tokenizer"):
        read_symbols(tmp_path / "model.onnx", tmp_path / "config.json")


def test_a_graph_with_other_weights_is_refused(voices, tmp_path):
    (tmp_path / "tokenizer.json").write_text(TOKENIZER, "utf-8")
    graph = OnnxGraph(tmp_path / "model_quantized.onnx", ("input_ids", "style", "speed"), (), {})
    with pytest.raises(InputError, match=r"not the float32 Kokoro.*Give onnx/model\.onnx"):
        read_kokoro(graph, None, voices)


@pytest.mark.slow
def test_the_real_model_agrees_with_its_file_at_every_stage(voices, tmp_path):
    require_hub()
    hf_hub_download(KOKORO_REPOSITORY, "tokenizer.json")
    path = hf_hub_download(KOKORO_REPOSITORY, "onnx/model.onnx")
    model = load_model(import_model(path, tmp_path / "model", voices=voices).path)
    shutil.rmtree(tmp_path / "model")

    assert model.spec.speakers[0] == "af_heart" and len(model.spec.symbols) == 178
    ids = np.int32([[0, 50, 83, 54, 156, 31, 3, 16, 65, 156, 87, 123, 54, 46, 4, 0]])
    decibels = agreement(model, Path(path), ids)
    assert decibels.pop("frames") == np.inf and decibels.pop("audio") > 60
    assert len(decibels) == 3 and min(decibels.values()) > 100
