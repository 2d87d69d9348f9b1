"""`tensorflow-tts make-voice`."""

import argparse
import shlex
from pathlib import Path

from tensorflow_tts.cli.corpus_options import add_corpus_options, corpus_overrides

_SCORES = {
    "distortion": ("mel-cepstral distortion", "{:.2f} dB"),
    "pitch_error": ("pitch error", "{:.0f} cents"),
    "duration_error": ("duration error", "{:.1%}"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "corpora",
        nargs="+",
        type=Path,
        metavar="CORPUS",
        help="clips and their transcripts; or a long recording, with a .txt beside it or without",
    )
    add("voice", type=Path, metavar="VOICE", help="a new folder, or a voice to train further")
    add("--minutes", type=float, default=15, metavar="N", help="the total time (default: 15)")
    add("--from", dest="base", metavar="V", help="the base voice, or scratch (default: bundled)")
    add_corpus_options(parser)


def run(args: argparse.Namespace) -> None:
    """Make the voice, and say how good it is and how to use it."""
    from tensorflow_tts.workflows import make_voice

    made = make_voice(
        args.corpora,
        args.voice,
        minutes=args.minutes,
        base=args.base,
        like=args.like,
        config=args.config,
        overrides=corpus_overrides(args),
    )
    if made.improved:
        rough = "" if made.has_vocoder else ", which speaks through Griffin-Lim"
        print(f"Made the voice {made.path}{rough}.")
    else:
        print(
            f"Training came no closer to the recordings, so {made.path} sounds like the voice "
            "that it started from. Run the command again with more --minutes or more recordings."
        )
    if made.after is not None:
        columns = {"before": made.before, "after": made.after}
        sides = {title: side for title, side in columns.items() if side is not None}
        count = len(made.after.sentences)
        print(f"Distance from {count} recordings that it was not trained on (lower is closer):")
        print(" " * 26 + "".join(f"{title:>12}" for title in sides))
        for key, (name, form) in _SCORES.items():
            values = (getattr(side, key) for side in sides.values())
            cells = "".join(f"{'none' if v is None else form.format(v):>12}" for v in values)
            print(f"  {name:<24}{cells}")
    print(f"To hear it beside the recordings, open {made.page}.")
    print(f"Share {made.path}, or only {made.path / 'tflite'} for an app. It holds no recording.")
    print(f"Do not share {made.work}, which holds the recordings. Delete it when you like.")
    print(f'Next: tensorflow-tts say "Hello." --voice {shlex.quote(str(made.path))} -o hello.wav')
