"""A voice's two folders: `VOICE`, which people share, and `VOICE.work`, which holds recordings."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.core.files import visible_names, write_text
from tensorflow_tts.core.outputs import check_replaceable
from tensorflow_tts.core.ownership import is_our_audio
from tensorflow_tts.core.settings import from_dict, to_dict
from tensorflow_tts.store.dump import JOURNAL
from tensorflow_tts.store.export import earlier_files
from tensorflow_tts.store.locating import (
    BUNDLED,
    TEXT_ROLES,
    VOICE_PARTS,
    check_not_pretrained,
    model_folder,
)
from tensorflow_tts.store.metadata import read_metadata, stored_kind, write_metadata
from tensorflow_tts.store.model import DISCRIMINATOR_FILE, MODEL_FILES, weights_crc32
from tensorflow_tts.store.voice_migration import infer_record, move_working_files
from tensorflow_tts.store.voice_record import VoiceRecord

FORMAT = 2
RECORD = "voice.yaml"
SAMPLE_COUNT = 3

_MODEL_FILES = [
    f"{role}/{name}" for role in VOICE_PARTS for name in (*MODEL_FILES, DISCRIMINATOR_FILE)
]
_SAMPLES = [
    f"samples/{side}/{number:04}.wav"
    for side in ("before", "after")
    for number in range(1, SAMPLE_COUNT + 1)
]
_UNFINISHED, _NOTE = "unfinished.yaml", "README.txt"
_NOTE_TEXT = """\
These are working files of `tensorflow-tts make-voice`. They include the recordings and their
transcripts, so do not share this folder. The voice does not need it, and you may delete it.
"""


@dataclass(frozen=True)
class Unfinished:
    """A job that has begun and has not yet put its result in the voice.

    Attributes:
        voice_crc32: The checksum of the voice's text model at that time, if it had one.
        earlier_runs: For each role, how many runs were there before it.
    """

    record: VoiceRecord
    voice_crc32: int | None = None
    earlier_runs: dict[str, int] = field(default_factory=dict)


class VoiceFolder:
    """The places that `make_voice` reads and writes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        named = path if path.name not in ("", "..") else path.resolve()
        self.work = named.parent / f"{named.name}.work"

    def check(self, inputs: Iterable[Path]) -> None:
        """Refuse folders in which the job would replace, or endanger, something of the user's."""
        advice = "Name a new or empty folder for the voice, after the corpus."
        check_not_pretrained(self.path, f"{advice} Give the voice to start from with --from.")
        if self.path.is_file() or self.path.resolve() == BUNDLED.resolve():
            raise StoredError(f"{self.path} cannot be written over. {advice}")
        signs_of_a_job = self.work / _UNFINISHED, self.path / "work" / "dump" / JOURNAL
        is_voice = self.text_model() or any(path.is_file() for path in signs_of_a_job)
        if not is_voice and (names := visible_names(self.path)):
            raise StoredError(f"{self.path} holds {listing(names)}, and is not a voice. {advice}")
        for model in filter(None, map(self.model, VOICE_PARTS)):
            if not model.resolve().is_relative_to(self.path.resolve()):
                raise StoredError(
                    f"{model} is a link to {model.resolve()}, which training would replace. "
                    "Put a copy of that folder in place of the link."
                )
        check_replaceable(self.path, [RECORD, *_MODEL_FILES], self.own_files())
        if (self.path / RECORD).is_file():
            check_replaceable(self.path, _SAMPLES, self.own_files())
        is_ours = (self.work / "dump" / JOURNAL).is_file() or _has_note(self.work)
        if self.work.is_file() or (not is_ours and visible_names(self.work)):
            raise StoredError(
                f"make-voice keeps its working files in {self.work}, but that is in use for "
                "something else. Move it away, or give the voice another name."
            )
        for path in inputs:
            if path.resolve().is_relative_to(self.work.resolve()):
                raise StoredError(f"{path} lies among the voice's working files. Move it out.")

    def own_files(self) -> set[str]:
        """Return the files in the voice that we wrote, and so may replace."""
        names = {name for name in _MODEL_FILES if self.model(name.partition("/")[0])}
        names |= {f"tflite/{name}" for name in earlier_files(self.path / "tflite")}
        samples = (name for name in _SAMPLES if (self.path / name).is_file())
        names |= {name for name in samples if is_our_audio(self.path / name)}
        return names | ({RECORD} if stored_kind(self.path / RECORD) == "voice" else set())

    def model(self, role: str) -> Path | None:
        """Return the voice's own model for a role, if it has one."""
        folder = self.path / role
        return folder if model_folder(folder) == folder else None

    def text_model(self) -> Path | None:
        """Return the voice's acoustic or end-to-end model, which every finished voice has."""
        return next(filter(None, map(self.model, TEXT_ROLES)), None)

    def record(self) -> VoiceRecord | None:
        """Return the record of a finished voice."""
        return read_record(self.path) if self.text_model() else None

    def unfinished(self) -> Unfinished | None:
        """Return the job that was interrupted on this voice, if it had trained anything."""
        path = self.work / _UNFINISHED
        if not path.is_file():
            return None
        job = from_dict(Unfinished, read_metadata(path, "voice job", FORMAT), str(path))
        is_same_voice = job.voice_crc32 == self._crc32()
        return job if is_same_voice and self.trained_model(job, *TEXT_ROLES) else None

    def trained_model(self, job: Unfinished, *roles: str) -> Path | None:
        """Return the model of a job's latest run for any of the roles, if it saved one."""
        runs = [run for role in roles for run in self._runs(role)[job.earlier_runs.get(role, 0) :]]
        return next(filter(None, map(partial_result, reversed(runs))), None)

    def begin(self, record: VoiceRecord, resumed: Unfinished | None) -> None:
        """Record that a job is under way, so that the next call can resume its runs."""
        counts = {role: len(self._runs(role)) for role in VOICE_PARTS}
        crc32 = self._crc32()
        self._write_job(Unfinished(record, crc32, resumed.earlier_runs if resumed else counts))

    def finish(self) -> None:
        """Record that the job has ended, so that no later call resumes its runs."""
        (self.work / _UNFINISHED).unlink(missing_ok=True)

    def new_run(self, role: str) -> Path:
        """Return a folder for the next run of a role."""
        return self.work / f"{role}-{len(self._runs(role)) + 1}"

    def migrate(self) -> None:
        """Bring a format 1 voice up to date: move its recordings, runs and transcripts out."""
        if (self.path / RECORD).is_file() or (record := infer_record(self.path)) is None:
            return
        self.write_note()
        move_working_files(self.path, self.work)
        if self.text_model():
            write_record(self.path, record)
        else:
            self._write_job(Unfinished(record))

    def _crc32(self) -> int | None:
        model = self.text_model()
        return weights_crc32(model) if model else None

    def write_note(self) -> None:
        """Warn against sharing the working folder. The note also marks that folder as ours."""
        if not (self.work / _NOTE).exists():
            write_text(self.work / _NOTE, _NOTE_TEXT)

    def _write_job(self, job: Unfinished) -> None:
        self.write_note()
        write_metadata(self.work / _UNFINISHED, "voice job", FORMAT, to_dict(job))

    def _runs(self, role: str) -> list[Path]:
        runs = (self.work / f"{role}-{number}" for number in itertools.count(1))
        return list(itertools.takewhile(Path.exists, runs))


def partial_result(run: Path) -> Path | None:
    """Return the model to take from one of our runs."""
    # A waveform's held-out loss is lowest before the discriminator joins, when it is still dull.
    names = ("best", "model") if run.name.startswith("acoustic") else ("model",)
    return next(filter(None, (model_folder(run / name) for name in names)), None)


def read_record(voice: Path) -> VoiceRecord | None:
    """Return a voice's record, or None for a folder that is no voice."""
    path = voice / RECORD
    if not path.is_file():
        return infer_record(voice)
    return from_dict(VoiceRecord, read_metadata(path, "voice", FORMAT), str(path))


def write_record(voice: Path, record: VoiceRecord) -> None:
    """Write `voice.yaml`."""
    write_metadata(voice / RECORD, "voice", FORMAT, to_dict(record))


def _has_note(work: Path) -> bool:
    note = work / _NOTE
    return note.is_file() and note.read_bytes() == _NOTE_TEXT.encode()
