"""What would happen on a GPU, by emulation and by reading traced graphs. None of it needs one."""

import functools
import logging
import os
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from support.corpora import SENTENCES, make_corpus
from support.marks import REPRESENTATIVE, only_usual_cases
from support.models import FEATURES, SETTINGS, lively_model, tiny_model
from support.training import build_setup, metrics, tiny_config
from tensorflow.python.eager import context
from tensorflow.python.framework import kernels
from tensorflow.python.ops import gen_math_ops, gen_nn_ops

from tensorflow_tts.core.errors import RunError
from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.export import export
from tensorflow_tts.layers.convolution import Conv
from tensorflow_tts.layers.recurrent import GRU, LSTM, Bidirectional
from tensorflow_tts.modeling.backend import KerasBackend
from tensorflow_tts.modeling.base import DataSpec
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.trainers import devices, launch, train
from tensorflow_tts.trainers.teacher_forcing import Teacher


@pytest.fixture
def gpu(monkeypatch):
    """Make a GPU visible to our code. TensorFlow itself still runs everything on the CPU."""
    real, card = tf.config.get_visible_devices, tf.config.PhysicalDevice("/gpu:0", "GPU")
    monkeypatch.setattr(
        tf.config, "get_visible_devices", lambda kind=None: [card] if kind == "GPU" else real(kind)
    )


@pytest.fixture
def tf32(monkeypatch):
    """Round the inputs of products to 10 bits of mantissa, except where the CPU is asked for."""

    def rounded(values):
        values = tf.convert_to_tensor(values)
        if values.dtype != tf.float32 or "CPU" in context.context().device_name:
            return values
        bits = tf.bitwise.bitwise_and(tf.bitcast(values, tf.int32) + 0x1000, ~0x1FFF)
        return values + tf.stop_gradient(tf.bitcast(bits, tf.float32) - values)

    def patch(module, name):
        operation = getattr(module, name)

        def call(*arguments, **options):
            return operation(*map(rounded, arguments[:2]), *arguments[2:], **options)

        monkeypatch.setattr(module, name, call)

    for name in ("mat_mul", "batch_mat_mul_v2", "batch_mat_mul_v3"):
        patch(gen_math_ops, name)
    for name in ("conv2d", "conv3d"):
        patch(gen_nn_ops, name)
    assert float(tf.matmul([[2049.0]], [[1.0]])[0, 0]) != 2049


def operations(function):
    graph = function.graph.as_graph_def()
    return [*graph.node, *(node for each in graph.library.function for node in each.node_def)]


@pytest.mark.slow
def test_tf32_keeps_a_30_second_clip_finite_and_passes_the_export(tf32, tmp_path):
    corpus = make_corpus(tmp_path / "corpus", [" ".join(SENTENCES) + " " + SENTENCES[5]], rate=8000)
    dump = preprocess(corpus, tmp_path / "dump", overrides={"features": to_dict(FEATURES)})
    assert dump.clips[0].frames * FEATURES.frame_seconds > 30
    result = train(tiny_config(tmp_path, "fastspeech2"), dump.path, tmp_path / "run", steps=3)
    assert result.skipped_steps == 0
    assert all(np.isfinite(line["loss"]) for line in metrics(tmp_path / "run"))

    save_model(lively_model("fastspeech2"), tmp_path / "model")
    assert export(tmp_path / "model", tmp_path / "export").models[0].error < 1e-3


@functools.cache
def gpu_kernels(operation):
    registered = kernels.get_registered_kernels_for_op(operation).kernel
    return [kernel for kernel in registered if kernel.device_type in ("GPU", "DEFAULT")]


def has_gpu_kernel(node):
    def allows(constraint):
        wanted = node.attr[constraint.name]
        types = [wanted.type] if wanted.type else wanted.list.type
        return set(types) <= set(constraint.allowed_values.list.type)

    return any(all(map(allows, kernel.constraint)) for kernel in gpu_kernels(node.op))


def holds_floats(node):
    floats = {tf.float16, tf.bfloat16, tf.float32, tf.float64, tf.complex64}
    return any(tf.as_dtype(value.type) in floats for value in node.attr.values() if value.type)


# bfloat16 has the fewest kernels, so every architecture is checked in it.
KERNEL_CASES = only_usual_cases((name, "mixed_bfloat16") for name in SETTINGS) + [
    pytest.param(name, precision, marks=pytest.mark.slow)
    for name in REPRESENTATIVE
    for precision in ("float32", "mixed_float16")
]


@pytest.mark.skipif(not tf.test.is_built_with_cuda(), reason="this build lists no GPU kernels")
@pytest.mark.parametrize(("architecture", "precision"), KERNEL_CASES)
def test_every_operation_of_a_step_has_a_gpu_kernel(gpu, dump, tmp_path, architecture, precision):
    config = tiny_config(tmp_path, architecture, {"train.precision": precision})
    setup = build_setup(config, Dump.open(dump))
    nodes = operations(setup.step.training_graph(setup.trainer.phase(10**6)))
    # Shapes and indices stay on the host in any case, and cost nothing there.
    on_host = {
        (node.op, *(tf.as_dtype(value.type).name for value in node.attr.values() if value.type))
        for node in nodes
        if holds_floats(node) and not has_gpu_kernel(node)
    }
    assert not on_host
    assert "Conv3D" not in {node.op for node in nodes}


