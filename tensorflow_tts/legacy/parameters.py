"""The arguments of TensorFlowTTS 1.8's seven models, under their old names and defaults."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tensorflow_tts.core.settings import require_positive

_Activation = Literal["identity", "tanh", "relu", "swish", "mish", "gelu", "gelu_new"]


@dataclass(frozen=True)
class _Acoustic:
    dataset: str = "ljspeech"
    vocab_size: int = 149
    n_speakers: int = 1
    initializer_range: float = 0.02
    n_conv_postnet: int = 5
    postnet_conv_filters: int = 512
    postnet_conv_kernel_sizes: int = 5
    postnet_dropout_rate: float = 0.1

    def __post_init__(self) -> None:
        require_positive(self, "vocab_size", "n_speakers", "n_conv_postnet")


@dataclass(frozen=True)
class Tacotron2Parameters(_Acoustic):
    n_speakers: int = 5
    embedding_hidden_size: int = 512
    layer_norm_eps: float = 1e-6
    embedding_dropout_prob: float = 0.1
    n_conv_encoder: int = 3
    encoder_conv_filters: int = 512
    encoder_conv_kernel_sizes: int = 5
    encoder_conv_activation: _Activation = "mish"
    encoder_conv_dropout_rate: float = 0.5
    encoder_lstm_units: int = 256
    reduction_factor: int = 5
    n_prenet_layers: int = 2
    prenet_units: int = 256
    prenet_activation: _Activation = "mish"
    prenet_dropout_rate: float = 0.5
    n_lstm_decoder: int = 1
    decoder_lstm_units: int = 1024
    attention_type: Literal["lsa"] = "lsa"
    attention_dim: int = 128
    attention_filters: int = 32
    attention_kernel: int = 31
    n_mels: int = 80


@dataclass(frozen=True)
class FastSpeechParameters(_Acoustic):
    encoder_hidden_size: int = 384
    encoder_num_hidden_layers: int = 4
    encoder_num_attention_heads: int = 2
    encoder_attention_head_size: int = 192
    encoder_intermediate_size: int = 1024
    encoder_intermediate_kernel_size: int = 3
    encoder_hidden_act: _Activation = "mish"
    decoder_hidden_size: int = 384
    decoder_num_hidden_layers: int = 4
    decoder_num_attention_heads: int = 2
    decoder_attention_head_size: int = 192
    decoder_intermediate_size: int = 1024
    decoder_intermediate_kernel_size: int = 3
    decoder_hidden_act: _Activation = "mish"
    output_attentions: bool = True
    output_hidden_states: bool = True
    hidden_dropout_prob: float = 0.1
    attention_probs_dropout_prob: float = 0.1
    layer_norm_eps: float = 1e-5
    max_position_embeddings: int = 2048
    num_duration_conv_layers: int = 2
    duration_predictor_filters: int = 256
    duration_predictor_kernel_sizes: int = 3
    duration_predictor_dropout_probs: float = 0.1
    num_mels: int = 80


@dataclass(frozen=True)
class FastSpeech2Parameters(FastSpeechParameters):
    variant_prediction_num_conv_layers: int = 2
    variant_predictor_filter: int = 256
    variant_predictor_kernel_size: int = 3
    variant_predictor_dropout_rate: float = 0.5


@dataclass(frozen=True)
class _Generator:
    out_channels: int = 1
    kernel_size: int = 7
    filters: int = 512
    use_bias: bool = True
    upsample_scales: tuple[int, ...] = (8, 8, 2, 2)
    stacks: int = 3
    nonlinear_activation: str = "LeakyReLU"
    nonlinear_activation_params: dict[str, Any] = field(default_factory=lambda: {"alpha": 0.2})
    padding_type: str = "REFLECT"
    use_final_nolinear_activation: bool = True
    is_weight_norm: bool = True
    initializer_seed: int = 42


@dataclass(frozen=True)
class MelGANParameters(_Generator):
    stack_kernel_size: int = 3


@dataclass(frozen=True)
class MultiBandMelGANParameters(MelGANParameters):
    subbands: int = 4
    taps: int = 62
    cutoff_ratio: float = 0.142
    beta: float = 9.0


@dataclass(frozen=True)
class HiFiGANParameters(_Generator):
    filters: int = 128
    stack_kernel_size: tuple[int, ...] = (3, 7, 11)
    stack_dilation_rate: tuple[tuple[int, ...], ...] = ((1, 3, 5),) * 3


@dataclass(frozen=True)
class UpsampleParameters:
    upsample_scales: tuple[int, ...] = (4, 4, 4, 4)
    nonlinear_activation: str | None = None
    nonlinear_activation_params: dict[str, Any] = field(default_factory=dict)
    interpolate_mode: str = "nearest"
    freq_axis_kernel_size: int = 1
    # `save_pretrained` repeated these here. The outer ones count.
    aux_channels: int | None = None
    aux_context_window: int | None = None
    use_causal_conv: bool = False


@dataclass(frozen=True)
class ParallelWaveGANParameters:
    out_channels: int = 1
    kernel_size: int = 3
    n_layers: int = 30
    stacks: int = 3
    residual_channels: int = 64
    gate_channels: int = 128
    skip_channels: int = 64
    aux_channels: int = 80
    aux_context_window: int = 2
    dropout_rate: float = 0.0
    use_bias: bool = True
    use_causal_conv: bool = False
    upsample_conditional_features: bool = True
    upsample_params: UpsampleParameters = UpsampleParameters()
    initializer_seed: int = 42


# By `model_type`.
PARAMETERS: dict[str, type] = {
    "tacotron2": Tacotron2Parameters,
    "fastspeech": FastSpeechParameters,
    "fastspeech2": FastSpeech2Parameters,
    "melgan_generator": MelGANParameters,
    "multiband_melgan_generator": MultiBandMelGANParameters,
    "hifigan_generator": HiFiGANParameters,
    "parallel_wavegan_generator": ParallelWaveGANParameters,
}
