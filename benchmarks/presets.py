"""The size of each preset that learns on a CPU, and its speed on LiteRT, with random weights.

    python benchmarks/presets.py DUMP

DUMP, of one speaker, supplies only the features and the symbols. Each model makes about 400 frames.
"""

import argparse
import logging
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from tensorflow_tts.core.registry import architectures, find_architecture, presets
from tensorflow_tts.export import export
from tensorflow_tts.layers.base import blank_weights
from tensorflow_tts.modeling.base import Model
from tensorflow_tts.modeling.folder import save_model
from tensorflow_tts.modeling.weights import named_weights
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.synthesis.backend import Backend, run_one
from tensorflow_tts.synthesis.loading import find_voice, open_backends
from tensorflow_tts.synthesis.vocoding import vocode
from tensorflow_tts.trainers.run_config import new_config
from tensorflow_tts.trainers.start import read_start

TOKENS, FRAMES_A_TOKEN = 80, 5


def build(preset: str, dump: Dump) -> Model:
    """Return a preset's model, held to the usual pace of speech."""
    start, changes = read_start(preset), {}
    if preset.startswith("tacotron"):
        # With no token in its window but the first, the decoder runs to its limit.
        pace = FRAMES_A_TOKEN * dump.info.features.frame_seconds
        changes = {"window": [0, 0], "stop": {"seconds_per_token": pace, "spare_seconds": 0.01}}
    config = new_config(start, dump, {"model": changes} if changes else {}, preset)
    model_class = find_architecture(config.settings.architecture, preset).model_class()
    model = model_class(config.settings.model, config.origin.spec)
    if (bias := named_weights(model).get("duration_predictor/head/bias")) is not None:
        bias.assign([np.log(1 + FRAMES_A_TOKEN)])
    return model


def usual_inputs(backend: Backend) -> dict:
    features, frames, random = (
        backend.info.features,
        TOKENS * FRAMES_A_TOKEN,
        np.random.default_rng(0),
    )
    return {
        **{"ids": random.integers(1, 8, TOKENS), "speaker": 0, "seed": 0},
        **{"mel": random.normal(-5, 1, (frames, features.bands)), "f0": np.full(frames, 200)},
        **{"noise": random.normal(size=(frames, features.hop)), "phase": np.zeros(frames)},
        **{"blend": [0], "style": np.zeros((1, features.bands)), "style_strength": 0},
        **{name: control.default for name, control in backend.info.controls.items()},
    }


def times_real_time(first: Backend, decoder: Backend | None = None) -> float:
    features, values, speeds = first.info.features, usual_inputs(first), []
    if decoder:
        # Random weights give an end-to-end model any pace.
        values["speed"] = run_one(first, values)["durations"].sum() / (TOKENS * FRAMES_A_TOKEN)
    for _ in range(8):
        began = time.perf_counter()
        output = run_one(first, values)
        if decoder:
            made = sum(map(len, vocode(decoder, output, 0, low_latency=False))) / features.hop
        else:
            made = len(output.get("mel", values["mel"]))
        speeds.append(made * features.frame_seconds / (time.perf_counter() - began))
    return statistics.median(speeds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dump", type=Path)
    dump = Dump.open(parser.parse_args().dump)
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
    for name in architectures():
        preset = f"{name}-small" if f"{name}-small" in presets() else name
        with tempfile.TemporaryDirectory() as scratch:
            model, folder = build(preset, dump), Path(scratch)
            save_model(model, folder / "model")
            size = sum(each.size for each in export(folder / "model", folder / "export").models)
            sources = filter(None, find_voice(folder / "export"))
            speed = times_real_time(*(open_backends(source)[0] for source in sources))
        with blank_weights():
            published = build(name, dump).count_params()
        print(
            f"{preset}: {model.count_params() / 1e6:.1f} M weights ({published / 1e6:.1f} M as "
            f"published), {size / 1e6:.1f} MB, {speed:.0f} times real time"
        )


if __name__ == "__main__":
    main()
