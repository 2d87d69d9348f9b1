"""Voices of format 1, which have no `voice.yaml` and keep their working files in `work/`."""

import contextlib
import itertools
import logging
import shutil
from pathlib import Path

from tensorflow_tts.core.errors import InputError
from tensorflow_tts.store.dump import JOURNAL, Dump
from tensorflow_tts.store.locating import CONFIG, model_folder
from tensorflow_tts.store.metadata import stored_kind
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.store.run import RunFolder
from tensorflow_tts.store.voice_record import SCRATCH, UNKNOWN_BASE, VoiceRecord, clip_checksums

_log = logging.getLogger(__name__)


def infer_record(voice: Path) -> VoiceRecord | None:
    """Work out a voice's record, from its working files if it still has them."""
    dump, first_run = voice / "work" / "dump", voice / "work" / "acoustic-1"
    model = model_folder(voice / "acoustic") or model_folder(first_run)
    if model is None:
        return VoiceRecord(UNKNOWN_BASE, True, {}) if dump.is_dir() else None
    speakers = StoredModel.find(model).spec.speakers
    try:
        recordings = clip_checksums(Dump.open(dump))
    except (InputError, OSError, ValueError):
        # The bundled speakers of that time followed the voice's own.
        inherited = speakers[-2:] == ("female", "male") and len(speakers) > 2
        recordings = dict.fromkeys(speakers[:-2] if inherited else speakers, ())
    if stored_kind(first_run / CONFIG) == "run":
        _, origin = RunFolder(first_run).read_config()
        pretrained = bool(origin.get("tuned"))
    else:
        pretrained = len(speakers) > len(recordings)
    return VoiceRecord(UNKNOWN_BASE if pretrained else SCRATCH, pretrained, recordings)


def move_working_files(voice: Path, work: Path) -> None:
    """Move a voice's dump and runs to `work`, and its samples, which speak the transcripts."""
    old = voice / "work"
    ours = [
        path
        for path in old.glob("*")
        if (path / JOURNAL).is_file() or stored_kind(path / CONFIG) == "run"
    ]
    for side in ("before", "after"):
        ours += [path for path in voice.glob(f"samples/{side}/*.wav") if path.stem.isdecimal()]
    for path in ours:
        name = path.relative_to(old if path.parent == old else voice)
        spare = (work / f"earlier-{number}" / name for number in itertools.count(1))
        target = next(each for each in itertools.chain([work / name], spare) if not each.exists())
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
    with contextlib.suppress(OSError):
        old.rmdir()
    if ours:
        _log.info("Moved the working files of %s to %s.", voice, work)
