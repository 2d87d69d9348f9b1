"""The corpus that `record` writes: the speaker's consent, and one take for each sentence."""

import contextlib
import csv
import datetime
import hashlib
import io
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from tensorflow_tts.audio.levels import Acoustics, measure_acoustics
from tensorflow_tts.audio.reading import AudioError, read_recording
from tensorflow_tts.audio.trimming import TrimSettings, speech_bounds
from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import InputError, StoredError, listing
from tensorflow_tts.core.files import atomic_file, visible_names, write_bytes
from tensorflow_tts.corpus.rows import Row, Skip
from tensorflow_tts.corpus.settings import CorpusSettings, PrepareSettings
from tensorflow_tts.corpus.suspects import NOISY_DB
from tensorflow_tts.corpus.validation import validate_audio
from tensorflow_tts.corpus.verdict import ADVISED_MINUTES, SLIGHTLY_CLIPPED
from tensorflow_tts.text.frontends import make_frontend
from tensorflow_tts.text.settings import TextSettings

CONSENT, METADATA = "CONSENT.txt", "metadata.csv"
STATEMENT = (
    "I am the person who will speak. I agree to be recorded, and to these recordings being used "
    "to make a synthetic voice that sounds like me and can say things that I never said."
)
MAX_SECONDS = CorpusSettings().max_seconds

# The first line of the consent file also marks a folder as ours.
_TITLE = "Consent given in `tensorflow-tts record`"
_MAX_NAME = 100
_MARGIN_SECONDS = 0.3
_NO_SPEECH_SNR_DB, _QUIET_DB = 10, -42
# A take is cut off if its first or last moment is within this much of the speech level.
_EDGE_SECONDS, _EDGE_DB = 0.06, 10
_REFUSALS = {
    "audio_silent": "Nothing was heard. Check that the right microphone is on.",
    "too_short": "That was too short. Start, read the whole sentence, and then stop.",
    "text_too_long_for_audio": "That was too short for this sentence. Read all of it, then stop.",
    "text_too_short_for_audio": "That was too long for this sentence. Stop once you have read it.",
}


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier session of `record`."""
    advice = "Name a new or empty folder for the recordings."
    if folder.is_file():
        raise StoredError(f"{folder} is a file. {advice}")
    names = visible_names(folder)
    if names and _read_speaker(folder) is None:
        raise StoredError(
            f"{folder} holds {listing(names)}, and has no {CONSENT} from `record`. {advice}"
        )


class Takes:
    """A folder of recordings, and the sentences that are to be read into it.

    A clip's id is a hash of its sentence. So the prompts may change between sessions, and the user
    may correct a transcript, and each sentence still finds its take. Several threads may call this.
    """

    def __init__(self, folder: Path, prompts: Sequence[str]) -> None:
        self.folder, self.speaker = folder, _read_speaker(folder)
        self.prompts = {_clip_id(text): text for text in prompts}
        self._lock = threading.Lock()
        # Only the length of a text matters here, and letters give that in any language.
        self._frontend = make_frontend(TextSettings("characters", "und"))
        self.seconds: dict[str, float] = {}
        listed = _listed_ids(self._table())
        for name in listed:
            # A clip that the user deleted, or that is damaged, is asked for again.
            with contextlib.suppress(AudioError):
                take = read_recording(self.path(name), max_seconds=MAX_SECONDS)
                start, stop = speech_bounds(take.samples, take.sample_rate, TrimSettings())
                self.seconds[name] = (stop - start) / take.sample_rate

    def path(self, name: str) -> Path:
        """Return the audio file of a clip."""
        return self.folder / "wavs" / f"{name}.wav"

    def state(self) -> dict[str, Any]:
        """Return all that the page shows."""
        with self._lock:
            return {
                "speaker": self.speaker,
                "statement": STATEMENT,
                "folder": str(self.folder),
                "prompts": [
                    {"id": name, "text": text, "recorded": name in self.seconds}
                    for name, text in self.prompts.items()
                ],
                "seconds": sum(self.seconds.values()),
                "goal_seconds": 60 * ADVISED_MINUTES,
                "max_seconds": MAX_SECONDS,
            }

    def consent(self, name: str) -> None:
        """Keep the speaker's agreement beside their recordings."""
        name = " ".join(name.split())
        if not 0 < len(name) <= _MAX_NAME:
            raise InputError(f"Type the speaker's name, in at most {_MAX_NAME} characters.")
        with self._lock:
            if self.speaker not in (None, name):
                raise InputError(f"This folder is {self.speaker}'s. Give each speaker their own.")
            now = datetime.datetime.now().astimezone().isoformat(" ", "seconds")
            text = f"{_TITLE}\n\nSpeaker: {name}\nDate: {now}\n\n{STATEMENT}\n"
            write_bytes(self.folder / CONSENT, text.encode(), durable=True)
            self.speaker = name

    def save(self, name: str, audio: np.ndarray, sample_rate: int) -> dict[str, Any]:
        """Store a take in place of any earlier one, and return the new total and any warnings.

        Raises:
            InputError: `check` would skip the take. The earlier one stays.
        """
        if self.speaker is None:
            raise InputError("The speaker has not agreed yet. Reload the page.")
        if not len(audio) or not np.isfinite(audio).all():
            raise InputError(_REFUSALS["audio_silent"])
        audio, text = audio.clip(-1, 1), self.prompts[name]
        acoustics = measure_acoustics(audio, sample_rate)
        if acoustics.snr_db < _NO_SPEECH_SNR_DB and acoustics.level_db < _QUIET_DB:
            raise InputError(_REFUSALS["audio_silent"])
        # In a room with some noise, the usual threshold would find no silence to cut.
        threshold = float(np.clip(acoustics.snr_db, 25, TrimSettings().threshold_db))
        trim = TrimSettings(threshold_db=threshold, margin_seconds=_MARGIN_SECONDS)
        kept = audio[slice(*speech_bounds(audio, sample_rate, trim))]
        with self._lock:
            table = self._table()
            with atomic_file(self.path(name), durable=True) as partial:
                # The audio is the speaker's own, so it does not get the tag of synthetic speech.
                wav = io.BytesIO()
                soundfile.write(wav, kept, sample_rate, "PCM_24", format="WAV")
                partial.write_bytes(wav.getvalue())
                row = Row(name, self.speaker, text, partial, METADATA, 0)
                result = validate_audio(row, self._frontend.pronounce(text), PrepareSettings())
                if isinstance(result, Skip):
                    raise InputError(_REFUSALS.get(result.reason, result.detail))
            if name not in _listed_ids(table):
                write_bytes(self.folder / METADATA, _with_row(table, name, text), durable=True)
            self.seconds[name] = result.facts.speech_seconds
            total = sum(self.seconds.values())
        warnings = _warnings(audio, sample_rate, acoustics, result.facts.clipped)
        return {"seconds": total, "warnings": warnings}

    def _table(self) -> str:
        # It is read anew each time, so that the user's corrections stay.
        path = self.folder / METADATA
        return read_text(path) if path.is_file() else ""


