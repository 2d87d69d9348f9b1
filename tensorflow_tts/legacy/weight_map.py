"""One array of an old weight file, and how it is turned into one of ours and back."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

Convert = Callable[[np.ndarray], np.ndarray]


def _same(array: np.ndarray) -> np.ndarray:
    return array


@dataclass(frozen=True)
class Slot:
    """An array that is our weight `name`, apart from the order of its axes.

    Several slots of one name are that weight's rows, in order.
    """

    name: str
    to_ours: Convert = _same
    to_old: Convert = _same


@dataclass(frozen=True)
class Spare:
    """An array that our model has no use for. `None` in its shape stands for any size.

    Attributes:
        make: Gives its value, for writing an old file.
        fixed: Whether the old model would compute something else with any other value.
    """

    name: str
    shape: tuple[int | None, ...]
    make: Callable[[], np.ndarray]
    fixed: bool = True


Slots = list[Slot | Spare]


def plain(prefix: str, *names: str) -> Slots:
    """Return arrays that are stored as we store them."""
    return [Slot(f"{prefix}/{name}") for name in names]


def conv(name: str, bias: bool = True, weight_norm: bool = False) -> Slots:
    """Return a convolution's arrays."""
    return plain(name, "kernel", *["gain"] * weight_norm, *["bias"] * bias)


def dense(name: str, bias: bool = True) -> Slots:
    """Return a dense layer's arrays. Ours is a convolution of width 1."""
    return [Slot(f"{name}/kernel", lambda k: k[None], lambda k: k[0]), *conv(name, bias)[1:]]


def transposed(name: str, weight_norm: bool) -> Slots:
    """Return a transposed convolution's arrays. Its old kernel is `[width, 1, outputs, inputs]`."""
    kernel = Slot(
        f"{name}/kernel", lambda k: k[:, 0].swapaxes(1, 2), lambda k: k.swapaxes(1, 2)[:, None]
    )
    return [kernel, *conv(name, True, weight_norm)[1:]]


def lstm(name: str, units: int) -> Slots:
    """Return an LSTM's arrays. Our kernel has the recurrent one as its last rows."""
    kernel = f"{name}/kernel"
    inputs, recurrent = (Slot(kernel, to_old=itemgetter(rows)) for rows in np.s_[:-units, -units:])
    return [inputs, recurrent, *plain(name, "bias")]


def norm(name: str) -> Slots:
    """Return the trained arrays of a layer norm or a batch norm."""
    return plain(name, "scale", "offset")


def speaker(name: str, speakers: int) -> Slots:
    """Return a speaker term's arrays, which a model of one speaker lacks."""
    return [Slot(f"{name}/table/rows"), *dense(f"{name}/projection")] if speakers > 1 else []


def flags(slots: Slots) -> Slots:
    """Return the `initialized` flag that each weight-normalised layer among `slots` stores."""
    return [
        Spare(slot.name.replace("/gain", "/initialized"), (), lambda: np.array(True))
        for slot in slots
        if slot.name.endswith("/gain")
    ]


def positions(name: str, length: int, width: int) -> Spare:
    """Return a table of position codes. We compute them, so that no length is too long."""

    def make() -> np.ndarray:
        column = np.arange(width)
        angles = np.arange(length + 1)[:, None] / 10000.0 ** (2 * (column // 2) / width)
        table = np.where(column % 2, np.cos(angles), np.sin(angles)).astype(np.float32)
        table[0] = 0
        return table

    return Spare(name, (None, width), make)


def unread(name: str, *shape: int) -> Spare:
    """Return a weight on which no output depends."""
    return Spare(name, shape, lambda: np.zeros(shape, np.float32), fixed=False)
