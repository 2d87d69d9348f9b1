"""Muon's step for a kernel: its momentum, made orthogonal (arXiv 2502.16982).

A gradient is dominated by a few directions. With equal steps in all of them, a small network
learns in far fewer steps than with Adam.
"""

import math
from collections.abc import Sequence

import tensorflow as tf

# A quintic that takes any singular value above a few thousandths to between 0.7 and 1.2.
_QUINTIC, _ROUNDS = (3.4445, -4.7750, 2.0315), 5
# The usual root mean square of Adam's step, so that both take one learning rate.
_STEP_RMS = 0.2
_LEAST_SIDE = 32


def is_matrix(name: str, shape: Sequence[int]) -> bool:
    """Whether a weight mixes many channels into many, unlike a table, a head or a depthwise one."""
    return name.endswith("kernel") and len(shape) > 1 and min(shape[-2:]) >= _LEAST_SIDE


def orthogonalize(step: tf.Tensor) -> tf.Tensor:
    """Even out the singular values of a `[..., outputs]` step, by the Newton-Schulz iteration."""
    matrix = tf.reshape(step, [-1, step.shape[-1]])
    rows, columns = matrix.shape
    matrix /= tf.norm(matrix) + 1e-20
    linear, cubic, quintic = _QUINTIC
    # The Gram matrix of the shorter side is the cheaper one.
    is_tall, identity = rows > columns, tf.eye(min(rows, columns))
    for _ in range(_ROUNDS):
        gram = tf.matmul(matrix, matrix, transpose_a=is_tall, transpose_b=not is_tall)
        factor = linear * identity + gram @ (cubic * identity + quintic * gram)
        matrix = matrix @ factor if is_tall else factor @ matrix
    return tf.reshape(matrix * (_STEP_RMS * math.sqrt(max(rows, columns))), step.shape)
