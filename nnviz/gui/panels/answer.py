"""A photo and its likeliest classes, where a confusion matrix would have nothing to count."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnviz.explain.numbers import percent_text
from nnviz.gui.files.own_data import predict
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import heat_maps, theme
from nnviz.gui.widgets.card import button, label
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import magnification
from nnviz.gui.widgets.panel import OUTPUT_PLACES, Panel

SHOWN, LINE, GAP, NUMBER = 5, 24, 10, 44
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Ranking(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The likeliest classes")
        self.photo = QImage()
        self.classes: Sequence[tuple[str, float]] = ()

    def show_answer(self, photo: QImage, classes: Sequence[tuple[str, float]]) -> None:
        self.photo, self.classes = photo, classes
        text = ", ".join(f"{name} {percent_text(p)}" for name, p in classes)
        self.setAccessibleDescription(text)
        self.setToolTip(text)
        self.update()

    def _boxes(self, width: float, height: float) -> tuple[QRectF, QRectF]:
        """Of the photo and the list: side by side, or one above the other."""
        tall = min(SHOWN * LINE, height)
        above, beside = min(height - tall - GAP, width), min(height, 0.36 * width)
        if above > beside:
            photo = QRectF((width - above) / 2, 0, above, above)
            return photo, QRectF(0, above + GAP, width, tall)
        photo = QRectF(0, (height - beside) / 2, beside, beside)
        return photo, QRectF(beside + GAP, (height - tall) / 2, width - beside - GAP, tall)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, factor = theme.colors, magnification(self)
        frame, lines = self._boxes(self.width() / factor, self.height() / factor)
        with QPainter(self) as painter:
            painter.scale(factor, factor)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            size = self.photo.size().toSizeF()
            photo = QRectF(frame)
            photo.setSize(size.scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
            photo.moveCenter(frame.center())
            painter.drawImage(photo, self.photo)
            painter.setPen(theme.pen(colors.ink, 1))
            pitch = lines.height() / SHOWN
            for i, (name, p) in enumerate(self.classes):
                line = QRectF(lines.left(), lines.top() + i * pitch, lines.width(), pitch - 5)
                bar = QRectF(line.left(), line.bottom(), line.width(), 3)
                painter.fillRect(bar, theme.faded(colors.positive, 0.12))
                bar.setWidth(p * bar.width())
                painter.fillRect(bar, theme.solid(colors.positive))
                painter.setFont(theme.font(13, not i))
                room = round(line.width()) - NUMBER
                text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, room)
                painter.drawText(line, LEFT, text)
                painter.drawText(line, RIGHT, percent_text(p))


class AnswerPanel(Panel):
    name = "Answer"
    places = OUTPUT_PLACES

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.ranking = Ranking()
        ask = partial(predict, self, desk.workspace)
        hint = label("Drop a photo on the window", "remark", shrinks=True)
        self.open = button("Open…", ask, "Try a photo of your own (Ctrl+P)", "link")
        self.body.add((self.ranking, 1), row((hint, 1), self.open))
        self.body.setContentsMargins(13, 7, 13, 4)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return desk.outlook.shows_answer

    def refresh(self) -> None:
        workspace = self.workspace
        data, probe, reading = workspace.project.data, workspace.probe, workspace.reading
        if not (self.is_wanted(self.desk) and self.shown.differs("all", probe, reading)):
            return
        photo = heat_maps.image(data.input.image(probe.x)) if probe else QImage()
        classes = []
        if reading and probe and reading.is_of(workspace.project, probe):
            p = np.nan_to_num(reading.output)
            classes = [(data.classes[i], float(p[i])) for i in np.argsort(-p)[:SHOWN]]
        self.remark.setText("" if not probe else probe.title(data) if classes else "Computing…")
        self.ranking.show_answer(photo, classes)
