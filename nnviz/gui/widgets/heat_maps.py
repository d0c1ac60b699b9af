"""Numbers as colored pixels."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from nnviz.engine.arrays import Matrix
from nnviz.explain.colors import Colors
from nnviz.gui.widgets import theme


def rgba(color: str) -> tuple[int, int, int, int]:
    value = QColor(color)
    return value.red(), value.green(), value.blue(), 255


@cache
def _signed_table(colors: Colors) -> NDArray[np.uint8]:
    stops = np.array([rgba(colors.negative), rgba(colors.page), rgba(colors.positive)]).T
    channels = [np.interp(np.linspace(-1, 1, 255), [-1, 0, 1], stop) for stop in stops]
    return np.column_stack(channels).round().astype(np.uint8)


def signed_colors(values: Matrix, scale: float | Matrix = 1.0) -> NDArray[np.uint8]:
    """RGBA for each value: orange at −scale, the page's color at 0, blue at +scale."""
    with np.errstate(all="ignore"):
        steps = np.fmin(np.fmax(values * (127 / scale) + 127.5, 0), 254)
    return _signed_table(theme.colors).take(steps.astype(np.uint8), axis=0)


def signed_color(strength: float) -> QColor:
    return QColor(*_signed_table(theme.colors)[round(127 + 127 * strength)].tolist())


def weight_pictures(W: Matrix, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """RGBA for each column of W, shaped like the picture that it weighs, on a scale of its own."""
    with np.errstate(all="ignore"):
        pixels = W.T.reshape(W.shape[1], *shape[:2], -1).sum(axis=3)  # Colors add up.
        scale = np.maximum(2.5 * np.sqrt(np.square(pixels).mean(axis=(1, 2))), 1e-12)
    return signed_colors(pixels, scale[:, None, None])


def image(pixels: NDArray[np.uint8]) -> QImage:
    """From rows of gray or RGBA pixels."""
    pixels = np.ascontiguousarray(pixels)
    form = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGBA8888
    view = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], form)
    return view.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def picture_image(values: Matrix, shape: tuple[int, ...]) -> QImage:
    pixels = (values.reshape(shape) * 255).round().astype(np.uint8)
    return image(np.insert(pixels, 3, 255, axis=2) if pixels.ndim == 3 else pixels)
