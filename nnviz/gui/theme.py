"""Colors, fonts and the style sheet."""

from functools import cache
from string import Template

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QImage, QPalette, QPen
from PySide6.QtWidgets import QApplication

from nnviz.assets import asset
from nnviz.engine.arrays import Matrix

INK = "#1b2a44"
MUTED = "#5f6b7c"
LINE = "#dfe3e8"
PAGE = "#f2f3f5"
CARD = "#ffffff"
PAD = "#151b26"
POSITIVE = "#1c74c4"
NEGATIVE = "#f08a24"
TEST = "#8459d9"
BACKWARD = "#7a3fc4"
PATH = "#c2185b"
FAINT = "#b4bcc8"
WARNING = "#fff4d6"
SUCCESS = "#e3f4ec"
REFUSAL = "#b42318"
GLOW = "#ffe9a8"
CLASSES = (
    NEGATIVE, POSITIVE, "#1fa37a", "#cc79a7", "#56b4e9",
    "#b5a000", "#882255", "#332288", "#999999", "#663300",
)  # fmt: skip
RUNS = tuple(color for color in CLASSES if color != "#332288")
SERIES = (POSITIVE, NEGATIVE, *CLASSES[2:])


def apply(application: QApplication) -> None:
    if application.property("themed"):
        return
    application.setProperty("themed", True)
    for file in asset("fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(file))
    application.setStyle("Fusion")
    application.setFont(font(13))
    application.setWindowIcon(icon("nnviz"))
    palette, role = QPalette(QColor(CARD), QColor(PAGE)), QPalette.ColorRole
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(each, QColor(INK))
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#a3abb7"))
    palette.setColor(role.Base, QColor(CARD))
    palette.setColor(role.Highlight, QColor(POSITIVE))
    palette.setColor(role.HighlightedText, QColor(CARD))
    application.setPalette(palette)
    application.setStyleSheet(style_sheet())
    pg.setConfigOptions(
        background=CARD, foreground=MUTED, imageAxisOrder="row-major", segmentedLineMode="on"
    )


def style_sheet() -> str:
    colors = {name: value for name, value in globals().items() if name.isupper()}
    sheet = Template(asset("theme.qss").read_text(encoding="utf-8"))
    return sheet.substitute(colors, ICONS=asset("icons").as_posix())


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    result = QFont("Inter")
    result.setPixelSize(pixels)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    result.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return result


def icon(name: str) -> QIcon:
    return QIcon(str(asset(f"icons/{name}.svg")))


def faded(color: str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result


def pen(color: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(color), width, style, Qt.PenCapStyle.FlatCap)


def rgba(color: str) -> tuple[int, int, int, int]:
    value = QColor(color)
    return value.red(), value.green(), value.blue(), 255


def class_color(index: int) -> str:
    return CLASSES[index % len(CLASSES)]


@cache
def _signed_table() -> NDArray[np.uint8]:
    stops = np.array([rgba(NEGATIVE), rgba(PAGE), rgba(POSITIVE)]).T
    channels = [np.interp(np.linspace(-1, 1, 255), [-1, 0, 1], stop) for stop in stops]
    return np.column_stack(channels).round().astype(np.uint8)


def signed_colors(values: Matrix, scale: float | Matrix = 1.0) -> NDArray[np.uint8]:
    """RGBA for each value: orange at −scale, pale at 0, blue at +scale."""
    with np.errstate(all="ignore"):
        steps = np.fmin(np.fmax(values * (127 / scale) + 127.5, 0), 254)
    return _signed_table().take(steps.astype(np.uint8), axis=0)


def signed_color(strength: float) -> QColor:
    return QColor(*_signed_table()[round(127 + 127 * strength)].tolist())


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
