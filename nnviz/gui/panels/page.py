"""A photo of several digits, each in a box with the network's answer."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.errors import counted
from nnviz.explain.analysis.listings import Listing
from nnviz.explain.probe import predict
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.card import button, label
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.panel import OUTPUT_PLACES, Panel
from nnviz.gui.widgets.plots import Surface
from nnviz.runtime.job import Job


class Photo(Surface):
    """It shows the part of the picture that has the digits."""

    def __init__(self) -> None:
        super().__init__()
        self.image, self.boxes = QImage(), list[QRectF]()
        self.left_out = list[QRectF]()
        self.answers: list[str] = []
        self.marked: int | None = None
        self._part = QRectF()

    def show_image(self, image: QImage, boxes: list[QRectF], left_out: list[QRectF]) -> None:
        self.image, self.boxes, self.answers, self._part = image, boxes, [], QRectF()
        self.left_out = left_out
        for box in boxes + left_out:
            margin = box.height() / 2
            self._part |= box.adjusted(-margin, -margin, margin, margin)

    def on_screen(self, box: QRectF) -> QRectF:
        size = self._part.size().scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        scale, middle = size.width() / self._part.width(), QPointF(self.width(), self.height()) / 2
        return QRectF(middle + (box.topLeft() - self._part.center()) * scale, box.size() * scale)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if not self.boxes:
            return
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self.on_screen(QRectF(self.image.rect())), self.image)
        painter.setPen(theme.pen(theme.colors.negative, dashed=True))
        for box in map(self.on_screen, self.left_out):
            painter.drawRect(box.adjusted(-3, -3, 3, 3))
        for i, box in enumerate(map(self.on_screen, self.boxes)):
            color = theme.colors.path if i == self.marked else theme.colors.positive
            painter.setPen(theme.pen(color, 2 if i == self.marked else 1))
            painter.drawRect(box := box.adjusted(-1, -1, 1, 1))
            if self.answers:
                size = round(min(max(box.height() / 2.6, 9), 16))
                width = size * (0.4 + 0.6 * len(self.answers[i]))
                tag = QRectF(box.left(), box.top() - size - 2, width, size + 2)
                painter.fillRect(tag, theme.solid(color))
                typeset.write(painter, self.answers[i], tag, size, "white", bold=True)


class PagePanel(Panel):
    name = "Your page"
    places = OUTPUT_PLACES
    rest = 0.3

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.photo, self.text = Photo(), label("", "remark", shrinks=True)
        self.photo.setToolTip("Click a digit to send it through the network")
        self.photo.pressed.connect(self._follow)
        self._x: Matrix = np.empty((0, 0))
        self._answers = self.derive()
        draw = button("Draw", partial(desk.outlook.show_page, None), "Back to the pad", "link")
        self.body.add((self.photo, 1), row((self.text, 1), draw))

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return desk.outlook.page is not None

    def refresh(self) -> None:
        page, project, probe = self.desk.outlook.page, self.workspace.project, self.workspace.probe
        if page is None:
            return
        if self.shown.differs("page", page):
            digits = [digit for line in page.lines for digit in line]
            self._x = np.array([digit.x.ravel() for digit in digits])
            image = heat_maps.image(np.asarray(page.image.convert("RGBA")))
            boxes = _in_pixels([digit.box for digit in digits], image)
            self.photo.show_image(image, boxes, _in_pixels(page.left_out, image))
            left_out = f", {counted(len(page.left_out), 'mark')} left out" if page.left_out else ""
            self.remark.setText(f"{len(digits):,} digits{left_out}")
        if self._answers.is_due(page, project.network):
            self._answers.start(partial(_read, project, self._x), self._arrive)
        if self.shown.differs("probe", page, probe):
            same = np.flatnonzero((self._x == probe.x).all(axis=1) if probe else [])
            self.photo.marked = int(same[0]) if len(same) else None
            self.photo.viewport().update()

    def listing(self) -> Listing | None:
        return Listing(["line", "digits"], enumerate(self._lines(), 1))

    def _lines(self) -> list[str]:
        page, answers = self.desk.outlook.page, iter(self.photo.answers)
        return ["".join(next(answers, "") for _ in line) for line in page.lines] if page else []

    def _arrive(self, answers: list[str]) -> None:
        self.photo.answers = answers
        self.photo.viewport().update()
        self.text.setText(" / ".join(self._lines()))

    def _follow(self, point: QPointF) -> None:
        boxes = [self.photo.on_screen(box) for box in self.photo.boxes]
        index = min(range(len(boxes)), key=lambda i: (boxes[i].center() - point).manhattanLength())
        if boxes[index].adjusted(-12, -16, 12, 12).contains(point):
            self.workspace.follow_picture(self._x[index], self.desk.outlook.page)


def _in_pixels(boxes: Sequence[Sequence[float]], image: QImage) -> list[QRectF]:
    corners = (np.multiply(box, (image.width(), image.height()) * 2).tolist() for box in boxes)
    return [QRectF(QPointF(*each[:2]), QPointF(*each[2:])) for each in corners]


def _read(project: Project, x: Matrix, job: Job) -> list[str]:
    return [each["label"] for each in project.data.target.predictions(predict(project, x))]
