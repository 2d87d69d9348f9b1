"""The training engine that every model shares. `launch.py` shows how its parts fit together."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.files import PathLike, reading
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.registry import legacy_training
from tensorflow_tts.core.startup import import_tensorflow
from tensorflow_tts.store.dump import Dump, is_old_dump

if TYPE_CHECKING:
    import tensorflow as tf

    from tensorflow_tts.trainers.launch import TrainResult

__all__ = ["train"]


def train(
    start: PathLike,
    dump: PathLike,
    run: PathLike,
    *,
    steps: int | None = None,
    minutes: float | None = None,
    overrides: Mapping[str, Any] | None = None,
    strategy: "tf.distribute.Strategy | None" = None,
) -> "TrainResult":
    """Train a model, or resume the run that `run` holds.

    Ctrl-C and SIGTERM save the run, then raise `KeyboardInterrupt` and `SystemExit`.

    Args:
        start: A preset's name, a YAML file (ours or TensorFlowTTS 1.8's), or a model to fine-tune.
        dump: A folder made by `preprocess`, or by TensorFlowTTS 1.8.
        run: The folder to write.
        steps: The step to reach. It does not change the learning-rate schedule.
        minutes: The time allowed. Given alone for a new run, it also sets `train.steps`.
        overrides: Settings by dotted key, such as `{"train.batch_size": 8}`.
        strategy: Replaces the one that is chosen from the visible GPUs and `TF_CONFIG`.
    """
    options: dict[str, Any] = {"steps": steps, "minutes": minutes, "strategy": strategy}
    if Path(start).is_file() or is_old_dump(Path(dump)):
        # Only the reader of old configs can tell one of them from ours.
        return legacy_training()(start, dump, run, overrides=overrides, **options)
    # The dump is held from before it is opened, so that it cannot change while TensorFlow loads.
    with reading(Path(dump)):
        data = Dump.open(dump)
        # TensorFlow's slow import comes after all that can be refused without it.
        with silenced_stderr(InputError):
            import_tensorflow()
            from tensorflow_tts.trainers.launch import launch
        return launch(start, data, run, overrides=overrides or {}, **options)
