"""The report's plots, as inline SVG, and its spectrograms."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib.image
import matplotlib.style
import numpy as np
from matplotlib.figure import Figure

from tensorflow_tts.audio.features import Features
from tensorflow_tts.audio.spectra import magnitudes

_MAX_DOTS = 3000
_RANGE_DB = 75
_SIZE = (5.5, 3.2)
_BLUE, _ORANGE = "#3b78c4", "#d9582b"
# Text stays text, so that the page colours it. The salt makes the output repeatable.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "report", "axes.edgecolor": "grey"}


@matplotlib.style.context(["default", _STYLE])
def plot_lengths(seconds: Sequence[float]) -> str:
    """Return a histogram of the clips' lengths."""
    axes = Figure(figsize=_SIZE, layout="tight").add_subplot(xlabel="seconds", ylabel="clips")
    axes.hist(seconds, bins=40, range=(0, max(seconds)), rwidth=0.9, color=_BLUE)
    axes.set_ylim(bottom=0)
    return _svg(axes)


@matplotlib.style.context(["default", _STYLE])
def plot_pace(points: Sequence[tuple[float, float, bool]]) -> str:
    """Plot each clip's seconds, sounds and whether it is suspect. Very many are subsampled."""
    axes = Figure(figsize=_SIZE, layout="tight").add_subplot()
    axes.set(xlabel="seconds of speech", ylabel="sounds in the text")
    for is_suspect, color, alpha in ((False, _BLUE, 0.5), (True, _ORANGE, 1.0)):
        chosen = [point[:2] for point in points if point[2] == is_suspect]
        chosen = chosen[:: 1 + len(chosen) // _MAX_DOTS]
        axes.plot([x for x, _ in chosen], [y for _, y in chosen], ".", c=color, alpha=alpha)
    axes.set_ylim(bottom=0)
    return _svg(axes)


@matplotlib.style.context(["default", _STYLE])
def plot_series(values: Sequence[float], label: str, least: float | None = None) -> str:
    """Plot a measure in dB for each clip in turn, with a line at the least that is advised."""
    axes = Figure(figsize=_SIZE, layout="tight").add_subplot(xlabel="clip", ylabel=label)
    step = 1 + len(values) // _MAX_DOTS
    axes.plot(range(1, len(values) + 1, step), values[::step], ".", c=_BLUE, alpha=0.5)
    if least is not None:
        axes.axhline(least, c=_ORANGE, linestyle="--")
    # A fixed margin keeps a difference that nobody could hear from filling the plot.
    low, high = axes.get_ylim()
    axes.set_ylim(low - 5, high + 5)
    axes.locator_params("x", integer=True)
    return _svg(axes)


@matplotlib.style.context(["default"])
def plot_spectrogram(audio: np.ndarray, sample_rate: int) -> bytes:
    """Return a JPEG with a pixel for each frame and frequency bin, up to half the sample rate."""
    features = Features(sample_rate, fft_size=512, hop=128, window=512, fmax=sample_rate / 2)
    spectra = magnitudes(np.pad(audio, (0, max(0, features.fft_size - len(audio)))), features)
    decibels, output = 20 * np.log10(spectra.T / spectra.max()), io.BytesIO()
    matplotlib.image.imsave(
        output, decibels, vmin=-_RANGE_DB, vmax=0, cmap="magma", format="jpeg", origin="lower"
    )
    return output.getvalue()


def _svg(axes: Any) -> str:
    axes.set_xlim(left=0)
    axes.locator_params("y", integer=True)
    axes.tick_params(color="grey")
    output, metadata = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    axes.figure.savefig(output, format="svg", transparent=True, metadata=metadata)
    _, _, element = output.getvalue().partition("<svg")
    return f'<svg role="img" aria-label="{axes.get_ylabel()} by {axes.get_xlabel()}"{element}'
