import numpy as np
import pytest
import tensorflow as tf

from tensorflow_tts.layers.convolution import Conv, DepthwiseConv, Upsample, pad_time
from tensorflow_tts.layers.purpose import tracing_for
from tensorflow_tts.models.melgan.pqmf import Pqmf, PqmfSettings

MODES = {"zeros": "constant", "reflect": "reflect", "symmetric": "symmetric"}
SHAPES = [
    (1, {}),
    (4, {}),
    (3, {"dilation": 9}),
    (3, {"dilation": 3, "padding": "reflect"}),
    (7, {"padding": "symmetric"}),
    (9, {"stride": 4}),
    (3, {"stride": 3, "dilation": 2}),
    (41, {"stride": 4, "groups": 2}),
    (7, {"stride": 3, "groups": 4}),
    (5, {"groups": 8}),
    (3, {"groups": 4, "dilation": 3}),
    (15, {}),
    (41, {"stride": 2}),
]


def signal(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


def convolve(values, kernel, dilation=1, stride=1, groups=1, padding="zeros"):
    reach = (len(kernel) - 1) * dilation
    padded = np.pad(values, [(0, 0), (reach // 2, reach - reach // 2), (0, 0)], MODES[padding])
    outputs = [
        sum(x[:, tap * dilation :][:, : values.shape[1]] @ k[tap] for tap in range(len(kernel)))
        for x, k in zip(np.split(padded, groups, -1), np.split(kernel, groups, -1), strict=True)
    ]
    return np.concatenate(outputs, -1)[:, ::stride]


@pytest.mark.parametrize(("width", "options"), SHAPES)
def test_conv_equals_a_sum_over_taps(width, options):
    layer, values = Conv(8, 16, width, **options), signal(2, 23, 8)
    expected = convolve(values, layer.kernel.numpy(), **options)
    np.testing.assert_allclose(layer(values), expected, atol=1e-5)


@pytest.mark.parametrize(("width", "options"), SHAPES)
def test_training_gets_the_gradients_of_tensorflows_own_convolution(width, options):
    layer, values = Conv(8, 16, width, **options), tf.constant(signal(2, 23, 8))

    def gradients():
        with tf.GradientTape() as tape:
            tape.watch(values)
            loss = tf.sin(layer(values))
        return tape.gradient(loss, [values, layer.kernel])

    with tracing_for("tflite"):
        expected = gradients()
    for ours, theirs in zip(gradients(), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(
    ("purpose", "operation"),
    [("training", "Conv3D"), ("inference", "Conv3D"), ("tflite", "Conv2D")],
)
def test_only_tflite_gets_the_convolution_that_is_slow_for_one_sentence(purpose, operation):
    layers = [Conv(4, 4, 3), Conv(4, 4, 5, stride=2), Conv(4, 4, 3, groups=2), Upsample(4, 4, 2)]
    join = Pqmf(4, PqmfSettings()).join
    speak = tf.function(lambda x: [join(each(x)) for each in layers], autograph=False)
    with tracing_for(purpose):
        graph = speak.get_concrete_function(tf.TensorSpec([1, None, 4])).graph.as_graph_def()
    nodes = [*graph.node, *(node for each in graph.library.function for node in each.node_def)]
    assert {node.op for node in nodes if "Conv" in node.op} == {operation}


@pytest.mark.parametrize(
    ("options", "message"),
    [({"padding": "causal"}, "zeros, reflect, symmetric"), ({"groups": 4}, "its 6 outputs")],
)
def test_a_convolution_that_cannot_be_built_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Conv(8, 6, 3, **options)


def test_weight_norm_takes_only_the_direction_from_the_kernel():
    layer, values = Conv(4, 3, 3, weight_norm=True), signal(1, 9, 4)
    layer.gain.assign([1.0, 2.0, 3.0])
    kernel = layer.kernel.numpy()
    kernel = kernel / np.linalg.norm(kernel.reshape(-1, 3), axis=0) * [1, 2, 3]
    np.testing.assert_allclose(layer(values), convolve(values, kernel), atol=1e-5)


def test_depthwise_conv_is_one_group_per_channel():
    layer, values = DepthwiseConv(5, 7), signal(2, 11, 5)
    expected = convolve(values, layer.kernel.numpy(), groups=5)
    np.testing.assert_allclose(layer(values), expected, atol=1e-5)


@pytest.mark.parametrize("scale", [1, 2, 5, 8])
def test_upsample_equals_overlap_and_add(scale):
    layer, values = Upsample(3, 2, scale), signal(1, 6, 3)
    expected = np.zeros((7 * scale, 2))
    for step, vector in enumerate(values[0]):
        expected[step * scale : (step + 2) * scale] += vector @ layer.kernel.numpy()
    np.testing.assert_allclose(layer(values)[0], expected[scale // 2 :][: 6 * scale], atol=1e-5)


@pytest.mark.parametrize("mode", ["reflect", "symmetric"])
def test_mirroring_accepts_a_single_frame(mode):
    np.testing.assert_array_equal(pad_time(tf.ones([1, 1, 2]), 3, 4, mode), np.ones((1, 8, 2)))


@pytest.mark.parametrize("bands", [2, 3, 4, 5])
def test_the_filter_bank_gives_back_what_it_split(bands):
    bank, audio = Pqmf(bands, PqmfSettings()), signal(1, 1200)
    error = (bank.join(bank.split(audio)).numpy() - audio)[0, 100:-100]
    assert error.std() < 0.01


def test_the_filter_bank_equals_the_old_projects(shared):
    old = np.load(shared / "legacy/checkpoints/mb_melgan/expected.npz")
    joined = Pqmf(4, PqmfSettings(cutoff=0.142)).join(old["inference_0/out/subbands"])
    np.testing.assert_allclose(joined, old["inference_0/out/audio"][..., 0], atol=1e-5)
