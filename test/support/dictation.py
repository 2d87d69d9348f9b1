"""Recordings in which each letter is a tone, and recognisers that hear those tones.

The fakes listen to the samples that they are given, so a test can also ask what a clip says.
"""

import contextlib
import itertools
import re
import string

import numpy as np

from tensorflow_tts.audio import recognition
from tensorflow_tts.audio.hypotheses import Emissions, TimedTokens

RATE, FRAME = 16_000, 320
SYMBOLS = np.array(["", " ", *string.ascii_uppercase])
# Each tone falls on one bin of a frame's spectrum. A letter is two frames, and a blank one.
_TONES = 0.3 * np.sin(2 * np.pi * np.outer(10 + 2 * np.arange(28), np.arange(FRAME)) / FRAME)


def say(*parts):
    """Return audio of texts, and of pauses in seconds. Punctuation is a pause too."""
    pieces = [np.zeros(10 * FRAME)]
    for part in parts:
        for character in part.upper() + " " if isinstance(part, str) else [part]:
            if isinstance(character, float) or character in ".,?!":
                seconds = {".": 0.5, "?": 0.5, "!": 0.5, ",": 0.3}.get(character, character)
                pieces += [_TONES[1], np.zeros(round(seconds * RATE / FRAME) * FRAME)]
            elif character == " " and pieces[-1].any():
                pieces.append(_TONES[1])
            elif character.isalpha():
                tone = _TONES[list(SYMBOLS).index(character)]
                pieces += [tone, tone, _TONES[0]]
    audio = np.concatenate(pieces)
    return (audio + np.random.default_rng(0).normal(0, 0.003, len(audio))).astype(np.float32)


def _path(audio):
    frames = audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)
    levels = np.abs(np.fft.rfft(frames))[:, 10 : 10 + 2 * len(SYMBOLS) : 2]
    # A window may begin anywhere, so a frame may hold only half of a tone.
    return np.where(levels.max(axis=1) > 15, levels.argmax(axis=1), 0)


def hear(audio):
    """Return the letters in some audio, in lower case."""
    return "".join(SYMBOLS[s] for s, _ in itertools.groupby(_path(audio))).replace(" ", "").lower()


class FakeRecognizer:
    """A CTC model, or Whisper if the name says so. Whisper is unsure of words with a "z"."""

    def __init__(self):
        self.calls, self.fail_after, self.language, self.opened = 0, None, "en", []

    def install(self, monkeypatch):
        monkeypatch.setattr(recognition, "is_installed", lambda: True)
        monkeypatch.setattr(recognition, "open_recognizer", self._open)
        return self

    def _open(self, language, model):
        self.opened.append(model)
        return contextlib.nullcontext(self)

    def detect_language(self, audio, sample_rate):
        return self.language

    def listen(self, audio, sample_rate):
        if self.calls == self.fail_after:
            raise KeyboardInterrupt
        self.calls += 1
        path = _path(audio)
        times = (np.arange(len(path)) + 0.5) * FRAME / RATE
        if "whisper" not in self.opened[-1]:
            return Emissions(SYMBOLS, np.where(np.eye(len(SYMBOLS))[path], 0, -15.0), times)
        frames = "".join(SYMBOLS[symbol] or "-" for symbol in path)
        texts, moments = [], []
        for word in re.finditer(r"[A-Z][A-Z-]*( -{20})?", frames):
            letters = "".join(key for key, _ in itertools.groupby(word[0]) if key.isalpha())
            opens = not texts or texts[-1].endswith(".")
            texts += [
                " " + (letters[0] if opens else letters[0].lower()),
                letters[1:].lower() + "." * bool(word[1]),
            ]
            moments += [word.start(), word.start() + len(word[0].rstrip(" -")) - 1]
        doubts = [0.1 if "z" in text else 0.95 for text in texts]
        return TimedTokens(np.array(texts, str), np.array(doubts), times[moments])
