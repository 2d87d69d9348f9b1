"""The order in which each old model stored its weights, under the names of ours.

A layout is a list of groups. In a group, all trained arrays come before the others.
"""

from collections.abc import Callable, Iterable
from typing import Any

from tensorflow_tts.legacy import parameters as old
from tensorflow_tts.legacy.configs import OldConfig
from tensorflow_tts.legacy.weight_map import (
    Slot,
    Slots,
    conv,
    dense,
    flags,
    lstm,
    norm,
    plain,
    positions,
    speaker,
    transposed,
    unread,
)

Layout = list[Slots]


def layout(config: OldConfig) -> Layout:
    """Return the groups that a weight file for this config has."""
    return _LAYOUTS[config.architecture](config.parameters)


def _each(count: int, slots: Callable[[int], Iterable[Any]]) -> Slots:
    return [slot for index in range(count) for slot in slots(index)]


def _normed_convs(name: str, layers: int) -> Slots:
    return _each(layers, lambda i: conv(f"{name}/convs/{i}") + norm(f"{name}/norms/{i}"))


def _moving_statistics(name: str, layers: int) -> Slots:
    return _each(layers, lambda i: plain(f"{name}/norms/{i}", "mean", "variance"))


def _postnet(layers: int) -> Slots:
    return _normed_convs("postnet", layers) + _moving_statistics("postnet", layers)


def _tacotron2(p: old.Tacotron2Parameters) -> Layout:
    units = p.decoder_lstm_units
    encoder = [
        Slot("encoder/symbols/rows"),
        *speaker("encoder/input_speaker", p.n_speakers),
        *norm("encoder/norm"),
        *_normed_convs("encoder", p.n_conv_encoder),
        *lstm("encoder/lstm/forward", p.encoder_lstm_units),
        *lstm("encoder/lstm/backward", p.encoder_lstm_units),
        *speaker("encoder/output_speaker", p.n_speakers),
        *_moving_statistics("encoder", p.n_conv_encoder),
    ]
    decoder = [
        *_each(p.n_prenet_layers, lambda i: dense(f"decoder/prenet/{i}")),
        *lstm("decoder/attention_rnn", units),
        *_each(p.n_lstm_decoder, lambda i: lstm(f"decoder/rnns/{i}", units)),
        *plain("decoder/attention", "query", "keys"),
        Slot("decoder/attention/filters", lambda k: k[:, 0], lambda k: k[:, None]),
        *plain("decoder/attention", "location", "score"),
        # The softmax cancels a bias that all energies share.
        unread("decoder/attention/score_bias", 1),
        *dense("decoder/frame_head"),
        *dense("decoder/stop_head"),
    ]
    return [encoder, decoder, _postnet(p.n_conv_postnet), dense("residual")]


def _block(name: str) -> Slots:
    parts = ("query", "key", "value", "merge")
    return [
        *(slot for part in parts for slot in dense(f"{name}/attention/{part}")),
        *norm(f"{name}/attention_norm"),
        *conv(f"{name}/expand"),
        *conv(f"{name}/contract"),
        *norm(f"{name}/norm"),
    ]


def _predictor(name: str, layers: int, speakers: int) -> Slots:
    return (
        _normed_convs(name, layers) + dense(f"{name}/head") + speaker(f"{name}/speaker", speakers)
    )


def _fastspeech(p: old.FastSpeechParameters) -> Layout:
    narrow, wide, length = p.encoder_hidden_size, p.decoder_hidden_size, p.max_position_embeddings
    return [
        [
            Slot("symbols/rows"),
            *speaker("encoder_speaker", p.n_speakers),
            positions("encoder/positions", length, narrow),
        ],
        _each(p.encoder_num_hidden_layers, lambda i: _block(f"encoder/blocks/{i}")),
        _predictor("duration_predictor", p.num_duration_conv_layers, 1),
        [
            *_each(p.decoder_num_hidden_layers, lambda i: _block(f"decoder/blocks/{i}")),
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
    p: old.MelGANParameters | old.HiFiGANParameters, stack: Callable[[str, int], Slots]
) -> Layout:
    def stage(index: int) -> Slots:
        upsample = transposed(f"stages/{index}/upsample", p.is_weight_norm)
        return upsample + _each(p.stacks, lambda i: stack(f"stages/{index}", i))

    first, last = (conv(name, p.use_bias, p.is_weight_norm) for name in ("first", "last"))
    slots = first + _each(len(p.upsample_scales), stage) + last
    return [slots + flags(slots)]


def _melgan(p: old.MelGANParameters) -> Layout:
    def stack(stage: str, index: int) -> Slots:
        names = (f"{stage}/stacks/{index}/{part}" for part in ("dilated", "mix", "shortcut"))
        return [slot for name in names for slot in conv(name, p.use_bias, p.is_weight_norm)]

    return _generator(p, stack)


def _hifigan(p: old.HiFiGANParameters) -> Layout:
    def block(stage: str, index: int) -> Slots:
        name, steps = f"{stage}/blocks/{index}", range(len(p.stack_dilation_rate[index]))
        names = (f"{name}/{part}/{step}" for part in ("dilated", "plain") for step in steps)
        return [slot for name in names for slot in conv(name, p.use_bias)]

    return _generator(p, block)


def _parallel_wavegan(p: old.ParallelWaveGANParameters) -> Layout:
    def block(index: int) -> Slots:
        name = f"blocks/{index}"
        residual = conv(f"{name}/residual", p.use_bias)
        if index == p.n_layers - 1:
            shapes = (1, p.gate_channels // 2, p.residual_channels), (p.residual_channels,)
            residual = [unread(s.name, *shape) for s, shape in zip(residual, shapes, strict=False)]
        return [
            *conv(f"{name}/dilated", p.use_bias),
            *conv(f"{name}/condition", False),
            *residual,
            *conv(f"{name}/skip", p.use_bias),
        ]

    smoothing = [
        Slot(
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
