"""`tensorflow-tts train`."""

import argparse
import shlex

from tensorflow_tts.core.yaml_files import parse_assignments
from tensorflow_tts.trainers import train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("start", metavar="START", help="a preset, a YAML file or a base model")
    parser.add_argument("dump", metavar="DUMP", help="a folder made by preprocess")
    parser.add_argument("folder", metavar="RUN", help="the run folder; an existing run resumes")
    parser.add_argument("--steps", type=int, metavar="N", help="the step to reach")
    parser.add_argument("--minutes", type=float, metavar="N", help="the time allowed")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change one setting, such as train.batch_size=8 (repeatable)",
    )


def run(args: argparse.Namespace) -> None:
    """Train, and say what was made and what to do next."""
    overrides = parse_assignments(args.set)
    result = train(
        args.start,
        args.dump,
        args.folder,
        steps=args.steps,
        minutes=args.minutes,
        overrides=overrides,
    )
    print(f"Trained to step {result.step}. The latest model is {result.path / 'model'}.")
    if result.best_step is not None:
        print(
            f"The best on held-out clips is {result.path / 'best'}, "
            f"from step {result.best_step} (loss {result.best_score:.3f})."
        )
    if result.scores:
        base, latest = result.scores
        print(
            f"On held-out clips the latest model is {'worse' if latest > base else 'better'} than "
            f"its base (loss {latest:.3f} against {base:.3f})."
        )
    if result.skipped_steps:
        print(f"Steps skipped for not being finite: {result.skipped_steps}.")
    folder = shlex.quote(str(result.path))
    voice = f"ACOUSTIC_RUN --vocoder {folder}" if result.is_vocoder else folder
    if result.speaker and not result.is_vocoder:
        voice += f" --speaker {shlex.quote(result.speaker)}"
    print(f'Next: tensorflow-tts say "Hello." --voice {voice} -o hello.wav')
