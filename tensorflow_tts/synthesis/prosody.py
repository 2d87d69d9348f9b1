"""Changes of rate, pitch and volume inside an utterance.

A model takes one speed and one pitch for all that it reads. Cutting the sentence where they change
would give each piece the melody of a whole sentence. So the model reads all of it at each setting,
and each word takes its frames from its own reading.
"""

from itertools import groupby
from typing import Any

import numpy as np

from tensorflow_tts.core.controls import PITCH, SPEED
from tensorflow_tts.synthesis.backend import Backend, run_one
from tensorflow_tts.synthesis.chunking import Utterance
from tensorflow_tts.synthesis.options import SynthesisOptions
from tensorflow_tts.synthesis.request import SynthesisRequest
from tensorflow_tts.text.documents.segments import ProsodyChange

_RAMP_SECONDS = 0.01


def read_frames(
    acoustic: Backend, utterance: Utterance, options: SynthesisOptions, request: SynthesisRequest
) -> dict[str, np.ndarray]:
    """Return a model's outputs for an utterance, with each word at its own rate and pitch."""
    info = acoustic.info

    def controls(change: ProsodyChange) -> tuple[tuple[str, float], ...]:
        wanted = {
            "speed": SPEED.clip(options.speed * change.rate),
            "pitch": PITCH.clip(options.pitch + change.pitch),
        }
        for name, value in wanted.items():
            if name not in info.inputs and value != getattr(options, name):
                request.warn_once(
                    f"{info.name} has no control of {name}, so the text's changes of {name} are "
                    "left out."
                )
        return tuple(item for item in wanted.items() if item[0] in info.inputs)

    runs = _runs(utterance, [controls(source.segment.prosody) for source in utterance.sources])
    inputs = {"ids": utterance.ids, **options.inputs(info)}
    readings = {each: run_one(acoustic, inputs | dict(each)) for each in {run[0] for run in runs}}
    first = readings[runs[0][0]]
    if len(runs) == 1:
        return first
    count = len(first[info.main_output])
    framed = [n for n in first if info.outputs[n].is_sequence and len(first[n]) == count]
    parts: dict[str, list[np.ndarray]] = {name: [] for name in (*framed, "durations")}
    for setting, start, end in runs:
        reading = readings[setting]
        frames = slice(reading["durations"][:start].sum(), reading["durations"][:end].sum())
        for name in parts:
            parts[name].append(reading[name][slice(start, end) if name == "durations" else frames])
    return first | {name: np.concatenate(values) for name, values in parts.items()}


def volume_curve(utterance: Utterance, edges: np.ndarray, sample_rate: int) -> np.ndarray | None:
    """Return the gain of each sample, or None if all are 1. `edges` has each token's first."""
    runs = _runs(utterance, [source.segment.prosody.gain for source in utterance.sources])
    if all(gain == 1 for gain, _, _ in runs):
        return None
    places, gains = list[float](), list[float]()
    for gain, start, end in runs:
        ramp = min(_RAMP_SECONDS * sample_rate, edges[end] - edges[start])
        places += edges[start], edges[end] - ramp
        gains += gain, gain
    return np.interp(np.arange(edges[-1]), places, gains).astype(np.float32)


def _runs(utterance: Utterance, values: list[Any]) -> list[tuple[Any, int, int]]:
    """Return each run of words with one value: the value, its first token, and the next run's."""
    words = zip(values, utterance.pronunciation.words, strict=True)
    runs = [(value, next(run)[1].start) for value, run in groupby(words, lambda pair: pair[0])]
    edges = [0, *(start for _, start in runs[1:]), len(utterance.ids)]
    return [(value, edges[index], edges[index + 1]) for index, (value, _) in enumerate(runs)]
