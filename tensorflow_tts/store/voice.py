"""A voice's two folders: `VOICE`, which people share, and `VOICE.work`, which holds recordings."""

import contextlib
import itertools
import logging
import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tensorflow_tts.core.errors import InputError, StoredError, listing
from tensorflow_tts.core.files import write_text
from tensorflow_tts.core.outputs import check_replaceable, is_our_audio
from tensorflow_tts.core.settings import from_dict, to_dict
from tensorflow_tts.corpus.base_model import BaseModel
from tensorflow_tts.export.destination import earlier_files
from tensorflow_tts.store.dump import JOURNAL, Dump
from tensorflow_tts.store.export import weights_crc32
from tensorflow_tts.store.locating import BUNDLED, model_folder
from tensorflow_tts.store.metadata import read_metadata, stored_kind, write_metadata
from tensorflow_tts.store.voice_record import (
    SCRATCH,
    UNKNOWN_BASE,
    VoiceRecord,
    clip_checksums,
)

# Format 1 had no `voice.yaml`, and kept its working files inside the voice, under `work/`.
FORMAT = 2
RECORD = "voice.yaml"
ROLES = ("acoustic", "vocoder")
SAMPLE_COUNT = 3

_MODEL_FILES = [f"{role}/{name}" for role in ROLES for name in ("config.yaml", "model.safetensors")]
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

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Unfinished:
    """A job that has begun and has not yet put its result in the voice.

    Attributes:
        voice_crc32: Of the acoustic weights that the voice had then, if it had any.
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
        if self.path.is_file() or self.path.resolve() == BUNDLED.resolve():
            raise StoredError(f"{self.path} cannot be written over. {advice}")
        is_voice = self.model("acoustic") or (self.path / "work" / "dump" / JOURNAL).is_file()
        if not is_voice and (names := _visible(self.path)):
            raise StoredError(f"{self.path} holds {listing(names)}, and is not a voice. {advice}")
        check_replaceable(self.path, [RECORD, *_MODEL_FILES], self.own_files())
        if (self.path / RECORD).is_file():
            check_replaceable(self.path, _SAMPLES, self.own_files())
        is_ours = (self.work / "dump" / JOURNAL).is_file() or _has_note(self.work)
        if self.work.is_file() or (not is_ours and _visible(self.work)):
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
        names |= {name for name in _SAMPLES if (self.path / name).is_file()
                  and is_our_audio(self.path / name)}  # fmt: skip
        return names | ({RECORD} if stored_kind(self.path / RECORD) == "voice" else set())

    def model(self, role: str) -> Path | None:
        """Return the voice's own model for a role, if it has one."""
        folder = self.path / role
        return folder if model_folder(folder) == folder else None

    def record(self) -> VoiceRecord | None:
        """Return the record of a finished voice."""
        return read_record(self.path) if self.model("acoustic") else None

    def unfinished(self) -> Unfinished | None:
        """Return the job that was interrupted on this very voice, if it had trained anything."""
        path = self.work / _UNFINISHED
        if not path.is_file():
            return None
        job = from_dict(Unfinished, read_metadata(path, "voice job", FORMAT), str(path))
        is_same_voice = job.voice_crc32 == weights_crc32(self.path / "acoustic")
        return job if is_same_voice and self.trained_model(job, "acoustic") else None

    def trained_model(self, job: Unfinished, role: str) -> Path | None:
        """Return the model that a job's latest run for a role has to offer."""
        runs = list(itertools.takewhile(Path.exists, self._runs(role)))
        models = map(partial_result, reversed(runs[job.earlier_runs.get(role, 0) :]))
        return next(filter(None, models), None)

    def begin(self, record: VoiceRecord, resumed: Unfinished | None) -> None:
        """Note that a job is under way, so that the next call can take up its runs."""
        counts = {role: int(self.new_run(role).name.rpartition("-")[2]) - 1 for role in ROLES}
        crc32 = weights_crc32(self.path / "acoustic")
        self._write_job(Unfinished(record, crc32, resumed.earlier_runs if resumed else counts))

    def finish(self) -> None:
        """Note that the job's runs have been judged."""
        (self.work / _UNFINISHED).unlink(missing_ok=True)

    def new_run(self, role: str) -> Path:
        """Return a folder for the next run of a role."""
        return next(run for run in self._runs(role) if not run.exists())

    def migrate(self) -> None:
        """Bring a format 1 voice up to date: move its recordings, runs and transcripts out."""
        if (self.path / RECORD).is_file():
            return
        old, is_finished = self.path / "work", self.model("acoustic") is not None
        record = _old_record(self.path)
        if record is None:
            return
        ours = [
            path
            for path in old.glob("*")
            if (path / JOURNAL).is_file() or stored_kind(path / "config.yaml") == "run"
        ]
        if is_finished:
            # These samples speak the transcripts.
            samples = self.path.glob("samples/*/*.wav")
            ours += [p for p in samples if re.fullmatch(r"(before|after)/\d+", _short(p))]
        for path in ours:
            name = path.relative_to(old if path.parent == old else self.path)
            places = (self.work / f"{prefix}{name}" for prefix in _prefixes())
            target = next(place for place in places if not place.exists())
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
        with contextlib.suppress(OSError):
            old.rmdir()
        if is_finished:
            write_record(self.path, record)
        else:
            self._write_job(Unfinished(record))
        if ours:
            log.info("Moved the working files of %s to %s.", self.path, self.work)

    def _write_job(self, job: Unfinished) -> None:
        if not (self.work / _NOTE).exists():
            write_text(self.work / _NOTE, _NOTE_TEXT)
        write_metadata(self.work / _UNFINISHED, "voice job", FORMAT, to_dict(job))

    def _runs(self, role: str) -> Iterator[Path]:
        return (self.work / f"{role}-{number}" for number in itertools.count(1))


