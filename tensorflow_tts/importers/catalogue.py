"""What can be downloaded: Piper's voices, from the hub's `voices.json`, and Kokoro's speakers."""

import difflib
import json
import logging
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import StoredError, VoiceError, listing
from tensorflow_tts.importers.hub_files import HubFile, Repository
from tensorflow_tts.store.cache import PIPER
from tensorflow_tts.store.locating import PLAIN_NAME
from tensorflow_tts.text.tables import word_list

PIPER_REPOSITORY, PIPER_INDEX = "rhasspy/piper-voices", "voices.json"
# `voices.json` does not give the phoneme type. This only marks a listing: an attempt to use a
# voice is judged by its own config.
OTHER_PHONEME_TYPES = {
    "piper:he_IL-saspeech-medium": "hebrew",
    "piper:ja_JP-hi_fi_captain-medium": "japanese",
    "piper:th_TH-tsync2-medium": "thai",
    "piper:zh_CN-chaowen-medium": "pinyin",
    "piper:zh_CN-xiao_ya-medium": "pinyin",
}

KOKORO_REPOSITORY, KOKORO_INDEX = "onnx-community/Kokoro-82M-v1.0-ONNX", "tokenizer.json"
KOKORO_MODEL = HubFile("onnx/model.onnx")
KOKORO_BYTES = 354_000_000
KOKORO_SPEAKERS = {
    "en_US": word_list(
        "af_heart af_alloy af_aoede af_bella af_jessica af_kore af_nicole af_nova af_river "
        "af_sarah af_sky am_adam am_echo am_eric am_fenrir am_liam am_michael am_onyx am_puck "
        "am_santa"
    ),
    "en_GB": word_list(
        "bf_alice bf_emma bf_isabella bf_lily bm_daniel bm_fable bm_george bm_lewis"
    ),
    "es_ES": word_list("ef_dora em_alex em_santa"),
    "fr_FR": word_list("ff_siwis"),
    "hi_IN": word_list("hf_alpha hf_beta hm_omega hm_psi"),
    "it_IT": word_list("if_sara im_nicola"),
    "ja_JP": word_list("jf_alpha jf_gongitsune jf_nezumi jf_tebukuro jm_kumo"),
    "pt_BR": word_list("pf_dora pm_alex pm_santa"),
    "zh_CN": word_list(
        "zf_xiaobei zf_xiaoni zf_xiaoxiao zf_xiaoyi zm_yunjian zm_yunxi zm_yunxia zm_yunyang"
    ),
}
# Each speaker is 510 style vectors of 256 float32 values.
KOKORO_SPEAKER_FILES = [
    HubFile(f"voices/{name}.bin", 510 * 256 * 4)
    for names in KOKORO_SPEAKERS.values()
    for name in names
]

_MAX_INDEX_BYTES = 32 * 1024 * 1024

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PiperVoice:
    """One voice of `voices.json`. Its name and aliases begin with `piper:`."""

    name: str
    aliases: tuple[str, ...]
    language: str
    language_name: str
    speakers: tuple[str, ...]
    model: HubFile
    config: HubFile
    licence: str


class PiperCatalogue:
    """Piper's voices, as the hub lists them now or, offline, as it last did."""

    def __init__(self) -> None:
        self.repository = Repository(PIPER_REPOSITORY, PIPER_INDEX)
        entries = read_object(self.repository.index())
        entries = entries or read_object(self.repository.index(again=True))
        if not entries:
            raise StoredError(
                f"The {PIPER_INDEX} of {PIPER_REPOSITORY} is not a list of voices. "
                "Try later, or on another network."
            )
        self.voices: list[PiperVoice] = []
        malformed = []
        for key, entry in entries.items():
            try:
                self.voices.append(_parse(key, entry, self.repository))
            except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
                malformed.append(f"{key!r:.60}")
        if malformed:
            _log.warning(f"Leaving out {listing(malformed)}, which {PIPER_INDEX} describes badly.")

    def find(self, name: str) -> PiperVoice:
        """Return the voice with a name or an alias, or suggest what was meant."""
        known = {alias: voice for voice in self.voices for alias in voice.aliases}
        known |= {voice.name: voice for voice in self.voices}
        if name in known:
            return known[name]
        # The prefix would make any two names look alike.
        names = {voice.name.removeprefix(PIPER).lower(): voice.name for voice in self.voices}
        wanted = name.removeprefix(PIPER).lower().removesuffix(".onnx")
        near = [key for key in names if key.startswith(wanted)]
        near = near or [key for key in names if wanted in key]
        near = near or difflib.get_close_matches(wanted, names, n=1)
        guess = f"Did you mean {listing([names[key] for key in near])}? " if near else ""
        stale = " as of the last time that the hub was reached" if self.repository.offline else ""
        raise VoiceError(
            f"Piper has no voice {name.removeprefix(PIPER)!r}{stale}. {guess}"
            "`tensorflow-tts voices` lists them all."
        )


def read_object(path: Path) -> dict[str, Any]:
    """Return the object in a downloaded JSON file, or an empty one if there is none."""
    try:
        data = json.loads(path.read_bytes()) if path.stat().st_size <= _MAX_INDEX_BYTES else None
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def _parse(key: str, entry: Any, repository: Repository) -> PiperVoice:
    (path,) = (path for path in entry["files"] if path.endswith(".onnx"))
    model, config = (_file(each, entry["files"][each]) for each in (path, f"{path}.json"))
    name, *aliases = (unicodedata.normalize("NFC", n) for n in (key, *entry.get("aliases", ())))
    # These become paths in our cache and in the hub's.
    if not all(re.fullmatch(PLAIN_NAME, part) for part in (name, *path.split("/"))):
        raise ValueError(key)
    speakers = entry.get("speaker_id_map") or {}
    return PiperVoice(
        name=PIPER + name,
        aliases=tuple(PIPER + alias for alias in aliases if re.fullmatch(PLAIN_NAME, alias)),
        language=str(entry["language"]["code"]),
        language_name=str(entry["language"]["name_english"]),
        speakers=tuple(map(str, sorted(speakers, key=speakers.__getitem__))),
        model=model,
        config=config,
        licence=repository.page(re.sub("[^/]*$", "MODEL_CARD", path, count=1)),
    )


def _file(path: str, facts: Any) -> HubFile:
    return HubFile(path, int(facts["size_bytes"]), facts["md5_digest"].lower())
