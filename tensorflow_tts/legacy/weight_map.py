"""The order in which each TensorFlowTTS 1.8 model stored its arrays, and which of ours each one is.

Keras 2 loads weights by position. A layout is a list of groups, one for each top-level layer. In a
group, the trainable arrays come before the others.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from tensorflow_tts.legacy import parameters as old
from tensorflow_tts.legacy.configs import OldConfig

Convert = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class MappedArray:
    """A stored array that is our weight `name`, apart from the order of its axes.

    Several arrays with one name are concatenated, in order, to make that weight.
    """

    name: str
    to_ours: Convert = np.asarray
    to_old: Convert = np.asarray


@dataclass(frozen=True)
class UnusedArray:
    """A stored array that our model does not need. `None` in its shape stands for any size.

    Attributes:
        make: Returns its value, for writing an old file.
        fixed: Whether the old model would compute something else with any other value.
    """

    name: str
    shape: tuple[int | None, ...]
    make: Callable[[], np.ndarray]
    fixed: bool = True


StoredGroup = list[MappedArray | UnusedArray]
Layout = list[StoredGroup]


def layout(config: OldConfig) -> Layout:
    """Return the groups that a weight file for this config has."""
    return _LAYOUTS[config.architecture](config.parameters)


def plain(prefix: str, *names: str) -> StoredGroup:
    """Return arrays that are stored as we store them."""
    return [MappedArray(f"{prefix}/{name}") for name in names]


def conv(name: str, bias: bool = True, weight_norm: bool = False) -> StoredGroup:
    """Return a convolution's arrays."""
    return plain(name, "kernel", *["gain"] * weight_norm, *["bias"] * bias)


def dense(name: str) -> StoredGroup:
    """Return a dense layer's arrays. Ours is a convolution of width 1."""
    return [MappedArray(f"{name}/kernel", lambda k: k[None], lambda k: k[0]), *plain(name, "bias")]


def transposed(name: str, weight_norm: bool) -> StoredGroup:
    """Return a transposed convolution's arrays. Its old kernel is `[width, 1, outputs, inputs]`."""
    kernel = MappedArray(
        f"{name}/kernel", lambda k: k[:, 0].swapaxes(1, 2), lambda k: k.swapaxes(1, 2)[:, None]
    )
    return [kernel, *conv(name, True, weight_norm)[1:]]


def lstm(name: str, units: int) -> StoredGroup:
    """Return an LSTM's arrays. Our kernel has the recurrent one as its last rows."""
    kernel = f"{name}/kernel"
    inputs, recurrent = (
        MappedArray(kernel, to_old=itemgetter(rows)) for rows in np.s_[:-units, -units:]
    )
    return [inputs, recurrent, *plain(name, "bias")]


def norm(name: str) -> StoredGroup:
    """Return the trained arrays of a layer norm or a batch norm."""
    return plain(name, "scale", "offset")


def speaker(name: str, speakers: int) -> StoredGroup:
    """Return a speaker embedding's arrays. A single-speaker model has none."""
    return [MappedArray(f"{name}/table/rows"), *dense(f"{name}/projection")] if speakers > 1 else []


def initialized_flags(arrays: StoredGroup) -> StoredGroup:
    """Return the `initialized` flag that each weight-normalised layer among `arrays` stores."""
    return [
        UnusedArray(each.name.replace("/gain", "/initialized"), (), lambda: np.array(True))
        for each in arrays
        if each.name.endswith("/gain")
    ]


