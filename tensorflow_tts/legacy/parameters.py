"""The arguments of TensorFlowTTS 1.8's seven models, and the settings of ours that they become.

Each field has its old name and default. A field made with `maps_to` is copied to our settings.
"""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, Literal

from tensorflow_tts.core.errors import SettingsError
from tensorflow_tts.core.settings import merge, require, require_positive, to_dict

# Our architecture's name, and the `model` settings with which it computes what the old model did.
Translation = tuple[str, dict[str, Any]]
_Activation = Literal["identity", "tanh", "relu", "swish", "mish", "gelu", "gelu_new"]

_PADDINGS = {"REFLECT": "reflect", "SYMMETRIC": "symmetric", "CONSTANT": "zeros"}
_INTERPOLATIONS = {"nearest": "nearest", "bilinear": "linear"}
# The functions that a Keras `Activation` layer may name.
_FUNCTIONS = {name: name for name in ("relu", "tanh", "swish", "gelu")} | {"linear": "identity"}


def maps_to(*keys: str, default: Any = MISSING) -> Any:
    """Declare an old argument whose value goes to these dotted keys of our settings."""
    return field(default=default, metadata={"keys": keys})


def mapped_settings(parameters: Any, others: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that the fields map to, together with `others`."""
    values = to_dict(parameters)
    mapped = {key: values[f.name] for f in fields(parameters) for key in f.metadata.get("keys", ())}
    return merge({}, {**mapped, **others})


@dataclass(frozen=True)
class _Acoustic:
    dataset: str = "ljspeech"
    vocab_size: int = 149
    n_speakers: int = 1
    initializer_range: float = 0.02
    n_conv_postnet: int = maps_to("postnet.layers", default=5)
    postnet_conv_filters: int = maps_to("postnet.channels", default=512)
    postnet_conv_kernel_sizes: int = maps_to("postnet.kernel", default=5)
    postnet_dropout_rate: float = maps_to("postnet.dropout", default=0.1)

    def __post_init__(self) -> None:
        require_positive(self, "vocab_size", "n_speakers", "n_conv_postnet")


@dataclass(frozen=True)
class Tacotron2Parameters(_Acoustic):
    n_speakers: int = 5
    embedding_hidden_size: int = maps_to("encoder.embedding_channels", default=512)
    layer_norm_eps: float = maps_to("encoder.norm_epsilon", default=1e-6)
    embedding_dropout_prob: float = maps_to("encoder.embedding_dropout", default=0.1)
    n_conv_encoder: int = maps_to("encoder.layers", default=3)
    encoder_conv_filters: int = maps_to("encoder.channels", default=512)
    encoder_conv_kernel_sizes: int = maps_to("encoder.kernel", default=5)
    encoder_conv_activation: _Activation = maps_to("encoder.activation", default="mish")
    encoder_conv_dropout_rate: float = maps_to("encoder.dropout", default=0.5)
    encoder_lstm_units: int = maps_to("encoder.units", default=256)
    reduction_factor: int = maps_to("reduction_factor", default=5)
    n_prenet_layers: int = maps_to("decoder.prenet_layers", default=2)
    prenet_units: int = maps_to("decoder.prenet_channels", default=256)
    prenet_activation: _Activation = maps_to("decoder.prenet_activation", default="mish")
    prenet_dropout_rate: float = maps_to("decoder.prenet_dropout", default=0.5)
    n_lstm_decoder: int = maps_to("decoder.layers", default=1)
    decoder_lstm_units: int = maps_to("decoder.units", default=1024)
    attention_type: Literal["lsa"] = "lsa"
    attention_dim: int = maps_to("decoder.attention.channels", default=128)
    attention_filters: int = maps_to("decoder.attention.filters", default=32)
    attention_kernel: int = maps_to("decoder.attention.kernel", default=31)
    n_mels: int = 80

    def translate(self) -> Translation:
        stop = {"rule": "logits", "rest_seconds": None}
        others = {"decoder.attention.kind": "location", "window": None, "stop": stop}
        return "tacotron2", mapped_settings(self, others)


@dataclass(frozen=True)
class FastSpeechParameters(_Acoustic):
    encoder_hidden_size: int = maps_to("encoder.channels", default=384)
    encoder_num_hidden_layers: int = maps_to("encoder.layers", default=4)
    encoder_num_attention_heads: int = maps_to("encoder.heads", default=2)
    encoder_attention_head_size: int = maps_to("encoder.head_channels", default=192)
    encoder_intermediate_size: int = maps_to("encoder.inner_channels", default=1024)
    encoder_intermediate_kernel_size: int = maps_to("encoder.kernel", default=3)
    encoder_hidden_act: _Activation = maps_to("encoder.activation", default="mish")
    decoder_hidden_size: int = maps_to("decoder.channels", default=384)
    decoder_num_hidden_layers: int = maps_to("decoder.layers", default=4)
    decoder_num_attention_heads: int = maps_to("decoder.heads", default=2)
    decoder_attention_head_size: int = maps_to("decoder.head_channels", default=192)
    decoder_intermediate_size: int = maps_to("decoder.inner_channels", default=1024)
    decoder_intermediate_kernel_size: int = maps_to("decoder.kernel", default=3)
    decoder_hidden_act: _Activation = maps_to("decoder.activation", default="mish")
    output_attentions: bool = True
    output_hidden_states: bool = True
    hidden_dropout_prob: float = maps_to("encoder.dropout", "decoder.dropout", default=0.1)
    attention_probs_dropout_prob: float = maps_to(
        "encoder.attention_dropout", "decoder.attention_dropout", default=0.1
    )
    layer_norm_eps: float = maps_to(
        "encoder.norm_epsilon", "decoder.norm_epsilon", "predictor.norm_epsilon", default=1e-5
    )
    max_position_embeddings: int = 2048
    num_duration_conv_layers: int = maps_to("predictor.layers", default=2)
    duration_predictor_filters: int = maps_to("predictor.channels", default=256)
    duration_predictor_kernel_sizes: int = maps_to("predictor.kernel", default=3)
    duration_predictor_dropout_probs: float = maps_to("predictor.dropout", default=0.1)
    num_mels: int = 80

    def translate(self) -> Translation:
        blocks = {"encoder.block": "attention", "decoder.block": "attention"}
        durations = {"predictor.order": "norm-relu6", "min_duration": 0}
        return "fastspeech", mapped_settings(self, blocks | durations)


@dataclass(frozen=True)
class FastSpeech2Parameters(FastSpeechParameters):
    """These fields come last, so they override those of FastSpeech's duration predictor."""

    variant_prediction_num_conv_layers: int = maps_to("predictor.layers", default=2)
    variant_predictor_filter: int = maps_to("predictor.channels", default=256)
    variant_predictor_kernel_size: int = maps_to("predictor.kernel", default=3)
    variant_predictor_dropout_rate: float = maps_to("predictor.dropout", default=0.5)

    def translate(self) -> Translation:
        # The dropout on the pitch and energy embeddings was fixed in the old code.
        changes = {"predictor.order": "relu-norm", "pitch_level": "token", "variance_dropout": 0.5}
        return "fastspeech2", merge(super().translate()[1], changes)


@dataclass(frozen=True)
class _Generator:
    out_channels: int = 1
    kernel_size: int = maps_to("kernel", default=7)
    filters: int = maps_to("channels", default=512)
    use_bias: bool = maps_to("bias", default=True)
    upsample_scales: tuple[int, ...] = maps_to("scales", default=(8, 8, 2, 2))
    nonlinear_activation: str = "LeakyReLU"
    nonlinear_activation_params: dict[str, Any] = field(default_factory=lambda: {"alpha": 0.2})
    padding_type: str = "REFLECT"
    use_final_nolinear_activation: bool = maps_to("bounded", default=True)
    is_weight_norm: bool = maps_to("weight_norm", default=True)
    initializer_seed: int = 42

    def _generator_settings(self, *stack_kernels: int) -> dict[str, Any]:
        require(
            all(width % 2 for width in (self.kernel_size, *stack_kernels)),
            "kernel_size and stack_kernel_size must be odd, or frames and samples do not line up.",
        )
        others = activation(self.nonlinear_activation, self.nonlinear_activation_params)
        others["padding"] = _choice("padding_type", self.padding_type.upper(), _PADDINGS)
        return mapped_settings(self, others)


@dataclass(frozen=True)
class MelGANParameters(_Generator):
    stacks: int = maps_to("stacks", default=3)
    stack_kernel_size: int = maps_to("stack_kernel", default=3)

    def translate(self) -> Translation:
        settings = self._generator_settings(self.stack_kernel_size) | {"stack_padding": "reflect"}
        if self.out_channels == 1:
            return "melgan", settings
        # The old multi-band trainer used this class too, with the default PQMF.
        bank = self if isinstance(self, MultiBandMelGANParameters) else MultiBandMelGANParameters()
        pqmf = {"taps": bank.taps, "cutoff": bank.cutoff_ratio, "beta": bank.beta}
        return "mb-melgan", settings | {"subbands": self.out_channels, "pqmf": pqmf}


@dataclass(frozen=True)
class MultiBandMelGANParameters(MelGANParameters):
    subbands: int = 4
    taps: int = 62
    cutoff_ratio: float = 0.142
    beta: float = 9.0

    def translate(self) -> Translation:
        require(
            self.out_channels == self.subbands > 1,
            f"out_channels ({self.out_channels}) and subbands ({self.subbands}) must be the same "
            "number, 2 or more.",
        )
        return super().translate()


@dataclass(frozen=True)
class HiFiGANParameters(_Generator):
    filters: int = maps_to("channels", default=128)
    stacks: int = 3
    stack_kernel_size: tuple[int, ...] = maps_to("block_kernels", default=(3, 7, 11))
    stack_dilation_rate: tuple[tuple[int, ...], ...] = maps_to(
        "block_dilations", default=((1, 3, 5),) * 3
    )

    def translate(self) -> Translation:
        _require_mono(self.out_channels)
        require(
            self.stacks == len(self.stack_kernel_size) == len(self.stack_dilation_rate),
            f"stack_kernel_size and stack_dilation_rate each need stacks ({self.stacks}) items.",
        )
        settings = self._generator_settings(*self.stack_kernel_size)
        blocks = {"block_type": 1, "block_padding": "reflect", "block_weight_norm": False}
        return "hifigan", settings | blocks | {"last_slope": settings.get("slope", 0.0)}


@dataclass(frozen=True)
class UpsampleParameters:
    upsample_scales: tuple[int, ...] = maps_to("scales", default=(4, 4, 4, 4))
    nonlinear_activation: str | None = None
    nonlinear_activation_params: dict[str, Any] = field(default_factory=dict)
    interpolate_mode: str = "nearest"
    freq_axis_kernel_size: int = maps_to("band_kernel", default=1)
    # `save_pretrained` repeated these three here. The generator's own values are the ones used.
    aux_channels: int | None = None
    aux_context_window: int | None = None
    use_causal_conv: bool = False


@dataclass(frozen=True)
class ParallelWaveGANParameters:
    out_channels: int = 1
    kernel_size: int = maps_to("kernel", default=3)
    n_layers: int = maps_to("layers", default=30)
    stacks: int = maps_to("stacks", default=3)
    residual_channels: int = maps_to("channels", default=64)
    gate_channels: int = maps_to("gate_channels", default=128)
    skip_channels: int = maps_to("skip_channels", default=64)
    aux_channels: int = maps_to("conditioning.channels", default=80)
    aux_context_window: int = maps_to("conditioning.context", default=2)
    dropout_rate: float = maps_to("dropout", default=0.0)
    use_bias: bool = maps_to("bias", default=True)
    use_causal_conv: bool = False
    upsample_conditional_features: bool = True
    upsample_params: UpsampleParameters = UpsampleParameters()
    initializer_seed: int = 42

    def translate(self) -> Translation:
        _require_mono(self.out_channels)
        require(
            self.upsample_conditional_features and not self.use_causal_conv,
            "upsample_conditional_features must be true and use_causal_conv false. "
            "No other generator could make audio from mels.",
        )
        up = self.upsample_params
        others = activation(up.nonlinear_activation, up.nonlinear_activation_params)
        others["interpolation"] = _choice("interpolate_mode", up.interpolate_mode, _INTERPOLATIONS)
        conditioning = {"conditioning": mapped_settings(up, others)}
        return "parallel-wavegan", mapped_settings(self, conditioning | {"weight_norm": False})


# The class for each `model_type`.
PARAMETERS: dict[str, type] = {
    "tacotron2": Tacotron2Parameters,
    "fastspeech": FastSpeechParameters,
    "fastspeech2": FastSpeech2Parameters,
    "melgan_generator": MelGANParameters,
    "multiband_melgan_generator": MultiBandMelGANParameters,
    "hifigan_generator": HiFiGANParameters,
    "parallel_wavegan_generator": ParallelWaveGANParameters,
}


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


def _require_mono(channels: int) -> None:
    require(channels == 1, f"out_channels must be 1, not {channels}: audio is mono.")
