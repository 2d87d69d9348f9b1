"""Recovering what old checkpoints do not record: their feature definition and statistics."""

import contextlib
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import mel_frequencies
from tensorflow_tts.core.errors import SettingsError, StoredError, listing
from tensorflow_tts.core.settings import from_dict, to_dict
from tensorflow_tts.legacy.arrays import open_array
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.store.dump import Statistics

_22K = Features(22050, 1024, 256, 1024, 80, 80.0, 7600.0, "center", "10", 1e-10)
_24K = replace(_22K, sample_rate=24000, fft_size=2048, hop=300, window=1200)
# The old preprocessing configs. Where several fit a model, `import` asks.
PRESETS = {
    **dict.fromkeys(("ljspeech", "kss", "thorsten", "synpaflex"), _22K),
    **dict.fromkeys(("baker", "jsut"), _24K),
    "libritts": replace(_24K, fft_size=1024, window=1024),
    "ljspeechu": Features(44100, 2048, 512, 2048, 80, 20.0, 11025.0, "center", "10", 1e-10),
}
_KEYS = {"sampling_rate": "sample_rate", "fft_size": "fft_size", "fmin": "fmin", "fmax": "fmax"}
# A rough outline of read speech, as the mean log10 mel at some frequencies and one deviation.
_TYPICAL_MEAN = {100: -2.3, 250: -1.4, 600: -1.5, 1200: -2.2, 2700: -2.3, 4800: -2.6, 7000: -3.2}
_TYPICAL_DEVIATION = 0.75
_TYPICAL_F0, _TYPICAL_ENERGY = (220.0, 60.0), (30.0, 25.0)

_log = logging.getLogger(__name__)


def choose_features(config: OldConfig, dataset: str | None) -> tuple[Features, str]:
    """Return the features that a model was most likely trained on, and the name of their preset.

    The model's own sizes and any preprocessing keys in its config overrule the preset.
    """
    given = _stated_features(config)

    def mismatches(name: str) -> int:
        return sum(getattr(PRESETS[name], key) != value for key, value in given.items())

    name = dataset if dataset in PRESETS else min(PRESETS, key=mismatches)
    if "hop" in given and PRESETS[name].hop != given["hop"]:
        name = min([name, *PRESETS], key=mismatches)
    return _override(PRESETS[name], config), name


def check_features(config: OldConfig, chosen: Features, preset: str, dataset: str | None) -> None:
    """Warn of a wrong hop, and refuse to guess between datasets whose features differ."""
    if (stated := config.document.get("hop_size", chosen.hop)) != chosen.hop:
        _log.warning(
            f"{config.where} has a hop_size of {stated}, but its model makes {chosen.hop} "
            "samples of a frame, which is taken as the hop."
        )
    candidates: dict[Features, list[str]] = {}
    for name, each in PRESETS.items():
        if (each.sample_rate, each.hop) == (chosen.sample_rate, chosen.hop):
            # A preset that contradicts the config is not a candidate.
            with contextlib.suppress(SettingsError):
                candidates.setdefault(_override(each, config), []).append(name)
    if len(candidates) > 1 and dataset != preset:
        choices = ", or ".join(
            f"`fft_size: {each.fft_size}` and `win_length: {each.window}` for {listing(names)}"
            for each, names in candidates.items()
        )
        raise SettingsError(
            f"{config.where} does not say which dataset the model was trained on, and those that "
            "fit have different features. Give --processor the dataset's mapper, or add two lines "
            f"to that config: {choices}."
        )


def _stated_features(config: OldConfig) -> dict[str, Any]:
    document = config.document
    given = {ours: document[key] for key, ours in _KEYS.items() if document.get(key) is not None}
    if (hop := config.upsampling or document.get("hop_size")) is not None:
        given["hop"] = hop
    return given


def _override(preset: Features, config: OldConfig) -> Features:
    """Return a preset, overridden by the values that the config states."""
    document, given = config.document, _stated_features(config)
    values = to_dict(preset) | given | {"bands": config.bands}
    if "win_length" in document or "fft_size" in given:
        values["window"] = document.get("win_length") or values["fft_size"]
    # Values that came from the preset are adjusted so that they do not contradict the config's.
    rate, hop = values["sample_rate"], values["hop"]
    if "fmin" in document and document["fmin"] is None:
        values["fmin"] = 0
    if isinstance(rate, int | float) and document.get("fmax") is None:
        values["fmax"] = rate / 2 if "fmax" in document else min(values["fmax"], rate / 2)
    if isinstance(hop, int) and not {"fft_size", "win_length"} & set(document):
        values |= {key: max(values[key], hop) for key in ("window", "fft_size")}
    return from_dict(Features, values, f"The features of {config.where}")


def typical_statistics(features: Features) -> Statistics:
    """Return the statistics to assume when the real ones are lost."""
    mean = np.interp(mel_frequencies(features), list(_TYPICAL_MEAN), list(_TYPICAL_MEAN.values()))
    deviation = (_TYPICAL_DEVIATION,) * features.bands
    return Statistics(tuple(mean.round(3).tolist()), deviation, *_TYPICAL_F0, *_TYPICAL_ENERGY)


def unit_statistics(features: Features) -> Statistics:
    """Return statistics that change nothing, for a model that standardises nothing."""
    return Statistics((0.0,) * features.bands, (1.0,) * features.bands, 0.0, 1.0, 0.0, 1.0)


def for_raw_mels(statistics: Statistics) -> Statistics:
    """Return the statistics for `--use-norm 0`, which standardised only pitch and energy."""
    bands = len(statistics.mel_mean)
    return replace(statistics, mel_mean=(0.0,) * bands, mel_std=(1.0,) * bands)


def read_statistics(path: Path, bands: int) -> tuple[Statistics, bool]:
    """Read `stats.npy`, and say whether the files for pitch and energy were beside it."""
    mean, deviation = _read_rows(path, bands, "stats.npy")
    others = [path.with_name(f"{path.stem}_{kind}.npy") for kind in ("f0", "energy")]
    found = all(other.is_file() for other in others)
    rest = [value for other in others for value in read_pair(other, other.name)] if found else []
    pitch_and_energy = rest or _TYPICAL_F0 + _TYPICAL_ENERGY
    return Statistics(tuple(mean), tuple(deviation), *pitch_and_energy), found


def read_pair(path: Path, name: str) -> tuple[float, float]:
    """Read the mean and deviation of pitch or energy, from the file that a dump calls `name`."""
    (mean,), (deviation,) = _read_rows(path, 1, name)
    return mean, deviation


def _read_rows(path: Path, columns: int, name: str) -> list[list[float]]:
    advice = f"Give the {name} of the dump that the model was trained on."
    rows = open_array(path, 2, advice)
    if rows.shape != (2, columns):
        raise StoredError(
            f"{path} holds {rows.dtype} values of shape {rows.shape}, but the model needs "
            f"(2, {columns}) numbers: a row of means and a row of deviations. {advice}"
        )
    if not np.isfinite(rows).all() or (rows[1] <= 0).any():
        raise StoredError(f"{path} has a deviation of zero or a value that is not finite. {advice}")
    return rows.astype(float).tolist()
