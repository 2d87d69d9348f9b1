"""Importing a Piper voice as a VITS model."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import InputError, SettingsError, StoredError
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.core.startup import import_tensorflow
from tensorflow_tts.importers.onnx_file import OnnxGraph, run_onnx
from tensorflow_tts.importers.piper_config import PiperConfig
from tensorflow_tts.importers.piper_weights import PiperWeights
from tensorflow_tts.legacy.provenance import unit_statistics
from tensorflow_tts.store.model import DataSpec

if TYPE_CHECKING:
    from tensorflow_tts.models.vits.model import Vits

MAX_ERROR = 1e-3
# Rounding can tip a duration, so a few sentences are tried.
_PROBES, _PROBE_SYMBOLS = 3, 8


def read_piper(graph: OnnxGraph, config: Path | None, voices: Path | None) -> tuple["Vits", str]:
    """Return a Piper file's model, once it has given the file's own audio."""
    if voices is not None:
        raise SettingsError(f"--voices is for Kokoro, and {graph.path} is Piper's. Leave it out.")
    path = config or graph.path.with_name(f"{graph.path.name}.json")
    if not path.is_file():
        raise StoredError(
            f"{path} is missing. Download it with the voice, or give its place with --config."
        )
    piper, weights = PiperConfig.read(path), PiperWeights(graph)
    hop = math.prod(weights.settings["decoder"]["scales"])
    if piper.hop not in (None, hop):
        raise StoredError(
            f"{path} has a hop of {piper.hop}, and {graph.path} of {hop}. "
            "Give --config the file that was published with the voice."
        )
    rate = piper.sample_rate
    features = {"sample_rate": rate, "hop": hop, "fmax": min(Features.fmax, rate / 2)}
    spec = _describe(piper, weights, from_dict(Features, features, str(path)))
    section = weights.settings | {
        name: getattr(piper, name) for name in ("noise", "duration_noise", "length_scale")
    }
    with silenced_stderr(InputError):
        import_tensorflow()
        from tensorflow_tts.modeling.weights import assign_weights, named_weights
        from tensorflow_tts.models.vits.model import Vits, VitsSettings

        model = Vits(from_dict(VitsSettings, section, str(graph.path)), spec)
    assign_weights(named_weights(model), weights.values, str(graph.path))
    _compare(model, graph, piper.default_speaker)
    return model, str(path)


def _describe(piper: PiperConfig, weights: PiperWeights, features: Features) -> DataSpec:
    """Describe the voice's data, and put its default speaker's row first, as ours is."""
    known = piper.vocabulary(weights.symbols, weights.speakers)
    order = sorted(range(len(known.speakers)), key=lambda row: row != piper.default_speaker)
    if weights.speakers:
        weights.values["speakers/rows"] = weights.values["speakers/rows"][order]
    return DataSpec(
        known.text,
        known.symbols,
        tuple(known.speakers[row] for row in order),
        features=features,
        statistics=unit_statistics(features),
        keeps_speaker_table=weights.speakers == 1,
    )


def _compare(model: "Vits", graph: OnnxGraph, speaker: int) -> None:
    """Refuse a model that does not speak as the file does, with the noise off."""
    symbols, random = model.spec.symbols, np.random.default_rng(0)
    letters = [row for row, symbol in enumerate(symbols) if symbol.isalpha()] or [len(symbols) - 1]
    sentences = np.zeros((_PROBES, 1, 2 * _PROBE_SYMBOLS - 1), np.int64)
    sentences[..., ::2] = random.choice(letters, (_PROBES, 1, _PROBE_SYMBOLS))
    shared: dict[str, np.ndarray] = {
        "input_lengths": np.array([sentences.shape[-1]], np.int64),
        "scales": np.array([0, model.settings.length_scale, 0], np.float32),
        **({"sid": np.array([speaker], np.int64)} if "sid" in graph.inputs else {}),
    }
    results = run_onnx(graph.path, [{"input": ids, **shared} for ids in sentences])
    for ids, result in zip(sentences, results, strict=True):
        off = np.zeros(1, np.float32)
        spoken = model.speak(
            ids.astype(np.int32), np.zeros(1, np.int32), noise=off, duration_noise=off
        )
        ours, theirs = spoken["audio"].numpy().ravel(), next(iter(result.values())).ravel()
        fault = f"it gives {len(ours)} samples where the file gives {len(theirs)}"
        if len(ours) == len(theirs):
            if (error := np.abs(ours - theirs).max()) <= MAX_ERROR:
                return
            fault = f"its audio is off by {error:.2g}, and {MAX_ERROR:g} is allowed"
            break
    raise StoredError(
        f"The model made from {graph.path} does not speak as that file does: {fault}. "
        "The file is damaged, or is a variant of VITS that cannot be imported."
    )
