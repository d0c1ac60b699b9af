"""The pad on which one draws a digit, and the network's answer."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnviz.data.strokes import picture_of
from nnviz.explain.figures import percent_text, test_text
from nnviz.explain.probe import Probe
from nnviz.gui import theme, typeset
from nnviz.gui.card import Card, button, label, row
from nnviz.gui.workspace import Workspace

PEN_SHARE = 0.058
"""The pen's width on screen, as a share of the pad's height."""


class DrawingPad(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.strokes: list[list[tuple[float, float]]] = []
        self._sample: QImage | None = None
        self._note = ""
        self._ink = QImage()

    def clear(self, sample: QImage | None = None, note: str = "Draw a digit here") -> None:
        """Drop the strokes. A sample picture shows until the pen touches the pad."""
        self.strokes, self._sample, self._note = [], sample, note
        self._ink.fill(0)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.strokes.append([])
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.strokes and event.buttons() & Qt.MouseButton.LeftButton:
            x, y = event.position().x(), event.position().y()
            self.strokes[-1].append((min(max(x, 0), self.width()), min(max(y, 0), self.height())))
            self._put_ink(self.strokes[-1][-2:])
            self.update()
            self.drawn.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.PAD))
            painter.drawRoundedRect(area, 7, 7)
            if self.strokes:
                painter.drawImage(0, 0, self._ink)
            elif self._sample:
                square = QRectF(0, 0, *[0.8 * min(area.width(), area.height())] * 2)
                square.moveCenter(area.center() - QPointF(0, 10))
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Lighten)
                painter.drawImage(square, self._sample)
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
                typeset.write(
                    painter, self._note, area.adjusted(0, area.height() - 36, 0, 0), 12, theme.LINE
                )
            else:
                typeset.write(painter, self._note, area, 15, theme.LINE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.strokes and not self._ink.isNull():
            old = self._ink.deviceIndependentSize()
            scale = self.height() / old.height()
            shift = (self.width() - scale * old.width()) / 2
            self.strokes = [
                [(scale * x + shift, scale * y) for x, y in each] for each in self.strokes
            ]
        self._ink = QImage(
            self.size() * self.devicePixelRatioF(), QImage.Format.Format_ARGB32_Premultiplied
        )
        self._ink.setDevicePixelRatio(self.devicePixelRatioF())
        self._ink.fill(0)
        for stroke in self.strokes:
            self._put_ink(stroke)

    def _put_ink(self, points: list[tuple[float, float]]) -> None:
        """Ink stays on an image, since drawing a long, wide stroke anew would take many frames."""
        pen = QPen(QColor("white"), PEN_SHARE * self.height(), c=Qt.PenCapStyle.RoundCap)
        with QPainter(self._ink) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen)
            painter.drawPoint(QPointF(*points[0]))
            for start, end in pairwise(points):
                painter.drawLine(QPointF(*start), QPointF(*end))


class DrawingPanel(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Draw a digit")
        self.pad = DrawingPad()
        self.pad.drawn.connect(self._read_pad)
        self.clear = button("Clear", lambda: workspace.follow(None), "Wipe the pad", "small")
        self.next = button(
            "Test digit", self._next_digit, "Show a digit that training never sees", "small"
        )
        self.confusion = button(
            "Mistakes", workspace.switch_output, "Show the confusion matrix", "link"
        )
        self.answer = label("", "answer")
        self.certainty = label("", "")
        self.answer.setFixedSize(22, 34)
        self.answer.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.certainty.setFixedWidth(64)
        self.body.addWidget(self.pad, 1)
        self.body.addLayout(
            row(self.clear, self.next, self.confusion, None, self.answer, self.certainty, spacing=4)
        )
        self._test_digit = 0

    def refresh(self) -> None:
        workspace = self.workspace
        data, probe, reading = workspace.project.data, workspace.probe, workspace.reading
        if data.picture is None:
            return
        if self.shown.differs("probe", probe):
            if probe is None:
                self.pad.clear()
            elif probe.origin != "drawing":
                true = data.classes[data.splits[probe.origin].y[probe.index]]
                note = f"{probe.title(data)}, a {true}. Draw here"
                self.pad.clear(theme.gray_image(probe.x, data.picture), note)
        self.remark.setText(test_text(workspace.scores, data))
        answer = certainty = ""
        if reading:
            best = int(np.argmax(reading.output))
            answer = data.classes[best]
            if workspace.project.architecture.softmax:
                certainty = f"{percent_text(reading.output[best])} sure"
        self.answer.setText(answer)
        self.certainty.setText(certainty)

    def _read_pad(self) -> None:
        picture = picture_of(self.pad.strokes)
        self.workspace.follow(None if picture is None else Probe(picture.reshape(1, -1), "drawing"))

    def _next_digit(self) -> None:
        data = self.workspace.project.data
        self._test_digit = (self._test_digit + 1) % len(data.test)
        self.workspace.follow(Probe.of(data, "test", self._test_digit))
