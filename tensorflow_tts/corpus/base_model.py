"""The model that a corpus is prepared `--like`, read without building it."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import SettingsError, StoredError, listing
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.settings import differences, from_dict, to_dict
from tensorflow_tts.store.locating import model_folder
from tensorflow_tts.store.metadata import MODEL_FORMAT, read_metadata
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import describe

# These front ends read any language. The others are made for one.
_ANY_LANGUAGE = ("characters", "phonemes", "espeak")

_log = logging.getLogger(__name__)


def find_model(path: Path) -> Path | None:
    """Return the model folder that a model, run or voice stands for, the acoustic one first."""
    places = (path, path / "acoustic", path / "vocoder")
    return next(filter(None, map(model_folder, places)), None)


def extend_speakers(known: Sequence[str], found: Iterable[str]) -> tuple[str, ...]:
    """Return a model's speakers with those that it lacks.

    Known speakers keep their ids. A lone one has no row to keep, and gives up the first place,
    which is the default voice, if it has no recordings.
    """
    found = sorted(set(found))
    if len(known) == 1 and known[0] not in found:
        return (*found, *known)
    return (*known, *(name for name in found if name not in known))


@dataclass(frozen=True)
class BaseModel:
    """What a dump must share with a model. One that reads no text has only features."""

    path: Path
    features: Features
    text: TextSettings | None = None
    symbols: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()

    @classmethod
    def open(cls, path: PathLike) -> "BaseModel":
        """Read the description of a model, run or voice."""
        folder = find_model(Path(path))
        if folder is None:
            found = "holds no model" if Path(path).exists() else "does not exist"
            raise StoredError(
                f"{path} {found}. Give a model, run or voice folder, not an export. "
                "Weights from another project become one through `tensorflow-tts import`."
            )
        config = folder / "config.yaml"
        data = read_metadata(config, "model", MODEL_FORMAT)
        kinds: dict[str, Any] = {"features": Features}
        if _has_tables(folder / "model.safetensors"):
            kinds |= {"text": TextSettings, "symbols": tuple[str, ...], "speakers": tuple[str, ...]}
        return cls(
            folder, **{k: from_dict(t, data.get(k), str(config), k) for k, t in kinds.items()}
        )

    def fill(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """Return the user's settings, with the model's features and front end beneath them."""
        filled, features, text = dict(data), data.get("features") or {}, data.get("text") or {}
        if isinstance(features, Mapping):
            filled["features"] = to_dict(self.features) | dict(features)
        if self.text is not None and isinstance(text, Mapping):
            filled["text"] = _fill_text(self.text, text)
        return filled

    def check_features(self, features: Features, where: str) -> None:
        """Refuse settings that contradict the model's."""
        changed = differences(self.features, features, "features")
        if faults := [f"{key} is {new}, not {old}" for key, (old, new) in changed.items()]:
            raise SettingsError(
                f"{where}: {'; '.join(faults)} as in {self.path}. A model learns only from its "
                "own features, so leave out those settings, or leave out --like."
            )

    def announce(self, symbols: Iterable[str], speakers: Iterable[str]) -> None:
        """List the symbols and speakers that the model lacks."""
        if self.text is None:
            _log.info("%s reads no text, so only its features are used.", self.path)
            return
        symbols = sorted(set(symbols).difference(self.symbols))
        speakers = sorted(set(speakers).difference(self.speakers))
        if symbols:
            names = ", ".join(describe([symbol]) for symbol in symbols)
            _log.info("New symbols (%d): %s.", len(symbols), names)
        if speakers:
            _log.info(
                "New speakers (%d): %s. The model knows %s; to go on with one of those, name it "
                "with --speaker.",
                *(len(speakers), listing(speakers, 30), listing(self.speakers)),
            )
        if not symbols and not speakers:
            _log.info("%s knows every symbol and speaker of the corpus.", self.path)


def _fill_text(base: TextSettings, given: Mapping[str, Any]) -> dict[str, Any]:
    language = given.get("language", base.language)
    fits = language == base.language or base.frontend in _ANY_LANGUAGE
    text = {"frontend": base.frontend if fits else "auto", "language": language, **given}
    lexicon = given.get("lexicon") or {}
    # A lexicon is written in one front end's tokens, for one language.
    same = (text["frontend"], language) == (base.frontend, base.language)
    if same and isinstance(lexicon, Mapping):
        text["lexicon"] = {**base.lexicon, **lexicon}
    return text


def _has_tables(weights: Path) -> bool:
    """Tell an acoustic model from a vocoder without importing its class, and so TensorFlow."""
    try:
        with safetensors.safe_open(weights, "numpy") as file:
            return any(name.endswith("/rows") for name in file.keys())  # noqa: SIM118
    except (OSError, safetensors.SafetensorError) as error:
        raise StoredError(f"Cannot read {weights}: {error}. Copy the model folder again.") from None
