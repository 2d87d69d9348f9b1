import keras
import numpy as np
import pytest
import tensorflow as tf

from tensorflow_tts.modeling.weights import read_weights
from tensorflow_tts.optimizers.optimizer import Optimizer, OptimizerSettings
from tensorflow_tts.optimizers.schedules import Schedule


def weights():
    return {
        "a/kernel": keras.Variable(np.ones((32, 33), "f")),
        "a/bias": keras.Variable(np.ones(3, "f")),
    }


KERAS = {
    "adamw": lambda beta, **options: keras.optimizers.Adam(beta_1=beta, beta_2=0.98, **options),
    "sgd": lambda beta, **options: keras.optimizers.SGD(momentum=beta, **options),
    "rmsprop": lambda beta, **options: keras.optimizers.RMSprop(momentum=beta, rho=0.98, **options),
}


@pytest.mark.parametrize("beta", [0.0, 0.9])
@pytest.mark.parametrize("name", KERAS)
def test_updates_and_stored_state_equal_those_of_keras_and_decay_spares_biases(name, beta):
    ours, theirs = weights(), weights()
    fused = Optimizer(OptimizerSettings(name, beta_1=beta, weight_decay=0.3), ours)
    plain = KERAS[name](beta, learning_rate=0.1, weight_decay=0.3)
    plain.exclude_from_weight_decay([theirs["a/bias"]])
    random = np.random.default_rng(0)
    for _ in range(5):
        gradients = {
            n: tf.constant(random.normal(size=w.shape), "float32") for n, w in ours.items()
        }
        fused.apply(gradients, 0.1)
        plain.apply(list(gradients.values()), theirs.values())
    for key, weight in ours.items():
        np.testing.assert_allclose(weight.numpy(), theirs[key].numpy(), atol=1e-5)

    names = {weight.shape: key for key, weight in ours.items()}
    wanted = {"iterations": plain.iterations} | {
        f"{slot.name.rpartition('_')[2]}/{names[slot.shape]}": slot for slot in plain.variables[2:]
    }
    assert fused.state.keys() == wanted.keys()
    for key, slot in wanted.items():
        assert fused.state[key].numpy().dtype == slot.numpy().dtype
        np.testing.assert_allclose(fused.state[key].numpy(), slot.numpy(), atol=1e-5)


def test_radam_follows_the_algorithm_of_its_paper():
    ours, random = weights(), np.random.default_rng(0)
    optimizer = Optimizer(OptimizerSettings("radam", 0.1, 0.9, 0.999, 1e-12), ours)
    value, mean, square, limit = np.ones(3), 0, 0, 2 / (1 - 0.999) - 1
    for step in range(1, 12):
        gradient = random.normal(size=3).astype(np.float32)
        optimizer.apply({"a/bias": tf.constant(gradient)}, 0.1)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        change, length = mean / (1 - 0.9**step), limit - 2 * step * 0.999**step / (1 - 0.999**step)
        if length > 5:
            change *= np.sqrt((1 - 0.999**step) / square)
            change *= np.sqrt(
                (length - 4) * (length - 2) * limit / (limit - 4) / (limit - 2) / length
            )
        value -= 0.1 * change
        np.testing.assert_allclose(ours["a/bias"].numpy(), value, atol=1e-5)


@pytest.mark.parametrize("shape", [(3, 32, 40), (1, 32, 80)])
def test_muon_keeps_the_directions_of_the_momentum_and_evens_out_their_sizes(shape):
    kernel, random = keras.Variable(np.zeros(shape, "f")), np.random.default_rng(0)
    optimizer = Optimizer(OptimizerSettings("muon", beta_1=0.5), {"kernel": kernel})
    first, second = (random.normal(size=(2, *shape)) * np.geomspace(1, 30, shape[-1])).astype("f")
    optimizer.apply({"kernel": tf.constant(first)}, 0.0)
    optimizer.apply({"kernel": tf.constant(second)}, 1.0)
    nesterov = (0.25 * first + 1.5 * second).reshape(-1, shape[-1])
    left, _, right = np.linalg.svd(nesterov, full_matrices=False)
    step = -kernel.numpy().reshape(nesterov.shape) / (0.2 * max(nesterov.shape) ** 0.5)
    sizes = left.T @ step @ right.T
    np.testing.assert_allclose(sizes, np.diag(sizes.diagonal()), atol=1e-3)
    assert 0.65 < sizes.diagonal().min() <= sizes.diagonal().max() < 1.25


