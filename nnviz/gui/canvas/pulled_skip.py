"""The arc of a skip that is still being dragged."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from nnviz.explain.diagram.geometry import Diagram
from nnviz.gui.widgets import theme, typeset

RADIUS = 11


def draw_pulled_skip(
    painter: QPainter,
    diagram: Diagram,
    source: int,
    target: int,
    pointer: tuple[float, float],
    color: str,
) -> None:
    """It runs from a frame around the one layer to the pointer, and frames the other one too."""
    frames = {b: _frame(diagram, b) for b in (source, target)}
    for frame in frames.values():
        theme.draw_box(painter, frame, 10, theme.faded(color, 0.07), theme.pen(color, 1.4))
    end, own = QPointF(*pointer), frames[source]
    start = QPointF(own.right() if end.x() > own.center().x() else own.left(), own.center().y())
    across = end.x() - start.x()
    low = min(max(start.y(), end.y()) + 0.45 * abs(across), diagram.height + 20)
    arc = QPainterPath(start)
    arc.cubicTo(start.x() + across / 5, low, end.x() - across / 5, low, end.x(), end.y())
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in theme.pen(theme.colors.card, 7), theme.pen(color, 3):
        painter.setPen(pen)
        painter.drawPath(arc)
    plus = QRectF(end.x() - RADIUS, end.y() - RADIUS, 2 * RADIUS, 2 * RADIUS)
    theme.draw_box(painter, plus, RADIUS, theme.colors.card, theme.pen(color, 2))
    typeset.write(painter, "+", plus, 18, color)


def _frame(diagram: Diagram, b: int) -> QRectF:
    column = diagram.columns[b]
    if column.card:
        return QRectF(*column.card.box)
    top, half = column.ys[column.shown[0]] - column.size / 2 - 6, column.breadth / 2 + 7
    return QRectF(column.x - half, top, 2 * half, column.bottom + 6 - top)
