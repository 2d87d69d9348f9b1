"""TensorFlowTTS 1.8's side of the comparison, under Python 3.8.

Its wheel has no trainer for any one model, so the steps here put its models, losses and optimisers
together. Clips are shuffled and padded to the longest of each batch, as its loaders did.
"""

from __future__ import annotations

import json
import random
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from old_models import FRAMES_A_TOKEN, HOP, PARAMETERS, RATE, TACOTRON_FRAMES, is_vocoder
from tensorflow_tts.configs import MultiBandMelGANGeneratorConfig
from tensorflow_tts.processor.ljspeech import LJSPEECH_SYMBOLS, LJSpeechProcessor
from turns import listen, serve

from tensorflow_tts.inference import AutoConfig, TFAutoModel
from tensorflow_tts.losses import TFMultiResolutionSTFT
from tensorflow_tts.models import (
    TFPQMF,
    TFFastSpeech,
    TFFastSpeech2,
    TFMelGANGenerator,
    TFTacotron2,
)
from tensorflow_tts.optimizers import AdamWeightDecay

_SEGMENT = 32
# What the old TFAutoModel gives for these cannot train.
_TRAINABLE = {
    "fastspeech": TFFastSpeech,
    "fastspeech2": TFFastSpeech2,
    "mb-melgan": TFMelGANGenerator,
}
_ARRAYS = {"ids": "ids", "mel": "norm-feats", "f0": "raw-f0", "audio": "wavs"}
_ONE, _SPEAKER = np.ones(1, np.float32), np.zeros(1, np.int32)


def _build(name: str, folder: Path, training: bool = False) -> Any:
    """Write a model's config, and return the model with random weights."""
    kind, parameters = PARAMETERS[name]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yml").write_text(
        json.dumps({"model_type": kind, f"{kind}_params": parameters})
    )
    config = AutoConfig.from_pretrained(str(folder / "config.yml"))
    if name == "tacotron2":
        # The old TFAutoModel fixes the step limit before it can be set.
        built = TFTacotron2(config)
        built.setup_maximum_iterations(TACOTRON_FRAMES)
    elif training and name in _TRAINABLE:
        built = _TRAINABLE[name](config)
    else:
        return TFAutoModel.from_pretrained(config=config)
    built._build()
    return built


def _processor() -> Any:
    return LJSpeechProcessor(None, symbols=LJSPEECH_SYMBOLS, cleaner_names="english_cleaners")


def checkpoint(name: str, folder: str) -> Any:
    """Write random weights that give a known length."""

    def write(_: None) -> dict:
        built = _build(name, Path(folder))
        if name == "tacotron2":
            next(w for w in built.weights if "stop" in w.name and "bias" in w.name).assign([-100])
        elif not is_vocoder(name):
            head = built.duration_predictor.output_layer
            head.set_weights([0 * head.kernel.numpy(), np.log([1 + FRAMES_A_TOKEN])])
        built.save_weights(f"{folder}/model.h5")
        _processor().save_pretrained(folder)
        return {}

    return write


def _load(name: str, folder: str) -> Any:
    """Return a function from ids or a mel to a mel or audio."""
    built = _build(name, Path(folder))
    built.load_weights(f"{folder}/model.h5")
    if name == "tacotron2":
        return lambda ids: built.inference(ids, np.int32([ids.size]), _SPEAKER)[1]
    if is_vocoder(name):
        # The old method holds its model only weakly.
        return lambda mel: built.inference(mel)
    return lambda ids: built.inference(
        ids, _SPEAKER, *[_ONE] * (3 if name == "fastspeech2" else 1)
    )[1]


def model(name: str, folder: str) -> Any:
    run, given = _load(name, folder), np.load(f"{folder}/input.npy")
    return lambda _: {"length": run(given).numpy().shape[1]}


def voice(acoustic: str, vocoder: str) -> Any:
    processor, mel, audio = (
        _processor(),
        _load("fastspeech2", acoustic),
        _load("mb-melgan", vocoder),
    )

    def chunks(text: str) -> Any:
        yield audio(mel(np.int32([processor.text_to_sequence(text)]))).numpy().shape[1] / RATE

    return lambda request: listen(chunks(request[0]))


