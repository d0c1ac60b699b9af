"""The column heads, which spell out the architecture."""

import re
from typing import Literal, NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from nnviz.document.project import Project
from nnviz.document.surgery import is_resizable
from nnviz.errors import counted
from nnviz.explain.diagram.geometry import STEPPER, Diagram
from nnviz.explain.diagram.vectors import TextDiagram
from nnviz.explain.diagram.wording import headings
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers import explainer_of
from nnviz.explain.layers.marks import HEAD_HEIGHT, HEAD_TOP, Box, Column
from nnviz.explain.symbols.clouds import deviation, mean, noise
from nnviz.explain.symbols.names import ENTRYWISE
from nnviz.explain.symbols.terms import Formula, Term, formula, plain, words
from nnviz.gui.widgets import theme, typeset

FIRST_LINE, SECOND_LINE = HEAD_TOP + 19, HEAD_TOP + 37
PADDING = 4
SIZE = 16
"""Words in a formula of this size are in the window's usual font."""


class Control(NamedTuple):
    """A spot that responds to a click. "width" also opens a layer's settings."""

    kind: Literal["fewer", "more", "width", "activation", "up", "down", "close"]
    layer: int


def stepper_of(column: Column) -> Box:
    """Its − and +, on the head's lower rim."""
    return Box(column.x - STEPPER / 2, HEAD_TOP + HEAD_HEIGHT - 5, STEPPER, 18)


def control_at(diagram: Diagram, project: Project, x: float, y: float) -> Control | None:
    column = diagram.nearest_column(x)
    head, b = column.head, column.layer
    for arc in diagram.arcs:
        if arc.label and arc.label.contains(x, y):
            return Control("close", arc.block.last)
    if column.card:
        return None
    if column.has_scroll_bar and column.scroll_bar.contains(x, y):
        return Control("up" if x < column.x else "down", b)
    if _has_buttons(column, project) and stepper_of(column).contains(x, y):
        return Control("fewer" if x < column.x else "more", b)
    if not head.contains(x, y):
        return None
    if column.wiring == "weights" and b not in project.architecture.sampling and y > head.middle[1]:
        return Control("activation", b) if b else None
    return Control("width", b) if column.wiring != "weights" or is_resizable(project, b) else None


def draw_heads(painter: QPainter, diagram: Diagram, project: Project, notation: Notation) -> None:
    for column in diagram.open_columns:
        b, head = column.layer, QRectF(*column.head)
        _draw_frame(painter, head)
        if b and (box := diagram.matrix_head(b)):
            _draw_matrix_head(painter, box, notation, column)
        first, second = _lines(diagram, column, notation)
        _draw_line(painter, first, column.head, FIRST_LINE)
        _draw_line(painter, second, column.head, SECOND_LINE, is_quiet=not b)
    if diagram.stage:
        _draw_stage(painter, diagram.stage, project, notation)
    if box := diagram.softmax:
        _draw_frame(painter, QRectF(*box), dashed=True)
        name: list[tuple[Term, ...]] = [(Term(r"\mathrm{softmax}"),)]
        outputs = diagram.architecture.outputs
        if diagram.is_ranked:
            _draw_line(painter, name, box, FIRST_LINE)
            which = _words(f"likeliest of {outputs:,}", "the likeliest")
            if isinstance(diagram, TextDiagram):
                which = _words("the next character", "next character", "what's next")
            _draw_line(painter, which, box, SECOND_LINE, is_quiet=True)
        else:
            _draw_line(painter, name, box, HEAD_TOP + 29)


