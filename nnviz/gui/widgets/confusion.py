"""How many points of each class are given each class."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter

from nnviz.document.evaluation import Score
from nnviz.explain.probe import Probe
from nnviz.gui.state.results import Cell
from nnviz.gui.widgets import heat_maps, theme, typeset
from nnviz.gui.widgets.grids import cell_at, cell_box
from nnviz.gui.widgets.plot_items import Picture
from nnviz.gui.widgets.plots import Surface
from nnviz.gui.widgets.scale import Scale

LINE, GAP = 17, 6
LEGIBLE = 11
"""The least height of a row that has its name beside it. Pointing names the others."""


class Confusion(Surface):
    """A row for each true class, and a column for each answer."""

    described = Signal()
    """The pointer is on another cell."""

    def __init__(self, classes: tuple[str, ...] = ()) -> None:
        super().__init__()
        self._picture = self.place(Picture())
        self._marked: Cell | None = None
        self._pointed: Cell | None = None
        self.name_classes(classes)
        self.resized.connect(self._lay_out)
        self.pointed.connect(self._point)

    @property
    def hint(self) -> str:
        if self._pointed is None:
            return "Click a cell to see its points"
        true, given = (self.classes[index] for index in self._pointed)
        return f"{self.counts[self._pointed]:,} × {true}, predicted as {given}"

    def name_classes(self, classes: tuple[str, ...]) -> None:
        self.classes, self._marked, self._pointed = classes, None, None
        self.count(None)
        self._lay_out()

    def count(self, score: Score | None) -> None:
        self._score, size = score, max(len(self.classes), 1)
        self.counts = score.confusion if score else np.zeros((size, size), int)
        self._picture.show_pixels(heat_maps.signed_colors(self._shares()))

    def explain(self, scale: Scale) -> None:
        scale.show_ramp(theme.colors.weights, "all wrong", "all right")

    def mark(self, probe: Probe | None) -> None:
        """The cell of the point that is followed."""
        score, self._marked = self._score, None
        if score and probe and probe.origin != "drawing":
            at = score.rows == probe.index
            if score.data.splits.get(probe.origin) is score.split and at.any():
                self._marked = int(score.actual[at][0]), int(score.predicted[at][0])
        self.viewport().update()

    def cell(self, row: int, column: int) -> QRectF:
        return cell_box(self._picture.area, self.counts.shape, row, column)

    def cell_under(self, position: QPointF | None) -> Cell | None:
        at = None if position is None else cell_at(position, self._picture.area, self.counts.shape)
        return (int(at[0]), int(at[1])) if at and self.classes else None

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        area = self._picture.area
        if self.cell(0, 0).height() >= LEGIBLE:
            self._write_counts(painter)
            self._write_names(painter)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for cell, width in ((self._pointed, 1), (self._marked, 2)):
            if cell:
                painter.setPen(theme.pen(theme.colors.ink, width))
                painter.drawRect(self.cell(*cell).adjusted(1, 1, -1, -1))
        below = area.bottom() + self._foot
        typeset.write(painter, "predicted", QRectF(area.left(), below, area.width(), LINE))
        painter.save()
        painter.rotate(-90)
        typeset.write(
            painter, self._caption, QRectF(-area.bottom(), self._left, area.height(), LINE)
        )
        painter.restore()

    def _write_counts(self, painter: QPainter) -> None:
        cell, shares = self.cell(0, 0), self._shares()
        is_roomy = min(cell.width() / 1.6, cell.height()) >= 30
        size = 15 if is_roomy else min(theme.TYPE, int(cell.height()), int(cell.width() / 2))
        for (row, column), count in np.ndenumerate(self.counts):
            box = self.cell(row, column)
            if self._score and (count or is_roomy):
                fill = heat_maps.signed_color(shares.item(row, column))
                color = theme.text_on(fill) if count else theme.colors.muted
                typeset.write(painter, count_text(int(count), box.width(), size), box, size, color)
        painter.setPen(theme.pen(theme.colors.card, 2 if is_roomy else 1))
        area = self._picture.area
        for index in range(1, len(self.classes)):
            x, y = round(self.cell(0, index).left()), round(self.cell(index, 0).top())
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))

    def _write_names(self, painter: QPainter) -> None:
        area, ink, left = self._picture.area, theme.colors.ink, self._left + LINE
        for index, (row, column) in enumerate(zip(self._rows, self._columns, strict=True)):
            cell = self.cell(index, index)
            box = QRectF(left, cell.top(), area.left() - GAP - left, cell.height())
            typeset.write_lines(painter, row, box, theme.TYPE, ink, anchor=1)
            painter.save()
            if self._is_turned:
                painter.rotate(-90)
                box = QRectF(
                    -area.bottom() - self._foot, cell.left(), self._foot - GAP, cell.width()
                )
            else:
                box = QRectF(cell.left(), area.bottom(), cell.width(), self._foot)
            typeset.write(painter, column, box, theme.TYPE, ink, 1 if self._is_turned else 0.5)
            painter.restore()

    def _lay_out(self) -> None:
        """Names that are too long for their columns stand upright, or give way to numbers."""
        count, width, height = max(len(self.classes), 1), self.width(), self.height()
        self._rows = self._columns = self.classes
        widest = max((typeset.line_width(name, theme.TYPE) for name in self.classes), default=0)
        self._is_turned = widest + 2 > (width - LINE - GAP - widest) / count
        if self._is_turned and widest > 0.25 * height:
            self._columns = tuple(str(number + 1) for number in range(count))
            self._rows = tuple(f"{i}: {name}" for i, name in enumerate(self.classes, 1))
            widest = max(typeset.line_width(name, theme.TYPE) for name in self._rows)
            self._is_turned = False
        self._foot = widest + GAP if self._is_turned else LINE + 2
        side = min(widest, (0.35 if count <= 5 else 0.5) * width) + GAP
        if (height - LINE - self._foot) / count < LEGIBLE:
            self._foot = side = 0
        ends = f": {self.classes[0]} … {self.classes[-1]}" if self.classes and not side else ""
        self._caption = f"true{ends}"
        across, down = width - LINE - side, height - LINE - self._foot
        across, down = (
            min(across, 1.7 * down),
            min(down, max(1.1 * across, 28 * count * bool(side))),
        )
        self._left = (width - LINE - side - across) / 2
        top = (height - LINE - self._foot - down) / 2
        self._picture.setRect(QRectF(self._left + LINE + side, top, across, down))
        self.viewport().update()

    def _point(self, position: QPointF | None) -> None:
        if (cell := self.cell_under(position)) != self._pointed:
            self._pointed = cell
            self.viewport().update()
            self.described.emit()

    def _shares(self) -> np.ndarray:
        """Each cell's share of its row: positive for right answers, negative for wrong ones."""
        shares = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)
        return np.asarray(np.where(np.eye(len(shares), dtype=bool), shares, -np.sqrt(shares)))


def count_text(count: int, room: float, size: int) -> str:
    """In thousands, if the whole count doesn't fit."""
    thousands = [f"{count / 1000:.{decimals}f}k" for decimals in (1, 0) if count >= 1000]
    return typeset.first_fitting([str(count), *thousands], room, size)
