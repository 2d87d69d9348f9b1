"""The published sizes of TensorFlowTTS 1.8, by the names of our presets."""

FRAMES_A_TOKEN = 5
TACOTRON_FRAMES = 160
RATE, HOP = 22050, 256

_RELU = {"encoder_conv_activation": "relu", "prenet_activation": "relu"}
_PLAIN = {"is_weight_norm": False}
# The old `model_type`, and where its v1 config differs from the old defaults.
PARAMETERS = {
    "tacotron2": (
        "tacotron2",
        {"n_speakers": 1, "n_conv_encoder": 5, "reduction_factor": 1, **_RELU},
    ),
    "fastspeech": ("fastspeech", {}),
    "fastspeech2": ("fastspeech2", {"hidden_dropout_prob": 0.2}),
    "melgan": ("melgan_generator", _PLAIN),
    "mb-melgan": (
        "multiband_melgan_generator",
        {"out_channels": 4, "filters": 384, "upsample_scales": [8, 4, 2], "stacks": 4, **_PLAIN},
    ),
    "hifigan": ("hifigan_generator", {"filters": 512, **_PLAIN}),
    "parallel-wavegan": ("parallel_wavegan_generator", {}),
}


def is_vocoder(model: str) -> bool:
    return PARAMETERS[model][0].endswith("generator")
