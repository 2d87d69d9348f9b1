"""Writes Piper voices with random weights, by Piper's own network.

Piper is GPL, so this runs in a process of its own, which alone has `piper-tts` on its path.
Usage: random_piper.py FOLDER
"""

import json
import sys
from pathlib import Path

import torch
from piper.phoneme_ids import DEFAULT_PHONEME_ID_MAP
from piper.train.vits.models import SynthesizerTrn

# The width of the text side, and the number of speakers.
VOICES = {"x_low": (96, 1), "speakers": (32, 3)}


class Graph(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        # Its parts become ours, so that the weights have their usual names.
        self._modules.update(network._modules)
        self.infer = network.infer

    def forward(self, ids, lengths, scales, sid=None):
        return self.infer(ids, lengths, sid, scales[0], scales[1], scales[2])[0].unsqueeze(1)


def write_voice(path, width, speakers):
    torch.manual_seed(0)
    network = SynthesizerTrn(
        n_vocab=256,
        spec_channels=513,
        segment_size=32,
        inter_channels=width,
        hidden_channels=width,
        filter_channels=4 * width,
        n_heads=2,
        n_layers=6 if speakers == 1 else 2,
        kernel_size=3,
        p_dropout=0.1,
        resblock="2",
        resblock_kernel_sizes=(3, 5, 7),
        resblock_dilation_sizes=((1, 2), (2, 6), (3, 12)),
        upsample_rates=(8, 8, 4),
        upsample_initial_channel=256 if speakers == 1 else 64,
        upsample_kernel_sizes=(16, 16, 8),
        n_speakers=speakers,
        gin_channels=0 if speakers == 1 else 512,
    ).eval()
    network.dec.remove_weight_norm()
    for weight in network.parameters():
        weight.data += 0.02 * torch.randn_like(weight)
    # As loud as speech, so that an absolute tolerance means the same.
    network.dec.conv_post.weight.data *= 10
    network.dp.flows[0].m.data -= 0.7

    inputs = {
        "input": torch.randint(1, 100, (1, 20)),
        "input_lengths": torch.tensor([20]),
        "scales": torch.tensor([0.667, 1.0, 0.8]),
        **({"sid": torch.tensor([0])} if speakers > 1 else {}),
    }
    torch.onnx.export(
        Graph(network).eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=["output"],
        dynamic_axes={"input": {0: "batch", 1: "tokens"}, "output": {0: "batch", 3: "samples"}},
        opset_version=15,
        dynamo=False,
    )
    config = {
        "audio": {"sample_rate": 16000},
        "espeak": {"voice": "en-us"},
        "inference": {"noise_scale": 0.667, "length_scale": 1.2, "noise_w": 0.8},
        "phoneme_id_map": DEFAULT_PHONEME_ID_MAP,
        "num_symbols": 256,
        "num_speakers": speakers,
        "speaker_id_map": {"ann": 0, "bob": 1, "eva": 2} if speakers > 1 else {},
    }
    Path(f"{path}.json").write_text(json.dumps(config))


if __name__ == "__main__":
    for name, sizes in VOICES.items():
        write_voice(Path(sys.argv[1], f"{name}.onnx"), *sizes)
