"""The old project's `processor.json` and `<dataset>_mapper.json`: symbols and speakers."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tensorflow_tts.core.decoding import read_text
from tensorflow_tts.core.errors import StoredError, suggest
from tensorflow_tts.core.outputs import write_output
from tensorflow_tts.core.settings import from_dict
from tensorflow_tts.text.legacy.datasets import DATASETS, Dataset, as_table
from tensorflow_tts.text.settings import TextSettings

_MAX_BYTES = 8 * 1024 * 1024
_ADVICE = "Give the processor.json or <dataset>_mapper.json that belongs to the model."


@dataclass(frozen=True)
class Mapper:
    """The content of a mapper file.

    Attributes:
        processor: The name of the old processor's class.
        symbols: The old names, in the order of their ids.
        speakers: The id of each speaker's name.
        pinyin: For Baker, each syllable's initial and final.
    """

    processor: str
    symbols: tuple[str, ...]
    speakers: dict[str, int]
    pinyin: dict[str, list[str]] = field(default_factory=dict)
    where: str = "the mapper"

    @classmethod
    def of(cls, dataset: Dataset) -> "Mapper":
        """Return a dataset's usual table, without speakers."""
        return cls(dataset.processor, dataset.symbols, {}, where=f"the {dataset.name} table")

    @classmethod
    def read(cls, path: Path) -> "Mapper":
        """Read and check a mapper file."""
        text = read_text(path, max_bytes=_MAX_BYTES)
        try:
            data = json.loads(text)
            by_id = {int(key): symbol for key, symbol in data.get("id_to_symbol", {}).items()}
            by_id |= {int(index): symbol for symbol, index in data["symbol_to_id"].items()}
            symbols = tuple(by_id[index] for index in range(len(by_id)))
            speakers = {name: int(index) for name, index in data.get("speakers_map", {}).items()}
            pinyin = {key: [a, b] for key, (a, b) in data.get("pinyin_dict", {}).items()}
            if len(symbols) < 2 or not all(isinstance(symbol, str) for symbol in symbols):
                raise ValueError
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            raise StoredError(
                f"{path} is not a whole mapper: JSON with a symbol_to_id that numbers the symbols "
                f"from 0. {_ADVICE}"
            ) from None
        return cls(str(data.get("processor_name")), symbols, speakers, pinyin, str(path))

    def write(self, path: Path) -> None:
        """Write a file that the old project reads too."""
        data: dict[str, Any] = {
            "symbol_to_id": {symbol: index for index, symbol in enumerate(self.symbols)},
            "id_to_symbol": dict(enumerate(self.symbols)),
            "speakers_map": self.speakers,
            "processor_name": self.processor,
        }
        write_output(path, json.dumps(data | ({"pinyin_dict": self.pinyin} if self.pinyin else {})))

    @property
    def dataset(self) -> Dataset:
        """The dataset whose text rules go with the table."""
        known = {dataset.processor: dataset for dataset in DATASETS.values()}
        if self.processor not in known:
            raise StoredError(
                f"{self.where} has the processor_name {self.processor!r:.60}, whose text rules are "
                f"unknown. Write there the processor that it is most like. "
                + suggest(self.processor, known)
            )
        return known[self.processor]

    @property
    def text(self) -> TextSettings:
        """The front end that gives this table's ids."""
        chosen = {"frontend": self.dataset.frontend, "language": self.dataset.language}
        return from_dict(TextSettings, chosen, self.where)

    @property
    def table(self) -> tuple[str, ...]:
        """The symbols as our dumps and models store them, with the same ids."""
        return as_table(self.symbols)

    def speaker_names(self, count: int) -> tuple[str, ...]:
        """Name the speakers with ids below `count`. One that the file lacks is named by its id."""
        names = {index: name for name, index in self.speakers.items()}
        return tuple(
            names.get(index) or (f"speaker-{index}" if self.speakers else str(index))
            for index in range(count)
        )
