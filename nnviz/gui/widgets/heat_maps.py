"""Numbers as colored pixels."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from nnviz.engine.arrays import Matrix
from nnviz.explain.colors import Ramp
from nnviz.explain.numbers import round_up
from nnviz.gui.widgets import theme

STEPS = 1000
"""From 0 to a full color: enough to reach every shade that a screen has between them."""


def rgba(color: str) -> tuple[int, int, int, int]:
    value = QColor(color)
    return value.red(), value.green(), value.blue(), 255


@cache
def _table(ramp: Ramp) -> NDArray[np.uint32]:
    """A color as one number is looked up many times faster than as four."""
    stops = np.array([rgba(color) for color in ramp]).T
    channels = [np.interp(np.linspace(-1, 1, 2 * STEPS + 1), [-1, 0, 1], stop) for stop in stops]
    return np.column_stack(channels).round().astype(np.uint8).view(np.uint32).ravel()


def signed_colors(values: Matrix, scale: float = 1, ramp: Ramp | None = None) -> NDArray[np.uint8]:
    """RGBA for each value from −scale to +scale; by default in the colors of weights."""
    with np.errstate(all="ignore"):
        steps = np.fmin(values * (STEPS / scale) + (STEPS + 0.5), 2 * STEPS).astype(int)
    return _table(ramp or theme.colors.weights).take(steps, mode="clip")[..., None].view(np.uint8)


def signed_color(strength: float, ramp: Ramp | None = None) -> QColor:
    return _color(ramp or theme.colors.weights, round(STEPS * (1 + strength)))


@cache
def _color(ramp: Ramp, index: int) -> QColor:
    return QColor(*_table(ramp)[index : index + 1].view(np.uint8).tolist())


def weight_pictures(W: Matrix, shape: tuple[int, ...]) -> tuple[NDArray[np.uint8], float]:
    """RGBA for each column of W, shaped like the picture that it weighs; and their scale."""
    with np.errstate(all="ignore"):
        pixels = np.ascontiguousarray(W.T).reshape(W.shape[1], *shape)
        pixels = pixels.sum(axis=3) if len(shape) == 3 else pixels  # Colors add up.
        scale = round_up(2 * float(np.sqrt(np.vdot(pixels, pixels) / pixels.size)))
    return signed_colors(pixels, scale), scale


def image(pixels: NDArray[np.uint8]) -> QImage:
    """From rows of gray or RGBA pixels."""
    pixels = np.ascontiguousarray(pixels)
    form = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGBA8888
    view = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], form)
    return view.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
