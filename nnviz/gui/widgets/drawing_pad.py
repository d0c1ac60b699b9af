"""The surface that one draws on. Qt turns a pen or a finger into the same events as a mouse."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QWidget

from nnviz.data.handwriting.strokes import PAD_PEN_WIDTH
from nnviz.gui.widgets import theme, typeset
from nnviz.gui.widgets.magnification import magnification

Stroke = tuple[tuple[float, float], ...]
"""Its points are in heights of the pad, from the middle of the pad's top."""
STEP, ERASER = 0.012, 0.05
"""The longest step between two points, so that the eraser can cut anywhere; and its radius."""
MOST_UNDO = 100
SLATE, CHALK = "#10151e", "#dfe3e8"
"""In either theme the pad is dark, as the digits' own background is."""
Button = Qt.MouseButton
MERGES = {
    QEvent.Type.Enter: False,
    QEvent.Type.MouseButtonPress: True,
    QEvent.Type.MouseButtonRelease: False,
    QEvent.Type.Leave: True,
}
"""Qt merges the movements that wait for a busy window, which cuts the corners off a stroke. It
decides before the press is seen, so merging is off in a window with a pad, except for other drags.
"""


class DrawingPad(QWidget):
    drawn = Signal()
    """Once for all the movements that arrive together."""
    lifted = Signal()
    _moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing pad")
        self.setToolTip("Draw here, or drop or paste a picture. The right mouse button erases.")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.strokes: list[Stroke] = []
        self.erasing = False
        self._earlier: list[list[Stroke]] = []
        self._last: tuple[float, float] | None = None
        self._sample: QImage | None = None
        self._note = ""
        self._ink = QImage()
        self._is_told = True
        self._moved.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    @property
    def extent(self) -> tuple[float, float]:
        return self.width() / self.height(), 1

    @property
    def is_touched(self) -> bool:
        return self._last is not None

    def from_corner(self) -> list[np.ndarray]:
        return [np.add(stroke, (self.extent[0] / 2, 0)) for stroke in self.strokes]

    def clear(self, sample: QImage | None = None, note: str = "Draw a digit here") -> None:
        """Drop the strokes. A sample picture shows until the pen touches the pad."""
        if self.strokes:
            self._remember()
        self._sample, self._note, self._last = sample, note, None
        self._set_strokes([])

    def undo(self) -> None:
        if self._earlier:
            self._sample, self._last = None, None
            self._set_strokes(self._earlier.pop())
            self.drawn.emit()

    def event(self, event: QEvent) -> bool:
        """While the pad has the focus, the key for undo takes back strokes."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo):
            if event.type() == QEvent.Type.KeyPress:
                self.undo()
            event.accept()
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Button.LeftButton, Button.RightButton):
            _merge_movements(False)
            self._remember()
            self._last = self._place(event)
            if not self._erases(event):
                self.strokes = [*self.strokes, (self._last,)]
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._last is None:
            return
        start, self._last = self._last, self._place(event)
        steps = int(np.hypot(*np.subtract(self._last, start)) / STEP) + 1
        points = [(x, y) for x, y in np.linspace(start, self._last, steps + 1).tolist()]
        if self._erases(event):
            left = [piece for stroke in self.strokes for piece in _left_of(stroke, points)]
            self._set_strokes(left)
        elif inside := tuple(point for point in points if self._holds(point)):
            if self.strokes and self._holds(start):
                self.strokes[-1] += inside[1:]
            else:  # A stroke that has left the pad begins anew where it comes back.
                self.strokes.append(inside)
            self._put_ink((inside[0], inside[-1]))
        self._is_told = False
        self._moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._last = None
        self.lifted.emit()

    def showEvent(self, event: QEvent) -> None:
        self.window().windowHandle().installEventFilter(self)
        _merge_movements(False)

    def hideEvent(self, event: QEvent) -> None:
        _merge_movements(True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in MERGES and self.isVisible():
            _merge_movements(MERGES[event.type()])
        return False

    def resizeEvent(self, event: QEvent) -> None:
        ratio = self.devicePixelRatioF()
        self._ink = QImage(self.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        self._ink.setDevicePixelRatio(ratio)
        self._set_strokes(self.strokes)

    def paintEvent(self, event: QEvent) -> None:
        area, factor = QRectF(self.rect()), magnification(self)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            theme.draw_box(painter, area, 7, SLATE)
            if self.strokes:
                painter.drawImage(0, 0, self._ink)
            elif self._sample:
                square = QRectF(0, 0, *[0.8 * min(area.width(), area.height())] * 2)
                square.moveCenter(area.center() - QPointF(0, 10))
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Lighten)
                painter.drawImage(square, self._sample)
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
                foot = area.adjusted(0, area.height() - 30, 0, 0)
                typeset.write(painter, self._note, foot, int(theme.TYPE * factor), CHALK)
            else:
                typeset.write(painter, self._note, area, int(15 * factor), CHALK)

    def _tell(self) -> None:
        if not self._is_told:
            self._is_told = True
            self.drawn.emit()

    def _erases(self, event: QMouseEvent) -> bool:
        return self.erasing or bool(event.buttons() & Button.RightButton)

    def _place(self, event: QMouseEvent) -> tuple[float, float]:
        x, y = event.position().x(), event.position().y()
        return (x - self.width() / 2) / self.height(), y / self.height()

    def _holds(self, point: tuple[float, float]) -> bool:
        return abs(point[0]) <= self.extent[0] / 2 and 0 <= point[1] <= 1

    def _remember(self) -> None:
        self._earlier = [*self._earlier[1 - MOST_UNDO :], list(self.strokes)]

    def _set_strokes(self, strokes: list[Stroke]) -> None:
        self.strokes = strokes
        self._ink.fill(0)
        for stroke in strokes:
            self._put_ink(stroke)
        self.update()

    def _put_ink(self, points: Stroke) -> None:
        """Ink stays on an image, since drawing a long, wide stroke anew would take many frames."""
        if self._ink.isNull():
            return
        places = [QPointF(self.width() / 2, 0) + QPointF(x, y) * self.height() for x, y in points]
        with QPainter(self._ink) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            width = PAD_PEN_WIDTH * self.height()
            painter.setPen(QPen(QColor("white"), width, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoint(places[0])
            for start, end in pairwise(places):
                painter.drawLine(start, end)
        self.update()


def _merge_movements(on: bool) -> None:
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents, on)


def _left_of(stroke: Stroke, eraser: list[tuple[float, float]]) -> list[Stroke]:
    """The pieces of a stroke that the eraser's path doesn't touch."""
    distances = np.linalg.norm(np.array(stroke)[:, None] - eraser, axis=2).min(axis=1)
    cuts = [-1, *np.flatnonzero(distances < ERASER).tolist(), len(stroke)]
    return [stroke[start + 1 : end] for start, end in pairwise(cuts) if end > start + 1]