def test_muon_leaves_tables_and_narrow_kernels_to_adam():
    shapes = {"a/rows": (40, 40), "b/kernel": (1, 40, 2), "b/bias": (40,)}
    random, results = np.random.default_rng(0), []
    gradients = {name: tf.constant(random.normal(size=s), "float32") for name, s in shapes.items()}
    for optimizer in ("muon", "adam"):
        own = {name: keras.Variable(np.ones(shape, "f")) for name, shape in shapes.items()}
        Optimizer(OptimizerSettings(optimizer), own).apply(gradients, 0.1)
        results.append({name: weight.numpy() for name, weight in own.items()})
    np.testing.assert_equal(*results)


@pytest.mark.parametrize("name", ["adamw", "radam", "muon", "sgd", "rmsprop"])
def test_each_of_two_devices_takes_the_steps_of_one(name):
    settings, results = OptimizerSettings(name, weight_decay=0.3), []
    for strategy in (
        tf.distribute.get_strategy(),
        tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]),
    ):
        with strategy.scope():
            ours = weights()
            optimizer = Optimizer(settings, ours)
        gradients = {key: tf.fill(weight.shape, 0.5) for key, weight in ours.items()}
        for _ in range(7):
            strategy.run(optimizer.apply, (gradients, 0.1))
        variables = [weight.value for weight in ours.values()] + list(optimizer.state.values())
        results += zip(*map(strategy.experimental_local_results, variables), strict=True)
    assert len(results) == 3 and (results[0][0].numpy() < 1).all()
    for alone, *copies in zip(*results, strict=True):
        for copy in copies:
            np.testing.assert_array_equal(copy.numpy(), alone.numpy())


@pytest.mark.parametrize(
    ("schedule", "factors"),
    [
        (Schedule(warmup_steps=4), {0: 0.25, 3: 1, 500: 1}),
        (Schedule("noam", 10), {4: 0.5, 9: 1, 39: 0.5}),
        (Schedule("stepwise", boundaries=(10, 20), factor=0.1), {9: 1, 10: 0.1, 25: 0.01}),
        (Schedule("cosine", floor=0.2), {0: 1, 50: 0.6, 100: 0.2, 900: 0.2}),
        (Schedule("cosine", hold=0.5, floor=0), {50: 1, 75: 0.5, 100: 0}),
    ],
)
def test_schedules_pass_through_their_landmarks(schedule, factors):
    assert {step: schedule.at(step, 100) for step in factors} == pytest.approx(factors)


def test_state_that_shares_its_memory_changes_apart():
    twins = {name: keras.Variable(np.ones(3, "f")) for name in ("a", "b")}
    optimizer = Optimizer(OptimizerSettings(), twins)
    before = read_weights(twins | optimizer.state)
    optimizer.apply({"a": tf.ones(3)}, 0.1)
    optimizer.allocate(["a", "b"])
    after = read_weights(twins | optimizer.state)
    changed = {name for name in before if (before[name] != after[name]).any()}
    assert changed == {"a", "iterations", "momentum/a", "velocity/a"}


@pytest.mark.parametrize(
    ("limit", "slope", "moved"),
    [(None, 3.0, 3.0), (2.0, 3.0, 2.0), (2.0, 1.0, 1.0), (2.0, np.nan, 0)],
)
def test_minimize_clips_if_asked_and_ignores_what_is_not_finite(limit, slope, moved):
    weight = keras.Variable(np.zeros(1, "f"))
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(-slope * weight)
    Optimizer(OptimizerSettings("sgd", clip_norm=limit), {"bias": weight}).minimize(loss, tape, 1.0)
    assert weight.numpy() == pytest.approx([moved])
