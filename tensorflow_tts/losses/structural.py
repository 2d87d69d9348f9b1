"""Losses on the local structure of `[batch, frames, bands]` mels, which L1 alone blurs."""

import numpy as np
import tensorflow as tf

from tensorflow_tts.losses.masked import masked_l1, masked_mean

_WIDTH, _SIGMA = 11, 1.5
# Normalised mels span about eight standard deviations.
_RANGE = 8.0


def differential_loss(predicted: tf.Tensor, target: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
    """Return the mean absolute error of the change from each frame to the next."""
    changes = (mel[:, 1:] - mel[:, :-1] for mel in (predicted, target))
    return masked_l1(next(changes), next(changes), valid[:, 1:])


def ssim_loss(predicted: tf.Tensor, target: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
    """Return one less the structural similarity, with windows that leave out padding."""
    keep = tf.cast(valid, tf.float32)[..., None] * tf.ones_like(target)
    # The measure of brightness assumes values above zero.
    first, second = predicted + _RANGE / 2, target + _RANGE / 2
    cover = tf.maximum(_blur(keep), 1e-6)
    mean_1, mean_2, square_1, square_2, product = (
        _blur(values * keep) / cover
        for values in (first, second, first * first, second * second, first * second)
    )
    squares, cross = mean_1 * mean_1 + mean_2 * mean_2, mean_1 * mean_2
    small, large = (0.01 * _RANGE) ** 2, (0.03 * _RANGE) ** 2
    brightness = (2 * cross + small) / (squares + small)
    structure = (2 * (product - cross) + large) / (square_1 + square_2 - squares + large)
    return masked_mean(1 - brightness * structure, valid)


def _blur(values: tf.Tensor) -> tf.Tensor:
    bands, offsets = values.shape[-1], np.arange(_WIDTH) - _WIDTH // 2
    taps = np.exp(-(offsets**2) / (2 * _SIGMA**2)).astype(np.float32)
    across = sum(
        tap * np.eye(bands, k=int(k), dtype=np.float32)
        for k, tap in zip(offsets, taps, strict=True)
    )
    along = np.tile(taps[None, :, None, None], [1, 1, bands, 1])
    blurred = tf.nn.depthwise_conv2d(values[:, None], along, [1] * 4, "SAME")
    return tf.matmul(tf.squeeze(blurred, 1), across)
