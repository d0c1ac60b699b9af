"""The text that a widget really paints, with its size on the screen."""

from math import hypot
from typing import NamedTuple
from unittest.mock import patch

from PySide6.QtCore import QPoint
from PySide6.QtGui import QFontInfo, QImage, QPaintDevice, QPaintEngine, QPainter
from PySide6.QtWidgets import QGraphicsView

from nnviz.gui.widgets.theme import MATH_FAMILY


class Text(NamedTuple):
    pixels: float
    text: str
    is_math: bool


class _Engine(QPaintEngine):
    def __init__(self):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.texts = set()

    def note(self, painter, font, text):
        scale = hypot(painter.deviceTransform().m11(), painter.deviceTransform().m12())
        if text.strip():
            size = round(QFontInfo(font).pixelSize() * scale, 1)
            self.texts.add(Text(size, text, font.family() == MATH_FAMILY))

    def drawTextItem(self, point, item):
        self.note(self.painter(), item.font(), item.text())

    def type(self):
        return QPaintEngine.Type.User

    def _ignore(self, *_):
        return True

    begin = end = updateState = drawPath = drawPixmap = drawImage = drawPolygon = _ignore
    drawRects = drawLines = drawPoints = drawEllipse = drawTiledPixmap = _ignore


class _Device(QPaintDevice):
    def __init__(self, size):
        super().__init__()
        self.engine, self._like = _Engine(), QImage(size, QImage.Format.Format_Mono)

    def paintEngine(self):
        return self.engine

    def metric(self, metric):
        return self._like.metric(metric)


def painted_text(window):
    """From the smallest to the largest. The canvas keeps some in an image, so that is made anew."""
    device, write, write_static = _Device(window.size()), QPainter.drawText, QPainter.drawStaticText

    def on_image(draw):
        def noted(painter, *given):
            if isinstance(painter.device(), QImage):
                text = given[-1] if isinstance(given[-1], str) else given[-1].text()
                device.engine.note(painter, painter.font(), text)
            return draw(painter, *given)

        return noted

    window.canvas._scene = None
    views = window.findChildren(QGraphicsView)
    cached = {item: item.cacheMode() for view in views if view.isVisible() for item in view.items()}
    for item in cached:
        item.setCacheMode(item.CacheMode.NoCache)
    with (
        patch.multiple(QPainter, drawText=on_image(write), drawStaticText=on_image(write_static)),
        QPainter(device) as painter,
    ):
        window.render(painter, QPoint())
    for item, mode in cached.items():
        item.setCacheMode(mode)
    return sorted(device.engine.texts)
