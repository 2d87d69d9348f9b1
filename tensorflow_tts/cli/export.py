"""`tensorflow-tts export`: write a model in a format that runs without this package."""

import argparse
from pathlib import Path

from tensorflow_tts.core.registry import EXPORT_FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "model",
        type=Path,
        metavar="MODEL",
        help="a voice, run or model folder; or bundled, piper:NAME or kokoro",
    )
    add("out", type=Path, metavar="OUT", help="a new folder, or an earlier export to replace")
    add(
        "--format",
        choices=list(EXPORT_FORMATS),
        default="tflite",
        help="the file format (default: tflite)",
    )
    add("--vocoder", metavar="V", help="a vocoder's run or model, or griffin-lim for none")
    add("--quantize", choices=["float16", "int8"], help="make TFLite weights smaller")
    add(
        "--fixed-shapes",
        action="store_true",
        help="write TFLite with static shapes, for CompiledModel, GPU delegates and LiteRT.js",
    )


def run(args: argparse.Namespace) -> None:
    """Write the export, and report each model's size, difference from its source, and speed."""
    from tensorflow_tts.export import export

    result = export(
        args.model,
        args.out,
        format=args.format,
        vocoder=args.vocoder,
        quantize=args.quantize,
        fixed_shapes=args.fixed_shapes,
    )
    print(f"Wrote {result.path}:")
    for model in filter(None, (*result.models, result.version)):
        print(
            f"  {model.path.name}: {model.quantize or 'float32'}, {model.size / 1e6:.2f} MB; "
            f"difference {model.error:.1e} at most and {model.relative_error:.2%} of the signal; "
            f"speed {model.speed:.1f} times real time"
        )
