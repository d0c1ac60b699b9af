"""The column heads, which spell out the architecture, and the names beside the inputs."""

from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from nnviz.document.project import Project
from nnviz.explain.diagram import HEAD_TOP, Column, Diagram, head_at
from nnviz.explain.figures import value_text
from nnviz.explain.notation import Notation
from nnviz.explain.parts import Neuron
from nnviz.explain.probe import Probe
from nnviz.explain.terms import Term, plain
from nnviz.gui import theme, typeset

FIRST_LINE, SECOND_LINE = HEAD_TOP + 21, HEAD_TOP + 40
SIZE = 15
BUTTON = 17


class Control(NamedTuple):
    """A spot on a column that responds to a click."""

    kind: Literal["fewer", "more", "width", "activation", "up", "down"]
    layer: int


def control_at(diagram: Diagram, x: float, y: float) -> Control | None:
    column = diagram.nearest_column(x)
    head, b = column.head, column.layer
    if column.scrolls and column.scroll_bar.contains(x, y):
        return Control("up" if x < column.x else "down", b)
    if b == 0 or not head.contains(x, y):
        return None
    if y > head.top + head.height / 2 + 2:
        return Control("activation", b)
    if not _resizable(column, diagram):
        return None
    if abs(x - column.x) < head.width / 2 - BUTTON:
        return Control("width", b)
    return Control("fewer" if x < column.x else "more", b)


def draw_heads(painter: QPainter, diagram: Diagram, notation: Notation, columns: range) -> None:
    for column in diagram.columns[columns.start : columns.stop]:
        b, head = column.layer, QRectF(*column.head)
        _draw_frame(painter, head)
        size = SIZE if column.width < 1000 else SIZE - 2
        width = notation.width(b), plain(f" = {column.width}")
        typeset.draw(painter, width, column.x, FIRST_LINE, size)
        if b == 0:
            typeset.write(painter, "input", _second_line(head))
            continue
        activation = notation.activation(b), plain(" = "), notation.function(b)
        typeset.draw(painter, activation, column.x, SECOND_LINE, SIZE)
        matrix = QRectF(*diagram.matrix_head(b))
        typeset.draw(painter, (notation.matrix(b),), matrix.center().x(), FIRST_LINE, SIZE)
        shape = notation.shape(b)
        size = 12 if 6.6 * len(shape) < matrix.width() else 10
        typeset.write(painter, shape, _second_line(matrix).adjusted(-9, 0, 9, 0), size)
        if _resizable(column, diagram):
            for sign, left in (("−", head.left()), ("+", head.right() - BUTTON)):
                typeset.write(painter, sign, QRectF(left, head.top() + 7, BUTTON, 18), 13)
    if diagram.softmax_x is not None:
        _draw_frame(painter, QRectF(*head_at(diagram.softmax_x)), dashed=True)
        typeset.draw(painter, (Term(r"\mathrm{softmax}"),), diagram.softmax_x, HEAD_TOP + 29, SIZE)


def draw_inputs(painter: QPainter, diagram: Diagram, project: Project, notation: Notation) -> None:
    column, data = diagram.columns[0], project.data
    if column.is_picture:
        under = QRectF(column.x - 85, column.bottom + 6, 170, 16)
        typeset.write(painter, "what the network receives", under)
        return
    left = column.x - column.size / 2 - (26 if column.scrolls else 8)
    for index in column.shown:
        name = notation.value(Neuron(0, index))
        typeset.draw(painter, (name,), left, column.ys[index] + 4, SIZE, anchor=1)
    if diagram.stage_x is None:
        return
    head = QRectF(*head_at(diagram.stage_x))
    _draw_frame(painter, head, dashed=True)
    scales = project.preprocessing.scales
    typeset.write(painter, "scaling", _second_line(head).translated(0, -19), 13, theme.INK)
    typeset.write(painter, "on" if scales else "off", _second_line(head))
    for index in column.shown:
        y = column.ys[index]
        box = QRectF(head.left(), y - 16, head.width(), 16)
        typeset.write(painter, data.input_names[index - 1], box)
        painter.setPen(theme.pen(theme.MUTED, 1, dashed=True))
        painter.drawLine(QPointF(head.right() - 8, y), QPointF(left - 22, y))


def draw_raw_inputs(painter: QPainter, diagram: Diagram, probe: Probe) -> None:
    """The followed point in the user's units, under the names that `draw_inputs` wrote."""
    column = diagram.columns[0]
    if diagram.stage_x is not None:
        for index in column.shown:
            box = QRectF(diagram.stage_x - 50, column.ys[index], 100, 16)
            typeset.write(painter, value_text(probe.x[0, index - 1]), box, 13, theme.INK)


def _resizable(column: Column, diagram: Diagram) -> bool:
    return 0 < column.layer < len(diagram.columns) - 1


def _second_line(head: QRectF) -> QRectF:
    return QRectF(head.left(), SECOND_LINE - 13, head.width(), 16)


def _draw_frame(painter: QPainter, head: QRectF, dashed: bool = False) -> None:
    painter.setPen(theme.pen(QColor(theme.LINE).darker(112 if dashed else 100), 1.2, dashed))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(head, 8, 8)
