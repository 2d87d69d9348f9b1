"""TensorFlow's own settings that make training on a CPU start and run faster."""

import contextlib
import os
from collections.abc import Iterator

import tensorflow as tf


@contextlib.contextmanager
def quick_tracing(recurrent: bool = False) -> Iterator[None]:
    """On a CPU, skip the graph optimiser: it adds seconds to the start, and speeds only loops."""
    option = "disable_meta_optimizer"
    before = tf.config.optimizer.get_experimental_options().get(option, False)
    tf.config.optimizer.set_experimental_options(
        {option: not (recurrent or tf.config.list_logical_devices("GPU"))}
    )
    try:
        yield
    finally:
        tf.config.optimizer.set_experimental_options({option: before})


def pool_small_tensors() -> None:
    """On a CPU, have TensorFlow keep small tensors in its own pool, as it does large ones.

    A long loop makes and frees many thousands in each step. They fragment glibc's heap, whose
    searches then take an ever larger share of the run. TensorFlow reads this at its first tensor.
    """
    if not tf.config.get_visible_devices("GPU"):
        os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
