"""A voice's two graphs as one, from ids to audio."""

import tensorflow as tf

from tensorflow_tts.audio.features import Features
from tensorflow_tts.layers.randomness import portable_normal
from tensorflow_tts.modeling.backend import ModelFunction


def join(first: ModelFunction, second: ModelFunction, features: Features) -> ModelFunction:
    """Return a part that takes the first one's inputs, and gives `audio` and `durations`.

    It makes a vocoder's `phase` and `noise` itself, and for the noise it takes a `seed`.
    """
    is_random = {"noise", "seed"} & second.specs.keys()
    seed = {"seed": tf.TensorSpec([1], tf.int32, "seed")} if is_random else {}

    def speak(**inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        frames = first.infer(**{name: inputs[name] for name in first.specs})
        values = {name: inputs[name] for name in seed} | frames
        if "noise" in second.specs.keys() - frames.keys():
            count = tf.shape(frames["latent" if "latent" in frames else "mel"])[1]
            values["noise"] = portable_normal(
                values["seed"], count, second.specs["noise"].shape[-1]
            )
        if "phase" in second.specs.keys() - frames.keys():
            # Whole turns are dropped before the sum, so that float32 holds a long sentence's.
            turns = frames["f0"] * features.frame_seconds
            total = tf.cumsum(turns - tf.round(turns), 1, exclusive=True)
            values["phase"] = total - tf.floor(total)
        given = {
            name: tf.ensure_shape(values[name], spec.shape) for name, spec in second.specs.items()
        }
        kept = {name: value for name, value in frames.items() if name in ("durations", "cut")}
        return {"audio": second.infer(**given)["audio"], **kept}

    return ModelFunction("voice", speak, first.specs | seed)
