"""How many points of each class are given each class."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from nnviz.data.dataset import NAMES
from nnviz.document.evaluation import SAMPLE, sample_rows
from nnviz.document.project import Project
from nnviz.engine.arrays import Indices
from nnviz.explain.probe import Probe, affordable_points, predict
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.grids import cell_box
from nnviz.gui.widgets.plot_items import Picture
from nnviz.gui.widgets.plots import Surface
from nnviz.gui.widgets.scale import Scale

LABELS, FEWEST = 38, 50


class Confusion(Surface):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self.data = data = project.data
        self.origin = project.judged_on
        self._points, self.hint = data.splits[self.origin], ""
        self.counts = np.zeros((len(data.classes),) * 2, int)
        self.rows: Indices = np.zeros(0, int)
        self._predicted = self.rows
        self._marked: tuple[int, int] | None = None
        self._picture = self.place(Picture())
        self.resized.connect(self._show)

    def is_quick(self, project: Project) -> bool:
        """If not, a run shows the answers of its last measurement, which cost nothing more."""
        is_dense = not project.architecture.reads_pictures
        return is_dense or affordable_points(project, 0, FEWEST) == FEWEST

    def count_quickly(self, project: Project) -> None:
        """Measuring all the points takes many frames, so a run shows a fixed sample."""
        count = min(affordable_points(project, FEWEST, SAMPLE), len(self._points))
        rows = sample_rows(len(self._points), count)
        self.count(rows, self.data.target.answered(predict(project, self._points.rows(rows))))

    def explain(self, scale: Scale) -> None:
        scale.show_ramp(theme.colors.weights, "all wrong", "all right")

    def count(self, rows: Indices, predicted: Indices) -> None:
        self.rows, self._predicted = rows, predicted
        self.hint = f"Click a cell for its {NAMES[self.origin]} points"
        if len(rows) < len(self._points):
            self.hint = f"On {len(rows):,} {NAMES[self.origin]} points, for now"
        self.counts[:] = 0
        np.add.at(self.counts, (self._points.y[self.rows], self._predicted), 1)
        self._show()

    def mark(self, probe: Probe | None) -> None:
        self._marked = None
        if probe and probe.origin == self.origin and (at := self.rows == probe.index).any():
            self._marked = self._points.y[probe.index], self._predicted[at][0]
        self.viewport().update()

    def members_at(self, position: QPointF) -> tuple[str, Indices] | None:
        """A title for the cell that is there, and its points."""
        area, classes = self._picture.area, self.data.classes
        row = int((position.y() - area.top()) * len(classes) // area.height())
        column = int((position.x() - area.left()) * len(classes) // area.width())
        members = self.rows[(self._points.y[self.rows] == row) & (self._predicted == column)]
        if not len(members):
            return None
        return f"True {classes[row]}, predicted {classes[column]}: {len(members):,}", members

    def cell(self, row: int, column: int) -> QRectF:
        return cell_box(self._picture.area, self.counts.shape, row, column)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        area, shares = self._picture.area, self._shares()
        size = 15 if len(self.counts) <= 5 else 10
        for (row, column), count in np.ndenumerate(self.counts):
            fill = heat_maps.signed_color(shares.item(row, column))
            color = theme.text_on(fill) if count else theme.colors.muted
            typeset.write(painter, str(count), self.cell(row, column), size, color)
        if self._marked:
            painter.setPen(theme.pen(theme.colors.ink, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.cell(*self._marked).adjusted(1, 1, -1, -1))
        self._name_classes(painter, "predicted", area.left(), area.bottom(), area.width(), 1)
        painter.save()
        painter.rotate(-90)
        self._name_classes(painter, "true", -area.bottom(), area.left() - 20, area.height(), -1)
        painter.restore()

    def _name_classes(
        self, painter: QPainter, title: str, left: float, top: float, length: float, order: int
    ) -> None:
        step = length / len(self.counts)
        for place, name in enumerate(self.data.classes[::order]):
            typeset.write(
                painter, name, QRectF(left + place * step, top, step, 20), color=theme.colors.ink
            )
        typeset.write(painter, title, QRectF(left, top + 18 * order, length, 20))

    def _shares(self) -> np.ndarray:
        """Each cell's share of its row: positive for right answers, negative for wrong ones."""
        shares = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        return np.asarray(np.where(np.eye(len(shares), dtype=bool), shares, -np.sqrt(shares)))

    def _show(self) -> None:
        self._picture.setRect(QRectF(LABELS, 0, self.width() - LABELS, self.height() - LABELS))
        self._picture.show_pixels(heat_maps.signed_colors(self._shares()))
