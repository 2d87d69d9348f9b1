"""Small made-up corpora whose audio has the pace, pitch and pauses of speech."""

import functools
import zlib
from pathlib import Path

import numpy as np
import soundfile

RATE = 22050

SENTENCES = (
    "The kettle sang on the stove.",
    "Rain fell all night, and by morning the lane was a river.",
    "Who left the gate open?",
    "She folded the map and put it away in her coat.",
    "Nobody came.",
    "A small brown dog, wet to the ears, was waiting at the door.",
    "We should leave before the shops close.",
    "Please bring a chair!",
    "The old clock in the hall runs a little slow in winter.",
    "He thought about it, then said yes.",
    "Fresh bread is best with butter.",
    "They rowed across the lake to visit the island.",
)


@functools.lru_cache(maxsize=64)
def _speech(text, rate, pitch, letter_seconds, silence):
    letters = [c if c.isalnum() else " " for c in text.lower()] or [" "]
    codes = np.array([zlib.crc32(c.encode()) for c in letters])
    centres = (np.arange(len(letters)) + 0.5) * letter_seconds
    seconds = len(letters) * letter_seconds
    time = np.arange(round(seconds * rate)) / rate

    def track(values):
        return np.interp(time, centres, values)

    f0 = pitch * (1.1 - 0.2 * time / seconds + 0.05 * np.sin(2 * np.pi * 1.3 * time))
    phase = (2 * np.pi * np.cumsum(f0) / rate).astype(np.float32)
    formants = (300 + codes % 500, 1000 + codes // 500 % 1500)
    voice = np.zeros(len(time))
    for harmonic in range(1, int(min(3000, 0.4 * rate) / pitch)):
        resonance = sum(np.exp(-(((harmonic * pitch - f) / 200) ** 2)) for f in formants)
        voice += track((0.6 + resonance) / harmonic) * np.sin(harmonic * phase)
    # Sums of sines stand in for hiss, so that every sample rate gives the same sound.
    random = np.random.default_rng(zlib.crc32(text.encode()))
    turns = (2 * np.pi * time).astype(np.float32)
    tones = [f for f in random.uniform(2500, 7800, 24) if f < 0.49 * rate]
    hiss = sum(np.sin(np.float32(f) * turns) for f in tones) / 12
    hissed = np.array([c in "sfhxtk" for c in letters])
    level = np.array([0.05 if c == " " else 1.0 for c in letters])
    audio = track(level * ~hissed) * voice + track(level * hissed + 0.02) * hiss
    audio *= np.minimum(1, np.minimum(time, seconds - time) / 0.01)
    audio = np.pad(0.5 * audio / np.abs(audio).max(), round(silence * rate))
    return (np.round(audio * 32768) / 32768).astype(np.float32)


def speech(text, rate=RATE, *, pitch=140.0, letter_seconds=0.06, silence=0.1):
    """Return float32 audio, exact at 16 bits, in which each letter has its own steady sound."""
    return _speech(text, rate, pitch, letter_seconds, silence).copy()


def write_audio(path, audio, rate=RATE, **options):
    """Write a file and its folders. The options are those of `soundfile.write`."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, audio, rate, **options)
    return path


def write_file(path, content, encoding="utf-8"):
    """Write text or bytes exactly as given, and the file's folders."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def make_corpus(folder, texts=6, *, rate=RATE, prefix="clip", pitch=140.0):
    """Write a clean corpus in the LJSpeech layout, with ids `clip000` and so on.

    Args:
        folder: Where to write. It is returned, as a path.
        texts: The transcripts, or how many to take from `SENTENCES`, going round.
        rate: The sample rate.
        prefix: The start of each id.
        pitch: The speaker's pitch in Hz.
    """
    folder = Path(folder)
    if isinstance(texts, int):
        texts = [SENTENCES[index % len(SENTENCES)] for index in range(texts)]
    lines = []
    for index, text in enumerate(texts):
        name = f"{prefix}{index:03d}"
        write_audio(folder / "wavs" / f"{name}.wav", speech(text, rate, pitch=pitch), rate)
        lines.append(f"{name}|{text}|{text}\n")
    write_file(folder / "metadata.csv", "".join(lines))
    return folder
