"""The report's plots, as inline SVG."""

import io
from collections.abc import Callable, Sequence

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_MAX_DOTS = 3000
_BLUE, _ORANGE = "#3b78c4", "#d9582b"
# Text stays text, so that the page colours it. The salt makes the output repeatable.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "report", "axes.edgecolor": "grey"}


def histogram(values: Sequence[float], x_label: str, y_label: str) -> str:
    """Plot how many values fall in each of forty ranges from zero."""

    def draw(axes: Axes) -> None:
        axes.hist(values, bins=40, range=(0, max(values)), rwidth=0.9, color=_BLUE)

    return _svg(draw, x_label, y_label)


def scatter(points: Sequence[tuple[float, float, bool]], x_label: str, y_label: str) -> str:
    """Plot points of x, y and whether they stand out. Of very many, an even sample is drawn."""

    def draw(axes: Axes) -> None:
        for stands_out, color, alpha in ((False, _BLUE, 0.5), (True, _ORANGE, 1.0)):
            chosen = [point[:2] for point in points if point[2] == stands_out]
            chosen = chosen[:: 1 + len(chosen) // _MAX_DOTS]
            axes.plot([x for x, _ in chosen], [y for _, y in chosen], ".", c=color, alpha=alpha)

    return _svg(draw, x_label, y_label)


def _svg(draw: Callable[[Axes], None], x_label: str, y_label: str) -> str:
    output = io.StringIO()
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(figsize=(5.5, 3.2), layout="tight")
        axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        draw(axes)
        axes.set(xlim=(0, None), ylim=(0, None))
        axes.locator_params("y", integer=True)
        axes.tick_params(color="grey")
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(output, format="svg", transparent=True, metadata=metadata)
    _, _, element = output.getvalue().partition("<svg")
    return f'<svg role="img" aria-label="{y_label} by {x_label}"{element}'
