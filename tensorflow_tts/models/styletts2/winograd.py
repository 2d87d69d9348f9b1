"""Winograd's minimal filtering for TFLite, in operations that XNNPACK has.

Four outputs of a filter with four taps take 7 products in place of 16. A wider filter is cut into
parts of four taps.
"""

import numpy as np
import tensorflow as tf

from tensorflow_tts.layers.convolution import pad_time
from tensorflow_tts.layers.winograd import TILE, transforms
from tensorflow_tts.models.styletts2.adain import regroup


def winograd_convolve(values: tf.Tensor, kernel: np.ndarray, dilation: int, fill: int) -> tf.Tensor:
    """Convolve `[batch, time, inputs]` with `[width, inputs, outputs]`, keeping the length.

    The length plus `fill` must be a multiple of `TILE * dilation`. Every padding and shape is then
    a constant, which keeps the whole graph in XNNPACK.
    """
    (width, inputs, outputs), (of_input, of_taps, _) = kernel.shape, transforms(TILE)
    # A window is one step short of two tiles.
    of_input = np.pad(of_input, [(0, 0), (0, 1)])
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
