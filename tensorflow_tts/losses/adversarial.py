"""Least-squares GAN losses, averaged over a discriminator's sub-networks.

Each argument lists, for each sub-network, its feature maps and then its scores.
"""

from collections.abc import Iterable, Sequence

import tensorflow as tf

Outputs = Sequence[Sequence[tf.Tensor]]


def adversarial_loss(fake: Outputs) -> tf.Tensor:
    """Return how far generated audio is from being taken for real."""
    return _mean(tf.square(1 - layers[-1]) for layers in fake)


def discriminator_loss(fake: Outputs, real: Outputs) -> tf.Tensor:
    """Return how far the scores are from 0 on generated audio and 1 on recordings."""
    return _mean(tf.square(layers[-1]) for layers in fake) + adversarial_loss(real)


def feature_matching_loss(fake: Outputs, real: Outputs) -> tf.Tensor:
    """Return the mean absolute difference of the feature maps."""
    return _mean(
        tf.abs(made - tf.stop_gradient(heard))
        for fakes, reals in zip(fake, real, strict=True)
        for made, heard in zip(fakes[:-1], reals[:-1], strict=True)
    )


def _mean(errors: Iterable[tf.Tensor]) -> tf.Tensor:
    means = [
        tf.reduce_mean(tf.cast(error, tf.float32), list(range(1, error.shape.rank)))
        for error in errors
    ]
    return tf.add_n(means) / len(means)
