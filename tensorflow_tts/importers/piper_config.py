"""Reading the `NAME.onnx.json` that comes with a Piper voice."""

import json
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import StoredError, listing
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.core.speakers import DEFAULT_SPEAKER
from tensorflow_tts.store.vocabulary import Vocabulary
from tensorflow_tts.text.frontends.piper import SPECIAL_NAMES
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import describe, number_symbols
from tensorflow_tts.text.tokens import PAD

MAX_BYTES = 1_000_000
_LONGEST_REPLACEMENT = 8

_FRONTENDS = {"espeak": "piper", "text": "piper-text"}
_ADVICE = "Use the .onnx.json file that came with the voice."


@dataclass(frozen=True)
class PiperConfig:
    """A voice's settings, with Piper's defaults for those that older files lack.

    Attributes:
        hop: The samples in a frame, or None if the file does not say.
        noise: `noise_scale`.
        duration_noise: `noise_w`.
        default_speaker: The id of the speaker that Piper uses when none is chosen.
        symbol_ids: The id of each symbol, by our name for it. Of several with one id, the first.
    """

    path: Path
    sample_rate: int
    hop: int | None
    noise: float
    length_scale: float
    duration_noise: float
    default_speaker: int
    text: TextSettings
    symbol_ids: dict[str, int]
    speaker_ids: dict[str, int]
    speaker_count: int | None

    @classmethod
    def read(cls, path: Path) -> "PiperConfig":
        """Read and check a file."""
        file = _File(path)
        kind = file.get("phoneme_type", str, "espeak")
        # Some versions of Piper wrote the name of their enumeration's member.
        frontend = _FRONTENDS.get(kind.removeprefix("PhonemeType.").lower())
        if frontend is None:
            raise StoredError(
                f"{path} has the phoneme_type {kind!r:.40}, for which there is no front end. "
                "Choose a voice whose phoneme_type is espeak or text."
            )
        symbol_ids, symbol_map = _read_symbols(file, fold_case=frontend == "piper-text")
        spare = file.get("language.code", str, "und") if frontend == "piper-text" else ...
        return cls(
            path=path,
            sample_rate=file.number("audio.sample_rate", int, ..., 4_000, 192_000),
            hop=file.number("hop_length", int, None, 1, 8192),
            noise=file.number("inference.noise_scale", float, 0.667, 0, 10),
            length_scale=file.number("inference.length_scale", float, 1.0, 0.1, 10),
            duration_noise=file.number("inference.noise_w", float, 0.8, 0, 10),
            default_speaker=file.get("default_speaker_id", int, 0),
            text=TextSettings(frontend, file.get("espeak.voice", str, spare), {}, symbol_map),
            symbol_ids=symbol_ids,
            speaker_ids=file.get("speaker_id_map", dict[str, int], {}),
            speaker_count=file.get("num_speakers", int, None),
        )

    def vocabulary(self, symbol_rows: int, speaker_rows: int) -> Vocabulary:
        """Name the rows of a model's tables. `speaker_rows` is 0 if it has no speaker table."""
        if beyond := [name for name, row in self.symbol_ids.items() if not 0 <= row < symbol_rows]:
            raise StoredError(
                f"{self.path} gives {describe(beyond)} ids outside the model's {symbol_rows} "
                f"symbols. {_ADVICE}"
            )
        symbols = number_symbols(self.symbol_ids, symbol_rows)
        return Vocabulary(self.text, symbols, self._speakers(speaker_rows))

    def _speakers(self, rows: int) -> tuple[str, ...]:
        count = max(rows, 1)
        stated = count if self.speaker_count is None else max(self.speaker_count, 1)
        if stated != count:
            raise StoredError(
                f"{self.path} has num_speakers {stated}, but the model has {count}. {_ADVICE}"
            )
        ids = {self.default_speaker, *self.speaker_ids.values()}
        if beyond := sorted(row for row in ids if not 0 <= row < count):
            raise StoredError(
                f"{self.path} has the speaker ids {listing(beyond)}, but the model's are 0 to "
                f"{count - 1}. {_ADVICE}"
            )
        if not rows:
            return (DEFAULT_SPEAKER,)
        named = {row: name for name, row in reversed(self.speaker_ids.items()) if name}
        # Corpora such as LibriTTS name their speakers by number, so a row's number may be taken.
        return tuple(
            named.get(row) or (f"row {row}" if str(row) in self.speaker_ids else str(row))
            for row in range(rows)
        )


