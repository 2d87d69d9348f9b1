"""Our side of the comparison. Each task imports only what a user's command would."""

from pathlib import Path
from typing import Any

import numpy as np
from old_models import TACOTRON_FRAMES, is_vocoder
from turns import listen, serve

from tensorflow_tts import Voice
from tensorflow_tts.core.quiet import silencing_enabled
from tensorflow_tts.core.startup import import_tensorflow

# The old project's published sizes, where the presets differ. Its discriminators do not run on a
# CPU, so vocoders are compared in the phase before theirs joins.
_TACOTRON = {"model": {"reduction_factor": 1, "encoder.layers": 5}}
_VOCODER = {
    "train.discriminator_start": 1000,
    "data.segment_frames": 32,
    "loss": {"stft": 1, "mel": 0},
}
_PRODUCTS = ("MatMul", "BatchMatMulV2", "BatchMatMulV3")


def importer(folder: str) -> Any:
    from tensorflow_tts.core.yaml_files import read_yaml, write_yaml
    from tensorflow_tts.legacy import import_model

    def convert(_: None) -> dict:
        imported = import_model(folder, Path(folder, "imported"))
        stored = read_yaml(imported.path / "config.yaml", stored=True)
        if "stop" in stored["model"]:
            seconds = (TACOTRON_FRAMES - 0.5) * imported.features.frame_seconds
            stored["model"]["stop"].update(spare_seconds=seconds, seconds_per_token=1e-9)
            write_yaml(imported.path / "config.yaml", stored)
        return {}

    return convert


def model(name: str, folder: str) -> Any:
    from tensorflow_tts.modeling.backend import KerasBackend

    backend, given = KerasBackend.load(Path(folder, "imported"))[0], np.load(f"{folder}/input.npy")
    noise = np.random.default_rng(0).normal(size=(1, given.shape[1], backend.info.features.hop))
    values = {"ids": given, "mel": given, "noise": noise, "speed": [1]}
    inputs = {
        key: np.array(values.get(key, [0]), t.dtype) for key, t in backend.info.inputs.items()
    }
    return lambda _: {"length": backend(**inputs)["audio" if is_vocoder(name) else "mel"].shape[1]}


def voice(path: str, vocoder: str | None = None) -> Any:
    loaded = Voice.load(path, vocoder=vocoder)

    def chunks(text: str, live: bool) -> Any:
        parts = loaded.stream(text) if live else [loaded.synthesize(text)]
        yield from (len(each.audio) / each.sample_rate for each in parts)

    return lambda request: listen(chunks(*request))


def matmul() -> Any:
    import tensorflow as tf

    square = tf.random.normal([2048, 2048])
    multiply = tf.function(lambda values: values @ values)
    return lambda _: {"operations": 2 * multiply(square).numpy().size * 2048}


def trainer(name: str, dump: str, batch_size: str) -> Any:
    # As the `train` command does.
    with silencing_enabled():
        import_tensorflow()
    from tensorflow_tts.store.dump import Dump
    from tensorflow_tts.store.run import TrainerState
    from tensorflow_tts.trainers.cpu import quick_tracing
    from tensorflow_tts.trainers.devices import choose_devices
    from tensorflow_tts.trainers.run_config import new_config
    from tensorflow_tts.trainers.setup import TrainingSetup
    from tensorflow_tts.trainers.start import read_start

    changes = _VOCODER if is_vocoder(name) else _TACOTRON if name == "tacotron2" else {}
    data, changes = Dump.open(dump), changes | {"train.batch_size": int(batch_size)}
    changes["train.optimizer.learning_rate"] = 1e-5
    config = new_config(read_start(name), data, changes, "the benchmark")
    setup = TrainingSetup(config, data, choose_devices())
    elements = setup.training_batches(TrainerState())

    def train(request: str | None) -> dict:
        element = next(elements)
        clips, frames, _ = element.arrays["mel"].shape
        if request == "count":
            # The backward pass has two products for each one of the forward pass.
            return {"operations": 3 * _forward_operations(setup, element) / (clips * frames)}
        with quick_tracing(setup.trainer.recurrent):
            assert setup.step(element, TrainerState()).finite
        return {"frames": int(element.frames), "padded": clips * frames}

    return train


def _forward_operations(setup: Any, element: Any) -> int:
    """Count the floating-point operations in the products and convolutions of one eager pass."""
    from tensorflow.python.framework import op_callbacks

    from tensorflow_tts.trainers.base import Batch

    counts = []

    def count(kind: str, inputs: Any, attributes: Any, outputs: Any, *_: Any, **__: Any) -> None:
        if kind in _PRODUCTS:
            rows = outputs[0].shape[-2]
            depth = inputs[0].shape[-2] * inputs[0].shape[-1] // rows
        elif kind in ("Conv2D", "Conv3D", "DepthwiseConv2dNative"):
            depth = np.prod(inputs[1].shape) // outputs[0].shape[-1]
        else:
            return
        counts.append(2 * int(depth) * int(np.prod(outputs[0].shape)))

    op_callbacks.add_op_callback(count)
    setup.trainer.compute_losses(Batch(**element.arrays), False, setup.trainer.phase(0))
    op_callbacks.remove_op_callback(count)
    return sum(counts)


if __name__ == "__main__":
    serve(importer, model, voice, matmul, trainer)
