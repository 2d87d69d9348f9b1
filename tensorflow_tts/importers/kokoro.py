"""Importing Kokoro as a StyleTTS 2 model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import InputError
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.core.startup import import_tensorflow
from tensorflow_tts.importers.kokoro_files import STYLE_LENGTHS, read_styles, read_symbols
from tensorflow_tts.importers.kokoro_weights import convert_weights, not_kokoro
from tensorflow_tts.importers.onnx_file import OnnxGraph, run_onnx
from tensorflow_tts.legacy.provenance import typical_statistics
from tensorflow_tts.store.model import DataSpec
from tensorflow_tts.text.settings import TextSettings

if TYPE_CHECKING:
    from tensorflow_tts.models.styletts2.model import StyleTTS2

# Only the rate and the hop are the model's. The rest serves the aligner and the losses.
FEATURES = Features(sample_rate=24000, fft_size=2048, hop=600, window=1200)
SETTINGS = {
    "generator": {"scales": [10, 6], "hop": 5},
    "style_encoder": None,
    "voicing": False,
    "style_lengths": STYLE_LENGTHS,
    "style_rate": 100,
    "lead_frames": 2,
}
# The tensors of the file with which the model is compared.
INNER = {
    "frames": "/encoder/Clip_output_0",
    "f0": "/encoder/F0_proj/Conv_output_0",
    "energy": "/encoder/N_proj/Conv_output_0",
    "latent": "/decoder/decoder/decode.3/Div_4_output_0",
    "source": "/decoder/decoder/generator/Concat_3_output_0",
}
MIN_DECIBELS = 60
# "Hello." in Kokoro's ids.
_PROBE = np.array([[0, 50, 83, 54, 156, 31, 4, 0]], np.int32)
# The file rescales its first samples by accident.
_SKIPPED_SAMPLES = 10


def read_kokoro(
    graph: OnnxGraph, config: Path | None, voices: Path | None
) -> tuple["StyleTTS2", str]:
    """Return Kokoro with the speakers of a folder, once it has given the file's own values."""
    symbols, styles = read_symbols(graph.path, config), read_styles(voices)
    with silenced_stderr(InputError):
        import_tensorflow()
        from tensorflow_tts.modeling.weights import assign_weights, named_weights
        from tensorflow_tts.models.styletts2.model import StyleTTS2
        from tensorflow_tts.models.styletts2.predictors import ENERGY_UNIT, PITCH_UNIT

        values = convert_weights(graph, PITCH_UNIT, ENERGY_UNIT)
        spec = DataSpec(
            TextSettings("kokoro"),
            symbols,
            tuple(styles),
            features=FEATURES,
            statistics=typical_statistics(FEATURES),
            keeps_speaker_table=len(styles) == 1,
        )
        model = StyleTTS2(from_dict(StyleTTS2.settings_class, SETTINGS, "Kokoro"), spec)
    weights = named_weights(model)
    values["speakers/by_length/rows"] = np.stack([each.ravel() for each in styles.values()])
    values["speakers/table/rows"] = np.zeros(weights["speakers/table/rows"].shape, np.float32)
    weights = {name: each for name, each in weights.items() if not name.startswith("aligner/")}
    if odd := [name for name, each in weights.items() if values[name].shape != tuple(each.shape)]:
        raise not_kokoro(graph, f"the weight that becomes {odd[0]} has another shape")
    assign_weights(weights, values, str(graph.path))
    for name, decibels in agreement(model, graph.path, _PROBE).items():
        if not decibels >= MIN_DECIBELS:
            raise not_kokoro(graph, f"its {name} agrees with ours to only {decibels:.0f} dB")
    return model, "Kokoro's fixed sample rate and hop"


def agreement(model: "StyleTTS2", path: Path, ids: np.ndarray) -> dict[str, float]:
    """Return each stage's signal-to-error ratio against the file in dB, for the first speaker.

    The generator is given the file's own source spectrum. The angles of its empty bins are
    rounding noise, which the generator reads, so no two programs agree on the audio without that.
    """
    one = np.ones(1, np.float32)
    style = model.speaker_style(np.zeros(1, np.int32), model.token_mask(ids)).numpy()
    feed = {"input_ids": ids.astype(np.int64), "style": style, "speed": one}
    (result,) = run_onnx(path, [feed], list(INNER.values()))
    theirs = {name: result[tensor] for name, tensor in INNER.items()}
    acoustic, prosodic = np.split(style, 2, -1)
    prosody = model.predict_prosody(ids, prosodic, one, 0 * one)
    found = {"frames": _decibels(prosody.timing.durations, theirs["frames"])}
    if found["frames"] < np.inf:
        return found
    latent = model(ids, acoustic, prosody=prosody)
    assert model.generator is not None
    audio = model.generator(latent, theirs["source"].transpose(0, 2, 1), acoustic)
    return found | {
        "pitch": _decibels(prosody.curves.f0, theirs["f0"]),
        "energy": _decibels(prosody.curves.energy, theirs["energy"]),
        "decoder output": _decibels(latent, theirs["latent"].transpose(0, 2, 1)),
        "audio": _decibels(audio[:, _SKIPPED_SAMPLES:], result["waveform"][:, _SKIPPED_SAMPLES:]),
    }


def _decibels(ours: Any, theirs: np.ndarray) -> float:
    ours, theirs = np.ravel(ours).astype(np.float64), theirs.ravel().astype(np.float64)
    if len(ours) != len(theirs):
        return 0.0
    error = np.sum((ours - theirs) ** 2)
    return float(10 * np.log10(np.sum(theirs**2) / error)) if error else np.inf
