"""TensorFlowTTS 1.8's three preprocessing commands, implemented with our own preprocessing."""

import argparse
import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.core.console import run_command
from tensorflow_tts.core.errors import SettingsError, StoredError, TextError, listing
from tensorflow_tts.core.progress import progress
from tensorflow_tts.core.settings import from_dict, merge
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.legacy.arrays import find_arrays, open_array
from tensorflow_tts.legacy.mappers import Mapper
from tensorflow_tts.legacy.preparation import OldPreprocessing, read_features
from tensorflow_tts.legacy.provenance import read_statistics
from tensorflow_tts.preprocessing.normalization import write_statistics
from tensorflow_tts.preprocessing.pipeline import prepare
from tensorflow_tts.store.dump import array_name
from tensorflow_tts.store.dump_writing import require_unused, store_array
from tensorflow_tts.text.frontends.base import Frontend, Given
from tensorflow_tts.text.legacy.datasets import DATASETS, as_table
from tensorflow_tts.text.tokens import TokenWriter

# For the datasets with no layout of ours: the index in the corpus's folder, and its columns.
_INDEXES = {
    "ljspeechu": ("filelist.txt", "id,text"),
    "libritts": ("train.txt", "id,text,speaker"),
    "synpaflex": ("synpaflex.txt", "id,text"),
}
_SPLIT_SEED = 42

_log = logging.getLogger(__name__)


class _PhoneFrontend(Frontend):
    """A front end for the old LibriTTS index, which holds phones instead of text."""

    symbols: tuple[str, ...] = as_table(DATASETS["libritts"].symbols)
    opening = closing = ()

    def _write(self, text: str, given: Iterator[Given], writer: TokenWriter) -> None:
        tokens = [f"@{phone}" for phone in text.split()]
        if unknown := [token[1:] for token in tokens if token not in self.symbols]:
            raise TextError(f"The LibriTTS table has no phone {listing(unknown)}. Write ARPAbet.")
        if len(tokens) > 1:
            last = "@END" if tokens[-1] == "@SIL" else tokens[-1]
            writer.word(text, [*tokens[:-1], last])


def preprocess_main(argv: Sequence[str] | None = None) -> int:
    """`tensorflow-tts-preprocess`: turn a corpus into a dump with the old features and symbols."""
    return _main(argv, _preprocess, "Turn a corpus into a dump of features.")


def normalize_main(argv: Sequence[str] | None = None) -> int:
    """`tensorflow-tts-normalize`: write a dump's normalised mels."""
    return _main(argv, _normalize, "Normalise the mels of a dump by its stats.npy.")


def statistics_main(argv: Sequence[str] | None = None) -> int:
    """`tensorflow-tts-compute-statistics`: write a dump's three statistics files."""
    return _main(argv, _compute_statistics, "Compute the statistics of a dump's training split.")


def _main(argv: Sequence[str] | None, work: Callable[[Any], None], summary: str) -> int:
    parser = argparse.ArgumentParser(description=f"{summary} The flags are TensorFlowTTS 1.8's.")
    add = parser.add_argument
    add("--rootdir", type=Path, required=True, help="the folder to read")
    add("--outdir", type=Path, required=True, help="the dump to write")
    add("--config", type=Path, required=True, help="an old preprocessing YAML file")
    add("--dataset", default="ljspeech", choices=DATASETS)
    add("--n_cpus", type=int, default=4, help="the number of processes")
    add("--test_size", type=float, default=0.05, help="the share of clips held out")
    add("--verbose", type=int, default=0, help="0 and 1 show notices, 2 only warnings")
    args = parser.parse_args(argv)
    return run_command(lambda: work(args), notices=args.verbose < 2)


