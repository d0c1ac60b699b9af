"""The canvas while stepping through: the known values, the signal, and the edges' numbers."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from nnviz.engine.arrays import Flags, Matrix, Vector
from nnviz.explain.diagram.edge_numbers import places_for
from nnviz.explain.diagram.geometry import Diagram
from nnviz.explain.layers.marks import HEAD_HEIGHT, HEAD_TOP, Box, Column
from nnviz.explain.numbers import strengths
from nnviz.explain.parts import Neuron, Part, Weight
from nnviz.explain.steps.walkthrough import Stage, Walkthrough
from nnviz.explain.symbols.quantities import Quantities
from nnviz.explain.symbols.writing import value_in_formula
from nnviz.gui.canvas import links, maps, neurons
from nnviz.gui.canvas.edges import Gap
from nnviz.gui.state.desk import Desk
from nnviz.gui.widgets import heat_maps, theme, typeset

TAG_HEIGHT, TAG_PITCH, LETTER = 14, 17, 7.8
BELOW_MATRIX_HEADS = HEAD_TOP + HEAD_HEIGHT + 22


class Tag(NamedTuple):
    """A weight or its gradient, written on its edge."""

    box: QRectF
    text: str
    is_gradient: bool
    edge: QLineF | None
    """Where only some edges have numbers, those are traced and the others fade."""


def draw_flow(
    painter: QPainter, gaps: list[Gap], walk: Walkthrough, stage: Stage, row: int, progress: float
) -> None:
    """Fade the edges that rest. On each of the others a dot travels, as large as its share."""
    flow = walk.flow(stage, row)
    for gap in gaps:
        if stage.kind not in ("input", "update") and not (flow and flow[0] == gap.layer):
            painter.fillRect(gap.area, theme.faded(theme.colors.card, 0.5))
        elif flow:
            _, amounts, backward = flow
            shares = np.abs(np.nan_to_num(_carried(gap, amounts, walk, stage, row)))
            shares = np.sqrt(shares / (shares.max(initial=0) or 1))
            along = 1 - progress if backward else progress
            painter.setPen(theme.pen(theme.colors.card, 1))
            painter.setBrush(QColor(theme.colors.backward if backward else theme.colors.ink))
            radii = (2 + 4 * shares) * (0.6 if gap.after.has_maps and len(shares) > 32 else 1)
            for i in np.flatnonzero(shares).tolist():
                painter.drawEllipse(gap.lines[i].pointAt(along), radii[i], radii[i])


def draw_passing(painter: QPainter, diagram: Diagram, stage: Stage, progress: float) -> None:
    """The signal along a skip, and between a card and its neighbor."""
    if stage.kind not in ("z", "delta"):
        return
    backward = stage.kind == "delta"
    b = stage.layer + backward
    ways = links.ways_into(diagram, b) if b < len(diagram.columns) else []
    for arc in diagram.arcs:
        if b == (arc.block.first if backward else arc.block.last):
            ways.append(links.way_of(arc))
    painter.setPen(theme.pen(theme.colors.card, 1))
    painter.setBrush(QColor(theme.colors.backward if backward else theme.colors.ink))
    for way in ways:
        painter.drawEllipse(way.pointAtPercent(1 - progress if backward else progress), 4.5, 4.5)


def _carried(gap: Gap, amounts: Matrix, walk: Walkthrough, stage: Stage, row: int) -> Vector:
    """Where an edge is no weight, it carries the size of the values that set out along it."""
    if stage.kind == "gradient" or gap.after.wiring == "weights":
        return gap.amounts(amounts)
    b, trace = gap.layer, walk.trace
    if gap.after.wiring == "own":  # What arrives, since dropout and pooling stop some of it.
        column, values = gap.after, (trace.delta if stage.kind == "delta" else trace.z)[b - 1][row]
        if (kept := trace.kept[b - 1]) is not None:
            values = values * kept[row]
    elif stage.kind == "delta":
        column, values = gap.after, trace.delta[b - 1][row]
    else:
        column, values = gap.before, [walk.x, *trace.a][b - 1][row]
    with np.errstate(all="ignore"):
        sizes = np.linalg.norm(values.reshape(-1, 1 if column.is_picture else column.width), axis=0)
        ends = [w.target if column is gap.after else w.source for w in gap.weights]
        carried: Vector = sizes[np.array(ends) - 1]
        W = walk.project.network.weights[b - 1]
        return carried * gap.amounts(W) if gap.after.kernel_size else carried


def draw_held(
    painter: QPainter, column: Column, walk: Walkthrough, desk: Desk, kept: Flags | None
) -> None:
    """A column's neurons or maps with the latest that is known of them, and the name of that."""
    notation, stage, row = desk.workspace.notation, desk.stepper.stage, desk.stepper.row
    b, held, colors = column.layer, walk.held(column.layer, stage, row), theme.colors
    if column.is_picture:
        neurons.draw_picture(painter, column, walk.project, walk.x[row])
        return
    kind, values = held or ("", np.zeros(column.width))
    first = QRectF(*column.box(column.shown[0]))
    ramp = colors.deltas if kind == "delta" else colors.values
    if column.has_maps:
        maps.draw_maps(painter, column, values if held else None, kept, ramp)
        tag = QRectF(max(first.center().x() - 18, first.left()), first.top() - 27, 36, 22)
        if 0 in column.ys and tag.intersects(constant := QRectF(*column.box(0))):
            tag.moveLeft(constant.right() + 2)
    else:
        shares = strengths(values)
        for index in column.shown:
            box = QRectF(*column.box(index))
            text = neurons.short_text(values[index - 1], box.width())
            fill = (
                heat_maps.signed_color(float(shares[index - 1]), ramp)
                if held
                else QColor(colors.card)
            )
            neurons.draw_disk(painter, box, fill, text if held else "")
        tag = QRectF(first.left() - 36, max(first.top() - 15, BELOW_MATRIX_HEADS), 36, 22)
        if column.has_scroll_bar:  # The neuron's number is in the way.
            tag.translate(-typeset.line_width(str(column.shown[0]), theme.TYPE) - 6, 0)
    if held and b:
        name = {"z": notation.z(b), "a": notation.vector(b), "delta": notation.delta(b)}[kind]
        theme.draw_box(painter, tag, 5, colors.glow if b == stage.layer else colors.page)
        typeset.draw(painter, (name,), tag.center().x(), tag.top() + 17, theme.FORMULA_TYPE)


