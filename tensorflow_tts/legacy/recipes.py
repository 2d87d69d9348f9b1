"""Translating the training keys of a TensorFlowTTS 1.8 config into our run settings."""

import contextlib
import logging
import math
from typing import Any

from tensorflow_tts.core.errors import SettingsError, listing
from tensorflow_tts.core.settings import from_dict, merge, require
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.parameters import activation
from tensorflow_tts.legacy.weight_map import MappedArray, layout
from tensorflow_tts.store.dump import DumpInfo
from tensorflow_tts.text.tables import word_list

Settings = dict[str, Any]

# For a config that gives no number of steps.
USUAL_STEPS = 200_000

_STEP_KEYS = {
    "train_max_steps": "steps",
    "save_interval_steps": "checkpoint_every",
    "eval_interval_steps": "validate_every",
    "log_interval_steps": "log_every",
}
# The old names of the groups of `layout`.
_GROUPS = {
    "tacotron2": word_list("encoder decoder_cell post_net residual_projection"),
    "fastspeech": word_list("embeddings encoder duration_predictor decoder mel_before postnet"),
    "fastspeech2": word_list(
        "embeddings encoder decoder mel_before postnet f0_predictor energy_predictor "
        "duration_predictor f0_embeddings energy_embeddings"
    ),
}
# A smooth exponential decay is approximated by at most this many drops.
_MAX_DECAY_STEPS = 50

_log = logging.getLogger(__name__)


class _OldSection:
    """Reads old keys with their types checked, so that a fault is named in the old terms."""

    def __init__(self, data: Any, where: str, prefix: str = "") -> None:
        self.data = from_dict(dict[str, Any], {} if data is None else data, where, prefix)
        self._where, self._prefix = where, f"{prefix}." if prefix else ""

    def get(self, key: str, default: Any, kind: Any = None) -> Any:
        if self.data.get(key) is None:
            return default
        return from_dict(kind or type(default), self.data[key], self._where, self._prefix + key)

    def positive(self, key: str, default: float) -> Any:
        value = self.get(key, default)
        require(value > 0, f"{self._where}: {self._prefix}{key} must be above zero, not {value}.")
        return value

    def numbers(self, key: str, default: tuple[int, ...]) -> list[int]:
        return list(self.get(key, default, tuple[int, ...]))

    def section(self, key: str) -> "_OldSection":
        return _OldSection(self.data.get(key), self._where, self._prefix + key)

    def error(self, key: str, fault: str) -> SettingsError:
        return SettingsError(f"{self._where}: {self._prefix}{key} {fault}")


def run_settings(config: OldConfig, dump: DumpInfo, devices: int = 1) -> Settings:
    """Return the settings of a run like the one that an old config describes."""
    old = _OldSection(config.document, config.where)
    accumulation = old.positive("gradient_accumulation_steps", 1)
    given = [key for key in _STEP_KEYS if old.data.get(key) is not None]
    train = {_STEP_KEYS[key]: old.positive(key, 1) for key in given}
    # The old batch size was per device and per gradient accumulation step.
    train |= {
        "batch_size": old.positive("batch_size", 16) * accumulation * devices,
        "accumulate": accumulation,
    }
    steps = train.setdefault("steps", USUAL_STEPS)
    if steps > 1000 * train.get("validate_every", steps) and train["validate_every"] < 20:
        _log.warning(
            f"{config.where} validates every {train['validate_every']} steps, which will take most "
            "of the time. Raise eval_interval_steps and save_interval_steps."
        )
    own = _acoustic(old, config, dump, steps) if config.is_acoustic else _gan(old, config, steps)
    return merge({"architecture": config.architecture, "model": config.model, "train": train}, own)


def _acoustic(old: _OldSection, config: OldConfig, dump: DumpInfo, steps: int) -> Settings:
    given = old.section("optimizer_params")
    rate = given.positive("initial_learning_rate", 1e-3)
    floor = given.get("end_learning_rate", 0.0) / rate
    schedule = {"warmup_steps": int(given.get("warmup_proportion", 0.0) * steps)}
    optimizer = {
        "learning_rate": rate,
        "epsilon": 1e-6,
        "weight_decay": given.get("weight_decay", 0.0),
        "schedule": schedule | ({"kind": "cosine", "floor": floor} if floor < 1 else {}),
    }
    shortest = old.get("mel_length_threshold", 0) * old.get("remove_short_samples", False)
    return {
        "data.min_seconds": shortest * dump.features.frame_seconds or None,
        "train.optimizer": optimizer,
        "train.freeze": _frozen(old, config, len(dump.speakers) > 1),
    }


def _frozen(old: _OldSection, config: OldConfig, has_speakers: bool) -> list[str]:
    """Return the weights whose names have none of the fragments of `var_train_expr`."""
    fragments = list(filter(None, old.get("var_train_expr", "").split("|")))
    names = {
        array.name: f"{group}/{array.name}".replace("/rows", "/embeddings")
        for group, arrays in zip(_GROUPS[config.architecture], layout(config), strict=True)
        for array in arrays
        if isinstance(array, MappedArray) and (has_speakers or "speaker/" not in array.name)
    }
    for fragment in fragments:
        if not any(fragment in name for name in names.values()):
            raise old.error(
                "var_train_expr",
                f"has {fragment!r:.40}, which is in no weight's name. Use parts of "
                f"{listing(_GROUPS[config.architecture], 10)}, or --set train.freeze.",
            )
    frozen = [ours for ours, name in names.items() if not any(part in name for part in fragments)]
    return frozen if fragments else []


