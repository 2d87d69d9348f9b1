"""Speak a sentence, and draw its spectrogram with the time of each word and phoneme."""

import argparse
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tensorflow_tts import Voice

sys.path.append(str(Path(__file__).resolve().parents[1]))
from common import run_script

TOP_KHZ = 8


def main(args: argparse.Namespace) -> None:
    speech = Voice.load(args.voice).synthesize(args.text)

    figure = Figure(figsize=(11, 3.4), dpi=100, layout="constrained")
    labels, axes = figure.subplots(2, sharex=True, height_ratios=(1, 5))
    # Pauses are exact zeros, which have no logarithm, so a trace of noise is added.
    audio = speech.audio + np.random.default_rng(0).normal(0, 1e-6, len(speech.audio))
    axes.specgram(audio, NFFT=512, Fs=speech.sample_rate, noverlap=448, vmin=-105, cmap="magma")
    axes.set(xlabel="Time (seconds)", ylabel="Frequency (kHz)", ylim=(0, 1000 * TOP_KHZ))
    axes.yaxis.set_major_formatter(lambda hertz, _: f"{hertz / 1000:g}")

    labels.set_axis_off()
    for word in speech.words:
        labels.axvspan(word.start, word.end, facecolor="#efe7f5", edgecolor="white", linewidth=2)
        labels.text((word.start + word.end) / 2, 0.68, word.text, ha="center", va="center", size=12)
        axes.vlines([word.start, word.end], 0, 1000 * TOP_KHZ, color="white", linewidth=0.8)
        for phoneme in word.phonemes:
            middle = (phoneme.start + phoneme.end) / 2
            # ARPAbet marks a vowel's stress with a digit, for which there is no room.
            labels.text(middle, 0.12, phoneme.symbol.rstrip("012"), ha="center", size=7)
    figure.savefig(args.picture)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="the image file to write")
    parser.add_argument("--text", default="Dr. Fox paid $8 last Tuesday.")
    parser.add_argument("--voice", default="bundled", help="a voice, run, model or export")
    run_script(main, parser)
