import keras
import numpy as np
import pytest

from tensorflow_tts.optimizers.optimizer import OptimizerSettings, make_optimizer
from tensorflow_tts.optimizers.schedules import Schedule


def weights():
    return {
        "a/kernel": keras.Variable(np.ones((2, 3), "f")),
        "a/bias": keras.Variable(np.ones(3, "f")),
    }


def test_the_fused_adam_equals_adamw_of_keras_and_spares_biases():
    ours, theirs = weights(), weights()
    fused, _ = make_optimizer(OptimizerSettings(learning_rate=0.1, weight_decay=0.3), ours)
    plain = keras.optimizers.AdamW(0.1, weight_decay=0.3, beta_2=0.98)
    plain.exclude_from_weight_decay([theirs["a/bias"]])
    random = np.random.default_rng(0)
    for _ in range(5):
        gradients = [keras.ops.array(random.normal(size=w.shape), "float32") for w in ours.values()]
        fused.apply(gradients, ours.values())
        plain.apply(gradients, theirs.values())
    for name, weight in ours.items():
        np.testing.assert_allclose(weight.numpy(), theirs[name].numpy(), atol=1e-5)


def test_radam_follows_the_algorithm_of_its_paper():
    ours, random = weights(), np.random.default_rng(0)
    optimizer, _ = make_optimizer(OptimizerSettings("radam", 0.1, 0.9, 0.999, 1e-12), ours)
    value, mean, square, limit = np.ones(3), 0, 0, 2 / (1 - 0.999) - 1
    for step in range(1, 12):
        gradient = random.normal(size=3).astype(np.float32)
        optimizer.apply([keras.ops.array(gradient)], [ours["a/bias"]])
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        change, length = mean / (1 - 0.9**step), limit - 2 * step * 0.999**step / (1 - 0.999**step)
        if length > 5:
            change *= np.sqrt((1 - 0.999**step) / square)
            change *= np.sqrt(
                (length - 4) * (length - 2) * limit / (limit - 4) / (limit - 2) / length
            )
        value -= 0.1 * change
        np.testing.assert_allclose(ours["a/bias"].numpy(), value, atol=1e-5)


@pytest.mark.parametrize("name", ["adamw", "radam", "sgd", "rmsprop"])
def test_all_state_is_named_after_its_weight(name):
    optimizer, state = make_optimizer(OptimizerSettings(name), weights())
    unnamed = {id(v) for v in optimizer.variables} - {id(v) for v in state.values()}
    assert unnamed == {id(optimizer.learning_rate)}
    assert {key.partition("/")[2] for key in state} == {"", "a/kernel", "a/bias"}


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
