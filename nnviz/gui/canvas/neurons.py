"""Drawing the neurons, and the values that stand beside them."""

from functools import cache

import numpy as np
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from nnviz.document.project import Project
from nnviz.engine.arrays import Vector
from nnviz.explain.layers.marks import Column
from nnviz.explain.numbers import number_text, strengths
from nnviz.explain.probe import Reading
from nnviz.explain.symbols.terms import plain
from nnviz.gui.canvas.faces import CORNER, Face, Map
from nnviz.gui.canvas.maps import draw_numbers
from nnviz.gui.widgets import heat_maps, theme, typeset

NO_PEN, ANTIALIASING = Qt.PenStyle.NoPen, QPainter.RenderHint.Antialiasing
"""Looking these up for each neuron would take as long as drawing it."""


def draw_frames(painter: QPainter, column: Column, has_faces: bool) -> None:
    """They go over `draw_values`."""
    if 0 in column.ys:
        painter.setBrush(QColor(theme.colors.card))
        painter.setPen(theme.pen(theme.colors.muted, 1, dashed=True))
        painter.drawEllipse(QRectF(*column.box(0)))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if column.is_picture:
        frame = QRectF(*column.box(1)).adjusted(-1, -1, 1, 1)
        theme.draw_box(painter, frame, 4, None, theme.pen("black", 3))
        return
    painter.setPen(theme.pen(theme.colors.ink, 1.5))
    for index in () if column.has_maps else column.shown:
        outline(painter, QRectF(*column.box(index)), not has_faces)


def draw_labels(painter: QPainter, column: Column, has_faces: bool, project: Project) -> None:
    if 0 in column.ys:
        middle = QRectF(*column.box(0)).center().x()
        typeset.draw(painter, (plain("1"),), middle, column.ys[0] + 5, 15)
    data = project.data
    are_digits = data.classifies_digits and column.layer == project.architecture.depth
    # A row's number would crowd the value in a disk, and the scroll bar gives it too.
    are_numbered = has_faces and column.has_scroll_bar and column.layer and not column.has_maps
    if are_numbered or (are_digits and (has_faces or column.has_scroll_bar)):
        for index in column.shown:
            name = data.classes[index - 1] if are_digits else str(index)
            _draw_index(painter, QRectF(*column.box(index)), name)
    if column.has_scroll_bar:
        _draw_scroll_bar(painter, column)


def draw_dead(painter: QPainter, column: Column, index: int, round_: bool) -> None:
    """Struck out, over whatever the neuron or the map shows."""
    box = QRectF(*column.box(index))
    painter.setPen(theme.pen(theme.colors.refusal, 1.8))
    painter.setBrush(theme.faded(theme.colors.card, 0.93))
    painter.drawRect(box) if column.has_maps else outline(painter, box, round_)
    cross = box.marginsRemoved(QMarginsF(1, 1, 1, 1) * 0.3 * box.height())
    painter.drawLine(cross.topLeft(), cross.bottomRight())
    painter.drawLine(cross.topRight(), cross.bottomLeft())


def draw_dropped(painter: QPainter, box: QRectF, round_: bool) -> None:
    """Only a faint outline is left of it."""
    painter.setBrush(QColor(theme.colors.card))
    for pen in theme.pen(theme.colors.card, 3), theme.pen(theme.colors.faint, 1.2, dashed=True):
        painter.setPen(pen)
        outline(painter, box, round_)


def draw_values(
    painter: QPainter, column: Column, faces: list[Face], project: Project, reading: Reading | None
) -> None:
    values = reading.a[column.layer] if reading else np.zeros(column.width)
    data = project.data
    if column.is_picture:
        draw_picture(painter, column, project, values)
        return
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    boxes = [QRectF(*column.box(index)) for index in column.shown]
    if not faces or data.input.image_shape:
        is_output = column.layer == project.architecture.depth
        gives_class = is_output and len(data.classes) == 2
        if is_output and reading and project.architecture.softmax and data.classifies_digits:
            lit = strengths(reading.output)
        else:
            lit = strengths(values, gives_class and reading is not None)
        ramp = theme.colors.weights if gives_class else theme.colors.values
        for box, index in zip(boxes, column.shown, strict=True):
            strength = float(lit[index - 1])
            if faces:
                _draw_glow(painter, box, strength)
            elif is_output and data.classifies_digits:
                fill = heat_maps.signed_color(strength, theme.colors.values)
                _draw_digit(painter, box, fill, data.classes[index - 1])
            else:
                value = values[index - 1]
                value = round(value, 2) if is_output and data.target.image_shape else value
                text = short_text(value, box.width()) if reading else ""
                draw_disk(painter, box, heat_maps.signed_color(strength, ramp), text)
    for box, face in zip(boxes, faces, strict=False):
        draw_face(painter, face, box)


