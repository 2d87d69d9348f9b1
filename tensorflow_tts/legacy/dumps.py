"""Training on a dump of TensorFlowTTS 1.8, without changing it.

Such a dump has no manifest or metadata, and its mels are in Fortran order. So training uses a
temporary dump in our format, with links to the compatible files and converted copies of the rest.
"""

import contextlib
import logging
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import log_mel
from tensorflow_tts.core.errors import SettingsError, StoredError, listing, suggest
from tensorflow_tts.core.progress import progress
from tensorflow_tts.core.settings import from_dict, to_dict
from tensorflow_tts.datasets.selection import NPY_HEADER_BYTES
from tensorflow_tts.legacy.arrays import ArrayFiles, find_arrays, open_array
from tensorflow_tts.legacy.mappers import Mapper
from tensorflow_tts.legacy.provenance import PRESETS, read_pair, read_statistics
from tensorflow_tts.store.dump import Clip, Dump, DumpInfo, Split, Statistics, array_name
from tensorflow_tts.store.dump_writing import array_bytes
from tensorflow_tts.text.legacy.datasets import DATASETS

_MELS = ("mel", "raw_mel", "predicted_mel")
# The median log10 error above which a feature definition is not the dump's.
_MEL_TOLERANCE = 0.005

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OldDump:
    """The paths of an old dump. A file that is None is looked for beside `train`.

    Attributes:
        dataset: Names the table and features if there is no mapper.
        features: The known values of the feature definition, under our keys.
    """

    train: Path
    valid: Path | None
    stats: Path | None = None
    f0_stats: Path | None = None
    energy_stats: Path | None = None
    mapper: Path | None = None
    dataset: str = "ljspeech"
    features: Mapping[str, Any] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        """The folder above the splits."""
        return self.train.absolute().parent


@contextlib.contextmanager
def stand_in(old: OldDump) -> Iterator[Dump]:
    """Yield a temporary dump in our format, with the content of an old one."""
    splits: dict[Split, ArrayFiles] = {"train": _find_clips(old.train)}
    if old.valid is not None:
        splits["valid"] = _find_clips(old.valid)
    mapper = _find_mapper(old)
    features = _choose_features(old, mapper.dataset.name, splits["train"])
    statistics = _read_statistics(old, features.bands)
    clips = [
        _describe(name, split, found, mapper)
        for split, found in splits.items()
        for name in sorted(found["mel"] | found["raw_mel"])
    ]
    has_durations = _has_durations(clips, splits)
    predicted = all(clip.id in splits[clip.split]["predicted_mel"] for clip in clips)
    speakers = mapper.speaker_names(max(mapper.speakers.values(), default=0) + 1)
    info = DumpInfo(
        mapper.text,
        mapper.table,
        speakers,
        features=features,
        has_durations=has_durations,
        has_predicted_mels=predicted,
    )
    wanted = ["mel", "audio", "ids", "f0", "energy"]
    wanted += ["durations"] * has_durations + ["predicted_mel"] * predicted
    with tempfile.TemporaryDirectory(prefix="old-dump-") as folder:
        for clip in progress(clips, desc="old dump", unit="clip", delay=2):
            for array in wanted:
                target = Path(folder, array_name(clip.split, clip.id, array))
                _link_or_convert(splits[clip.split], clip, array, target, statistics)
        try:
            yield Dump(Path(folder), info, statistics, tuple(clips))
        except (StoredError, SettingsError) as error:
            raise type(error)(str(error).replace(folder, str(old.root))) from None


def _find_clips(folder: Path) -> ArrayFiles:
    found = find_arrays(folder)
    if not (found["mel"] or found["raw_mel"]):
        raise StoredError(
            f"{folder} has no <id>-norm-feats.npy or <id>-raw-feats.npy files. "
            "Give a split of a dump, such as dump/train."
        )
    return found


def _find_mapper(old: OldDump) -> Mapper:
    paths = [old.mapper] if old.mapper else sorted(old.root.glob("*_mapper.json"))
    if len(paths) > 1:
        raise StoredError(
            f"{old.root} has several mappers ({listing([path.name for path in paths])}). "
            "Keep the one that it was made with."
        )
    if paths:
        return Mapper.read(paths[0])
    if old.dataset not in DATASETS:
        hint = suggest(old.dataset, DATASETS)
        raise StoredError(f"{old.root} has no mapper, and {old.dataset!r} is unknown. {hint}")
    _log.warning("%s has no mapper, so its symbols are taken to be %s's.", old.root, old.dataset)
    return Mapper.of(DATASETS[old.dataset])


