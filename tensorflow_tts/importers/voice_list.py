"""`list_voices`: the voices that can be named, by language."""

import itertools
import json as json_format
import logging
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib.util import find_spec

from tensorflow_tts.core.errors import SettingsError, StoredError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.core.outputs import check_outputs, write_output
from tensorflow_tts.importers import catalogue
from tensorflow_tts.store.cache import KOKORO, PIPER, CachedVoice, cached_voices
from tensorflow_tts.store.export import Manifest
from tensorflow_tts.store.locating import BUNDLED, BUNDLED_NAME
from tensorflow_tts.text.frontends.kokoro import UNSUPPORTED_LANGUAGES
from tensorflow_tts.text.language import find_language

_MOST_SPEAKERS_SHOWN = 20

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ListedVoice:
    """A voice in one language. Kokoro is listed once for each of its languages.

    Attributes:
        name: What `--voice` takes. So do the `aliases`.
        language: A code such as `de_DE`.
        speakers: What `--speaker` takes. It is empty for a Piper voice with one speaker.
        size: The bytes to download, if they are known.
        cached: Whether it starts at once, with no network.
        unusable: Why it cannot speak here, if that is known.
        licence: The licence's name, or the address of the page that gives it.
    """

    name: str
    aliases: tuple[str, ...] = ()
    language: str
    language_name: str
    speakers: tuple[str, ...]
    size: int | None = None
    cached: bool
    unusable: str | None = None
    licence: str


@dataclass(frozen=True)
class VoiceList:
    """Voices in the order of their languages. Its `str` is what the command prints.

    Attributes:
        warning: Why the list may be incomplete or out of date, if it may.
    """

    voices: tuple[ListedVoice, ...]
    warning: str | None

    def __str__(self) -> str:
        width = max((len(voice.name) for voice in self.voices), default=0)
        lines = []
        for language, group in itertools.groupby(self.voices, lambda voice: voice.language):
            voices = list(group)
            lines.append(f"{voices[0].language_name} ({language})")
            lines += [line for voice in voices for line in _describe(voice, width)]
        return "\n".join(lines) or "No voice is listed for that language."


def list_voices(language: str | None = None, *, json: PathLike | None = None) -> VoiceList:
    """List the bundled voice, Kokoro's speakers and Piper's voices. Offline, list what is known.

    Args:
        language: A code such as `de` or `pt_BR`, or a language's name in English.
        json: A file to write the list to.
    """
    check_outputs([json])
    cached = {voice.name: voice for voice in cached_voices()}
    piper, warning = _piper_voices(cached)
    voices = [_bundled_voice(), *_kokoro_voices(KOKORO in cached), *piper]
    voices.sort(key=lambda voice: (voice.language_name, voice.language))
    if warning:
        _log.warning(warning)
    if language is not None:
        voices = _in_language(voices, language, is_complete=warning is None)
    result = VoiceList(tuple(voices), warning)
    if json is not None:
        data = {"kind": "voice list", **asdict(result)}
        write_output(json, json_format.dumps(data, indent=1) + "\n")
    return result


def _bundled_voice() -> ListedVoice:
    return ListedVoice(
        name=BUNDLED_NAME,
        language="en_US",
        language_name="English",
        speakers=Manifest.read(BUNDLED / "tflite").speakers,
        cached=True,
        licence="Apache-2.0",
    )


def _kokoro_voices(is_cached: bool) -> Iterator[ListedVoice]:
    for language, speakers in catalogue.KOKORO_SPEAKERS.items():
        name = _language_name(language, language)
        # The first letter of a speaker's name stands for its language.
        lacks_front_end = speakers[0][0] in UNSUPPORTED_LANGUAGES
        yield ListedVoice(
            name=KOKORO,
            language=language,
            language_name=name,
            speakers=speakers,
            size=catalogue.KOKORO_BYTES,
            cached=is_cached,
            unusable=f"no front end for {name}" if lacks_front_end else None,
            licence="Apache-2.0",
        )


def _piper_voices(cached: dict[str, CachedVoice]) -> tuple[list[ListedVoice], str | None]:
    """Return the catalogue's voices and any others in the cache, and what may be wrong."""
    published, warning = _read_catalogue()
    voices = {}
    for voice in published:
        phoneme_type = catalogue.OTHER_PHONEME_TYPES.get(voice.name)
        voices[voice.name] = ListedVoice(
            name=voice.name,
            aliases=voice.aliases,
            language=voice.language,
            language_name=_language_name(voice.language, voice.language_name),
            speakers=voice.speakers,
            size=voice.model.size,
            cached=voice.name in cached,
            unusable=phoneme_type and f"no front end for {phoneme_type} phonemes",
            licence=voice.licence,
        )
    for name in cached.keys() - voices.keys() - {KOKORO}:
        language = name.removeprefix(PIPER).partition("-")[0]
        speakers = Manifest.read(cached[name].path / "tflite").speakers
        voices[name] = ListedVoice(
            name=name,
            aliases=cached[name].aliases,
            language=language,
            language_name=_language_name(language, language),
            speakers=speakers if len(speakers) > 1 else (),
            cached=True,
            licence=cached[name].licence,
        )
    return [voices[name] for name in sorted(voices)], warning


def _read_catalogue() -> tuple[list[catalogue.PiperVoice], str | None]:
    only_cached = "Of Piper's voices, only cached ones are listed."
    if not find_spec("huggingface_hub"):
        return [], f'{only_cached} For the rest, run `pip install "tensorflow-tts[pretrained]"`.'
    try:
        piper = catalogue.PiperCatalogue()
    except StoredError as error:
        return [], f"{only_cached} {error}"
    if reason := piper.repository.offline:
        return piper.voices, (
            f"The hub cannot be reached ({reason}). Piper's voices are listed as they last were, "
            "and only those that are cached or downloaded can be used now."
        )
    return piper.voices, None


def _language_name(code: str, otherwise: str) -> str:
    known = find_language(code)
    return known.name if known else otherwise


def _in_language(voices: list[ListedVoice], language: str, is_complete: bool) -> list[ListedVoice]:
    """Keep a locale's voices or, if it has none of its own, all those of its language."""
    wanted, known = language.strip().lower().replace("-", "_"), find_language(language)
    family = known.code if known else wanted.partition("_")[0]
    chosen = [v for v in voices if wanted in (v.language.lower(), v.language_name.lower())]
    chosen = chosen or [v for v in voices if v.language.partition("_")[0] == family]
    if not chosen and is_complete and not known:
        hint = suggest(language.title(), {voice.language_name for voice in voices})
        raise SettingsError(f"No voice has the language {language!r}. {hint}")
    return chosen


def _describe(voice: ListedVoice, width: int) -> list[str]:
    size = f"{voice.size / 1e6:.0f} MB" if voice.size else ""
    state = "built in" if voice.name == BUNDLED_NAME else "cached" if voice.cached else ""
    state = f"cannot be used: {voice.unusable}" if voice.unusable else state
    speakers = " ".join(voice.speakers)
    if len(voice.speakers) > _MOST_SPEAKERS_SHOWN:
        speakers = f"{len(voice.speakers)}, which --json lists"
    return [
        f"  {voice.name:{width}}  {size:>6}  {state}".rstrip(),
        *textwrap.wrap(speakers, 80, initial_indent="      speakers: ", subsequent_indent=" " * 16),
    ]
