"""For each old model, the architecture and settings of ours that compute the same."""

from collections.abc import Callable, Mapping
from typing import Any

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.settings import require
from tensorflow_tts.legacy import parameters as old

Translation = tuple[str, dict[str, Any]]

_PADDINGS = {"REFLECT": "reflect", "SYMMETRIC": "symmetric", "CONSTANT": "zeros"}
_INTERPOLATIONS = {"nearest": "nearest", "bilinear": "linear"}
# The functions that a Keras `Activation` layer may name.
_FUNCTIONS = {name: name for name in ("relu", "tanh", "swish", "gelu")} | {"linear": "identity"}
# FastSpeech 2's dropout on its pitch and energy embeddings had no key.
_VARIANCE_DROPOUT = 0.5


def translate(model_type: str, parameters: Any) -> Translation:
    """Return our architecture's name and its `model` settings, as plain data."""
    return _TRANSLATORS[model_type](parameters)


def activation(layer: str | None, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `activation` and `slope` settings for a Keras 2 layer and its arguments."""
    given = {key: value for key, value in arguments.items() if value is not None}
    match layer, given:
        case None, _:
            return {"activation": "identity"}
        case "LeakyReLU", _:
            return {"activation": "leaky_relu", "slope": given.get("alpha", 0.3)}
        case ("ELU", _) | ("Activation", {"activation": "elu"}):
            return {"activation": "elu", "slope": given.get("alpha", 1.0)}
        case "ReLU", _ if not given.get("threshold") and "max_value" not in given:
            return {"activation": "leaky_relu", "slope": given.get("negative_slope", 0.0)}
        case "ReLU", _ if {key: value for key, value in given.items() if value} == {"max_value": 6}:
            return {"activation": "relu6"}
        case "Activation", {"activation": str(name)} if name in _FUNCTIONS:
            return {"activation": _FUNCTIONS[name]}
    raise SettingsError(
        f"nonlinear_activation {layer!r:.40} with {given!r:.80} is not supported. "
        f"Use LeakyReLU, ReLU, ELU, or Activation with one of {', '.join(_FUNCTIONS)}."
    )


def _choice(key: str, value: str, choices: Mapping[str, str]) -> str:
    require(value in choices, f"{key} cannot be {value!r:.40}. Use {' or '.join(choices)}.")
    return choices[value]


def _postnet(p: old.FastSpeechParameters | old.Tacotron2Parameters) -> dict[str, Any]:
    return {
        "layers": p.n_conv_postnet,
        "channels": p.postnet_conv_filters,
        "kernel": p.postnet_conv_kernel_sizes,
        "dropout": p.postnet_dropout_rate,
    }


def _stack(p: old.FastSpeechParameters, side: str) -> dict[str, Any]:
    names = {
        "layers": "num_hidden_layers",
        "channels": "hidden_size",
        "inner_channels": "intermediate_size",
        "kernel": "intermediate_kernel_size",
        "heads": "num_attention_heads",
        "head_channels": "attention_head_size",
        "activation": "hidden_act",
    }
    return {
        "block": "attention",
        **{ours: getattr(p, f"{side}_{theirs}") for ours, theirs in names.items()},
        "dropout": p.hidden_dropout_prob,
        "attention_dropout": p.attention_probs_dropout_prob,
        "norm_epsilon": p.layer_norm_eps,
    }


def _fastspeech(p: old.FastSpeechParameters) -> Translation:
    return "fastspeech", {
        "encoder": _stack(p, "encoder"),
        "decoder": _stack(p, "decoder"),
        "predictor": {
            "layers": p.num_duration_conv_layers,
            "channels": p.duration_predictor_filters,
            "kernel": p.duration_predictor_kernel_sizes,
            "dropout": p.duration_predictor_dropout_probs,
            "order": "norm-relu6",
            "norm_epsilon": p.layer_norm_eps,
        },
        "postnet": _postnet(p),
        "min_duration": 0,
    }


def _fastspeech2(p: old.FastSpeech2Parameters) -> Translation:
    return "fastspeech2", _fastspeech(p)[1] | {
        "predictor": {
            "layers": p.variant_prediction_num_conv_layers,
            "channels": p.variant_predictor_filter,
            "kernel": p.variant_predictor_kernel_size,
            "dropout": p.variant_predictor_dropout_rate,
            "order": "relu-norm",
            "norm_epsilon": p.layer_norm_eps,
        },
        "pitch_level": "token",
        "variance_dropout": _VARIANCE_DROPOUT,
    }


def _tacotron2(p: old.Tacotron2Parameters) -> Translation:
    return "tacotron2", {
        "encoder": {
            "embedding_channels": p.embedding_hidden_size,
            "embedding_dropout": p.embedding_dropout_prob,
            "norm_epsilon": p.layer_norm_eps,
            "layers": p.n_conv_encoder,
            "channels": p.encoder_conv_filters,
            "kernel": p.encoder_conv_kernel_sizes,
            "activation": p.encoder_conv_activation,
            "dropout": p.encoder_conv_dropout_rate,
            "units": p.encoder_lstm_units,
        },
        "decoder": {
            "prenet_layers": p.n_prenet_layers,
            "prenet_channels": p.prenet_units,
            "prenet_activation": p.prenet_activation,
            "prenet_dropout": p.prenet_dropout_rate,
            "units": p.decoder_lstm_units,
            "layers": p.n_lstm_decoder,
            "attention": {
                "kind": "location",
                "channels": p.attention_dim,
                "filters": p.attention_filters,
                "kernel": p.attention_kernel,
            },
        },
        "postnet": _postnet(p),
        "reduction_factor": p.reduction_factor,
        "window": None,
        "stop": {"rule": "logits", "rest_seconds": None},
    }


def _generator(p: old.MelGANParameters | old.HiFiGANParameters) -> dict[str, Any]:
    widths = p.stack_kernel_size
    require(
        all(
            each % 2 for each in (p.kernel_size, *([widths] if isinstance(widths, int) else widths))
        ),
        "kernel_size and stack_kernel_size must be odd, or frames and samples do not line up.",
    )
    return {
        "channels": p.filters,
        "kernel": p.kernel_size,
        "scales": list(p.upsample_scales),
        **activation(p.nonlinear_activation, p.nonlinear_activation_params),
        "padding": _choice("padding_type", p.padding_type.upper(), _PADDINGS),
        "bias": p.use_bias,
        "weight_norm": p.is_weight_norm,
        "bounded": p.use_final_nolinear_activation,
    }


def _melgan(p: old.MelGANParameters) -> Translation:
    settings = _generator(p) | {
        "stacks": p.stacks,
        "stack_kernel": p.stack_kernel_size,
        "stack_padding": "reflect",
    }
    if p.out_channels == 1:
        return "melgan", settings
    # The old multi-band trainer held its generator in the plain class.
    bank = p if isinstance(p, old.MultiBandMelGANParameters) else old.MultiBandMelGANParameters()
    pqmf = {"taps": bank.taps, "cutoff": bank.cutoff_ratio, "beta": bank.beta}
    return "mb-melgan", settings | {"subbands": p.out_channels, "pqmf": pqmf}


def _multiband_melgan(p: old.MultiBandMelGANParameters) -> Translation:
    require(
        p.out_channels == p.subbands > 1,
        f"out_channels ({p.out_channels}) and subbands ({p.subbands}) must be the same number, "
        "2 or more.",
    )
    return _melgan(p)


def _require_mono(channels: int) -> None:
    require(channels == 1, f"out_channels must be 1, not {channels}: audio is mono.")


def _hifigan(p: old.HiFiGANParameters) -> Translation:
    _require_mono(p.out_channels)
    require(
        p.stacks == len(p.stack_kernel_size) == len(p.stack_dilation_rate),
        f"stack_kernel_size and stack_dilation_rate must each have stacks ({p.stacks}) items.",
    )
    settings = _generator(p)
    return "hifigan", settings | {
        "block_type": 1,
        "block_kernels": list(p.stack_kernel_size),
        "block_dilations": [list(dilations) for dilations in p.stack_dilation_rate],
        "last_slope": settings.get("slope", 0.0),
        "block_padding": "reflect",
        "block_weight_norm": False,
    }


def _parallel_wavegan(p: old.ParallelWaveGANParameters) -> Translation:
    _require_mono(p.out_channels)
    require(
        p.upsample_conditional_features and not p.use_causal_conv,
        "upsample_conditional_features must be true and use_causal_conv false. "
        "No other generator could make audio from mels.",
    )
    up = p.upsample_params
    return "parallel-wavegan", {
        "layers": p.n_layers,
        "stacks": p.stacks,
        "kernel": p.kernel_size,
        "channels": p.residual_channels,
        "gate_channels": p.gate_channels,
        "skip_channels": p.skip_channels,
        "conditioning": {
            "channels": p.aux_channels,
            "context": p.aux_context_window,
            "scales": list(up.upsample_scales),
            "interpolation": _choice("interpolate_mode", up.interpolate_mode, _INTERPOLATIONS),
            "band_kernel": up.freq_axis_kernel_size,
            **activation(up.nonlinear_activation, up.nonlinear_activation_params),
        },
        "dropout": p.dropout_rate,
        "bias": p.use_bias,
        "weight_norm": False,
    }


_TRANSLATORS: dict[str, Callable[[Any], Translation]] = {
    "tacotron2": _tacotron2,
    "fastspeech": _fastspeech,
    "fastspeech2": _fastspeech2,
    "melgan_generator": _melgan,
    "multiband_melgan_generator": _multiband_melgan,
    "hifigan_generator": _hifigan,
    "parallel_wavegan_generator": _parallel_wavegan,
}
