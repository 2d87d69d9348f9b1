"""Wide convolutions with half the multiplications, by Winograd's minimal filtering.

Four outputs of a filter with four taps take 16 products directly. They take 7 if the filter and
its input are first evaluated as polynomials at 7 points: 0, 1, -1, 2, -2, 1/2 and infinity
(compare arXiv 1509.09308). A wider filter is cut into parts of four taps. Only the 7 products
mix channels, so with a hundred channels the transforms cost little beside them.
"""

import numpy as np
import tensorflow as tf

from tensorflow_tts.layers.convolution import pad_time
from tensorflow_tts.models.styletts2.adain import regroup

TILE = 4
_POINTS = np.array([0, 1, -1, 2, -2, 0.5])


def _transforms() -> tuple[np.ndarray, np.ndarray]:
    """Return the `[7, 8]` transform of two tiles of input, and the `[7, 4]` one of a filter.

    The divisions are all on the filter's side, so that float16 holds the first exactly.
    """
    inputs, taps = np.zeros((len(_POINTS) + 1, 2 * TILE)), np.zeros((len(_POINTS) + 1, TILE))
    for row, point in enumerate(_POINTS):
        others = np.delete(_POINTS, row)
        inputs[row, : len(_POINTS)] = np.poly(others)[::-1]
        taps[row] = point ** np.arange(TILE) / np.prod(point - others)
    inputs[-1, :-1], taps[-1, -1] = np.poly(_POINTS)[::-1], 1
    return inputs, taps


def winograd_convolve(values: tf.Tensor, kernel: np.ndarray, dilation: int, fill: int) -> tf.Tensor:
    """Convolve `[batch, time, inputs]` with `[width, inputs, outputs]`, keeping the length.

    The length plus `fill` must be a multiple of `TILE * dilation`. Every padding and shape is then
    a constant, which keeps the whole graph in XNNPACK.
    """
    (width, inputs, outputs), (of_input, of_taps) = kernel.shape, _transforms()
    parts, left = -(-width // TILE), (width - 1) * dilation // 2
    kernel = np.pad(kernel, [(0, parts * TILE - width), (0, 0), (0, 0)])
    kernels = np.tensordot(of_taps, kernel.reshape(parts, TILE, 1, inputs, outputs), (1, 1))
    padded = pad_time(values, left, parts * TILE * dilation + fill - left, "zeros")
    # The steps that dilation interleaves lie side by side, as if they were further channels.
    tiles = regroup(padded, -1, TILE, dilation * inputs)
    products = []
    for row, taps in zip(of_input, kernels, strict=True):
        each_channel = np.tile(row.reshape(2, TILE, 1, 1), [1, 1, dilation * inputs, 1])
        point = tf.nn.depthwise_conv2d(tiles, each_channel.astype(np.float32), [1] * 4, "VALID")
        point = regroup(point, -1, dilation, inputs)
        products.append(tf.nn.conv2d(point, taps.astype(np.float32), 1, "VALID"))
    result = regroup(tf.concat(_interpolate(*products), 2), -1, outputs)
    return result[:, :-fill] if fill else result


def _interpolate(*products: tf.Tensor) -> list[tf.Tensor]:
    """Return a tile's outputs. Output n sums each product times the nth power of its point."""
    zero, one, minus_one, two, minus_two, half, infinity = products
    even, odd = one + minus_one, one - minus_one
    even_twos, odd_twos = two + minus_two, two - minus_two
    return [
        even + even_twos + half + zero,
        odd + 2 * odd_twos + half * 0.5,
        even + 4 * even_twos + half * 0.25,
        odd + 8 * odd_twos + half * 0.125 + infinity,
    ]
