"""Convolution with half the multiplications, by Winograd's minimal filtering (arXiv 1509.09308).

Four outputs of a filter with three taps take 12 products directly. They take 6 if the filter and
its input are first evaluated as polynomials at 6 points; with five taps, 8 products replace 20.
Only those products mix channels, so in a wide layer the transforms cost little beside them.
"""

import numpy as np
import tensorflow as tf

from tensorflow_tts.layers.gradients import call_subgraph, with_gradient
from tensorflow_tts.layers.purpose import is_for_cpu_training

TILE = 4
# Infinity is always the last point. Any more than these would magnify rounding too much.
_POINTS = np.array([0, 1, -1, 2, -2, 0.5, -0.5])
_LEAST_CHANNELS = 256


def transforms(width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the matrices that take a window of input, a filter and a tile's outputs to the points.

    The divisions are all on the filter's side, so that float16 holds the first exactly.
    """
    size = TILE + width - 1
    points = _POINTS[: size - 1]
    inputs, taps, outputs = (np.zeros((size, columns)) for columns in (size, width, TILE))
    for row, point in enumerate(points):
        others = np.delete(points, row)
        inputs[row, :-1] = np.poly(others)[::-1]
        taps[row] = point ** np.arange(width) / np.prod(point - others)
        outputs[row] = point ** np.arange(TILE)
    inputs[-1], taps[-1, -1], outputs[-1, -1] = np.poly(points)[::-1], 1, 1
    return inputs, taps, outputs


def suits(kernel: tf.Tensor) -> bool:
    """Whether `convolve_same` is quicker than a direct convolution on a CPU, and as exact."""
    width, *channels = kernel.shape
    return width in (3, 5) and min(channels) >= _LEAST_CHANNELS and kernel.dtype == tf.float32


def convolve_same(values: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    """Convolve `[batch, time, inputs]` with `[width, inputs, outputs]`, keeping the length."""
    options = {"width": kernel.shape[0]}
    if is_for_cpu_training():
        return _trainable_filter(values, kernel, **options)
    return call_subgraph(_filter, [values, kernel], options)


def _filter(values: tf.Tensor, kernel: tf.Tensor, *, width: int) -> tf.Tensor:
    of_inputs, of_taps, of_outputs = transforms(width)
    products = tf.matmul(_mix(of_inputs, _tiles(values, width // 2)), _mix(of_taps, kernel))
    batch, steps, _ = tf.unstack(tf.shape(values))
    tiles, step = tf.shape(products)[1], tf.range(steps)
    rows = tf.range(0, tiles, tiles // batch)[:, None] + (step % TILE * tiles + step // TILE)
    return tf.gather(tf.reshape(_mix(of_outputs.T, products), [TILE * tiles, -1]), rows)


def _gradients(
    upstream: tf.Tensor, values: tf.Tensor, kernel: tf.Tensor, *, width: int
) -> tuple[tf.Tensor, tf.Tensor]:
    of_inputs, of_taps, of_outputs = transforms(width)
    mirrored = tf.transpose(tf.reverse(kernel, [0]), [0, 2, 1])
    windows = _mix(of_inputs, _tiles(values, width // 2))
    products = tf.matmul(windows, _mix(of_outputs, _tiles(upstream, 0)), transpose_a=True)
    return _filter(upstream, mirrored, width=width), _mix(of_taps.T, products)


_trainable_filter = with_gradient(_gradients)(_filter)


def _tiles(values: tf.Tensor, margin: int) -> tf.Tensor:
    """Cut `[batch, time, channels]` into `[TILE + 2 * margin, all clips' tiles, channels]`."""
    batch, steps, channels = tf.unstack(tf.shape(values))
    padded = tf.pad(values, [[0, 0], [margin, margin + TILE - 1], [0, 0]])
    starts = tf.range(batch)[:, None] * tf.shape(padded)[1] + tf.range(0, steps, TILE)
    rows = tf.reshape(starts, [-1]) + tf.range(TILE + 2 * margin)[:, None]
    return tf.gather(tf.reshape(padded, [-1, channels]), rows)


def _mix(matrix: np.ndarray, values: tf.Tensor) -> tf.Tensor:
    """Apply a matrix along the first of three axes."""
    mixed = tf.matmul(matrix.astype(np.float32), tf.reshape(values, [matrix.shape[1], -1]))
    return tf.reshape(mixed, tf.concat([[len(matrix)], tf.shape(values)[1:]], 0))
