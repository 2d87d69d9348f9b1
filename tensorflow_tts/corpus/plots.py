"""The report's plots, as inline SVG."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

_MAX_DOTS = 3000
_SIZE = (5.5, 3.2)
_BLUE, _ORANGE = "#3b78c4", "#d9582b"
# Text stays text, so that the page colours it. The salt makes the output repeatable.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "report", "axes.edgecolor": "grey"}


@matplotlib.style.context(["default", _STYLE])
def plot_lengths(seconds: Sequence[float]) -> str:
    """Return a histogram of the clips' lengths."""
    axes = Figure(figsize=_SIZE, layout="tight").add_subplot(xlabel="seconds", ylabel="clips")
    axes.hist(seconds, bins=40, range=(0, max(seconds)), rwidth=0.9, color=_BLUE)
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
    return _svg(axes)


def _svg(axes: Any) -> str:
    axes.set(xlim=(0, None), ylim=(0, None))
    axes.locator_params("y", integer=True)
    axes.tick_params(color="grey")
    output, metadata = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    axes.figure.savefig(output, format="svg", transparent=True, metadata=metadata)
    _, _, element = output.getvalue().partition("<svg")
    return f'<svg role="img" aria-label="{axes.get_ylabel()} by {axes.get_xlabel()}"{element}'
