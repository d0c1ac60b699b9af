"""f(x) for the followed input: a bar for each probability, or the value in the user's units."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnviz.document.project import Project
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.layers.marks import BODY_TOP
from nnviz.explain.numbers import output_text, percent_text
from nnviz.explain.probe import Reading
from nnviz.gui.widgets import theme, typeset

LIKELIEST, RANK_PITCH, PERCENT, DIGIT = 5, 42, 38, 20


def draw_results(
    painter: QPainter, diagram: Diagram, project: Project, has_values: bool, reading: Reading
) -> None:
    """Where the output neurons have values in them, a digit's name goes beside its bar."""
    column, data, head = diagram.columns[-1], project.data, diagram.softmax
    if head is None:
        if column.width == 1:
            text = output_text(project, reading.output)
            width = min(typeset.line_width(text, theme.TYPE), 150)
            left = min(column.x - width / 2, diagram.width - width - 2)
            under = QRectF(left, column.bottom + 5, width + 1, 16)
            typeset.write(painter, text, under, theme.TYPE, theme.colors.ink)
        return
    shares = np.fmax(reading.output, 0).tolist()
    if diagram.is_ranked:
        _draw_likeliest(painter, diagram, QRectF(*head), shares, project)
        return
    left = head.left - min(max(head.left - column.x - column.breadth / 2 - 10, 0), 24)
    named = bool(data.classes) and not data.classifies_digits
    for index in column.shown:
        y, share = column.ys[index], shares[index - 1]
        track = QRectF(left, y - 5, head.right - left - PERCENT - 2, 10)
        color = theme.class_color(index - 1) if named else theme.colors.excited
        _draw_percent(painter, share, head.right, y)
        if named:  # Where the rows are close, the bar is a line under the name.
            is_close = column.size < 30
            name = QRectF(left, y - (10 if is_close else 23), head.right - left, 16)
            if is_close:
                name.setWidth(track.width())
                track = QRectF(left, y + 5, track.width(), 3)
            typeset.write(painter, data.classes[index - 1], name, theme.TYPE, anchor=0)
        elif has_values and data.classes:
            name = QRectF(left - 4, y - 8, DIGIT, 16)
            typeset.write(painter, data.classes[index - 1], name, color=theme.colors.ink, bold=True)
            track.setLeft(name.right() + 2)
        draw_bar(painter, track, share, color)


def _draw_likeliest(
    painter: QPainter, diagram: Diagram, head: QRectF, shares: list[float], project: Project
) -> None:
    room, names = diagram.height - BODY_TOP - 8, project.data.classes
    count = min(LIKELIEST, int(room // (RANK_PITCH - 6)))
    pitch = min(room / count, RANK_PITCH)
    top, left, width = BODY_TOP + (room - count * pitch) / 2, head.left() + 2, head.width() - 4
    for rank, i in enumerate(np.argsort(shares)[::-1][:count].tolist()):
        y, color = top + rank * pitch, theme.colors.muted if rank else theme.colors.ink
        name, line = names[i] if names else f"output {i + 1}", QRectF(left, y + 2, width, 16)
        typeset.write(painter, name, line, theme.TYPE, color, anchor=0, bold=not rank)
        track = QRectF(left, y + 22, width - PERCENT - 2, 8)
        draw_bar(painter, track, shares[i], theme.colors.excited)
        _draw_percent(painter, shares[i], left + width, y + 26)


def draw_bar(painter: QPainter, track: QRectF, share: float, color: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # It is too pale to show steps.
    theme.draw_box(painter, track, 3, theme.colors.page)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if (length := share * track.width()) > 0.3:
        theme.draw_box(painter, track.adjusted(0, 0, length - track.width(), 0), 3, color)


def _draw_percent(painter: QPainter, share: float, right: float, y: float) -> None:
    box = QRectF(right - 2 * PERCENT, y - 8, 2 * PERCENT, 16)
    typeset.write(painter, percent_text(share), box, theme.TYPE, anchor=1)
