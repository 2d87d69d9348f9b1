"""The command-line flags of TensorFlowTTS 1.8's training scripts."""

import argparse
import logging
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tensorflow_tts.core.console import run_command
from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.outputs import install, staging_folder
from tensorflow_tts.core.settings import to_dict
from tensorflow_tts.core.yaml_files import parse_assignments
from tensorflow_tts.legacy.dumps import OldDump
from tensorflow_tts.legacy.preparation import read_features
from tensorflow_tts.legacy.training import Pretrained, train_old_or_new
from tensorflow_tts.store.dump import METADATA
from tensorflow_tts.store.locating import enclosing_run
from tensorflow_tts.store.run import RunFolder

_PRECISIONS = ("mixed_precision", "generator_mixed_precision", "discriminator_mixed_precision")
_PATHS = ("--f0-stat", "--energy-stat", "--dataset_config", "--dataset_stats", "--dataset_mapping")

_log = logging.getLogger(__name__)


def train_main(argv: Sequence[str] | None = None) -> int:
    """Train as the old flags say, and return the exit status. The config names the model."""
    parser = argparse.ArgumentParser(description="Train with the flags of TensorFlowTTS 1.8.")
    add = parser.add_argument
    add("--train-dir", type=Path, required=True, help="the training split of a dump")
    add("--dev-dir", type=Path, help="its validation split")
    add("--outdir", type=Path, required=True, help="the run folder; an existing run resumes")
    add("--config", required=True, help="an old YAML file, one of ours, or a preset")
    add("--resume", nargs="?", default="", help="a checkpoint, as .../checkpoints/ckpt-N")
    add("--pretrained", nargs="?", default="", help="an old .h5 file, or a model of ours")
    for flag in ("--use-norm", "--verbose"):
        add(flag, type=int, default=1)
    for name in (*_PRECISIONS, "use-fal", "postnets"):
        add(f"--{name}", type=int, default=0, choices=(0, 1))
    for flag in _PATHS:
        add(flag, type=Path)
    add("--steps", type=int, metavar="N", help="the step to reach")
    add(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change one of our settings"
    )
    args = parser.parse_args(argv)
    return run_command(lambda: _train(args), notices=args.verbose > 0)


def _train(args: argparse.Namespace) -> None:
    overrides: dict[str, Any] = {}
    if any(getattr(args, name) for name in _PRECISIONS):
        overrides["train.precision"] = "mixed_float16"
    if args.postnets:
        overrides["train.predicted_mels"] = True
    if args.use_fal:
        _log.warning("--use-fal has no effect: attention is guided towards the diagonal.")
    overrides |= parse_assignments(args.set)
    dump, (run, pretrained) = _find_dump(args), _find_start(args)
    result = train_old_or_new(
        args.config, dump, run, overrides=overrides, pretrained=pretrained, steps=args.steps
    )
    print(f"Trained to step {result.step}. The latest model is {result.path / 'model'}.")


def _find_dump(args: argparse.Namespace) -> Path | OldDump:
    root = args.train_dir.absolute().parent
    if (root / METADATA).is_file():
        given = [path.resolve() for path in (args.train_dir, args.dev_dir or root / "valid")]
        if given != [(root / split).resolve() for split in ("train", "valid")]:
            raise StoredError(
                f"{root} lists its own clips, so it is used whole. "
                f"Give --train-dir {root / 'train'} --dev-dir {root / 'valid'}."
            )
        return root
    features = to_dict(read_features(args.dataset_config)) if args.dataset_config else {}
    return OldDump(
        args.train_dir,
        args.dev_dir,
        stats=args.dataset_stats,
        f0_stats=args.f0_stat,
        energy_stats=args.energy_stat,
        mapper=args.dataset_mapping,
        features=features,
    )


def _find_start(args: argparse.Namespace) -> tuple[Path, Pretrained | None]:
    """Return the run folder, and the weights to begin with."""
    run, normalised = args.outdir, bool(args.use_norm)
    pretrained = Pretrained(Path(args.pretrained), normalised) if args.pretrained else None
    if not args.resume:
        return run, pretrained
    checkpoint = Path(args.resume)
    if ours := enclosing_run(checkpoint):
        if not RunFolder(run).exists():
            # Half a copy would pass for a run with no checkpoint, and start again from step 0.
            with staging_folder(run) as stage:
                shutil.copytree(
                    ours, stage, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True
                )
                install(stage, run)
        _log.info("%s resumes from its newest checkpoint.", run)
        return run, pretrained
    step = re.fullmatch(r"ckpt-(\d+)(\..*)?", checkpoint.name)
    names = [f"{kind}-{step[1]}.h5" for kind in ("model", "generator")] if step else []
    weights = next(filter(Path.is_file, map(checkpoint.with_name, names)), None)
    if step is None or weights is None:
        raise StoredError(
            f"--resume {checkpoint} is neither in a run of ours, nor a ckpt-N with model-N.h5 or "
            "generator-N.h5 beside it. Check the path."
        )
    if run.resolve() == checkpoint.resolve().parent.parent:
        run /= "resumed"
    _log.warning(
        f"An old optimiser's state cannot be read, so {run} continues from {weights} with a new "
        "optimiser, and counts the remaining steps from 0."
    )
    return run, Pretrained(weights, normalised, int(step[1]))
