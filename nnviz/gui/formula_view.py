"""A formula as a widget. Pointing at a term lights up its part in every view."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent

from nnviz.explain.parts import Part
from nnviz.explain.terms import Formula, Term
from nnviz.gui import theme, typeset
from nnviz.gui.card import View
from nnviz.gui.workspace import Workspace

SIZE, SMALLEST = 20, 9


class Placed(NamedTuple):
    term: Term
    box: QRectF
    baseline: float


class NestedFormula(View):
    """f(x) in one line, which shrinks to fit."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setAccessibleName("The network as a formula")
        self.setFixedHeight(34)
        self.setMouseTracking(True)

    @property
    def formula(self) -> Formula:
        return self.workspace.notation.nested()

    def refresh(self) -> None:
        if self.shown.differs("formula", self.workspace.notation, self.workspace.lit):
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        size, placed = self._placed()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for term, box, baseline in placed:
                if term.part and term.part == self.workspace.lit:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(theme.GLOW))
                    painter.drawRoundedRect(box, 4, 4)
                typeset.draw_term(painter, term, box.left(), baseline, size, theme.INK)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.workspace.hover(self._part_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self.workspace.hover(None)

    def _part_at(self, point: QPointF) -> Part | None:
        return next((term.part for term, box, _ in self._placed()[1] if box.contains(point)), None)

    def _placed(self) -> tuple[int, list[Placed]]:
        formula = self.formula
        size = int(min(SIZE, max(SMALLEST, SIZE * self.width() / typeset.width(formula, SIZE))))
        placed, x = [], 2.0
        for term in formula:
            width = typeset.extent(term, size).width
            placed.append(Placed(term, QRectF(x, 2, width, self.height() - 4), 24))
            x += width
        return size, placed
