"""`extract`: add what an acoustic model makes of each clip to a dump."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorflow_tts.core.errors import InputError, SettingsError, listing, suggest
from tensorflow_tts.core.files import PathLike, locked
from tensorflow_tts.core.progress import progress
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import differences
from tensorflow_tts.store.dump import Clip, Dump, array_name
from tensorflow_tts.store.dump_writing import require_unused, store_array, write_info
from tensorflow_tts.store.model import StoredModel

KINDS = ("durations", "mels")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Extraction:
    """The dump, its number of clips, and the ids of those that the model aligned poorly."""

    path: Path
    clips: int
    poor: tuple[str, ...]


def extract(kind: str, model: PathLike, dump: PathLike) -> Extraction:
    """Run an acoustic model along every clip of a dump, and store the result in the dump.

    Args:
        kind: `durations`, which FastSpeech then trains on in place of its aligner's, or `mels`,
            which a vocoder trains on with `train.predicted_mels`.
        model: A model, run or voice that knows the dump's features, symbols and speakers.
        dump: A folder made by `preprocess`.

    Raises:
        InputError: The model does not fit the dump, or aligns most of its clips poorly.
    """
    if kind not in KINDS:
        raise SettingsError(f"Cannot extract {kind!r}. {suggest(str(kind), KINDS)}")
    data, base = Dump.open(dump), StoredModel.find(model)
    if base.role == "vocoder":
        raise SettingsError(f"{model} is a vocoder. Give an acoustic model, such as tacotron2.")
    if changed := differences(base.features, data.info.features, "features"):
        raise SettingsError(
            f"{data.path} and {model} differ in {listing(list(changed))}. "
            f"Prepare the corpus with `preprocess --like {model}`."
        )
    with silenced_stderr():
        from tensorflow_tts.trainers.teacher_forcing import Teacher

    with locked(data.path):
        teacher = Teacher(base.path, data, own_durations=kind == "durations")
        poor: list[str] = []

        def results() -> Iterator[tuple[Clip, Any]]:
            for clip in progress(data.clips, desc=kind, unit="clip"):
                lesson = teacher.follow(clip)
                if not lesson.aligned:
                    poor.append(clip.id)
                yield clip, lesson

        if kind == "durations":
            # All are judged before any is written, so a refusal leaves the dump as it was.
            found = [(clip, lesson.durations) for clip, lesson in results()]
            _judge(poor, len(found), model)
            _store(data, "durations", "has_durations", iter(found))
        else:
            mels = ((clip, lesson.mel) for clip, lesson in results())
            _store(data, "predicted_mel", "has_predicted_mels", mels)
    if poor:
        log.warning(
            "%d of %d clips align poorly: %s. Check that their transcripts match the audio.",
            *(len(poor), len(data.clips), listing(poor, 20)),
        )
    return Extraction(data.path, len(data.clips), tuple(poor))


def _judge(poor: list[str], count: int, model: PathLike) -> None:
    if 2 * len(poor) > count:
        raise InputError(
            f"{model} aligns {len(poor)} of {count} clips poorly ({listing(poor)}), so no "
            "durations were written. Train it further, or let FastSpeech learn its own alignment."
        )


def _store(dump: Dump, array: str, flag: str, values: Iterator[tuple[Clip, np.ndarray]]) -> None:
    def describe(present: bool) -> None:
        changes: dict[str, Any] = {flag: present}
        write_info(dump.path, replace(dump.info, **changes))

    if getattr(dump.info, flag):
        require_unused(dump.path)
    # An interruption must not leave a mixture of old and new arrays that passes for whole.
    describe(False)
    for clip, value in values:
        store_array(dump.path / array_name(clip.split, clip.id, array), value)
    describe(True)
