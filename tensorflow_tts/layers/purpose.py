"""What a graph is traced for, and where it will run. Layers choose their operations by that."""

import contextlib
import contextvars
from collections.abc import Iterator
from typing import Literal

import tensorflow as tf

# A graph for `synthesis` runs in this process. One for `inference` may be saved and run anywhere.
Purpose = Literal["training", "xla", "synthesis", "inference", "tflite", "onnx"]
CONVERSIONS = ("tflite", "onnx")
_purpose: contextvars.ContextVar[Purpose] = contextvars.ContextVar("purpose", default="training")
_cpu_only = contextvars.ContextVar("cpu_only", default=False)


@contextlib.contextmanager
def tracing_for(purpose: Purpose) -> Iterator[None]:
    """Say what the graph that is traced inside is for. The choice changes only its speed."""
    token = _purpose.set(purpose)
    try:
        yield
    finally:
        _purpose.reset(token)


@contextlib.contextmanager
def on_cpu() -> Iterator[None]:
    """Build and run everything inside on the CPU, also if there is a GPU."""
    token = _cpu_only.set(True)
    try:
        with tf.device("/CPU:0"):
            yield
    finally:
        _cpu_only.reset(token)


def uses_gpu() -> bool:
    """Whether the graph that is being traced will run on a GPU."""
    return not _cpu_only.get() and bool(tf.config.get_visible_devices("GPU"))


def uses_cudnn_rnn() -> bool:
    """Whether a recurrent layer may use cuDNN's kernel, which neither XLA nor an export can."""
    return uses_gpu() and _purpose.get() == "training"


def is_for_cpu_training() -> bool:
    """Whether the graph that is being traced may be differentiated, and will run on a CPU."""
    return _purpose.get() in ("training", "xla") and not uses_gpu()


def is_for_this_cpu() -> bool:
    """Whether a graph is being traced that is known to run on this machine's CPU."""
    stays = _purpose.get() in ("training", "xla", "synthesis")
    return stays and not (uses_gpu() or tf.executing_eagerly())


def is_for_conversion() -> bool:
    """Whether the graph that is being traced will be converted, with its weights as constants."""
    return _purpose.get() in CONVERSIONS


def is_for_tflite() -> bool:
    """Whether it will be converted to TFLite."""
    return _purpose.get() == "tflite"
