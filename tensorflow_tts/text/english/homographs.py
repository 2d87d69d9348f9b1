"""Homograph disambiguation: a logistic regression chooses a word's reading from its context.

A reading's score is the sum of its own weights and those of its part of speech, which all words
share. `examples/homographs` trains the weights on Wikipedia Homograph Data, by Kyle Gorman, Gleb
Mazovetskiy and Vitaly Nikolaev (Google, Apache-2.0), and on model-written sentences. The readings
in `homographs.tsv` are that data's, in ARPAbet, with a few more.
"""

import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tensorflow_tts.text.english.context import features
from tensorflow_tts.text.english.words import Phones, add_s

WEIGHTS = Path(__file__).with_name("homographs.npz")

# Each part of speech, and the tags whose weights it uses. "nominal" is a noun or an adjective,
# "third" a verb with -s, and "any" a reading that may be a noun or a verb.
_TAGS = {
    "noun": ("nominal", "noun"),
    "plural": ("nominal", "noun", "plural"),
    "name": ("nominal", "name"),
    "adjective": ("nominal", "adjective"),
    "nominal": ("nominal",),
    "verb": ("verbal", "verb"),
    "third": ("verbal", "third"),
    "past": ("verbal", "past"),
    "any": (),
}
_WITH_S = {"noun": "plural", "nominal": "plural", "verb": "third", "any": "any"}
# The noun's last consonant is voiced in these plurals, so they sound like the verb.
_IRREGULAR_PLURALS = ("house", "mouth")


class Reading(NamedTuple):
    """One pronunciation of a homograph. Its name is the word, and then a label after `_`."""

    name: str
    part_of_speech: str
    phones: Phones

    def keys(self, shared: Sequence[str], own: Sequence[str]) -> list[int]:
        """Return the keys of the weights that add up to this reading's score in a context."""
        names = [f"{tag}|{feature}" for tag in _TAGS[self.part_of_speech] for feature in shared]
        names += [f"{self.name}:{feature}" for feature in own]
        return [zlib.crc32(name.encode(errors="replace")) for name in names]


@cache
def readings() -> dict[str, list[Reading]]:
    """Return the readings of each lower-case homograph, and of its form with -s."""
    listed: dict[str, list[Reading]] = {}
    for line in WEIGHTS.with_suffix(".tsv").read_text("utf-8").splitlines()[1:]:
        name, part_of_speech, phones = line.split("\t")
        reading = Reading(name, part_of_speech, tuple(phones.split()))
        listed.setdefault(name.partition("_")[0], []).append(reading)
    inflected = {
        word + "s": [
            Reading(name, _WITH_S[part_of_speech], add_s(phones))
            for name, part_of_speech, phones in choices
            if part_of_speech in _WITH_S
        ]
        for word, choices in listed.items()
        if word not in _IRREGULAR_PLURALS and not word.endswith(("s", "sh", "y", "used"))
    }
    return {word: choices for word, choices in inflected.items() if len(choices) > 1} | listed


@cache
def _weights() -> tuple[np.ndarray, np.ndarray]:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        return arrays["keys"], arrays["values"]


def _score(keys: list[int]) -> float:
    known, values = _weights()
    wanted = np.array(keys, np.uint32)
    rows = np.searchsorted(known, wanted) % len(known)
    return float(values[rows[known[rows] == wanted]].sum(dtype=np.float32))


def say_homograph(items: Sequence[str], index: int) -> Phones | None:
    """Return the phones of `items[index]`, among a text's words and marks, if it is a homograph."""
    choices = readings().get(items[index].lower())
    if not choices:
        return None
    shared, own = features(items, index)
    return max(choices, key=lambda reading: _score(reading.keys(shared, own))).phones
