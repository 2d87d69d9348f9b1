"""The monotonic rational-quadratic spline of neural spline flows (arXiv 1906.04032)."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

BINS = 10
# Each bin's width and height, and the slope at each inner knot.
PARAMETERS = 3 * BINS - 1
# Outside this range the spline is the identity.
_BOUND = 5.0
_LEAST_SHARE, _LEAST_SLOPE = 1e-3, 1e-3


class _Bin(NamedTuple):
    """The bin that each value falls in: its corner, its size, and the slopes at both ends."""

    left: tf.Tensor
    bottom: tf.Tensor
    width: tf.Tensor
    height: tf.Tensor
    first_slope: tf.Tensor
    last_slope: tf.Tensor

    @property
    def slope(self) -> tf.Tensor:
        return self.height / self.width

    @property
    def bend(self) -> tf.Tensor:
        return self.first_slope + self.last_slope - 2 * self.slope


def forward(values: tf.Tensor, parameters: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Map `[batch, time, 1]` by `[batch, time, PARAMETERS]`. Also return the log derivative."""
    inside = tf.clip_by_value(values, -_BOUND, _BOUND)
    own = _find_bin(inside, parameters, by_height=False)
    share = (inside - own.left) / own.width
    middle = share * (1 - share)
    divisor = own.slope + own.bend * middle
    result = own.bottom + own.height * (own.slope * share**2 + own.first_slope * middle) / divisor
    rise = own.last_slope * share**2 + 2 * own.slope * middle + own.first_slope * (1 - share) ** 2
    # Both ends have a slope of 1, so the same expressions hold outside.
    return result + (values - inside), tf.math.log(rise * tf.square(own.slope / divisor))


def inverse(values: tf.Tensor, parameters: tf.Tensor) -> tf.Tensor:
    """Undo `forward`, by solving its quadratic."""
    inside = tf.clip_by_value(values, -_BOUND, _BOUND)
    own = _find_bin(inside, parameters, by_height=True)
    above = inside - own.bottom
    a = above * own.bend + own.height * (own.slope - own.first_slope)
    b = own.height * own.first_slope - above * own.bend
    c = -own.slope * above
    share = 2 * c / (-b - tf.sqrt(tf.maximum(b * b - 4 * a * c, 0.0)))
    return own.left + share * own.width + (values - inside)


def _find_bin(values: tf.Tensor, parameters: tf.Tensor, by_height: bool) -> _Bin:
    widths, heights, slopes = tf.split(parameters, [BINS, BINS, BINS - 1], -1)
    xs, ys = _knots(widths), _knots(heights)
    slopes = _with_ends(_LEAST_SLOPE + tf.nn.softplus(slopes), 1.0, 1.0)
    # A one-hot choice and sums, which every runtime has, in place of a search and a gather.
    passed = tf.cast(values >= (ys if by_height else xs)[..., 1:-1], tf.float32)
    passed = _with_ends(passed, 1.0, 0.0)
    chosen = passed[..., :-1] - passed[..., 1:]
    (left, right), (bottom, top), (first, last) = (
        [tf.reduce_sum(chosen * ends, -1, keepdims=True) for ends in (at[..., :-1], at[..., 1:])]
        for at in (xs, ys, slopes)
    )
    return _Bin(left, bottom, right - left, top - bottom, first, last)


def _knots(logits: tf.Tensor) -> tf.Tensor:
    shares = _LEAST_SHARE + (1 - BINS * _LEAST_SHARE) * tf.nn.softmax(logits)
    return _with_ends(2 * _BOUND * tf.cumsum(shares, -1)[..., :-1] - _BOUND, -_BOUND, _BOUND)


def _with_ends(inner: tf.Tensor, first: float, last: float) -> tf.Tensor:
    ends = np.zeros(BINS + 1, np.float32)
    ends[[0, -1]] = first, last
    return tf.pad(inner, [[0, 0], [0, 0], [1, 1]]) + ends
