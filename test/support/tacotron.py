"""The tiny Tacotrons, and their variants."""

TACOTRON2 = {
    "encoder": {"embedding_channels": 12, "channels": 16, "layers": 1, "units": 8, "dropout": 0.1},
    "decoder": {
        "prenet_layers": 1,
        "prenet_channels": 16,
        "units": 24,
        "attention": {"channels": 8, "filters": 4, "kernel": 21},
    },
    "postnet": {"layers": 1, "channels": 8},
    "reduction_factor": 7,
    "window": [2, 4],
    "stop": {"seconds_per_token": 0.04, "spare_seconds": 0.1},
}

_CBHG = {"bank": 2, "channels": 8, "projection_channels": 6, "highways": 1}
TACOTRON = TACOTRON2 | {
    "encoder": _CBHG | {"embedding_channels": 12, "dropout": 0.1},
    "decoder": TACOTRON2["decoder"] | {"layers": 1},
    "postnet": _CBHG,
}

_STYLE = {"channels": 8, "reference": [8, 8], "units": 8, "tokens": 3, "heads": 2}
STYLE_TOKENS = {"style": _STYLE, "decoder.layers": 2}
CAPACITRON = {"style": _STYLE | {"kind": "capacitron"}, "decoder.attention.kind": "dynamic"}

# Changes to a run. Between them they use every auxiliary loss.
RUNS = {
    "style-tokens": {
        "model": STYLE_TOKENS,
        "aids": {"aligner": None, "coarse_decoder": 12},
        "loss": {"ssim": 0.5, "differential": 0.5},
    },
    "capacitron": {
        "model": CAPACITRON,
        "aids": {"aligner": None, "backward_decoder": True},
        "train": {"detach_stop": True, "optimizer": {"name": "radam", "learning_rate": 0.03}},
    },
}
