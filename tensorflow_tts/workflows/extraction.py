"""`extract`: add what an acoustic model makes of each clip to a dump."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import InputError, SettingsError, StoredError, listing, suggest
from tensorflow_tts.core.files import PathLike, locked
from tensorflow_tts.core.progress import progress
from tensorflow_tts.core.quiet import silenced_stderr
from tensorflow_tts.core.settings import differences
from tensorflow_tts.core.startup import import_tensorflow
from tensorflow_tts.store.dump import Dump, array_name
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
    if base.role != "acoustic":
        what = "a vocoder" if base.role == "vocoder" else "an end-to-end model"
        raise SettingsError(f"{model} is {what}. Give an acoustic model, such as tacotron2.")
    if changed := differences(base.features, data.info.features, "features"):
        raise SettingsError(
            f"{data.path} and {model} differ in {listing(list(changed))}. "
            f"Prepare the corpus with `preprocess --like {model}`."
        )
    with silenced_stderr():
        import_tensorflow()
        from tensorflow_tts.trainers.teacher_forcing import Teacher

    with locked(data.path):
        # The dump may have been rewritten while TensorFlow loaded.
        if Dump.open(dump) != data:
            raise StoredError(f"{data.path} has just been changed. Run the command again.")
        teacher = Teacher(base.path, data, own_durations=kind == "durations")
        # Durations are all checked before any is written, so a refusal leaves the dump as it was.
        if kind == "mels":
            _set_flag(data, "has_predicted_mels", False)
        poor, durations = [], []
        for clip in progress(data.clips, desc=kind, unit="clip"):
            prediction = teacher.follow(clip)
            durations.append(prediction.durations)
            if not prediction.aligned:
                poor.append(clip.id)
            if kind == "mels":
                path = data.path / array_name(clip.split, clip.id, "predicted_mel")
                store_array(path, prediction.mel)
        if kind == "durations":
            if 2 * len(poor) > len(data.clips):
                raise InputError(
                    f"{model} aligns {len(poor)} of {len(data.clips)} clips poorly "
                    f"({listing(poor)}), so no durations were written. Train it further, or let "
                    "FastSpeech learn its own alignment."
                )
            _set_flag(data, "has_durations", False)
            for clip, values in zip(data.clips, durations, strict=True):
                store_array(data.path / array_name(clip.split, clip.id, "durations"), values)
        _set_flag(data, "has_predicted_mels" if kind == "mels" else "has_durations", True)
    if poor:
        log.warning(
            f"{len(poor)} of {len(data.clips)} clips align poorly: {listing(poor, 20)}. "
            "Check that their transcripts match the audio."
        )
    return Extraction(data.path, len(data.clips), tuple(poor))


def _set_flag(dump: Dump, flag: str, present: bool) -> None:
    """Say whether a dump has a kind of array. It has none while they are being replaced."""
    if getattr(dump.info, flag) and not present:
        require_unused(dump.path)
    change: dict[str, Any] = {flag: present}
    write_info(dump.path, replace(dump.info, **change))
