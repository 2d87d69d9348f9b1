"""Labelled sentences for the homograph classifier."""

import csv
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Labelled(NamedTuple):
    """A sentence, a homograph in it, how often that word has come earlier, and its reading."""

    sentence: str
    word: str
    earlier: int
    reading: str

    @property
    def tenth(self) -> int:
        """Which tenth of the data it is in. Tenth 0 is the test set, and is never trained on."""
        return zlib.crc32(self.sentence.encode()) % 10

    def find(self, words: list[str]) -> int | None:
        """Return the homograph's index among the words that a front end made of the sentence."""
        places = [index for index, word in enumerate(words) if word.lower() == self.word]
        return places[min(self.earlier, len(places) - 1)] if places else None


def wikipedia(path: Path) -> Iterator[Labelled]:
    """Read Wikipedia Homograph Data, whose offsets count bytes."""
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            before = row["sentence"].encode()[: int(row["start"])].decode(errors="ignore")
            earlier = len(re.findall(rf"(?i)\b{row['homograph']}\b", before))
            yield Labelled(row["sentence"], row["homograph"], earlier, row["wordid"])


def everyday(name: str) -> Iterator[Labelled]:
    """Read a table beside this script. The homograph may have an -s that its reading lacks."""
    for line in (HERE / name).read_text("utf-8").splitlines()[1:]:
        reading, sentence = line.split("\t")
        word = re.findall(rf"\b{reading.partition('_')[0]}s?\b", sentence.lower())[0]
        yield Labelled(sentence, word, 0, reading)
