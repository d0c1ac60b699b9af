"""The column heads, which spell out the architecture."""

from typing import Literal, NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from nnviz.document.project import Project
from nnviz.document.surgery import is_resizable
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers import explainer_of
from nnviz.explain.layers.marks import HEAD_TOP, Column, head_at
from nnviz.explain.symbols.terms import Term, plain, words
from nnviz.gui.widgets import theme, typeset

FIRST_LINE, SECOND_LINE = HEAD_TOP + 21, HEAD_TOP + 40
SIZE = 15
BUTTON = 17


class Control(NamedTuple):
    """A spot on a column that responds to a click. "width" also opens a layer's settings."""

    kind: Literal["fewer", "more", "width", "activation", "up", "down"]
    layer: int


def control_at(diagram: Diagram, project: Project, x: float, y: float) -> Control | None:
    column = diagram.nearest_column(x)
    head, b = column.head, column.layer
    if column.has_scroll_bar and column.scroll_bar.contains(x, y):
        return Control("up" if x < column.x else "down", b)
    if not head.contains(x, y):
        return None
    is_low = y > head.top + head.height / 2 + 2
    if column.wiring != "weights" and (is_low or not _has_buttons(column, project)):
        return Control("width", b)
    if is_low:
        return Control("activation", b) if b else None
    if not is_resizable(project, b):
        return None
    if abs(x - column.x) < head.width / 2 - BUTTON:
        return Control("width", b)
    return Control("fewer" if x < column.x else "more", b)


def draw_heads(
    painter: QPainter, diagram: Diagram, project: Project, notation: Notation, columns: range
) -> None:
    for column in diagram.columns[columns.start : columns.stop]:
        b, head = column.layer, QRectF(*column.head)
        _draw_frame(painter, head)
        if b and (box := diagram.matrix_head(b)):
            _draw_matrix_head(painter, QRectF(*box), notation, b, column.wiring == "weights")
        if _has_buttons(column, project):
            for sign, left in (("−", head.left()), ("+", head.right() - BUTTON)):
                typeset.write(painter, sign, QRectF(left, head.top() + 7, BUTTON, 18), 13)
        if column.shape or column.wiring != "weights":
            _draw_shape_and_kind(painter, diagram, column)
            continue
        size = SIZE if column.width < 1000 else SIZE - 2
        width = notation.width(b), plain(f" = {column.width}")
        typeset.draw(painter, width, column.x, FIRST_LINE, size)
        if b == 0:
            typeset.write(painter, "input", _second_line(head))
            continue
        activation = notation.activation(b), plain(" = "), notation.function(b)
        size = SIZE if typeset.width(activation, SIZE) < head.width() - 6 else SIZE - 1
        typeset.draw(painter, activation, column.x, SECOND_LINE, size)
    if diagram.stage_x is not None:
        _draw_stage(painter, QRectF(*head_at(diagram.stage_x)), project, notation)
    if diagram.softmax_x is not None:
        _draw_frame(painter, QRectF(*head_at(diagram.softmax_x)), dashed=True)
        typeset.draw(painter, (Term(r"\mathrm{softmax}"),), diagram.softmax_x, HEAD_TOP + 29, SIZE)


def _has_buttons(column: Column, project: Project) -> bool:
    return column.wiring != "own" and is_resizable(project, column.layer)


def _draw_matrix_head(
    painter: QPainter, head: QRectF, notation: Notation, b: int, with_shape: bool
) -> None:
    baseline = FIRST_LINE if with_shape else head.bottom() - 5
    typeset.draw(painter, (notation.matrix(b),), head.center().x(), baseline, SIZE)
    if with_shape:
        shape = notation.shape(b)
        size = 12 if 6.6 * len(shape) < head.width() else 10
        typeset.write(painter, shape, _second_line(head).adjusted(-9, 0, 9, 0), size)


def _draw_shape_and_kind(painter: QPainter, diagram: Diagram, column: Column) -> None:
    b, head = column.layer, QRectF(*column.head)
    shape = (plain("\u2009×\u2009".join(map(str, column.shape or (column.width,)))),)
    room = head.width() - (2 * BUTTON - 4 if column.wiring == "kernels" else 4)
    size = next((n for n in range(SIZE, 10, -1) if typeset.width(shape, n) <= room), 10)
    typeset.draw(painter, shape, column.x, FIRST_LINE, size)
    if b == 0:
        typeset.write(painter, "input", _second_line(head))
        return
    button = _second_line(head).adjusted(3, 0, -3, 2)
    theme.draw_box(painter, button, 6, theme.colors.page)
    heading = explainer_of(diagram.architecture, b).facts.heading
    width = QFontMetricsF(theme.font(11)).horizontalAdvance(heading)
    size = max(min(int(11 * button.width() / width), 11), 8)
    typeset.write(painter, heading, button.adjusted(-3, 0, 3, 0), size, theme.colors.ink)


def _draw_stage(painter: QPainter, head: QRectF, project: Project, notation: Notation) -> None:
    _draw_frame(painter, head, dashed=True)
    scaling = "on" if project.preprocessing.scales else "off"
    if notation.degree == 1:
        first_line = _second_line(head).translated(0, -19)
        typeset.write(painter, "scaling", first_line, 13, theme.colors.ink)
        typeset.write(painter, scaling, _second_line(head))
        return
    name = (notation.features(), words(", scaled" if project.preprocessing.scales else ""))
    typeset.draw(painter, name, head.center().x(), FIRST_LINE, SIZE)
    typeset.write(painter, f"1 + {project.architecture.widths[0]} features", _second_line(head))


def _second_line(head: QRectF) -> QRectF:
    return QRectF(head.left(), SECOND_LINE - 13, head.width(), 16)


def _draw_frame(painter: QPainter, head: QRectF, dashed: bool = False) -> None:
    color = QColor(theme.colors.line).darker(112 if dashed else 100)
    theme.draw_box(painter, head, 8, None, theme.pen(color, 1.2, dashed))
