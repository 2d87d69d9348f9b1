"""Preparing a corpus `--like` a model: its settings, and what in the corpus is new to it."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from tensorflow_tts.audio.features import Features
from tensorflow_tts.core.errors import SettingsError, listing
from tensorflow_tts.core.settings import differences, to_dict
from tensorflow_tts.store.model import StoredModel
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import describe

# These front ends read any language. The others are made for one.
_ANY_LANGUAGE = ("characters", "phonemes", "espeak", "piper", "piper-text", "kokoro")

_log = logging.getLogger(__name__)


def inherit_settings(base: StoredModel, data: Mapping[str, Any]) -> dict[str, Any]:
    """Return the user's settings, with the model's features and front end as their defaults."""
    filled, features, text = dict(data), data.get("features") or {}, data.get("text") or {}
    if isinstance(features, Mapping):
        filled["features"] = to_dict(base.features) | dict(features)
    if base.role != "vocoder" and isinstance(text, Mapping):
        filled["text"] = _inherit_text(base.spec.text, text)
    return filled


def check_inherited_features(base: StoredModel, features: Features, where: str) -> None:
    """Refuse feature settings that contradict the model's."""
    changed = differences(base.features, features, "features")
    if faults := [f"{key} is {new}, not {old}" for key, (old, new) in changed.items()]:
        raise SettingsError(
            f"{where}: {'; '.join(faults)} as in {base.path}. A model learns only from its "
            "own features, so leave out those settings, or leave out --like."
        )


def log_additions(base: StoredModel, symbols: Iterable[str], speakers: Iterable[str]) -> None:
    """List the symbols and speakers that the model lacks."""
    if base.role == "vocoder":
        _log.info("%s reads no text, so only its features are used.", base.path)
        return
    symbols = sorted(set(symbols).difference(base.spec.symbols))
    speakers = sorted(set(speakers).difference(base.spec.speakers))
    if symbols:
        names = ", ".join(describe([symbol]) for symbol in symbols)
        _log.info("New symbols (%d): %s.", len(symbols), names)
    if speakers:
        _log.info(
            f"New speakers ({len(speakers)}): {listing(speakers, 30)}. The model knows "
            f"{listing(base.spec.speakers)}; to go on with one of those, name it with --speaker."
        )
    if not symbols and not speakers:
        _log.info("%s knows every symbol and speaker of the corpus.", base.path)


def _inherit_text(base: TextSettings, given: Mapping[str, Any]) -> dict[str, Any]:
    language = given.get("language", base.language)
    fits = language == base.language or base.frontend in _ANY_LANGUAGE
    text = {"frontend": base.frontend if fits else "auto", "language": language, **given}
    if text["frontend"] == base.frontend:
        # The map leads to rows of the model's table, which stay whatever the language.
        text.setdefault("symbol_map", base.symbol_map)
    lexicon = given.get("lexicon") or {}
    # A lexicon is written in one front end's tokens, for one language.
    same = (text["frontend"], language) == (base.frontend, base.language)
    if same and isinstance(lexicon, Mapping):
        text["lexicon"] = {**base.lexicon, **lexicon}
    return text