def positions(name: str, length: int, width: int) -> UnusedArray:
    """Return the table of positional encodings. Our models compute these, for any length."""

    def make() -> np.ndarray:
        column = np.arange(width)
        angles = np.arange(length + 1)[:, None] / 10000.0 ** (2 * (column // 2) / width)
        table = np.where(column % 2, np.cos(angles), np.sin(angles)).astype(np.float32)
        table[0] = 0
        return table

    return UnusedArray(name, (None, width), make)


def ignored(name: str, *shape: int) -> UnusedArray:
    """Return a weight on which no output depends."""
    return UnusedArray(name, shape, lambda: np.zeros(shape, np.float32), fixed=False)


def _repeat(count: int, arrays: Callable[[int], Iterable[Any]]) -> StoredGroup:
    return [each for index in range(count) for each in arrays(index)]


def _normed_convs(name: str, layers: int) -> StoredGroup:
    return _repeat(layers, lambda i: conv(f"{name}/convs/{i}") + norm(f"{name}/norms/{i}"))


def _moving_statistics(name: str, layers: int) -> StoredGroup:
    return _repeat(layers, lambda i: plain(f"{name}/norms/{i}", "mean", "variance"))


def _postnet(layers: int) -> StoredGroup:
    return _normed_convs("postnet", layers) + _moving_statistics("postnet", layers)


def _tacotron2(p: old.Tacotron2Parameters) -> Layout:
    units = p.decoder_lstm_units
    encoder = [
        MappedArray("encoder/symbols/rows"),
        *speaker("encoder/input_speaker", p.n_speakers),
        *norm("encoder/norm"),
        *_normed_convs("encoder", p.n_conv_encoder),
        *lstm("encoder/lstm/forward", p.encoder_lstm_units),
        *lstm("encoder/lstm/backward", p.encoder_lstm_units),
        *speaker("encoder/output_speaker", p.n_speakers),
        *_moving_statistics("encoder", p.n_conv_encoder),
    ]
    decoder = [
        *_repeat(p.n_prenet_layers, lambda i: dense(f"decoder/prenet/{i}")),
        *lstm("decoder/attention_rnn", units),
        *_repeat(p.n_lstm_decoder, lambda i: lstm(f"decoder/rnns/{i}", units)),
        *plain("decoder/attention", "query", "keys"),
        MappedArray("decoder/attention/filters", lambda k: k[:, 0], lambda k: k[:, None]),
        *plain("decoder/attention", "location", "score"),
        # The softmax cancels a bias that all energies share.
        ignored("decoder/attention/score_bias", 1),
        *dense("decoder/frame_head"),
        *dense("decoder/stop_head"),
    ]
    return [encoder, decoder, _postnet(p.n_conv_postnet), dense("residual")]


def _block(name: str) -> StoredGroup:
    parts = ("query", "key", "value", "merge")
    return [
        *(each for part in parts for each in dense(f"{name}/attention/{part}")),
        *norm(f"{name}/attention_norm"),
        *conv(f"{name}/expand"),
        *conv(f"{name}/contract"),
        *norm(f"{name}/norm"),
    ]


def _predictor(name: str, layers: int, speakers: int) -> StoredGroup:
    return (
        _normed_convs(name, layers) + dense(f"{name}/head") + speaker(f"{name}/speaker", speakers)
    )


def _fastspeech(p: old.FastSpeechParameters) -> Layout:
    narrow, wide, length = p.encoder_hidden_size, p.decoder_hidden_size, p.max_position_embeddings
    return [
        [
            MappedArray("symbols/rows"),
            *speaker("encoder_speaker", p.n_speakers),
            positions("encoder/positions", length, narrow),
        ],
        _repeat(p.encoder_num_hidden_layers, lambda i: _block(f"encoder/blocks/{i}")),
        _predictor("duration_predictor", p.num_duration_conv_layers, 1),
        [
            *_repeat(p.decoder_num_hidden_layers, lambda i: _block(f"decoder/blocks/{i}")),
            *(dense("bridge") if narrow != wide else []),
            *speaker("decoder_speaker", p.n_speakers),
            positions("decoder/positions", length, wide),
        ],
        dense("mel_head"),
        _postnet(p.n_conv_postnet),
    ]


def _fastspeech2(p: old.FastSpeech2Parameters) -> Layout:
    embeddings, encoder, _, *rest = _fastspeech(p)
    predictors = [
        _predictor(f"{name}_predictor", p.variant_prediction_num_conv_layers, p.n_speakers)
        for name in ("pitch", "energy", "duration")
    ]
    return [
        embeddings,
        encoder,
        *rest,
        *predictors,
        conv("pitch_embedding"),
        conv("energy_embedding"),
    ]


def _generator(
    p: old.MelGANParameters | old.HiFiGANParameters, stack: Callable[[str, int], StoredGroup]
) -> Layout:
    def stage(index: int) -> StoredGroup:
        upsample = transposed(f"stages/{index}/upsample", p.is_weight_norm)
        return upsample + _repeat(p.stacks, lambda i: stack(f"stages/{index}", i))

    first, last = (conv(name, p.use_bias, p.is_weight_norm) for name in ("first", "last"))
    arrays = first + _repeat(len(p.upsample_scales), stage) + last
    return [arrays + initialized_flags(arrays)]


def _melgan(p: old.MelGANParameters) -> Layout:
    def stack(stage: str, index: int) -> StoredGroup:
        names = (f"{stage}/stacks/{index}/{part}" for part in ("dilated", "mix", "shortcut"))
        return [each for name in names for each in conv(name, p.use_bias, p.is_weight_norm)]

    return _generator(p, stack)


def _hifigan(p: old.HiFiGANParameters) -> Layout:
    def block(stage: str, index: int) -> StoredGroup:
        name, steps = f"{stage}/blocks/{index}", range(len(p.stack_dilation_rate[index]))
        names = (f"{name}/{part}/{step}" for part in ("dilated", "plain") for step in steps)
        return [each for name in names for each in conv(name, p.use_bias)]

    return _generator(p, block)


def _parallel_wavegan(p: old.ParallelWaveGANParameters) -> Layout:
    def block(index: int) -> StoredGroup:
        name = f"blocks/{index}"
        residual = conv(f"{name}/residual", p.use_bias)
        if index == p.n_layers - 1:
            shapes = (1, p.gate_channels // 2, p.residual_channels), (p.residual_channels,)
            residual = [ignored(s.name, *shape) for s, shape in zip(residual, shapes, strict=False)]
        return [
            *conv(f"{name}/dilated", p.use_bias),
            *conv(f"{name}/condition", False),
            *residual,
            *conv(f"{name}/skip", p.use_bias),
        ]

    smoothing = [
        MappedArray(
            f"conditioning/stages/{i}/kernel", lambda k: k[..., 0, 0], lambda k: k[..., None, None]
        )
        for i in range(len(p.upsample_params.upsample_scales))
    ]
    return [
        conv("first"),
        [*conv("conditioning/first", False), *smoothing],
        *map(block, range(p.n_layers)),
        conv("mix", p.use_bias),
        conv("last"),
    ]


_LAYOUTS: dict[str, Callable[[Any], Layout]] = {
    "tacotron2": _tacotron2,
    "fastspeech": _fastspeech,
    "fastspeech2": _fastspeech2,
    "melgan": _melgan,
    "mb-melgan": _melgan,
    "hifigan": _hifigan,
    "parallel-wavegan": _parallel_wavegan,
}
