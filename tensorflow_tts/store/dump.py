"""Reading a dump: its metadata, manifest, statistics and the names of its arrays."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import StoredError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.core.speakers import check_embeddings
from tensorflow_tts.store.metadata import read_metadata
from tensorflow_tts.store.vocabulary import Vocabulary

FORMAT = 1
METADATA = "dump.yaml"
MANIFEST = "manifest.jsonl"
# Lists the clips whose features are done. It also marks an unfinished dump as ours.
JOURNAL = ".progress.jsonl"
# The statistics of mel, pitch and energy.
STATISTICS = ("stats.npy", "stats_f0.npy", "stats_energy.npy")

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
    """One row of the manifest. The clip's audio has exactly `frames * hop` samples.

    Attributes:
        source_crc32: If the audio was denoised or scaled, the checksum that it had before.
    """

    id: str
    split: Split
    speaker: str
    text: str
    frames: int
    tokens: int
    source_crc32: int | None = None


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
        mel, f0, energy = (np.load(folder / name).tolist() for name in STATISTICS)
        return cls(tuple(mel[0]), tuple(mel[1]), f0[0][0], f0[1][0], energy[0][0], energy[1][0])


@dataclass(frozen=True, kw_only=True)
class DumpInfo(Vocabulary):
    """The content of `dump.yaml`.

    Attributes:
        has_predicted_mels: Whether every clip has a `predicted_mel`, normalised like its `mel`.
    """

    features: Features
    has_durations: bool = False
    has_predicted_mels: bool = False

    def __post_init__(self) -> None:
        # After `preprocess --like`, a dump may name speakers that have no clips or embedding.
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
