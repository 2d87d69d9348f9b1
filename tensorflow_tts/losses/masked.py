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