def _read(dump: Path, name: str, draw: random.Random, clip: dict) -> dict:
    arrays = {
        key: np.load(next((dump / clip["split"] / folder).glob(f"{clip['id']}-*")))
        for key, folder in _ARRAYS.items()
    }
    if is_vocoder(name):
        start = draw.randrange(clip["frames"] - _SEGMENT)
        audio = arrays["audio"][start * HOP :][: _SEGMENT * HOP]
        return {
            "mel": arrays["mel"][start:][:_SEGMENT],
            "audio": audio,
            "frames": np.int32(_SEGMENT),
        }
    ends = np.linspace(0, clip["frames"], clip["tokens"] + 1).astype(np.int32)
    lengths = {key: np.int32(clip[key]) for key in ("tokens", "frames")}
    pitch = arrays["f0"][ends[:-1]] / 200
    return {
        "ids": arrays["ids"],
        "mel": arrays["mel"],
        "durations": np.diff(ends),
        "pitch": pitch,
        **lengths,
    }


def _padded(arrays: list) -> np.ndarray:
    if not np.ndim(arrays[0]):
        return np.stack(arrays)
    longest, rest = max(map(len, arrays)), [(0, 0)] * (arrays[0].ndim - 1)
    return np.stack([np.pad(each, [(0, longest - len(each)), *rest]) for each in arrays])


def _loss(name: str, built: Any) -> Any:
    stft, bands, pqmf = TFMultiResolutionSTFT(), None, None
    if name == "mb-melgan":
        bands = TFMultiResolutionSTFT([384, 683, 171], [150, 300, 60], [30, 60, 10])
        pqmf = TFPQMF(MultiBandMelGANGeneratorConfig())

    def vocoder(batch: dict) -> list:
        made, real = built(batch["mel"], training=True), batch["audio"]
        if pqmf is None:
            return list(stft(real, made[..., 0]))
        split = (pqmf.analysis(real[..., None]), made)
        flat = [tf.reshape(tf.transpose(x, [0, 2, 1]), [-1, tf.shape(x)[1]]) for x in split]
        return [*stft(real, pqmf.synthesis(made)[..., 0]), *bands(*flat)]

    def acoustic(batch: dict) -> list:
        ids, mel, speaker = batch["ids"], batch["mel"], tf.zeros_like(batch["frames"])
        if name == "tacotron2":
            outputs = built(ids, batch["tokens"], speaker, mel, batch["frames"], training=True)
        else:
            variances = [batch["pitch"]] * (2 if name == "fastspeech2" else 0)
            outputs = built(ids, speaker, batch["durations"], *variances, training=True)
        return [*(tf.abs(each - mel) for each in outputs[:2]), *map(tf.square, outputs[2:])]

    return vocoder if is_vocoder(name) else acoustic


def trainer(name: str, dump: str, batch_size: str) -> Any:
    built, draw = _build(name, Path(f"trained-{name}"), training=True), random.Random(0)
    clips = [json.loads(line) for line in Path(dump, "manifest.jsonl").read_text().splitlines()]
    optimizer = (
        tf.keras.optimizers.Adam(1e-5)
        if is_vocoder(name)
        else AdamWeightDecay(1e-5, weight_decay_rate=0.001)
    )
    loss = _loss(name, built)

    def next_batch() -> dict:
        rows = [_read(Path(dump), name, draw, clip) for clip in draw.sample(clips, int(batch_size))]
        return {key: _padded([row[key] for row in rows]) for key in rows[0]}

    batches = [next_batch() for _ in range(20)]
    shapes = {
        key: tf.TensorSpec([None, None, 80][: array.ndim], array.dtype)
        for key, array in batches[0].items()
    }

    @tf.function(input_signature=[shapes])
    def step(batch: dict) -> tf.Tensor:
        value, weights = sum(map(tf.reduce_mean, loss(batch))), built.trainable_variables
        pairs = list(zip(tf.gradients(value, weights), weights))  # noqa: B905
        optimizer.apply_gradients(pairs, *[1.0] * (not is_vocoder(name)))
        return value

    def train(_: None) -> dict:
        batch = batches.pop()
        step(batch).numpy()
        return {"frames": int(batch["frames"].sum()), "padded": batch["mel"][..., 0].size}

    return train


if __name__ == "__main__":
    serve(checkpoint, model, voice, trainer)
