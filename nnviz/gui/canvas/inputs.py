"""What stands left of the input column: the inputs' names, and their values in the user's units."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnviz.document.project import Project
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers.marks import BODY_TOP
from nnviz.explain.numbers import feature_names, input_names, value_text
from nnviz.explain.parts import Neuron
from nnviz.explain.probe import Probe
from nnviz.explain.symbols.terms import symbol
from nnviz.gui.widgets import theme, typeset

RAW_PITCH = 44


def draw_names(painter: QPainter, diagram: Diagram, project: Project, notation: Notation) -> None:
    column = diagram.columns[0]
    if column.is_picture:
        has_room = column.size > 76 and column.bottom + 40 < diagram.height
        for i, line in enumerate(("what the", "network gets") if has_room else ()):
            under = QRectF(column.x - 85, column.bottom + 6 + 16 * i, 170, 16)
            typeset.write(painter, line, under, theme.TYPE)
        return
    right = column.x - column.breadth / 2 - 6
    features = feature_names(project) if notation.degree > 1 else []
    for index in column.shown:
        y = column.ys[index]
        if features:
            box = QRectF(right - 100, y - 8, 100, 16)
            typeset.write(painter, features[index - 1], box, theme.TYPE, theme.colors.ink, anchor=1)
        elif project.data.target.denoises and index == column.width:
            typeset.draw(painter, (symbol("t", "The time"),), right, y + 4, 15, anchor=1)
        else:
            typeset.draw(painter, (notation.value(Neuron(0, index)),), right, y + 4, 15, anchor=1)
    names = input_names(project.data)
    for i, box in _raw_boxes(diagram, project).items():
        is_roomy = _has_room_for_values(diagram, project)
        typeset.write(painter, names[i], box.translated(0, -16 if is_roomy else -8), theme.TYPE)
        if is_roomy and not features:
            painter.setPen(theme.pen(theme.colors.muted, 1, dashed=True))
            painter.drawLine(QPointF(box.right() - 8, box.top()), QPointF(right - 22, box.top()))


def draw_values(painter: QPainter, diagram: Diagram, project: Project, probe: Probe) -> None:
    if _has_room_for_values(diagram, project):
        for i, box in _raw_boxes(diagram, project).items():
            typeset.write(painter, value_text(probe.x[0, i]), box, theme.TYPE, theme.colors.ink)


def _has_room_for_values(diagram: Diagram, project: Project) -> bool:
    return project.preprocessing.degree > 1 or diagram.columns[0].size > 26


def _raw_boxes(diagram: Diagram, project: Project) -> dict[int, QRectF]:
    """Where the value of each of the user's inputs goes, under the stage's head."""
    if (stage := diagram.stage) is None:
        return {}
    column = diagram.columns[0]
    ys = {index - 1: column.ys[index] for index in column.shown}
    if project.preprocessing.degree > 1:
        count = min(project.data.inputs, int((diagram.height - BODY_TOP) // RAW_PITCH))
        top = (BODY_TOP + diagram.height - (count - 1) * RAW_PITCH) / 2
        ys = {i: top + i * RAW_PITCH for i in range(count)}
    return {i: QRectF(stage.left, y, stage.width, 16) for i, y in ys.items()}
