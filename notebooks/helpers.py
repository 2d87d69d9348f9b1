"""Helpers for the notebooks: a spectrogram with an audio player, and a generated corpus."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Audio, display

from tensorflow_tts import Voice

SENTENCES = (
    "The ferry leaves at dawn, whatever the weather.",
    "Nobody knew who had painted the door blue.",
    "Could you read that last line again?",
    "A fox crossed the road, and vanished into the hedge.",
    "She measured the flour twice, just to be sure.",
    "Thunder rolled over the valley.",
    "We chose the quiet table by the window.",
    "The library has moved its oldest maps upstairs.",
    "Bring a warm coat, and some good shoes.",
    "How far is it to the next village?",
    "The judge gave each of them a book.",
    "By noon the fog had lifted, and the boats went out.",
)


def show(audio: np.ndarray, sample_rate: int, title: str, words: tuple = ()) -> None:
    """Draw a spectrogram, with the words at their times, above a player."""
    _, axes = plt.subplots(figsize=(10, 2.5), layout="constrained")
    # A trace of noise, because pauses are exact zeros and have no logarithm.
    noisy = audio + np.random.default_rng(0).normal(0, 1e-6, len(audio))
    axes.specgram(noisy, NFFT=512, Fs=sample_rate, noverlap=384, vmin=-110, cmap="magma")
    axes.set(title=title, xlabel="seconds", ylabel="Hz", ylim=(0, 8000))
    for word in words:
        axes.axvline(word.start, color="white", linewidth=0.5)
        axes.text(word.start + 0.01, 7200, word.text, color="white")
    plt.show()
    display(Audio(np.clip(audio, -1, 1), rate=sample_rate, normalize=False))


def generate_corpus(folder: Path, **options: object) -> Path:
    """Synthesise twelve clips with the bundled voice, as a corpus in the LJSpeech layout."""
    voice, rows = Voice.load(), []
    (folder / "wavs").mkdir(parents=True)
    for number, text in enumerate(SENTENCES):
        voice.synthesize(text, **options).save(folder / "wavs" / f"{number:02}.wav")
        rows.append(f"{number:02}|{text}\n")
    (folder / "metadata.csv").write_text("".join(rows), encoding="utf-8")
    return folder
