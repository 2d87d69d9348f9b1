"""A dump on disk: its metadata, manifest, statistics and the names of its arrays."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.core.speakers import Embeddings, check_embeddings
from tensorflow_tts.store.metadata import read_metadata
from tensorflow_tts.text.settings import TextSettings

FORMAT = 1
METADATA = "dump.yaml"
MANIFEST = "manifest.jsonl"
# Lists the clips whose features are done. It also marks an unfinished dump as ours.
JOURNAL = ".progress.jsonl"

Split = Literal["train", "valid"]

# Folder and file suffix of each array, as TensorFlowTTS 1.8 named them.
ARRAYS = {
    "audio": ("wavs", "wave"),
    "raw_mel": ("raw-feats", "raw-feats"),
    "mel": ("norm-feats", "norm-feats"),
    "ids": ("ids", "ids"),
    "f0": ("raw-f0", "raw-f0"),
    "energy": ("raw-energies", "raw-energy"),
    "durations": ("durations", "durations"),
    "predicted_mel": ("postnets", "postnet"),
}


@dataclass(frozen=True)
class Clip:
    """One row of the manifest. The clip's audio has exactly `frames * hop` samples."""

    id: str
    split: Split
    speaker: str
    text: str
    frames: int
    tokens: int


@dataclass(frozen=True)
class Statistics:
    """Mean and standard deviation over the training split; pitch over voiced frames only."""

    mel_mean: tuple[float, ...]
    mel_std: tuple[float, ...]
    f0_mean: float
    f0_std: float
    energy_mean: float
    energy_std: float

    @classmethod
    def read(cls, folder: Path) -> "Statistics":
        """Read the three statistics files of a dump."""
        mel, f0, energy = (
            np.load(folder / f"{name}.npy", allow_pickle=False).tolist()
            for name in ("stats", "stats_f0", "stats_energy")
        )
        return cls(tuple(mel[0]), tuple(mel[1]), f0[0][0], f0[1][0], energy[0][0], energy[1][0])


@dataclass(frozen=True)
class DumpInfo:
    """The content of `dump.yaml`. A symbol's or speaker's id is its index; symbol 0 is padding.

    Attributes:
        has_predicted_mels: Whether every clip has a `predicted_mel`, normalised like its `mel`.
    """

    features: Features
    text: TextSettings
    symbols: tuple[str, ...]
    speakers: tuple[str, ...]
    has_durations: bool = False
    has_predicted_mels: bool = False
    speaker_embeddings: Embeddings = field(default_factory=dict)

    def __post_init__(self) -> None:
        # After `preprocess --like`, a dump also names speakers of whom it knows nothing.
        check_embeddings(self.speaker_embeddings, ())


@dataclass(frozen=True)
class Dump:
    """A finished dump."""

    path: Path
    info: DumpInfo
    statistics: Statistics
    clips: tuple[Clip, ...]

    @classmethod
    def open(cls, path: PathLike) -> "Dump":
        """Read a dump's description, and none of its arrays."""
        folder = Path(path)
        if not (folder / METADATA).is_file():
            if is_old_dump(folder):
                raise StoredError(
                    f"{folder} is a dump of TensorFlowTTS 1.8, which only `tensorflow-tts train` "
                    "and the old flags of the example scripts read. For anything else, make a "
                    "new one with `tensorflow-tts preprocess CORPUS DUMP`."
                )
            found = f"has no {METADATA}" if folder.is_dir() else "is not a folder"
            raise StoredError(
                f"{folder} {found}, so it is not a finished dump. "
                "Make or finish one with `tensorflow-tts preprocess CORPUS DUMP`."
            )
        metadata = read_metadata(folder / METADATA, "dump", FORMAT)
        info = from_dict(DumpInfo, metadata, str(folder / METADATA))
        try:
            with (folder / MANIFEST).open(encoding="utf-8") as lines:
                clips = tuple(Clip(**json.loads(line)) for line in lines if line.strip())
            return cls(folder, info, Statistics.read(folder), clips)
        except (OSError, ValueError, TypeError, LookupError, EOFError) as error:
            raise StoredError(
                f"The manifest or statistics of {folder} are damaged ({error}). "
                "Run `tensorflow-tts preprocess` again to mend them."
            ) from None

    def split(self, split: Split) -> list[Clip]:
        """Return the clips of one split."""
        return [clip for clip in self.clips if clip.split == split]

    def load(self, clip: Clip, array: str) -> np.ndarray:
        """Read one of a clip's `ARRAYS`."""
        return np.load(self.path / array_name(clip.split, clip.id, array), allow_pickle=False)


def is_old_dump(folder: Path) -> bool:
    """Tell a dump of TensorFlowTTS 1.8 from one of ours, finished or not."""
    ours = any((folder / name).exists() for name in (METADATA, JOURNAL))
    return not ours and (folder / "train").is_dir() and (folder / "stats.npy").is_file()


def array_name(split: str, clip_id: str, array: str) -> str:
    """Return the path of one of a clip's `ARRAYS`, relative to the dump."""
    folder, suffix = ARRAYS[array]
    return f"{split}/{folder}/{clip_id}-{suffix}.npy"