def partial_result(run: Path) -> Path | None:
    """Return the model to take from one of our runs."""
    # A vocoder's held-out loss is lowest before the discriminator joins, when it is still dull.
    names = ("best", "model") if run.name.startswith("acoustic") else ("model",)
    return next(filter(None, (model_folder(run / name) for name in names)), None)


def read_record(voice: Path) -> VoiceRecord | None:
    """Return a voice's record, or None for a folder that is no voice."""
    path = voice / RECORD
    if not path.is_file():
        return _old_record(voice)
    return from_dict(VoiceRecord, read_metadata(path, "voice", FORMAT), str(path))


def write_record(voice: Path, record: VoiceRecord) -> None:
    """Write `voice.yaml`."""
    write_metadata(voice / RECORD, "voice", FORMAT, to_dict(record))


def _old_record(voice: Path) -> VoiceRecord | None:
    """Work out the record of a format 1 voice, from its working files if it still has them."""
    first_run = voice / "work" / "acoustic-1"
    model = model_folder(voice / "acoustic") or model_folder(first_run)
    if model is None:
        return VoiceRecord(UNKNOWN_BASE, True, {}) if (voice / "work" / "dump").is_dir() else None
    speakers = BaseModel.open(model).speakers
    try:
        recordings = clip_checksums(Dump.open(voice / "work" / "dump"))
    except (InputError, OSError, ValueError):
        # The bundled speakers of that time followed the voice's own.
        inherited = speakers[-2:] == ("female", "male") and len(speakers) > 2
        recordings = dict.fromkeys(speakers[:-2] if inherited else speakers, ())
    if stored_kind(first_run / "config.yaml") == "run":
        origin = read_metadata(first_run / "config.yaml", "run", 1).get("origin") or {}
        pretrained = bool(origin.get("tuned"))
    else:
        pretrained = len(speakers) > len(recordings)
    return VoiceRecord(UNKNOWN_BASE if pretrained else SCRATCH, pretrained, recordings)


def _short(sample: Path) -> str:
    return f"{sample.parent.name}/{sample.stem}"


def _prefixes() -> Iterator[str]:
    return itertools.chain([""], (f"earlier-{number}/" for number in itertools.count(1)))


def _visible(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*") if not path.name.startswith("."))


def _has_note(work: Path) -> bool:
    note = work / _NOTE
    return note.is_file() and note.read_bytes() == _NOTE_TEXT.encode()