class _File:
    """The file's JSON. Keys that we have no use for are ignored."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._data = json.loads(read_text(path, max_bytes=MAX_BYTES, encoding="utf-8"))
            # JSON can spell half of a character, which no file of ours could then hold.
            json.dumps(self._data, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise StoredError(f"{path} is not valid JSON ({error}). {_ADVICE}") from None

    def get(self, key: str, kind: Any, default: Any = ...) -> Any:
        """Return the value of a dotted key, which must be there if it has no default."""
        value = self._data
        for step in key.split("."):
            value = value.get(step) if isinstance(value, Mapping) else None
        if value is None and default is ...:
            raise StoredError(f"{self.path} has no {key}. {_ADVICE}")
        return default if value is None else from_dict(kind, value, str(self.path), key)

    def number(self, key: str, kind: type, default: Any, low: float, high: float) -> Any:
        """Return a number that is within limits."""
        value = self.get(key, kind, default)
        if value is not None and not low <= value <= high:
            raise StoredError(
                f"{self.path} has {key} {value}, which is not from {low} to {high}. {_ADVICE}"
            )
        return value


def _read_symbols(file: _File, fold_case: bool) -> tuple[dict[str, int], dict[str, str]]:
    """Return the id of each symbol, and the `symbol_map` that leads other text to those."""
    id_map = file.get("phoneme_id_map", dict[str, list[int]])
    if several := [symbol for symbol, ids in id_map.items() if len(ids) != 1]:
        raise StoredError(
            f"{file.path} gives {describe(several)} no id or several. Only a voice with one id "
            "for each symbol can be imported."
        )
    # A row takes the name of its first symbol, and of a special one before any other.
    names: dict[int, str] = {}
    for symbol in sorted(id_map, key=lambda symbol: symbol not in SPECIAL_NAMES):
        names.setdefault(id_map[symbol][0], SPECIAL_NAMES.get(symbol, symbol))
    ids = {name: row for row, name in names.items()}
    if ids.get(PAD) != 0 or not ids.keys() >= set(SPECIAL_NAMES.values()):
        raise StoredError(
            f"The phoneme_id_map of {file.path} must give '_' the id 0, and '^', '$' and the "
            f"space ids of their own. {_ADVICE}"
        )
    tokens = {symbol: names[row] for symbol, (row,) in id_map.items()}
    symbol_map = {s: token for s, token in tokens.items() if s != token and s not in SPECIAL_NAMES}
    if fold_case:
        # These voices were trained on lower case, and Piper drops their capitals.
        capitals = {unicodedata.normalize("NFD", s.upper()): s for s in tokens if s.islower()}
        symbol_map |= {c: tokens[s] for c, s in capitals.items() if len(c) == 1 and c not in tokens}
    for cluster in map("".join, file.get("vowel_clusters", list[list[str]], [])):
        if cluster in tokens:
            symbol_map[cluster] = tokens[cluster]
    for symbol, replacement in file.get("phoneme_map", dict[str, list[str]], {}).items():
        if len(replacement) > _LONGEST_REPLACEMENT:
            raise StoredError(
                f"The phoneme_map of {file.path} replaces {symbol!r:.40} by more than "
                f"{_LONGEST_REPLACEMENT} symbols. {_ADVICE}"
            )
        symbol_map[symbol] = " ".join(tokens.get(each, each) for each in replacement)
    return ids, symbol_map