def test_speech_and_grouped_convolutions_use_the_plain_kernel(gpu):
    used = {node.op for node in operations(KerasBackend(tiny_model("melgan")).function)}
    assert "Conv2D" in used and "Conv3D" not in used
    grouped = tf.function(Conv(64, 64, 5, groups=16))
    nodes = operations(grouped.get_concrete_function(tf.TensorSpec([2, None, 64])))
    assert [node.op for node in nodes].count("Conv2D") == 1


def cudnn_rnn(*, input, input_h, input_c, params, sequence_lengths, rnn_mode):
    """The equations and the layout of weights that cuDNN's manual gives for cudnnRNNMode_t."""
    gates, units, inputs = 4 if rnn_mode == "lstm" else 3, input_h.shape[-1], input.shape[-1]
    sizes = np.cumsum([gates * units * inputs, gates * units * units, gates * units])
    from_input, from_state, input_bias, state_bias = np.split(params.numpy(), sizes)
    hidden, cell, outputs = input_h[0].numpy(), 0.0, []

    def sigmoid(values):
        return 1 / (1 + np.exp(-values))

    for step in input.numpy():
        x = np.split(step @ from_input.reshape(-1, inputs).T + input_bias, gates, -1)
        h = np.split(hidden @ from_state.reshape(-1, units).T + state_bias, gates, -1)
        if rnn_mode == "lstm":
            cell = sigmoid(x[1] + h[1]) * cell + sigmoid(x[0] + h[0]) * np.tanh(x[2] + h[2])
            hidden = sigmoid(x[3] + h[3]) * np.tanh(cell)
        else:
            reset, update = sigmoid(x[0] + h[0]), sigmoid(x[1] + h[1])
            hidden = (1 - update) * np.tanh(x[2] + reset * h[2]) + update * hidden
        outputs.append(hidden)
    return [tf.constant(np.stack(outputs))]


@pytest.mark.parametrize("kind", [LSTM, GRU])
def test_encoders_give_cudnn_the_weights_in_its_own_layout(gpu, monkeypatch, kind):
    layer, random, calls = Bidirectional(kind, 5, 4), np.random.default_rng(0), []
    for weight in layer.weights:
        weight.assign(random.normal(0, 0.5, weight.shape))
    values, lengths = random.normal(size=(2, 7, 5)).astype(np.float32), tf.constant([7, 4])
    monkeypatch.setattr(
        tf.raw_ops, "CudnnRNNV3", lambda **inputs: calls.append(1) or cudnn_rnn(**inputs)
    )
    trained = layer(values, lengths, training=True)
    np.testing.assert_allclose(trained, layer(values, lengths), atol=1e-5)
    assert len(calls) == 2


def test_extraction_meets_few_shapes_and_gives_the_same_mels(request, dump, tmp_path):
    data = Dump.open(dump)
    save_model(lively_model("fastspeech2", DataSpec.of(data)), tmp_path / "model")
    teacher, shapes = Teacher(tmp_path / "model", data, own_durations=True), set()
    wanted = [teacher.follow(clip) for clip in data.clips]

    request.getfixturevalue("gpu")
    run = teacher._run
    teacher._run = lambda arrays: shapes.add(arrays["mel"].shape[1]) or run(arrays)
    for clip, plain in zip(data.clips, wanted, strict=True):
        padded = teacher.follow(clip)
        np.testing.assert_array_equal(padded.durations, plain.durations)
        np.testing.assert_allclose(padded.mel, plain.mel, atol=1e-4)
    assert shapes <= {128, 256, 512, 1024}


def test_gpu_memory_grows_on_demand_in_every_command():
    program = "import os, tensorflow_tts; print(os.environ['TF_FORCE_GPU_ALLOW_GROWTH'])"
    environment = {k: v for k, v in os.environ.items() if k != "TF_FORCE_GPU_ALLOW_GROWTH"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"true\n"


def test_a_failure_among_workers_keeps_its_cause(dump, tmp_path, monkeypatch):
    def fail(*_):
        raise tf.errors.InternalError(None, None, "cuDNN launch failure")

    pair = devices.Devices(tf.distribute.get_strategy(), workers=2)
    monkeypatch.setattr(launch, "choose_devices", lambda _: pair)
    monkeypatch.setattr(launch, "_read_start", fail)
    with pytest.raises(RunError, match="cuDNN launch failure"):
        train("fastspeech2-small", dump, tmp_path / "run")


@pytest.mark.parametrize("platform", ["win32", "linux"])
def test_the_advice_for_an_unused_gpu_names_wsl2_on_windows(monkeypatch, caplog, platform):
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(sys, "platform", platform)
    with caplog.at_level(logging.WARNING):
        devices.choose_devices()
    assert "[gpu]" in caplog.text and ("WSL2" in caplog.text) == (platform == "win32")
