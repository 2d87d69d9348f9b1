"""`AutoProcessor`, and the processors that it returns."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tensorflow_tts.core.errors import TextError, VoiceError, suggest
from tensorflow_tts.core.files import PathLike
from tensorflow_tts.inference.hub import PROCESSOR, locate
from tensorflow_tts.legacy.mappers import Mapper
from tensorflow_tts.text.frontends import Frontend, make_frontend
from tensorflow_tts.text.legacy import mandarin, spelling
from tensorflow_tts.text.legacy.datasets import EOS
from tensorflow_tts.text.settings import TextSettings
from tensorflow_tts.text.symbols import describe
from tensorflow_tts.text.tokens import PUNCTUATION


class Processor:
    """Turns text into the ids of an old model.

    Attributes:
        eos_id: The id that ends every sequence, if the table has one.
        items: Always empty. `tensorflow-tts preprocess` reads corpora.
    """

    def __init__(self, mapper: Mapper) -> None:
        self._dataset = mapper.dataset.name
        self.processor_name, self.pinyin_dict = mapper.processor, mapper.pinyin
        self.id_to_symbol = dict(enumerate(mapper.symbols))
        self.symbol_to_id = {symbol: index for index, symbol in self.id_to_symbol.items()}
        self.speakers_map = dict(mapper.speakers)
        self.eos_id = self.symbol_to_id.get(EOS)
        self.items: list[Any] = []

    def text_to_sequence(self, text: str) -> list[int]:
        """Return the ids of a text. Characters that the table lacks are dropped."""
        symbols = spelling.spell(text, self._dataset)
        return self._encode(symbol for symbol in symbols if symbol in self.symbol_to_id)

    def get_speaker_id(self, name: str) -> int:
        """Return a speaker's id."""
        if name not in self.speakers_map:
            raise VoiceError(
                f"There is no speaker {name!r}. {suggest(str(name), self.speakers_map)}"
            )
        return self.speakers_map[name]

    def add_symbol(self, symbol: str | Iterable[str]) -> None:
        """Give the next ids to one or several symbols, unless they have one."""
        for each in [symbol] if isinstance(symbol, str) else symbol:
            index = self.symbol_to_id.setdefault(each, len(self.id_to_symbol))
            self.id_to_symbol[index] = each

    def save_pretrained(self, saved_path: PathLike) -> None:
        """Write `processor.json` into a folder."""
        symbols = tuple(self.id_to_symbol.values())
        mapper = Mapper(self.processor_name, symbols, self.speakers_map, self.pinyin_dict)
        mapper.write(Path(saved_path) / PROCESSOR)

    def _encode(self, symbols: Iterable[str], advice: str = "", end: bool = True) -> list[int]:
        symbols = list(symbols)
        if missing := [each for each in dict.fromkeys(symbols) if each not in self.symbol_to_id]:
            raise TextError(f"{self.processor_name} has no symbol {describe(missing)}. {advice}")
        ids = [self.symbol_to_id[symbol] for symbol in symbols]
        return [*ids, self.eos_id] if end and self.eos_id is not None else ids


@functools.cache
def _english() -> Frontend:
    return make_frontend(TextSettings("english"))


def _phrases(text: str) -> list[tuple[list[str], str]]:
    """Split English text at punctuation, into each phrase's ARPAbet and the mark that ends it."""
    spoken, phrases = _english().pronounce(text), []
    phones: list[str] = []
    for word in spoken.words:
        phones += spoken.tokens[word.start : word.end]
        if (mark := spoken.tokens[word.end]) in PUNCTUATION:
            phrases.append((phones, mark))
            phones = []
    return [*phrases, (phones, "")] if phones else phrases


class _UltimateProcessor(Processor):
    def to_arpa(self, text: str) -> str:
        """Write English as ARPAbet in braces, for `text_to_sequence`."""
        return " ".join(f"{{{' '.join(phones)}}}{mark}" for phones, mark in _phrases(text))


class _LibriTTSProcessor(Processor):
    """With `mode` at `"train"` it takes phones between spaces, and otherwise English."""

    mode = "train"

    def text_to_sequence(self, text: str) -> list[int]:
        phones = text.split()
        if self.mode != "train":
            phones = [each for run, mark in _phrases(text) for each in run + ["SIL"] * bool(mark)]
        if phones and (phones[-1] == "SIL" or text.endswith(" ")):
            phones[len(phones) - (phones[-1] == "SIL") :] = ["END"]
        advice = 'Give phones between spaces, or set `processor.mode = "inference"` for English.'
        return self._encode((f"@{phone}" for phone in phones), advice, end=False)


class _PhoneticProcessor(Processor):
    """The processor of the Baker (Mandarin) and JSUT (Japanese) datasets."""

    def text_to_sequence(self, text: str, inference: bool = False) -> list[int]:
        """Return the ids of symbols between spaces, or with `inference`, of ordinary text."""
        if not inference:
            advice = "Give symbols between spaces, or pass inference=True for ordinary text."
            return self._encode(text.split(), advice)
        if self._dataset == "jsut":
            return self._encode(spelling.read_japanese(text), "Respell the text.")
        words = mandarin.read_characters(text, [], self.pinyin_dict)
        symbols = [symbol for _, symbols in words for symbol in symbols]
        return self._encode([mandarin.SILENCE, *symbols, mandarin.SILENCE], "Respell the text.")


_KINDS = {
    "ljspeechu": _UltimateProcessor,
    "libritts": _LibriTTSProcessor,
    "baker": _PhoneticProcessor,
    "jsut": _PhoneticProcessor,
}


class AutoProcessor:
    """Reads the processor of any of the eight old datasets."""

    @classmethod
    def from_pretrained(cls, pretrained_path: PathLike, **kwargs: Any) -> Processor:
        """Read a mapper file, or the `processor.json` of a folder or a hub id.

        Other keywords are ignored, as they always were.
        """
        mapper = Mapper.read(locate(pretrained_path, PROCESSOR))
        return _KINDS.get(mapper.dataset.name, Processor)(mapper)
