"""A figure's edges, and the room and the places for their labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from nnviz.document.project import Project
from nnviz.engine.arrays import Matrix
from nnviz.explain import colors
from nnviz.explain.diagram.edge_numbers import MOST_NUMBERED, in_one_row, places_for
from nnviz.explain.formulas.notation import Notation
from nnviz.explain.layers.marks import BODY_MARGIN, BODY_TOP, CONSTANT, Column, Edges, edges_between
from nnviz.explain.numbers import weight_scale
from nnviz.explain.parts import Weight
from nnviz.explain.symbols.terms import number
from nnviz.exports.shapes import Edge, Figure, Label

SPACING, PITCH = 200, 54
WIDEST_PITCH = 170
NUMBER, SYMBOL = 13, 19
"""The height that a weight's label needs."""


def spread_out(
    columns: Sequence[Column], symbols: bool, bottom: float
) -> tuple[tuple[Column, ...], float]:
    """The columns, as far apart as the labels of their edges need. Also gives their bottom."""
    rows = max(len(column.ys) for column in columns)
    for pitch in range(PITCH, WIDEST_PITCH, 4):
        spacing = max(SPACING, 0.62 * rows * pitch)
        middle = BODY_TOP + CONSTANT / 2 + 8 + (rows - 1) * pitch / 2
        spread = []
        for column in columns:
            center = (len(column.ys) - 1) / 2
            ys = {i: middle + (row - center) * pitch for row, i in enumerate(sorted(column.ys))}
            spread.append(replace(column, x=column.layer * spacing, ys=ys))
        gaps = [_lines(*pair)[1] for pair in pairwise(spread)]
        gaps = [lines for lines in gaps if len(lines) <= MOST_NUMBERED]
        if not gaps:
            break
        if all(in_one_row(lines, 44, SYMBOL if symbols else NUMBER) for lines in gaps):
            return tuple(spread), max(column.bottom for column in spread) + BODY_MARGIN + 8
    return tuple(columns), bottom


def _lines(before: Column, own: Column) -> Edges:
    """From rim to rim, aimed at the middles, so that the arrowheads stand apart."""
    shown, lines = edges_between(before, own)
    if own.wiring == "weights" and not before.shape:
        for line, weight in zip(lines, shown, strict=True):
            start, end = complex(before.x, line[1]), complex(own.x, line[3])
            along = (end - start) / abs(end - start)
            start += along * before.box(weight.source).width / 2
            end -= along * own.size / 2
            line[:] = start.real, start.imag, end.real, end.imag
    return shown, lines


def join(figure: Figure, project: Project, before: Column, own: Column, weights: bool) -> Edges:
    shown, lines = _lines(before, own)
    if not weights or own.wiring != "weights":
        figure.edges += [Edge(*line)._replace(arrow=True) for line in lines.tolist()]
        return shown, lines
    scale = weight_scale(project.network)
    strengths = (weight.among(project.network.weights) / scale for weight in shown)
    figure.edges += sorted(map(_weighted, lines.tolist(), strengths), key=lambda edge: edge.width)
    return shown, lines


def weight_labels(
    project: Project, notation: Notation, shown: list[Weight], lines: Matrix, symbols: bool
) -> list[Label]:
    """None at all where they would cover each other."""
    values = (number(weight.among(project.network.weights), digits=3) for weight in shown)
    terms = list(map(notation.weight, shown) if symbols else values)
    width = 36 if symbols else 6 * max(len(term.source) for term in terms) + 4
    places = places_for(lines, width, SYMBOL if symbols else NUMBER) or []
    return [
        Label((t,), x, y + 3.5, 11, backed=True) for t, (x, y) in zip(terms, places, strict=False)
    ]


def _weighted(line: list[float], strength: float) -> Edge:
    size = min(abs(strength), 1)
    color = colors.LIGHT.positive if strength > 0 else colors.LIGHT.negative
    color = color if strength else colors.LIGHT.muted
    x1, y1, x2, y2 = line
    return Edge(x1, y1, x2, y2, color, max(3.2 * size, 0.8), 0.45 + 0.5 * size, True)