def _lines(
    diagram: Diagram, column: Column, notation: Notation
) -> tuple[list[Formula], list[Formula]]:
    """Each line's wordings, from the fullest to the shortest."""
    architecture, b, count = diagram.architecture, column.layer, column.width
    if isinstance(diagram, TextDiagram):
        first, second = headings(architecture, b)
        return _words(*first), _words(*second)
    shape = "×".join(map(str, column.shape or (count,)))
    pixels = "×".join(map(str, column.shape[:2]))
    if not b and column.shape:
        return _words(shape, pixels), _words("input")
    unit = architecture.layers[b - 1].unit if b else "pixel" if column.is_picture else "input"
    units, symbol = counted(count, unit), (notation.width(b), plain(" = "))
    if not b:
        return [(*symbol, words(units)), *_words(units, str(count))], _words("input")
    if b in architecture.sampling:
        draw = formula(mean(b), " + ", deviation(b), ENTRYWISE, noise(b))
        return _words(f"sample, {units}", f"sample of {count}", str(count)), [
            draw,
            *_words("sample"),
        ]
    if column.wiring == "weights":
        function = notation.function(b)
        return (
            [(*symbol, words(units)), *_words(units, str(count))],
            [(notation.activation(b), plain(" = "), function), (function,)],
        )
    heading = explainer_of(architecture, b).facts.heading
    name, rest = (*re.split(",? ", heading, maxsplit=1), "")[:2]
    brief = _words(heading, rest, heading.partition(",")[0], rest.partition(",")[0], name)
    if column.wiring == "kernels":
        return _words(f"{units} → {pixels}", units, str(count)), brief
    if architecture.output_shapes[b] != architecture.output_shapes[b - 1]:
        return _words(shape, pixels), brief
    return _words(name), _words(rest) or _words(shape if column.shape else units, pixels, shape)


def _words(*texts: str) -> list[Formula]:
    return [(words(text),) for text in texts if text]


def _draw_line(
    painter: QPainter, wordings: list[Formula], box: Box, baseline: float, is_quiet: bool = False
) -> None:
    fitting = (each for each in wordings if typeset.width(each, SIZE) <= box.width - 2 * PADDING)
    color = theme.colors.muted if is_quiet else theme.colors.ink
    typeset.draw(painter, next(fitting, wordings[-1]), box.middle[0], baseline, SIZE, color)


def _has_buttons(column: Column, project: Project) -> bool:
    b = column.layer
    if b and project.architecture.layers[b - 1].count_field:
        return True
    return column.wiring != "own" and is_resizable(project, b)


def draw_steppers(painter: QPainter, diagram: Diagram, project: Project) -> None:
    for column in diagram.open_columns:
        draw_stepper(painter, column, project)


def draw_stepper(painter: QPainter, column: Column, project: Project) -> None:
    if column.card or not _has_buttons(column, project):
        return
    box = QRectF(*stepper_of(column))
    theme.draw_box(painter, box, 9, theme.colors.page, theme.pen(theme.colors.faint))
    middle, across, down = box.center(), QPointF(4, 0), QPointF(0, 4)
    painter.drawLine(middle - down * 1.4, middle + down * 1.4)
    painter.setPen(theme.pen(theme.colors.ink, 1.6))
    less, more = (middle + QPointF(side * box.width() / 4, 0) for side in (-1, 1))
    for center, arm in ((less, across), (more, across), (more, down)):
        painter.drawLine(center - arm, center + arm)


def _draw_matrix_head(painter: QPainter, box: Box, notation: Notation, column: Column) -> None:
    name, shape = notation.matrix(column.layer), notation.shape(column.layer)
    tight = shape.replace(" ", "")
    if box.height == HEAD_HEIGHT:
        _draw_line(painter, [(name,)], box, FIRST_LINE)
        _draw_line(painter, [*_words(shape, tight), ()], box, SECOND_LINE, is_quiet=True)
    else:
        fuller = [(name, words(f" {tight}"))] if column.wiring == "weights" else []
        _draw_line(painter, [*fuller, (name,)], box, box.bottom - 4)


def _draw_stage(painter: QPainter, head: Box, project: Project, notation: Notation) -> None:
    _draw_frame(painter, QRectF(*head), dashed=True)
    scales, count = project.preprocessing.scales, project.architecture.widths[0]
    first, second = _words("scaling"), _words("on" if scales else "off")
    if notation.degree > 1:
        first = [(notation.features(), words(", scaled" if scales else "")), (notation.features(),)]
        second = _words(f"1 + {count} features", f"1 + {count}")
    _draw_line(painter, first, head, FIRST_LINE)
    _draw_line(painter, second, head, SECOND_LINE, is_quiet=True)


def _draw_frame(painter: QPainter, head: QRectF, dashed: bool = False) -> None:
    color = QColor(theme.colors.line).darker(112 if dashed else 100)
    theme.draw_box(painter, head, 8, None, theme.pen(color, 1.2, dashed))
