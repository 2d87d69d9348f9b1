"""One convolution, by the route that is quick where its graph will run.

TensorFlow's CPU library, oneDNN, has two slow cases. Without AVX-512, a 2-D convolution of a batch
of one, which is what `tf.nn.conv1d` makes of a sentence, falls to reference code that is hundreds
of times slower; a 3-D one does not. And the kernel's gradient takes three times as long as the
same sum done as a matrix product, or tens of times for a wide kernel. A GPU has neither problem,
and gets the plain operation.
"""

import contextlib
import contextvars
from collections.abc import Iterator
from typing import Literal

import tensorflow as tf

from tensorflow_tts.layers.fixed_window import clear_past_end

Purpose = Literal["training", "xla", "inference", "tflite", "onnx"]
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


def is_for_conversion() -> bool:
    """Whether the graph that is being traced will be converted, with its weights as constants."""
    return _purpose.get() in ("tflite", "onnx")


def is_for_tflite() -> bool:
    """Whether it will be converted to TFLite."""
    return _purpose.get() == "tflite"


def convolve(
    values: tf.Tensor, kernel: tf.Tensor, *, stride: int = 1, dilation: int = 1, same: bool = False
) -> tf.Tensor:
    """Slide `[width, inputs, outputs]` along `[batch, time, inputs]`.

    With `same`, which needs a stride of 1, zeros at both ends keep the length.
    """
    purpose, padding = _purpose.get(), "SAME" if same else "VALID"
    kernel, training = tf.convert_to_tensor(kernel), purpose in ("training", "xla")
    if same:
        values = clear_past_end(values)
    if is_for_conversion() or uses_gpu():
        return tf.nn.conv1d(values, kernel, stride, padding, dilations=dilation)

    taps = tf.stop_gradient(kernel) if training else kernel
    # This form dilates by interleaving, which has a gradient on every CPU and enlarges the batch.
    if dilation > 1 or values.dtype != tf.float32:
        result = tf.nn.convolution(values, taps, stride, padding, dilations=dilation)
    else:
        volume = tf.expand_dims(tf.expand_dims(values, 1), 1)
        taps = tf.reshape(taps, [1, 1, *kernel.shape])
        result = tf.squeeze(tf.nn.conv3d(volume, taps, [1, 1, 1, stride, 1], padding), [1, 2])
    if not training:
        return result

    @tf.custom_gradient
    def attach(result: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, object]:
        def gradients(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            return upstream, _kernel_gradient(values, upstream, kernel, stride, dilation, same)

        return result, gradients

    return attach(result, kernel)


def _kernel_gradient(
    values: tf.Tensor,
    upstream: tf.Tensor,
    kernel: tf.Tensor,
    stride: int,
    dilation: int,
    same: bool,
) -> tf.Tensor:
    """Multiply the window that each output saw by that output's gradient, summing in float32."""
    width, inputs, outputs = kernel.shape
    reach = (width - 1) * dilation
    if same:
        values = tf.pad(values, [[0, 0], [reach // 2, reach - reach // 2], [0, 0]])
    starts = tf.range(0, tf.shape(values)[1] - reach, stride)
    seen = tf.expand_dims(starts, 1) + list(range(0, reach + 1, dilation))
    windows = tf.reshape(tf.gather(tf.cast(values, tf.float32), seen, axis=1), [-1, width * inputs])
    flat = tf.reshape(tf.cast(upstream, tf.float32), [-1, outputs])
    product = tf.matmul(windows, flat, transpose_a=True)
    return tf.cast(tf.reshape(product, kernel.shape), kernel.dtype)
