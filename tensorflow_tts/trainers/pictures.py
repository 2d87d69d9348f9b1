"""The pictures of a validation: mels, the alignment with its tokens, and pitch.

Margins are set in pixels, since Matplotlib's automatic layout takes longer than the drawing.
Matplotlib is imported on first use, so that the first step does not wait for it.
"""

import io
import math
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorflow_tts.text.tokens import PAD, SPACE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DPI = 100
_WIDTH, _PANEL, _LEFT, _RIGHT, _ABOVE, _BELOW = 1000, 220, 80, 15, 30, 45
_LABEL_PIXELS, _TALLEST = 16, 4000
# It comes with Matplotlib, and has IPA, Latin, Greek and Cyrillic.
_FONT = "DejaVu Sans"
_HEAT_MAP: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}


def draw_mels(mels: Mapping[str, np.ndarray]) -> "Figure":
    """Draw `[frames, bands]` arrays by title, one above the other, on the first one's scale."""
    figure, panels = _panels(list(mels), "band")
    first = next(iter(mels.values()))
    for axes, mel in zip(panels, mels.values(), strict=True):
        axes.imshow(mel.T, vmin=first.min(), vmax=first.max(), **_HEAT_MAP)
    return figure


def draw_alignment(paths: np.ndarray, tokens: Sequence[str]) -> "Figure":
    """Draw `[frames, tokens]` shares, in a picture that is tall enough to name each token."""
    labels = _token_labels(tokens)
    # Piper's voices have padding between all their symbols, so their rows can be half as high.
    spacing = min(np.diff(list(labels)), default=1)
    height = round(np.clip(_LABEL_PIXELS * len(tokens) / spacing, _PANEL, _TALLEST))
    rows = list(labels)[:: math.ceil(_LABEL_PIXELS * len(tokens) / spacing / (height + 1))]
    figure, (axes,) = _panels(["alignment"], "", height)
    axes.imshow(paths.T, **_HEAT_MAP)
    axes.set_yticks([])
    axes.hlines(rows, -0.5, len(paths) - 0.5, colors="white", linewidths=0.5, alpha=0.15)
    # Plain texts are several times quicker to draw than tick labels.
    style: dict[str, Any] = {"family": _FONT, "size": 10.5, "ha": "right", "va": "center_baseline"}
    style |= {"transform": axes.get_yaxis_transform(), "parse_math": False, "usetex": False}
    for row in rows:
        axes.text(-0.005, row, labels[row], **style)
    return figure


def draw_pitch(real: np.ndarray, predicted: np.ndarray) -> "Figure":
    """Draw two `[frames]` contours in Hz, with gaps where they are 0, which means unvoiced."""
    figure, (axes,) = _panels(["pitch"], "Hz", 300)
    for name, f0, color in (("real", real, "#3b78c4"), ("predicted", predicted, "#d9582b")):
        axes.plot(np.where(f0 > 0, f0, np.nan), ".-", markersize=3, color=color, label=name)
    axes.set_xlim(-0.5, len(real) - 0.5)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0, frameon=False)
    return figure


def to_png(figure: "Figure", step: int) -> bytes:
    """Return a picture's file, with the step in its corner."""
    png = io.BytesIO()
    figure.text(_LEFT / _WIDTH, 1 - (_ABOVE - 8) / figure.bbox.height, f"step {step}")
    figure.savefig(png, format="png", dpi=_DPI, pil_kwargs={"compress_level": 3})
    return png.getvalue()


def _token_labels(tokens: Sequence[str]) -> dict[int, str]:
    """Label each row but those of padding and spaces. What the font lacks becomes a code point."""
    from matplotlib.font_manager import findfont, get_font

    font, labels, letter = get_font(findfont(_FONT)), {}, ""
    for row, token in enumerate(tokens):
        if token in (PAD, SPACE) or not token.strip():
            continue
        label = "".join(
            char if char.isprintable() and font.get_char_index(ord(char)) else f"U+{ord(char):04X}"
            for char in token
        )
        if unicodedata.category(label[0]) == "Mn":
            # A combining mark that is a token of its own is shown on the letter that it changes.
            labels[row] = letter + label
        else:
            labels[row] = letter = label
    return labels


def _panels(
    titles: Sequence[str], unit: str, height: int = _PANEL
) -> tuple["Figure", list["Axes"]]:
    from matplotlib.figure import Figure

    each = _ABOVE + height + _BELOW
    total, panels = each * len(titles), []
    figure = Figure(figsize=(_WIDTH / _DPI, total / _DPI), dpi=_DPI)
    figure.set_layout_engine("none")
    for number, title in enumerate(titles, 1):
        left, bottom = _LEFT / _WIDTH, (total - number * each + _BELOW) / total
        axes = figure.add_axes((left, bottom, 1 - left - _RIGHT / _WIDTH, height / total))
        axes.set(xlabel="frame", ylabel=unit)
        axes.set_title(title, y=1)
        panels.append(axes)
    return figure, panels
