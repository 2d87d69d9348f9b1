"""Imported Piper voices against their ONNX files, in ONNX Runtime."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from support.marks import absent
from support.voices import built_once

from tensorflow_tts import InputError, Voice
from tensorflow_tts.export import export
from tensorflow_tts.importers.onnx_file import read_onnx
from tensorflow_tts.importers.piper import read_piper
from tensorflow_tts.layers.randomness import portable_normal
from tensorflow_tts.legacy import import_model
from tensorflow_tts.synthesis.backend import run_one
from tensorflow_tts.synthesis.loading import find_voice, open_models

pytestmark = pytest.mark.slow

PUBLISHED = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
# "Hello, world." as Piper numbers it.
SYMBOLS = (20, 59, 24, 120, 59, 100, 8, 3, 35, 120, 62, 122, 24, 17, 10)
IDS = np.array([1, 0, *(each for symbol in SYMBOLS for each in (symbol, 0)), 2])


def voice_file(name):
    if name in PUBLISHED:
        from huggingface_hub import hf_hub_download

        path = f"en/{name.replace('-', '/')}/{name}.onnx"
        try:
            files = [hf_hub_download("rhasspy/piper-voices", path + end) for end in ("", ".json")]
        except OSError as error:
            absent(f"{name} cannot be downloaded: {error}")
        return Path(files[0])
    if "PIPER_PACKAGES" not in os.environ:
        absent("set PIPER_PACKAGES to the folder of `pip install --no-deps --target F piper-tts`")

    def build(folder):
        folder.mkdir()
        command = [sys.executable, Path(__file__).parents[1] / "support/random_piper.py", folder]
        environment = os.environ | {"PYTHONPATH": os.environ["PIPER_PACKAGES"]}
        subprocess.run(command, env=environment, check=True)

    return built_once("random-piper", build) / f"{name}.onnx"


def with_given_noise(path):
    """Return a session in which the two random nodes read inputs, and that also gives frames."""
    model = onnx.load(path)
    nodes = [node for node in model.graph.node if node.op_type == "RandomNormalLike"]
    for node, name in zip(nodes, ("duration_draw", "latent_draw"), strict=True):
        # Only as much of the input is taken as the node would have drawn.
        shape = onnx.helper.make_node("Shape", node.input, [f"{name}_shape"])
        ends = [name, "origin", f"{name}_shape"]
        node.CopyFrom(onnx.helper.make_node("Slice", ends, node.output))
        model.graph.node.append(shape)
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, 1, [1, None, None]))
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(3, np.int64), "origin"))
    (ceiling,) = (node for node in model.graph.node if node.op_type == "Ceil")
    model.graph.output.append(onnx.ValueInfoProto(name=ceiling.output[0]))
    return onnxruntime.InferenceSession(model.SerializeToString())


@pytest.mark.parametrize("name", [*PUBLISHED, "x_low", "speakers"])
def test_keras_and_tflite_give_the_files_frames_and_audio(name, tmp_path):
    path = voice_file(name)
    model = import_model(path, tmp_path / "model").path
    exported = export(model, tmp_path / "export").path
    session, seed, speaker = with_given_noise(path), 5, 2 * (name == "speakers")
    inputs = {
        "input": IDS[None],
        "input_lengths": np.array([len(IDS)]),
        "duration_draw": np.swapaxes(portable_normal(np.int32([seed + 1]), len(IDS), 2), 1, 2),
        **({"sid": np.array([speaker])} if speaker else {}),
    }
    for folder in (model, exported):
        encoder, decoder = open_models(*find_voice(folder))
        channels = decoder.info.inputs["latent"].shape[-1]
        inputs["latent_draw"] = np.swapaxes(portable_normal(np.int32([seed]), 900, channels), 1, 2)
        for noise, duration_noise in ((0, 0), (0.667, 0.8)):
            scales = np.float32([noise, 1 if name in PUBLISHED else 1.2, duration_noise])
            audio, frames = session.run(None, inputs | {"scales": scales})
            controls = {"speed": 1, "noise": noise, "duration_noise": duration_noise}
            encoded = run_one(encoder, {"ids": IDS, "speaker": speaker, "seed": seed, **controls})

            assert encoded["durations"].tolist() == frames.ravel().tolist()
            assert audio.std() > 0.01
            np.testing.assert_allclose(run_one(decoder, encoded)["audio"], audio.ravel(), atol=1e-3)

    voice, text = Voice.load(exported), "Hello, world, and everyone who lives in it."
    chunks = [chunk.audio for chunk in voice.stream(text)]
    assert len(chunks) > 1 and voice.speakers[-1] == ("eva" if speaker else "default")
    np.testing.assert_allclose(np.concatenate(chunks), voice.synthesize(text).audio, atol=1e-4)


def test_a_file_that_is_not_as_piper_writes_it_is_refused_by_name():
    graph = read_onnx(voice_file("speakers"))
    tensors, zeros = graph.tensors, np.zeros((3, 3), np.float32)

    def without(name):
        return {key: value for key, value in tensors.items() if key != name}

    for changed, message in [
        (without("dp.proj.bias"), "dp.proj.bias is missing"),
        (without("enc_p.encoder.norm_layers_2.1.beta"), "norm_layers_2.1.beta is missing"),
        (tensors | {"dec.extra.weight": zeros}, "nothing in VITS takes dec.extra.weight"),
        (tensors | {"dec.cond.bias": zeros}, r"dec.cond.bias has the shape \(3, 3\), not \(64,\)"),
        (tensors | {"dp.flows.0.m": np.float16([[0], [0]])}, "stored as float16"),
        (tensors | {"dec.conv_post.weight": -tensors["dec.conv_post.weight"]}, "audio is off by"),
    ]:
        with pytest.raises(InputError, match=message):
            read_piper(replace(graph, tensors=changed), None, None)