def _gan(old: _OldSection, config: OldConfig, steps: int) -> Settings:
    kind, weight = config.architecture, old.get("lambda_adv", 4.0)
    # Plain MelGAN alone had no spectral loss, and no weight on its adversarial one.
    spectral = kind != "melgan" or "stft_loss_params" in old.data
    weight = weight if spectral else 1.0
    matching = old.get("lambda_feat_match", 10.0) * (kind in ("melgan", "hifigan"))
    loss = {"stft": float(spectral), "mel": 0, "adversarial": weight}
    optimizer = "radam" if kind == "parallel-wavegan" else "adam"
    settings = {
        "loss": loss | {"feature_matching": weight * matching},
        "data.segment_frames": old.positive("batch_max_steps", 8192) // (config.upsampling or 1),
        "discriminator": _discriminator(old, kind),
        "train.discriminator_start": old.get("discriminator_train_start_steps", 0),
    }
    for theirs, ours in (("generator", "optimizer"), ("discriminator", "discriminator_optimizer")):
        section = old.section(f"{theirs}_optimizer_params")
        settings[f"train.{ours}"] = {"name": optimizer, **_optimizer(section, steps)}
    for theirs, ours in (("stft", "stft"), ("subband_stft", "subband")):
        section = old.section(f"{theirs}_loss_params")
        lists = [
            section.numbers(key, ()) for key in ("fft_lengths", "frame_steps", "frame_lengths")
        ]
        if len(set(map(len, lists))) > 1:
            raise section.error("fft_lengths", "must be as long as the other two lists.")
        if lists[0] and (ours == "stft" or kind == "mb-melgan"):
            settings[f"{ours}_resolutions"] = [list(each) for each in zip(*lists, strict=True)]
    return settings


def _optimizer(old: _OldSection, steps: int) -> Settings:
    kind, given = old.get("lr_fn", ""), old.section("lr_params")
    rate, schedule = old.positive("lr", old.positive("learning_rate", 1e-3)), {}
    if kind == "PiecewiseConstantDecay":
        values = given.get("values", (), tuple[float, ...])
        boundaries = given.numbers("boundaries", ())
        if len(values) != len(boundaries) + 1 or min(values) <= 0:
            raise given.error("values", "must be above zero, and one more than the boundaries.")
        # Our stepwise schedule halves the rate, so a boundary is repeated once per halving.
        rate, halvings = values[0], list[int]()
        for boundary, value in zip(boundaries, values[1:], strict=True):
            halvings += [boundary] * (round(math.log2(rate / value)) - len(halvings))
        schedule = {"kind": "stepwise", "boundaries": halvings} if halvings else {}
    elif kind == "ExponentialDecay":
        rate = given.positive("initial_learning_rate", rate)
        period = given.positive("decay_steps", 1)
        stair = period if given.get("staircase", False) else 1
        stair *= math.ceil(steps / _MAX_DECAY_STEPS / stair)
        factor = given.positive("decay_rate", 1.0) ** (stair / period)
        boundaries = list(range(stair, steps + stair, stair))
        schedule = {"kind": "stepwise", "boundaries": boundaries, "factor": factor}
    elif kind:
        raise old.error(
            "lr_fn", f"cannot be {kind!r:.40}. Use PiecewiseConstantDecay or ExponentialDecay."
        )
    betas = {"beta_1": old.get("beta_1", 0.9), "beta_2": old.get("beta_2", 0.999)}
    return {"learning_rate": rate, **betas, "clip_norm": None, "schedule": schedule}


def _discriminator(old: _OldSection, kind: str) -> Settings:
    if kind == "parallel-wavegan":
        given = old.section("parallel_wavegan_discriminator_params")
        return {
            "layers": given.get("n_layers", 10),
            "channels": given.get("conv_channels", 64),
            "kernel": given.get("kernel_size", 3),
            "bias": given.get("use_bias", True),
            **_activation_and_norm(given, weight_norm=False),
        }
    prefix = "multiband_" * ("multiband_melgan_discriminator_params" in old.data)
    given = old.section(f"{prefix}melgan_discriminator_params")
    multi_scale = {
        "scales": given.get("scales", 3),
        "channels": given.get("filters", 16),
        "max_channels": given.get("max_downsample_filters", 1024),
        "strides": given.numbers("downsample_scales", (4, 4, 4, 4)),
        **_activation_and_norm(given),
    }
    if kind != "hifigan":
        return multi_scale
    given = old.section("hifigan_discriminator_params")
    width, channels = given.get("filters", 8), []
    for _ in range(min(given.positive("n_layers", 5), 32)):
        width = min(width * given.get("filter_scales", 4), given.get("max_filters", 1024))
        channels.append(width)
    multi_period = {
        "periods": given.numbers("period_scales", (2, 3, 5, 7, 11)),
        "channels": channels,
        "strides": [given.get("strides", 3)] * len(channels),
        "kernel": given.get("kernel_size", 5),
        **_activation_and_norm(given),
    }
    return {"multi_period": multi_period, "multi_scale": multi_scale}


def _activation_and_norm(old: _OldSection, weight_norm: bool = True) -> Settings:
    arguments = old.get("nonlinear_activation_params", {"alpha": 0.2}, dict[str, Any])
    layer, chosen = old.get("nonlinear_activation", "LeakyReLU"), {}
    # The error from `activation` names no file, and suggests layers that only generators take.
    with contextlib.suppress(SettingsError):
        chosen = activation(layer, arguments)
    if chosen.get("activation") != "leaky_relu":
        raise old.error("nonlinear_activation", "must be LeakyReLU or a plain ReLU.")
    return {"slope": chosen["slope"], "weight_norm": old.get("is_weight_norm", weight_norm)}
