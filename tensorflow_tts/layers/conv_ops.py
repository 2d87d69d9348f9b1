"""One convolution, by the route that is quick where its graph will run.

TensorFlow's CPU library, oneDNN, has two slow cases. Without AVX-512, a 2-D convolution of a batch
of one, which is what `tf.nn.conv1d` makes of a sentence, falls to reference code that is hundreds
of times slower; a 3-D one does not. And the kernel's gradient takes three times as long as the
same sum done as a matrix product, or tens of times for a wide kernel. A GPU has neither problem,
and gets the plain operation. It gets no Winograd transform either, which would magnify the
rounding of TF32.
"""

import tensorflow as tf

from tensorflow_tts.layers import winograd
from tensorflow_tts.layers.fixed_window import clear_past_end
from tensorflow_tts.layers.gradients import with_gradient
from tensorflow_tts.layers.purpose import is_for_conversion, is_for_this_cpu, uses_gpu

# The zeros before and after the input.
Ends = tuple[int, int]


def convolve(
    values: tf.Tensor, kernel: tf.Tensor, *, stride: int = 1, dilation: int = 1, same: bool = False
) -> tf.Tensor:
    """Slide `[width, inputs, outputs]` along `[batch, time, inputs]`.

    With `same`, which needs a stride of 1, zeros at both ends keep the length.
    """
    if stride > 1 and dilation > 1:
        # No route has both at once.
        return convolve(values, kernel, dilation=dilation)[:, ::stride]
    values, kernel = tf.convert_to_tensor(values), tf.convert_to_tensor(kernel)
    if same:
        values = clear_past_end(values)
    if is_for_conversion() or uses_gpu():
        return tf.nn.conv1d(values, kernel, stride, "SAME" if same else "VALID", dilations=dilation)

    width, _, outputs = kernel.shape
    reach = (width - 1) * dilation
    ends = (reach // 2, reach - reach // 2) if same else (0, 0)
    if same and dilation == 1 and is_for_this_cpu() and winograd.suits(kernel):
        result = winograd.convolve_same(values, kernel)
    else:
        result = _convolve(values, kernel, reach=reach, stride=stride, dilation=dilation, ends=ends)
    batch, steps, _ = values.shape
    result.set_shape([batch, steps and (steps + sum(ends) - reach - 1) // stride + 1, outputs])
    return result


def _gradients(
    upstream: tf.Tensor,
    values: tf.Tensor,
    kernel: tf.Tensor,
    *,
    reach: int,
    stride: int,
    dilation: int,
    ends: Ends,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Return the gradients of the input and the kernel, summed in float32."""
    dtype, shape = values.dtype, tf.shape(values)
    upstream, values, kernel = (tf.cast(each, tf.float32) for each in (upstream, values, kernel))
    if dilation > 1:
        mirrored = tf.transpose(tf.reverse(kernel, [0]), [0, 2, 1])
        by_values = _dilated(upstream, mirrored, dilation, (reach - ends[0], reach - ends[1]))
    else:
        volume = tf.raw_ops.Conv3DBackpropInputV2(
            input_sizes=tf.shape(values[:, None, None]),
            filter=kernel[None, None],
            out_backprop=upstream[:, None, None],
            strides=[1, 1, 1, stride, 1],
            padding="SAME" if any(ends) else "VALID",
        )
        by_values = tf.reshape(volume, shape)

    # The kernel's gradient is the window that each output saw, times that output's gradient.
    padded = tf.pad(values, [[0, 0], ends, [0, 0]]) if any(ends) else values
    starts = tf.range(0, shape[1] + (sum(ends) - reach), stride)
    seen = tf.expand_dims(starts, 1) + list(range(0, reach + 1, dilation))
    rows = [shape[0] * tf.size(starts), -1]
    windows = tf.reshape(tf.gather(padded, seen, axis=1), rows)
    by_kernel = tf.matmul(windows, tf.reshape(upstream, rows), transpose_a=True)
    return tf.cast(by_values, dtype), tf.cast(tf.reshape(by_kernel, tf.shape(kernel)), dtype)


@with_gradient(_gradients)
def _convolve(
    values: tf.Tensor, kernel: tf.Tensor, *, reach: int, stride: int, dilation: int, ends: Ends
) -> tf.Tensor:
    if dilation > 1:
        return _dilated(values, kernel, dilation, ends)
    return _plain(values, kernel, stride, "SAME" if any(ends) else "VALID")


def _dilated(values: tf.Tensor, kernel: tf.Tensor, dilation: int, ends: Ends) -> tf.Tensor:
    """Dilate by moving every nth step to a clip of its own, which works on every CPU."""
    fill = (-sum(ends) - tf.shape(values)[1]) % dilation * [[0, 1]]
    interleaved = tf.space_to_batch(values, [dilation], tf.add(fill, [ends]))
    result = _plain(interleaved, kernel, 1, "VALID")
    return tf.batch_to_space(result, [dilation], fill)


def _plain(values: tf.Tensor, kernel: tf.Tensor, stride: int, padding: str) -> tf.Tensor:
    if values.dtype != tf.float32:
        return tf.nn.conv1d(values, kernel, stride, padding)
    volume = tf.nn.conv3d(values[:, None, None], kernel[None, None], [1, 1, 1, stride, 1], padding)
    return tf.squeeze(volume, [1, 2])
