"""One form for what either kind of recogniser heard: the cost of each letter in each frame.

A cost is how much less likely a letter is than the frame's best one, in nats. Whisper has no
frames, so its transcript is laid out as frames whose costs make alignment an edit distance.
"""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tensorflow_tts.audio.hypotheses import Emissions, TimedTokens
from tensorflow_tts.corpus.segmenting.script import spell, split_words

BLANK = 0
# A CTC model is overconfident, so one wrong letter must not outweigh a word of right ones.
_MAX_COST = 12.0
_EDIT_COST = 8.0
# Frames after each of Whisper's words, in which a short word that it did not hear can be placed.
_SPARE_FRAMES = 4
# A CTC model may write no space after a word that broke off. Letters further apart are two words.
_LONGEST_LETTER_SECONDS = 0.4


class HeardWord(NamedTuple):
    """A word of the recogniser's own transcript, with any space after it, and its probability."""

    first_frame: int
    stop_frame: int
    text: str
    confidence: float


@dataclass(frozen=True)
class Evidence:
    """What was heard in one window.

    Attributes:
        letters: For each letter, its column. `BLANK` is the first, and other letters the last.
        costs: `[frames, columns]`.
        times: Each frame's time in the recording, in seconds.
        words: The recogniser's own transcript.
    """

    letters: dict[str, int]
    costs: np.ndarray
    times: np.ndarray
    words: list[HeardWord]

    @property
    def text(self) -> str:
        """The recogniser's own transcript."""
        return "".join(word.text for word in self.words)


def to_evidence(hypothesis: Emissions | TimedTokens, start: float, language: str) -> Evidence:
    """Convert the hypothesis of a window that begins at `start`."""
    if isinstance(hypothesis, Emissions):
        return _from_emissions(hypothesis, start)
    return _from_tokens(hypothesis, start, language)


def _from_emissions(emissions: Emissions, start: float) -> Evidence:
    log_probs, symbols = emissions.log_probs.astype(np.float32), emissions.symbols.tolist()
    best = log_probs.max(axis=1)
    # Spaces and apostrophes count as blanks, since "to day" sounds like "today".
    letters = _columns(list(map(spell, symbols)))
    costs = np.full((len(best), len(letters) + 1), _MAX_COST, np.float32)
    for symbol, column in zip(symbols, log_probs.T, strict=True):
        target = costs[:, letters[spell(symbol)]]
        np.minimum(target, best - column, out=target)
    path, words = log_probs.argmax(axis=1), []
    frames = np.flatnonzero(np.array([bool(spell(symbol)) for symbol in symbols])[path])
    # This breaks a tie, so that a word that was not heard lies beside its neighbour and not on it.
    costs[frames] *= 1.001
    is_spaced = np.diff(np.cumsum(emissions.symbols[path] == " ")[frames]) > 0
    is_apart = np.diff(emissions.times[frames]) > _LONGEST_LETTER_SECONDS
    for own in filter(len, np.split(frames, np.flatnonzero(is_spaced | is_apart) + 1)):
        first, stop = own[0], own[-1] + 1
        text = "".join(symbols[symbol] for symbol, _ in itertools.groupby(path[first:stop]))
        words.append(HeardWord(first, stop, text.lower() + " ", float(np.exp(best[own].min()))))
    return Evidence(letters, costs, emissions.times + np.float64(start), words)


def _from_tokens(tokens: TimedTokens, start: float, language: str) -> Evidence:
    # For each character but the spaces, its token, or -1 for punctuation.
    owners = [
        number if spell(character) else -1
        for number, text in enumerate(tokens.texts)
        for character in "".join(text.split())
    ]
    position, words = 0, []
    frames: list[str] = []
    times: list[float] = []
    for word in split_words(" ".join("".join(tokens.texts).split()), language):
        stop = position + len("".join(word.text.split()))
        own = [number for number in owners[position:stop] if number >= 0]
        own, position = own or [max([0, *owners[:position]])], stop
        # A blank after each letter leaves room for one that was not heard.
        laid_out = [frame for letter in word.letters for frame in (letter, "")][:-1]
        confidence = float(tokens.probabilities[own[0] : own[-1] + 1].min())
        words.append(HeardWord(len(frames), len(frames) + len(laid_out), word.text, confidence))
        frames += laid_out + [""] * _SPARE_FRAMES
        times += np.linspace(tokens.times[own[0]], tokens.times[own[-1]], len(laid_out)).tolist()
        times += times[-1:] * _SPARE_FRAMES
    letters = _columns(frames)
    costs = np.full((len(frames), len(letters) + 1), _EDIT_COST, np.float32)
    costs[np.arange(len(frames)), np.array([letters[each] for each in frames], int)] = 0
    return Evidence(letters, costs, np.array(times) + start, words)


def _columns(letters: list[str]) -> dict[str, int]:
    return {letter: column for column, letter in enumerate(dict.fromkeys(["", *letters]))}