def _choose_features(old: OldDump, dataset: str, found: ArrayFiles) -> Features:
    """Return the definition, among the old presets, that gives a clip's mels from its audio."""
    mels = found["raw_mel"] or found["mel"]
    name = max(list(mels)[:20], key=lambda each: mels[each].stat().st_size)
    mel, known = open_array(mels[name], 2), dict(old.features)
    audio = open_array(found["audio"][name], 1) if name in found["audio"] else None
    measured = {"bands": mel.shape[1]} | ({} if audio is None else {"hop": len(audio) // len(mel)})
    for key, value in measured.items():
        if known.setdefault(key, value) != value:
            raise SettingsError(
                f"The settings give features.{key} as {known[key]}, but {mels[name]} was made "
                f"with {value}. Use the config that belongs to this dump."
            )
    candidates, faults = {}, []
    for preset in (dataset, *PRESETS):
        try:
            candidates[preset] = from_dict(Features, to_dict(PRESETS[preset]) | known, "features")
        except SettingsError as error:
            faults.append(error)
    if not candidates:
        raise faults[0]
    preset = next(iter(candidates))
    if audio is not None and found["raw_mel"]:
        fitting = (
            each for each, features in candidates.items() if _reproduces(features, audio, mel)
        )
        if (fit := next(fitting, None)) is None:
            _log.warning(
                "No known feature definition gives the mels of %s, so the model's will be wrong, "
                "and with it Griffin-Lim, mel losses and pairing. Give the preprocessing YAML as "
                "--dataset_config to a script, or its values as --set features.fmax=8000.",
                old.root,
            )
        preset = fit or preset
    features = candidates[preset]
    _log.info(
        f"Reading {old.root} as a dump of TensorFlowTTS 1.8, with the {preset} preset's features: "
        f"{features.sample_rate} Hz, hop {features.hop}, {features.bands} bands from "
        f"{features.fmin:g} to {features.fmax:g} Hz."
    )
    return features


def _reproduces(features: Features, audio: np.ndarray, mel: np.ndarray) -> bool:
    try:
        error = log_mel(np.asarray(audio, np.float32), features)[: len(mel)] - mel
    except (SettingsError, ValueError):
        return False
    # Medians ignore the padded edges, and any gain that was applied only to the audio.
    return bool(np.median(np.abs(error - np.median(error))) < _MEL_TOLERANCE)


def _read_statistics(old: OldDump, bands: int) -> Statistics:
    statistics, _ = read_statistics(old.stats or old.root / "stats.npy", bands)
    values = to_dict(statistics)
    for name, path in (("f0", old.f0_stats), ("energy", old.energy_stats)):
        if path is not None:
            values[f"{name}_mean"], values[f"{name}_std"] = read_pair(path, f"stats_{name}.npy")
    return from_dict(Statistics, values, str(old.root))


def _describe(name: str, split: Split, found: ArrayFiles, mapper: Mapper) -> Clip:
    mel = found["mel"].get(name) or found["raw_mel"][name]
    speaker = name.partition("_")[0]
    if len(mapper.speakers) < 2:
        speaker = next(iter(mapper.speakers), "0")
    elif speaker not in mapper.speakers:
        raise StoredError(
            f"{mel} is of the speaker {speaker!r}, by the start of its name, but {mapper.where} "
            f"has only {listing(list(mapper.speakers))}. Give the mapper of this dump."
        )
    tokens = len(open_array(found["ids"][name], 1)) if name in found["ids"] else 0
    return Clip(name, split, speaker, "", len(open_array(mel, 2)), tokens)


def _has_durations(clips: list[Clip], splits: Mapping[Split, ArrayFiles]) -> bool:
    def fits(clip: Clip) -> bool:
        path = splits[clip.split]["durations"].get(clip.id)
        values = np.zeros(0) if path is None else open_array(path, 1).astype(np.int32)
        return (len(values), values.sum()) == (clip.tokens, clip.frames) and values.min() >= 0

    if not any(found["durations"] for found in splits.values()):
        return False
    if unfit := [clip.id for clip in clips if not fits(clip)]:
        _log.warning(
            "The durations of %s are missing or do not fit their symbols and frames. So none are "
            "used, and a model that needs them learns its own.",
            listing(unfit),
        )
    return not unfit


def _link_or_convert(
    found: ArrayFiles, clip: Clip, array: str, target: Path, statistics: Statistics
) -> None:
    """Link or convert one file. What is missing is reported by the trainer that needs it."""
    source = "raw_mel" if array == "mel" and clip.id not in found["mel"] else array
    if (path := found[source].get(clip.id)) is None:
        return
    stored = open_array(path, 2 if array in _MELS else 1)
    dtype = np.dtype("<i4" if array in ("ids", "durations") else "<f4")
    target.parent.mkdir(parents=True, exist_ok=True)
    plain = (stored.dtype, stored.offset) == (dtype, NPY_HEADER_BYTES) and stored.flags.c_contiguous
    if plain and source == array:
        # Windows lets only some users make links.
        with contextlib.suppress(OSError):
            target.symlink_to(path.absolute())
            return
    values: np.ndarray = stored
    if source != array and stored.shape[1] == len(statistics.mel_mean):
        values = (stored - statistics.mel_mean) / statistics.mel_std
    target.write_bytes(array_bytes(values.astype(dtype)))
