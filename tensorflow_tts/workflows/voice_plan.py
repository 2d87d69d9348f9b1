"""What `make_voice` starts each model from."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import SettingsError, StoredError
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.corpus.settings import PrepareSettings
from tensorflow_tts.store.dump import Dump
from tensorflow_tts.store.locating import BUNDLED, TEXT_ROLES, expand_name, model_folder
from tensorflow_tts.store.model import StoredModel, weights_crc32
from tensorflow_tts.store.voice import RECORD, Unfinished, VoiceFolder, read_record
from tensorflow_tts.store.voice_record import BUNDLED_BASE, SCRATCH, VoiceRecord

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Bases:
    """The voice to compare with, and the model folders to fine-tune. None is from scratch.

    Attributes:
        text_model: An acoustic model, or an end-to-end one, which has no vocoder.
    """

    voice: Path | None = None
    text_model: Path | None = None
    vocoder: Path | None = None


@dataclass(frozen=True)
class Plan:
    """Where a job starts.

    Attributes:
        base: What the result must beat: the voice as it stands, or else the pretrained one.
        resumed: The models of the `unfinished` job, from which training goes on.
        record: The record so far, without this job's recordings.
        like: The model whose features and front end the dump must have.
    """

    base: Bases
    resumed: Bases
    unfinished: Unfinished | None
    record: VoiceRecord
    like: PathLike | None


def make_plan(
    folder: VoiceFolder,
    base: PathLike | None,
    like: PathLike | None,
    settings_like: Callable[[PathLike | None], PrepareSettings],
    training: Mapping[str, Any],
) -> Plan:
    """Prefer an interrupted job's models, then the voice's own, and then the base's."""
    unfinished, own, resumed = folder.unfinished(), folder.text_model(), Bases()
    record = unfinished.record if unfinished else folder.record()
    if unfinished:
        vocoder = folder.trained_model(unfinished, "vocoder")
        resumed = Bases(None, folder.trained_model(unfinished, *TEXT_ROLES), vocoder)
    # A voice that is trained further keeps the features and tables with which it began.
    like = resumed.text_model or own or like
    named = None if base is None else named_bases(base, folder.path)
    if record and named:
        record.check_base(_identity(named), folder.path)
    if own:
        bases = Bases(folder.path, own, folder.model("vocoder"))
    elif record and not named and record.base != BUNDLED_BASE:
        # The interrupted job's base is not named again, and the bundled voice is no stand-in.
        bases = Bases()
    else:
        bases = named or default_bases(settings_like(like), training)
    if record:
        log.info("Training %s further.", folder.path)
    else:
        record = VoiceRecord(_identity(named), _is_pretrained(bases), {})
    return Plan(bases, resumed, unfinished, record, resumed.text_model or bases.text_model or like)


def _identity(named: Bases | None) -> str:
    if named is None or named.text_model == BUNDLED / "acoustic":
        return BUNDLED_BASE
    return SCRATCH if named.text_model is None else f"crc32 {weights_crc32(named.text_model):08x}"


def _is_pretrained(bases: Bases) -> bool:
    """Tell a base that knows a whole language from a voice that began with its own recordings."""
    if bases.voice is None or not (bases.voice / RECORD).is_file():
        return bases.text_model is not None
    record = read_record(bases.voice)
    return record is None or record.pretrained


def named_bases(base: PathLike, voice: Path) -> Bases:
    """Return the models of what `--from` names."""
    if str(base) == SCRATCH:
        return Bases()
    acoustic = StoredModel.find(base)
    if acoustic.role == "vocoder":
        raise SettingsError(f"{base} is a vocoder. Give --from a voice or an acoustic model.")
    if acoustic.path.resolve().is_relative_to(voice.resolve()):
        raise StoredError(f"{base} would be written over. Name a new folder for the tuned voice.")
    folder = expand_name(Path(base))
    return Bases(folder, acoustic.path, model_folder(folder / "vocoder"))


def default_bases(settings: PrepareSettings, training: Mapping[str, Any]) -> Bases:
    """Use as much of the bundled voice as fits the corpus and the settings."""
    bundled = StoredModel.find(BUNDLED)
    if settings.features != bundled.features:
        log.info("Starting from scratch, because the features are not the bundled voice's.")
        return Bases()
    if any(key.split(".")[0] == "model" for key in training):
        log.info("Starting the acoustic model from scratch, because its architecture is changed.")
        return Bases(vocoder=BUNDLED / "vocoder")
    return Bases(BUNDLED, BUNDLED / "acoustic", BUNDLED / "vocoder")


def reads_alike(base: Path, dump: Dump) -> bool:
    """Whether a base has the dump's language and front end."""
    old, new = StoredModel.find(base).spec.text, dump.info.text
    return (old.frontend, old.language) == (new.frontend, new.language)