def _preprocess(args: argparse.Namespace) -> None:
    dataset, old, corpus = DATASETS[args.dataset], OldPreprocessing.read(args.config), args.rootdir
    if not 0 <= args.test_size < 1:
        raise SettingsError(f"--test_size must be a share below 1, not {args.test_size:g}.")
    if old.global_gain_scale > 0 and old.global_gain_scale != 1:
        _log.warning("global_gain_scale has no effect: audio keeps the level of its mels.")
    changes = {
        "text": {"frontend": dataset.frontend, "language": dataset.language},
        "corpus.speaker": None if dataset.name == "libritts" else dataset.name,
        "valid_fraction": args.test_size,
    }
    if dataset.name in _INDEXES:
        index, changes["corpus.columns"] = _INDEXES[dataset.name]
        corpus /= index
    else:
        changes["corpus.layout"] = dataset.name
    data = merge(old.translate(), changes)
    settings = from_dict(PrepareSettings, data, f"{args.config}, in our terms")
    durations = args.rootdir / "durations"
    dump = prepare(
        [corpus],
        args.outdir,
        settings,
        durations=durations if old.trim_mfa and durations.is_dir() else None,
        workers=args.n_cpus,
        frontend=_PhoneFrontend(settings.text) if dataset.name == "libritts" else None,
        choose_valid=_old_split,
    )
    symbols = (*dataset.symbols, *dump.info.symbols[len(dataset.symbols) :])
    speakers = {name: index for index, name in enumerate(dump.info.speakers)}
    mapper = replace(Mapper.of(dataset), symbols=symbols, speakers=speakers)
    mapper.write(dump.path / f"{dataset.name}_mapper.json")
    counts = len(dump.split("train")), len(dump.split("valid"))
    print(f"Wrote {dump.path}: {counts[0]} clips for training and {counts[1]} for validation.")


def _old_split(speakers: Mapping[str, str], fraction: float) -> set[str]:
    """Hold out the clips that the old command did, so that old checkpoints have not seen them."""
    ids = list(speakers)
    count = min(math.ceil(fraction * len(ids)), len(ids) - 1)
    return {
        ids[index] for index in np.random.RandomState(_SPLIT_SEED).permutation(len(ids))[:count]
    }


def _read_mel(path: Path, bands: int) -> np.ndarray:
    mel = open_array(path, 2)
    if mel.shape[1] != bands:
        raise StoredError(
            f"{path} has {mel.shape[1]} bands, and num_mels is {bands}. Give this dump's config."
        )
    return np.asarray(mel, np.float32)


def _raw_mels(folder: Path) -> dict[str, Path]:
    if mels := find_arrays(folder)["raw_mel"]:
        return mels
    raise StoredError(f"{folder} has no <id>-raw-feats.npy files. Give the dump as --rootdir.")


def _normalize(args: argparse.Namespace) -> None:
    bands = read_features(args.config).bands
    stats = args.outdir / "stats.npy"
    statistics, _ = read_statistics(stats if stats.is_file() else args.rootdir / stats.name, bands)
    mean, std = np.array([statistics.mel_mean, statistics.mel_std], np.float32)
    splits = ["train", *["valid"] * (args.rootdir / "valid").is_dir()]
    clips = [(split, *each) for split in splits for each in _raw_mels(args.rootdir / split).items()]
    require_unused(args.outdir)
    for split, name, path in progress(clips, desc="normalising", unit="clip", delay=2):
        normalised = (_read_mel(path, bands) - mean) / std
        store_array(args.outdir / array_name(split, name, "mel"), normalised)
    print(f"The normalised mels of {len(clips)} clips are in {args.outdir}.")


def _compute_statistics(args: argparse.Namespace) -> None:
    features, folder = read_features(args.config), args.rootdir / "train"
    mels, found = _raw_mels(folder), find_arrays(folder)
    if missing := [name for name in mels if name not in found["f0"] or name not in found["energy"]]:
        raise StoredError(
            f"{folder} lacks the pitch or energy of {listing(missing)}. Copy it again."
        )
    clips = (
        (
            _read_mel(mels[name], features.bands),
            open_array(found["f0"][name], 1),
            open_array(found["energy"][name], 1),
        )
        for name in progress(sorted(mels), desc="statistics", unit="clip", delay=2)
    )
    require_unused(args.outdir)
    write_statistics(args.outdir, clips, features)
    print(f"The statistics of {len(mels)} clips are in {args.outdir}.")
