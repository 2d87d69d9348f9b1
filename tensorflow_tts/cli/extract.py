"""`tensorflow-tts extract`."""

import argparse
import shlex


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("kind", choices=("durations", "mels"), help="durations for FastSpeech, mels for a vocoder")
    add("model", metavar="MODEL", help="an acoustic model, its run, or a voice")
    add("dump", metavar="DUMP", help="a folder made by preprocess, which the arrays are added to")


def run(args: argparse.Namespace) -> None:
    """Extract, and say how to train on the result."""
    from tensorflow_tts.workflows import extract

    done = extract(args.kind, args.model, args.dump)
    print(f"Added the {args.kind} of {done.clips} clips to {done.path}.")
    dump = shlex.quote(str(done.path))
    if args.kind == "durations":
        print(f"Next: tensorflow-tts train fastspeech2-small {dump} RUN")
    else:
        print(f"Next: tensorflow-tts train VOCODER {dump} RUN --set train.predicted_mels=true")