def has_result(diagram: Diagram, walk: Walkthrough, stage: Stage) -> bool:
    depth = len(diagram.columns) - 1
    return walk.has_reached(Stage("softmax" if diagram.softmax else "a", depth), stage)


def tags_of(gap: Gap, walk: Walkthrough, stage: Stage, choices: list[list[Weight]]) -> list[Tag]:
    """The numbers of all its edges, or else of the first of the `choices` that has the room."""
    if gap.after.wiring != "weights" or gap.follows_input:
        return []
    is_gradient = stage == Stage("gradient", gap.layer)
    matrices = walk.gradients if is_gradient else walk.project.network.weights
    edges = dict(zip(gap.weights, gap.ends, strict=True))
    # Weights are short enough to stand close together, but gradients would run into one block.
    tight = [(each, TAG_HEIGHT + 1) for each in (gap.weights, *choices)[is_gradient:]]
    for chosen, pitch in ((gap.weights, TAG_PITCH), *tight):
        lines = np.array([edges[weight] for weight in chosen]).reshape(-1, 4)
        texts = [value_in_formula(weight.among(matrices), 3) for weight in chosen]
        width, are_all = LETTER * max(map(len, texts), default=0) + 6, len(chosen) == len(edges)
        if places := places_for(lines, width, pitch):
            return [
                Tag(
                    QRectF(*Box.around(*place, LETTER * len(text) + 4, TAG_HEIGHT)),
                    text,
                    is_gradient,
                    None if are_all else QLineF(*ends),
                )
                for place, text, ends in zip(places, texts, lines.tolist(), strict=True)
            ]
    return []


def choices_in(gap: Gap, stage: Stage, q: Quantities, pointed: Part | None) -> list[list[Weight]]:
    """Which edges get numbers where not all can: those of what is pointed at or selected, or else
    those of the neuron that the stage works out. The other gaps stay bare."""
    b = gap.layer

    def into(j: int) -> list[Weight]:
        return [weight for weight in gap.weights if weight.target == j]

    def out_of(i: int) -> list[Weight]:
        return [weight for weight in gap.weights if weight.source == i]

    focus = [weight for weight in gap.weights if weight == q.focus]
    match pointed:
        case Neuron(layer, j) if layer == b and j:
            return [into(j), focus]
        case Weight(layer, _, j) if layer == b and pointed in gap.weights:
            return [into(j), [pointed]]
    if stage.kind == "delta":
        return [out_of(q.trail[b - 1])] if b == stage.layer + 1 else []
    is_at_work = b == (q.focus.layer if stage.kind == "update" else stage.layer)
    return [into(q.trail[b]), focus] if is_at_work and stage.kind != "loss" else []


def draw_tags(painter: QPainter, gaps: list[Gap], tags: list[Tag]) -> None:
    traced = [tag.edge for tag in tags if tag.edge]
    for gap in gaps:
        if any(gap.area.contains(edge.center()) for edge in traced):
            painter.fillRect(gap.area, theme.faded(theme.colors.card, 0.55))
    painter.setPen(theme.pen(theme.colors.ink, 1.2))
    painter.drawLines(traced)
    for box, text, is_gradient, _ in tags:
        theme.draw_box(painter, box, 4, theme.faded(theme.colors.card, 0.92))
        color = theme.colors.backward if is_gradient else theme.colors.ink
        typeset.write(
            painter, text, box.adjusted(-12, 0, 12, 0), theme.TYPE, color, bold=is_gradient
        )
