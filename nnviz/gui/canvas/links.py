"""The ways that are no single weights: skips, and what leads into and out of a card."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from nnviz.explain.diagram.geometry import ARC_LABEL, Arc, Diagram
from nnviz.explain.layers.marks import Column
from nnviz.gui.widgets import theme, typeset

BEND = 26


def draw_links(painter: QPainter, diagram: Diagram) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for b in range(1, len(diagram.columns)):
        ways = ways_into(diagram, b)
        painter.setPen(theme.pen(theme.colors.faint, 1.1 if ways[1:] else 2))
        for way in ways:
            painter.drawPath(way)
    if diagram.softmax and (card := diagram.columns[-1].card):
        y, tip = card.box.middle[1], (card.box.right + diagram.softmax.left) / 2 + 3
        painter.setPen(theme.pen(theme.colors.faint, 2))
        painter.drawPolyline([QPointF(tip - 5, y - 5), QPointF(tip, y), QPointF(tip - 5, y + 5)])
    for arc in diagram.arcs:
        draw_arc(painter, arc)


def ways_into(diagram: Diagram, b: int) -> list[QPainterPath]:
    """They fan out between a card and each neuron or map beside it."""
    before, after = diagram.columns[b - 1 : b + 1]
    if before.card == after.card:
        return []
    ways = []
    for start in _ports(before, is_outlet=True):
        for end in _ports(after, is_outlet=False):
            way, x = QPainterPath(start), (start.x() + end.x()) / 2
            way.cubicTo(QPointF(x, start.y()), QPointF(x, end.y()), end)
            ways.append(way)
    return ways


def way_of(arc: Arc) -> QPainterPath:
    (x1, y1), (x2, y2), y = arc.start, arc.plus.middle, arc.depth
    bend = min(BEND, (x2 - x1) / 2)
    way = QPainterPath(QPointF(x1, y1))
    way.lineTo(x1, max(y - bend, y1))
    way.quadTo(x1, y, x1 + bend, y)
    way.lineTo(x2 - bend, y)
    way.quadTo(x2, y, x2, max(y - bend, y2))
    way.lineTo(x2, y2)
    return way


def draw_plus(painter: QPainter, box: QRectF) -> None:
    color, middle, arm = theme.colors.excited, box.center(), box.width() / 4
    theme.draw_box(painter, box, box.width() / 2, theme.colors.card, theme.pen(color, 1.6))
    for along in (QPointF(arm, 0), QPointF(0, arm)):
        painter.drawLine(middle - along, middle + along)


def _ports(column: Column, is_outlet: bool) -> list[QPointF]:
    if column.card:
        box = column.card.box
        return [QPointF(box.right if is_outlet else box.left, box.middle[1])]
    return [QPointF(*(column.outlet if is_outlet else column.inlet)(i)) for i in column.shown]


def draw_arc(painter: QPainter, arc: Arc) -> None:
    color = theme.colors.excited
    painter.setPen(theme.pen(color, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(way_of(arc))
    painter.setBrush(theme.solid(color))
    painter.drawEllipse(QPointF(*arc.start), 2, 2)
    draw_plus(painter, QRectF(*arc.plus))
    if arc.label is None:
        return
    label = QRectF(*arc.label)
    theme.draw_box(painter, label, 10, theme.colors.card, theme.pen(color, 1.2))
    cross = QPointF(label.right() - 10, label.center().y())
    for arm in (QPointF(3, 3), QPointF(3, -3)):
        painter.drawLine(cross - arm, cross + arm)
    if label.width() >= ARC_LABEL:
        room = label.adjusted(4, 0, -16, 0)
        typeset.write(painter, arc.owner.name, room, theme.TYPE, color, bold=True)
