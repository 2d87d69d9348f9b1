"""Piper's format: one ONNX file from Piper's ids to audio, which sherpa-onnx also runs."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from onnx.helper import set_model_props

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.speakers import speaker_inputs
from tensorflow_tts.export.checking import check_voice, loading_again
from tensorflow_tts.export.graphs import announced, report
from tensorflow_tts.export.joining import join
from tensorflow_tts.export.onnx import convert
from tensorflow_tts.export.piper_files import GRAPH, Scales, metadata, write_descriptions
from tensorflow_tts.export.piper_text import PiperText
from tensorflow_tts.export.results import Written
from tensorflow_tts.export.rewriting import rewrite, select
from tensorflow_tts.modeling.backend import ModelFunction
from tensorflow_tts.modeling.base import TextModel
from tensorflow_tts.modeling.folder import load_model
from tensorflow_tts.store.export import Manifest
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.synthesis.onnx_runtime import load_session, run_session
from tensorflow_tts.synthesis.sessions import Session
from tensorflow_tts.text.tokens import END, PAD, START

# The controls that stand for the first and the last of Piper's `scales`.
_NOISE, _DURATION_NOISE = ("noise", "temperature"), ("duration_noise",)
_PROBE_SYMBOLS = (12, 1, 30, 6)

_log = logging.getLogger(__name__)


def write(sources: list[StoredModel], folder: Path) -> Written:
    """Write `voice.onnx`, its config, and the files that sherpa-onnx reads."""
    spec, path = sources[0].spec, folder / GRAPH
    text = PiperText.of(spec)
    if spec.text.lexicon:
        _log.warning("Piper pronounces words itself, and will not use the voice's own lexicon.")
    with silenced_stderr(InputError):
        models = [load_model(source.path) for source in sources]
    reader, (first, second) = (
        models[0],
        (part for each in models for part in ModelFunction.all_of(each)),
    )
    assert isinstance(reader, TextModel)
    scales = _default_scales(reader)
    voice = _as_piper(join(first, second, spec.features), reader, text, scales)
    with announced(sources[0].name):
        # sherpa-onnx passes the inputs by their order.
        model = convert(voice.trace("onnx"), list(voice.specs), sources[0].name)
        set_model_props(model, metadata(spec, text))
        path.write_bytes(model.SerializeToString())
        with loading_again(sources[0].name):
            session = Session(path, load_session).get()
        check = check_voice(
            sources[0].name,
            lambda inputs: voice.run_eagerly(**inputs)["output"],
            lambda inputs: run_session(session, ["output"], inputs)["output"],
            list(_probes(text, scales, len(spec.speakers))),
            spec.features.sample_rate,
        )
    files = GRAPH, *write_descriptions(spec, text, scales, folder)
    manifest = Manifest("piper", spec.features.sample_rate, spec.features, other_files=files)
    return Written(manifest, [report(path, check)])


def voice_ids(ids: tf.Tensor, text: PiperText) -> tf.Tensor:
    """Turn Piper's int32 `[length]` ids into the voice's own."""
    if not text.passes:
        return ids
    # Runtimes differ in where they put these three, and some join several sentences.
    pad, start, end = (text.number[name] for name in (PAD, START, END))
    kept = tf.not_equal(ids, pad) & tf.not_equal(ids, start) & tf.not_equal(ids, end)
    ids = tf.concat([[start], select(ids, kept), [end]], 0)
    for rules in text.passes:
        ids = rewrite(ids, rules, text.number)
    return ids


def _default_scales(model: TextModel) -> Scales:
    def default(names: tuple[str, ...]) -> float:
        return next((model.controls[name].default for name in names if name in model.controls), 0)

    # An imported voice keeps the meaning that its `length_scale` had in Piper.
    length = getattr(model.settings, "length_scale", 1.0)
    return Scales(default(_NOISE), length, default(_DURATION_NOISE))


def _as_piper(
    voice: ModelFunction, model: TextModel, text: PiperText, usual: Scales
) -> ModelFunction:
    """Give a voice the inputs and the output of Piper's own."""
    spec = model.spec
    speakers = np.array(speaker_inputs(spec.speakers, spec.speaker_embeddings))
    speakers = speakers.astype(voice.specs["speaker"].dtype.name)

    def speak(
        input: tf.Tensor, input_lengths: tf.Tensor, scales: tf.Tensor, sid: tf.Tensor | None = None
    ) -> dict[str, tf.Tensor]:
        ids = tf.cast(input, tf.int32)[0, : tf.cast(input_lengths, tf.int32)[0]]
        ids = voice_ids(ids, text)[None]
        noise, length, duration_noise = tf.split(scales, 3)
        wanted = dict.fromkeys(_NOISE, noise) | dict.fromkeys(_DURATION_NOISE, duration_noise)
        wanted["speed"] = usual.length / length
        given = model.with_defaults(ids, {k: v for k, v in wanted.items() if k in model.controls})
        speaker = tf.constant(speakers[:1]) if sid is None else tf.gather(speakers, sid)
        audio = voice.infer(ids=ids, speaker=speaker, **{"seed": tf.zeros(1, tf.int32), **given})
        # Piper's own voices stay within 1, so programs do not limit peaks as `Voice` does.
        peak = tf.maximum(tf.reduce_max(tf.abs(audio["audio"])), 1.0)
        return {"output": tf.reshape(audio["audio"] / peak, [1, 1, 1, -1])}

    kinds: dict[str, Any] = {
        "input": ([1, None], tf.int64),
        "input_lengths": ([1], tf.int64),
        "scales": ([3], tf.float32),
        **({"sid": ([1], tf.int64)} if len(speakers) > 1 else {}),
    }
    return ModelFunction(
        "voice", speak, {name: tf.TensorSpec(*kind, name) for name, kind in kinds.items()}
    )


def _probes(text: PiperText, scales: Scales, speakers: int) -> Iterator[dict[str, np.ndarray]]:
    """Yield random sentences in Piper's layout."""
    random, id_map = np.random.default_rng(0), text.id_map
    choices = [" ", *(symbol for symbol in id_map if symbol.isalpha())]
    for count in _PROBE_SYMBOLS:
        symbols = ["^", *random.choice(choices, count)]
        ids = [each for symbol in symbols for each in id_map[symbol] + id_map["_"]] + id_map["$"]
        yield {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array(scales, np.float32),
            **({"sid": random.integers(speakers, size=1)} if speakers > 1 else {}),
        }
