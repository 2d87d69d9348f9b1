"""Grapheme-to-phoneme (G2P) prediction for unlisted words, with g2p-en's GRU encoder-decoder.

The package itself is never imported: it would try to download data, and takes seconds to load.
"""

from functools import cache

import numpy as np

from tensorflow_tts.text.english.arpabet import PHONES
from tensorflow_tts.text.english.dictionary import package_file

_INPUTS = ("<pad>", "<unk>", "</s>", *"abcdefghijklmnopqrstuvwxyz")
_OUTPUTS = ("<pad>", "<unk>", "<s>", "</s>", *sorted((*PHONES, "UW")))
_MAX_PHONES = 20


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(package_file("g2p_en", "checkpoint20.npz"), allow_pickle=False) as arrays:
        return dict(arrays)


def _step(part: str, symbol: int, state: np.ndarray) -> np.ndarray:
    weights = _weights()
    fed = weights[f"{part}_w_ih"] @ weights[f"{part}_emb"][symbol] + weights[f"{part}_b_ih"]
    kept = weights[f"{part}_w_hh"] @ state + weights[f"{part}_b_hh"]
    gates = 2 * len(state)
    reset, update = (0.5 + 0.5 * np.tanh((fed[:gates] + kept[:gates]) / 2)).reshape(2, -1)
    return (1 - update) * np.tanh(fed[gates:] + reset * kept[gates:]) + update * state


def guess(word: str) -> tuple[str, ...]:
    """Return the likeliest phones of a word of the letters a to z."""
    weights = _weights()
    state = np.zeros(weights["enc_w_hh"].shape[1], np.float32)
    for letter in (*word, "</s>"):
        state = _step("enc", _INPUTS.index(letter), state)
    phones, symbol = [], _OUTPUTS.index("<s>")
    for _ in range(_MAX_PHONES):
        state = _step("dec", symbol, state)
        symbol = int(np.argmax(weights["fc_w"] @ state + weights["fc_b"]))
        if _OUTPUTS[symbol] == "</s>":
            break
        phones.append("UW0" if _OUTPUTS[symbol] == "UW" else _OUTPUTS[symbol])
    return tuple(phone for phone in phones if phone in PHONES)
