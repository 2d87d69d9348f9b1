"""`tensorflow-tts import`: turn another project's checkpoint into a model folder."""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "weights",
        type=Path,
        metavar="WEIGHTS",
        help="a Piper or Kokoro .onnx, a TensorFlowTTS 1.8 .h5, or a HiFi-GAN generator",
    )
    add("model", type=Path, metavar="MODEL", help="a new folder for the converted model")
    add("--config", type=Path, metavar="F", help="its config file (default: the one beside it)")
    add("--voices", type=Path, metavar="DIR", help="for Kokoro, the folder of its *.bin voices")
    add("--processor", type=Path, metavar="F", help="its processor.json or <dataset>_mapper.json")
    add("--stats", type=Path, metavar="F", help="the stats.npy of the dump that it was trained on")


def run(args: argparse.Namespace) -> None:
    """Import the model, and report where its feature settings and statistics came from."""
    from tensorflow_tts.legacy import import_model

    result = import_model(
        args.weights,
        args.model,
        config=args.config,
        processor=args.processor,
        stats=args.stats,
        voices=args.voices,
    )
    features = result.features
    print(f"Wrote {result.path}: {result.architecture}.")
    print(
        f"Features, from {result.features_from}: {features.sample_rate} Hz, "
        f"FFT {features.fft_size}, hop {features.hop}, window {features.window}, "
        f"{features.bands} bands from {features.fmin:g} to {features.fmax:g} Hz."
    )
    print(f"Statistics: {result.statistics_from}.")
    folder = shlex.quote(str(result.path))
    use = f"--voice VOICE --vocoder {folder}" if result.is_vocoder else f"--voice {folder}"
    print(f'Try it: tensorflow-tts say "Hello." -o hello.wav {use}')