def _warnings(audio: np.ndarray, rate: int, acoustics: Acoustics, clipped: float) -> list[str]:
    warnings = []
    if clipped >= SLIGHTLY_CLIPPED:
        warnings.append("It was too loud, and clipped. Move back, or turn the microphone down.")
    if acoustics.level_db < _QUIET_DB:
        warnings.append("It was very quiet. Move closer, or turn the microphone up.")
    edge = round(_EDGE_SECONDS * rate)
    least = 10 ** ((acoustics.level_db - _EDGE_DB) / 10)
    if acoustics.snr_db < NOISY_DB:
        warnings.append("There is noise behind your voice. Move closer, or find a quieter spot.")
    elif max(audio[:edge].var(), audio[-edge:].var()) > least:
        warnings.append("A word may be cut off. Leave a short pause before and after you speak.")
    return warnings


def _clip_id(text: str) -> str:
    return f"take-{hashlib.sha256(text.encode()).hexdigest()[:10]}"


def _listed_ids(table: str) -> set[str]:
    return set(re.findall(r'^"?(take-[0-9a-f]{10})\b', table, re.MULTILINE))


def _with_row(table: str, name: str, text: str) -> bytes:
    output = io.StringIO()
    output.write(table.rstrip("\n") + "\n" if table.strip() else "")
    csv.writer(output, delimiter="|", lineterminator="\n").writerow([name, text])
    return output.getvalue().encode()


def _read_speaker(folder: Path) -> str | None:
    path = folder / CONSENT
    text = read_text(path, encoding="utf-8") if path.is_file() else ""
    found = re.search("^Speaker: (.+)", text, re.MULTILINE)
    return found[1] if found and text.startswith(_TITLE) else None
