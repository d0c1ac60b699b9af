"""The landscape as a shaded surface: a small mesh, painted from back to front."""

from collections.abc import Sequence
from math import cos, sin

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from nnviz.engine.arrays import Matrix
from nnviz.explain.analysis.landscape import Landscape
from nnviz.explain.numbers import number_text
from nnviz.gui.panels.landscape.paths import Line
from nnviz.gui.panels.landscape.shading import colors, heights
from nnviz.gui.state.shown import Shown
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.grids import ARROWS
from nnviz.gui.widgets.magnification import magnification

MOST_KNOTS, RELIEF = 33, 1.15
LIGHT = np.array([-0.35, -0.45, 0.82])


class SurfaceView(QWidget):
    chosen = Signal(float, float)
    """A click, as a place on the contour plot's axes."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Surface of the loss")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.turn, self.tilt = 0.6, 0.85
        self._landscape: Landscape | None = None
        self._lines: Sequence[Line] = ()
        self._shown, self._mesh = Shown(), QImage()
        self._pressed_at = self._last = QPointF()

    def show_landscape(self, landscape: Landscape, lines: Sequence[Line]) -> None:
        self._landscape, self._lines = landscape, lines
        self.update()

    def rotate(self, across: float, down: float) -> None:
        self.turn, self.tilt = self.turn + across / 100, min(max(self.tilt + down / 100, 0.05), 1.5)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._last = event.position() - self._last, event.position()
        self.rotate(moved.x(), moved.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        landscape = self._landscape
        if landscape and (event.position() - self._pressed_at).manhattanLength() < 4:
            knots = self._knots(landscape).reshape(-1, 3)
            seen = self._seen(knots)
            off = np.hypot(seen[:, 0] - event.position().x(), seen[:, 1] - event.position().y())
            if off.min() < 14:  # Of the knots under the pointer, the one in front is meant.
                front = np.where(off < off.min() + 4, seen[:, 2], np.inf).argmin()
                self.chosen.emit(
                    *(landscape.center + landscape.shift + knots[front, :2] * landscape.reach)
                )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            down, right = ARROWS[event.key()]
            self.rotate(15 * right, 15 * down)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        landscape = self._landscape
        if landscape is None:
            return
        if self._shown.differs("mesh", landscape, self.turn, self.tilt, self.size(), theme.colors):
            self._mesh = self._draw_mesh(landscape)
        low, high = landscape.losses.min(), landscape.losses.max()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawImage(0, 0, self._mesh)
            for points, dot, own in self._lines:
                places = (points - (*landscape.center, low)) / (*landscape.reach, high - low or 1)
                places[:, 2] = places[:, 2].clip(0, 1)
                path = [QPointF(x, y) for x, y, _ in self._seen(places).tolist()]
                for color, width in ((theme.colors.card, 3.6), (own, 1.8)):
                    painter.setPen(theme.pen(color, width))
                    painter.drawPolyline(QPolygonF(path))
                painter.setPen(theme.pen(theme.colors.card, 1.2))
                painter.setBrush(QColor(own))
                painter.drawEllipse(path[dot], 5.5, 5.5)
            span = f"{number_text(low)} to {number_text(high)}"
            text = f"Height: {landscape.quantity}, {span}. Drag to rotate"
            size = round(theme.TYPE * magnification(self))
            typeset.write(
                painter, text, QRectF(0, self.height() - size - 5, self.width(), size + 5), size
            )

    def _knots(self, landscape: Landscape) -> Matrix:
        """The mesh's corners, with x and y from −1 to 1 and the height from 0 to 1."""
        step = max((len(landscape.losses) - 1) // (MOST_KNOTS - 1), 1)
        height = heights(landscape.losses)[::step, ::step]
        ticks = np.linspace(-1, 1, len(height))
        return np.stack([*np.meshgrid(ticks, ticks), height], axis=-1)

    def _seen(self, places: Matrix) -> Matrix:
        """Each place's position in the widget, and its distance from the viewer."""
        x, y, z = np.moveaxis(places, -1, 0)
        right = x * cos(self.turn) - y * sin(self.turn)
        away = x * sin(self.turn) + y * cos(self.turn)
        z = RELIEF * (z - 0.5)
        up = away * sin(self.tilt) + z * cos(self.tilt)
        depth = away * cos(self.tilt) - z * sin(self.tilt)
        tallest = 1.42 * sin(self.tilt) + RELIEF / 2 * cos(self.tilt)
        scale = min(self.width() / 2.85, (self.height() - 18) / 2 / tallest)
        return np.stack(
            [self.width() / 2 + scale * right, self.height() / 2 - 8 - scale * up, depth], -1
        )

    def _draw_mesh(self, landscape: Landscape) -> QImage:
        knots = self._knots(landscape)
        around = [knots[:-1, :-1], knots[:-1, 1:], knots[1:, 1:], knots[1:, :-1]]
        quads = np.stack(around, axis=2).reshape(-1, 4, 3)
        normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
        light = 0.62 + 0.42 * (normals @ LIGHT / np.linalg.norm(normals, axis=1)).clip(0, 1)
        fills = (colors(quads[..., 2].mean(axis=1)) * light[:, None]).clip(0, 255).astype(int)
        seen = self._seen(quads)
        order = np.argsort(-self._seen(quads * (1, 1, 0))[..., 2].mean(axis=1))
        # Painting at twice the size smooths the edges, without the seams that antialiasing leaves.
        ratio = 2 * self.devicePixelRatioF()
        image = QImage(self.size() * ratio, QImage.Format.Format_RGB32)
        image.fill(QColor(theme.colors.card))
        with QPainter(image) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            for corners, fill in zip(
                (ratio * seen[order, :, :2]).tolist(), fills[order].tolist(), strict=True
            ):
                painter.setBrush(QColor(*fill))
                painter.drawConvexPolygon([QPointF(*corner) for corner in corners])
        image = image.scaled(image.size() / 2, mode=Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio / 2)
        return image
