"""Errors averaged over the real steps of each sequence."""

import tensorflow as tf


def masked_mean(values: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
    """Average `[batch, time]` or `[batch, time, channels]` where `[batch, time]` is true."""
    values = tf.cast(values, tf.float32)
    if values.shape.rank == 3:
        values = tf.reduce_mean(values, -1)
    count = tf.reduce_sum(tf.cast(valid, tf.float32), 1)
    return tf.reduce_sum(tf.where(valid, values, 0.0), 1) / tf.maximum(count, 1.0)


def masked_l1(predicted: tf.Tensor, target: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
    """Return the mean absolute error of each example."""
    return masked_mean(tf.abs(tf.cast(predicted, tf.float32) - target), valid)


def masked_l2(predicted: tf.Tensor, target: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
    """Return the mean squared error of each example."""
    return masked_mean(tf.square(tf.cast(predicted, tf.float32) - target), valid)


def masked_huber(predicted: tf.Tensor, target: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
    """Return each example's mean of half the squared error, which past 1 goes on straight."""
    error = tf.abs(tf.cast(predicted, tf.float32) - target)
    bent = tf.minimum(error, 1.0)
    return masked_mean(bent * (error - bent / 2), valid)


def masked_deviance(predicted: tf.Tensor, target: tf.Tensor, valid: tf.Tensor) -> tf.Tensor:
    """Return the gamma deviance of each example, from logarithms.

    Small errors cost their square. But the squared error of logarithms is least at the geometric
    mean, which makes speech too quick, and this is least at the plain one.
    """
    error = target - tf.cast(predicted, tf.float32)
    # Past this it goes on as a straight line, so that one long pause cannot swamp a batch.
    bent = tf.minimum(error, 2.0)
    return masked_mean(2 * (tf.exp(bent) * (1 + error - bent) - error - 1), valid)
