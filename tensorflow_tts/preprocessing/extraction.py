"""The work on one clip, which runs in a worker process."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tensorflow_tts.audio.denoising import denoise
from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.levels import set_speech_level
from tensorflow_tts.audio.pitch import track_pitch
from tensorflow_tts.audio.spectra import frame_count, magnitudes, to_energy, to_log_mel
from tensorflow_tts.core.files import write_bytes
from tensorflow_tts.corpus.rows import Facts, Row, Skip
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.corpus.validation import validate_audio
from tensorflow_tts.preprocessing.timing import TimingError, TokenTimes, fit_timing
from tensorflow_tts.store.dump import Split, array_name
from tensorflow_tts.store.dump_writing import array_bytes
from tensorflow_tts.text.tokens import Pronunciation

# The arrays that depend on nothing but a clip's own audio.
AUDIO_ARRAYS = ("audio", "raw_mel", "f0", "energy")

# Raise this when the same audio and settings begin to give other arrays, so that none is reused.
_REVISION = 1


@dataclass(frozen=True)
class ClipJob:
    """A row to work on, its timing from outside, and the digest that an earlier run recorded."""

    row: Row
    pronunciation: Pronunciation
    timing: TokenTimes | None = None
    digest: str | None = None


@dataclass(frozen=True)
class ExtractedClip:
    """A clip whose `AUDIO_ARRAYS` are on disk, for now in the folder of `split`."""

    row: Row
    facts: Facts
    tokens: tuple[str, ...]
    durations: np.ndarray | None
    frames: int
    split: Split
    digest: str
    reused: bool
    source_crc32: int | None


def extract(folder: Path, settings: PrepareSettings, job: ClipJob) -> ExtractedClip | Skip:
    """Validate a clip's audio and write its features, unless the dump has them already."""
    row, features = job.row, settings.features
    usable = validate_audio(row, job.pronunciation, settings)
    if isinstance(usable, Skip):
        return usable
    tokens, bounds, durations = job.pronunciation.tokens, usable.bounds, None
    if job.timing is not None:
        try:
            bounds, durations = fit_timing(job.timing, len(usable.audio), bounds, features)
        except TimingError as error:
            return row.skip(error.reason, str(error))
        tokens = job.timing.tokens
    audio = np.ascontiguousarray(usable.audio[slice(*bounds)])
    source_crc32 = None
    if settings.denoise.enabled or settings.loudness.enabled:
        source_crc32 = zlib.crc32(_whole_frames(audio, features).data)
    if settings.denoise.enabled:
        # The silence that trimming takes off is where the noise shows best.
        audio = denoise(usable.audio, features.sample_rate)[slice(*bounds)]
    if settings.loudness.enabled:
        audio = set_speech_level(audio, features.sample_rate, settings.loudness.level_db)

    # The split is not known until every clip is validated, so the files stay where they were.
    was_valid = (folder / array_name("valid", row.id, "audio")).exists()
    split: Split = "valid" if was_valid else "train"
    paths = [folder / array_name(split, row.id, array) for array in AUDIO_ARRAYS]
    # One digest covers input and output: it notices a changed clip and a damaged file alike.
    source = zlib.crc32(audio.data, zlib.crc32(f"{_REVISION} {features}".encode()))
    digest = None
    if job.digest and all(path.is_file() for path in paths):
        digest = _digest(source, map(Path.read_bytes, paths))
    reused = digest is not None and digest == job.digest
    if digest is None or not reused:
        files = [array_bytes(array) for array in _analyse(audio, features)]
        for path, data in zip(paths, files, strict=True):
            write_bytes(path, data)
        digest = _digest(source, files)
    frames = frame_count(len(audio), features)
    return ExtractedClip(
        row, usable.facts, tokens, durations, frames, split, digest, reused, source_crc32
    )


def _whole_frames(audio: np.ndarray, features: Features) -> np.ndarray:
    samples = frame_count(len(audio), features) * features.hop
    return np.pad(audio[:samples], (0, max(0, samples - len(audio))), mode="edge")


def _analyse(audio: np.ndarray, features: Features) -> tuple[np.ndarray, ...]:
    spectra, wave = magnitudes(audio, features), _whole_frames(audio, features)
    return wave, to_log_mel(spectra, features), track_pitch(audio, features), to_energy(spectra)


def _digest(source: int, files: Iterable[bytes]) -> str:
    # Checksums are enough against accidents, and a cryptographic hash would be a tenth of the work.
    return "".join(f"{checksum:08x}" for checksum in (source, *map(zlib.crc32, files)))
