"""The voices that `serve` has loaded, and the names by which a request chooses among them.

A request's names are only ever looked up here. None reaches `Voice`, which would take a path.
"""

import contextlib
import logging
import math
import os
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from tensorflow_tts.core.errors import InputError, SettingsError, TextError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.server.limits import RequestError
from tensorflow_tts.store.locating import BUNDLED_NAME, PLAIN_NAME
from tensorflow_tts.synthesis.backend import check_pair
from tensorflow_tts.synthesis.loading import find_voice, open_models
from tensorflow_tts.synthesis.voice import Voice
from tensorflow_tts.text.frontends import make_frontend

_OPENAI_VOICES = re.compile(
    "alloy|ash|ballad|cedar|coral|echo|fable|marin|nova|onyx|sage|shimmer|verse", re.I
)
# With their dated snapshots.
_OPENAI_MODELS = re.compile(r"(?:tts-1|gpt-[\w.-]+-tts)(?:-[\w-]+)?")
_SLOW_FACTOR = 0.1

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServedSpeaker:
    """One speaker of a loaded voice.

    Attributes:
        id: `VOICE/SPEAKER`, or only `VOICE` if that has no other speaker.
        model: The voice's name.
        language: A tag such as `en` or `pt-BR`.
        has_speed: Whether the model has a control of speed.
        real_time_factor: The seconds that one second of audio took to compute at the start.
    """

    id: str
    model: str
    name: str
    language: str
    voice: Voice
    has_speed: bool
    real_time_factor: float


class ServedVoices:
    """Loads voices, and finds their speakers. The first speaker of the first voice is the default.

    Attributes:
        models: Each voice's speakers, by the voice's name.
        speakers: Those of all voices.
    """

    def __init__(self, voices: PathLike | Iterable[PathLike]) -> None:
        self.models = {name: _load(name, path) for name, path in _named(voices).items()}
        self.speakers = [speaker for speakers in self.models.values() for speaker in speakers]

    def choose(
        self, model: str | None = None, voice: str | None = None, language: str | None = None
    ) -> ServedSpeaker:
        """Return the first speaker that fits. OpenAI's names fit all, unless they are ours too.

        Args:
            model: The name of a voice.
            voice: A speaker's id or name, or the name of a voice.
            language: It decides only if no `voice` is named.
        """
        speakers = self.models.get(model or "", self.speakers)
        if model and model not in self.models and not _OPENAI_MODELS.fullmatch(model):
            message = f"No model {model!r:.60} is loaded. {suggest(model[:60], self.models)}"
            raise RequestError(message, "model_not_found", HTTPStatus.NOT_FOUND, "model")
        if not voice:
            return _speaking(language, speakers) if language else speakers[0]
        found = [each for each in speakers if voice in (each.model, f"{each.model}/{each.name}")]
        if found := found or [each for each in speakers if voice == each.name]:
            return found[0]
        if _OPENAI_VOICES.fullmatch(voice):
            return speakers[0]
        where = f"{model} has no speaker" if model in self.models else "This server has no voice"
        hint = suggest(voice[:60], [each.id for each in speakers])
        raise RequestError(f"{where} {voice!r:.60}. {hint}", "voice_not_found", field="voice")


def _speaking(language: str, speakers: list[ServedSpeaker]) -> ServedSpeaker:
    tag = _language_tag(language)
    found = [each for each in speakers if each.language.split("-")[0] == tag.split("-")[0]]
    if not found:
        known = ", ".join(sorted({each.language for each in speakers}))
        message = f"No loaded voice speaks {language!r:.60}. Choose from: {known}."
        raise RequestError(message, "voice_not_found", field="voice")
    return min(found, key=lambda each: each.language != tag)


def _language_tag(code: str) -> str:
    tag = code.strip().lower().replace("_", "-")
    return re.sub(r"^([a-z]+)(-[a-z]{2})\b", lambda found: found[1] + found[2].upper(), tag)


def _named(voices: PathLike | Iterable[PathLike]) -> dict[str, PathLike]:
    """Give each voice the name that it was given as `NAME=VOICE`, or else that of its folder."""
    named: dict[str, PathLike] = {}
    for name, path in map(_pair, [voices] if isinstance(voices, str | os.PathLike) else voices):
        if name in named:
            raise SettingsError(
                f"{named[name]} and {path} would both be called {name!r}. "
                f"Give one of them another name, as in --voice other={path}."
            )
        named[name] = path
    return named or {BUNDLED_NAME: BUNDLED_NAME}


def _pair(voice: PathLike) -> tuple[str, PathLike]:
    found = re.fullmatch(f"({PLAIN_NAME})=(.+)", os.fspath(voice))
    if found and not os.path.lexists(voice):
        # A shell leaves the tilde alone after an equals sign.
        return found[1], Path(found[2]).expanduser()
    # Not `resolve`: a link keeps its own name.
    return Path(os.path.normpath(Path(voice).absolute())).name, voice


def _load(name: str, path: PathLike) -> list[ServedSpeaker]:
    acoustic, vocoder = open_models(*find_voice(path, None))
    voice, frontend = Voice(acoustic, vocoder), make_frontend(check_pair(acoustic.info).text)
    languages = {}
    for speaker in voice.speakers:
        # A few of Kokoro's speakers have a language that we cannot read.
        with contextlib.suppress(InputError):
            languages[speaker] = _language_tag(frontend.for_speaker(speaker).settings.language)
    if left_out := len(voice.speakers) - len(languages):
        _log.info(f"{name}: leaving out {left_out} speakers whose language cannot be read.")
    factor = _warm_up(voice, next(iter(languages), None))
    return [
        ServedSpeaker(
            id=f"{name}/{speaker}" if len(voice.speakers) > 1 else name,
            model=name,
            name=speaker,
            language=language,
            voice=voice,
            has_speed="speed" in acoustic.info.inputs,
            real_time_factor=factor,
        )
        for speaker, language in languages.items()
    ]


def _warm_up(voice: Voice, speaker: str | None) -> float:
    """Load what the first request would wait for, and return the voice's real-time factor."""
    factor = math.inf
    # This word is in no dictionary.
    with contextlib.suppress(TextError):
        voice.synthesize("Zorblat.", speaker=speaker, strict=True)
    # Numbers can be read in most languages. First runs are slow, which matters only if it is fast.
    with contextlib.suppress(TextError):
        for _ in range(3):
            started = time.perf_counter()
            speech = voice.synthesize("21, 22, 23.", speaker=speaker, strict=True)
            seconds = time.perf_counter() - started
            factor = min(factor, seconds * speech.sample_rate / len(speech.audio))
            if factor > _SLOW_FACTOR:
                break
    return factor
