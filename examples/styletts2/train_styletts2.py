"""Train StyleTTS 2, then speak as each speaker, as a blend, and in the style of a recording."""

import argparse
import sys
from pathlib import Path

from tensorflow_tts import Voice
from tensorflow_tts.export import export
from tensorflow_tts.preprocessing import preprocess
from tensorflow_tts.trainers import train

sys.path.append(str(Path(__file__).resolve().parents[1]))
from common import run_script, training_parser


def main(args: argparse.Namespace) -> None:
    if args.corpus:
        preprocess(args.corpus, args.dump)

    run = train(args.config, args.dump, args.run, steps=args.steps)

    # The model makes audio itself, so it needs no vocoder.
    voice = Voice.load(run.path)
    speakers = voice.speakers[:4]
    requests = {str(number): {"speaker": name} for number, name in enumerate(speakers, 1)}
    # Speakers without weights, as in "ann,bob", get equal shares.
    requests["blend"] = {"speaker": ",".join(speakers)}
    # A reference recording takes the place of the speaker.
    requests["style"] = {"style": args.style or run.path / "example-1.wav"}
    for name, options in requests.items():
        path = run.path / f"example-{name}.wav"
        voice.synthesize(args.text, **options).save(path)
        print(path)

    if args.export:
        export(run.path, args.export)


if __name__ == "__main__":
    parser = training_parser(__doc__, preset="styletts2-small")
    parser.add_argument("--style", metavar="FILE", help="a recording whose style to copy")
    run_script(main, parser)
