"""The report's plots, as inline SVG that takes its colours from the page."""

from collections.abc import Sequence

import numpy as np

_WIDTH, _HEIGHT = 460, 260
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 448, 12, 216
_MAX_DOTS = 3000


def histogram(values: Sequence[float], x_label: str, y_label: str) -> str:
    """Plot how many values fall in each of forty ranges from zero."""
    x_ticks = _ticks(max(values))
    counts, edges = np.histogram(values, bins=40, range=(0, x_ticks[-1]))
    y_ticks = _ticks(max(counts.max(), 5))
    width = (_RIGHT - _LEFT) / len(counts) - 1
    bars = [
        f'<rect x="{_x(edge, x_ticks):.1f}" y="{_y(count, y_ticks):.1f}" width="{width:.1f}" '
        f'height="{_BOTTOM - _y(count, y_ticks):.1f}"/>'
        for count, edge in zip(counts, edges, strict=False)
        if count
    ]
    return _figure(bars, x_ticks, y_ticks, x_label, y_label)


def scatter(points: Sequence[tuple[float, float, bool]], x_label: str, y_label: str) -> str:
    """Plot points of x, y and whether they stand out. Of very many, an even sample is drawn."""
    x_ticks, y_ticks = (_ticks(max(point[axis] for point in points)) for axis in (0, 1))
    dots = []
    for kind, marked in (("dot", False), ("dot odd", True)):
        chosen = [point for point in points if point[2] == marked]
        dots += [
            f'<circle class="{kind}" cx="{_x(x, x_ticks):.1f}" cy="{_y(y, y_ticks):.1f}" r="2.5"/>'
            for x, y, _ in chosen[:: 1 + len(chosen) // _MAX_DOTS]
        ]
    return _figure(dots, x_ticks, y_ticks, x_label, y_label)


def _ticks(largest: float) -> np.ndarray:
    """Return round numbers from zero to just past `largest`."""
    power = 10 ** np.floor(np.log10(largest / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if 6 * power * factor >= largest)
    return step * np.arange(np.ceil(largest / step) + 1)


def _x(value: float, ticks: np.ndarray) -> float:
    return float(_LEFT + (_RIGHT - _LEFT) * value / ticks[-1])


def _y(value: float, ticks: np.ndarray) -> float:
    return float(_BOTTOM - (_BOTTOM - _TOP) * value / ticks[-1])


def _figure(
    marks: list[str], x_ticks: np.ndarray, y_ticks: np.ndarray, x_label: str, y_label: str
) -> str:
    parts = [
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{y_label} by {x_label}">'
    ]
    for tick in y_ticks:
        y = _y(tick, y_ticks)
        parts.append(f'<path d="M{_LEFT} {y:.1f}H{_RIGHT}"/>')
        parts.append(f'<text class="end" x="{_LEFT - 6}" y="{y + 4:.1f}">{tick:g}</text>')
    parts += [f'<text x="{_x(t, x_ticks):.1f}" y="{_BOTTOM + 16}">{t:g}</text>' for t in x_ticks]
    parts.append(f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 6}">{x_label}</text>')
    parts.append(f'<text transform="rotate(-90)" x="{-_BOTTOM / 2}" y="12">{y_label}</text>')
    return "".join([*parts, *marks, "</svg>"])