def draw_picture(painter: QPainter, column: Column, project: Project, pixels: Vector) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawImage(QRectF(*column.box(1)), heat_maps.image(project.data.input.image(pixels)))
    if column.shape[2:] == (1,):
        tile = pixels.reshape(1, *column.shape[:2])
        grays = (255 * tile).astype(np.uint8)[..., None].repeat(3, 3)
        draw_numbers(painter, [column.box(1)], tile, grays)


def outline(painter: QPainter, box: QRectF, round_: bool) -> None:
    radius = box.height() / 2 if round_ else CORNER * box.width()
    painter.drawRoundedRect(box, radius, radius)


def short_text(value: float, room: float) -> str:
    """With as many digits as fit a disk that wide. If none do, its color and its tag tell it."""
    if 0 < abs(value) < 0.0095:
        texts = [number_text(value, 1), "≈0"]
    elif abs(value) < 10:
        texts = [f"{value + 0.0:.{digits}f}".replace("-", "−") for digits in (2, 1)]
        texts = [form for text in texts for form in (text, text.replace("0.", "."))]
    else:
        texts = [number_text(value, 2), number_text(value, 1)]
    return typeset.first_fitting(texts, room, theme.TYPE)


def draw_face(painter: QPainter, face: Face, box: QRectF) -> None:
    if isinstance(face, Map):
        painter.drawImage(box, *face)
        return
    painter.setPen(theme.pen(theme.colors.line))
    half = QPointF(box.width() / 2 - 3, 0)
    painter.drawLine(box.center() - half, box.center() + half)
    painter.setPen(theme.pen(theme.colors.excited, 1.8))
    into_box = QTransform(box.width(), 0, 0, box.height(), box.left(), box.top())
    painter.drawPolyline(into_box.map(face))


def _draw_glow(painter: QPainter, box: QRectF, strength: float) -> None:
    """The face is taken by the neuron's weights, so its activation shows as a halo."""
    if strength:
        painter.setOpacity(abs(strength) ** 0.6)
        halo = _halo(theme.colors.excited if strength > 0 else theme.colors.inhibited)
        painter.drawImage(box.adjusted(-7, -2.8, 7, 2.8), halo)
        painter.setOpacity(1)


@cache
def _halo(color: str) -> QImage:
    image = QImage(64, 52, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        theme.draw_box(painter, QRectF(1, 1, 62, 50), 15, color)
    return image


def draw_disk(painter: QPainter, box: QRectF, fill: QColor, text: str, bold: bool = False) -> None:
    painter.setPen(NO_PEN)
    painter.setBrush(fill)
    painter.setRenderHint(ANTIALIASING, False)  # The frame hides the rim.
    outline(painter, box, round_=True)
    painter.setRenderHint(ANTIALIASING)
    wider = box.adjusted(-12, 0, 12, 0)
    typeset.write(painter, text, wider, theme.TYPE, theme.text_on(fill), bold=bold)


def _draw_digit(painter: QPainter, box: QRectF, fill: QColor, name: str) -> None:
    """The frame of a small disk would run through the name, so that stands beside it."""
    fits = box.height() >= theme.TYPE + 5
    draw_disk(painter, box, fill, name if fits else "", bold=True)
    if not fits:
        beside = QRectF(box.right() + 4, box.top(), 2 * theme.TYPE, box.height())
        typeset.write(painter, name, beside, theme.TYPE, theme.colors.ink, anchor=0, bold=True)


def _draw_index(painter: QPainter, box: QRectF, text: str) -> None:
    width = typeset.line_width(text, theme.TYPE) + 6
    tag = QRectF(box.left() - width + 1, box.top() - 4, width, 15)
    theme.draw_box(painter, tag, 5, theme.colors.page, theme.pen(theme.colors.faint))
    typeset.write(painter, text, tag, theme.TYPE, theme.colors.ink)


def _draw_scroll_bar(painter: QPainter, column: Column) -> None:
    bar, shown = QRectF(*column.scroll_bar), column.shown
    run = f"{shown[0]}–{shown[-1]}"
    text = typeset.first_fitting((f"{run} of {column.width}", run), bar.width() - 26, theme.TYPE)
    typeset.write(painter, text, bar, theme.TYPE)
    reach = min(typeset.line_width(text, theme.TYPE) / 2 + 17, bar.width() / 2)
    bar = QRectF(column.x - reach - 2, bar.top(), 2 * reach + 4, bar.height())
    painter.setPen(Qt.PenStyle.NoPen)
    y = bar.center().y()
    arrows = (bar.left() + 8, -1, shown[0] > 1), (bar.right() - 8, 1, shown[-1] < column.width)
    for x, down, possible in arrows:
        painter.setBrush(QColor(theme.colors.ink if possible else theme.colors.line))
        base, tip = y - 3 * down, y + 4 * down
        painter.drawPolygon([QPointF(x - 5, base), QPointF(x + 5, base), QPointF(x, tip)])
