"""Hand-written gradients, and Winograd's convolution, against TensorFlow's own in graphs."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from tensorflow_tts.layers.activations import leaky_relu
from tensorflow_tts.layers.convolution import Conv, pad_time
from tensorflow_tts.layers.monotonic import align
from tensorflow_tts.layers.normalization import BatchNorm, LayerNorm
from tensorflow_tts.layers.purpose import tracing_for
from tensorflow_tts.layers.randomness import dropout, seeded


def noise(*shape):
    return np.random.default_rng(sum(shape)).normal(size=shape).astype(np.float32)


def trace(purpose, function, channels):
    with tracing_for(purpose):
        spec = tf.TensorSpec([None, None, channels])
        return tf.function(function, autograph=False).get_concrete_function(spec)


def kinds_of_operation(function):
    graph = function.graph.as_graph_def()
    subgraphs = (node for each in graph.library.function for node in each.node_def)
    return {node.op for node in (*graph.node, *subgraphs)}


def assert_automatic(function, weights=(), channels=6, lengths=(1, 2, 11), tolerance=1e-4):
    """A graph for a converter has only TensorFlow's own operations and gradients."""
    for weight in weights:
        weight.assign_add(0.02 * noise(*weight.shape))

    def gradients(values):
        with seeded(tf.constant([3, 4], tf.int64)):
            result = function(values)
        return [result, *tf.gradients(tf.sin(result), [values, *(w.value for w in weights)])]

    ours, theirs = (trace(purpose, gradients, channels) for purpose in ("training", "onnx"))
    for length in lengths:
        values = noise(3, length, channels)
        for found, wanted in zip(ours(values), theirs(values), strict=True):
            scale = max(np.abs(wanted).max(), 1)
            np.testing.assert_allclose(found, wanted, atol=tolerance * scale)
    return ours


@pytest.mark.parametrize(
    ("width", "options"),
    [
        (4, {"weight_norm": True}),
        (4, {"dilation": 3}),
        (3, {"dilation": 9, "padding": "reflect"}),
        (7, {"stride": 3}),
    ],
)
def test_convolutions(width, options):
    layer = Conv(6, 5, width, **options)
    assert_automatic(layer, layer.weights)


@pytest.mark.parametrize("width", [3, 5])
def test_wide_convolutions_use_winograds_products(width):
    layer = Conv(256, 260, width)
    graph = assert_automatic(layer, layer.weights, 256, lengths=(1, 4, 11))
    assert not any("Conv" in kind for kind in kinds_of_operation(graph))


def test_winograd_serves_synthesis_but_no_graph_that_may_be_run_on_a_gpu():
    layer, values = Conv(256, 256, 5), noise(1, 14, 256)
    here, anywhere = (trace(purpose, layer, 256) for purpose in ("synthesis", "inference"))
    assert "Conv3D" in kinds_of_operation(anywhere) - kinds_of_operation(here)
    np.testing.assert_allclose(here(values), anywhere(values), atol=1e-4)


def test_layer_norm():
    layer = LayerNorm(6)
    assert_automatic(layer, layer.weights)


def test_batch_norm_with_padding():
    layer = BatchNorm(6)

    def normalize(values):
        steps = tf.shape(values)[1]
        return layer(values, tf.sequence_mask([steps, steps // 2, 1], steps), training=True)

    assert_automatic(normalize, layer.trainable_weights)


@pytest.mark.parametrize(
    "function",
    [
        lambda values: dropout(values, 0.3, True),
        lambda values: pad_time(values, 3, 4, "symmetric"),
        lambda values: leaky_relu(values, 0.2) * leaky_relu(values + 1, 0.0),
    ],
    ids=["dropout", "mirroring", "leaky_relu"],
)
def test_functions(function):
    assert_automatic(function)


def block_of(layers):
    """Return a function that passes through every kind of hand-written gradient."""
    conv, dilated, layer_norm, batch_norm = layers

    def block(values):
        steps = tf.shape(values)[1]
        values = layer_norm(dropout(leaky_relu(conv(values), 0.2), 0.3, True))
        valid = tf.sequence_mask([steps, steps // 2, 1], steps)
        return tf.cast(batch_norm(dilated(values), valid, training=True), tf.float32)

    return block


def layers_of(width, dilation=2, **options):
    keras.utils.set_random_seed(0)
    return [
        Conv(width, width, 3, weight_norm=True, **options),
        Conv(width, 6, 3, dilation=dilation, padding="reflect", bias=False, **options),
        LayerNorm(width, **options),
        BatchNorm(6, **options),
    ]


@pytest.mark.parametrize("precision", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision(precision):
    # TensorFlow's own dilated convolution has no 16-bit gradient on some CPUs.
    layers = layers_of(8, dilation=1, dtype=precision)
    weights = [weight for layer in layers for weight in layer.trainable_weights]
    assert_automatic(block_of(layers), weights, 8, lengths=(11,), tolerance=0.05)


@pytest.mark.parametrize("width", [8, 256])
def test_a_gradient_penalty_differentiates_the_gradients_again(width):
    layers = layers_of(width)
    block = block_of(layers)

    def gradient(values):
        return tf.gradients(tf.sin(block(values)), values)[0]

    assert_automatic(gradient, layers[0].weights, width, lengths=(11,), tolerance=1e-3)


def test_the_windows_of_kernel_gradients_are_not_all_in_memory_together():
    layers, values = [Conv(16, 16, 15) for _ in range(16)], noise(2, 4096, 16)

    def gradients(values):
        for layer in layers:
            values = layer(values)
        return tf.gradients(values, [layer.kernel.value for layer in layers])

    graph = trace("training", gradients, 16)
    try:
        tf.config.experimental.reset_memory_stats("CPU:0")
    except (ValueError, tf.errors.OpError):
        pytest.skip("this build's allocator keeps no statistics")
    before = tf.config.experimental.get_memory_info("CPU:0")["current"]
    graph(values)
    used = tf.config.experimental.get_memory_info("CPU:0")["peak"] - before
    assert used < 0.6 * len(layers) * 15 * values.nbytes


def test_the_alignment_search_has_no_backward_loops():
    def gradient(scores):
        scores.set_shape([1, 3, 5])
        posterior = align(scores, tf.constant([3]), tf.constant([5])).posterior
        return tf.gradients(posterior * scores, scores)

    operations = trace("training", gradient, 5).graph.get_operations()
    assert sum("While" in each.type for each in operations) == 2
